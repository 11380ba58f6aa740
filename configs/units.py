"""The one table of units: which measure the same quantity, and how they convert."""

import math
import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

_G = 9.80665
_POUND_N = 0.45359237 * _G
_METRES = {"m": 1.0, "cm": 1e-2, "mm": 1e-3, "um": 1e-6, "in": 0.0254, "ft": 0.3048, "mil": 2.54e-5}
_MOTIONS = ("length", "velocity", "acceleration")


def _lengths(*endings: str) -> dict[str, float]:
    return {" ".join(name + end for end in endings): size for name, size in _METRES.items()}


# For each quantity: the spellings of a unit, and its size in the first unit of that quantity.
_SIZES: dict[str, dict[str, float]] = {
    "length": _lengths("") | {"km": 1e3},
    "velocity": _lengths("/s", "s-1")
    | {"ips": 0.0254, "km/h kph kmh km/hr": 1 / 3.6, "mph": 0.44704, "m/min": 1 / 60}
    | {"kn kt knot knots": 1852 / 3600},
    "acceleration": _lengths("/s2", "/s/s", "s-2") | {"g gn gs": _G, "mg": _G / 1000},
    "rotation": {
        "rpm r/min rev/min 1/min min-1 U/min 转/分": 1.0,
        "rps r/s rev/s Hz": 60.0,
        "kHz": 6e4,
        "rad/s": 30 / math.pi,
        "deg/s": 1 / 6,
    },
    "pressure": {
        "Pa N/m2": 1.0,
        "mPa": 1e-3,
        "hPa mbar": 1e2,
        "kPa": 1e3,
        "bar": 1e5,
        "MPa N/mm2": 1e6,
        "GPa": 1e9,
        "psi": _POUND_N / 0.0254**2,
        "ksi kpsi": 1e3 * _POUND_N / 0.0254**2,
        "atm": 101_325.0,
        "kgf/cm2": 1e4 * _G,
        "mmHg": 133.322387415,
    },
    "torque": {
        "Nm": 1.0,
        "mNm Nmm": 1e-3,
        "Ncm": 1e-2,
        "daNm": 10.0,
        "kNm": 1e3,
        "kgfm": _G,
        "lbfft ftlbf lbft ftlb": 0.3048 * _POUND_N,
        "lbfin inlbf lbin inlb": 0.0254 * _POUND_N,
    },
    "force": {"N": 1.0, "daN": 10.0, "kN": 1e3, "kgf": _G, "lbf": _POUND_N},
    "mass": {"kg": 1.0, "g": 1e-3, "mg": 1e-6, "t": 1e3, "lb lbs": 0.45359237},
    "mass flow": {"kg/s": 1.0, "g/s": 1e-3, "kg/min": 1 / 60, "kg/h": 1 / 3600, "t/h": 1 / 3.6},
    "volume flow": {
        "m3/s": 1.0,
        "m3/h": 1 / 3600,
        "L/s": 1e-3,
        "L/min lpm": 1e-3 / 60,
        "L/h": 1e-3 / 3600,
        "mL/min": 1e-6 / 60,
    },
    "power": {"W": 1.0, "mW": 1e-3, "kW": 1e3, "MW": 1e6, "hp": 550 * 0.3048 * _POUND_N},
    "voltage": {"V Volt Volts": 1.0, "uV": 1e-6, "mV": 1e-3, "kV": 1e3},
    "current": {"A Amp Amps": 1.0, "uA": 1e-6, "mA": 1e-3, "kA": 1e3},
    "angle": {"deg": 1.0, "rad": 180 / math.pi},
    "temperature": {"degC C": 1.0, "K": 1.0, "degF F": 5 / 9},
}
_ZEROS = {"K": -273.15, "degF": -160 / 9, "F": -160 / 9}  # In °C.


class Conversion(NamedTuple):
    """A value in the wanted unit is the given value times `scale`, plus `offset`."""

    scale: float = 1.0
    offset: float = 0.0


class Motion(NamedTuple):
    derivative: int  # 0 for a displacement, 1 for a velocity, 2 for an acceleration.
    in_mm: float  # One unit in mm, mm/s or mm/s².


@lru_cache(maxsize=1024)
def conversion(given: str, wanted: str) -> Conversion | None:
    """None where nothing is known to turn the one into the other.

    A blank unit, as many imported files have, is taken to be the other.
    """
    if not _plain(given) or not _plain(wanted) or _plain(given) == _plain(wanted):
        return Conversion()
    for quantity in _SIZES:
        if (one := _in_first_unit(given, quantity)) and (other := _in_first_unit(wanted, quantity)):
            return Conversion(one.scale / other.scale, (one.offset - other.offset) / other.scale)
    return None


def is_known(unit: str) -> bool:
    return any(_in_first_unit(unit, quantity) for quantity in _SIZES)


def size_of(unit: str, quantity: str) -> float | None:
    """In that quantity's first unit, such as Pa or rpm. None if it measures something else."""
    return found.scale if (found := _in_first_unit(unit, quantity)) else None


def motion_of(unit: str) -> Motion | None:
    sizes = ((order, size_of(unit, quantity)) for order, quantity in enumerate(_MOTIONS))
    return next((Motion(order, 1000 * size) for order, size in sizes if size), None)


def rpm_per(unit: str) -> float | None:
    return size_of(unit, "rotation")


@lru_cache(maxsize=4096)
def _in_first_unit(unit: str, quantity: str) -> Conversion | None:
    """Letter case counts only where it tells two units apart, as it does mPa and MPa."""
    known = {name: size for names, size in _SIZES[quantity].items() for name in names.split()}
    plain = _plain(unit)
    alike = [name for name in known if name.lower() == plain.lower()]
    if len(alike) > 1:  # Someone who types "mpa" in small letters may mean either.
        alike = [name for name in alike if name[0] == plain[0] and not plain.islower()]
    return Conversion(known[alike[0]], _ZEROS.get(alike[0], 0.0)) if alike else None


def _plain(unit: str) -> str:
    """One spelling for N·m, N m, N-m and Nm."""
    text = unicodedata.normalize("NFKC", unit).replace("−", "-").replace("μ", "u")
    return re.sub(r"[\s^*·⋅.']|-(?!\d)", "", text.replace("°", "deg")).replace("sec", "s")
