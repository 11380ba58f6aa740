"""From an MDF channel's raw numbers to its values, where some of them stand for words."""

import re
from typing import Any

import numpy as np

from acquisition.formats.samples import float_type

_NO_READING = re.compile(rb"\b(sna|n/a|not[ _]?available|invalid|no[ _](value|signal))\b", re.I)
_FAILURE = re.compile(rb"\b(error|fault|fehler)\b", re.I)  # A state, unless a quantity is measured.
_FORMULA = re.compile(rb'"([^"]+)\*\{X\}([^"]*)"')  # How version 3 scales what is in no range.


def converted(raw: np.ndarray, conversion: Any, unit: str) -> tuple[np.ndarray, list[str]]:
    """The values, and the words that were made missing.

    A state keeps its number, and so can be drawn. But beside a scale, such as 0.125 rpm a step,
    a number that stands for a word is no measurement.
    """
    if not conversion:
        return raw.astype(float_type(raw.dtype)), []
    values = np.asarray(conversion.convert(raw, ignore_value2text_conversions=True))
    if values.dtype.kind not in "biuf":
        return values, []
    values = values.astype(float_type(values.dtype))
    entries = _entries(conversion)
    default = conversion.referenced_blocks.get("default_addr") if entries else None
    is_scaled = any(map(_scales, [default, *(meaning for _low, _high, meaning in entries)]))
    if isinstance(default, bytes) and (formula := _FORMULA.search(default)):
        values = float(formula[1]) * raw.astype(float) + float(formula[2].replace(b" ", b"") or 0)
        is_scaled, default = True, None
    words, is_listed = [], np.zeros(len(raw), bool)
    for low, high, meaning in entries:
        is_word = isinstance(meaning, bytes)
        is_lost = is_word and (
            is_scaled or _NO_READING.search(meaning) or (unit and _FAILURE.search(meaning))
        )
        if is_lost or is_scaled:
            below = raw < high if raw.dtype.kind == "f" and low < high else raw <= high
            is_listed |= (within := (raw >= low) & below)
            if is_lost and within.any():
                values[within] = np.nan
                words.append(meaning)
    if is_scaled and isinstance(default, bytes) and not is_listed.all():
        values[~is_listed] = np.nan
        words.append(default)
    return values, [word.decode(errors="replace").strip("\0 ") or "?" for word in words]


def _entries(conversion: Any) -> list[tuple[float, float, Any]]:
    """Each range of raw numbers, with the word or the conversion that it leads to."""
    entries: list[tuple[float, float, Any]] = []
    while True:
        n = len(entries)
        low = next(
            (
                getattr(conversion, k)
                for k in (f"lower_{n}", f"val_{n}", f"param_val_{n}")
                if hasattr(conversion, k)
            ),
            None,
        )
        meaning = conversion.referenced_blocks.get(
            f"text_{n}", getattr(conversion, f"text_{n}", None)
        )
        if low is None or meaning is None:
            return entries
        entries.append((low, getattr(conversion, f"upper_{n}", low), meaning))


def _scales(meaning: Any) -> bool:
    """Whether it is a conversion that changes numbers. Those made from a DBC often do not."""
    if not hasattr(meaning, "convert"):
        return isinstance(meaning, bytes) and b"{X}" in meaning
    probe = np.array([1.0, 2.0])
    return not np.array_equal(meaning.convert(probe, ignore_value2text_conversions=True), probe)
