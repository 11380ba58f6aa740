"""How a table is laid out, judged from its first lines: separator, title, names and units."""

import csv
import re
from collections import Counter
from dataclasses import dataclass
from itertools import compress, islice
from pathlib import Path

from acquisition.formats import check_channel_count
from acquisition.formats.names import SECONDS_IN, split_unit, time_unit
from acquisition.formats.options import NeedsOption
from acquisition.formats.tables.cells import SEPARATORS, is_missing, is_stamp, is_value
from acquisition.sessions.streams import Channel
from resources.messages import UserError, _

_PROBED_LINES = 7
_DIGIT = re.compile(r"\d")
_UNIT = re.compile(
    r"[\[(].*[\])]|.*[°%‰²³℃Ω].*|-+|[a-zµμ]{1,4}(?:[/·*][a-z0-9^]{1,4})+|1/\w+|(?:hh?|yyyy|dd)\W.*"
    r"|[kMmµμunhcd]?(?:V|A|W|N|Nm|Pa|Hz|g|m|s|l|L|J|K|bar|rad|Ohm|Wh)|C|F|G|dBA?|pp[mb]"
    r"|(?i:rpm|psi|deg ?[cf]?|degrees?|volts?|amps?|amperes?|celsius|counts?|percent|kph|mph|lbf)"
)


@dataclass(frozen=True)
class Layout:
    separator: str  # A space stands for any run of blanks.
    title: list[str]  # The lines above the names.
    skipped_lines: int  # All that comes before the first row of values.
    columns: list[Channel]  # A column with no heading has the name "".
    cells_in_row: int  # The usual count, with trailing separators.
    header_rows: list[list[str]]
    examples: list[str]  # One value from each column, or "".


def find_layout(lines: list[str], path: Path, decimal: str | None) -> Layout:
    probe = _probe(lines)
    check_channel_count(max(map(lines[0].count, SEPARATORS)) // 2, path)  # Before any slow step.
    separator = _separator(lines, probe, path, decimal)
    probed = [cells for line in probe if any(map(is_value, cells := _split(line, separator)))]
    if not probed:
        raise UserError(
            _("{file} holds no rows of numbers. Choose a table of measured values.").format(
                file=path.name
            )
        )
    widths = Counter(map(len, probed))
    cells_in_row = max(widths, key=lambda width: (widths[width], width))
    check_channel_count(cells_in_row - 1, path)
    probed = [cells for cells in probed if len(cells) == cells_in_row]
    examples = [next(filter(is_value, cells[::-1]), "") for cells in zip(*probed, strict=True)]
    valued = [place for place, example in enumerate(examples) if example]

    above = _rows_above_values(lines, separator, valued)
    header = _header(above, valued)
    if not header:
        skipped = above[-1][0] + 1 if above else 0
        if above and sum(map(bool, above[-1][1])) > 1 and not _DIGIT.search(lines[skipped - 1]):
            raise too_many_cells(path, skipped + 1)
        columns = [Channel(name="")] * cells_in_row
        return Layout(separator, lines[:skipped], skipped, columns, cells_in_row, [], examples)

    (first, names), *others = header
    units = next((cells for _number, cells in others if _is_units(cells)), [])
    skipped = header[-1][0] + 1
    if separator == " ":
        names = _spaced_names(lines[first], examples, path)
    elif valued[-1] >= len(names):
        raise too_many_cells(path, skipped + 1)
    names = [re.sub(r"^(?:#|%|//)\s*(?=.)", "", names[0]), *names[1:]]
    columns = [split_unit(name) for name in names + [""] * (cells_in_row - len(names))]
    for place, unit in enumerate(units[: len(columns)]):
        if unit := re.sub(r"^[\[(](.*)[\])]$", r"\1", unit).strip("- "):
            columns[place] = Channel(name=columns[place].name, unit=unit)
    examples += [""] * (len(columns) - len(examples))
    rows = [cells for _number, cells in header]
    return Layout(separator, lines[:first], skipped, columns, cells_in_row, rows, examples)


def too_many_cells(path: Path, line: int) -> UserError:
    return UserError(
        _(
            "{file}, line {line}: the cells do not match the columns. Look for a missing name, a "
            "stray separator, or decimal commas in a file that is separated by commas."
        ).format(file=path.name, line=line)
    )


def _probe(lines: list[str]) -> list[str]:
    """A few of the last lines, which lie below any title."""
    with_digits = (line for line in reversed(lines) if _DIGIT.search(line) and line[0] != "#")
    last = list(islice(with_digits, 4 * _PROBED_LINES))
    starts = [line.lstrip('"+-−., ;\t')[:1].isdigit() for line in last]
    if any(starts[:_PROBED_LINES]):  # A short table: leave out its title and its totals.
        last = list(compress(last, starts))
    return last[:: len(last) // _PROBED_LINES + 1][::-1]


def _split(line: str, separator: str) -> list[str]:
    if separator == " ":
        line = " ".join(line.split())
    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    return [cell.strip() for cell in cells]


def _separator(lines: list[str], probe: list[str], path: Path, decimal: str | None) -> str:
    """The one that cuts out most whole values. General sniffers take "1,5;2,5" for commas."""

    def merit(separator: str) -> int:
        cells = [cell for line in probe for cell in _split(line, separator) if _DIGIT.search(cell)]
        whole = sum(map(is_value, cells))
        return 2 * whole - len(cells) if whole else -len(cells) - 10**6

    present = [mark for mark in SEPARATORS + " " if any(mark in line.strip() for line in probe)]
    if not present:
        return next((mark for mark in SEPARATORS if any(mark in line for line in probe)), "\t")
    best = max(present, key=merit) if len(present) > 1 else present[0]
    if best == " " and (others := [mark for mark in present[:-1] if mark in "\t;|"]):
        return max(others, key=merit) if merit(others[0]) > 0 else best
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


def _rows_above_values(
    lines: list[str], separator: str, valued: list[int]
) -> list[tuple[int, list[str]]]:
    """The rows with words in them, up to the first few rows of values in a run."""
    above: list[tuple[int, list[str]]] = []
    run = 0
    for number, line in enumerate(lines):
        cells = _split(line, separator)
        filled = [cells[p] for p in valued if p < len(cells) and not is_missing(cells[p])]
        if filled and is_value(filled[0]) and 2 * len(cells) > len(valued):
            run += 1
            if run == 3 or (above and 2 * sum(map(is_value, filled)) > len(valued) > 2):
                break
        elif filled or (len(cells) == 1 and not is_missing(cells[0])):
            if run and above and _is_wide(above[-1][1], valued) and _is_words(above[-1][1]):
                break
            above.append((number, cells))
            run = 0
        elif not run and set("".join(cells)) == {"-"}:  # A row of units that names none.
            above.append((number, cells))
    return above


def _header(above: list[tuple[int, list[str]]], valued: list[int]) -> list[tuple[int, list[str]]]:
    """The row of names, and the rows of units or other names that follow it."""
    wide = [row for row in above if _is_wide(row[1], valued)]
    # A first row of values may itself begin with a word, such as "overload".
    while len(wide) > 1 and _is_words(wide[-2][1]) and _is_spoiled(wide[-1][1]):
        wide.pop()
    # A row of units may be mostly blank.
    sparse = [row for row in above if wide and row[0] > wide[0][0] and row not in wide]
    rows = sorted(wide + [row for row in sparse if _is_units(row[1])])[-3:]
    for place in range(len(rows) - 1, 0, -1):
        if _is_units(rows[place][1]):
            return rows[place - 1 :]
    return rows[-1:]


def _is_wide(cells: list[str], valued: list[int]) -> bool:
    named = sum(place < len(cells) and bool(cells[place]) for place in valued)
    return 2 * named > len(valued) or (2 * named == len(valued) and not cells[0])


def _is_words(cells: list[str]) -> bool:
    return not any(map(is_value, cells))


def _is_spoiled(cells: list[str]) -> bool:
    if any(time_unit(split_unit(cell)) is not None for cell in cells):
        return False
    return not _is_words(cells) or (len(set(cells)) == 1 < len(cells) and not _is_units(cells))


def _is_units(cells: list[str]) -> bool:
    filled = [cell for cell in cells if cell]
    if any(c.lower() not in SECONDS_IN and time_unit(split_unit(c)) is not None for c in filled):
        return False
    if any(split_unit(cell).unit for cell in filled):
        return False
    units = sum(bool(_UNIT.fullmatch(cell)) or cell.lower() in SECONDS_IN for cell in filled)
    return 2 * units >= len(filled) > 0 or (cells[0].lower() in SECONDS_IN and _is_words(cells))


def _spaced_names(line: str, examples: list[str], path: Path) -> list[str]:
    """Names between blanks, which may themselves hold blanks."""
    line = line.strip().lstrip("#% ")
    words = re.findall(r'"[^"]*"|[^\s(\[]+(?: ?\([^)]*\)| ?\[[^\]]*\])?', line)
    for names in (re.split(r"\s{2,}|\t", line), words):
        if len(names) == len(examples) - 1 and all(map(is_stamp, examples[:2])):
            names = [names[0], *names]  # One name over a date and its time.
        if len(names) == len(examples):
            return [name.strip('"') for name in names]
    raise UserError(
        _(
            "{file}: the names do not match the columns, which are parted only by blanks. "
            "Save it with commas or tabs between the columns."
        ).format(file=path.name)
    )
