"""Commands that review doubtful captures, and manage the model versions that follow."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from cli import options
from cli.console import Commands, print_json, print_table, progress_bar
from cli.model_commands import Settings
from resources.messages import UserError, _

if TYPE_CHECKING:
    from analysis.assessment import Assessment
    from analysis.review.records import Item, Score, Version

Model = Annotated[Path, Argument(help=_("A model file, of any version."))]
_DECISIONS = "accept|relabel|new-state|reject|undo"


def queue(
    model: Model,
    everything: Annotated[
        bool, Option("--all", help=_("Show rejected and learnt captures too."))
    ] = False,
    json: options.Json = False,
) -> None:
    from analysis.review.store import read_review

    review = read_review(model)
    _print_items(review.items if everything else review.of("waiting", "approved"), json)


def decide(
    model: Model,
    decision: Annotated[
        Literal["accept", "relabel", "new-state", "reject", "undo"], Argument(metavar=_DECISIONS)
    ],
    numbers: Annotated[
        list[int], Argument(metavar="NUMBER...", help=_("Captures, as the queue lists them."))
    ],
    state: Annotated[
        str | None, Option("--as", metavar="STATE", help=_("For relabel and new-state."))
    ] = None,
    json: options.Json = False,
) -> None:
    from analysis.review import queue as queued

    naming = {"relabel": queued.relabel, "new-state": queued.name_state}
    plain = {"accept": queued.accept, "reject": queued.reject, "undo": queued.undo}
    if (decision in naming) != (state is not None):
        raise UserError(_("Give --as STATE with relabel and new-state, and only with those."))
    if state is None:
        review = plain[decision](model, numbers)
    else:
        review = naming[decision](model, numbers, state)
    _print_items([item for item in review.items if item.number in numbers], json)


def update(
    model: Model,
    test: Annotated[
        list[Path] | None,
        Option(metavar="PATH", help=_("Labelled sessions to compare on as well; repeatable.")),
    ] = None,
    json: options.Json = False,
) -> None:
    from analysis.review.versions import make_version

    with progress_bar() as progress:
        version = make_version(model, test or [], progress)
    if not json:
        for comparison in version.comparisons:
            simulated = _("Simulated data.") if comparison.simulated else ""
            print(f"{comparison.protocol} {simulated}".strip())
            print_table(
                ["", _("Right"), _("Wrong"), _("Unknown"), _("Windows")],
                [
                    [_("Before"), *_shares(comparison.before)],
                    [_("After"), *_shares(comparison.after)],
                ],
            )
        for note in version.notes:
            print(note)
    _print_in_use(model, version, json)


def versions(model: Model, json: options.Json = False) -> None:
    from analysis.review.store import read_review

    review = read_review(model)
    if json:
        listed = [_described(model, version) for version in review.versions]
        print_json({"current": review.current, "versions": listed})
        return
    print_table(
        [_("Version"), _("File"), _("Trained"), _("States"), _("From"), _("Captures added")],
        [
            [
                f"{v.number} " + (_("(in use)") if v.number == review.current else ""),
                v.file,
                f"{v.trained_at:%Y-%m-%d %H:%M}",
                ", ".join(v.classes),
                v.parent,
                len(v.learnt),
            ]
            for v in review.versions
        ],
        left=4,
    )


def rollback(
    model: Model,
    to: Annotated[
        int | None, Option(metavar="VERSION", help=_("By default the one before."))
    ] = None,
    json: options.Json = False,
) -> None:
    from analysis.review.versions import roll_back

    _print_in_use(model, roll_back(model, to), json)


def assess(
    model: Annotated[Path, Argument(help=_("A model file."))],
    paths: Annotated[
        list[Path], Argument(metavar="PATH...", help=_("Labelled sessions, or libraries."))
    ],
    same_runs: Annotated[
        bool, Option("--same-runs", help=_("Also score other parts of the runs that it learnt."))
    ] = False,
    json: options.Json = False,
) -> None:
    from analysis import assessment

    with progress_bar() as progress:
        result = assessment.assess(model, paths, progress, same_runs=same_runs)
    _print_assessment(result, json)


def experiment(
    out: Annotated[Path, Option(metavar="FOLDER", help=_("A new folder for signals and model."))],
    seed: Annotated[int, Option(help=_("Another seed gives other signals."))] = 0,
    settings: Settings = None,
    json: options.Json = False,
) -> None:
    from acquisition.sources.simulators.rail_experiment import simulate_experiment
    from analysis.assessment import run_experiment
    from analysis.engines import settings_class
    from analysis.model_store import SUFFIX
    from configs.settings import validate

    chosen = options.pairs(settings, "--set")
    validate(settings_class("open-set"), chosen, "open-set")  # Before the folder is filled.
    with progress_bar() as progress:
        training, test = simulate_experiment(out, seed, progress.part(0, 0.5))
        model = out / f"rail{SUFFIX}"
        result = run_experiment(training, test, model, chosen, progress.part(0.5, 1))
    _print_assessment(result, json)
    if not json:
        print(_("Saved the model as {file}").format(file=model))


def _print_items(items: list[Item], json: bool) -> None:
    if json:
        print_json({"captures": [item.model_dump(mode="json") for item in items]})
        return
    if not items:
        print(_("Nothing waits for review. Diagnosing queues singular and unknown captures."))
        return
    kinds = {"singular": _("singular"), "unknown": _("unknown")}
    statuses = {
        "waiting": _("waiting; nearest {label}"),
        "approved": _("approved as {label}"),
        "learnt": _("learnt as {label}"),
        "rejected": _("rejected"),
    }
    print_table(
        ["#", _("Session"), _("Kind"), _("Status"), _("From (s)"), _("To (s)"), _("Novelty")],
        [
            [
                item.number,
                Path(item.session).name + (" " + _("(simulated)") if item.simulated else ""),
                kinds[item.kind],
                statuses[item.status].format(label=item.label),
                item.start_s,
                item.end_s,
                item.novelty and f"{item.novelty:.2f}",
            ]
            for item in items
        ],
        left=4,
    )


def _shares(score: Score) -> list[object]:
    counts = (score.right, score.wrong, score.unknown)
    return [*(f"{count / max(score.total, 1):.1%}" for count in counts), score.total]


def _described(model: Path, version: Version) -> dict[str, object]:
    return {"model": model.absolute().with_name(version.file), **version.model_dump(mode="json")}


def _print_in_use(model: Path, version: Version, json: bool) -> None:
    if json:
        print_json(_described(model, version))
    else:
        message = _("Version {number} is now in use. Diagnose with {file}")
        print(message.format(number=version.number, file=model.with_name(version.file)))


def _print_assessment(result: Assessment, json: bool) -> None:
    known, rejected = result.share_right(trained=True), result.share_right(trained=False)
    if json:
        summary = result.model_dump(mode="json", include={"model", "rows", "simulated", "notes"})
        print_json({**summary, "known_right": known, "unknown_rejected": rejected})
        return
    print_table(
        [_("State"), _("Without the guard"), _("With it"), _("Singular found"), _("Also flagged")],
        [
            [
                row.state if row.trained else _("{state} (untrained)").format(state=row.state),
                f"{row.right_unguarded}/{row.count}",
                f"{row.right_guarded}/{row.count}",
                f"{row.singular_found}/{row.singular}" if row.singular else None,
                row.flagged,
            ]
            for row in result.rows
        ],
    )
    if known is not None:
        print(_("Trained states named rightly: {share:.2%}.").format(share=known))
    if rejected is not None:
        print(_("Untrained states called unknown: {share:.2%}.").format(share=rejected))
    for note in [*result.notes, *([_("Simulated data.")] if result.simulated else [])]:
        print(note)


COMMANDS: Commands = [
    ("queue", queue, _("List the singular and unknown captures that wait for review.")),
    ("decide", decide, _("Accept, relabel or reject queued captures, or name a new state.")),
    ("update", update, _("Make a model's next version, with the approved captures.")),
    ("versions", versions, _("List a model's versions.")),
    ("rollback", rollback, _("Go back to an earlier version of a model.")),
    ("assess", assess, _("Test a stored model on labelled sessions, untrained states included.")),
    ("experiment", experiment, _("Run the common-rail paper's experiment on simulated signals.")),
]
