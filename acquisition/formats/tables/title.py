"""What the lines above a table state: its sample rate, and when it began."""

import re
from contextlib import suppress
from datetime import datetime

import pyarrow as pa

from acquisition.formats.names import RATE_NAME, SECONDS_IN
from acquisition.formats.options import ImportOptions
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
_START = re.compile(r"\W*[\w ]{0,20}?(?:start|开始)\D*(\d.*:\d\d.*?)[\s,;\"]*", re.I)


def stated_rate_hz(title: list[str], options: ImportOptions) -> float | None:
    for match in filter(None, (_RATE.fullmatch(line[:_MAX_CHARS]) for line in title)):
        with suppress(UserError):  # An unclear rate is as good as none, and is then asked for.
            number = float(read_numbers([[match["number"]]], options.decimal, ";", str)[0][0])
            if 0 < number < 1e9:
                return number * (1000 if match["above"] or match["after"] else 1)
    for match in filter(None, (_STEP.fullmatch(line[:_MAX_CHARS]) for line in title)):
        with suppress(UserError):
            step = float(read_numbers([[match["number"]]], options.decimal, ";", str)[0][0])
            # With no unit, only a fraction is surely in seconds.
            unit = (match["above"] or match["after"] or "s" * (step < 1)).lower()
            if 1e-15 < (step_s := step * SECONDS_IN.get(unit, 0)) < 1e9:
                return rate_of_step(step_s, _STEP_DIGITS)
    return None


def stated_start(title: list[str], options: ImportOptions) -> datetime | None:
    for match in filter(None, (_START.fullmatch(line[:_MAX_CHARS]) for line in title)):
        with suppress(UserError):  # A remark in the title is no reason to refuse the table.
            return read_stamps([pa.array([match[1]])], options.date_order, str).started_at
    return None
