"""What happens to samples between a source and everything else: calibrating and deriving."""

import math
import threading
from collections import Counter
from dataclasses import replace

import numpy as np

from acquisition.recording.calibration import calibrate, changes_readings
from acquisition.recording.link import silence_limit_s
from acquisition.recording.messages import ChannelStatus
from acquisition.recording.monitor import Monitor
from acquisition.sessions.derived import DerivedChannels, find_channel, tags_read
from acquisition.sessions.segments import CHECK_GROUP
from acquisition.sessions.streams import Block, Stream
from acquisition.sources import SourcePlan
from acquisition.sources.device import Device
from acquisition.sources.source import Source
from configs.channels import ChannelSettings
from configs.rig import Rig
from resources.messages import UserError, _

MAX_CHANNELS = 1024


class Conditioning:
    """Every source's thread may call it."""

    def __init__(self, rig: Rig, plans: list[SourcePlan], sources: list[Source]) -> None:
        self._settings: list[list[ChannelSettings]] = []
        measured: list[Stream] = []
        self._owners: list[Source] = []
        for plan, source in zip(plans, sources, strict=True):
            given = {channel.name: channel for channel in plan.channels}
            for name in given:
                find_channel(source.streams, name)
            for stream in source.streams:
                settings = [
                    given.get(c.name) or ChannelSettings.model_construct(name=c.name)
                    for c in stream.channels
                ]
                self._settings.append(settings)
                measured.append(_described(stream, settings, {s.name for s in measured}))
                self._owners.append(source)
        self._derived = DerivedChannels(measured, rig.derived)
        self.streams = self._derived.streams
        _check_names(self.streams)
        self._monitors = [
            Monitor(
                stream, _raw_units(source, stream, len(before.channels)), silence_limit_s(source)
            )
            for stream, before, source in zip(self.streams, measured, self._owners, strict=True)
        ]
        self._lock = threading.Lock()
        self._formulas = rig.derived
        self._offered: dict[str, str] = {}
        self._tags = tags_read(rig.derived, {})
        self._newest_s = self._tags_since_s = -math.inf

    def use_tags(self, tags: dict[str, str]) -> None:
        """Formulas read these from the next block on."""
        if tags == self._offered:
            return
        self._offered = tags
        if (read := tags_read(self._formulas, tags)) != self._tags:
            with self._lock:
                self._derived.use_tags(tags)
                self._tags, self._tags_since_s = read, self._newest_s + self._derived.memory_s

    def tags_since(self, start_s: float) -> dict[str, str]:
        """The tags that formulas have read for all samples from then on; none if they changed."""
        return self._tags if start_s > self._tags_since_s else {}

    def apply(self, raw: Block, now_s: float) -> tuple[Block, dict[str, int]]:
        """The block as it is shown and stored, and how many samples of each channel clipped."""
        settings, values = self._settings[raw.stream], raw.values
        # Asked anew each time, since a card tells its range only once it is plugged in.
        limits = np.array([_limits(self._owners[raw.stream], channel) for channel in settings])
        clipped = np.zeros(len(settings), int)
        for row in np.flatnonzero(np.isfinite(limits).any(axis=1)).tolist():
            clipped[row] = ((values[row] <= limits[row, 0]) | (values[row] >= limits[row, 1])).sum()
        for row, channel in enumerate(settings):
            if changes_readings(channel):
                values = values.copy() if values is raw.values else values
                values[row] = calibrate(channel, raw.values[row])
        with self._lock:
            block = self._derived.extend(replace(raw, values=values))
            if self._tags:
                newest_s = float(self.streams[raw.stream].times_of(block)[-1])
                self._newest_s = max(self._newest_s, newest_s)
            self._monitors[raw.stream].add(raw.values, block.values, clipped, now_s)
        return block, {settings[row].name: int(clipped[row]) for row in np.flatnonzero(clipped)}

    def channels(self, now_s: float) -> dict[str, ChannelStatus]:
        with self._lock:
            found = {k: v for monitor in self._monitors for k, v in monitor.channels(now_s).items()}
            problems = self._derived.problems
        return found | {name: replace(found[name], problem=why) for name, why in problems.items()}


def _described(stream: Stream, settings: list[ChannelSettings], taken: set[str]) -> Stream:
    name = stream.name
    while name in taken or name == CHECK_GROUP:  # Each stream is a TDMS group.
        name += f" {len(taken) + 1}"
    channels = tuple(
        channel.model_copy(update={"unit": given.unit or channel.unit})
        for channel, given in zip(stream.channels, settings, strict=True)
    )
    return stream.model_copy(update={"name": name, "channels": channels})


def _limits(source: Source, channel: ChannelSettings) -> tuple[float, float]:
    own = source.raw_limits(channel.name) if isinstance(source, Device) else None
    low, high = own or (-math.inf, math.inf)
    return (
        low if channel.raw_min is None else channel.raw_min,
        high if channel.raw_max is None else channel.raw_max,
    )


def _raw_units(source: Source, stream: Stream, measured: int) -> list[str]:
    return [
        source.raw_unit(channel.name) if isinstance(source, Device) and row < measured else ""
        for row, channel in enumerate(stream.channels)
    ]


def _check_names(streams: list[Stream]) -> None:
    names = Counter(channel.name for stream in streams for channel in stream.channels)
    if repeated := [name for name, count in names.items() if count > 1]:
        raise UserError(
            _("More than one channel is called {names}.").format(names=", ".join(repeated))
        )
    if len(names) > MAX_CHANNELS:
        raise UserError(_("A rig may have at most {count:,} channels.").format(count=MAX_CHANNELS))
