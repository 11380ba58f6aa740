"""The tasks of one card or chassis, which all run on one clock."""

from collections.abc import Callable
from dataclasses import dataclass

from nidaqmx import Task
from nidaqmx.constants import Edge, TaskMode

from acquisition.sources.device import Misconfigured
from acquisition.sources.ni.clocks import AnalogClock, CounterClock, time_samples
from acquisition.sources.ni.inputs import add_analog, add_counter, raw_per_driver_unit
from acquisition.sources.ni.inventory import Product
from acquisition.sources.ni.rates import choose_timing
from acquisition.sources.ni.readers import Reader
from acquisition.sources.ni.settings import NiChannel, NiSettings
from resources.messages import _

_CHASSIS_COUNTERS = 4


@dataclass(frozen=True)
class Input:
    """A task that is read, and the channel in each of its rows."""

    reader: Reader
    channels: list[NiChannel]


class Card:
    """Building one sets up and verifies its tasks, which reserves nothing."""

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
        slowest_hz = max((products[channel.device].slowest_hz for channel in analog), default=0.0)
        self.clock = (
            AnalogClock(task, self.name, slowest_hz, settings.buffer_s)
            if analog
            else CounterClock(task, self.name, spare)
        )
        self.timing = choose_timing(self.clock, settings.rate_hz, settings.decimate, bool(counters))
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
            time_samples(task, card_hz, settings.buffer_s, self.clock.terminal)
            task.control(TaskMode.TASK_VERIFY)
            self.counter_tasks.append(task)
            self.inputs.append(Input(Reader(task, card_hz, []), [channel]))

    def wait_for_start(self, terminal: str) -> None:
        self.clock.task.triggers.start_trigger.cfg_dig_edge_start_trig(terminal, Edge.RISING)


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
