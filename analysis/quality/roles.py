"""Guessing from a column's name and cells whether it is an identifier or an outcome."""

import re

import numpy as np
import pyarrow.compute as pc

from acquisition.formats.tables.cells import is_stamp
from analysis.channels import name_key
from analysis.quality.columns import Role
from analysis.quality.items import MAX_VALUES, set_rows
from analysis.quality.runs import RUN_COLUMN
from analysis.quality.table import Series, Table
from resources.messages import _

_FEW_VALUES = 6  # A column of no more numbers than this needs no bins.
_MIN_MODES = 3
_MOSTLY = 0.9
_IDENTIFIER = re.compile(
    r"(?:.*\b)?(?:id|uid|udi|uuid|no|nr|num|number|serial|sn|code|batch|lot|timestamp)\.?"
    r"|index|row|#|unnamed: \d+|.*(?:编号|序号|批次)"
)
_DATE = re.compile(r"\b(?:date|datum|datetime|timestamp)\b|日期")
_EARLIEST_DATE = 20_000  # As a spreadsheet counts days.
_OUTCOME = re.compile(
    r"\b(?:fail(?:s|ed|ures?)?|fault[sy]?|defect(?:s|ive)?|reject(?:ed)?|scrap(?:ped)?|anomaly"
    r"|breakdown|pass(?:ed)?|ok|outcome|result|verdict|label|target)\b|故障|失效|结果|合格"
)


def guess_roles(table: Table) -> dict[str, tuple[Role, str]]:
    """By name, each column's role and the reason for it."""
    roles: dict[str, tuple[Role, str]] = {}
    for series in table.series:
        if why := _reason_to_ignore(series):
            roles[series.name] = "ignore", why
        elif _OUTCOME.search(_spaced(series.name)) and not is_measured(series):
            roles[series.name] = "outcome", _("named as an outcome")
        else:
            roles[series.name] = "condition", ""
    used = [series for series in table.series if roles[series.name][0] != "ignore"]
    flags = {s.name: rows for s in used if (rows := set_rows(s)) is not None and rows.any()}
    # Several flags that are set only with a failure, and make up nearly all of it, are its modes.
    for name in [name for name in flags if roles[name][0] == "outcome"]:
        failed = flags[name]
        modes = [
            other
            for other, rows in flags.items()
            if other != name and failed[rows].mean() >= _MOSTLY
        ]
        if len(modes) < _MIN_MODES or failed.mean() > 0.5:
            continue
        if np.any([flags[mode] for mode in modes], axis=0)[failed].mean() >= _MOSTLY:
            why = _("a kind of {name}").format(name=name)
            roles |= dict.fromkeys(modes, ("outcome", why))
    return roles


def is_measured(series: Series) -> bool:
    """Whether it holds quantities, which are binned, and not codes or a few levels."""
    if series.numbers is None or _is_named_as_code(series):
        return False
    if len(np.unique(series.numbers[:1000])) > _FEW_VALUES + 1:
        return True
    values = np.unique(known := series.numbers[~series.missing()])
    return len(values) > _FEW_VALUES or (len(values) > 2 and 2 * len(values) > len(known))


def _reason_to_ignore(series: Series) -> str:
    if series.numbers is None:
        assert series.words is not None
        words = series.words.drop_null()
        rows, distinct = len(words), pc.count_distinct(words[:100_000]).as_py()
        if rows and all(map(is_stamp, words[:20].to_pylist())):
            return _("dates or times")
        is_identifier = series.name == RUN_COLUMN or 2 * distinct > max(min(rows, 100_000), 10)
        is_identifier |= distinct == rows > 2
    else:
        values = np.unique(known := series.numbers[~series.missing()])
        rows, distinct = len(known), len(values)
        if _DATE.search(_spaced(series.name)) and rows and values[0] > _EARLIEST_DATE:
            return _("dates or times")
        is_whole = not series.unit and bool((values == np.round(values)).all())
        is_count = is_whole and distinct == rows > 4 and np.median(np.diff(values)) == 1
        is_count = is_count and (values[-1] - values[0] < 1.1 * rows)
        is_many = distinct > MAX_VALUES or 2 * distinct > max(rows, 4)
        is_identifier = is_count or (is_many and _is_named_as_code(series))
    if distinct == 0:
        return _("empty")
    if distinct == 1 and rows == len(series.missing()):
        return _("the same in every row")
    return _("an identifier") if is_identifier else ""


def _is_named_as_code(series: Series) -> bool:
    if series.numbers is None or series.unit or not _IDENTIFIER.fullmatch(_spaced(series.name)):
        return False
    return not (series.numbers % 1 > 0).any()


def _spaced(name: str) -> str:
    return name_key(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))
