"""Calibrating a channel. Each method has a sheet, and only a finished one takes effect.

So an operator can take the zero point of three sensors, and fetch the weights afterwards.
"""

from acquisition.recording.calibration import check_points, two_point
from configs.channels import ChannelSettings
from gui.setup.mistakes import mistakes_in, not_a_number
from gui.setup.outline import Table
from resources.messages import UserError, _

METHODS = {
    "line": _("Slope and offset"),
    "two_points": _("Two points"),
    "table": _("Table of points"),
    "sensitivity_mv": _("Sensor sensitivity"),
    "pulses_per_rev": _("Pulses per revolution"),
}
SENSOR_KEYS = ("sensitivity_mv", "pulses_per_rev")
_KEYS = ("scale", "offset", "table", *SENSOR_KEYS)


def method_of(channel: Table) -> str:
    return channel.get("_method") or _method_in_force(channel)


def sheet_of(channel: Table) -> Table:
    """What is typed for the chosen method. `points` holds pairs of raw reading and true value."""
    if "_sheets" not in channel:
        sheet = {key: channel[key] for key in _KEYS if channel.get(key)}
        if "table" in sheet:
            sheet["points"] = [list(point) for point in sheet.pop("table")]
        channel["_sheets"] = {_method_in_force(channel): sheet}
    sheet = channel["_sheets"].setdefault(method := method_of(channel), {})
    if method in ("two_points", "table"):
        sheet.setdefault("points", [[None, None], [None, None]])
    return sheet


def work_out(channel: Table) -> tuple[Table, dict[str, str]]:
    """The calibration that the sheet gives, and by field what keeps it from being used."""
    method, numbers = method_of(channel), dict(sheet_of(channel))
    points = [point for point in numbers.pop("points", []) if point != [None, None]]
    if texts := [cell for point in points for cell in point if isinstance(cell, str)]:
        return {}, {"points": f"“{texts[0]}”: {not_a_number(texts[0])}"}
    if method in ("two_points", "table") and (len(points) < 2 or any(None in p for p in points)):
        return {}, {"points": _("Give a raw reading and a true value for each of the points.")}
    if method in SENSOR_KEYS and method not in numbers:
        return {}, {method: _("Fill this in.")}
    try:
        if method == "table":
            numbers["table"] = points
        elif method == "two_points":
            numbers["scale"], numbers["offset"] = two_point(tuple(points[0]), tuple(points[1]))
        if points:
            check_points(points, channel.get("_noise", {}))
    except UserError as error:
        return {}, {"points": str(error)}
    mistakes = mistakes_in(ChannelSettings, numbers | {"name": channel["_known_as"]})
    places = {"table": "points", "": "scale"}
    return numbers, {places.get(key, key): text for key, text in mistakes.items()}


def take_effect(channel: Table) -> bool:
    """Use the sheet if it is finished. True if that made a tare stale, which is then dropped."""
    numbers, mistakes = work_out(channel)
    if mistakes or _meaning(numbers) == _meaning(channel):
        return False
    channel["_method"] = method_of(channel)
    for key in _KEYS:
        channel.pop(key, None)
    channel.update(numbers)
    if channel["_method"] == "two_points":
        channel["_sheets"]["line"] = numbers
    return drop_stale_tare(channel)


def drop_stale_tare(channel: Table) -> bool:
    if was_tared := bool(channel.pop("tare", 0)):
        channel["_needs_tare"] = True
    return was_tared


def _method_in_force(channel: Table) -> str:
    return next((key for key in ("table", *SENSOR_KEYS) if channel.get(key)), "line")


def _meaning(numbers: Table) -> ChannelSettings:
    return ChannelSettings(name="-", **{key: numbers[key] for key in _KEYS if key in numbers})
