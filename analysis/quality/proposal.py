"""Proposing each column's role and bins, wherever the user has not chosen them."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from analysis.channels import name_key
from analysis.methods.cuts import choose_cuts
from analysis.quality.columns import Column
from analysis.quality.items import Item, matching, series_for, states
from analysis.quality.roles import guess_roles, is_measured
from analysis.quality.settings import MiningSettings
from analysis.quality.table import Table
from resources.messages import UserError, _
from resources.progress import SILENT, Progress

_MAX_TARGETS_FOR_CUTS = 30
_MAX_DIFFERENCES = 4
_MIN_CORRELATION = 0.7
_MIN_ROWS_FOR_DIFFERENCES = 200
_CORRELATED_ROWS = 5000


def propose_columns(
    table: Table,
    settings: MiningSettings,
    given: Sequence[Column] = (),
    progress: Progress = SILENT,
) -> list[Column]:
    """Every column, with its role and cuts filled in. What `given` says is kept."""
    progress(0, _("Choosing bins"))
    columns = _with_roles(table, given)
    if settings.method == "default" and not table.sessions:
        names = {column.name for column in columns}
        columns += [made for made in _differences(table, columns) if made.name not in names]
    open_names = {c.name for c in columns if c.cuts is None and not c.limits}
    columns = [
        _with_cuts(table, column, [], settings.bins) if column.name in open_names else column
        for column in progress.part(0.2, 0.4).each(columns, _("Choosing bins"))
    ]
    targets = targets_of(table, columns, settings)[:_MAX_TARGETS_FOR_CUTS]
    masks = [item.holds(series_for(table, item.column, item.difference)) for item in targets]
    open_names -= {item.column for item in targets}
    return [
        _with_cuts(table, column, masks, settings.bins)
        if masks and column.name in open_names and column.role == "condition" and column.cuts
        else column
        for column in progress.part(0.4, 1).each(columns, _("Choosing bins"))
    ]


def states_in_use(table: Table, columns: Sequence[Column]) -> list[Item]:
    return [
        item
        for column in columns
        if column.role != "ignore"
        for item in states(column, series_for(table, column.name, column.difference))
    ]


def targets_of(table: Table, columns: Sequence[Column], settings: MiningSettings) -> list[Item]:
    """The results that were asked for, or else the outcomes and the indicators' bad states."""
    if not settings.consequents:
        outcomes = [column for column in columns if column.role == "outcome" or column.limits]
        return [item for item in states_in_use(table, outcomes) if not item.is_usual]
    items, targets = states_in_use(table, columns), []
    unused = {name_key(column.name): column for column in columns if column.role == "ignore"}
    for text in settings.consequents:
        if column := unused.get(name_key(text)):
            message = _('"{name}" cannot be explained, since it is left out: {why}.')
            raise UserError(message.format(name=column.name, why=column.why or _("as you chose")))
        found = [items[number] for number in matching(text, items)]
        targets += [item for item in found if not item.is_usual] or found
    return list(dict.fromkeys(targets))


def _with_roles(table: Table, given: Sequence[Column]) -> list[Column]:
    guessed = guess_roles(table)
    columns = {
        s.name: Column(name=s.name, unit=s.unit, role=guessed[s.name][0], why=guessed[s.name][1])
        for s in table.series
    }
    for column in given:
        series = series_for(table, column.name, column.difference)
        if column.unit and series.unit and name_key(column.unit) != name_key(series.unit):
            message = _('"{name}" is in {unit}, but its bins or limits are in {expected}.')
            raise UserError(
                message.format(name=series.name, unit=series.unit, expected=column.unit)
            )
        base = columns.get(series.name) or Column(name=series.name, unit=series.unit)
        changes = column.model_dump(include={"role", "cuts", "difference"}, exclude_none=True)
        if column.limits:
            changes["limits"] = column.limits
        if column.role:
            changes["why"] = column.why
        elif base.role is None or (base.role == "ignore" and (column.cuts or column.limits)):
            changes |= {"role": "condition", "why": ""}
        columns[series.name] = base.model_copy(update=changes)
    return list(columns.values())


def _with_cuts(table: Table, column: Column, targets: list[np.ndarray], bins: int) -> Column:
    series, cuts = series_for(table, column.name, column.difference), []
    if series.numbers is not None and is_measured(series):
        cuts = choose_cuts(series.numbers, targets, bins)
    return column.model_copy(update={"cuts": cuts})


def _differences(table: Table, columns: list[Column]) -> list[Column]:
    """Of two columns in one unit that rise together, the gap often matters more than either."""
    if len(table) < _MIN_ROWS_FOR_DIFFERENCES:
        return []
    step = len(table) // _CORRELATED_ROWS + 1
    plain = [table.get(c.name) for c in columns if c.role == "condition" and not c.difference]
    probes = [(s, s.numbers[::step]) for s in plain[:100] if s.numbers is not None and s.unit]
    found = []
    for (one, first), (other, second) in combinations(probes, 2):
        known = ~np.isnan(first + second)
        if one.unit != other.unit or known.sum() < 10:
            continue
        first, second = first[known], second[known]
        gap, least = (first - second).std(), min(first.std(), second.std())
        if 0 < gap < least and np.corrcoef(first, second)[0, 1] > _MIN_CORRELATION:
            larger = first.mean() >= second.mean()
            found.append((gap / least, (one, other) if larger else (other, one)))
    found.sort(key=lambda pair: pair[0])
    return [
        Column(
            name=f"{one.name} − {other.name}",
            unit=one.unit,
            role="condition",
            difference=(one.name, other.name),
            why=_("two columns that rise together"),
        )
        for _gap, (one, other) in found[:_MAX_DIFFERENCES]
    ]
