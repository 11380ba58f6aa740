"""Finding a recording's vibration and its shaft speed."""

import math
import re
from dataclasses import dataclass, replace

import numpy as np

from acquisition.sessions.metadata import Metadata
from acquisition.sessions.recording import Recording
from acquisition.sessions.streams import Stream
from analysis.channels import Place, channels_of, listed, name_key, places_of
from analysis.results import ExpectedChannel
from configs.settings import suggest
from configs.units import motion_of, rpm_per
from resources.messages import UserError, _

MIN_RATE_HZ = 500.0
_VIBRATION_NAME = re.compile(r"vib|acc|\bde\b|振动|加速度")
_SPEED_NAME = re.compile(r"speed|rpm|tach|转速")
_NOT_THE_SHAFT = re.compile(r"travel|ground|wind")


@dataclass(frozen=True)
class Wiring:
    vibration: Place
    speed: Place | None
    tagged_rpm: float | None

    def speeds(self, recording: Recording, times_s: np.ndarray) -> np.ndarray:
        """The rpm at these rising times, from the speed channel or else the tag, or NaN."""
        speeds = np.full(len(times_s), math.nan)
        if self.speed is not None and len(times_s):
            stream = recording.metadata.streams[self.speed.stream]
            reach_s = speed_reach_s(stream)
            block = recording.read(self.speed.stream, times_s[0] - reach_s, times_s[-1] + reach_s)
            values = block.values[self.speed.row] * (rpm_per(self.speed.unit) or 1.0)
            present = np.isfinite(values)
            if present.any():
                known_s = stream.times_of(block)[present]
                # Only readings within reach count, however many windows are read at once.
                after = np.searchsorted(known_s, times_s, "right")
                near = np.clip([after - 1, after], 0, len(known_s) - 1)
                fresh = np.abs(known_s[near] - times_s) < reach_s
                speeds = np.select(
                    [fresh.all(axis=0), *fresh],
                    [np.interp(times_s, known_s, values[present]), *values[present][near]],
                    math.nan,
                )
        return np.where(np.isnan(speeds), self.tagged_rpm or math.nan, speeds)


def speed_reach_s(stream: Stream) -> float:
    """How far from a moment a reading may lie, and still give its speed."""
    return max(stream.gap_limit_s, 0.1)


def find_wiring(metadata: Metadata, channel: str = "", speed_channel: str = "") -> Wiring:
    """The channels named, or else those whose names and units fit best."""
    places = places_of(metadata)
    vibration = named(metadata, channel) if channel else None
    if vibration is None:
        best = vibration_channels(channels_of(metadata))[0]
        vibration = named(metadata, best.name)
    others = [place for place in places if place != vibration]
    wanted = [place for place in others if name_key(place.name) == name_key(speed_channel)]
    speeds = wanted or [place for place in others if is_speed(place.name, place.unit)]
    speed = max(speeds, key=lambda place: "shaft" in name_key(place.name), default=None)
    return Wiring(vibration, speed, tagged_rpm(metadata.tags))


def wiring_for(metadata: Metadata, expected: ExpectedChannel, speed_channel: str) -> Wiring:
    """The channel that a model was trained on, or else the one that plainly stands for it."""
    present = channels_of(metadata)
    if any(name_key(channel.name) == name_key(expected.name) for channel in present):
        return find_wiring(metadata, expected.name, speed_channel)
    best, *others = vibration_channels(present)
    may_be_vibration = best.unit in ("", expected.unit) or motion_of(best.unit) is not None
    stands_out = all(_likelihood(other) < _likelihood(best) for other in others)
    if len(present) > 1 and not (may_be_vibration and stands_out):
        message = _('The channel "{name}" is missing. The session has: {names}.')
        names = [f"{c.name} ({c.unit})" if c.unit else c.name for c in present]
        raise UserError(message.format(name=expected.name, names=listed(names)))
    return find_wiring(metadata, best.name, speed_channel)


def vibration_channels(channels: list[ExpectedChannel]) -> list[ExpectedChannel]:
    """Those that may hold vibration, the likeliest first."""
    fast = [c for c in channels if c.rate_hz >= MIN_RATE_HZ and not is_speed(c.name, c.unit)]
    if not fast:
        message = _(
            "Bearing diagnosis needs a vibration channel sampled at {rate:g} Hz or more. "
            "The session has: {names}."
        )
        names = [f"{channel.name} ({channel.rate_hz:g} Hz)" for channel in channels]
        raise UserError(message.format(rate=MIN_RATE_HZ, names=listed(names)))
    return sorted(fast, key=_likelihood, reverse=True)


def is_speed(name: str, unit: str) -> bool:
    """A tachometer's raw volts are no speed, and a frequency is one only if its name says so."""
    key = name_key(name)
    if rpm_per(unit) == 1:
        return True
    fits = bool(rpm_per(unit)) or (not unit and "tach" not in key)
    return fits and bool(_SPEED_NAME.search(key)) and not _NOT_THE_SHAFT.search(key)


def named(metadata: Metadata, name: str) -> Place:
    places = places_of(metadata)
    alike = [place for place in places if name_key(place.name) == name_key(name)]
    if not alike:
        message = _('The session has no channel "{name}".').format(name=name)
        raise UserError(message + " " + suggest(name, [place.name for place in places]))
    return max(alike, key=lambda place: place.name == name)


def read_evenly(recording: Recording, place: Place, start_s: float, count: int) -> np.ndarray:
    """`count` samples at the channel's rate, NaN where there are none."""
    stream = recording.metadata.streams[place.stream]
    end_s = start_s + count / stream.rate_hz
    samples = np.full(count, np.nan)
    if not stream.stamped:
        first = round((start_s - stream.start_s) * stream.rate_hz)
        for block in recording.blocks(start_s - stream.gap_limit_s, end_s, place.stream):
            low, high = max(block.first, first), min(block.first + len(block), first + count)
            if high > low:
                part = block.part(low - block.first, high - block.first)
                samples[low - first : high - first] = place.values(part)
        return samples
    block = recording.read(place.stream, start_s - stream.gap_limit_s, end_s + stream.gap_limit_s)
    if len(block) > 1:
        known_s, times_s = stream.times_of(block), start_s + np.arange(count) / stream.rate_hz
        after = np.clip(np.searchsorted(known_s, times_s), 1, len(known_s) - 1)
        samples = np.interp(times_s, known_s, place.values(block), np.nan, np.nan)
        samples[known_s[after] - known_s[after - 1] > stream.gap_limit_s] = np.nan
    return samples


def read_windows(
    recording: Recording, place: Place, starts_s: np.ndarray, span_s: float, count: int
) -> list[np.ndarray]:
    """The samples of windows that each last `span_s`: `count`, unless their clock drifts."""
    stream = recording.metadata.streams[place.stream]
    if not stream.is_tracked:
        # Rounded down, so that the last window never asks for a sample beyond the end.
        firsts = np.floor(starts_s * place.rate_hz + 1e-6).astype(np.int64)
        offsets = firsts - firsts[0]
        samples = read_evenly(recording, place, firsts[0] / place.rate_hz, int(offsets[-1]) + count)
        return [samples[offset : offset + count] for offset in offsets]
    whole = recording.read(place.stream, starts_s[0], starts_s[-1] + span_s)
    windows = (place.values(stream.cut(whole, start_s, start_s + span_s)) for start_s in starts_s)
    return [own.astype(np.float64) if len(own) else np.full(count, np.nan) for own in windows]


def stretch_of(
    recording: Recording, place: Place, start_s: float, end_s: float, most_samples: int
) -> tuple[Place, float, np.ndarray]:
    """Of a stretch that a user chose: the place with its true rate, its start, and its samples."""
    duration_s = recording.metadata.duration_s
    start_s, end_s = max(start_s, 0.0), min(end_s, duration_s)
    if not end_s > start_s:
        message = _("Choose a stretch between 0 and {seconds:g} s.")
        raise UserError(message.format(seconds=round(duration_s, 3)))
    count = round((end_s - start_s) * place.rate_hz)
    if count > most_samples:
        message = _("Choose a stretch of at most {seconds:.3g} s ({count} samples).")
        raise UserError(message.format(seconds=most_samples / place.rate_hz, count=most_samples))
    stream = recording.metadata.streams[place.stream]
    if stream.is_tracked and len(block := recording.read(place.stream, start_s, end_s)) > 1:
        times_s = stream.times_of(block := block.part(0, most_samples))
        place = replace(place, rate_hz=float((len(block) - 1) / (times_s[-1] - times_s[0])))
        return place, float(times_s[0]), place.values(block).astype(np.float64)
    return place, start_s, read_evenly(recording, place, start_s, count)


def _likelihood(channel: ExpectedChannel) -> tuple[bool, bool, float]:
    motion = motion_of(channel.unit)
    return (
        motion is not None and motion.derivative == 2,
        bool(_VIBRATION_NAME.search(name_key(channel.name))),
        channel.rate_hz,
    )


def tagged_rpm(tags: dict[str, str]) -> float | None:
    for name, value in tags.items():
        number = re.fullmatch(r"\s*(\d+(?:\.\d*)?)\s*(?:rpm|r/min)?\s*", value, re.IGNORECASE)
        if number and name_key(name) in ("rpm", "speed rpm", "shaft rpm", "转速"):
            return float(number[1]) or None
    return None
