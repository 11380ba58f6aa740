"""Times that a table spreads over columns: year, month, day, hour, minute and second."""

from collections.abc import Callable

import numpy as np

from acquisition.formats.timing import Times, dated_times, past_midnight
from acquisition.sessions.streams import Channel

# Each part's names, and its range.
_PARTS = [
    ("year yr yyyy jahr 年", 1900, 2200),
    ("month mon monat 月", 1, 12),
    ("day tag 日", 1, 31),
    ("hour hours hr hh stunde 时", 0, 24),
    ("minute minutes min 分", 0, 59),
    ("second seconds sec ss sekunde 秒", 0, 61),
]
_PART_OF = {name: part for part, (names, *_range) in enumerate(_PARTS) for name in names.split()}
_DATE, _CLOCK = {0, 1, 2}, {3, 4}


def times_from_parts(
    headings: list[Channel],
    numeric: list[int],
    read: Callable[[int], np.ndarray],
    stamped: Times | None,
) -> tuple[Times | None, list[int]]:
    """The times and their columns; or else `stamped`, which may also be just their dates."""
    named = ((_PART_OF.get(headings[place].name.lower()), place) for place in numeric)
    places = {part: place for part, place in named if part is not None}
    is_dated = places.keys() >= _DATE
    if not is_dated and not places.keys() >= _CLOCK:
        return stamped, []
    parts = {part: read(place) for part, place in places.items() if is_dated or part not in _DATE}
    is_beyond = (((own < _PARTS[n][1]) | (own > _PARTS[n][2])).any() for n, own in parts.items())
    if any(is_beyond) or (stamped and (stamped.values % 86400 > 0).any()):
        return stamped, []
    used = [places[part] for part in parts]
    seconds = np.asarray(parts.get(3, 0) * 3600 + parts.get(4, 0) * 60 + parts.get(5, 0))
    if is_dated:
        months = ((parts[0] - 1970) * 12 + parts[1] - 1).astype("datetime64[M]")
        stamped = dated_times(months + (parts[2] - 1).astype("timedelta64[D]"), None)
    if stamped:
        return Times(stamped.values + seconds, 1.0, stamped.origin, wall_clock=True), used
    return Times(past_midnight(seconds), 1.0, wall_clock=True), used
