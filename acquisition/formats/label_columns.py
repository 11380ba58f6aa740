"""Taking labels back from a CSV file that Rigwatch exported, which holds one for each sample."""

import csv
import re
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from acquisition.formats.assembly import left_out
from acquisition.formats.names import TEXT_UNIT, as_channel, split_unit
from acquisition.formats.opened import OpenedFile, Signals
from acquisition.formats.options import ImportOptions
from acquisition.formats.sheets import inert
from acquisition.formats.tables.cells import is_value
from acquisition.formats.tables.reader import read_table
from acquisition.sessions.labels import cleared, settled_labels
from acquisition.sessions.metadata import Label
from acquisition.sessions.streams import tidy
from configs.text import encoding_of
from resources.messages import _
from resources.progress import Progress

_HEAD_BYTES = 1 << 18
_TIME = re.compile(r"time( \d+)? \(s\)")
_LABEL = re.compile(rf"label( \d+)?( \({TEXT_UNIT}\))?")


@dataclass
class _Column:
    """One stream's labels."""

    time: int  # This and `place` count the file's columns.
    place: int
    heading: str
    channels: set[str]
    rows: int = 0
    last_time: float = -np.inf
    is_in_order: bool = True
    changes: list[tuple[int, str]] = field(default_factory=list)  # A row, and the text from there.

    def add(self, batch: pa.RecordBatch) -> None:
        times = batch[str(self.time)]
        texts = batch[str(self.place)].filter(times.is_valid()).fill_null("")
        if not len(texts):
            return
        times_s = times.drop_null().to_numpy()
        self.is_in_order &= bool((np.diff(times_s, prepend=self.last_time) >= 0).all())
        self.last_time, spells = times_s[-1], pc.run_end_encode(texts)
        starts = [0, *spells.run_ends.to_pylist()]
        for row, text in zip(starts, spells.values.to_pylist(), strict=False):
            if not self.changes or self.changes[-1][1] != text.strip():
                self.changes.append((self.rows + row, text.strip()))
        self.rows += len(texts)

    @property
    def holds_labels(self) -> bool:
        """Numbers that are not marked as text have been read as a channel."""
        is_text = self.heading.endswith(")") or not any(is_value(t) for _row, t in self.changes)
        return is_text and self.is_in_order


def read_labelled_table(path: Path, options: ImportOptions, progress: Progress) -> OpenedFile:
    recording = read_table(path, options, progress.part(0, 0.8))
    columns = []
    # A file that was edited into another shape keeps the note that its column was left out.
    with suppress(pa.ArrowException, csv.Error, UnicodeError):
        columns = _read_columns(path, options, progress.part(0.8, 1))
    metadata, taken = recording.metadata, []
    # Where streams overlap, the fastest tells the times best.
    for column in sorted(columns, key=lambda column: column.rows):
        if column.holds_labels and (group := _group_of(column, recording, options)):
            edges_s = [_time_s(group, row) for row, _text in [*column.changes, (column.rows, "")]]
            metadata.labels = cleared(metadata.labels, edges_s[0], edges_s[-1]) + [
                Label(label=_as_typed(text), start_s=start_s, end_s=end_s)
                for (_row, text), (start_s, end_s) in zip(
                    column.changes, pairwise(edges_s), strict=True
                )
                if text
            ]
            taken.append(split_unit(column.heading).name)
    metadata.labels = _joined(settled_labels(metadata))
    metadata.notes = [kept for note in metadata.notes for kept in _without(taken, note)]
    return recording


def _read_columns(path: Path, options: ImportOptions, progress: Progress) -> list[_Column]:
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
        encoding = options.encoding or encoding_of(head, path)
        line = head.partition(b"\n")[0].decode(encoding).lstrip("\ufeff").strip()
        separator = ";" if line.startswith("time (s);") else ","
        headings = next(csv.reader([line], delimiter=separator))
        columns, time = [], 0
        for place, heading in enumerate(headings):
            if _TIME.fullmatch(heading):
                time = place
            elif _LABEL.fullmatch(heading):
                names = {as_channel(split_unit(h)).name for h in headings[time + 1 : place]}
                columns.append(_Column(time, place, heading, names))
        types = {str(column.time): pa.float64() for column in columns}
        types |= {str(column.place): pa.string() for column in columns}
        if not columns:
            return []
        size = file.seek(0, 2)
        file.seek(0)
        batches = arrow_csv.open_csv(
            file,
            arrow_csv.ReadOptions(
                column_names=list(map(str, range(len(headings)))),
                skip_rows=1,
                encoding=encoding.removesuffix("-sig"),
            ),
            arrow_csv.ParseOptions(delimiter=separator),
            arrow_csv.ConvertOptions(
                column_types=types,
                include_columns=list(types),
                null_values=[""],
                decimal_point=options.decimal or ("," if separator == ";" else "."),
            ),
        )
        with batches:
            for batch in batches:
                progress(min(file.tell() / size, 1.0))
                for column in columns:
                    column.add(batch)
    return columns


def _group_of(column: _Column, recording: OpenedFile, options: ImportOptions) -> Signals | None:
    """Rows tell the times, since an option may have set the file's own aside."""
    names = column.channels | set(options.names.values())
    return next(
        (
            group
            for group in recording.groups
            if group.samples.count == column.rows and any(c.name in names for c in group.channels)
        ),
        None,
    )


def _time_s(group: Signals, row: int) -> float:
    last = group.samples.count - 1
    beyond_s = max(row - last, 0) / group.clock.rate_hz
    return tidy(group.start_s + group.offset_s(min(row, last)) + beyond_s)


def _as_typed(text: str) -> str:
    return text[1:] if inert(text[1:]) == text else text


def _joined(labels: list[Label]) -> list[Label]:
    """A label that two streams share out between them is one again."""
    joined: list[Label] = []
    for label in sorted(labels, key=lambda label: label.start_s):
        if joined and (joined[-1].label, joined[-1].end_s) == (label.label, label.start_s):
            label = label.model_copy(update={"start_s": joined.pop().start_s})
        joined.append(label)
    return joined


def _without(names: list[str], note: str) -> list[str]:
    """The note, less any word that these columns were left out."""
    reason = _("they hold no numbers")
    before, after = left_out({reason: ["\0"]})[0].split("\0")
    if not note.startswith(before):
        return [note]
    listed = note.removeprefix(before).removesuffix(after).split(", ")
    return left_out({reason: [name for name in listed if name not in names]})
