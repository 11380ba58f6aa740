"""The rig and the calibration that were in force during a run, and later corrections."""

from typing import Any

from acquisition.sessions.corrections import describe_correction
from acquisition.sessions.metadata import Metadata
from acquisition.sessions.recalculation import left_behind, tag_problems
from configs.channels import CALIBRATION_KEYS, ChannelSettings
from configs.trial_schemes import name_and_unit
from gui.reports.document import Block, Text, facts, listing, pairs, section
from resources.messages import _
from resources.vocabulary import shown

_LINE = {"scale": 1.0, "offset": 0.0, "tare": 0.0}


def rig(data: Metadata) -> list[Block]:
    if not data.rig:
        return []
    about = {_("Name"): data.rig.get("name", "")}
    for number, source in enumerate(data.rig.get("sources", []), 1):
        settings = {key: value for key, value in source.items() if key != "channels"}
        about[_("Source {number}").format(number=number)] = pairs(settings)
    derived = listing(
        data.rig.get("derived", []),
        [_("Channel"), _("Unit"), _("Calculated as")],
        lambda channel: [channel["name"], channel.get("unit", ""), channel["expression"]],
    )
    limits = listing(
        data.rig.get("alarms", []),
        [_("Channel"), _("Severity"), _("Below"), _("Above"), _("Delay (s)")],
        lambda alarm: [
            alarm["channel"],
            shown(alarm.get("severity", "")),
            *(_exact(alarm.get(key)) for key in ("below", "above", "delay_s")),
        ],
        "<<>",
    )
    return [
        *facts(about),
        *section(_("Derived channels"), derived, is_minor=True),
        *section(_("Alarm limits"), limits, is_minor=True),
    ]


def scheme(data: Metadata) -> list[Block]:
    """The planned conditions of the run's levels, from the copy of the scheme that it carries."""
    carried = [each for each in (data.rig or {}).get("schemes", []) if isinstance(each, dict)]
    held = {label.label for label in data.labels} | set(data.tags.values())
    steps = [
        step
        for each in carried
        if each.get("tag") == data.tags.get("scheme")
        for step in each.get("steps", [])
        if step.get("conditions") and step["level"] in held
    ]
    headers = [_("Level"), _("Conditions, as the scheme plans them")]
    return listing(steps, headers, lambda step: [step["level"], _planned(step["conditions"])])


def calibration(data: Metadata) -> list[Block]:
    sources = (data.rig or {}).get("sources", [])
    channels = [c for source in sources for c in source.get("channels", []) if isinstance(c, dict)]
    blocks = listing(
        channels,
        [_("Channel"), _("Unit"), _("Slope"), _("Offset"), _("Tare"), _("Sensor and wiring")],
        lambda channel: [
            channel.get("name", ""),
            channel.get("unit", ""),
            *(_exact(channel.get(key, usual)) for key, usual in _LINE.items()),
            _sensor(channel),
        ],
        "<<>>><",
        most=len(channels),
    )
    if blocks:
        blocks.append(Text(_("Value = slope × sensor reading + offset − tare."), "muted"))
    else:
        blocks.append(Text(_("None was applied: values were stored as their source gave them.")))
    blocks += [Text(problem, "warning") for problem in tag_problems(data)]
    corrections = listing(
        data.corrections,
        [_("Channel"), _("Stored in"), _("Shown in this report as")],
        lambda change: [change.channel, change.stored_unit, describe_correction(change)],
    )
    if stale := left_behind(data):
        text = _("These were calculated before the correction, and do not reflect it: {names}.")
        corrections.append(Text(text.format(names=", ".join(stale)), "warning"))
    return blocks + section(_("Later corrections"), corrections, is_minor=True)


def _planned(conditions: dict[str, float]) -> str:
    named = ((*name_and_unit(key), value) for key, value in conditions.items())
    return "; ".join(f"{name} {value:g} {unit}".strip() for name, unit, value in named)


def _sensor(channel: dict[str, Any]) -> str:
    titles = {key: ChannelSettings.model_fields[key].title for key in CALIBRATION_KEYS}
    others = {key: value for key, value in channel.items() if key not in ("name", "unit", *_LINE)}
    return pairs({titles.get(key) or key: value for key, value in others.items()})


def _exact(value: object) -> str:
    return "–" if value is None else f"{value:.10g}" if isinstance(value, float) else str(value)
