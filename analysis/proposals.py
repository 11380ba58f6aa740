"""Proposing labels. A proposal counts for nothing until it is accepted and becomes a label."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import Field

from acquisition.sessions.labels import with_label, within
from acquisition.sessions.metadata import COLUMN_ORIGIN, Label, Metadata
from acquisition.sessions.recording import Recording
from acquisition.sessions.session import Session
from acquisition.sessions.streams import tidy
from analysis.channels import locate
from analysis.classes import is_class, joined
from analysis.feed_rate import LEVELS, FeedRateSettings, LevelFollower, kg_per_s
from analysis.results import ExpectedChannel
from configs.settings import Settings, validate
from resources.messages import UserError, _, explain
from resources.progress import SILENT, Progress

_MOST_CLASSES = 50
_MOST_PROPOSALS = 10_000
_NO_CLASS = math.inf  # Stands for a missing sample, since NaN equals nothing.


class MarkerSettings(Settings):
    marker: str = ""  # Blank for every marker.
    label: str = ""  # Blank for the marker's own text.
    before_s: float = Field(0.0, ge=0)
    after_s: float | None = Field(None, ge=0)  # None runs on to the next marker.


class ColumnSettings(Settings):
    channel: str = Field(min_length=1)
    names: str = ""  # Such as "0=normal, 1=leak".


@dataclass
class Proposed:
    labels: dict[Path, list[Label]] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)


def propose(
    sessions: Sequence[Path],
    source: str,
    settings: dict[str, Any],
    stretch_s: tuple[float, float] | None = None,
    progress: Progress = SILENT,
) -> Proposed:
    """Proposals for each session, from "feed rate", "markers", "column" or "model".

    Nothing is stored. A session that gives none is reported, and does not hold up the others.
    """
    find = _finder(source, settings)
    proposed = Proposed()
    for index, path in enumerate(sessions):
        part = progress.part(index / len(sessions), (index + 1) / len(sessions))
        part(0, _("Proposing labels"))
        try:
            session = Session(path)
            found = within(find(session, part), *(stretch_s or (0, session.metadata.duration_s)))
            if not found:
                raise UserError(_("There was nothing to propose."))
            proposed.labels[path] = found
        except (UserError, OSError) as error:
            proposed.problems.append(f"{path.name}: {explain(error)}")
    return proposed


def from_feed_rate(
    recording: Recording, settings: FeedRateSettings, progress: Progress = SILENT
) -> list[Label]:
    place = _place(recording.metadata, settings.channel)
    unit = recording.metadata.streams[place[0]].channels[place[1]].unit
    factor, follower = kg_per_s(settings, unit, recording.metadata.tags), LevelFollower(settings)
    runs = _runs(recording, place, lambda speeds: follower.levels(speeds * factor), progress)
    labels = [
        Label(label=LEVELS[int(level)], start_s=start_s, end_s=end_s, origin="feed rate")
        for level, start_s, end_s in runs
    ]
    # A driver slows for a jam, so the feed rate falls just when the machine is at its worst.
    for alarm in recording.metadata.alarms:
        if alarm.severity == "critical":
            after_s = math.inf if alarm.end_s is None else alarm.end_s
            labels = within(labels, 0, alarm.start_s) + within(labels, after_s, math.inf)
    return [label for label in labels if label.end_s - label.start_s >= settings.shortest_s]


def from_markers(
    recording: Recording, settings: MarkerSettings, progress: Progress = SILENT
) -> list[Label]:
    duration_s, labels = recording.metadata.duration_s, list[Label]()
    markers = sorted(recording.metadata.markers, key=lambda marker: marker.time_s)
    if not markers:
        raise UserError(_("There are no markers."))
    nexts_s = [*(marker.time_s for marker in markers[1:]), duration_s]
    for marker, next_s in zip(markers, nexts_s, strict=True):
        start_s = max(marker.time_s - settings.before_s, 0.0)
        end_s = next_s if settings.after_s is None else marker.time_s + settings.after_s
        name = settings.label.strip() or marker.text.strip()
        if settings.marker in ("", marker.text) and name and start_s < min(end_s, duration_s):
            new = Label(label=name, start_s=tidy(start_s), end_s=tidy(end_s), origin="markers")
            labels = with_label(labels, new, duration_s)
    return joined(labels)


def from_column(
    recording: Recording, settings: ColumnSettings, progress: Progress = SILENT
) -> list[Label]:
    """With no names, 0 and 1 mean "normal" and the column's name; other numbers name themselves."""
    place = _place(recording.metadata, settings.channel)
    column, names = recording.metadata.streams[place[0]].channels[place[1]].name, _names(settings)
    runs = _runs(recording, place, lambda values: values, progress)
    values = {value for value, _start_s, _end_s in runs}
    if len(values) > _MOST_CLASSES:
        message = _('"{name}" has {count:,} different values, so it is not a column of classes.')
        raise UserError(message.format(name=column, count=len(values)))
    if not names:
        names = {0: "normal", 1: column} if values <= {0, 1} else {v: f"{v:g}" for v in values}
    origin = COLUMN_ORIGIN + column
    return joined(
        [
            Label(label=names[value], start_s=start_s, end_s=end_s, origin=origin)
            for value, start_s, end_s in runs
            if value in names
        ]
    )


def from_model(recording: Recording, model: Path, progress: Progress = SILENT) -> list[Label]:
    """Windows that the model calls unknown, or has no data for, get no proposal."""
    from analysis.actions import diagnose

    [diagnosis] = diagnose(model, [recording.path], progress=progress)
    labels, until_s, origin = [], 0.0, f"model: {model.stem}"
    for window in diagnosis.windows:
        start_s, until_s = max(window.start_s, until_s), max(window.end_s, until_s)
        if is_class(window.verdict) and start_s < until_s:
            labels.append(
                Label(label=window.verdict, start_s=start_s, end_s=until_s, origin=origin)
            )
    return joined(labels)


def _finder(source: str, values: dict[str, Any]) -> Callable[[Recording, Progress], list[Label]]:
    check = partial(validate, values=values, where=_("Proposing labels"))
    finders: dict[str, tuple[Callable[..., list[Label]], Callable[[], object]]] = {
        "feed rate": (from_feed_rate, lambda: check(FeedRateSettings)),
        "markers": (from_markers, lambda: check(MarkerSettings)),
        "column": (from_column, lambda: check(ColumnSettings)),
        "model": (from_model, lambda: Path(values["model"])),
    }
    find, settings = finders[source][0], finders[source][1]()
    return lambda recording, progress: find(recording, settings, progress)


def _place(metadata: Metadata, channel: str) -> tuple[int, int]:
    place = locate([ExpectedChannel(name=channel, unit="", rate_hz=0)], metadata)[0]
    return place.stream, place.row


def _names(settings: ColumnSettings) -> dict[float, str]:
    pairs = settings.names.translate(str.maketrans("，;；", ",,,")).split(",")
    try:
        split = [pair.split("=") for pair in pairs if pair.strip()]
        return {float(value): name.strip() for value, name in split if name.strip()}
    except ValueError:
        raise UserError(_("Name the values like this: 0=normal, 1=leak")) from None


def _runs(
    recording: Recording,
    place: tuple[int, int],
    classify: Callable[[np.ndarray], np.ndarray],
    progress: Progress,
) -> list[tuple[float, float, float]]:
    """Each stretch of one class, with its start and end. None covers a gap or a missing value."""
    stream, runs = recording.metadata.streams[place[0]], list[tuple[float, float]]()
    period_s, last_s, last = 1 / stream.rate_hz, -math.inf, _NO_CLASS
    for block in recording.blocks(stream=place[0]):
        times_s, values = stream.times_of(block), block.values[place[1]].astype(np.float64)
        progress(times_s[0] / recording.metadata.duration_s)
        before_s = np.append(last_s, times_s[:-1])
        jumps = np.flatnonzero(times_s - before_s > stream.gap_limit_s)
        # A jump in time becomes a missing sample, so that it ends a run like any other.
        times_s = np.insert(times_s, jumps, before_s[jumps] + period_s)
        classes = np.nan_to_num(classify(np.insert(values, jumps, np.nan)), nan=_NO_CLASS)
        changes = np.flatnonzero(classes != np.append(last, classes[:-1]))
        if len(runs) + len(changes) > _MOST_PROPOSALS:
            message = _('"{name}" changes more than {count:,} times. Is it the right channel?')
            name = stream.channels[place[1]].name
            raise UserError(message.format(name=name, count=_MOST_PROPOSALS))
        runs += [(float(classes[i]), tidy(times_s[i])) for i in changes]
        last_s, last = times_s[-1], classes[-1]
    ends_s = [*(start_s for _class, start_s in runs[1:]), tidy(last_s + period_s)]
    return [
        (found, start_s, end_s)
        for (found, start_s), end_s in zip(runs, ends_s, strict=False)
        if found != _NO_CLASS and start_s < end_s
    ]
