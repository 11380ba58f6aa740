"""How a table is laid out, judged from its first lines: separator, title, names and units."""

import csv
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import compress, groupby, islice, pairwise, zip_longest
from pathlib import Path

from acquisition.formats import check_channel_count
from acquisition.formats.names import LABEL_NAME, TEXT_UNIT
from acquisition.formats.options import NeedsOption
from acquisition.formats.tables.cells import (
    SEPARATORS,
    is_missing,
    is_number,
    is_reading,
    is_spelled,
    is_value,
)
from acquisition.formats.tables.headings import (
    Header,
    Row,
    at,
    columns_of,
    find_header,
    first_header,
    is_wide,
    is_words,
    spaced_names,
    tells_time,
)
from acquisition.formats.tables.monitor import Monitor, find_monitor
from acquisition.sessions.streams import Channel
from resources.messages import UserError, _

_PROBED_LINES = 7
_TITLE_ROWS = 50
_MAX_LINES_IN_NAME = 30
_DIGIT = re.compile(r"\d")


@dataclass(frozen=True)
class Layout:
    separator: str  # A space stands for any run of blanks.
    title: list[str]  # The lines above the names, and settings that stand beside the table.
    skipped_lines: int  # All that comes before the first row of values.
    columns: list[Channel]  # A column with no heading has the name "".
    cells_in_row: int  # The usual count, with trailing separators.
    examples: list[str]  # One value from each column, or "".
    header: Header | None = None
    probed: list[list[str]] = field(default_factory=list)  # A few rows.
    monitor: Monitor | None = None  # It turns each line into a row.


def find_layout(lines: list[str], path: Path, decimal: str | None) -> Layout:
    """Of a table of samples. Its values show where the header ends, and it may have none."""
    check_channel_count(max(map(lines[0].count, SEPARATORS)) // 2, path)  # Before any slow step.
    lines = _unbroken(lines)
    if not (monitor := find_monitor(probe := _probe(lines))):
        return _layout_of_samples(lines, probe, path, decimal)
    rows = [monitor.row(line) for line in lines]
    layout = _layout_of_samples(rows, _probe(rows), path, decimal)
    title = lines[: next(number for number, row in enumerate(rows) if row)]
    columns = columns_of(monitor.headings, []) if monitor.names else layout.columns
    return replace(layout, title=title, columns=columns, monitor=monitor)


def find_named_layout(
    lines: list[str], is_key: Callable[[str], bool] | None = None
) -> Layout | None:
    """Of a table whose cells may all be words, and which so needs a row of names.

    `is_key` knows a name that this row must hold. None if there is no such table.
    """
    lines = _unbroken(lines)
    found = []
    for mark in "," + SEPARATORS.replace(",", ""):
        rows = [(n, cells) for n, line in enumerate(lines) if any(cells := split_line(line, mark))]
        rows = [row for row in rows if not re.match(r"sep=|# ", row[1][0]) or is_key]
        if is_key and (keyed := [n for n, row in enumerate(rows) if any(map(is_key, row[1]))]):
            found.append(((True, len(rows[keyed[0]][1])), mark, rows[keyed[0] :]))
        elif not is_key and any(_filled(cells) > 1 for _line, cells in rows):
            found.append((_evenness(rows), mark, rows[_names_place(rows) :]))
    if not found:
        return None
    _merit, separator, rows = max(found, key=lambda one: one[0])
    body = [cells for _line, cells in rows[1:]]
    by_column = enumerate(zip_longest(*(body[1:] or body), fillvalue=""))
    numeric = {place: cells for place, cells in by_column if _are_numbers(cells)}
    header, named = first_header(rows, list(numeric)), len(rows[0][1])
    width = min(Counter(map(len, body or [header.names])).most_common(1)[0][0], named + 1)
    # One column more than names is an error, unless a trailing separator made it.
    if any(any(cells[named:]) for cells in body):
        width = min(width, named)
    examples = [next(filter(is_number, numeric.get(place, ())), "") for place in range(width)]
    return _headed(Layout(separator, [], 0, [], width, examples, header, body), lines)


def too_many_cells(path: Path, line: int) -> UserError:
    return UserError(
        _(
            "{file}, line {line}: the cells do not match the columns. Look for a missing name, a "
            "stray separator, or decimal commas in a file that is separated by commas."
        ).format(file=path.name, line=line)
    )


def split_line(line: str, separator: str) -> list[str]:
    if separator == " ":
        line = " ".join(line.split())
    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    return [cell.strip() for cell in cells]


def _layout_of_samples(
    lines: list[str], probe: list[str], path: Path, decimal: str | None
) -> Layout:
    separator = _separator(lines, probe, path, decimal)
    split = (split_line(line, separator) for line in probe)
    if not (probed := [cells for cells in split if any(map(is_reading, cells))]):
        raise UserError(
            _("{file} holds no rows of numbers. Choose a table of measured values.").format(
                file=path.name
            )
        )
    widths = Counter(map(len, probed))
    width = max(widths, key=lambda width: (widths[width], width))
    check_channel_count(width - 1, path)
    probed = [cells for cells in probed if len(cells) == width]
    examples = [_example(cells) for cells in zip(*probed, strict=True)]
    above = _rows_above_values(lines, separator, examples)
    header = find_header(above, examples)
    skipped = above[-1][0] + 1 if above else 0
    unnamed = [Channel(name="")] * width
    layout = Layout(separator, lines[:skipped], skipped, unnamed, width, examples, header, probed)
    if not header:
        if above and _filled(above[-1][1]) > 1 and not _DIGIT.search(lines[skipped - 1]):
            raise too_many_cells(path, skipped + 1)
        return _with_settings_beside(layout, lines[skipped : skipped + _TITLE_ROWS])
    if separator == " " and header.names is header.rows[0][1]:
        header = replace(header, names=spaced_names(lines[header.rows[0][0]], examples, path))
    elif any(examples[len(header.names) :]):
        raise too_many_cells(path, max(header.rows)[0] + 2)
    return _headed(replace(layout, header=header), lines)


def _headed(layout: Layout, lines: list[str]) -> Layout:
    """With the columns and the title that its header gives."""
    header = layout.header
    assert header
    names = header.names + [""] * (layout.cells_in_row - len(header.names))
    units, title = [*header.units[1]] if header.units else [], lines[: header.rows[0][0]]
    examples = layout.examples + [""] * (len(names) - len(layout.examples))
    for place, unit in enumerate(units[: len(names)]):
        # An oscilloscope puts its settings to the right of its channels' names and units.
        if is_number(unit) and not any(examples[place:]):
            title.append(f"{names[place]}\t{unit}")
            names[place] = units[place] = ""
    columns, skipped = columns_of(names, units), max(header.rows)[0] + 1
    for place, column in enumerate(columns):
        if LABEL_NAME.fullmatch(column.name) and is_spelled(examples[place]):
            examples[place] = ""  # A label such as "11 km/h" is no measurement.
    return replace(layout, title=title, skipped_lines=skipped, columns=columns, examples=examples)


def _with_settings_beside(layout: Layout, lines: list[str]) -> Layout:
    """An oscilloscope lists its settings in the first rows, to the left of each trace."""
    title, columns = list(layout.title), list(layout.columns)
    is_blank = [not any(cells) for cells in zip(*layout.probed, strict=True)]
    runs = [list(run) for _blank, run in groupby(range(len(columns)), is_blank.__getitem__)]
    for aside, trace in pairwise(runs):
        if not is_blank[aside[0]] or len(aside) < 2:
            continue
        rows = [at(split_line(line, layout.separator), aside) for line in lines]
        rows = [cells for cells in rows if sum(map(bool, cells)) > 1]
        if len(rows) > 1 and is_words([next(filter(None, cells)) for cells in rows]):
            rows = [[cell for cell in cells if cell] for cells in rows]
            title += map("\t".join, rows)
            said = {name.lower(): value for name, value, *_unit in rows}
            columns[aside[0] : trace[0]] = [Channel(name="", unit=TEXT_UNIT)] * len(aside)
            columns[trace[-1]] = Channel(
                name=said.get("source", ""), unit=said.get("vertical units", "")
            )
    return replace(layout, title=title, columns=columns)


def _unbroken(lines: list[str]) -> list[str]:
    """A row that has a line break within a quoted cell goes whole on its last line."""
    if '"' not in "".join(lines[:_TITLE_ROWS]):
        return lines
    lines = list(lines)
    for first, line in enumerate(lines[:_TITLE_ROWS]):
        if line.count('"') % 2 and lines[first] and re.search(r'(?:^|[,;\t|] ?)"[^"]*$', line):
            for end in range(first + 2, min(first + _MAX_LINES_IN_NAME, len(lines)) + 1):
                if not (joined := " ".join(lines[first:end])).count('"') % 2:
                    lines[first:end] = [""] * (end - first - 1) + [joined]
                    break
    return lines


def _probe(lines: list[str]) -> list[str]:
    """A few of the last lines, which lie below any title."""
    with_digits = (line for line in reversed(lines) if _DIGIT.search(line) and line[0] != "#")
    last = list(islice(with_digits, 4 * _PROBED_LINES))
    starts = [line.lstrip('"+-−.,[ ;\t')[:1].isdigit() for line in last]
    if any(starts[:_PROBED_LINES]):  # A short table: leave out its title and its totals.
        last = list(compress(last, starts))
    return last[:: len(last) // _PROBED_LINES + 1][::-1]


def _example(cells: tuple[str, ...]) -> str:
    plain = next(filter(is_value, cells[::-1]), "")
    if plain == cells[-1] and is_value(cells[0]):
        return plain
    spelled = list(filter(is_spelled, cells))
    return spelled[-1] if 2 * len(spelled) > sum(not is_missing(c) for c in cells) else plain


def _separator(lines: list[str], probe: list[str], path: Path, decimal: str | None) -> str:
    """The one that cuts out most whole values. General sniffers take "1,5;2,5" for commas."""

    def merit(separator: str) -> int:
        cells = [c for line in probe for c in split_line(line, separator) if _DIGIT.search(c)]
        whole = sum(map(is_reading, cells))
        return 2 * whole - len(cells) if whole else -len(cells) - 10**6

    present = [mark for mark in SEPARATORS + " " if any(mark in line.strip() for line in probe)]
    if not present or (present == [" "] and all(is_spelled(line.strip()) for line in probe)):
        return next((mark for mark in SEPARATORS if any(mark in line for line in probe)), "\t")
    best = max(present, key=merit) if len(present) > 1 else present[0]
    if best == " " and (others := [mark for mark in present[:-1] if mark in "\t;|"]):
        return max(others, key=merit) if merit(others[0]) > 0 else best
    if best == " " and "," in present:  # Remarks may hold more numbers than the columns do.
        widths = {len(split_line(line, ",")) for line in probe}
        rows = (split_line(line, ",") for line in lines[:_TITLE_ROWS])
        if len(widths) == 1 and any({len(c)} == widths != {1} and is_words(c) for c in rows):
            return ","
    if best == "," and all(re.fullmatch(r"\s*[+-]?\d+(,\d+([eE].\d+)?)?\s*", x) for x in probe):
        # Either two columns of whole numbers, or one column with decimal commas.
        words = [line for line in lines if re.match(r"\W*[^\W\d]", line)]
        if not words and decimal is None:
            raise NeedsOption(
                _(
                    '{file}: "{line}" may be one number or two. '
                    "Say whether the decimal mark is a point or a comma."
                ).format(file=path.name, line=probe[0].strip()),
                "decimal",
            )
        if not any("," in line for line in words) and decimal != ".":
            return "\t"
    return best


def _rows_above_values(lines: list[str], separator: str, examples: list[str]) -> list[Row]:
    """The rows with words in them, up to the first few rows of values in a run."""
    valued = [place for place, example in enumerate(examples) if example]
    is_sample = is_value if all(is_value(examples[place]) for place in valued) else is_reading
    above: list[Row] = []
    run = 0
    for number, line in enumerate(lines):
        cells = split_line(line, separator)
        filled = [cell for cell in at(cells, valued) if not is_missing(cell)]
        if filled and is_sample(filled[0]) and 2 * len(cells) > len(valued):
            run += 1
            if run == 3 or (above and 2 * sum(map(is_sample, filled)) > len(valued) > 2):
                break
        elif filled or (len(cells) == 1 and not is_missing(cells[0])):
            last = above[-1][1] if run and above else []
            is_names = bool(last) and is_wide(last, valued) and is_words(last)
            if is_names and (tells_time(last) or not tells_time(cells)):
                break
            above.append((number, cells))
            run = 0
        elif not run and set("".join(cells)) == {"-"}:  # A row of units that names none.
            above.append((number, cells))
    return above


def _evenness(rows: list[Row]) -> tuple[bool, int]:
    """Whether a row of words has the usual width, and how many rows have it."""
    [(width, count)] = Counter(len(cells) for _line, cells in rows if len(cells) > 1).most_common(1)
    top = (cells for _line, cells in rows[:_TITLE_ROWS] if abs(len(cells) - width) < 2)
    named = any(len(cells) > 1 and not any(map(is_number, cells)) for cells in top)
    return named and 2 * count > len(rows) - _TITLE_ROWS, count


def _names_place(rows: list[Row]) -> int:
    """The first row that names most columns; a title, or a row that groups them, names few."""
    filled = [_filled(cells) for _line, cells in rows]
    used = sorted(filled)[len(filled) * 3 // 4]
    wide = [place for place, count in enumerate(filled[:_TITLE_ROWS]) if count >= max(used - 1, 2)]
    wide = wide or [filled.index(max(filled))]
    words = [place for place in wide[:4] if is_words(rows[place][1])]
    first = wide[0]
    # A title of two cells, such as a label and a date, may stand above a narrow table.
    return next((p for p in words if filled[p] > filled[first] == 2 and rows[first][1][0]), first)


def _filled(cells: list[str]) -> int:
    return sum(map(bool, cells))


def _are_numbers(cells: tuple[str, ...]) -> bool:
    filled = [cell for cell in cells if not is_missing(cell)]
    return 2 * sum(map(is_number, filled)) > len(filled)
