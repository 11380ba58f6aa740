"""A model's next version, and going back to an earlier one. No model file is ever changed."""

import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from acquisition.sessions.origins import Runs, origins_of
from analysis import model_store
from analysis.assessment import assess, assess_and_keep, cases_to_test, kept_assessment
from analysis.cases import expand
from analysis.results import Addition, ModelCard
from analysis.review.captures import as_diagnosed
from analysis.review.records import Comparison, Review, Score, Version
from analysis.review.store import editing, next_number, read_review, version_path
from analysis.shelf import absent_sessions, is_here, learnt_by
from analysis.study import Study
from resources.messages import UserError, _
from resources.progress import SILENT, Cancelled, Progress


def path_in_use(model: Path) -> Path:
    """The file of the version in use, given that of any version."""
    return model.with_name(read_review(model).in_use.file)


def make_version(model: Path, test: Sequence[Path] = (), progress: Progress = SILENT) -> Version:
    """Train anew with the approved captures, beside the version in use, and use that from now on.

    Both are scored on held-out training sessions, and on the untouched sessions of `test`.
    """
    review = read_review(model)
    parent, additions = review.in_use, review.additions
    old_path = model.with_name(parent.file)
    old = model_store.read_card(old_path)
    if additions == old.additions:
        raise UserError(_("Nothing new has been approved. Decide on some captures first."))
    model_store.check_destination(version_path(model, next_number(review)))
    approved = _located(model, review, additions)
    untouched = _untouched(test, old, approved) if test else []
    before = assess(old_path, untouched, progress.part(0, 0.05)) if test else None

    study = _study(old, progress.part(0.05, 0.25))
    card, fitted = study.train(progress.part(0.25, 0.65), approved)
    card.additions = additions
    _located(model, review, additions)  # Or one may have changed while it was being read.
    comparisons, notes = [], []
    if card.evaluation:
        # Scored again, since the sessions' labels may have been edited since it was trained.
        earlier = study.score(progress.part(0.65, 0.95), _still_here(model, review, old.additions))
        protocol = _("On the training sessions, each judged by models that never saw it.")
        comparisons.append(
            Comparison(
                before=Score.of(earlier.guarded or earlier),
                after=Score.of(card.evaluation.guarded or card.evaluation),
                protocol=f"{protocol} {card.evaluation.protocol}",
                simulated=card.evaluation.simulated,
            )
        )
    if before:
        with tempfile.TemporaryDirectory() as folder:
            model_store.save_model(draft := Path(folder) / "draft", card, fitted)
            after = assess(draft, untouched, progress.part(0.95, 0.99))
        protocol = _("On {count} sessions that neither version has learnt from.")
        comparisons.append(
            Comparison(
                before=Score.of(before.guarded, card.classes),
                after=Score.of(after.guarded, card.classes),
                protocol=protocol.format(count=len(after.diagnoses)),
                simulated=after.simulated,
                is_untouched=True,
            )
        )
    if not comparisons:
        notes.append(_("These sessions allow no held-out score. Name other sessions to test on."))
    if any(comparison.is_worse for comparison in comparisons):
        notes.append(_("This version scores worse than the last. Consider rolling back."))

    progress(1, _("Storing the model"))
    with editing(model) as review:
        if (review.current, review.additions) != (parent.number, additions):
            raise UserError(_("The review was changed during training. Make the version again."))
        number = next_number(review)
        while version_path(model, number).exists():
            number += 1
        version = Version(
            number=number,
            file=version_path(model, number).name,
            trained_at=card.trained_at,
            classes=card.classes,
            parent=parent.number,
            learnt=additions,
            comparisons=comparisons,
            notes=notes + card.notes,
        )
        model_store.save_model(version_path(model, number), card, fitted)
        review.versions.append(version)
        review.use(version)
    return version


def make_tested_version(model: Path, others: list[Path], progress: Progress = SILENT) -> Version:
    """As `make_version`, tested on whichever of `others`, and of its last test, are fit for that.

    The new version is then given that last test too.
    """
    old_path = path_in_use(model)
    old, test = model_store.read_card(old_path), []
    kept = kept_assessment(old_path, old)
    tested = [Path(d.session) for d in kept.diagnoses if is_here(d.session)] if kept else []
    with suppress(UserError):
        review = read_review(model)
        untouched = _untouched([*tested, *others], old, _located(model, review, review.additions))
        test = [case.path for case in cases_to_test(old, untouched)[0]]
    version = make_version(model, test, progress.part(0, 0.95))
    if tested:
        with suppress(UserError, Cancelled):  # The version stands without it.
            assess_and_keep(model.with_name(version.file), tested, progress.part(0.95, 1))
    return version


def roll_back(model: Path, number: int | None = None, progress: Progress = SILENT) -> Version:
    """Use the version from which the present one was made, or any other by its number."""
    progress(0, _("Changing the version"))
    with editing(model) as review:
        wanted = review.in_use.parent if number is None else number
        if wanted is None:
            raise UserError(_("There is no earlier version to go back to."))
        versions = {version.number: version for version in review.versions}
        if wanted not in versions:
            message = _("There is no version {number}. There are: {numbers}.")
            raise UserError(message.format(number=wanted, numbers=", ".join(map(str, versions))))
        version = versions[wanted]
        if model_store.read_card(model.with_name(version.file)).trained_at != version.trained_at:
            message = _("{file} has been replaced, and is no longer version {number}.")
            raise UserError(message.format(file=version.file, number=wanted))
        review.use(version)
    return version


def _study(card: ModelCard, progress: Progress) -> Study:
    sessions = list(map(Path, card.sessions))
    if missing := absent_sessions(card):
        message = _(
            "A new version needs the sessions that the model learnt, but {count} are missing, "
            "such as {path}. Put them back, or train a new model."
        )
        raise UserError(message.format(count=len(missing), path=missing[0]))
    return Study(card.engine, sessions, card.target, card.settings, card.hold_out, progress)


def _located(model: Path, review: Review, additions: list[Addition]) -> list[Addition]:
    """Each with the path at which its signal is as it was approved."""
    captures = {(one.session, one.checksum): one for one in additions}
    paths = {key: str(as_diagnosed(model, review, one)) for key, one in captures.items()}
    return [a.model_copy(update={"session": paths[a.session, a.checksum]}) for a in additions]


def _still_here(model: Path, review: Review, additions: list[Addition]) -> list[Addition]:
    """A capture that was rejected because it is lost must not stand in the way."""
    found = []
    for addition in additions:
        with suppress(UserError):
            found += _located(model, review, [addition])
    return found


def _untouched(test: Sequence[Path], old: ModelCard, additions: list[Addition]) -> list[Path]:
    approved = Runs(origins_of(Path(path)) for path in {one.session for one in additions})
    was_learnt = learnt_by(old)
    if untouched := [p for p in expand(test) if not (was_learnt(p) or origins_of(p) in approved)]:
        return untouched
    raise UserError(_("The model learns from all these sessions. Name others to test on."))
