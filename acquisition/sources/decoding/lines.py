"""Text, one sample a line."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from acquisition.sources.decoding.cells import Unreadable, plain_name
from acquisition.sources.decoding.commas import with_comma_hint
from acquisition.sources.decoding.decoder import Decoder, Reject, Rows
from acquisition.sources.decoding.line_layouts import (
    Columns,
    Layout,
    Names,
    fields_of,
    layout_of,
    no_such_field,
)
from acquisition.sources.decoding.lone_field import LoneField
from acquisition.sources.decoding.settings import DecodedSettings
from acquisition.sources.decoding.splitter import LineSplitter

_LINES_TO_AGREE = 5
_MOST_WAITING_LINES = 50
_BEGINS_AS_NUMBER = re.compile(rb"\s*[-+.\d]")


class LineDecoder(Decoder):
    """A line is stored whole or rejected whole. The first lines settle the layout of the rest."""

    def __init__(self, settings: DecodedSettings, reject: Reject) -> None:
        self._settings, self._reject = settings, reject
        self._splitter = LineSplitter(reject)
        self._layout: Layout = Columns(settings, settings.fields or max(settings.columns) + 1)
        self._is_settled = False
        self._layouts: dict[object, Layout] = {}
        self._votes: Counter[object] = Counter()
        self._waiting: list[bytes] = []
        self._guessed: list[tuple[bytes, Layout]] = []  # Lines in a row that suggest one guess.
        self._lone: LoneField | None = None
        self._doubts = 0
        self._names = [channel.field or channel.name for channel in settings.channels]
        self._unseen = set(range(len(self._names)))
        self._begun: dict[int, float] = {}  # A sample whose other names may be on the next lines.
        self._values: list[Sequence[float]] = []
        self._steps: list[int] = []
        self._step = 1

    def restart(self, mid_stream: bool) -> None:
        self._splitter.restart(mid_stream)
        self._waiting, self._guessed, self._begun = [], [], {}
        self._step = 1

    def feed(self, data: bytes) -> None:
        for line in self._splitter.split(data):
            if self._is_settled:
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
        self._drop_guess()
        self._end_sample()
        self._splitter.finish()

    def take(self) -> Rows:
        values = np.array(self._values, float).reshape(-1, len(self._names))
        rows = Rows(values.T, np.array(self._steps, np.int64))
        self._values, self._steps = [], []
        return rows

    def _vote(self, line: bytes) -> None:
        layout = layout_of(line, self._settings)
        if layout and layout.is_guess and not self._votes:
            self._guess(line, layout)
        else:
            self._waiting.append(line)
        if layout and not layout.is_guess:
            self._drop_guess()
            is_sure = self._layouts.setdefault(layout.key, layout).is_sure_after(line)
            self._votes[layout.key] += 1
            key, votes = self._votes.most_common(1)[0]
            self._layout = self._layouts[key]
            self._is_settled = is_sure and key == layout.key and votes >= _LINES_TO_AGREE
        if self._is_settled or len(self._waiting) >= _MOST_WAITING_LINES:
            self.pause()

    def _guess(self, line: bytes, layout: Layout) -> None:
        """Names that are no channel's may be a message, like "version: 1.2", until they recur."""
        if self._guessed and self._guessed[0][1].key != layout.key:
            self._drop_guess()
        is_reading = self._is_reading(line, layout)
        self._guessed.append((line, layout))
        if not is_reading and len(self._guessed) > _LINES_TO_AGREE:
            self._reject_unnamed(self._guessed.pop(0)[0])
        if is_reading and len(self._guessed) >= _LINES_TO_AGREE:
            self.pause()
            self._layout, self._is_settled = layout, True
            self._waiting, self._guessed = [line for line, _layout in self._guessed], []

    def _is_reading(self, line: bytes, layout: Layout) -> bool:
        (name, cell), *others = fields_of(line, self._settings)
        if others:
            return True
        if not (self._guessed and self._lone):
            self._lone = LoneField(name, self._settings.channels[0])
        with suppress(Unreadable):
            self._lone.watch(cell, layout.read(line)[0] or 0.0)
        return self._lone.is_reading

    def _reject_unnamed(self, line: bytes) -> None:
        names = (name for name, _cell in fields_of(line, self._settings))
        self._reject(line, no_such_field(self._names[0], names))

    def _drop_guess(self) -> None:
        for line, _layout in self._guessed:
            self._reject_unnamed(line)
        self._guessed = []

    def _decode(self, line: bytes) -> None:
        layout = self._layout
        try:
            if isinstance(layout, Names):
                self._gather(layout.read(line))
                self._doubts = 0
            else:
                self._store(layout.read(line))
        except Unreadable as why:
            is_lost = not (self._votes or self._is_settled)
            names = dict(fields_of(line, self._settings)) if is_lost else {}
            if names and plain_name(self._names[0]) not in names:
                self._reject_unnamed(line)
            else:
                self._reject(line, with_comma_hint(str(why), line, self._settings))
            # A damaged sample took up a period. A message such as "boot v1.2" did not.
            if _BEGINS_AS_NUMBER.match(line) or layout.resembles(line):
                self._step += 1
            if layout.is_guess:
                self._doubt(line)

    def _doubt(self, line: bytes) -> None:
        if (better := layout_of(line, self._settings)) and not better.is_guess:
            self._doubts += 1
            if self._doubts >= _LINES_TO_AGREE:
                self._end_sample()
                self._layout, self._is_settled = better, False  # It has yet to be voted on.

    def _gather(self, values: list[float | None]) -> None:
        """A sample ends when it has every channel, or when a name comes again."""
        given = {row: value for row, value in enumerate(values) if value is not None}
        if given.keys() & self._begun.keys():
            self._end_sample()
        self._begun |= given
        self._unseen -= given.keys()
        if len(self._begun) == len(values):
            self._end_sample()

    def _end_sample(self) -> None:
        if self._begun:
            self._store([self._begun.get(row, math.nan) for row in range(len(self._names))])
            self._begun = {}
            if self._unseen and isinstance(self._layout, Names):
                self._reject(b"", no_such_field(self._names[min(self._unseen)], self._layout.seen))

    def _store(self, values: Sequence[float]) -> None:
        self._values.append(values)
        self._steps.append(self._step)
        self._step = 1
