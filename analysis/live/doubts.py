"""Offering for review what a model found doubtful while a run was recorded."""

from pathlib import Path

from acquisition.sessions.session import load_metadata
from acquisition.sessions.verdicts import SKIPPED, read_verdicts
from analysis.results import NO_DATA, Diagnosis, WindowVerdict
from analysis.review.queue import enqueue
from analysis.review.versions import path_in_use
from configs.trial import AttachedModel
from resources.messages import UserError, _, explain


def queue_doubtful(session: Path, models: list[AttachedModel]) -> list[str]:
    """Put a finished run's singular and unknown stretches in the queues, and say what failed."""
    files, problems = {model.name: Path(model.file) for model in models}, []
    for stored in read_verdicts(session):
        windows = [WindowVerdict(**dict(w)) for w in stored.windows if w.verdict != SKIPPED]
        if not windows or stored.name not in files:
            continue
        try:
            metadata = load_metadata(session)
            diagnosis = Diagnosis(
                session=str(session),
                tags=metadata.tags,
                simulated=metadata.simulated,
                verdict=NO_DATA,  # The queue reads only the windows.
                best=NO_DATA,
                windows=windows,
            )
            enqueue(path_in_use(files[stored.name]), [diagnosis])
        except (UserError, OSError) as error:
            text = _("{name}: nothing was queued for review. {reason}")
            problems.append(text.format(name=stored.name, reason=explain(error)))
    return problems
