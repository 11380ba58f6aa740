"""What the log file says of rigs, runs and devices. It is told no samples."""

from collections.abc import Callable
from pathlib import Path

from acquisition.recording import messages as said
from resources.log import log


class Logbook:
    """Notes the recorder's events on their way to `publish`."""

    def __init__(self, publish: Callable[[said.Event], None]) -> None:
        self._publish = publish
        self._states: dict[int, str] = {}
        self._run: Path | None = None

    def publish(self, event: said.Event) -> None:
        match event:
            case said.RigOpened():
                self._states.clear()
                kind = "replayed" if event.replayed else "simulated" if event.simulated else "real"
                channels = sum(len(stream.channels) for stream in event.streams)
                log.info('Opened the rig "%s": %s, %d channels', event.rig.name, kind, channels)
            case said.RigAdjusted():
                log.info('Adjusted the rig "%s"', event.opened.rig.name)
            case said.RigRefused():
                log.error('Refused the rig "%s": %s', event.rig.name, event.problem)
            case said.Status():
                self._note_status(event)
            case said.RunEnded():
                if run := event.run:
                    text = "Run ended: %s, %.1f s, %d samples, %d gaps"
                    log.info(text, run.folder, run.elapsed_s, run.samples_on_disk, run.gaps)
                if event.problem:
                    log.error("Run failed: %s", event.problem)
        self._publish(event)

    def _note_status(self, status: said.Status) -> None:
        if status.run and status.run.folder != self._run:
            self._run = status.run.folder
            log.info("Run began: %s", self._run)
        for index, source in enumerate(status.sources):
            if self._states.get(index) == source.state:
                continue
            self._states[index] = source.state
            if source.problem:
                quoted = source.last_rejected  # What the device sent, which may be samples.
                problem = source.problem.removesuffix(quoted) if quoted else source.problem
                log.warning("Source %s is %s: %s", source.title, source.state, problem)
            else:
                log.info("Source %s is %s", source.title, source.state)
