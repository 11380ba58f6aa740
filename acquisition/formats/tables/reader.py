"""Reading a table of text as a recording."""

import csv
import io
from pathlib import Path

import numpy as np

from acquisition.formats.assembly import Signals, assemble, choose_channels, listed
from acquisition.formats.names import made_unique
from acquisition.formats.options import ImportOptions, NeedsOption
from acquisition.formats.tables.body import Body
from acquisition.formats.tables.cells import place_in
from acquisition.formats.tables.layout import find_layout
from acquisition.formats.tables.rows import read_chunks
from acquisition.formats.tables.time_columns import find_times, stamp_columns
from acquisition.formats.tables.title import stated_rate_hz, stated_start
from acquisition.formats.timing import clock_from_rate, clock_from_times
from acquisition.sessions.recording import LoadedRecording
from acquisition.sessions.streams import Channel
from configs.text import encoding_of
from resources.messages import UserError, _
from resources.progress import Progress

_HEAD_SIZE = 1 << 18
_MAX_LINE_CHARS = 1 << 20
_MIN_HEAD_LINES = 20
_MAX_HEAD_LINES = 2000


def read_table(path: Path, options: ImportOptions, progress: Progress) -> LoadedRecording:
    notes: list[str] = []
    body = _read_body(path, options, progress.part(0, 0.9), notes)
    layout, lines = body.layout, np.concatenate(body.lines)
    times, rows, not_channels = find_times(body, lines, options, progress.part(0.9, 1), notes)
    if len(left_out := sorted([*body.left_out_lines, *lines[~rows]])):
        notes.append(
            _("Rows that are not timed samples were left out: {count}, from line {line}.").format(
                count=len(left_out), line=left_out[0]
            )
        )
    channels = made_unique(
        column if column.name else Channel(name=f"column {place + 1}", unit=column.unit)
        for place, column in enumerate(layout.columns)
    )
    places = _channel_places(body, channels, not_channels, options, notes)
    if times is None:
        clock = clock_from_rate(stated_rate_hz(layout.title, options), options.rate_hz, path, notes)
    else:
        clock = clock_from_times(
            times, options.rate_hz, lambda row: place_in(path, lines[rows][row]), notes
        )
    signals = Signals([channels[place] for place in places], body.take(places, rows), clock)
    started_at = (times and times.started_at) or stated_start(layout.title, options)
    return assemble(path, [signals], started_at, notes)


def _read_body(path: Path, options: ImportOptions, progress: Progress, notes: list[str]) -> Body:
    activity, size = _("Reading {file}").format(file=path.name), path.stat().st_size
    with path.open("rb") as raw:
        encoding = options.encoding or encoding_of(raw.read(min(size, _HEAD_SIZE)), path)
        raw.seek(0)
        # A stray byte among the values spoils one cell. Names are checked below.
        file = io.TextIOWrapper(raw, encoding, errors="replace")
        try:
            head = file.read(_HEAD_SIZE).removeprefix("\ufeff") + file.readline(_MAX_LINE_CHARS)
            for _line in range(_MIN_HEAD_LINES - head.count("\n")):
                head += file.readline(_MAX_LINE_CHARS)
            lines = head.split("\n", _MAX_HEAD_LINES)
            layout = find_layout(lines[:_MAX_HEAD_LINES], path, options.decimal)
        except (csv.Error, UnicodeError):
            raise UserError(_("{file} is not a table of text.").format(file=path.name)) from None
        if options.encoding and any("\ufffd" in c.name + c.unit for c in layout.columns):
            raise NeedsOption(
                _("{file} is not text in {encoding}. Choose another encoding.").format(
                    file=path.name, encoding=encoding
                ),
                "encoding",
            )
        body = Body(path, layout, stamp_columns(layout), options.decimal)
        for chunk in read_chunks("\n".join(lines[layout.skipped_lines :]), file, layout, notes):
            progress(min(raw.tell() / size, 1.0), activity)
            body.add(chunk, notes)
    if not body.values:
        raise UserError(_("{file} holds no whole row of numbers.").format(file=path.name))
    return body


def _channel_places(
    body: Body, channels: list[Channel], taken: list[int], options: ImportOptions, notes: list[str]
) -> list[int]:
    numeric = np.any([~np.isnan(piece).all(axis=1) for piece in body.values], axis=0)
    others = [place for place in range(len(channels)) if place not in taken]
    # A dead sensor stays a channel, so that the runs of one rig all have the same channels.
    for place in others:
        column, example = body.layout.columns[place], body.layout.examples[place]
        is_sensor = column.unit or example or column.name in options.channels
        numeric[place] |= bool(column.name and is_sensor and place not in body.first_words)
    usable = [place for place in others if numeric[place]]
    chosen = choose_channels([channels[place] for place in usable], options.channels, body.path)
    places = [usable[number] for number in chosen]
    bare = [
        channels[place].name
        for place in others
        if not numeric[place] and (body.layout.columns[place].name or place in body.first_words)
    ]
    if bare and not options.channels:
        notes.append(_("Left out, since they hold no numbers: {names}.").format(names=listed(bare)))
    notes += [
        _(
            '"{name}" has cells that are not numbers, from line {line}. They are missing values.'
        ).format(name=channels[place].name, line=body.first_words[place])
        for place in places
        if place in body.first_words
    ]
    return places
