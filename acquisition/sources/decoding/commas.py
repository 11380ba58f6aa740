"""Whether `12,5` is two fields, of which the rig reads one, or a number with a decimal comma."""

import re

from acquisition.sources.decoding.settings import DecodedSettings
from resources.messages import _

_WHOLE = re.compile(r"[A-Z\s]*[-+]?\s*([0-9]+)")
_FRACTION = re.compile(r"([0-9]+)(?:(?:[eE][-+]?[0-9]+)?[^0-9.:/-]*|(?P<more>[;\s]+[-+]?[0-9].*))")
_NUMBER = re.compile(r"\s*[-+]?[0-9.]+\s*")
_ANY_COMMA = re.compile(rb"[0-9],[0-9]")
_NO_SEPARATOR = re.compile(rb";|[0-9]\t|[:=]\s*[-+]?[0-9]+,[0-9]")
_LONGEST_NUMBER = 18
_CHANGES_TO_TELL = 8
_RARELY = 0.1


class Commas:
    """What lines of one width, with more fields than the rig reads, have shown so far."""

    def __init__(self, settings: DecodedSettings) -> None:
        self._columns = settings.columns
        self._lines = self._clear_lines = self._changes = self._jumps = 0
        self._last: tuple[int, int] | None = None
        self._steps: set[int] = set()
        self._shapes: set[tuple[int, int]] = set()
        self._has_moved = self._ends_in_zero = self._starts_with_zero = False

    @property
    def are_separators(self) -> bool:
        if self._clear_lines > _RARELY * self._lines:
            return True
        if self._starts_with_zero:
            return False
        # Decimals come with a fixed number of places or of digits, or with no zero at the end.
        places, digits = ({shape[side] for shape in self._shapes} for side in (0, 1))
        if self._ends_in_zero and len(places) > 1 and len(digits) > 1:
            return True
        # A fraction does not hold still while its whole number moves, but on a steady slope.
        is_no_slope = len(self._steps) > 2 or (not self._has_moved and 1 not in places)
        holds_still = self._jumps <= _RARELY * self._changes
        return self._changes >= _CHANGES_TO_TELL and holds_still and is_no_slope

    def watch(self, text: str) -> None:
        self._lines += 1
        if not (halves := self.halves(text)):
            self._clear_lines += 1
            return
        whole, fraction = (half[:_LONGEST_NUMBER] for half in halves)
        self._shapes.add((len(fraction), len(whole.lstrip("0") + fraction)))
        if len(fraction) > 1:
            self._starts_with_zero |= fraction.startswith("0")
            self._ends_in_zero |= fraction.endswith("0")
        now = int(whole), int(fraction)
        before, self._last = self._last or now, now
        self._has_moved |= now[1] != before[1]
        if step := now[0] - before[0]:
            self._changes += 1
            self._jumps += abs(now[1] - before[1]) >= _RARELY * 10 ** len(fraction)
            self._steps.add(max(-99, min(step, 99)))

    def halves(self, text: str) -> tuple[str, str] | None:
        """The digits about the first comma, if the line could as well hold decimal commas."""
        cells, pairs = text.split(","), {}
        for place, cell in enumerate(cells):
            if place - 1 in pairs:
                continue
            following = cells[place + 1] if place + 1 < len(cells) else ""
            if (whole := _WHOLE.fullmatch(cell)) and (fraction := _FRACTION.fullmatch(following)):
                pairs[place] = whole[1], fraction[1]
                if fraction["more"] and place in self._columns:
                    return pairs[place]
            elif _NUMBER.fullmatch(cell):
                return None
        read = [pair for place, pair in pairs.items() if place in self._columns]
        return read[0] if read and len(pairs) == len(self._columns) else None


def comma_doubt(width: int) -> str:
    return _(
        "a comma may be a decimal mark; if so set decimal_comma and another separator, "
        "and if not set fields = {count}"
    ).format(count=width)


def with_comma_hint(why: str, line: bytes, settings: DecodedSettings) -> str:
    is_free = settings.separator != "comma" or _NO_SEPARATOR.search(line)
    if (
        settings.decimal_comma
        or "decimal_comma" in why
        or not (is_free and _ANY_COMMA.search(line))
    ):
        return why
    return _("{problem}; for a decimal comma, set decimal_comma and the separator").format(
        problem=why
    )
