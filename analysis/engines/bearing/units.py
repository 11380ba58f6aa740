"""Units of motion and of shaft speed."""

import math
import re
import unicodedata
from typing import NamedTuple

_GRAVITY_MM_S2 = 9806.65
_LENGTHS_MM = {"m": 1000.0, "cm": 10.0, "mm": 1.0, "um": 1e-3, "in": 25.4, "mil": 0.0254}
_SPEEDS_RPM = {
    **dict.fromkeys(["rpm", "r/min", "rev/min", "1/min", "min-1", "u/min", "转/分"], 1.0),
    **dict.fromkeys(["rps", "r/s", "rev/s", "hz"], 60.0),
    "rad/s": 30 / math.pi,
}


class Motion(NamedTuple):
    derivative: int  # 0 for a displacement, 1 for a velocity, 2 for an acceleration.
    in_mm: float  # One unit in mm, mm/s or mm/s².


_MOTIONS = {
    **{
        length + per_time: Motion(derivative, in_mm)
        for length, in_mm in _LENGTHS_MM.items()
        for per_time, derivative in [
            ("", 0),
            ("/s", 1),
            ("s-1", 1),
            ("/s2", 2),
            ("/s/s", 2),
            ("s-2", 2),
        ]
    },
    **dict.fromkeys(["g", "gn", "gs"], Motion(2, _GRAVITY_MM_S2)),
    "mg": Motion(2, _GRAVITY_MM_S2 / 1000),
    "ips": Motion(1, 25.4),
}


def motion_of(unit: str) -> Motion | None:
    return _MOTIONS.get(_plain(unit))


def rpm_per(unit: str) -> float | None:
    return _SPEEDS_RPM.get(_plain(unit))


def _plain(unit: str) -> str:
    text = unicodedata.normalize("NFKC", unit).lower().replace("−", "-").replace("μ", "u")
    return re.sub(r"[\s^*·⋅.']", "", text).replace("sec", "s")
