"""Parquet tables: columns of numbers, beside a column of times."""

from datetime import UTC
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from acquisition.formats import check_channel_count
from acquisition.formats.assembly import assemble, left_out
from acquisition.formats.description import KEY, restore
from acquisition.formats.libraries import reading
from acquisition.formats.names import as_channel, side_by_side, split_unit, unnumbered
from acquisition.formats.opened import OpenedFile, Signals
from acquisition.formats.options import NO_TIME_COLUMN, ImportOptions
from acquisition.formats.samples import Spool, Tape, stacked
from acquisition.formats.time_choice import Columns, choose_time, chosen_place
from acquisition.formats.timing import Times, clock_from_rate, dated_times, signals_at
from acquisition.sessions.streams import Channel
from resources.messages import _
from resources.progress import Progress

_BATCH_VALUES = 1 << 20
_ROW_NUMBERS = "__index_level_"  # As pandas stores them.


def read_parquet(path: Path, options: ImportOptions, progress: Progress) -> OpenedFile:
    notes, spool, activity = list[str](), Spool(), _("Reading {file}").format(file=path.name)
    with reading(path, _("a Parquet file")), path.open("rb") as raw:
        file = pq.ParquetFile(raw, pre_buffer=False)
        schema = file.schema_arrow
        check_channel_count(len(schema) // 3, path)
        columns = [split_unit(name) for name in schema.names]
        tapes = {
            place: Tape(spool)
            for place, field in enumerate(schema)
            if _is_number(field.type) and not field.name.startswith(_ROW_NUMBERS)
        }
        moments: dict[int, list[pa.Array]] = {
            place: [] for place, field in enumerate(schema) if _is_moment(field.type)
        }
        done = 0
        for batch in file.iter_batches(max(_BATCH_VALUES // len(schema), 1024)):
            progress((done := done + len(batch)) / file.metadata.num_rows, activity)
            for place, tape in tapes.items():
                kind = pa.float32() if schema[place].type == pa.float32() else pa.float64()
                tape.append(batch[place].cast(kind, safe=False).to_numpy(zero_copy_only=False))
            for place, pieces in moments.items():
                pieces.append(batch[place])

    def find_time(places: range) -> tuple[Times | None, list[int]]:
        dated = [place for place in places if place in moments]
        if chosen in dated:
            dated = [chosen]
        stamped = _times_of(pa.chunked_array(moments[dated[0]])) if dated else None
        table = Columns(
            path,
            [unnumbered(c) if place in heads else c for place, c in enumerate(columns)],
            [place for place in places if place in tapes],
            lambda place: tapes[place].samples().read()[0].astype(float, copy=False),
            stamped,
        )
        times, used = choose_time(table, options, notes)
        return times, used + dated[:1] * bool(times)

    chosen = chosen_place(columns, options, path)
    is_chosen = chosen is not None or options.time_column == NO_TIME_COLUMN
    streams = [range(len(columns))] if is_chosen else side_by_side(columns)
    heads = [own.start for own in streams] if len(streams) > 1 else []
    groups: list[Signals] = []
    unused: list[Channel] = []
    for places in streams if done else ():
        times, used = find_time(places)
        kept = [place for place in places if place in tapes and place not in used]
        unused += [columns[place] for place in places if place not in tapes and place not in used]
        if not kept:
            continue
        own = [as_channel(columns[p]) for p in kept], stacked([tapes[p].samples() for p in kept])
        if times is None:
            groups.append(Signals(*own, clock_from_rate(None, options.rate_hz, path, notes)))
        else:
            groups += signals_at(times, *own, options.rate_hz, path.name, notes)
    description = (schema.metadata or {}).get(KEY.encode())
    if not description:
        names = [column.name for column in unused if not column.name.startswith(_ROW_NUMBERS)]
        notes += left_out({_("they hold no numbers"): names})
    recording = assemble(path, groups, options.channels, notes)
    restore(recording.metadata, description)
    return recording


def _is_number(kind: pa.DataType) -> bool:
    tests = pa.types.is_floating, pa.types.is_integer, pa.types.is_boolean, pa.types.is_decimal
    return any(test(kind) for test in tests)


def _is_moment(kind: pa.DataType) -> bool:
    return pa.types.is_timestamp(kind) or pa.types.is_duration(kind)


def _times_of(column: pa.ChunkedArray) -> Times:
    if pa.types.is_duration(column.type):
        return Times(column.to_numpy() / np.timedelta64(1, "s"), 1.0)
    return dated_times(column.to_numpy(), UTC if column.type.tz else None)
