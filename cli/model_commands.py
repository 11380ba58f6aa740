"""Commands that train, apply and score models."""

import shutil
import sys
from json import dumps
from pathlib import Path
from tempfile import TemporaryFile
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from cli import options
from cli.console import Commands, print_json, print_table, progress_bar, warn
from resources.messages import UserError, _
from resources.progress import compiling_text

if TYPE_CHECKING:
    from acquisition.formats.options import ImportOptions
    from analysis.results import Evaluation, Matrix
    from analysis.rule_results import Measure

Engine = Annotated[str, Argument(help=_("The method of diagnosis, such as temporal-rules."))]
Library = Annotated[Path, Argument(help=_("A folder of sessions."))]
Target = Annotated[
    str | None, Option(metavar="TAG", help=_("The tag to learn; by default the interval labels."))
]
HoldOut = Annotated[
    str | None,
    Option(metavar="TAG", help=_("Hold out each value of this tag; by default whole sessions.")),
]
Settings = Annotated[
    list[str] | None, Option("--set", metavar="K=V", help=_("An engine setting; repeatable."))
]
_FOR_VIEWS_ONLY: dict[str, Any] = {"stretches": True, "guarded": {"stretches"}}


def train(
    engine: Engine,
    library: Library,
    out: Annotated[Path, Option(metavar="MODEL", help=_("The model file to write."))],
    target: Target = None,
    hold_out: HoldOut = None,
    settings: Settings = None,
    json: options.Json = False,
) -> None:
    from acquisition.sessions.library import read_entry, session_paths
    from analysis import actions, advice, model_store
    from analysis.engines import settings_class
    from configs.settings import validate

    if engine == "quality-rules" and library.is_file():
        text = _('Training takes a folder of sessions. For a table, use "rigwatch mine".')
        raise UserError(text)
    chosen = options.pairs(settings, "--set")
    sessions = session_paths(library.absolute())
    model_store.check_destination(out)
    own = validate(settings_class(engine), chosen, engine)
    entries = list(map(read_entry, sessions))
    for note in advice.shortcomings(
        engine, entries, target, own.channels, hold_out, levels=own.levels, healthy=own.healthy
    ):
        warn(note)
    with progress_bar() as progress:
        card = actions.train(engine, sessions, out, target, chosen, hold_out, progress)
    if json:
        summary = card.model_dump(
            mode="json", exclude={"evaluation": _FOR_VIEWS_ONLY, "exhibits": True}
        )
        print_json({"model": out.absolute(), **summary})
        return
    print(card.order.in_words())
    if card.rules:
        measures = card.rules.measures[:3]
        print_table(
            ["#", _("Verdict"), _("Rule"), *(measure.title for measure in measures)],
            [
                [r.number, r.label, r.text, *(_measure(r.measures.get(m.key), m) for m in measures)]
                for r in card.rules.rules
            ],
            left=3,
        )
        print(card.rules.note)
    if card.evaluation:
        _print_evaluation(card.evaluation)
    for note in card.notes:
        if not (card.evaluation and note in card.evaluation.notes):
            print(note)
    print(_("Saved the model as {file}").format(file=out))


def evaluate(
    engine: Engine,
    library: Library,
    target: Target = None,
    hold_out: HoldOut = None,
    settings: Settings = None,
    json: options.Json = False,
) -> None:
    from acquisition.sessions.library import session_paths
    from analysis import actions

    chosen = options.pairs(settings, "--set")
    with progress_bar() as progress:
        sessions = session_paths(library.absolute())
        evaluation = actions.evaluate(engine, sessions, target, hold_out, chosen, progress)
    if json:
        print_json(evaluation.model_dump(mode="json", exclude=_FOR_VIEWS_ONLY))
    else:
        _print_evaluation(evaluation)


@options.reads_files()
def diagnose(
    model: Annotated[Path, Argument(help=_("A model file."))],
    paths: Annotated[
        list[Path], Argument(metavar="PATH...", help=_("Sessions, libraries or importable files."))
    ],
    *,
    reading: ImportOptions,
    out: Annotated[
        Path | None, Option(metavar="FILE", help=_("Write the table to .csv or .xlsx as well."))
    ] = None,
    json: options.Json = False,
) -> None:
    from acquisition.formats.sheets import check_sheet_path
    from analysis.batch.judging import diagnose_each
    from analysis.batch.runs import Run, export_runs

    paths, runs = [path.absolute() for path in paths], list[Run]()
    if out is not None:
        check_sheet_path(out, [model, *paths])
    # Windows are not held in memory, and none is printed unless all goes well.
    with TemporaryFile("w+", encoding="ascii") as spool:
        with progress_bar() as progress:
            for diagnosis in diagnose_each(model, paths, reading, progress):
                if json:
                    text = dumps(diagnosis.model_dump(mode="json"), allow_nan=False)
                    spool.write((", " if runs else "[") + text)
                runs.append(run := Run.of(diagnosis))
                if run.restored:
                    warn(f"{run.name}: {run.restored}")
            if out is not None:
                export_runs(model, runs, out, progress.part(1, 1))
        if json:
            spool.seek(0)
            shutil.copyfileobj(spool, sys.stdout)
            print("]")
            return
    rows = []
    for run in runs:
        name = _("{name} (simulated)").format(name=run.name) if run.simulated else run.name
        rows.append([name, run.label, run.reason])
    print_table([_("Session"), _("Verdict"), _("Why")], rows, left=3)


def _print_evaluation(evaluation: Evaluation) -> None:
    guarded = evaluation.guarded
    if guarded:
        print(_("By the nearest trained class:"))
    _print_matrix(evaluation)
    text = _("Accuracy {share:.1%} on simulated data.")
    if not evaluation.simulated:
        text = _("Accuracy {share:.1%}.")
    print(text.format(share=evaluation.accuracy), evaluation.protocol)
    if guarded:
        _print_guarded(guarded)
    for note in evaluation.notes:
        print(note)


def _print_guarded(guarded: Matrix) -> None:
    from analysis.results import UNKNOWN

    undecided = {UNKNOWN: [0] * len(guarded.classes)} | guarded.undecided
    print("\n" + _("As the operator is told:"))
    _print_matrix(guarded.model_copy(update={"undecided": undecided}))
    named = sum(map(sum, guarded.confusion))
    total = max(named + sum(map(sum, undecided.values())), 1)
    right = sum(row[index] for index, row in enumerate(guarded.confusion))
    print(
        _("Right {right:.1%}, wrong {wrong:.1%}, unknown {unknown:.1%}.").format(
            right=right / total,
            wrong=(named - right) / total,
            unknown=sum(undecided[UNKNOWN]) / total,
        )
    )


def _print_matrix(matrix: Matrix) -> None:
    undecided = matrix.undecided
    rows: list[list[object]] = [
        [name, *counts, *(column[index] for column in undecided.values()), _rounded(recall)]
        for index, (name, counts, recall) in enumerate(
            zip(matrix.classes, matrix.confusion, matrix.recall, strict=True)
        )
    ]
    rows.append([_("Precision"), *map(_rounded, matrix.precision)])
    print_table([_("Truth \\ verdict"), *matrix.classes, *undecided, _("Recall")], rows)


def _measure(value: float | None, measure: Measure) -> str | None:
    return (
        _rounded(value) if measure.is_share or value is None else f"{value:{measure.figure_format}}"
    )


def _rounded(value: float | None) -> str | None:
    return None if value is None else f"{value:.3f}"


def prepare() -> None:
    from analysis.warm_up import warm_up

    with progress_bar() as progress:
        warm_up(progress)


COMMANDS: Commands = [
    ("train", train, _("Train a model, and score it on held-out sessions.")),
    ("diagnose", diagnose, _("Apply a model to sessions or files.")),
    ("evaluate", evaluate, _("Score an engine on held-out sessions.")),
    ("prepare", prepare, compiling_text()),
]
