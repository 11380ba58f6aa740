"""Whether a line's only field, under a name that is no channel's, is a reading or a message."""

import re
from difflib import SequenceMatcher

from acquisition.sources.decoding.cells import plain_name
from acquisition.sources.decoding.settings import ColumnChannel

_STEADY_LINES = 20
_ALIKE = 0.8


class LoneField:
    """A message such as "wait: 3" stands still or counts, in whole numbers."""

    def __init__(self, name: str, channel: ColumnChannel) -> None:
        own = plain_name(channel.name)
        is_akin = len(name) > 2 and any(word.startswith(name) for word in own.split())
        self.is_reading = is_akin or SequenceMatcher(None, name, own).ratio() >= _ALIKE
        self._unit = channel.raw_unit or channel.unit
        self._lines = 0
        self._last: float | None = None
        self._directions: set[bool] = set()

    def watch(self, cell: str, value: float) -> None:
        self._lines += 1
        if self._last is not None and value != self._last:
            self._directions.add(value > self._last)
        self._last = value
        has_unit = self._unit and re.search(r"[0-9]\s*[^\s0-9.,eE+-]", cell)
        has_decimals = re.search("[.,][0-9]", cell)
        has_lasted = self._directions or self._lines >= _STEADY_LINES  # Unlike "version: 1.2".
        self.is_reading |= bool(has_unit or (has_decimals and has_lasted))
        self.is_reading |= len(self._directions) > 1
