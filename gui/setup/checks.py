"""Finding everything that is wrong with a rig's outline, without touching a device."""

from collections import Counter
from collections.abc import Iterator, Mapping

from pydantic import BaseModel

from acquisition.sessions.derived import DerivedChannels
from acquisition.sessions.streams import Channel, Stream
from acquisition.sources import KINDS, source_class
from configs.rig import Rig
from configs.trial import Alarm, AttachedModel, Capture, Derived
from gui.settings_form import field_title
from gui.setup import outline as outlines
from gui.setup import worksheet
from gui.setup.mistakes import Problem, mistakes_in
from gui.setup.outline import Table, stated
from resources.messages import UserError, _


def source_title(source: Table) -> str:
    return source.get("name") or KINDS[source["kind"]].title


def check(outline: Table, rates_hz: Mapping[str, float]) -> tuple[Rig | None, list[Problem]]:
    """The rig, unless a problem blocks it. `rates_hz` are those of the channels now running."""
    problems = [
        *_source_problems(outline),
        *_name_problems(outline),
        *_derived_problems(outline, rates_hz),
        *_trial_problems(outline),
    ]
    problems.sort(key=lambda problem: not problem.blocks)
    if problems and problems[0].blocks:
        return None, problems
    return Rig.model_validate(outlines.stated_rig(outline)).model_copy(deep=True), problems


def _placed(
    page: str, table: Table, title: str, model: type[BaseModel], mistakes: dict[str, str]
) -> Iterator[Problem]:
    for key, text in mistakes.items():
        field = [field_title(key, model.model_fields[key])] if key in model.model_fields else []
        yield Problem(page, table["_id"], key, text, " › ".join([title, *field]))


def _source_problems(outline: Table) -> Iterator[Problem]:
    if not outline["sources"]:
        yield Problem("devices", 0, "", _("Add a device."), "")
    for source in outline["sources"]:
        model, table = source_class(source["kind"]).settings_class, outlines.stated_source(source)
        del table["kind"]
        if "channels" not in model.model_fields:
            table.pop("channels", None)
        mistakes = mistakes_in(model, table)
        yield from _placed("devices", source, source_title(source), model, mistakes)
        if (channel_model := outlines.channel_class(source["kind"])) is None:
            continue
        for channel in source["_channels"]:
            name, mistakes = channel["_known_as"], mistakes_in(channel_model, stated(channel))
            yield from _placed("channels", channel, name, channel_model, mistakes)
            if "_sheets" in channel and (unfinished := worksheet.work_out(channel)[1]):
                text = _("Its new calibration is not finished, so the old one is in use.")
                yield Problem("channels", channel["_id"], next(iter(unfinished)), text, name, False)


def _name_problems(outline: Table) -> Iterator[Problem]:
    channels = outlines.every_channel(outline)
    counts = Counter(channel.get("name") for channel in channels)
    known = Counter(channel["_known_as"] for channel in channels)
    for channel in channels:
        name = channel.get("name")
        is_newcomer = name != channel["_known_as"] or known[name] > 1
        if name and counts[name] > 1 and is_newcomer:
            page = "derived" if channel in outline["derived"] else "channels"
            text = _("Another channel is already called “{name}”.").format(name=name)
            yield Problem(page, channel["_id"], "name", text, channel["_known_as"])


def _derived_problems(outline: Table, rates_hz: Mapping[str, float]) -> Iterator[Problem]:
    def alone(name: str) -> Stream:
        return Stream(name="-", rate_hz=rates_hz.get(name, 1.0), channels=(Channel(name=name),))

    streams = [alone(channel["_known_as"]) for channel in outlines.measured(outline)]
    for table in outline["derived"]:
        name, mistakes = table["_known_as"], mistakes_in(Derived, stated(table))
        if "expression" not in mistakes:
            try:
                DerivedChannels(streams, [Derived(name="-", expression=table["expression"])])
            except UserError as error:
                mistakes["expression"] = str(error).removeprefix("-: ")
        streams.append(alone(name))
        yield from _placed("derived", table, name, Derived, mistakes)


def _trial_problems(outline: Table) -> Iterator[Problem]:
    names, capture = outlines.units(outline), outline["capture"]

    def watching(model: type[BaseModel], table: Table, needs_channel: bool) -> dict[str, str]:
        mistakes, name = mistakes_in(model, stated(table)), table.get("channel")
        if needs_channel and name not in names:
            gone = _("There is no channel “{name}” any more. Choose another.").format(name=name)
            mistakes["channel"] = gone if name else _("Choose a channel.")
            mistakes.pop("", None)
        return mistakes

    for alarm in outline["alarms"]:
        yield from _placed("alarms", alarm, _("Alarm"), Alarm, watching(Alarm, alarm, True))
    mistakes = watching(Capture, capture, capture.get("mode") == "level")
    if capture.get("mode") == "verdict" and not any(m.get("record_on") for m in outline["models"]):
        mistakes["mode"] = _("On the Models page, tick a verdict that starts a run.")
    for model in outline["models"]:
        wrong = mistakes_in(AttachedModel, stated(model))
        yield from _placed("models", model, _("Model"), AttachedModel, wrong)
    yield from _placed("recording", capture, _("Recording"), Capture, mistakes)
    mistakes = mistakes_in(Rig, outlines.stated_rig(outline))
    own = {key: text for key, text in mistakes.items() if key not in ("sources", "capture")}
    yield from _placed("trial", outline, _("Rig"), Rig, own)
