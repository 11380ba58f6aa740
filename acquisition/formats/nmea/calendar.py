"""UTC from sentences of which only some carry the date."""

import datetime
import math
from typing import TypeVar

import numpy as np

Seconds = TypeVar("Seconds", float, np.ndarray)
_DAY_S = 86_400
_NEAR_MIDNIGHT_S = 10
_EPOCH = datetime.date(1970, 1, 1)


def seconds_after[Seconds: (float, np.ndarray)](later_s: Seconds, earlier_s: Seconds) -> Seconds:
    """From one time of day to another the short way round, across midnight too."""
    return (later_s - earlier_s + _DAY_S / 2) % _DAY_S - _DAY_S / 2


class Calendar:
    def __init__(self) -> None:
        self._utc_s = math.nan

    def utc_s(self, time_of_day_s: float, date: datetime.date | None) -> float:
        """Seconds since 1970; NaN until a date has been seen."""
        nearest_s = self._utc_s + seconds_after(time_of_day_s, self._utc_s % _DAY_S)
        # A receiver may turn its date a sentence before or after its time.
        at_midnight = abs(seconds_after(time_of_day_s, 0)) < _NEAR_MIDNIGHT_S
        if date is not None and (math.isnan(nearest_s) or not at_midnight):
            nearest_s = (date - _EPOCH).days * _DAY_S + time_of_day_s
        self._utc_s = round(nearest_s, 3)
        return self._utc_s
