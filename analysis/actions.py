"""Train, evaluate and diagnose: what the window and the command line both call."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from analysis import model_store
from analysis.cases import expand
from analysis.results import NO_DATA, Diagnosis, Evaluation, ModelCard
from analysis.review.queue import enqueue
from analysis.study import Study
from resources.messages import UserError, _, explain
from resources.progress import SILENT, Progress

if TYPE_CHECKING:
    from acquisition.formats.options import ImportOptions

_READING_SHARE = 0.35


def train(
    engine: str,
    sessions: list[Path],
    out: Path,
    target: str | None = None,
    settings: Mapping[str, Any] | None = None,
    hold_out: str | None = None,
    progress: Progress = SILENT,
) -> ModelCard:
    """Score on held-out sessions, fit on all of them, and store the model at `out`."""
    model_store.check_destination(out)
    study = Study(engine, sessions, target, settings, hold_out, progress.part(0, _READING_SHARE))
    card, model = study.train(progress.part(_READING_SHARE, 0.99))
    progress(1, _("Storing the model"))
    model_store.save_model(out, card, model)
    return card


def evaluate(
    engine: str,
    sessions: list[Path],
    target: str | None = None,
    hold_out: str | None = None,
    settings: Mapping[str, Any] | None = None,
    progress: Progress = SILENT,
) -> Evaluation:
    """Hold out each value of the tag `hold_out` in turn, or else whole sessions."""
    study = Study(engine, sessions, target, settings, hold_out, progress.part(0, _READING_SHARE))
    evaluation = study.score(progress.part(_READING_SHARE, 1))
    evaluation.notes[:0] = study.selection.notes
    return evaluation


def diagnose(
    model: Path,
    paths: list[Path],
    options: "ImportOptions | None" = None,
    progress: Progress = SILENT,
    review: bool = True,
) -> list[Diagnosis]:
    """Judge sessions, libraries or importable files.

    One that cannot be judged gets `no-data` and the reason. If none can, that is an error.
    With `review`, singular and unknown stretches join the model's queue.
    """
    from acquisition.formats import open_recording
    from acquisition.formats.options import ImportOptions

    _card, fitted = model_store.load_model(model)
    paths = expand(paths)
    diagnoses, problems = [], []
    for index, path in enumerate(paths):
        part = progress.part(index / len(paths), (index + 1) / len(paths))
        part(0, _("Diagnosing"))
        about: dict[str, Any] = {"session": str(path), "tags": {}, "simulated": False}
        try:
            recording = open_recording(path, options or ImportOptions(), part.part(0, 0.3))
            about.update(tags=recording.metadata.tags, simulated=recording.metadata.simulated)
            [judgement] = fitted.judge(
                [fitted.read(recording, part.part(0.3, 0.8))], part.part(0.8, 1)
            )
            diagnoses.append(Diagnosis(**about, **vars(judgement)))
        except (UserError, OSError) as error:
            reason = explain(error)
            problems.append(reason if path.name in reason else f"{path.name}: {reason}")
            diagnoses.append(
                Diagnosis(**about, verdict=NO_DATA, best=NO_DATA, reason=reason, windows=[])
            )
    if len(problems) == len(paths):
        raise UserError(problems[0])
    if review:
        try:
            enqueue(model, diagnoses, options.model_dump(exclude_defaults=True) if options else {})
        except (UserError, OSError) as error:
            # The verdicts stand even where the model lies on a read-only disk.
            note = _("Nothing was queued for review. {reason}").format(reason=explain(error))
            for diagnosis in diagnoses:
                diagnosis.reason += " " + note
    return diagnoses
