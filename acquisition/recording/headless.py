"""Recording one run with no window."""

import math
from pathlib import Path

from acquisition.recording.messages import (
    Event,
    OpenRig,
    RigOpened,
    RunEnded,
    SetCondition,
    StartRun,
    Status,
)
from acquisition.recording.recorder import Recorder
from configs.rig import Rig
from resources.messages import UserError, _
from resources.progress import SILENT, Progress


def record(
    rig: Rig, order: StartRun, level: str | None = None, progress: Progress = SILENT
) -> Path:
    """Record in this process. Cancelling ends the run early, and keeps it."""
    ended: list[RunEnded] = []
    expected_s = order.seconds

    def notice(event: Event) -> None:
        nonlocal expected_s
        match event:
            case RigOpened(end_s=float(end_s)):
                expected_s = min(expected_s, end_s)
            case RunEnded():
                ended.append(event)
            case Status(run=run, problems=problems) if run is not None:
                activity = _("Recording: {samples:,} samples on disk").format(
                    samples=run.samples_on_disk
                )
                share = run.elapsed_s / expected_s if math.isfinite(expected_s) else 0.0
                progress.report(share, " ".join([activity, *problems]))

    scheme = next((s for s in rig.trial_schemes() if s.tag == order.tags.get("scheme")), None)
    recorder = Recorder(notice)
    recorder.open(OpenRig(rig, (SetCondition(scheme, level), order)))
    recorder.serve(lambda: bool(ended) or progress.is_cancelled())
    if ended[0].problem or ended[0].run is None:
        raise UserError(ended[0].problem)
    return ended[0].run.folder
