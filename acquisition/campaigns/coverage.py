"""Which combinations of two tags, or of a tag and the labels, have independent runs."""

import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from acquisition.campaigns.plan import PlannedRun
from acquisition.campaigns.run_list import ListedRun
from acquisition.sessions.labels import EXCLUDE
from acquisition.sessions.library import Entry
from acquisition.sessions.metadata import KEEP_TAG
from acquisition.sessions.origins import runs_of
from configs.trial_schemes import comparable
from resources.messages import UserError, _

LABELS = "\0labels"  # An axis that no tag can be mistaken for.
_MOST_CELLS = 50_000


@dataclass
class Cell:
    sessions: list[Entry] = field(default_factory=list)
    recordings: set[int] = field(default_factory=set)
    owed: list[PlannedRun] = field(default_factory=list)

    @property
    def runs(self) -> int:
        return len(self.recordings)


@dataclass(frozen=True)
class Coverage:
    rows: list[str]
    columns: list[str]
    cells: dict[tuple[int, int], Cell]
    unplaced: int  # Sessions that lack one of the two.

    def at(self, row: int, column: int) -> Cell:
        return self.cells.get((row, column)) or Cell()


def tag_names(entries: Iterable[Entry], listed: Sequence[ListedRun] = ()) -> list[str]:
    """The commonest first."""
    counts = Counter(key for entry in entries if entry.metadata for key in entry.metadata.tags)
    counts.update(key for item in listed for key in item.run.tags)
    names = {key.casefold(): key for key, _count in counts.most_common()}
    return [key for folded, key in names.items() if folded != KEEP_TAG]


def coverage(
    entries: Sequence[Entry],
    down: str,
    across: str,
    listed: Sequence[ListedRun] = (),
    *,
    at_once: bool = False,
) -> Coverage:
    """Runs that were set aside, and those still being recorded, do not count.

    `at_once` reads no samples, so it knows a part of a run by them only once `runs_of` has.
    """
    axes, unplaced = (_Axis(down), _Axis(across)), 0
    cells: dict[tuple[str, ...], Cell] = defaultdict(Cell)

    def cells_of(tags: dict[str, str], levels: list[str]) -> list[Cell]:
        return [cells[at] for at in itertools.product(*(a.place(tags, levels) for a in axes))]

    for item in listed:
        for cell in cells_of(item.run.tags, [step.level for step in item.run.steps]):
            cell.owed += [item.run] * item.is_owed
    # A session that is not counted may still be the link between two that are.
    for entry, run in zip(entries, runs_of(entries, at_once=at_once), strict=True):
        data = entry.metadata
        if data is None or data.is_set_aside or entry.is_recording or data.duration_s <= 0:
            continue
        levels = [label.label for label in data.labels if label.label.lower() != EXCLUDE]
        found = cells_of(data.tags, levels)
        unplaced += not found
        for cell in found:
            cell.sessions.append(entry)
            cell.recordings.add(run)
    rows, columns = (axis.in_order() for axis in axes)
    if len(rows) * len(columns) > _MOST_CELLS:
        raise UserError(_("These two have too many values for a grid. Choose others, or search."))
    row_of, column_of = ({key: n for n, key in enumerate(keys)} for keys in (rows, columns))
    placed = {(row_of[row], column_of[column]): cell for (row, column), cell in cells.items()}
    return Coverage(list(rows.values()), list(columns.values()), placed, unplaced)


class _Axis:
    def __init__(self, name: str) -> None:
        self._name = name.casefold()
        self._titles: dict[str, str] = {}

    def place(self, tags: dict[str, str], levels: list[str]) -> list[str]:
        values = [value for key, value in tags.items() if key.casefold() == self._name]
        found = {comparable(v): v for v in (levels if self._name == LABELS else values) if v}
        for key, value in found.items():
            self._titles.setdefault(key, value)
        return list(found)

    def in_order(self) -> dict[str, str]:
        """Labels as they were met, which is mild to severe. Tags by their numbers."""
        if self._name == LABELS:
            return self._titles
        return {key: self._titles[key] for key in sorted(self._titles, key=_naturally)}


def _naturally(text: str) -> list[str | float]:
    parts = re.split(r"(\d+(?:\.\d+)?)", text)
    return [float(part) if index % 2 else part for index, part in enumerate(parts)]
