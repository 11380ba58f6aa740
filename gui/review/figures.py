"""Figures as operators type them, and times exact enough to name a sample."""

import math

from acquisition.sessions.metadata import Metadata
from resources.messages import UserError, _


def typed_number(text: str) -> float:
    try:
        number = float(text.replace(",", ".").replace("−", "-"))
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise UserError(_('"{text}" is not a number. Type one such as 12.5.').format(text=text))
    return number


def exact_seconds(time_s: float, metadata: Metadata) -> str:
    rate_hz = max((stream.rate_hz for stream in metadata.streams), default=1.0)
    decimals = max(math.ceil(math.log10(rate_hz)) + 1, 3)
    return f"{time_s:z.{decimals}f}".rstrip("0").rstrip(".")
