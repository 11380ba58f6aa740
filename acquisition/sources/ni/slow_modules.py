"""Modules that repeat their last reading, with no error, when clocked faster than they convert."""

import re
from dataclasses import dataclass

from nidaqmx.constants import ADCTimingMode

_FINE, _FAST = ADCTimingMode.HIGH_RESOLUTION, ADCTimingMode.HIGH_SPEED
_MAINS_50, _MAINS_60 = ADCTimingMode.BEST_50_HZ_REJECTION, ADCTimingMode.BEST_60_HZ_REJECTION


@dataclass(frozen=True)
class _Converter:
    conversion_s: dict[ADCTimingMode, float]  # The quietest mode first.
    multiplexed: bool = True
    inner_channels: int = 0  # Cold junctions and autozero, which may be scanned with the rest.


# From NI's data sheets: the driver does not tell what each timing mode can do.
_CONVERTERS = {
    "9207": _Converter({_FINE: 0.052, _FAST: 0.002}),
    "9208": _Converter({_FINE: 0.052, _FAST: 0.002}),
    "9209": _Converter({_FINE: 0.052, _FAST: 0.002}),
    "9210": _Converter({_FINE: 0.07}, inner_channels=2),
    "9211": _Converter({_FINE: 0.07}, inner_channels=2),
    "9212": _Converter({_FINE: 0.55, _MAINS_50: 0.14, _MAINS_60: 0.12, _FAST: 0.0105}, False),
    "9213": _Converter({_FINE: 0.055, _FAST: 0.00074}, inner_channels=2),
    "9214": _Converter({_FINE: 0.052, _FAST: 0.000735}, inner_channels=4),
    "9219": _Converter({_FINE: 0.5, _MAINS_50: 0.13, _MAINS_60: 0.11, _FAST: 0.01}, False),
}


@dataclass(frozen=True)
class Conversion:
    mode: ADCTimingMode | None  # None where the module has no choice.
    fastest_hz: float  # At which every sample of every channel is new.


def choose_conversion(model: str, channels: int, needed_hz: float) -> Conversion | None:
    """The quietest mode that keeps up, or else the fastest. None if the module is not slow."""
    number = re.search(r"\d{4}", model)
    if not number or not (converter := _CONVERTERS.get(number[0])):
        return None
    count = channels + converter.inner_channels if converter.multiplexed else 1
    has_choice = len(converter.conversion_s) > 1
    choices = [
        Conversion(mode if has_choice else None, 1 / (count * conversion_s))
        for mode, conversion_s in converter.conversion_s.items()
    ]
    return next((choice for choice in choices if choice.fastest_hz >= needed_hz), choices[-1])
