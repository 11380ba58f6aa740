"""The kinds of display, and which channels and displays suit a rig."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING

from configs.units import size_of
from gui.live.displays.signals import LiveSignal
from resources.messages import _

if TYPE_CHECKING:
    from gui.live.displays.display import Display

_FAST_HZ = 500
_FEW_CHANNELS = 6


@dataclass(frozen=True)
class Kind:
    title: str
    class_name: str  # In the module that is named after the kind.
    suggest: Callable[[list[LiveSignal]], list[str]]  # The channels that it opens with.


def _is_pressure(signal: LiveSignal) -> bool:
    return bool(size_of(signal.unit, "pressure")) or "pressure" in signal.name.lower()


def _fastest(signals: list[LiveSignal]) -> list[str]:
    """A channel with no unit is more often a counter or a flag than a measurement."""
    return [s.name for s in sorted(signals, key=lambda s: (-s.rate_hz, not s.unit))]


def _pressure(signals: list[LiveSignal]) -> list[str]:
    return _fastest([signal for signal in signals if _is_pressure(signal)] or signals)


def _pair(signals: list[LiveSignal]) -> list[str]:
    names = [signal.name for signal in sorted(signals, key=lambda signal: not signal.unit)]
    return names[:2]


def _position(signals: list[LiveSignal]) -> list[str]:
    def named(word: str, *short: str) -> str:
        names = (s.name for s in signals if word in s.name.lower() or s.name.lower() in short)
        return next(names, "")

    return [named("latitude", "lat"), named("longitude", "lon", "lng")]


KINDS = {
    "spectrum": Kind(_("Spectrum"), "SpectrumDisplay", _fastest),
    "spectrogram": Kind(_("Spectrogram"), "SpectrogramDisplay", _fastest),
    "bearing": Kind(_("Bearing"), "BearingDisplay", _fastest),
    "ripple": Kind(_("Ripple"), "RippleDisplay", _pressure),
    "xy": Kind(_("X-Y plot"), "XYDisplay", _pair),
    "track": Kind(_("GPS track"), "TrackDisplay", _position),
}


def build_display(kind: str) -> Display:
    return getattr(import_module(f"{__package__}.{kind}"), KINDS[kind].class_name)()


def usual_kinds(signals: list[LiveSignal], has_bearing: bool) -> list[str]:
    """What a rig opens with. With many channels, the strip chart needs all the room."""
    kinds = []
    fast = [signal for signal in signals if signal.rate_hz >= _FAST_HZ]
    if fast and len(signals) <= _FEW_CHANNELS:
        has_pressure = any(map(_is_pressure, fast))
        kinds = ["ripple", "spectrum"] if has_pressure else ["spectrum", "spectrogram"]
        kinds = ["bearing", "spectrum"] if has_bearing else kinds
    return kinds + ["track"] * all(_position(signals))
