"""Dates and clock times, in any usual spelling, into seconds."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from dateutil import parser

from acquisition.formats.options import NeedsOption
from acquisition.formats.timing import Times, past_midnight
from resources.messages import _
from resources.progress import SILENT, Progress

_DAY_S = 86400
_EPOCH = datetime(1970, 1, 1)
_MAX_DAYS_APART = 30
_STAMP = (
    r"(?i)^(?P<date>|.*?[^\d:])(?P<before>上午|下午)? ?"
    r"(?P<first>\d+):(?P<second>\d\d?)(?::(?P<third>\d\d?))?(?:[.,:](?P<fraction>\d+))?"
    r" ?(?P<after>[ap]\.?m\.?|上午|下午)?"
    r" ?(?P<zone>z|(?:utc|gmt)? ?(?:[+-]\d\d?(?::?\d\d)?)?)(?P<rest>| \D.*| \d.*)$"
)
_COMPACT = r"^(\d{8})[T _-]?(\d\d)(\d\d)(\d\d)\.?(\d*)"
_YEAR_LAST = re.compile(r"(?<![\d/.-])(\d\d?)([-/. ]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?!\d)")
_LOCAL_MONTHS = {"mär": "mar", "mai": "may", "okt": "oct", "dez": "dec"}


def read_stamps(
    pieces: list[pa.Array],
    date_order: str | None,
    where: Callable[[int], str],
    progress: Progress = SILENT,
    last_part_s: float | None = 60.0,
    rate_hz: float | None = None,
) -> Times:
    """The times of one column that comes in pieces. A cell that tells none gives NaN.

    `last_part_s` is the worth of the 30 in "12:30". If None, the cells or `rate_hz` must show it.
    """
    with suppress(pa.ArrowInvalid):  # Most loggers write ISO 8601, which Arrow reads far faster.
        micros = pa.chunked_array(pieces).cast(pa.timestamp("us")).cast(pa.int64()).to_numpy()
        known = micros[micros == micros]
        days = int(known[0] // 1e6 // _DAY_S) if len(known) else 0
        return Times((micros - days * _DAY_S * 10**6) / 1e6, 1.0, _EPOCH + timedelta(days), True)

    dates, clocks_s, zones, short = zip(*map(_split, progress.each(pieces)), strict=True)
    seconds = np.concatenate(clocks_s)
    if (is_short := np.concatenate(short) & ~np.isnan(seconds)).any():
        seconds[is_short] /= 60 / (last_part_s or _last_part_s(seconds, is_short, rate_hz, where))
    offsets_s = _each_distinct(zones, lambda texts, _rows: [_offset_s(text) for text in texts])
    day_numbers = _each_distinct(dates, lambda texts, rows: _days(texts, rows, date_order, where))
    dated = np.flatnonzero(~np.isnan(day_numbers + seconds))
    if not len(dated):
        if pc.any(pc.not_equal(pa.chunked_array(dates), "")).as_py():
            seconds[:] = np.nan
        return Times(past_midnight(seconds), 1.0, wall_clock=True)
    first = dated[0]
    origin = _EPOCH + timedelta(day_numbers[first])
    seconds += (day_numbers - day_numbers[first]) * _DAY_S
    if not np.isnan(offset_s := offsets_s[first]):
        seconds -= np.nan_to_num(offsets_s - offset_s)
        origin = origin.replace(tzinfo=timezone(timedelta(seconds=offset_s)) if offset_s else UTC)
    return Times(seconds, 1.0, origin, wall_clock=True)


def _last_part_s(
    seconds: np.ndarray, is_short: np.ndarray, rate_hz: float | None, where: Callable[[int], str]
) -> float:
    """`seconds` takes every "12:30" for hours and minutes."""
    is_known = ~np.isnan(seconds)
    steps_s = {
        part_s: np.abs(np.diff(np.where(is_short, seconds * part_s / 60, seconds)[is_known]))
        for part_s in (60.0, 1.0)
    }
    if not is_short[is_known].all():  # The reading that joins up with the longer cells.
        is_joint = np.diff(is_short[is_known])
        return min(steps_s, key=lambda part_s: steps_s[part_s][is_joint].sum())
    if not steps_s[1.0].any():
        return 60.0
    if rate_hz:
        return min(steps_s, key=lambda part_s: abs(np.log(steps_s[part_s].mean() * rate_hz)))
    text = _(
        "{where}: the time may be hours and minutes, or minutes and seconds. "
        "Give the unit of its last part: min or s."
    )
    raise NeedsOption(text.format(where=where(int(is_short.argmax()))), "time_unit")


def _split(column: pa.Array) -> tuple[pa.Array, np.ndarray, pa.Array, np.ndarray]:
    """Each cell's date, its seconds since midnight, its zone, and whether it is just "12:30"."""
    column = pc.utf8_trim_whitespace(pc.utf8_normalize(column, "NFKC"))
    column = pc.replace_substring_regex(column, r"时(\d+)分([\d.]+)秒", r":\1:\2")
    column = pc.replace_substring_regex(column, _COMPACT, r"\1 \2:\3:\4.\50")
    timeless = pc.invert(pc.match_substring(column, ":"))
    column = pc.if_else(timeless, pc.binary_join_element_wise(column, "0:00", " "), column)
    parts = pc.extract_regex(column, _STAMP)

    def text(*names: str) -> pa.Array:
        return pc.binary_join_element_wise(*(pc.struct_field(parts, name) for name in names), "")

    def number(digits: pa.Array) -> np.ndarray:
        present = pc.if_else(pc.equal(digits, ""), None, digits)
        return present.cast(pa.float64()).to_numpy(zero_copy_only=False, writable=True)

    def has(texts: pa.Array, pattern: str) -> np.ndarray:
        found = pc.match_substring_regex(texts, pattern, ignore_case=True).fill_null(False)
        return found.to_numpy(zero_copy_only=False)

    first, second, third = (number(text(name)) for name in ("first", "second", "third"))
    fraction = number(pc.binary_join_element_wise("0.", text("fraction"), "0", ""))
    half = text("before", "after")
    first = np.where(has(half, "."), first % 12 + 12 * has(half, "^[p下]"), first)
    seconds = first * 3600 + second * 60 + np.nan_to_num(third)
    is_minutes = np.isnan(third) & has(text("fraction"), ".")  # As in "30:47.5".
    seconds[is_minutes] /= 60
    seconds[(second >= 60) | (third >= 61)] = np.nan
    is_short = np.isnan(third)
    if is_short.any():
        is_short &= ~has(text("date", "rest", "fraction", "before", "after", "zone"), ".")
    return text("date", "rest"), seconds + fraction, text("zone"), is_short


def _each_distinct(
    pieces: tuple[pa.Array, ...], read: Callable[[list[str], np.ndarray], list[float]]
) -> np.ndarray:
    """Have `read` turn each distinct text, given with its first row, into a number."""
    coded = pa.concat_arrays(pieces).fill_null("").dictionary_encode()
    codes = coded.indices.to_numpy()
    rows = np.unique(codes, return_index=True)[1]
    return np.array(read(coded.dictionary.to_pylist(), rows), float)[codes]


def _offset_s(zone: str) -> float:
    if match := re.search(r"([+-])(\d\d?):?(\d\d)?$", zone):
        return int(match[1] + "1") * (int(match[2]) % 24 * 3600 + int(match[3] or 0) % 60 * 60)
    return 0.0 if zone.strip() else np.nan


def date_order_of(dates: list[str], given: str | None) -> str | None:
    """The order of day and month that any of the dates shows, or else the one given."""
    found = list(filter(None, map(_YEAR_LAST.search, dates)))
    if given == "ymd":
        if all(len(match[4]) == 2 for match in found):
            return given
        given = None
    if any(int(match[1]) > 12 for match in found):
        return "dmy"
    return "mdy" if any(int(match[3]) > 12 for match in found) else given


def year_first_day(date: str) -> datetime | None:
    """What a date with a year of two digits would be, if that came first."""
    if (match := _YEAR_LAST.search(date)) and len(match[1]) == len(match[4]) == 2:
        with suppress(ValueError):
            return datetime.strptime(f"{match[1]} {match[3]} {match[4]}", "%y %m %d")
    return None


def _is_year_first(dates: list[str], given: str | None) -> bool:
    """Days pass faster than years, so the reading that keeps the dates close is right."""
    found = list(filter(None, map(_YEAR_LAST.search, dates)))
    if not found or not all(year_first_day(match[0]) for match in found):
        return False
    first, last = (len({match[part] for match in found}) for part in (1, 4))
    if any(int(match[1]) > 31 for match in found):
        return True
    if last == 1:
        return given == "ymd" and first == 1
    days = sorted(year_first_day(match[0]) or _EPOCH for match in found)
    is_close = (days[-1] - days[0]).days < _MAX_DAYS_APART * len(days)
    return is_close or (given == "ymd" and last >= first)


def _days(
    dates: list[str], rows: np.ndarray, order: str | None, where: Callable[[int], str]
) -> list[float]:
    if _is_year_first(dates, order):
        return [
            (day - _EPOCH).days if (day := year_first_day(d)) else _day(d, False) for d in dates
        ]
    numeric = [(m, row) for d, row in zip(dates, rows, strict=True) if (m := _YEAR_LAST.search(d))]
    order = date_order_of(dates, None if order == "ymd" else order)
    for match, row in numeric:
        # Nowhere is the month written first with points between.
        if order is None and match[2] != "." and int(match[1]) != int(match[3]):
            raise NeedsOption(
                _(
                    '{where}: "{date}" may begin with the day or with the month. '
                    "Say which comes first."
                ).format(where=where(int(row)), date=match[0]),
                "date_order",
            )
    return [_day(date, order != "mdy" and bool(_YEAR_LAST.search(date))) for date in dates]


def _day(date: str, day_first: bool) -> float:
    date = re.sub("[年月]", "-", date.lower()).replace("日", " ").strip(" ,_t-")
    date = re.sub(r"(mär|mai|okt|dez)\w*", lambda match: _LOCAL_MONTHS[match[1]], date)
    with suppress(ValueError, ArithmeticError):
        # The parser fills in what a date lacks, so two different defaults show whether it is whole.
        one, other = (
            parser.parse(date, default=default, dayfirst=day_first, ignoretz=True)
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 2))
        )
        if one == other:
            return (one - _EPOCH).days
    return np.nan
