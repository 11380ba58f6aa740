"""A header that comes again, as when a logger appends to a file. Its columns may have changed."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from acquisition.formats.names import made_unique
from acquisition.formats.tables.cells import is_value, place_in
from acquisition.formats.tables.headings import columns_of, is_words, spaced_names
from acquisition.formats.tables.layout import Layout, split_line
from acquisition.formats.tables.rows import Chunk
from acquisition.sessions.streams import Channel
from configs.units import Conversion, conversion
from resources.messages import UserError, _


@dataclass(frozen=True)
class Section:
    """The rows below a header, as compared with the table's first header."""

    width: int
    places: tuple[int | None, ...]  # Where each of the first columns now stands.
    conversions: dict[int, Conversion] = field(default_factory=dict)  # Into the first units.

    @classmethod
    def first(cls, layout: Layout) -> Section:
        return cls(layout.cells_in_row, tuple(range(len(layout.columns))))


def find_sections(
    chunk: Chunk, lines: list[str], suspects: Iterable[int], layout: Layout, path: Path
) -> Iterator[tuple[list[int], Section]]:
    """Each header among the suspected lines: its own lines of names and units, and its section."""
    names = [column.name.casefold() for column in layout.columns if column.name]
    if not (header := layout.header) or not names:
        return
    has_name = re.compile("|".join(map(re.escape, names))).search
    to_units = header.units[0] - header.rows[0][0] if header.units else 0
    for line in suspects:
        text = lines[index := line - chunk.first_line]
        if not has_name(text.casefold()) or text in layout.title:
            continue
        cells, units = split_line(text, chunk.separator), []
        if to_units and 0 <= index + to_units < len(lines):
            units = split_line(lines[index + to_units], chunk.separator)
        is_same = not header.units or units == header.units[1]
        units = units if is_same or is_words(units) else []
        own = [line, line + to_units] if units else [line]
        if is_same and cells == header.rows[0][1]:
            yield own, Section.first(layout)
            continue
        if not cells or any(is_value(cell) and cell not in names for cell in cells):
            continue
        known = sum(column.name.casefold() in names for column in columns_of(cells, []))
        if known >= min(len(names), 2) or (known and all(cells) and len(cells) == len(names)):
            if chunk.separator == " ":
                cells = spaced_names(text, layout.examples, path)
            yield own, _section(columns_of(cells, units), layout, place_in(path, line))


def _section(columns: list[Channel], layout: Layout, where: str) -> Section:
    first = made_unique(layout.columns)
    exact = {column.name for column in first}
    spelled = {name.casefold(): name for name in exact}
    columns = [
        Channel(
            name=c.name if c.name in exact else spelled.get(c.name.casefold(), c.name), unit=c.unit
        )
        for c in columns
    ]
    places = {column.name: place for place, column in enumerate(made_unique(columns))}
    if added := [c.name for c in columns if c.name and c.name not in exact]:
        text = _('{where}: a new header brings the column "{name}". Split the file there.')
        raise UserError(text.format(where=where, name=added[0]))
    conversions = {}
    for place, column in enumerate(first):
        unit = columns[places[column.name]].unit if column.name in places else ""
        if (found := conversion(unit, column.unit)) is None:
            text = _('{where}: "{name}" changes from {unit} to {other}. Split the file there.')
            raise UserError(
                text.format(where=where, name=column.name, unit=column.unit, other=unit)
            )
        if found != Conversion():
            conversions[place] = found
    return Section(len(columns), tuple(places.get(column.name) for column in first), conversions)
