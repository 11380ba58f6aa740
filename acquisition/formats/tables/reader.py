"""Reading a table of text as a recording."""

import csv
import io
from dataclasses import dataclass, field, replace
from datetime import timedelta
from pathlib import Path
from typing import BinaryIO

import numpy as np

from acquisition.formats.assembly import assemble, left_out
from acquisition.formats.description import shift_events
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
from acquisition.formats.samples import Samples, Spool, Tape
from acquisition.formats.tables.body import Body
from acquisition.formats.tables.cells import place_in
from acquisition.formats.tables.held import with_levels_held
from acquisition.formats.tables.labels import StreamLabels, add_labels, label_columns, read_labels
from acquisition.formats.tables.layout import find_layout
from acquisition.formats.tables.long_form import (
    by_channel,
    find_key,
    may_be_long,
    unit_columns,
    word_columns,
)
from acquisition.formats.tables.qualifiers import in_one_unit, note_validity, without_overloads
from acquisition.formats.tables.rows import read_chunks, without_stray_zeros
from acquisition.formats.tables.shared_options import as_meant_for
from acquisition.formats.tables.time_columns import (
    columns_of_body,
    find_times,
    long_even_time,
    stamp_columns,
)
from acquisition.formats.tables.title import check_rate_is_clear, stated_rate_hz, stated_start
from acquisition.formats.time_choice import Columns, in_unit
from acquisition.formats.timing import (
    Times,
    carried_on,
    clock_from_rate,
    clock_from_times,
    oldest_first,
    signals_at,
)
from acquisition.sessions.metadata import Marker
from acquisition.sessions.streams import Channel
from configs.text import encoding_of
from resources.messages import UserError, _
from resources.progress import Progress

_HEAD_SIZE = 1 << 18
_MAX_LINE_CHARS = 1 << 20
_MIN_HEAD_LINES = 20
_MAX_HEAD_LINES = 2000
_STRAY_ROWS = 3  # Below a stream's last time, such as totals.
_MAX_MARKERS = 1000


@dataclass(frozen=True)
class Contents:
    """What one table holds. Markers count their time as its groups' `start_s` does."""

    groups: list[Signals]
    markers: list[Marker] = field(default_factory=list)
    labels: list[StreamLabels] = field(default_factory=list)


def read_table(path: Path, options: ImportOptions, progress: Progress) -> OpenedFile:
    notes: list[str] = []
    with path.open("rb") as raw:
        contents = read_contents(raw, path, options, Spool(), progress, notes)
    return assemble_tables(path, [contents], options, notes)


def assemble_tables(
    path: Path, tables: list[Contents], options: ImportOptions, notes: list[str]
) -> OpenedFile:
    groups = [group for table in tables for group in table.groups]
    recording = assemble(path, groups, options.channels, notes)
    kept, metadata = recording.groups[0], recording.metadata
    for table in tables:
        own = next((group for group in table.groups if group.clock is kept.clock), None)
        if own and table.markers:
            metadata.markers = table.markers
            shift_events(metadata, own.start_s - kept.start_s)
    if labels := [own for table in tables for own in table.labels]:
        add_labels(recording, labels)
    return recording


def read_contents(
    raw: BinaryIO,
    path: Path,
    options: ImportOptions,
    spool: Spool,
    progress: Progress,
    notes: list[str],
) -> Contents:
    """`path` serves only to name the table in messages."""
    body, options = _read_body(raw, path, options, spool, progress.part(0, 0.9), notes)
    table, assumed = columns_of_body(body), list[str]()
    channels = made_unique(
        column if column.name else Channel(name=f"column {place + 1}", unit=column.unit)
        for place, column in enumerate(body.columns)
    )
    streams = [] if options.time_column else side_by_side(body.columns)
    if streams:
        _check_pairing(body, streams)
    samples, labelled = without_overloads(body, body.values.samples(), notes), label_columns(body)
    note_validity(body, notes)
    if len(streams) > 1 and not body.stamps:
        return _side_by_side(body, table, channels, samples, streams, labelled, options, notes)

    is_plain = not body.left_out_lines and not may_be_long(body) and not unit_columns(body)
    if is_plain and (even := long_even_time(body, table, options, assumed)):
        first, clock = even
        places = _channel_places(body, channels, [0, *labelled], options, notes)
        named = [as_channel(channels[place]) for place in places]
        signals = Signals(named, samples.pick(places), clock, first.first_s, first.origin)
        labels = [(clock, read_labels(body, p, signals, slice(None), None)) for p in labelled]
        contents = Contents([signals], labels=labels)
    else:
        times, rows, taken = find_times(body, table, options, progress.part(0.9, 1), assumed)
        if not (times or table.stated_hz or options.rate_hz):
            check_rate_is_clear(body.layout.title, body.title_decimal, path.name)
        _note_rows_left_out(body, rows, notes)
        numeric = sorted(body.numeric - set(taken))
        if (key := find_key(body, numeric, rows, times.values if times else None)) is None:
            samples, units = in_one_unit(body, samples, channels, taken)
            places = _channel_places(body, channels, taken + units + labelled, options, notes)
            named, samples = [as_channel(channels[p]) for p in places], samples.pick(places)
            contents = _wide_form(body, table, named, samples, rows, times, options, notes)
            [signals] = contents.groups
            own = [read_labels(body, place, signals, rows, times) for place in labelled]
            if times and not contents.markers:
                signals = with_levels_held(signals, notes)
            contents = Contents([signals], contents.markers, [(signals.clock, x) for x in own])
        else:
            taken += [key, *unit_columns(body), *labelled]
            places = _channel_places(body, channels, taken, options, notes)
            text = _('Each row holds one reading. The column "{name}" names its channel.')
            notes.append(text.format(name=channels[key].name))
            contents = _long_form(body, table, samples, key, places, rows, times, options, notes)
    notes += assumed
    if not contents.groups[0].origin and (start := stated_start(body.layout.title, options)):
        origin = start - timedelta(seconds=min(group.start_s for group in contents.groups))
        return replace(contents, groups=[replace(g, origin=origin) for g in contents.groups])
    return contents


def _wide_form(
    body: Body,
    table: Columns,
    channels: list[Channel],
    samples: Samples,
    rows: np.ndarray,
    times: Times | None,
    options: ImportOptions,
    notes: list[str],
) -> Contents:
    """A column for each channel."""
    if times is None:
        for remark, line in body.remarks.items() if table.stated_hz else ():
            if stated_rate_hz([remark], body.title_decimal) not in (None, table.stated_hz):
                text = _("{where}: the sample rate changes. Split the file there.")
                raise UserError(text.format(where=place_in(body.path, line)))
        clock = clock_from_rate(table.stated_hz, options.rate_hz, body.path, notes)
        return Contents([Signals(channels, samples, clock)])
    times, samples = oldest_first(times, samples.where(rows), notes)
    headers = body.header_rows and np.searchsorted(np.flatnonzero(rows), body.header_rows).tolist()
    times, restarts = carried_on(times, headers, guess=not options.rate_hz)
    clock = clock_from_times(
        times, options.rate_hz, lambda row: body.where(np.flatnonzero(rows)[row]), notes
    )
    signals = Signals(channels, samples, clock, times.first_s, times.origin)
    if not restarts:
        return Contents([signals])
    text = _(
        "The time starts again at line {line}. A short gap and a marker stand for each such "
        "break, whose true length is not known."
    )
    notes.append(text.format(line=body.line_of(np.flatnonzero(rows)[restarts[0]])))
    markers = [
        Marker(time_s=signals.start_s + signals.offset_s(row), text=_("Time starts again"))
        for row in restarts[:_MAX_MARKERS]
    ]
    return Contents([signals], markers)


def _long_form(
    body: Body,
    table: Columns,
    samples: Samples,
    key: int,
    places: list[int],
    rows: np.ndarray,
    times: Times | None,
    options: ImportOptions,
    notes: list[str],
) -> Contents:
    contents, labelled = Contents([]), [place for place in label_columns(body) if place != key]
    numbers = np.flatnonzero(rows)
    for channels, values, own in by_channel(body, samples, key, places, rows):
        part, own_times = Samples.of(values), times and times.where(own)
        if own_times:
            where = f"{body.path.name}, {channels[0].name}"
            [group] = signals_at(own_times, channels, part, options.rate_hz, where, notes)
        else:
            clock = clock_from_rate(table.stated_hz, options.rate_hz, body.path, notes)
            group = Signals(channels, part, clock)
        contents.groups.append(group)
        for place in labelled:
            labels = read_labels(body, place, group, numbers[own], own_times)
            contents.labels.append((group.clock, labels))
    return contents


def _side_by_side(
    body: Body,
    table: Columns,
    channels: list[Channel],
    samples: Samples,
    streams: list[range],
    labelled: list[int],
    options: ImportOptions,
    notes: list[str],
) -> Contents:
    """Streams that each have a column of times."""
    taken = [own.start for own in streams]
    samples, units = in_one_unit(body, samples, channels, taken)
    places = _channel_places(body, channels, taken + units + labelled, options, notes)
    contents = Contents([])
    for own in streams:
        time, kept = unnumbered(body.columns[own.start]), [p for p in own if p in places]
        unit = time_unit(time) or ""
        times = in_unit(body.column(own.start), time.name, unit, table, options, notes)
        named, rows = [as_channel(channels[p]) for p in kept], np.isfinite(times.values)
        where = body.path.name
        for group in signals_at(times, named, samples.pick(kept), options.rate_hz, where, notes):
            contents.groups.append(group)
            for place in (place for place in labelled if place in own):
                labels = read_labels(body, place, group, rows, times.where(rows))
                contents.labels.append((group.clock, labels))
    return contents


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


def _read_body(
    raw: BinaryIO,
    path: Path,
    options: ImportOptions,
    spool: Spool,
    progress: Progress,
    notes: list[str],
) -> tuple[Body, ImportOptions]:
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
            lines = without_stray_zeros(head).split("\n", _MAX_HEAD_LINES)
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
        notes += layout.header.notes if layout.header else []
        options = as_meant_for(layout, options, path, notes) if options.shared else options
        stamps, words = stamp_columns(layout, options, path), word_columns(layout)
        body = Body(path, layout, stamps, options.decimal, Tape(spool), words)
        for chunk in read_chunks("\n".join(lines[layout.skipped_lines :]), file, layout, notes):
            progress(min(raw.tell() / size, 1.0), activity)
            body.add(chunk, notes)
    if not body.values.count:
        raise UserError(_("{file} holds no whole row of numbers.").format(file=path.name))
    return body, options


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
