"""Applying rules to new rows, to flag those at risk."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from acquisition.formats.sheets import write_sheet
from analysis.methods.apriori_levels import first_matches
from analysis.quality.items import Item, bits_of, check_columns
from analysis.quality.rules import MinedRules
from analysis.quality.table import Table
from resources.messages import _
from resources.progress import SILENT, Progress

_ROWS_AT_A_TIME = 4096


@dataclass(frozen=True)
class Flags:
    """Each array has an entry for each row of the table."""

    rules: MinedRules
    rule: np.ndarray  # The place of the most confident rule whose conditions it meets, or -1.
    is_incomplete: np.ndarray  # It lacks a value that a rule needs, so no flag proves nothing.
    came_true: np.ndarray | None  # Whether the rule's result holds, if the table tells.

    @property
    def at_risk(self) -> np.ndarray:
        return np.flatnonzero(self.rule >= 0)

    @property
    def unchecked(self) -> np.ndarray:
        return np.flatnonzero((self.rule < 0) & self.is_incomplete)

    def in_words(self, table: Table) -> list[str]:
        count = _("{count:,} of {total:,} rows are at risk.")
        said = [count.format(count=len(self.at_risk), total=len(table))]
        if self.came_true is not None and len(self.at_risk):
            note = _("In {count:,} of them the result came true.")
            said.append(note.format(count=self.came_true.sum()))
        if len(unchecked := self.unchecked):
            note = _("{count:,} other rows lack values that the rules need, from line {line}.")
            said.append(note.format(count=len(unchecked), line=table.lines[unchecked[0]]))
        return said


def flag_rows(rules: MinedRules, table: Table, progress: Progress = SILENT) -> Flags:
    """The table needs the columns of the rules' conditions, but not those of their results."""
    progress(0, _("Applying rules"))
    conditions = _renumbered(rules.antecedents, rules.items)[0]
    check_columns(conditions, table)
    order = np.lexsort((-rules.both, -rules.confidence))
    rule = np.append(order, -1)[first_rules(rules.take(order), table, progress)]
    is_incomplete = np.zeros(len(table), bool)
    for name in {name for item in conditions for name in item.sources}:
        is_incomplete |= table.get(name).missing()
    return Flags(rules, rule, is_incomplete, _came_true(rules, rule, table))


def first_rules(rules: MinedRules, table: Table, progress: Progress = SILENT) -> np.ndarray:
    """For each row, the place of the first rule whose conditions it meets, or -1."""
    conditions, numbered = _renumbered(rules.antecedents, rules.items)
    bits, activity = bits_of(conditions, table), _("Applying rules")
    return first_matches(bits, numbered, len(table), lambda share: progress(share, activity))


def export_flags(flags: Flags, table: Table, path: Path, progress: Progress = SILENT) -> None:
    """Write every row of the table, with its flag in front."""

    def rows() -> Iterator[list[object]]:
        said: dict[int, list[object]] = {}
        confidence, fired = flags.rules.confidence, flags.rule.tolist()
        for start in range(0, len(table), _ROWS_AT_A_TIME):
            part = np.arange(start, min(start + _ROWS_AT_A_TIME, len(table)))
            for row, cells in enumerate(table.cells(part), start):
                if (rule := fired[row]) < 0:
                    state = _("incomplete") if flags.is_incomplete[row] else _("not flagged")
                    yield [state, None, None, None, *cells]
                    continue
                if rule not in said:
                    because, result = flags.rules.words(rule)
                    said[rule] = [_("at risk"), result, confidence[rule], because]
                yield [*said[rule], *cells]

    headers = [_("Flag"), _("Risk"), _("Confidence"), _("Because")]
    headers += [series.heading for series in table.series]
    write_sheet(path, headers, rows(), progress, len(table), [table.source, *table.sessions])


def _renumbered(side: np.ndarray, items: list[Item]) -> tuple[list[Item], np.ndarray]:
    """The items that this side uses, and the side by their places."""
    used = np.unique(side[side >= 0])
    return [items[number] for number in used], np.where(side < 0, -1, np.searchsorted(used, side))


def _came_true(rules: MinedRules, rule: np.ndarray, table: Table) -> np.ndarray | None:
    results, numbered = _renumbered(rules.consequents, rules.items)
    series = [table.find(name) for item in results for name in item.sources]
    if any(own is None or own.missing().all() for own in series):
        return None
    bits, rows = bits_of(results, table), np.flatnonzero(rule >= 0)
    sides = numbered[rule[rows]]
    is_set = bits[sides, rows[:, None] >> 6] >> (rows[:, None] & 63).astype(np.uint64) & 1
    came_true = np.zeros(len(table), bool)
    came_true[rows] = ((is_set == 1) | (sides < 0)).all(axis=1)
    return came_true
