"""Which variables of a MAT file tell the times or the rate of which others."""

import math
import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from acquisition.formats.file_tags import words_of
from acquisition.formats.mat_variables import Name, Value
from acquisition.formats.names import RATE_NAME, SECONDS_IN

_TIME_WORDS = {"t", "time", "times", "timestamp", "timestamps", "zeit", "datenum", "时间"}
_STEP_NAMES = {"dt", "deltat", "ts", "tinterval", "timestep", "xincrement", "xinc", "wfincrement"}
_STEP_NAMES |= {a + b for a in ("sample", "sampling") for b in ("interval", "period", "time")}
_HZ_IN = {"hz": 1.0, "khz": 1e3, "mhz": 1e6}


@dataclass(frozen=True)
class Teller:
    """A variable that tells times or a rate, within its struct and those within that."""

    name: Name
    of: frozenset[str]  # The rest of its name: "oil" in `time_oil` or `fs_oil`.
    rate_hz: float | None = None
    unit: str = ""
    is_even: bool = False

    @cached_property
    def label(self) -> str:
        return ".".join(self.name)


def named_as_time(name: Name) -> Teller | None:
    """Such as `Data1_time_oil` or `t_slow_ms`, but not the temperature `T_oil`."""
    words = words_of(name[-1])
    unit = words.pop() if len(words) > 1 and words[-1] in SECONDS_IN else ""
    if _TIME_WORDS.isdisjoint(words) or re.search(r"(?<![A-Z])T(?![A-Za-z])", name[-1]):
        return None
    return Teller(name, frozenset(words) - _TIME_WORDS, unit=unit)


def stated_rates(variables: dict[Name, Value]) -> list[Teller]:
    found = (
        _rate(name, float(value))
        for name, value in variables.items()
        if isinstance(value, np.ndarray) and not value.ndim and 1e-12 < value < 1e12
    )
    return [teller for teller in found if teller]


def _rate(name: Name, value: float) -> Teller | None:
    words = words_of(name[-1].replace("kHz", "_khz").replace("MHz", "_mhz").replace("Hz", "_hz"))
    unit = words.pop() if len(words) > 1 and words[-1] in _HZ_IN | SECONDS_IN else ""
    if unit == "s" and words[-1] in "ft":  # `f_s` and `T_s`.
        words[-1], unit = words[-1] + unit, ""
    for cut in range(len(words)):
        for own, rest in (words[cut:], words[:cut]), (words[: -cut or None], words[-cut:]):
            joined, of = "".join(own), frozenset(rest if cut else ())
            if unit not in SECONDS_IN and RATE_NAME.fullmatch(
                joined + "hz" * (joined == "rate" and bool(unit))
            ):
                rate_hz = value * _HZ_IN.get(unit, 1.0)
            # `Ts` and `dT` are temperatures as well.
            elif (
                joined in _STEP_NAMES
                and unit not in _HZ_IN
                and "dT" not in name[-1]
                and (joined != "ts" or value < 1)
            ):
                rate_hz = 1 / (value * SECONDS_IN.get(unit, 1.0))
            else:
                continue
            return Teller(name, of, float(f"{rate_hz:.12g}"))
    return None


def nearest(name: Name, tellers: list[Teller]) -> list[Teller]:
    """Those that fit a variable best: in the nearest struct, by its very name before all others."""
    words, best, found = frozenset(words_of(name[-1])), (0, -math.inf), list[Teller]()
    for teller in tellers:
        scope = teller.name[:-1]
        if name[: len(scope)] == scope and teller.of <= words:
            fit = len(scope), math.inf if teller.of == words else len(teller.of)
            if fit > best:
                best, found = fit, []
            found += [teller] * (fit == best)
    return found
