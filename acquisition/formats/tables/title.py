"""What the lines above a table state: its sample rate, and when it began."""

import re
from contextlib import suppress
from datetime import datetime

import pyarrow as pa

from acquisition.formats.names import RATE_NAME, SECONDS_IN
from acquisition.formats.options import ImportOptions, NeedsOption
from acquisition.formats.tables.numbers import read_numbers
from acquisition.formats.tables.stamps import read_stamps
from acquisition.formats.timing import rate_of_step
from resources.messages import UserError

_MAX_CHARS = 200
_RATE = re.compile(
    rf'\W*(?:{RATE_NAME.pattern})\s*(?:[(\[](?P<above>k?)Hz[)\]])?[\s:：=,;"]+'
    r'(?P<number>\d(?:[\d.,]*\d)?)[\s,;"]*(?:(?P<after>k?)(?:Hz|S/s))?[\s,;"]*',
    re.I,
)
_STEP = re.compile(
    r"\W*(?:(?:sampl(?:e|ing)|scan|logging)[ _]?(?:interval|period)|(?:x[ _]?)?increment"
    r"|time[ _]?step|delta[ _]?[tx]|dt|采样(?:间隔|周期))"
    r'\s*(?:[(\[](?P<above>\w+)[)\]])?[\s:：=,;"]+(?P<number>\d(?:[\d.,]*\d)?(?:e[+-]?\d+)?)'
    r'[\s,;"]*(?P<after>[^\W\d]*)[\s,;"]*',
    re.I,
)
_STEP_DIGITS = 7
_TIME_UNIT = re.compile(
    r'\W*(?:time[ _]?units?|zeiteinheit|时间单位)[\s:：=,;"]+([^\s,;"]+)[\s,;"]*', re.I
)
_START = re.compile(r"\W*[\w ]{0,20}?(?:start|开始)\D*(\d.*:\d\d.*?)[\s,;\"]*", re.I)


def stated_rate_hz(title: list[str], decimal: str | None) -> float | None:
    for match in filter(None, (_RATE.fullmatch(line[:_MAX_CHARS]) for line in title)):
        with suppress(NeedsOption):  # It is asked about only if the table has no times.
            number = _number(match, decimal)
            if 0 < number < 1e9:
                return number * (1000 if match["above"] or match["after"] else 1)
    for match in filter(None, (_STEP.fullmatch(line[:_MAX_CHARS]) for line in title)):
        with suppress(UserError):
            step = _number(match, decimal)
            # With no unit, only a fraction is surely in seconds.
            unit = (match["above"] or match["after"] or "s" * (step < 1)).lower()
            if 1e-15 < (step_s := step * SECONDS_IN.get(unit, 0)) < 1e9:
                return rate_of_step(step_s, _STEP_DIGITS)
    return None


def check_rate_is_clear(title: list[str], decimal: str | None, file: str) -> None:
    for line in title:
        if match := _RATE.fullmatch(line[:_MAX_CHARS]) or _STEP.fullmatch(line[:_MAX_CHARS]):
            _number(match, decimal, f'{file}, "{line.strip()}"')


def _number(match: re.Match[str], decimal: str | None, where: str = "") -> float:
    return float(read_numbers([[match["number"]]], decimal, ";", lambda _row: where)[0][0])


def stated_time_unit(title: list[str]) -> str:
    found = (_TIME_UNIT.fullmatch(line[:_MAX_CHARS]) for line in title)
    return next((match[1].lower() for match in found if match), "")


def stated_start(title: list[str], options: ImportOptions) -> datetime | None:
    for match in filter(None, (_START.fullmatch(line[:_MAX_CHARS]) for line in title)):
        with suppress(UserError):  # A remark in the title is no reason to refuse the table.
            return read_stamps([pa.array([match[1]])], options.date_order, str).started_at
    return None
