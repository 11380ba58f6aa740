"""What the window and the recorder say to each other."""

import math
from dataclasses import dataclass, field
from pathlib import Path

from acquisition.sessions.metadata import Label
from acquisition.sessions.streams import Block, Stream
from configs.rig import Rig
from configs.trial_schemes import Scheme


@dataclass(frozen=True)
class OpenRig:
    """Switch to `rig`; if it is refused, the present one runs on."""

    rig: Rig
    first: "tuple[Command, ...]" = ()  # These take effect at time zero, before any sample.


@dataclass(frozen=True)
class SetSpeed:
    """Replay this many times faster. The samples keep their own times."""

    speed: float


@dataclass(frozen=True)
class SetCondition:
    """During a run, a new level starts a new labelled interval; None leaves it unlabelled."""

    scheme: Scheme | None
    level: str | None


@dataclass(frozen=True)
class StartRun:
    library: Path
    name: str = ""
    tags: dict[str, str] = field(default_factory=dict)
    seconds: float = math.inf


@dataclass(frozen=True)
class StopRun:
    pass


@dataclass(frozen=True)
class Quit:
    """Close any run properly, and let go of the devices."""


Command = OpenRig | SetSpeed | SetCondition | StartRun | StopRun | Quit


@dataclass(frozen=True)
class RigOpened:
    rig: Rig
    streams: list[Stream]
    simulated: bool
    replayed: bool
    speed: float
    end_s: float | None


@dataclass(frozen=True)
class RigRefused:
    rig: Rig
    problem: str
    needs: str | None  # The import option that would let a replay open.


@dataclass(frozen=True)
class Samples:
    """All that one source gave up to `until_s`."""

    source: int
    blocks: list[Block]
    until_s: float


@dataclass(frozen=True)
class RunStatus:
    folder: Path
    start_s: float  # On the rig's timeline.
    elapsed_s: float
    samples_on_disk: int
    gaps: int
    labels: list[Label]


@dataclass(frozen=True)
class Status:
    run: RunStatus | None
    problems: list[str]  # Of sources that are failing now.
    ended: bool  # A replay has run out.


@dataclass(frozen=True)
class RunEnded:
    run: RunStatus | None  # None if nothing was stored.
    problem: str = ""


Event = RigOpened | RigRefused | Samples | Status | RunEnded
