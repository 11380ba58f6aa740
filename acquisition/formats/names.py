"""What a column's heading says: its name, its unit, and whether it tells the time."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise

from acquisition.sessions.streams import Channel

_SPELLINGS = {
    1e-9: "ns nsec nsecs nanosec nanoseconds 纳秒",
    1e-6: "us µs μs usec micros microseconds 微秒",
    1e-3: "ms msec msecs millis millisecond milliseconds 毫秒",
    1.0: "s sec secs sec.ms second seconds sek sek. sec. sekunden 秒",
    60.0: "min mins min. minute minutes minuten 分 分钟",
    3600.0: "h hr hrs hour hours std. stunden 小时",
    86400.0: "d day days tage 天",
}
SECONDS_IN = {name: seconds for seconds, names in _SPELLINGS.items() for name in names.split()}

_WITH_UNIT = re.compile(r"(.*\S)\s*(?:\[([^\[\]]*)\]|[(（]((?:[^()（）]|\([^()]*\))*)[)）])", re.S)
_ELEMENT = re.compile(r".*\S\[\d+\]")  # Of an array, as in "Y[0]".
_TIME = re.compile(
    r"(?:(?:elapsed|rel|relative|abs|absolute|sample|test|log|run"
    r"|unix|epoch|utc|local|system|gps) ?)?"
    r"(?:time ?stamps?|times?|t|ts|date(?: ?&? ?time)?|elapsed|epoch|unix|utc|tout|x axis|x value"
    r"|zeit(?:stempel)?|uhrzeit|datum|temps|tiempo|tempo|tijd|czas|время"
    r"|(?:采样|采集|相对|记录|测试|日期)?(?:时间戳?|时刻)|日期)"
    r"(?: (?:elapsed|utc|unix|epoch|vector))?(?: in)? ?(?P<unit>\S*)"
)
_BARE_TIME_UNITS = {"seconds", "secs", "sec", "ms", "millis", "milliseconds", "micros"}
_BARE_TIME_UNITS |= {"msec", "usec", "microseconds", "nsec", "nsecs", "nanosec", "nanoseconds"}
_RATE = (
    r"f_?s|sr|sampl(?:e|ing)[ _]?(?:rate|freq(?:uency)?)(?:_?hz)?|rate_?hz|fs_?hz|采样(?:率|频率)"
    r"|abtast(?:rate|frequenz)"
)
RATE_NAME = re.compile(_RATE, re.I)
# What tells one trace's times from another's: "t2", "time B", "Time - Plot 1", "CH2 time".
_TRACE = r"(?i:(?:ch|channel|plot|trace) ?)"
_TRACE_TAG = re.compile(rf" - .+$|[ ._]?{_TRACE}?\d+$|[ _][A-Z]$|^{_TRACE}\d+[ _]")
_RESERVED = re.compile(r"(?:time|labels?|标签)(?:[ ._]?\d+)?|T|nan|inf", re.I)

# What exported files call the parts that are not channels.
TEXT_UNIT = "text"
LABEL_NAME = re.compile(r"(?i)(?:labels?|标签)(?: \d+)?")
UNIT_NAME = re.compile(r"(?i)(?:units?|einheit|单位)(?:[ ._]?\d+)?")
ABOUT_SHEET = "about the session"
LABEL_GROUP = "Rigwatch labels"
MAT_SESSION = "session"
MAT_CHANNELS = "channel_info"


@lru_cache(maxsize=4096)
def split_unit(heading: str) -> Channel:
    """From "name (unit)" or "name [unit]"."""
    heading = " ".join(heading.split())
    if (match := _WITH_UNIT.fullmatch(heading)) and not _ELEMENT.fullmatch(heading):
        return Channel(name=match[1], unit=(match[2] or match[3] or "").strip())
    return Channel(name=heading)


@lru_cache(maxsize=4096)
def time_unit(channel: Channel) -> str | None:
    """The unit of a column that is named as time: "" if it states none. Otherwise None."""
    name, unit = re.sub(r"[\s_/-]+", " ", channel.name.lower()).strip(), channel.unit.lower()
    if name in _BARE_TIME_UNITS and unit in ("", name):
        return name
    match = _TIME.fullmatch(name)
    # Run together, "t" and a unit spell other things: "TS", "Th", "Tmin".
    if not match or (match["unit"] and re.fullmatch(r"t\w{1,3}|ts ?.*|t min", name)):
        return None
    unit = unit or match["unit"]
    if unit in SECONDS_IN and match["unit"] in ("", *SECONDS_IN):
        return unit
    if unit in ("", "-", "utc", "unix", "epoch") and channel.name not in ("T", "TS", "Tout"):
        return ""
    return None


def made_unique(channels: Iterable[Channel]) -> list[Channel]:
    """Repeated names get a number: "force", "force 2"."""
    channels = list(channels)
    taken = {channel.name for channel in channels}
    counts: dict[str, int] = {}
    unique = []
    for channel in channels:
        name = channel.name
        if name in counts:
            while name in taken:
                counts[channel.name] += 1
                name = f"{channel.name} {counts[channel.name]}"
            taken.add(name)
        counts.setdefault(name, 1)
        unique.append(channel if name == channel.name else Channel(name=name, unit=channel.unit))
    return unique


def heading_of(channel: Channel) -> str:
    """A heading from which `split_unit` and `as_channel` give the channel back.

    As in a spreadsheet, an apostrophe goes before a name that would be taken for something else.
    """
    name, unit = " ".join(channel.name.split()), channel.unit
    is_time = time_unit(channel) is not None or (len(name) > 2 and unnumbered(channel) != channel)
    if not name[:1].isalpha() or is_time or _RESERVED.fullmatch(name):
        name = f"'{name}"
    forms = [f"{name} ({unit})"] if unit else [name]
    fitting = (form for form in forms if split_unit(form) == Channel(name=name, unit=unit))
    return next(fitting, f"{name} [{unit}]")


def as_channel(column: Channel) -> Channel:
    """A column's channel, without the apostrophe that marks its name as only a name."""
    if column.name.startswith("'") and not column.name.endswith("'"):
        return Channel(name=column.name[1:], unit=column.unit)
    return column


def unnumbered(column: Channel) -> Channel:
    """Gives "time (s)" for "time 2 (s)". Any other column stays as it is."""
    plain = Channel(name=_TRACE_TAG.sub("", column.name), unit=column.unit)
    return plain if plain != column and time_unit(plain) is not None else column


def repeated_times(columns: list[Channel]) -> list[int]:
    """The places of "time (s)" and of its like, such as "time 2 (s)", if it has any."""
    plain = next((column for column in columns if time_unit(column) is not None), None)
    is_tagged = plain is None
    if plain is None:
        plain = unnumbered(columns[0])
        if plain == columns[0] or (len(plain.name) <= 2 and not plain.unit):  # Temperatures.
            return []
    places = [
        place
        for place, column in enumerate(columns)
        if plain.name in column.name
        and (own := unnumbered(column)).name == plain.name
        and (own.unit == plain.unit or (is_tagged and time_unit(own)))
    ]
    return places if len(places) > 1 else []


def side_by_side(columns: list[Channel]) -> list[range]:
    """The columns of each stream, from its times on. Where times come last, they run backwards."""
    times, last = repeated_times(columns), len(columns) - 1
    if times and times[0] and times[-1] == last and columns[last].unit:
        mirrored = side_by_side(columns[::-1])
        if len(mirrored) > 1:
            return [range(last - own.start, last - own.stop, -1) for own in mirrored]
    starts = [0]
    for place in times if times and not times[0] else ():
        if starts[-1] + 1 < place < last:
            starts.append(place)
    return [range(*ends) for ends in pairwise([*starts, len(columns)])]
