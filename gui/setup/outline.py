"""A rig while it is edited: the tables of its file, holding whatever was typed.

Keys that begin with an underscore are the editor's own, and never reach the file:
`_id` tells a table apart, `_channels` holds a source's channels, and `_known_as` is the last
usable name of a channel, by which alarms, expressions and the trigger refer to it.
"""

import copy
import itertools
from contextlib import suppress
from functools import cache
from typing import Any, get_args

from acquisition.sessions.streams import Stream
from acquisition.sources import plan_source, source_class
from configs.channels import ChannelSettings
from configs.rig import Rig
from resources.messages import UserError, _

Table = dict[str, Any]
MARKER_KEYS = ("f5", "f6", "f7", "f8")
_ids = itertools.count(1)


def identified(table: Table) -> Table:
    named = {"_known_as": table["name"]} if "name" in table else {}
    return table | named | {"_id": next(_ids)}


def stated(table: Table) -> Table:
    return {key: value for key, value in table.items() if not key.startswith("_")}


def channel_class(kind: str) -> type[ChannelSettings] | None:
    """None for a kind whose channels come ready made, and cannot be calibrated."""
    listed = source_class(kind).settings_class.model_fields.get("channels")
    if listed is None:
        return ChannelSettings
    (item,) = get_args(listed.annotation)
    return item if issubclass(item, ChannelSettings) else None


def is_wired(kind: str) -> bool:
    """Whether the operator decides which channels it has."""
    return channel_class(kind) not in (None, ChannelSettings)


def outline_of(rig: Rig | None) -> Table:
    values: Table = rig.model_dump(exclude_defaults=True) if rig else {"name": _("New rig")}
    return identified(values) | {
        "sources": [source_outline(table) for table in values.get("sources", [])],
        "derived": [identified(table) for table in values.get("derived", [])],
        "alarms": [identified(table) for table in values.get("alarms", [])],
        "models": [identified(table) for table in values.get("models", [])],
        "capture": identified(values.get("capture", {})),
        "markers": identified(dict(zip(MARKER_KEYS, values.get("markers", []), strict=False))),
    }


def source_outline(table: Table) -> Table:
    source = identified(copy.deepcopy(table))
    source["kind"] = kind = table["kind"].strip().lower()
    channels = source.pop("channels", []) if channel_class(kind) else []
    if is_wired(kind):
        with suppress(UserError):
            # Spell out what was inferred from a name, or a rename would change it.
            planned = plan_source(table, kind).channels
            channels = [c.model_dump(mode="json", exclude_unset=True) for c in planned]
    elif channel_class(kind):
        given = {channel["name"]: channel for channel in channels}
        channels = [
            given.get(channel.name, {"name": channel.name}) | {"_unit": channel.unit}
            for stream in _fixed_streams(kind)
            for channel in stream.channels
        ]
    return source | {"_channels": [identified(channel) for channel in channels]}


def note_ready_made(outline: Table, streams: list[Stream]) -> None:
    """Only the recorder knows a replay's channels: they are those that nothing else explains."""
    replays = [source for source in outline["sources"] if channel_class(source["kind"]) is None]
    earlier = {c["name"]: c for source in replays for c in source["_channels"]}
    for source in replays:
        source["_channels"] = []
    if replays:
        explained = units(outline)
        replays[0]["_channels"] = [
            earlier.get(channel.name) or identified({"name": channel.name, "_unit": channel.unit})
            for stream in streams
            for channel in stream.channels
            if channel.name not in explained
        ]


def stated_source(source: Table) -> Table:
    channels = [stated(channel) for channel in source["_channels"]]
    if not is_wired(source["kind"]):
        channels = [channel for channel in channels if channel.keys() != {"name"}]
    return stated(source) | ({"channels": channels} if channels else {})


def stated_rig(outline: Table) -> Table:
    markers = [outline["markers"].get(key) for key in MARKER_KEYS]
    while markers and not markers[-1]:
        markers.pop()
    return stated(outline) | {
        "sources": [stated_source(source) for source in outline["sources"]],
        "derived": [stated(table) for table in outline["derived"]],
        "alarms": [stated(table) for table in outline["alarms"]],
        "models": [stated(table) for table in outline["models"]],
        "capture": stated(outline["capture"]),
        "markers": [marker or "marker" for marker in markers],
    }


def measured(outline: Table) -> list[Table]:
    return [channel for source in outline["sources"] for channel in source["_channels"]]


def every_channel(outline: Table) -> list[Table]:
    return measured(outline) + outline["derived"]


def source_of(outline: Table, channel: Table) -> Table:
    return next(source for source in outline["sources"] if channel in source["_channels"])


def unit_of(channel: Table) -> str:
    return channel.get("unit") or channel.get("_unit", "")


def units(outline: Table) -> dict[str, str]:
    return {channel["_known_as"]: unit_of(channel) for channel in every_channel(outline)}


def channel_choices(channel_units: dict[str, str]) -> list[tuple[str, object]]:
    titled = [(f"{name} ({unit})" if unit else name, name) for name, unit in channel_units.items()]
    return [(_("Choose a channel"), None), *titled]


@cache
def _fixed_streams(kind: str) -> list[Stream]:
    return plan_source({"kind": kind}, kind).build().streams
