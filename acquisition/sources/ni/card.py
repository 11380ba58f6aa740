"""The tasks of one card or chassis, which all run on one clock."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from nidaqmx import Task
from nidaqmx.constants import Edge
from nidaqmx.task.channels import AIChannel

from acquisition.sources.device import Misconfigured
from acquisition.sources.ni.clocks import AnalogClock, CounterClock, time_samples
from acquisition.sources.ni.inputs import add_analog, add_counter, raw_per_driver_unit
from acquisition.sources.ni.inventory import Product
from acquisition.sources.ni.rates import Timing, choose_timing
from acquisition.sources.ni.readers import Reader
from acquisition.sources.ni.settings import NiChannel, NiSettings
from acquisition.sources.ni.slow_modules import choose_conversion
from resources.messages import _

_CHASSIS_COUNTERS = 4


@dataclass(frozen=True)
class Input:
    """A task that is read, and the channel in each of its rows."""

    reader: Reader
    channels: list[NiChannel]


class Card:
    """Building one sets up its tasks and verifies the clock, which reserves nothing."""

    def __init__(
        self,
        channels: list[NiChannel],
        products: dict[str, Product],
        settings: NiSettings,
        new_task: Callable[[], Task],
    ) -> None:
        first = products[channels[0].device]
        self.name = first.clock_owner
        self.channels = channels
        analog = [channel for channel in channels if not channel.is_counter]
        counters = [channel for channel in channels if channel.is_counter]
        spare = "" if analog else _spare_counter(first, counters)
        if not analog and not spare:
            analog = [_clock_input(first)]
            products = products | {analog[0].device: first}

        task = new_task()  # A card has room for only one analog-input task.
        added = [add_analog(task, channel, products[channel.device]) for channel in analog]
        needed_hz = 0.0 if settings.high_resolution else settings.rate_hz
        self._fastest_hz = _set_conversions(analog, added, products, needed_hz)
        slowest_hz = max((products[channel.device].slowest_hz for channel in analog), default=0.0)
        self.clock = (
            AnalogClock(task, self.name, slowest_hz, settings.buffer_s)
            if analog
            else CounterClock(task, self.name, spare)
        )
        # Slow modules on their own gain nothing by a faster clock, and a one-slot chassis refuses.
        useful_hz = math.inf if counters else max(self._fastest_hz.values())
        asked_hz = min(settings.rate_hz, useful_hz)
        self.timing = choose_timing(self.clock, asked_hz, settings.decimate, bool(counters))
        self._buffer_s = settings.buffer_s
        card_hz = self.timing.card_hz

        scales = [raw_per_driver_unit(channel) for channel in analog]
        self.ranges = {
            channel.terminal: (taken.ai_min * scale, taken.ai_max * scale)
            for channel, taken, scale in zip(analog, added, scales, strict=True)
        }
        self.inputs = [Input(Reader(task, card_hz, scales), analog)] if analog else []
        self.counter_tasks = []
        for channel in counters:
            task = new_task()
            add_counter(task, channel)
            self.counter_tasks.append(task)
            self.inputs.append(Input(Reader(task, card_hz, []), [channel]))

    def timing_of(self, channel: NiChannel) -> Timing:
        if channel.is_counter:
            return self.timing
        return self.timing.no_faster_than(self._fastest_hz[channel.device.lower()])

    def reserve(self) -> None:
        """Take the clock, and hand it to the counters. Setting it again would let it go."""
        self.clock.reserve()
        for task in self.counter_tasks:
            time_samples(task, self.timing.card_hz, self._buffer_s, self.clock.terminal)

    def wait_for_start(self, terminal: str) -> None:
        self.clock.task.triggers.start_trigger.cfg_dig_edge_start_trig(terminal, Edge.RISING)


def _set_conversions(
    channels: list[NiChannel],
    added: list[AIChannel],
    products: dict[str, Product],
    needed_hz: float,
) -> dict[str, float]:
    """Set slow modules' timing modes, and tell how often each device has new samples."""
    counts = Counter(channel.device.lower() for channel in channels)
    fastest_hz = dict.fromkeys(counts, math.inf)
    for channel, taken in zip(channels, added, strict=True):
        device, model = channel.device.lower(), products[channel.device].model
        if conversion := choose_conversion(model, counts[device], needed_hz):
            fastest_hz[device] = conversion.fastest_hz
            if conversion.mode:
                taken.ai_adc_timing_mode = conversion.mode
    return fastest_hz


def _spare_counter(product: Product, counters: list[NiChannel]) -> str:
    taken = {channel.terminal.rpartition("ctr")[2] for channel in counters}
    # A chassis's own counters need no pin on a module.
    inner = [f"{product.clock_owner}/_ctr{number}" for number in range(_CHASSIS_COUNTERS)]
    in_chassis = product.chassis or not product.counters
    free = [
        counter
        for counter in (inner if in_chassis else product.counters)
        if counter.rpartition("ctr")[2] not in taken
    ]
    return free[-1] if free else ""


def _clock_input(product: Product) -> NiChannel:
    """An analog input that is sampled only so that its clock runs."""
    if not product.inputs:
        problem = _(
            "{card} has no clock left for its counters. Free one counter, or add an analog input."
        )
        raise Misconfigured(problem.format(card=product.clock_owner))
    return NiChannel(name=product.inputs[0], terminal=product.inputs[0])
