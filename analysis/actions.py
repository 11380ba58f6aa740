"""Train, evaluate and diagnose: what the window and the command line both call."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from analysis import model_store
from analysis.results import Diagnosis, Evaluation, ModelCard
from analysis.review.store import check_new_model, replacing
from analysis.study import Study
from resources.messages import _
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
    check_new_model(out)
    study = Study(engine, sessions, target, settings, hold_out, progress.part(0, _READING_SHARE))
    card, model = study.train(progress.part(_READING_SHARE, 0.99))
    progress(1, _("Storing the model"))
    with replacing(out, card):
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
    options: ImportOptions | None = None,
    progress: Progress = SILENT,
    review: bool = True,
) -> list[Diagnosis]:
    """Judge sessions, libraries or importable files.

    One that cannot be judged gets `no-data` and the reason. If none can, that is an error.
    With `review`, singular and unknown stretches join the model's queue.
    For a large campaign, `diagnose_each` gives the same without holding it all.
    """
    from analysis.batch.judging import diagnose_each

    return list(diagnose_each(model, paths, options, progress, review))
