"""What one NMEA sentence says."""

import datetime
import math
import re
from dataclasses import dataclass
from decimal import Decimal

import pynmea2
from pynmea2.nmea_utils import dm_to_sd

from resources.messages import _

_KMH_PER_KNOT = 1.852
_RMC_FIELDS_BEFORE_NAV_STATUS = 12
# 9 is SBAS, such as WAAS. 6 to 8 are dead reckoning, typed in and simulated.
_MEASURED_QUALITIES = {1, 2, 3, 4, 5, 9}
# Receivers mix binary messages in, and loggers put their own fields before and after.
_SENTENCE = re.compile(rb"\$[^$*]*\*[0-9A-Fa-f]{2}")


class BadSentence(Exception):
    """Its text says what is wrong."""


@dataclass(frozen=True)
class Sentence:
    talker: str
    kind: str
    values: dict[str, float]  # By quantity.
    valid: bool
    time_of_day_s: float | None = None
    date: datetime.date | None = None

    @property
    def is_vtg(self) -> bool:
        return self.kind == "VTG"


def read_sentence(line: bytes) -> Sentence | None:
    """None for an intact sentence of a kind that holds nothing we store."""
    text = (_SENTENCE.findall(line) or [line])[-1].decode("latin-1")
    try:
        message = pynmea2.parse(text, check=True)
    except pynmea2.ChecksumError:
        raise BadSentence(_("wrong or missing checksum")) from None
    except pynmea2.SentenceTypeError, IndexError:  # The latter from a short maker's sentence.
        return None
    except pynmea2.ParseError:
        raise BadSentence(_("not an NMEA sentence; check the baud rate")) from None
    try:
        if isinstance(message, pynmea2.RMC):
            return _read_rmc(message)
        if isinstance(message, pynmea2.GGA):
            return _read_gga(message)
        if isinstance(message, pynmea2.VTG):
            return _read_vtg(message)
    except ValueError:
        raise BadSentence(_("a field is malformed")) from None
    return None


def _read_rmc(message: pynmea2.RMC) -> Sentence:
    # Since NMEA 4.1 a last field says V for "no integrity check", even with a good fix, and
    # `is_valid` would take that for a void one.
    del message.data[_RMC_FIELDS_BEFORE_NAV_STATUS:]
    valid = message.status == "A" if not message.mode_indicator else message.is_valid
    values = _position(message) | {
        "speed": _number(message.spd_over_grnd, 0) * _KMH_PER_KNOT,
        "course": _number(message.true_course, 0, 360),
    }
    if isinstance(message.datestamp, str):
        raise ValueError(message.datestamp)
    return Sentence(
        message.talker, "RMC", values, valid, _time_of_day_s(message), message.datestamp
    )


def _read_gga(message: pynmea2.GGA) -> Sentence:
    values = _position(message) | {
        "altitude": _number(message.altitude),
        "satellites": _number(message.num_sats, 0),
        "quality": _number(message.gps_qual, 0),
        "hdop": _number(message.horizontal_dil, 0),
    }
    valid = values["quality"] in _MEASURED_QUALITIES
    return Sentence(message.talker, "GGA", values, valid, _time_of_day_s(message))


def _read_vtg(message: pynmea2.VTG) -> Sentence:
    kmh, knots = _number(message.spd_over_grnd_kmph, 0), _number(message.spd_over_grnd_kts, 0)
    values = {
        "speed": knots * _KMH_PER_KNOT if math.isnan(kmh) else kmh,
        "course": _number(message.true_track, 0, 360),
    }
    return Sentence(message.talker, "VTG", values, message.faa_mode != "N")


def _number(
    field: str | float | Decimal | None, low: float = -math.inf, high: float = math.inf
) -> float:
    """pynmea2 hands a malformed number back as text."""
    if field is None or field == "":
        return math.nan
    number = float(field)
    if not (math.isfinite(number) and low <= number <= high):
        raise ValueError(field)
    return number


def _position(message: pynmea2.RMC | pynmea2.GGA) -> dict[str, float]:
    return {
        "latitude": _degrees(message.lat, message.lat_dir, ("N", "S"), 90),
        "longitude": _degrees(message.lon, message.lon_dir, ("E", "W"), 180),
    }


def _degrees(text: str, side: str, sides: tuple[str, str], most: float) -> float:
    """pynmea2's own properties give 0° for an empty field."""
    if not text or not side:
        return math.nan
    return _number(dm_to_sd(text), 0, most) * (1, -1)[sides.index(side)]


def _time_of_day_s(message: pynmea2.RMC | pynmea2.GGA) -> float | None:
    time = message.timestamp
    if isinstance(time, str):
        raise ValueError(time)
    if time is None:
        return None
    return round(time.hour * 3600 + time.minute * 60 + time.second + time.microsecond / 1e6, 3)
