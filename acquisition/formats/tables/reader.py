"""Reading a table of text as a recording."""

import csv
import io
from pathlib import Path
from typing import BinaryIO

import numpy as np

from acquisition.formats.assembly import assemble, left_out
from acquisition.formats.clock import Clock
from acquisition.formats.names import (
    TEXT_UNIT,
    as_channel,
    made_unique,
    repeated_times,
    side_by_side,
    time_unit,
    unnumbered,
)
from acquisition.formats.opened import OpenedFile, Signals
from acquisition.formats.options import ImportOptions, NeedsOption
from acquisition.formats.samples import Spool, Tape
from acquisition.formats.tables.body import Body
from acquisition.formats.tables.cells import place_in
from acquisition.formats.tables.layout import find_layout
from acquisition.formats.tables.rows import read_chunks
from acquisition.formats.tables.time_columns import find_times, long_even_time, stamp_columns
from acquisition.formats.tables.title import stated_rate_hz, stated_start
from acquisition.formats.timing import (
    Times,
    clock_from_rate,
    clock_from_times,
    counted_times,
    signals_at,
)
from acquisition.sessions.streams import Channel
from configs.text import encoding_of
from resources.messages import UserError, _
from resources.progress import Progress

_HEAD_SIZE = 1 << 18
_MAX_LINE_CHARS = 1 << 20
_MIN_HEAD_LINES = 20
_MAX_HEAD_LINES = 2000
_STRAY_ROWS = 3  # Below a stream's last time, such as totals.


def read_table(path: Path, options: ImportOptions, progress: Progress) -> OpenedFile:
    notes: list[str] = []
    with path.open("rb") as raw:
        groups = table_signals(raw, path, options, Spool(), progress, notes)
    return assemble(path, groups, options.channels, notes)


def table_signals(
    raw: BinaryIO,
    path: Path,
    options: ImportOptions,
    spool: Spool,
    progress: Progress,
    notes: list[str],
) -> list[Signals]:
    """`path` serves only to name the table in messages."""
    body = _read_body(raw, path, options, spool, progress.part(0, 0.9), notes)
    layout, samples = body.layout, body.values.samples()
    channels = made_unique(
        column if column.name else Channel(name=f"column {place + 1}", unit=column.unit)
        for place, column in enumerate(layout.columns)
    )
    streams = side_by_side(layout.columns)
    _check_pairing(body, streams)
    if len(streams) > 1 and not body.stamps:
        places = _channel_places(body, channels, [own.start for own in streams], options, notes)
        groups = []
        for own in streams:
            time, kept = unnumbered(layout.columns[own.start]), [p for p in own if p in places]
            counted = counted_times(body.column(own.start), time.name, time_unit(time) or "")
            named = [as_channel(channels[place]) for place in kept]
            groups += signals_at(
                counted, named, samples.pick(kept), options.rate_hz, path.name, notes
            )
        return groups

    if not options.rate_hz and not body.left_out_lines and (even := long_even_time(body)):
        times: Times | None = even[0]
        clock, places = even[1], _channel_places(body, channels, [0], options, notes)
    else:
        times, rows, taken = find_times(body, options, progress.part(0.9, 1), notes)
        _note_rows_left_out(body, rows, notes)
        places = _channel_places(body, channels, taken, options, notes)
        samples, clock = samples.where(rows), _clock(body, times, rows, options, notes)
    started_at = (times and times.started_at) or stated_start(layout.title, options)
    start_s = times.first_s if times and not started_at else 0.0
    named = [as_channel(channels[place]) for place in places]
    return [Signals(named, samples.pick(places), clock, start_s, started_at)]


def _check_pairing(body: Body, streams: list[range]) -> None:
    """Streams of unlike lengths show it when channels have been moved away from their times."""
    times = repeated_times(body.layout.columns)
    if body.stamps or not times or not body.layout.columns[times[0]].unit:
        return
    ends = {place: _filled_rows(body.column(place)) for place in times}
    if len(set(ends.values())) == 1:
        return
    is_paired = sorted(own.start for own in streams) == times
    for own in streams if is_paired else ():
        end = ends[own.start]
        beyond = body.values.samples().pick(own).read(end, end + _STRAY_ROWS + 1)
        is_paired &= np.isfinite(beyond).sum(axis=1).max() <= _STRAY_ROWS
    if not is_paired:
        text = _(
            "{file} has several columns of times, and it is not clear which channels go with each. "
            "Put each column of times just before its channels."
        )
        raise UserError(text.format(file=body.path.name))


def _filled_rows(values: np.ndarray) -> int:
    is_filled = np.isfinite(values)
    return len(values) - int(is_filled[::-1].argmax()) if is_filled.any() else 0


def _note_rows_left_out(body: Body, rows: np.ndarray, notes: list[str]) -> None:
    untimed = len(rows) - np.count_nonzero(rows)
    if count := untimed + len(body.left_out_lines):
        lines = body.left_out_lines[:1] + [body.line_of(int(rows.argmin()))] * bool(untimed)
        text = _("Rows that are not timed samples were left out: {count}, from line {line}.")
        notes.append(text.format(count=count, line=min(lines)))


def _clock(
    body: Body, times: Times | None, rows: np.ndarray, options: ImportOptions, notes: list[str]
) -> Clock:
    def where(row: int) -> str:
        return place_in(body.path, body.line_of(np.flatnonzero(rows)[row]))

    if times is not None:
        return clock_from_times(times, options.rate_hz, where, notes)
    stated_hz = stated_rate_hz(body.layout.title, options)
    return clock_from_rate(stated_hz, options.rate_hz, body.path, notes)


def _read_body(
    raw: BinaryIO,
    path: Path,
    options: ImportOptions,
    spool: Spool,
    progress: Progress,
    notes: list[str],
) -> Body:
    activity, size = _("Reading {file}").format(file=path.name), raw.seek(0, io.SEEK_END)
    raw.seek(0)
    encoding = options.encoding or encoding_of(raw.read(min(size, _HEAD_SIZE)), path)
    raw.seek(0)
    # A stray byte among the values spoils one cell. Names are checked below.
    with io.TextIOWrapper(raw, encoding, errors="replace") as file:
        try:
            head = file.read(_HEAD_SIZE).removeprefix("\ufeff") + file.readline(_MAX_LINE_CHARS)
            for _line in range(_MIN_HEAD_LINES - head.count("\n")):
                head += file.readline(_MAX_LINE_CHARS)
            lines = head.split("\n", _MAX_HEAD_LINES)
            layout = find_layout(lines[:_MAX_HEAD_LINES], path, options.decimal)
        except csv.Error, UnicodeError:
            raise UserError(_("{file} is not a table of text.").format(file=path.name)) from None
        if options.encoding and any("\ufffd" in c.name + c.unit for c in layout.columns):
            raise NeedsOption(
                _("{file} is not text in {encoding}. Choose another encoding.").format(
                    file=path.name, encoding=encoding
                ),
                "encoding",
            )
        body = Body(path, layout, stamp_columns(layout), options.decimal, Tape(spool))
        for chunk in read_chunks("\n".join(lines[layout.skipped_lines :]), file, layout, notes):
            progress(min(raw.tell() / size, 1.0), activity)
            body.add(chunk, notes)
    if not body.values.count:
        raise UserError(_("{file} holds no whole row of numbers.").format(file=path.name))
    return body


def _channel_places(
    body: Body, channels: list[Channel], taken: list[int], options: ImportOptions, notes: list[str]
) -> list[int]:
    numeric = set(body.numeric)
    others = [place for place in range(len(channels)) if place not in taken]
    # A dead sensor stays a channel, so that the runs of one rig all have the same channels.
    for place in others:
        column, example = body.layout.columns[place], body.layout.examples[place]
        is_sensor = column.unit or example or column.name in options.channels
        if column.name and is_sensor and place not in body.first_words and column.unit != TEXT_UNIT:
            numeric.add(place)
    if not (places := [place for place in others if place in numeric]):
        raise UserError(
            _("{file} holds no series of numbers to import.").format(file=body.path.name)
        )
    bare = [
        channels[place].name
        for place in others
        if place not in numeric and (body.layout.columns[place].name or place in body.first_words)
    ]
    if not options.channels:
        notes += left_out({_("they hold no numbers"): bare})
    notes += [
        _(
            '"{name}" has cells that are not numbers, from line {line}. They are missing values.'
        ).format(name=channels[place].name, line=body.first_words[place])
        for place in places
        if place in body.first_words
        and channels[place].name in (options.channels or [channels[place].name])
    ]
    return places
