"""Items: what a rule can say of a row, such as "Torque ≥ 55 Nm" or "Type = L"."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Literal

import numpy as np

from analysis.channels import listed, name_key
from analysis.methods.apriori_levels import pack
from analysis.quality.columns import Column, Limits
from analysis.quality.table import Series, Table
from analysis.rule_results import Term
from configs.settings import Settings, suggest
from configs.units import Conversion, conversion
from resources.messages import UserError, _

MAX_VALUES = 200  # Of one column. Rarer ones make no items.
_YES = {"1", "yes", "y", "true", "t", "x", "on", "ja", "wahr", "是", "有"}
NO_WORDS = {"0", "no", "n", "false", "f", "off", "nein", "falsch", "否", "无"}
_TWINS = {"1": "true", "0": "false", "true": "1", "false": "0"}  # A workbook gives TRUE as 1.
_SOUND = {"normal", "healthy", "ok", "good", "none", "pass", "passed", "no failure", "no fault"}
_SOUND |= {"正常", "合格"}


class Item(Settings):
    """A word, or the numbers from `low` up to but not at `high`. A missing cell is neither."""

    text: str
    column: str
    unit: str = ""
    difference: tuple[str, str] | None = None
    word: str | None = None
    low: float | None = None
    high: float | None = None
    is_usual: bool = False  # Such as "normal", or the 0 of a rare flag: nothing to warn of.

    @property
    def sources(self) -> tuple[str, ...]:
        return self.difference or (self.column,)

    def term(self) -> Term:
        """For views that draw rules."""
        limits = () if self.word else tuple(x for x in (self.low, self.high) if x is not None)
        sense: Literal["", "high", "low"] = ""
        if len(limits) == 1:
            sense = "high" if self.high is None else "low"
        return Term(subject=self.column, text=self.text, sense=sense, limits=limits)

    def holds(self, series: Series) -> np.ndarray:
        if series.numbers is None:
            if self.word is None:
                if (missing := series.missing()).all():
                    return ~missing
                message = _('"{name}" holds words, but cuts and limits need numbers.')
                raise UserError(message.format(name=series.name))
            rows, twin = series.rows_with(self.word), _TWINS.get(self.word.lower())
            return rows | series.rows_with(twin) if twin else rows
        if self.low is None and self.high is None:
            # Codes such as 07 or 3 read as numbers where no other word stands beside them.
            word = (self.word or "").lower()
            code = word if word.isdecimal() else _TWINS.get(word, "nan")
            return series.numbers == float(code)
        low = -math.inf if self.low is None else self.low
        high = math.inf if self.high is None else self.high
        return (series.numbers >= low) & (series.numbers < high)


def series_for(
    table: Table, name: str, difference: tuple[str, str] | None, unit: str = ""
) -> Series:
    """In `unit`, if one is given."""
    if difference is None:
        return _in_unit(table.get(name), unit)
    one, other = (_in_unit(table.get(source), unit) for source in difference)
    if one.numbers is None or other.numbers is None:
        raise UserError(_('"{name}" needs two columns of numbers.').format(name=name))
    size = np.maximum(np.abs(one.numbers), np.abs(other.numbers))
    return Series(name, one.unit, _rounded(one.numbers - other.numbers, size))


def _in_unit(series: Series, unit: str) -> Series:
    found = _conversion(series, unit)
    if series.numbers is None or found == Conversion():
        return series
    # A spread has no zero point: a standard deviation of 2 K is one of 2 °C.
    scaled, offset = series.numbers * found.scale, found.offset * (not series.name.endswith(" std"))
    return Series(series.name, unit, _rounded(scaled + offset, np.abs(scaled) + abs(offset)))


def _conversion(series: Series, unit: str) -> Conversion:
    if found := conversion(series.unit, unit):
        return found
    if name_key(series.unit) == name_key(unit):
        return Conversion()
    message = _('"{name}" is in {unit}, but the rules need {expected}.')
    raise UserError(message.format(name=series.name, unit=series.unit, expected=unit))


def _rounded(numbers: np.ndarray, size: np.ndarray) -> np.ndarray:
    """So that 308.6 − 300.0 is 8.6, and lies on the right side of a cut at 8.6."""
    scale = 10.0 ** (12 - np.ceil(np.log10(size.clip(1e-200))))
    return np.round(numbers * scale) / scale


def bits_of(items: Sequence[Item], table: Table) -> np.ndarray:
    """A bit set for each item."""
    bits, series = np.empty((len(items), (len(table) + 63) // 64), np.uint64), None
    for number, item in enumerate(items):
        if series is None or item.column != items[number - 1].column:
            series = series_for(table, item.column, item.difference, item.unit)
        bits[number] = pack(item.holds(series))
    return bits


def check_columns(items: list[Item], table: Table) -> None:
    units = {name: item.unit for item in items for name in item.sources}
    if missing := [name for name in units if table.find(name) is None]:
        message = _("The rules need these columns, which are missing: {names}.")
        raise UserError(message.format(names=listed(missing)))
    for name, unit in units.items():
        _conversion(table.get(name), unit)


def states(column: Column, series: Series) -> list[Item]:
    """Items that do not overlap: an indicator's states, a column's bins, or its values."""
    if column.limits:
        return _indicator_states(column, column.limits)
    if column.cuts:
        return [span(column, low, high) for low, high in pairwise([None, *column.cuts, None])]
    if series.numbers is None:
        words, codes = series.categories
        counts = np.bincount(codes + 1, minlength=len(words) + 1)[1:]
    else:
        values, counts = np.unique(series.numbers[~series.missing()], return_counts=True)
    items = []
    for place in np.argsort(-counts, kind="stable")[:MAX_VALUES]:
        if series.numbers is None:
            word, low, high = words[place], None, None
        else:
            word, low, high = _number(values[place]), values[place], _after(values[place])
        is_usual = _is_usual(column, word, len(counts) == 2 and counts[place] == counts.max())
        text = f"{column.name} = {word}" + ("" if low is None else _unit(column))
        items.append(_item(column, text, low, high, word=word, is_usual=is_usual))
    return sorted(items, key=lambda item: (item.low or 0, item.text.lower()))


def span(column: Column, low: float | None, high: float | None) -> Item:
    if low is not None and high is not None:
        text = f"{_number(low)} ≤ {column.name} < {_number(high)}"
    elif low is not None:
        text = f"{column.name} ≥ {_number(low)}"
    else:
        text = f"{column.name} < {_number(high or 0)}"
    return _item(column, text + _unit(column), low, high)


def set_rows(series: Series) -> np.ndarray | None:
    """Where a column of 0 and 1, or of yes and no, is set. None for any other column."""
    if series.numbers is not None:
        is_set = series.numbers == 1
        return is_set if (is_set | (series.numbers == 0) | series.missing()).all() else None
    words, codes = series.categories
    if len(words) > 2 or not {word.lower() for word in words} <= _YES | NO_WORDS:
        return None
    return np.array([*(word.lower() in _YES for word in words), False])[codes]


def matching(text: str, items: Sequence[Item]) -> list[int]:
    """The items of the column with this name; or else the one so worded; or all that hold it."""

    def key(words: str) -> str:
        return name_key(words).replace(" ", "").replace(">=", "≥").replace("−", "-")

    wanted = key(text)
    for test in (
        lambda item: wanted in (key(item.column), *_headings(key(item.column), key(item.unit))),
        lambda item: wanted in (key(item.text), key(f"{item.column}={item.word}")),
        lambda item: wanted == key(item.word or ""),
        lambda item: wanted in key(item.text),
    ):
        if wanted and (found := [number for number, item in enumerate(items) if test(item)]):
            return found
    names = list(dict.fromkeys(item.column for item in items))
    message = _('No column or value in use matches "{text}".').format(text=text)
    hint = suggest(text, names) if len(names) < 60 else listed(names, 60)
    raise UserError(message + " " + hint)


def _is_usual(column: Column, word: str, is_commoner_of_two: bool) -> bool:
    word, name = name_key(word), name_key(column.name).rstrip("?")
    if word in _YES | NO_WORDS and name.rpartition(" ")[2] in _SOUND and "not " not in name:
        return word in _YES  # A flag such as "passed".
    return word in _SOUND or (word in NO_WORDS and (is_commoner_of_two or column.role == "outcome"))


def _headings(name: str, unit: str) -> tuple[str, str]:
    return f"{name}[{unit}]", f"{name}({unit})"


def _indicator_states(column: Column, limits: Limits) -> list[Item]:
    """A value at a limit has the milder state."""
    names = ["failed low", "degrading down", "normal", "degrading up", "failed high"]
    failed_low = -math.inf if limits.failed_low is None else limits.failed_low
    failed_high = math.inf if limits.failed_high is None else _after(limits.failed_high)
    low = failed_low if limits.low is None else limits.low
    high = failed_high if limits.high is None else _after(limits.high)
    edges = pairwise([-math.inf, failed_low, low, high, failed_high, math.inf])
    return [
        _item(
            column,
            f"{column.name} = {name}",
            *(edge if math.isfinite(edge) else None for edge in (start, stop)),
            is_usual=place == 2,
        )
        for place, (name, (start, stop)) in enumerate(zip(names, edges, strict=True))
        if start < stop
    ]


def _item(
    column: Column,
    text: str,
    low: float | None,
    high: float | None,
    *,
    word: str | None = None,
    is_usual: bool = False,
) -> Item:
    return Item(
        text=text,
        column=column.name,
        unit=column.unit,
        difference=column.difference,
        word=word,
        low=low,
        high=high,
        is_usual=is_usual,
    )


def _after(value: float) -> float:
    return math.nextafter(value, math.inf)


def _number(value: float) -> str:
    return f"{value + 0.0:.15g}"


def _unit(column: Column) -> str:
    return f" {column.unit}" if column.unit else ""
