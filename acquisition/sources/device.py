"""What sources that talk to real instruments add: connecting, failing, and being found."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from pydantic import Field

from acquisition.sources.source import Source
from configs.settings import Settings
from resources.messages import UserError, _


class DeviceSettings(Settings):
    """Each kind adds `channels`, a list of its own subclass of `ChannelSettings`."""

    name: str = Field("", title=_("Name"), description=_("What messages call this device."))
    silence_s: float | None = Field(
        None,
        gt=0,
        title=_("Reconnect after silence (s)"),
        description=_("Automatic: 3 s, or five samples if they take longer."),
    )


class Misconfigured(UserError):
    """Trying again cannot help: a setting is wrong, or a driver is missing."""


class Silent(UserError):
    """The connection stands, but nothing usable comes over it. It may still be read."""


@dataclass(frozen=True)
class Found:
    """A device that is plugged in."""

    title: str
    table: dict[str, Any]  # A `[[sources]]` table to start from, with `kind`.


class Device(Source):
    """Building one checks its settings and sets `streams`; the instrument need not be there.

    One thread then calls `open`, and `read` over and over. After any exception, or when no block
    has come for too long, it calls `close`, waits, and calls `open` again. What was missed is a
    gap. Blocks hold raw readings; calibration is applied afterwards. Across reconnections too,
    indexes and times never go back.

    `read` may wait up to about a tenth of a second for samples, and may return some that are
    later than `until_s`.
    """

    settings: DeviceSettings
    title: str  # Such as "Serial COM3", or the name that the user gave.
    listens: bool = False  # It waits for a sender, so silence is no reason to close it.
    resets_on_opening: bool = False  # It may, so it is given time to start before it is reopened.
    has_other_rate: bool = False  # Than its `streams` say. Building it anew will take that up.
    rejected: int = 0  # Lines, frames or replies that were not stored, since it was built.
    last_rejected: str = ""  # The latest of them, shortened and printable, and why.

    @abstractmethod
    def open(self, clock: Callable[[], float]) -> None:
        """Connect, within a few seconds. `clock` tells the time on the rig's timeline."""

    @abstractmethod
    def close(self) -> None:
        """Let go. It is safe at any time, also twice or after `open` failed, and never raises."""

    def raw_unit(self, channel: str) -> str:
        return ""

    def raw_limits(self, channel: str) -> tuple[float, float] | None:
        """The raw readings at which the instrument itself clips, if it knows them."""
        return None

    @classmethod
    def discover(cls) -> list[Found]:
        """What is plugged into this computer. It never searches a network."""
        return []
