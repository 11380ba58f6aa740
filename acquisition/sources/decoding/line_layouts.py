"""Where in a line each channel's value is: in a column, or after a name."""

import math
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from acquisition.sources.decoding.cells import (
    CellReader,
    Unreadable,
    WrongUnit,
    named_fields,
    plain_name,
)
from acquisition.sources.decoding.commas import Commas, comma_doubt
from acquisition.sources.decoding.settings import SEPARATORS, DecodedSettings
from resources.messages import _

_CONTROL_BYTE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f]")
# Python would read 1_0 as ten. A minus may stand apart, and OL is a scale's word for overload.
_NEEDS_CARE = re.compile(rb"[\x00-\x08\x0b-\x1f\x7f_]|-[\s,;]|OL")
_WRAPPERS = {"/*": "*/", "\x02": "\x03", "<": ">", "[": "]", "(": ")", "{": "}"}
_SCALE_STATES = ("ST", "US", "QT", "OL")
_SIGNS = ("+", "-")
_MOST_NAMES = 12


class Columns:
    """Columns that no channel reads may hold text."""

    is_guess = False

    def __init__(self, settings: DecodedSettings, width: int) -> None:
        self.width = width
        # With None, `split` takes any run of blanks as one, which padded columns need.
        self._separator = None if settings.separator == "space" else SEPARATORS[settings.separator]
        self._separator_bytes = self._separator.encode() if self._separator else None
        self._columns, self._decimal_comma = settings.columns, settings.decimal_comma
        self._cells = [CellReader(c, settings.decimal_comma) for c in settings.channels]
        # Where a sign may stand alone. In a column that has held a number, a dash is no sign.
        self._sign_columns = {column - 1 for column in self._columns} - {-1, *self._columns}
        self._is_plain = False
        has_spare_commas = settings.separator == "comma" and width > max(self._columns) + 1
        self._commas = Commas(settings) if has_spare_commas and not settings.fields else None
        self._doubts_commas = False

    @property
    def key(self) -> object:
        return self.width, *(cell.kind for cell in self._cells)

    def is_sure_after(self, line: bytes) -> bool:
        """Take one more line as evidence that its commas part fields."""
        if self._commas:
            self._commas.watch(_unwrapped(_text(line)))
            self._doubts_commas = not self._commas.are_separators
        return not self._doubts_commas

    def resembles(self, line: bytes) -> bool:
        return len(line.split(self._separator_bytes)) == self.width > 1

    def widths_of(self, line: bytes) -> list[int]:
        return [len(cells) for cells in self._readings(_text(line))]

    def read(self, line: bytes) -> list[float]:
        if self._doubts_commas and self._commas and self._commas.halves(_unwrapped(_text(line))):
            raise Unreadable(comma_doubt(line.count(b",") + 1))
        if self._is_plain and not _NEEDS_CARE.search(line):
            plain = line.replace(b".", b"?").replace(b",", b".") if self._decimal_comma else line
            if len(cells := plain.split(self._separator_bytes)) == self.width:
                try:
                    numbers = [float(cells[column]) for column in self._columns]
                    if math.inf not in numbers and -math.inf not in numbers:
                        return numbers
                except ValueError:
                    pass
        readings = list(self._readings(_text(line)))
        for texts in readings:
            if len(texts) == self.width:
                return self._read_with_care(texts)
        why = _("expected {expected} fields, found {found}")
        raise Unreadable(why.format(expected=self.width, found=len(readings[0])))

    def _readings(self, text: str) -> Iterator[list[str]]:
        """The fields as they stand; then without those that say nothing in themselves."""
        bare = _unwrapped(text)
        cells = bare.split(self._separator)
        if self._separator is None and len(whole := text.split()) == len(cells) + 2:
            yield whole  # Wrappers that stand apart are columns.
        yield cells
        if self._separator is None and any(cell in _SIGNS for cell in cells):
            yield re.sub(r"(?<!\S)([-+])\s+", r"\1", bare).split()
        if cells and cells[0] in _SCALE_STATES and cells[-1].strip()[-1:].isalpha():
            fields = [cell for cell in cells if not re.fullmatch("[A-Z]{2}", cell)]
            if len(fields) == 1:
                yield ["nan"] if cells[0] == "OL" else fields

    def _read_with_care(self, cells: list[str]) -> list[float]:
        if cells[0] == "OL" and 0 not in self._columns:
            return [math.nan] * len(self._columns)
        signs_stand_apart = self._separator is None or cells[0] in _SCALE_STATES
        numbers, watches_units = [], False
        for column, reader in zip(self._columns, self._cells, strict=True):
            cell = cells[column]
            if column - 1 in self._sign_columns:
                if re.search("[0-9]", before := cells[column - 1]):
                    self._sign_columns.remove(column - 1)
                elif signs_stand_apart and before.strip() == "-":
                    cell = "-" + cell
            is_last = column + 1 == len(cells) or column + 1 in self._columns
            following = "" if is_last else cells[column + 1].strip()
            watches_units |= not (is_last or re.match("[-+.0-9]", following))
            numbers.append(reader.read(cell, following))
        watches_signs = self._separator is None and self._sign_columns
        watches_units |= any(reader.unit for reader in self._cells)
        self._is_plain = not (watches_signs or watches_units)
        return numbers


class Names:
    """A field is found by its name, wherever it stands. None is a value that a line lacks."""

    def __init__(self, settings: DecodedSettings, by_place: list[str] | None = None) -> None:
        self._decimal_comma = settings.decimal_comma
        self._cells = [CellReader(c, settings.decimal_comma) for c in settings.channels]
        self._names = by_place or [plain_name(c.field or c.name) for c in settings.channels]
        self.is_guess, self.key = by_place is not None, tuple(self._names)
        self.seen: dict[str, None] = {}
        # "torque" will do for "drum torque", if no other channel could be meant.
        endings = [name.rpartition(" ")[2] for name in self._names]
        self._short_names = [
            ending if endings.count(ending) == 1 and not (by_place or channel.field) else None
            for ending, channel in zip(endings, settings.channels, strict=True)
        ]

    def is_sure_after(self, _line: bytes) -> bool:
        return True

    def resembles(self, line: bytes) -> bool:
        return self._names[0] in plain_name(line.decode(errors="replace"))

    def read(self, line: bytes) -> list[float | None]:
        fields = named_fields(_unwrapped(_text(line)), self._decimal_comma)
        given = dict(fields)
        if len(self.seen) < _MOST_NAMES:
            self.seen |= dict.fromkeys(given)
        values: list[float | None] = []
        for row, name in enumerate(self._names):
            if name in given:
                self._short_names[row] = None
            elif (short := self._short_names[row]) in given and not (
                given.keys() & name.split()[:-1]  # With "oil" there, "temp" may be the air's.
            ):
                name = short or name
            if len(given) < len(fields) and sum(name == other for other, _cell in fields) > 1:
                raise Unreadable(_('it has more than one "{name}"').format(name=name))
            values.append(self._cells[row].read(given[name]) if name in given else None)
        if values.count(None) == len(values):
            raise Unreadable(no_such_field(self._names[0], given))
        return values


type Layout = Columns | Names


def no_such_field(name: str, seen: Iterable[str]) -> str:
    if names := ", ".join(list(seen)[:_MOST_NAMES]):
        why = _('no field is called "{name}"; give that channel\'s setting "field" one of: {names}')
        return why.format(name=name, names=names)
    return _('no field is called "{name}"; set the field name of that channel').format(name=name)


def fields_of(line: bytes, settings: DecodedSettings) -> list[tuple[str, str]]:
    return named_fields(_unwrapped(line.decode(errors="replace")), settings.decimal_comma)


def layout_of(line: bytes, settings: DecodedSettings) -> Layout | None:
    """The likeliest layout under which `line` is a sample."""
    with suppress(Unreadable):
        for layout in _candidates(line, settings):
            with suppress(Unreadable):
                with suppress(WrongUnit):
                    layout.read(line)
                return layout
    return None


def _candidates(line: bytes, settings: DecodedSettings) -> Iterator[Layout]:
    names = [name for name, _cell in fields_of(line, settings)]
    if any(channel.field for channel in settings.channels):
        yield Names(settings)
        return
    are_named = [plain_name(channel.name) in names for channel in settings.channels]
    if all(are_named):
        yield Names(settings)
    for width in Columns(settings, 0).widths_of(line):
        if width > max(settings.columns) and settings.fields in (None, width):
            yield Columns(settings, width)
    yield Names(settings)
    is_stated = all(channel.column is not None for channel in settings.channels)
    if (is_stated or len(names) == 1) and len(names) > max(settings.columns) and not any(are_named):
        yield Names(settings, [names[column] for column in settings.columns])


def _text(line: bytes) -> str:
    text = line.decode(errors="replace")
    if _CONTROL_BYTE.search(_unwrapped(text)):
        raise Unreadable(_("not a number"))
    return text


def _unwrapped(text: str) -> str:
    bare = text.strip(" ")
    for opening, closing in _WRAPPERS.items():
        if bare.startswith(opening) and bare.endswith(closing):
            return bare[len(opening) : -len(closing)]
    return text
