"""One field of a line of text: its number, its unit, and the name before it."""

import math
import re
from functools import lru_cache

from acquisition.sources.decoding.settings import ColumnChannel
from configs import units
from resources.messages import _

# Balances put marks such as "S S" or "N" first, and pad between the sign and the digits.
_READING = re.compile(
    r"\s*(?P<marks>(?:[A-Z]{1,2}\s+){0,2})(?:(?P<sign>[-+])\s*)?"
    r"(?P<digits>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?+|(?i:nan))(?P<rest>.*)"
)
_WEIGHT = re.compile(r"([mk]?g|t|lbs?|oz|ct|pcs)(?:\s+[A-Z?]+)*", re.IGNORECASE)
_MARK = re.compile("[:=]")
_CLOCK_TIME = re.compile(r"(?<![0-9])[0-9]{1,2}:[0-9]{2}:[0-9]{2}")
_VALUE = re.compile(r"\s*(?:[-+]\s*)?\S*")


class Unreadable(Exception):
    """Its text says why a line is rejected."""


class WrongUnit(Unreadable):
    """The line is a sample, but its number cannot be put in the channel's unit."""


class CellReader:
    """Reads one channel's field, always in one unit."""

    def __init__(self, channel: ColumnChannel, decimal_comma: bool) -> None:
        self._decimal_comma, self._channel = decimal_comma, channel
        self._raw_unit = channel.raw_unit or (
            "Hz" if channel.pulses_per_rev else "V" if channel.sensitivity_mv else channel.unit
        )
        # A unit in a column of its own is never converted unasked: the slope may be doing that.
        is_calibrated = channel.table or channel.scale != 1 or channel.offset
        is_stated = units.is_known(self._raw_unit) and not is_calibrated
        self._unit_apart = self._raw_unit if is_stated else ""
        self.unit: str | None = None  # As the sender last gave it.

    @property
    def kind(self) -> str | bool:
        """Shared by lines that one sender may mix, such as weights with and without a unit."""
        if not self.unit or _WEIGHT.fullmatch(self.unit):
            return ""
        return units.is_known(self.unit) or self.unit

    def read(self, cell: str, following: str = "") -> float:
        """A sensor that itself says NaN has reported a missing value."""
        number, unit = self._parse(cell)
        if math.isnan(number):
            return number
        if not unit and following:
            if self._channel.raw_unit and _is_unit(following):
                unit = following
            elif _is_unit_apart(following):
                self._unit_apart = self._unit_apart or following
                if units.conversion(following, self._unit_apart) != units.Conversion():
                    raise self._wrong_unit(following, self._unit_apart)
        before = unit if self.unit is None else self.unit
        # A balance leaves its unit out until it has settled.
        if not unit and _WEIGHT.fullmatch(before):
            unit = before
        if unit != before and not _WEIGHT.fullmatch(unit):
            is_stated = unit and before and units.conversion(unit, self._raw_unit or before)
            if not is_stated:
                raise Unreadable(_("its unit is not that of the lines before"))
        self.unit, self._raw_unit = unit, self._raw_unit or unit
        if not (change := units.conversion(unit, self._raw_unit)):
            raise self._wrong_unit(unit, self._raw_unit)
        return number * change.scale + change.offset

    def _wrong_unit(self, sent: str, wanted: str) -> WrongUnit:
        why = _(
            "{name} is sent in {sent} and not in {wanted}; change the sender's unit or the "
            "channel's, or give raw_unit with a calibration"
        )
        return WrongUnit(why.format(name=self._channel.name, sent=sent, wanted=wanted))

    def _parse(self, cell: str) -> tuple[float, str]:
        if self._decimal_comma:  # There 1.234 might mean a thousand and more.
            cell = "" if "." in cell else cell.replace(",", ".")
        if found := _READING.fullmatch(cell):
            number, unit = float((found["sign"] or "") + found["digits"]), found["rest"].strip()
            if weight := _WEIGHT.fullmatch(unit):
                unit = weight[1]
            is_unit = unit in ("", self._channel.unit, self._raw_unit) or _is_unit(unit)
            is_marked_well = not found["marks"] or weight or found["sign"]
            if is_unit and is_marked_well and not math.isinf(number):
                return number, unit
        raise Unreadable(_("not a number"))


def named_fields(text: str, decimal_comma: bool) -> list[tuple[str, str]]:
    """Each `name:value` or `name=value`, however they are separated."""
    fields: list[tuple[str, str]] = []
    for cell in re.split("[;\t]" if decimal_comma else "[,;\t]", _CLOCK_TIME.sub("?", text)):
        name, *parts = _MARK.split(cell)
        if not parts and fields and re.match(r"\s*[-+.0-9]", cell):
            return []  # It may be the rest of a number, as in "torque:50,5".
        for part in parts[:-1]:  # A value, perhaps its unit, and the next name.
            value = _VALUE.match(part)[0]  # type: ignore[index]  # It matches any text.
            words = part[len(value) :].split()
            if len(words) > 1 and _is_unit(words[0]):
                value += " " + words.pop(0)
            if not words:
                return []  # Two lines have run together.
            fields.append((plain_name(name), value))
            name = " ".join(words)
        fields += [(plain_name(name), value) for value in parts[-1:]]
    return fields


@lru_cache(maxsize=4096)
def plain_name(name: str) -> str:
    """One spelling for `Oil_temp`, `"oil temp"` and `>oil temp (°C)`."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"[(\[].*", "", name).casefold()))


def _is_unit_apart(text: str) -> bool:
    """Capitals alone, such as N for net or A for valid, are more often a mark."""
    return _is_unit(text) and (text in ("KG", "LB", "OZ") or not re.fullmatch("[A-Z]{1,2}", text))


@lru_cache(maxsize=256)
def _is_unit(text: str) -> bool:
    return text == "%" or bool(_WEIGHT.fullmatch(text)) or units.is_known(text)
