"""LabVIEW's text files: which column is a channel, and when each of its samples was taken."""

import io
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from acquisition.formats.assembly import assemble, left_out
from acquisition.formats.clock import Clock
from acquisition.formats.file_tags import add_file_tags
from acquisition.formats.libraries import reading
from acquisition.formats.lvm_segments import read_batches, start_of, stated
from acquisition.formats.names import split_unit
from acquisition.formats.opened import OpenedFile, Signals
from acquisition.formats.options import ImportOptions
from acquisition.formats.samples import Samples, Spool, Tape
from acquisition.formats.timing import Times, clock_from_rate, own_clock, rate_of_step, signals_at
from acquisition.sessions.metadata import Marker
from acquisition.sessions.streams import Channel
from configs.text import encoding_of
from resources.messages import _
from resources.progress import Progress

_HEAD_BYTES = 1 << 16
_STEP_DIGITS = 7
_MAX_MARKERS = 1000
# The computer's clock stamps each segment, and is this much out with no sample lost.
_LATE_S, _LATE_SHARE = 0.05, 0.02


@dataclass
class _Table:
    """The segments that have the same columns."""

    names: list[str]
    tape: Tape
    filled: np.ndarray
    firsts: list[int] = field(default_factory=list)  # Each segment's first row.
    headers: list[dict[str, Any]] = field(default_factory=list)
    comments: list[tuple[int, str]] = field(default_factory=list)  # Where they change.

    @property
    def lengths(self) -> np.ndarray:
        return np.diff([*self.firsts, self.tape.count])


def read_lvm(path: Path, options: ImportOptions, progress: Progress) -> OpenedFile:
    groups, notes, empty, spectra = [], list[str](), [], []
    about: list[tuple[str, str]] = []
    with reading(path, _("an LVM file"), notes):
        tables = _read_tables(path, options, progress, notes, about)
        for table in tables:
            timed: dict[object, list[int]] = {}
            for column, name in enumerate(table.names):
                if name == "X_Value" or (name == "Comment" and column == len(table.names) - 1):
                    continue
                if not table.filled[column]:
                    empty.append(name)
                elif stated(table.headers[0], "X_Dimension", column, "Time") != "Time":
                    spectra.append(name)
                else:
                    own = [
                        stated(table.headers[0], k, column) for k in ("Delta_X", "X0", "Samples")
                    ]
                    key = _x_column(table, column), start_of(table.headers[0], column), *own
                    timed.setdefault(key, []).append(column)
            for columns in timed.values():
                groups += _signals(table, columns, path, options, notes)
    notes += left_out({_("they are empty"): empty, _("their axis is not time"): spectra})
    recording = assemble(path, groups, options.channels, notes)
    add_file_tags(recording.metadata, about)
    first = recording.groups[0]
    if len(tables) == 1 and first.samples.count == tables[0].tape.count:
        recording.metadata.markers = [
            Marker(time_s=first.start_s + first.offset_s(row), text=text)
            for row, text in tables[0].comments
        ]
    return recording


def _read_tables(
    path: Path,
    options: ImportOptions,
    progress: Progress,
    notes: list[str],
    about: list[tuple[str, str]],
) -> list[_Table]:
    tables: dict[tuple[object, ...], _Table] = {}
    spool, size, activity = Spool(), path.stat().st_size, _("Reading {file}").format(file=path.name)
    with path.open("rb") as raw:
        encoding = options.encoding or encoding_of(raw.read(_HEAD_BYTES), path)
        raw.seek(0)
        for batch in read_batches(io.TextIOWrapper(raw, encoding, errors="replace"), notes, about):
            progress(1.0 if raw.closed else raw.tell() / size, activity)
            steps = [stated(batch.header, "Delta_X", n + 1) for n in range(len(batch.names))]
            new = _Table(batch.names, Tape(spool), np.zeros(len(batch.names), bool))
            table = tables.setdefault((*batch.names, *steps), new)
            if batch.is_first or table is new:
                table.firsts.append(table.tape.count)
                table.headers.append(batch.header)
            for row, text in enumerate(batch.comments, start=table.tape.count):
                is_new = text and (not table.comments or text != table.comments[-1][1])
                if is_new and len(table.comments) < _MAX_MARKERS:
                    table.comments.append((row, text))
            table.filled |= ~np.isnan(batch.values).all(axis=1)
            table.tape.append(batch.values)
    return list(tables.values())


def _x_column(table: _Table, column: int) -> int | None:
    """Where a channel's times are written. One column serves only those with the first's step."""
    x = max(place for place in range(column) if table.names[place] == "X_Value")
    steps = {stated(table.headers[0], "Delta_X", place) for place in (x + 1, column)}
    return x if table.filled[x] and len(steps) == 1 else None


def _signals(
    table: _Table, columns: list[int], path: Path, options: ImportOptions, notes: list[str]
) -> list[Signals]:
    header, column, whole = table.headers[0], columns[0], table.tape.samples()
    channels = [_channel(table.names[c], stated(header, "Y_Unit_Label", c)) for c in columns]
    samples, origin = whole.pick(columns), start_of(header, column)
    step_s, x = stated(header, "Delta_X", column, 0), _x_column(table, column)
    if x is not None:
        times_s = whole.pick([x]).read()[0]
        if len(table.firsts) > 1:
            counts = np.add.reduceat(np.isfinite(times_s), table.firsts)
            starts_s = _starts_s(table, column, times_s[table.firsts], counts * step_s)
            times_s += np.repeat(starts_s - times_s[table.firsts], table.lengths)
        # LabVIEW may begin the column again with each write. The stated step then serves.
        if not (np.diff(times_s[np.isfinite(times_s)]) < 0).any():
            times = Times(times_s, 1.0, origin)
            return signals_at(times, channels, samples, options.rate_hz, path.name, notes)
    if not step_s > 0:
        return [Signals(channels, samples, clock_from_rate(None, options.rate_hz, path, notes))]
    clock = own_clock(rate_of_step(step_s, _STEP_DIGITS), options.rate_hz, notes)
    if options.rate_hz and abs(1 / options.rate_hz - step_s) <= min(5e-7, step_s / 100):
        clock = Clock(options.rate_hz)  # The step is printed to six decimals.
    samples, counts = _own_rows(table, column, samples)
    stated_s = np.array([stated(one, "X0", column, 0.0) for one in table.headers], float)
    starts_s = _starts_s(table, column, stated_s, counts / clock.rate_hz)
    skipped = (
        np.rint((starts_s - starts_s[0]) * clock.rate_hz).astype(int) - counts.cumsum() + counts
    )
    if skipped.any():
        clock = Clock(clock.rate_hz, np.arange(samples.count) + np.repeat(skipped, counts))
    return [Signals(channels, samples, clock, float(starts_s[0]), origin)]


def _channel(name: str, unit: str) -> Channel:
    named = split_unit(name)
    return named if named.unit == unit != "" else Channel(name=name.strip() or "channel", unit=unit)


def _own_rows(table: _Table, column: int, samples: Samples) -> tuple[Samples, np.ndarray]:
    """A slower channel fills only the first rows of each write. Also each segment's count."""
    masks = []
    for header, length in zip(table.headers, table.lengths, strict=True):
        most = int(np.nanmax([1, *header.get("Samples", [])]))
        masks.append(
            np.resize(
                np.arange(min(most, length)) < (stated(header, "Samples", column, 0) or most),
                length,
            )
        )
    return samples.where(np.concatenate(masks)), np.array([mask.sum() for mask in masks])


def _starts_s(table: _Table, column: int, stated_s: np.ndarray, spans_s: np.ndarray) -> np.ndarray:
    """When each segment begins: by its X value if that goes on, and else by its date and time."""
    first, starts_s = start_of(table.headers[0], column), [float(stated_s[0])]
    said_s = starts_s[0]
    for header, own_s, span_s in zip(table.headers[1:], stated_s[1:], spans_s, strict=False):
        before_s, said_s = said_s, own_s
        if own_s <= stated_s[0] and first and (start := start_of(header, column)):
            said_s = stated_s[0] + (start - first).total_seconds()
        pause_s = said_s - before_s - span_s
        is_pause = pause_s > _LATE_S + _LATE_SHARE * span_s
        starts_s.append(max(starts_s[-1] + span_s, said_s if is_pause else -np.inf))
    return np.array(starts_s)
