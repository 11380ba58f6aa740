"""The source: its streams, and what it remembers from one connection to the next."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from acquisition.sessions.streams import Block, Channel, Stream
from acquisition.sources.device import Device, Found, Misconfigured
from acquisition.sources.hardware_clock import HardwareClock
from acquisition.sources.ni.lanes import Lane
from acquisition.sources.ni.rates import Timing
from acquisition.sources.ni.settings import RAW_UNITS, NiChannel, NiSettings
from resources.messages import UserError, _

if TYPE_CHECKING:
    from acquisition.sources.ni.card import Card, Input

_WAIT_S = 0.1
_LEFT_BEHIND_S = 3.0
_CLIP_MARGIN = 5e-4  # Of the range. A converter's last step may lie just inside it.


@dataclass
class _Running:
    input: Input
    lanes: list[tuple[Lane, list[int]]]  # Each with its rows of the input.
    hardware: HardwareClock  # Its card's.
    next_sample: int
    heard_s: float
    leads: bool = False  # Its samples are those by which the card's clock is followed.
    held: list[np.ndarray] = field(default_factory=list)

    def place(self, samples: np.ndarray, arrived_s: float) -> Iterator[Block]:
        self.held.append(samples)
        self.next_sample += samples.shape[1]
        if self.leads and not self.input.reader.is_behind:
            self.hardware.observe(self.next_sample - 1, arrived_s)
        if not self.hardware.is_in_doubt:
            yield from self.release()

    def release(self) -> Iterator[Block]:
        held, self.held = self.held, []
        if not held:
            return
        samples = np.hstack(held) if len(held) > 1 else held[0]
        first = self.next_sample - samples.shape[1]
        if self.leads:
            self.hardware.steer(first, samples.shape[1])
        for lane, rows in self.lanes:
            yield from lane.add(samples[rows], self.hardware.clock, first)


class NiSource(Device):
    """Each device's analog inputs make one stream, and each counter makes one."""

    settings_class = NiSettings
    settings: NiSettings

    def __init__(self, settings: NiSettings) -> None:
        from acquisition.sources.ni.task_set import TaskSet

        self.settings = settings
        devices = dict.fromkeys(channel.device for channel in settings.channels)
        self.title = settings.name or f"NI {', '.join(devices)}"
        self._tasks = TaskSet(settings)
        self._running: list[_Running] = []
        self._clock: Callable[[], float] = float
        self._failure: UserError | None = None
        self._has_run = self._has_read = False
        self._hardware: dict[tuple[str, float], HardwareClock] = {}  # By card and rate.
        self._channels = {channel.name: channel for channel in settings.channels}
        self._ranges = {c.terminal: c.input_range for c in settings.channels if not c.is_counter}
        groups: dict[str, list[NiChannel]] = {}
        for channel in settings.channels:
            name = channel.terminal.replace("/", " ") if channel.is_counter else channel.device
            groups.setdefault(name, []).append(channel)
        self._groups = list(groups.values())

        timings = [Timing(settings.rate_hz)] * len(groups)
        with suppress(UserError), self._plain_errors():  # `open` will say what is wrong.
            timings = self._prepare()
        self.close()
        self.streams = [
            Stream(
                name=name,
                rate_hz=timing.rate_hz,
                channels=tuple(Channel(name=c.name, unit=c.unit) for c in channels),
                dtype="float32",
                nominal_hz=timing.rate_hz,
            )
            for (name, channels), timing in zip(groups.items(), timings, strict=True)
        ]
        self._lanes = [Lane(stream, group[0]) for stream, group in enumerate(self._groups)]

    def open(self, clock: Callable[[], float]) -> None:
        self.close()
        with self._plain_errors():
            timings = self._prepare()
            self._tasks.start()
        now_s = clock()
        self._clock, self._has_run = clock, True
        self.has_other_rate = not all(
            math.isclose(stream.rate_hz, timing.rate_hz)
            for stream, timing in zip(self.streams, timings, strict=True)
        )
        for card in self._tasks.cards:
            self._running += self._start(card, timings, now_s)

    def read(self, until_s: float) -> list[Block]:
        if not self._running:
            raise self._failure or UserError(_("{device} is not open.").format(device=self.title))
        blocks: list[Block] = []
        inputs = self._running
        try:
            with self._plain_errors():
                blocks.extend(self._read_inputs())
        except UserError as failure:
            blocks += [block for running in inputs for block in running.release()]
            if not blocks:
                raise
            self._failure = failure  # It waits for the next read, so that these are not lost.
        # Filtered streams lag. The last block tells how far all of these have come.
        return sorted(blocks, key=lambda block: self._lanes[block.stream].end_s, reverse=True)

    def close(self) -> None:
        self._running, self._failure = [], None
        self._tasks.close()

    def raw_unit(self, channel: str) -> str:
        return RAW_UNITS[self._channels[channel].measure]

    def raw_limits(self, channel: str) -> tuple[float, float] | None:
        """From the range that the card took, or while it is absent, the range asked for."""
        if self._channels[channel].is_counter:
            return None
        low, high = self._ranges[self._channels[channel].terminal]
        margin = (high - low) * _CLIP_MARGIN
        # As float32, so that a sample that is set to a limit stays at it.
        return float(np.float32(low + margin)), float(np.float32(high - margin))

    @classmethod
    def discover(cls) -> list[Found]:
        from acquisition.sources.ni.discovery import discover

        return discover()

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        """After any failure the cards are let go at once."""
        from acquisition.sources.ni.errors import plain_errors

        try:
            with plain_errors(self.settings.channels):
                yield
        except UserError as failure:
            self.close()
            if self._has_run and isinstance(failure, Misconfigured):
                # These settings have worked, so the card is more likely still starting up.
                raise UserError(str(failure)) from None
            raise

    def _prepare(self) -> list[Timing]:
        """Each stream's timing."""
        self._tasks.prepare()
        self.simulated = self._tasks.simulated
        timing_of: dict[str, Timing] = {}
        for card in self._tasks.cards:
            self._ranges |= card.ranges
            timing_of |= {channel.terminal: card.timing_of(channel) for channel in card.channels}
        return [timing_of[group[0].terminal] for group in self._groups]

    def _start(self, card: Card, timings: list[Timing], now_s: float) -> list[_Running]:
        card_hz = card.timing.card_hz
        hardware = self._hardware.setdefault((card.name, card_hz), HardwareClock(card_hz))
        streams = [n for n, group in enumerate(self._groups) if group[0] in card.channels]
        # However quick a restart is, it leaves a gap.
        ends_s = [self._lanes[n].end_s + 1 / timings[n].rate_hz for n in streams]
        first = hardware.resume(max(now_s, *ends_s) if self._has_read else now_s, is_exact=True)
        running = [_Running(source, [], hardware, first, now_s) for source in card.inputs]
        for stream in streams:
            group, lane = self._groups[stream], self._lanes[stream]
            limits = np.array([self.raw_limits(channel.name) for channel in group])
            lane.start(timings[stream], first, hardware.clock, limits)
            own = next(one for one in running if group[0] in one.input.channels)
            own.lanes.append((lane, [own.input.channels.index(channel) for channel in group]))
        running[0].leads = True
        return running

    def _read_inputs(self) -> Iterator[Block]:
        now_s = self._clock()
        for number, running in enumerate(self._running):
            samples = running.input.reader.read(0.0 if number else _WAIT_S)
            if samples.size:
                running.heard_s, self._has_read = now_s, True
                yield from running.place(samples, self._clock())
        # While one task talks, nobody outside can tell that another never started, or has died.
        latest_s = max(running.heard_s for running in self._running)
        for running in self._running:
            if latest_s - running.heard_s > _LEFT_BEHIND_S + 5 / running.input.reader.card_hz:
                problem = _("{terminal} gives no samples. Check its card, and any start wire.")
                raise UserError(problem.format(terminal=running.input.channels[0].terminal))
