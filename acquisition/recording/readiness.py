"""Go or no-go: whether a run that starts now would be worth keeping."""

import shutil
import tempfile
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path

from acquisition.recording.messages import (
    ChannelStatus,
    ModelStatus,
    RigOpened,
    SourceStatus,
    Status,
)
from acquisition.recording.true_rate import RATE_TOLERANCE
from acquisition.sessions.streams import Channel, Stream
from resources.messages import _, explain

_LEAST_DISK_S, _AMPLE_DISK_S = 600, 3600
_POSITIONS = ("latitude", "longitude")


class Grade(IntEnum):
    GO = 0
    CHECK = 1
    NO_GO = 2

    @property
    def word(self) -> str:
        return (_("GO"), _("CHECK"), _("NO-GO"))[self]


@dataclass(frozen=True)
class Finding:
    subject: str
    grade: Grade
    text: str
    reading: str = ""


@dataclass(frozen=True)
class Disk:
    free_bytes: int = 0
    problem: str = ""


def inspect_disk(library: Path) -> Disk:
    """Write a trial file where the sessions will go, and measure the room there."""
    try:
        folder = next((path for path in (library, *library.parents) if path.exists()), library)
        with tempfile.TemporaryFile(dir=folder, prefix=".", buffering=0) as file:
            file.write(b"trial")
        return Disk(shutil.disk_usage(folder).free)
    except OSError as error:
        problem = _("{folder} cannot be written to: {cause}")
        return Disk(0, problem.format(folder=library, cause=error.strerror or explain(error)))


def findings(opened: RigOpened, status: Status, disk: Disk | None) -> list[Finding]:
    found = [_source(source) for source in status.sources]
    if disk is not None:
        found.append(disk_finding(disk, opened))
    for stream in opened.streams:
        states = [status.channels.get(channel.name) for channel in stream.channels]
        found.append(_rate(stream, [state for state in states if state], opened.replayed))
        found += [_channel(*pair) for pair in zip(stream.channels, states, strict=True)]
    found += map(_model, status.models)
    found += [
        Finding(_("Alarm"), Grade.CHECK, shown.event.text)
        for shown in status.alarms
        if shown.event.end_s is None
    ]
    return found


def disk_finding(disk: Disk, opened: RigOpened) -> Finding:
    if disk.problem:
        return Finding(_("Disk"), Grade.NO_GO, disk.problem)
    left_s = max(disk.free_bytes - opened.rig.capture.reserve_mb * 1e6, 0) / opened.bytes_per_s
    if left_s < _AMPLE_DISK_S:
        text = _("Room for only {minutes:.0f} min.").format(minutes=left_s / 60)
    elif left_s < 3600 * 1000:
        text = _("Room for {hours:.3g} h.").format(hours=left_s / 3600)
    else:
        text = _("Room for over 1,000 h.")
    grade = Grade((left_s < _AMPLE_DISK_S) + (left_s < _LEAST_DISK_S))
    return Finding(_("Disk"), grade, text, f"{disk.free_bytes / 1e9:.1f} GB")


def _source(source: SourceStatus) -> Finding:
    if source.state != "live":
        return Finding(source.title, Grade.NO_GO, source.problem or _("Connecting."))
    if not source.rejected:
        return Finding(source.title, Grade.GO, _("Connected."))
    text = _("Connected. {count:,} rejected, the latest: {text}")
    return Finding(
        source.title, Grade.CHECK, text.format(count=source.rejected, text=source.last_rejected)
    )


def _model(model: ModelStatus) -> Finding:
    """A run is worth keeping without its verdicts, so a model is never a reason not to go."""
    subject = _("Model {name}").format(name=model.identity.name)
    if model.problem or model.state != "watching":
        return Finding(subject, Grade.CHECK, model.problem or _("Loading."))
    version = _("version {number}").format(number=model.identity.version)
    return Finding(subject, Grade.GO, _("Watching."), version)


def _rate(stream: Stream, states: list[ChannelStatus], replayed: bool) -> Finding:
    subject = _("Rate of {name}").format(name=stream.name)
    measured_hz = next((state.measured_rate_hz for state in states if state.measured_rate_hz), None)
    stated = f"{stream.rate_hz:.6g} Hz"
    if measured_hz is None:
        return Finding(subject, Grade.CHECK, _("Not measured yet."), stated)
    if replayed or abs(measured_hz / stream.rate_hz - 1) <= RATE_TOLERANCE:
        return Finding(subject, Grade.GO, _("Samples arrive at this rate."), stated)
    text = _("The rig says {stated}. Correct the rate in Setup, or on the device.")
    return Finding(subject, Grade.NO_GO, text.format(stated=stated), f"{measured_hz:.4g} Hz")


def _channel(channel: Channel, state: ChannelStatus | None) -> Finding:
    is_position = channel.name.lower() in _POSITIONS
    if state is not None and state.problem:  # Nothing is lost: the tag can be given afterwards.
        return Finding(channel.name, Grade.CHECK, state.problem)
    if state is None or not state.alive:
        return Finding(
            channel.name, Grade.NO_GO, _("No GPS fix.") if is_position else _("No data.")
        )
    grade, text = Grade.GO, _("GPS fix.") if is_position else _("Alive.")
    if state.clipped:
        grade, text = Grade.NO_GO, _("Clipped: the signal is at the end of the input's range.")
    elif state.flat and state.value == 0:
        grade, text = Grade.CHECK, _("Exactly zero. That is right only if it is at rest.")
    elif state.flat and not is_position:
        grade, text = Grade.NO_GO, _("Flat: it has not changed at all. The sensor may be dead.")
    return Finding(channel.name, grade, text, f"{state.value:.5g} {channel.unit}".strip())
