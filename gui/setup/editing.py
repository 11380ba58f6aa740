"""Changes to a rig's outline that touch more than one field."""

import copy
import re
from collections import Counter
from collections.abc import Collection
from contextlib import suppress

from acquisition.sessions.expressions import channels_in
from acquisition.sources import plan_source, source_class
from acquisition.sources.gps.settings import UNITS as GPS_UNITS
from configs.channels import ChannelSettings
from configs.rig import Rig
from gui.setup import outline as outlines
from gui.setup.outline import Table, identified, stated
from resources.messages import UserError, _

# Fields that are worked out from a channel's place in its list, and the property that does so.
_POSITIONAL = {"column": "columns", "address": "addresses"}


def unused(name: str, taken: Collection[str]) -> str:
    """`name`, or if that is taken, the same with the next free number."""
    found = re.fullmatch(r"(.*?)(\d+)", name)
    stem, number = (found[1], int(found[2])) if found else (f"{name} ", 1)
    while name in taken:
        number += 1
        name = f"{stem}{number}"
    return name


def named_anew(outline: Table, table: Table, name: str) -> Table:
    return identified(table | {"name": unused(name, outlines.units(outline))})


def add_source(outline: Table, table: Table) -> Table:
    source = outlines.source_outline(table)
    outline["sources"].append(source)
    if outlines.is_wired(source["kind"]):
        channels, source["_channels"] = source["_channels"], []
        listed = source_class(source["kind"]).settings_class.model_fields["channels"]
        if not channels and not listed.is_required():
            usual = listed.get_default(call_default_factory=True)
            channels = [channel.model_dump(exclude_unset=True) for channel in usual]
        for channel in channels:
            source["_channels"].append(named_anew(outline, channel, channel["name"]))
        if not channels:
            add_channel(outline, source)
    return source


def add_channel(outline: Table, source: Table, like: Table | None = None) -> Table:
    """A channel on the source's next free input: a blank one, or a copy of `like`."""
    siblings, model = source["_channels"], outlines.channel_class(source["kind"]) or ChannelSettings
    name = like["_known_as"] if like else _("channel {number}").format(number=len(siblings) + 1)
    channel = copy.deepcopy(stated(like or {}))
    for key in ("tare", "field", *_POSITIONAL):
        channel.pop(key, None)
    for key, info in model.model_fields.items():
        taken = [str(sibling[key]) for sibling in siblings if key in sibling]
        if info.is_required() and key != "name" and taken:
            channel[key] = unused(channel.get(key, taken[-1]), taken)
    if "terminal" in channel:
        follow_wiring(channel, "terminal")
    if "column" in model.model_fields:
        columns = [sibling.get("column", place) for place, sibling in enumerate(siblings)]
        column = max((c for c in columns if isinstance(c, int)), default=-1) + 1
        if column != len(siblings):  # A stated column would bind a named field by its place.
            channel["column"] = column
    if "quantity" in model.model_fields and not like:
        read = {sibling.get("quantity") for sibling in siblings}
        name = next((quantity for quantity in GPS_UNITS if quantity not in read), "speed")
        channel |= {"quantity": name, "unit": GPS_UNITS[name]}
    siblings.append(named_anew(outline, channel, name))
    return siblings[-1]


def remove_channel(source: Table, channel: Table) -> None:
    """Its neighbours go on reading the columns and registers that they did."""
    with suppress(UserError):
        settings = plan_source(outlines.stated_source(source), "").settings
        shifted = source["_channels"].index(channel)
        for key, places in _POSITIONAL.items():
            following = source["_channels"][shifted:], getattr(settings, places, [])[shifted:]
            for other, place in zip(*following, strict=False):
                other[key] = place
    source["_channels"].remove(channel)


def follow_wiring(channel: Table, key: str) -> None:
    """Change what goes with the field that was just edited."""
    if key == "quantity":
        channel["unit"] = GPS_UNITS[channel[key]]
    elif key == "terminal" and re.search(r"(?i)/_?ctr\d", channel.get(key, "")):
        channel["measure"] = "counter"
    elif key == "terminal" and channel.get("measure") == "counter":
        del channel["measure"]


def follow_port(source: Table, key: str) -> None:
    """A USB identity outranks the port, so a newly typed port would be ignored."""
    if key == "port":
        for identity in ("usb_id", "usb_serial", "usb_location"):
            source.pop(identity, None)


def follow_renames(outline: Table) -> None:
    """References follow a name only once it is usable, so two channels' never get mixed."""
    channels = outlines.every_channel(outline)
    counts = Counter(channel.get("name") for channel in channels)
    usable = [c for c in channels if c.get("name") and counts[c["name"]] == 1]
    held = {c["_known_as"] for c in channels if c not in usable}
    renamed = [c for c in usable if c["name"] != c["_known_as"] and c["name"] not in held]
    names = {channel["_known_as"]: channel["name"] for channel in renamed}
    for channel in renamed:
        channel["_known_as"] = channel["name"]
    for table in [*outline["alarms"], outline["capture"]]:
        if table.get("channel") in names:
            table["channel"] = names[table["channel"]]
    for table in outline["derived"]:
        if used := [name for name in channels_in(table.get("expression", "")) if name in names]:
            pattern = rf"\[\s*({'|'.join(map(re.escape, used))})\s*\]"
            table["expression"] = re.sub(pattern, lambda m: f"[{names[m[1]]}]", table["expression"])


def tares_changed(before: Rig, after: Rig) -> dict[str, float] | None:
    """The new tares by channel; None if the rigs differ in anything else."""
    bare, tares = [], []
    for rig in (before, after):
        values = rig.model_dump()
        listed = (
            c for s in values["sources"] for c in s.get("channels", []) if isinstance(c, dict)
        )
        tares.append({channel.get("name", ""): channel.pop("tare", 0.0) for channel in listed})
        bare.append(values)
    if bare[0] != bare[1]:
        return None
    return {name: tare for name, tare in tares[1].items() if tare != tares[0][name]}
