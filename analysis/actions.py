"""Train, evaluate and diagnose: what the window and the command line both call."""

from collections.abc import Mapping
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from analysis import model_store
from analysis.cases import Selection, classes_of, expand, missing_tag
from analysis.engines import engine_class, settings_class
from analysis.evaluation import fit, held_out_score
from analysis.folds import NoHeldOutScore
from analysis.results import NO_DATA, Diagnosis, Evaluation, ModelCard
from configs.settings import validate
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
    study = _Study(engine, sessions, target, settings, hold_out, progress)
    model = fit(study.engine, study.cases, target is not None, progress.part(_READING_SHARE, 0.48))
    exhibits = model.exhibits(progress.part(0.48, 0.5))
    notes = study.selection.notes + model.notes()
    try:
        evaluation = study.score(progress.part(0.5, 0.99))
    except NoHeldOutScore as error:
        evaluation = None
        notes.append(str(error))
    card = ModelCard(
        format_version=model_store.FORMAT_VERSION,
        engine=engine,
        trained_at=datetime.now().astimezone(),
        target=target,
        classes=classes_of(study.cases),
        channels=study.engine.channels,
        sessions=[str(case.path) for case in study.cases],
        simulated=any(case.metadata.simulated for case in study.cases),
        settings=study.settings.model_dump(),
        seed=study.settings.seed,
        evaluation=evaluation,
        rules=model.rule_table(),
        exhibits=exhibits,
        notes=notes,
    )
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
    study = _Study(engine, sessions, target, settings, hold_out, progress)
    evaluation = study.score(progress.part(_READING_SHARE, 1))
    evaluation.notes[:0] = study.selection.notes
    return evaluation


def diagnose(
    model: Path,
    paths: list[Path],
    options: "ImportOptions | None" = None,
    progress: Progress = SILENT,
) -> list[Diagnosis]:
    """Judge sessions, libraries or importable files.

    One that cannot be judged gets `no-data` and the reason. If none can, that is an error.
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
    return diagnoses


class _Study:
    """An engine with the sessions that it has read."""

    def __init__(
        self,
        engine: str,
        sessions: list[Path],
        target: str | None,
        settings: Mapping[str, Any] | None,
        hold_out: str | None,
        progress: Progress,
    ) -> None:
        self._tagged, self._hold_out = target is not None, hold_out
        self.settings = validate(settings_class(engine), settings or {}, engine)
        if hold_out is not None and hold_out == target:
            message = _('"{tag}" cannot be both learnt and held out. Hold out another tag.')
            raise UserError(message.format(tag=target))
        self.selection = Selection(sessions, target, self.settings.channels, progress.part(0, 0.1))
        described = [session.metadata for session in self.selection.sessions]
        if hold_out is not None and not any(m.tags.get(hold_out, "").strip() for m in described):
            raise missing_tag(hold_out, described)
        self.engine = engine_class(engine)(self.settings, self.selection.channels, described)
        self.cases = self.selection.read(self.engine, progress.part(0.1, _READING_SHARE))

    def score(self, progress: Progress) -> Evaluation:
        return held_out_score(self.engine, self.cases, self._tagged, self._hold_out, progress)
