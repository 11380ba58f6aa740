"""Delimited text, one sample a line."""

import math
import re
from collections import Counter

import numpy as np

from acquisition.sources.decoding.decoder import Decoder, Reject, Rows
from acquisition.sources.decoding.settings import SEPARATORS, DecodedSettings
from acquisition.sources.decoding.splitter import LineSplitter
from resources.messages import _

_LINES_TO_AGREE = 5
_MOST_WAITING_LINES = 50
_CONTROL_BYTE = re.compile(rb"[\x00-\x08\x0b-\x1f\x7f]")
_BEGINS_AS_NUMBER = re.compile(rb"\s*[-+.\d]")


class LineDecoder(Decoder):
    """A line is stored whole or rejected whole. Columns that no channel reads may hold text."""

    def __init__(self, settings: DecodedSettings, reject: Reject) -> None:
        self._reject = reject
        self._splitter = LineSplitter(reject)
        # With None, `split` takes any run of blanks as one, which padded columns need.
        spaces = settings.separator == "space"
        self._separator = None if spaces else SEPARATORS[settings.separator].encode()
        self._decimal_comma = settings.decimal_comma
        self._columns = settings.columns
        self._width = settings.fields or max(self._columns) + 1
        self._width_is_final = settings.fields is not None
        self._votes: Counter[int] = Counter()
        self._waiting: list[bytes] = []  # Until it is known how many fields a line has.
        self._values: list[list[float]] = []
        self._steps: list[int] = []
        self._step = 1

    def restart(self, mid_stream: bool) -> None:
        self._splitter.restart(mid_stream)
        self._waiting.clear()
        self._step = 1

    def feed(self, data: bytes) -> None:
        for line in self._splitter.split(data):
            if self._width_is_final:
                self._decode(line)
            else:
                self._vote(line)

    def feed_packet(self, data: bytes) -> None:
        self.feed(data + b"\n")

    def pause(self) -> None:
        for line in self._waiting:
            self._decode(line)
        self._waiting.clear()

    def finish(self) -> None:
        self.pause()
        self._splitter.finish()

    def take(self) -> Rows:
        values = np.array(self._values, float).reshape(-1, len(self._columns))
        rows = Rows(values.T, np.array(self._steps, np.int64))
        self._values, self._steps = [], []
        return rows

    def _vote(self, line: bytes) -> None:
        self._waiting.append(line)
        cells = line.split(self._separator)
        if len(cells) > max(self._columns) and self._numbers(line, cells) is not None:
            self._votes[len(cells)] += 1
            self._width, votes = self._votes.most_common(1)[0]
            self._width_is_final = votes >= _LINES_TO_AGREE
        if self._width_is_final or len(self._waiting) >= _MOST_WAITING_LINES:
            self.pause()

    def _decode(self, line: bytes) -> None:
        cells = line.split(self._separator)
        if len(cells) != self._width:
            why = _("expected {expected} fields, found {found}")
            self._reject(line, why.format(expected=self._width, found=len(cells)))
        elif (numbers := self._numbers(line, cells)) is None:
            self._reject(line, _("not a number"))
        else:
            self._values.append(numbers)
            self._steps.append(self._step)
            self._step = 1
            return
        # A damaged sample took up a period. A message such as "boot v1.2" did not.
        if _BEGINS_AS_NUMBER.match(line) or (len(cells) == self._width > 1):
            self._step += 1

    def _numbers(self, line: bytes, cells: list[bytes]) -> list[float] | None:
        """The channels' values. A sensor that itself says NaN has reported a missing value."""
        wanted = [cells[column] for column in self._columns]
        # Python would read 1_0 as ten.
        if _CONTROL_BYTE.search(line) or (b"_" in line and b"_" in b"".join(wanted)):
            return None
        if self._decimal_comma:
            if b"." in b"".join(wanted):  # 1.234 might mean a thousand and more.
                return None
            wanted = [cell.replace(b",", b".") for cell in wanted]
        try:
            numbers = list(map(float, wanted))
        except ValueError:
            return None
        return None if math.inf in numbers or -math.inf in numbers else numbers
