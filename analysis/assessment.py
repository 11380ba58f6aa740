"""A stored model tested on sessions whose truth is known, states it never learnt included."""

from collections import Counter
from collections.abc import Mapping
from operator import attrgetter
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from acquisition.sessions.atomic import replace_file
from acquisition.sessions.checksum import quick_mark
from acquisition.sessions.library import read_entry
from acquisition.sessions.metadata import Metadata
from acquisition.sessions.session import is_session
from analysis import actions, model_store
from analysis.cases import Case, expand, labels_of, respelt
from analysis.channels import listed
from analysis.classes import for_listing
from analysis.engines import engine_class
from analysis.engines.protocol import Example
from analysis.evaluation import Tally
from analysis.results import UNKNOWN, Diagnosis, Matrix, ModelCard
from analysis.review.store import review_folder
from analysis.run_verdict import Judgement
from analysis.shelf import learnt_by
from resources.messages import UserError, _, explain
from resources.progress import SILENT, Progress

_UNTRAINED_TAG, _SINGULAR_TAG, _EXPERIMENT_TARGET = "untrained", "singular", "state"


class StateRow(BaseModel):
    """A line of the paper's Table 3. For a state never trained, the right answer is unknown."""

    state: str
    trained: bool
    count: int
    right_unguarded: int
    right_guarded: int
    singular: int  # How many are tagged as singular...
    singular_found: int  # ...and how many of those were flagged so, and kept their class.
    flagged: int  # How many of the others were flagged as singular.


class Assessment(BaseModel):
    format_version: Literal[1] = 1
    model: str  # A path.
    rows: list[StateRow]
    unguarded: Matrix  # Untrained states have rows in both matrices.
    guarded: Matrix
    diagnoses: list[Diagnosis]  # Their windows' positions go on the model's boundary map.
    simulated: bool
    notes: list[str]

    def share_right(self, trained: bool, guarded: bool = True) -> float | None:
        rows = [row for row in self.rows if row.trained == trained]
        right = sum(row.right_guarded if guarded else row.right_unguarded for row in rows)
        return right / total if (total := sum(row.count for row in rows)) else None


def run_experiment(
    training: list[Path],
    test: list[Path],
    out: Path,
    settings: Mapping[str, Any] | None = None,
    progress: Progress = SILENT,
) -> Assessment:
    """The common-rail paper's experiment, on the two libraries from `simulate_experiment`."""
    part = progress.part(0, 0.7)
    actions.train("open-set", training, out, _EXPERIMENT_TARGET, settings, progress=part)
    return assess_and_keep(out, test, progress.part(0.7, 1))


def assess_and_keep(model: Path, paths: list[Path], progress: Progress = SILENT) -> Assessment:
    """Assess, queue what is doubtful, and keep the result as this version's latest test."""
    result = assess(model, paths, progress, review=True)
    file = _test_file(model, model_store.read_card(model))
    try:
        file.parent.mkdir(exist_ok=True)
        replace_file(file, result.model_dump_json().encode())
    except OSError as error:
        result.notes.append(_("This test was not kept. {reason}").format(reason=explain(error)))
    return result


def kept_assessment(model: Path, card: ModelCard) -> Assessment | None:
    try:
        return Assessment.model_validate_json(_test_file(model, card).read_bytes())
    except OSError, ValueError:  # It can be made again.
        return None


def _test_file(model: Path, card: ModelCard) -> Path:
    """Named by the time of training, which outlasts a renaming but not a retraining."""
    return review_folder(model) / f"test {card.trained_at:%Y%m%d %H%M%S %f}.json"


def assess(
    model: Path,
    paths: list[Path],
    progress: Progress = SILENT,
    review: bool = False,
    same_runs: bool = False,
) -> Assessment:
    """The truth is what the model learnt, labels or a tag, or else the tag `untrained`."""
    card = model_store.read_card(model)
    cases, notes = cases_to_test(card, paths, same_runs)
    diagnoses = actions.diagnose(model, [case.path for case in cases], None, progress, review)
    whole = card.target is not None and not engine_class(card.engine).scores_windows
    nearest, told = Tally(whole, attrgetter("best")), Tally(whole, attrgetter("verdict"))
    flags = Tally(whole, lambda said: said.verdict if getattr(said, "singular", False) else "")
    singular: Counter[tuple[str, str]] = Counter()
    for case, diagnosis in zip(cases, diagnoses, strict=True):
        judgement = Judgement(diagnosis.verdict, diagnosis.best, "", diagnosis.windows)
        nearest.add(case, judgement)
        told.add(case, judgement)
        flagged = flags.add(case, judgement)
        if case.metadata.tags.get(_SINGULAR_TAG, "").casefold() == "yes":
            singular += flagged
        if not diagnosis.windows:
            notes.append(f"{case.path.name}: {diagnosis.reason}")
    present = {truth for truth, _said in told.counts}
    states = [*card.classes, *for_listing(present - set(card.classes))]
    ordinary = flags.counts - singular
    rows = [
        StateRow(
            state=state,
            trained=state in card.classes,
            count=sum(n for (truth, _said), n in told.counts.items() if truth == state),
            right_unguarded=nearest.counts[state, state],
            right_guarded=told.counts[state, state if state in card.classes else UNKNOWN],
            singular=sum(n for (truth, _said), n in singular.items() if truth == state),
            singular_found=singular[state, state],
            flagged=sum(n for (truth, said), n in ordinary.items() if truth == state and said),
        )
        for state in states
        if state in present
    ]
    return Assessment(
        model=str(model.absolute()),
        rows=rows,
        unguarded=nearest.matrix(states),
        guarded=told.matrix(states),
        diagnoses=diagnoses,
        simulated=any(diagnosis.simulated for diagnosis in diagnoses),
        notes=notes,
    )


def cases_to_test(
    card: ModelCard, paths: list[Path], same_runs: bool = False
) -> tuple[list[Case], list[str]]:
    """The sessions that state their truth, and that the model has not learnt.

    `same_runs` keeps other parts of the runs that it learnt, as some published protocols do.
    """
    was_learnt, marks = learnt_by(card), {one.mark for one in card.checksums.values()}
    related = []
    cases, seen, untold, aside = [], [], [], []
    for path in expand(paths):
        metadata: Metadata | None = read_entry(path).metadata if is_session(path) else None
        labels = metadata and (
            labels_of(metadata, card.target) or labels_of(metadata, _UNTRAINED_TAG)
        )
        if metadata and metadata.is_set_aside:
            aside.append(path.name)
        elif (is_related := was_learnt(path)) and (not same_runs or quick_mark(path) in marks):
            seen.append(path.name)
        elif metadata and labels:
            related += [path.name] * is_related
            cases.append(
                Case(path.absolute(), metadata, Example(None, respelt(labels, card.classes)))
            )
        else:
            untold.append(path.name)
    reasons = [
        (seen, _("Left out, since the model learnt from them: {names}.")),
        (related, _("The score may be too high, since these are parts of learnt runs: {names}.")),
        (aside, _("Left out, since they were set aside to be repeated: {names}.")),
        (untold, _("Left out, since no label or tag says what they hold: {names}.")),
    ]
    notes = [reason.format(names=listed(names, 3)) for names, reason in reasons if names]
    if not cases:
        raise UserError(" ".join([_("There is nothing to test the model on."), *notes]))
    return cases, notes
