"""What the window and the recorder say to each other."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from acquisition.sessions.metadata import AlarmEvent, Label, Marker
from acquisition.sessions.streams import Block, Stream
from acquisition.sessions.verdicts import ModelIdentity, Verdict
from configs.rig import Rig
from configs.trial_schemes import Scheme


@dataclass(frozen=True)
class OpenRig:
    """Switch to `rig`; if it is refused, the present one runs on."""

    rig: Rig
    first: tuple[Command, ...] = ()  # These take effect at time zero, before any sample.
    keep_running: bool = False  # Devices whose wiring is the same stay connected.
    diagnoser: str = ""  # As "module:class": what applies the rig's models. It stays in force.


@dataclass(frozen=True)
class SetSpeed:
    """Replay this many times faster. The samples keep their own times."""

    speed: float


@dataclass(frozen=True)
class SetCondition:
    """During a run, a new level starts a new labelled interval; None leaves it unlabelled."""

    scheme: Scheme | None
    level: str | None
    tags: dict[str, str] = field(default_factory=dict)  # The next run's, for formulas to read.


@dataclass(frozen=True)
class AddMarker:
    text: str


@dataclass(frozen=True)
class Acknowledge:
    """The operator has seen every alarm so far."""


@dataclass(frozen=True)
class StartRun:
    library: Path
    name: str = ""
    tags: dict[str, str] = field(default_factory=dict)
    seconds: float | None = None  # One run this long, whatever the rig's way of recording.
    scheme: Scheme | None = None  # It is stored with the run.
    # From a run list: the name and tags of each run. With `seconds`, all of them are captured.
    series: tuple[tuple[str, dict[str, str]], ...] = ()
    is_unattended: bool = False  # Nobody waits to start another, so closing can wait for verdicts.


@dataclass(frozen=True)
class StopRun:
    """End the run, and any that were to follow."""


@dataclass(frozen=True)
class Quit:
    """Close any run properly, and let go of the devices."""


Command = OpenRig | SetSpeed | SetCondition | AddMarker | Acknowledge | StartRun | StopRun | Quit


@dataclass(frozen=True)
class RigOpened:
    rig: Rig
    streams: list[Stream]  # With true rates and derived channels.
    simulated: bool
    replayed: bool
    speed: float
    end_s: float | None
    source_file: str | None
    lineage: list[str]

    @property
    def bytes_per_s(self) -> float:
        return sum(
            s.rate_hz * (len(s.channels) * np.dtype(s.dtype).itemsize + 8 * s.stamped)
            for s in self.streams
        )


@dataclass(frozen=True)
class RigAdjusted:
    """The rig has changed, but not its streams or its timeline."""

    opened: RigOpened


@dataclass(frozen=True)
class RigRefused:
    rig: Rig
    problem: str
    needs: str | None  # The import option that would let a replay open.


@dataclass(frozen=True)
class Samples:
    """What one source gave when it was read at `until_s`."""

    source: int
    blocks: list[Block]
    until_s: float
    complete_s: float  # No sample from before this is still to come.
    clipped: Mapping[str, int]


@dataclass(frozen=True)
class RunStatus:
    folder: Path
    start_s: float  # On the rig's timeline.
    elapsed_s: float
    samples_on_disk: int
    gaps: int
    labels: list[Label]
    is_closing: bool  # It has ended, and waits for the last samples.


@dataclass(frozen=True)
class SequenceStatus:
    runs_begun: int
    planned: int  # 0 for no limit.
    length_s: float
    waits_s: float | None  # Until the next run; None if that waits for a trigger.


@dataclass(frozen=True)
class SourceStatus:
    title: str
    state: str  # connecting, live, failing (and being retried), or refused (for good).
    problem: str
    rejected: int
    last_rejected: str


@dataclass(frozen=True)
class ChannelStatus:
    """Means of the last moment, and steadier ones of two seconds. They are NaN if it is dead."""

    raw: float
    raw_unit: str
    value: float
    steady_raw: float
    steady_value: float
    alive: bool
    flat: bool
    clipped: bool
    measured_rate_hz: float | None
    rms: float  # NaN unless it is a vibration.
    raw_noise: float = 0.0  # The standard deviation behind `steady_raw`.
    problem: str = ""  # Why a formula gives no values.


@dataclass(frozen=True)
class ShownAlarm:
    event: AlarmEvent
    sound: bool

    @property
    def is_new(self) -> bool:
        return self.event.acknowledged_s is None


@dataclass(frozen=True)
class ModelStatus:
    identity: ModelIdentity
    file: Path
    state: str  # loading, watching or failed.
    problem: str = ""
    window_s: float = 1.0


@dataclass(frozen=True)
class Verdicts:
    """On the rig's timeline. A run's first ones replace any earlier ones for the same time."""

    model: int  # Its place in the rig.
    windows: list[Verdict]


@dataclass(frozen=True)
class Status:
    run: RunStatus | None = None
    sequence: SequenceStatus | None = None  # From Record until its last run has been stopped.
    sources: list[SourceStatus] = field(default_factory=list)
    channels: dict[str, ChannelStatus] = field(default_factory=dict)
    alarms: list[ShownAlarm] = field(default_factory=list)
    markers: list[Marker] = field(default_factory=list)  # The latest, on the rig's timeline.
    models: list[ModelStatus] = field(default_factory=list)
    ended: bool = False  # A replay has run out.

    @property
    def problems(self) -> list[str]:
        return [
            s.problem if s.problem.startswith(s.title) else f"{s.title}: {s.problem}"
            for s in self.sources
            if s.problem
        ]


@dataclass(frozen=True)
class RunEnded:
    run: RunStatus | None  # None if nothing was stored.
    problem: str = ""
    is_last: bool = True


Event = RigOpened | RigAdjusted | RigRefused | Samples | Status | Verdicts | RunEnded
