"""What a serial monitor saves: lines such as `08:00:10.120 -> 50,900` or `torque:50,speed:900`."""

import re
from collections import Counter
from dataclasses import dataclass

from acquisition.formats.tables.cells import is_missing, is_reading, is_stamp

_STAMPED = re.compile(r"\[?(\d[\d/:. T-]*\d)(?:\]:? ?| -> ?)(.*)")
_PAIR = re.compile(r"([^\W\d][^:=]*?) *[:=] *([^:=]+)")


@dataclass(frozen=True)
class Monitor:
    is_stamped: bool
    width: int  # The values in a line.
    names: list[str]  # Empty unless each value follows its name.

    @property
    def headings(self) -> list[str]:
        return ["time"] * self.is_stamped + self.names

    def row(self, line: str) -> str:
        """With tabs between its cells. The board's messages and torn lines give none."""
        stamp, cells = _cells(line)
        if self.names:
            values = _named(cells)
            cells = [values.get(name, "") for name in self.names]
        elif len(cells) == self.width > 1 and not any(map(is_reading, cells)):
            is_names = not all(map(is_missing, cells))
            stamp = "time" if is_names else stamp
        elif len(cells) != self.width or not any(map(is_reading, cells)):
            return ""
        if not any(cells) or (self.is_stamped and not stamp):
            return ""
        return "\t".join([stamp] * self.is_stamped + cells)


def find_monitor(probe: list[str]) -> Monitor | None:
    if not any(mark in line for line in probe for mark in ":="):
        return None
    shapes = Counter(
        (bool(stamp), len(cells), tuple(names))
        for stamp, cells in map(_cells, probe)
        if len(names := _named(cells)) == len(cells) or (stamp and any(map(is_reading, cells)))
    )
    for (is_stamped, width, named), count in shapes.most_common(1):
        if 2 * count > len(probe) and (is_stamped or count > 1):
            return Monitor(is_stamped, width, list(named) if len(named) == width else [])
    return None


def _cells(line: str) -> tuple[str, list[str]]:
    stamp, text = "", line.strip()
    if (match := _STAMPED.fullmatch(text)) and is_stamp(match[1]):
        stamp, text = match[1], match[2].strip()
    blanks = r" +(?=\w+ ?[:=])" if _PAIR.match(text) else " +"
    separator = next((re.escape(mark) for mark in ";\t|," if mark in text), blanks)
    return stamp, [cell.strip() for cell in re.split(separator, text.rstrip(";|,"))]


def _named(cells: list[str]) -> dict[str, str]:
    pairs = filter(None, map(_PAIR.fullmatch, cells))
    return {pair[1]: pair[2] for pair in pairs if is_reading(pair[2]) or is_missing(pair[2])}
