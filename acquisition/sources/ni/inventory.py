"""What is plugged in, and what each device can do."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from nidaqmx.constants import Coupling, UsageTypeAI, UsageTypeCI
from nidaqmx.errors import DaqError
from nidaqmx.system import Device, System

from acquisition.sources.device import Misconfigured
from acquisition.sources.ni.errors import REMOVED
from acquisition.sources.ni.settings import Measure, NiChannel
from resources.messages import UserError, _

T = TypeVar("T")

_MEASURES: dict[Measure, UsageTypeAI] = {
    "voltage": UsageTypeAI.VOLTAGE,
    "current": UsageTypeAI.CURRENT,
    "iepe": UsageTypeAI.ACCELERATION_ACCELEROMETER_CURRENT_INPUT,
    "bridge": UsageTypeAI.BRIDGE,
}


@dataclass(frozen=True)
class Product:
    """A card, or a module in a chassis."""

    name: str
    model: str
    chassis: str
    simulated: bool
    inputs: list[str]
    counters: list[str]
    measures: list[Measure]
    slowest_hz: float
    widest_v: float | None
    couplings: list[Coupling]

    @property
    def clock_owner(self) -> str:
        """Modules are timed by their chassis."""
        return self.chassis or self.name


def connected_names() -> list[str]:
    return [name for name in System.local().devices.device_names if name]


def describe(name: str) -> Product:
    device = Device(name)
    usages: list[UsageTypeAI] = _ask(lambda: device.ai_meas_types, [])
    counts = UsageTypeCI.COUNT_EDGES in _ask(lambda: device.ci_meas_types, [])
    clocked = counts and _ask(lambda: device.ci_samp_clk_supported, True)
    return Product(
        name=name,
        model=device.product_type,
        chassis=_ask(lambda: device.compact_daq_chassis_device.name, ""),
        simulated=device.is_simulated,
        inputs=_ask(lambda: device.ai_physical_chans.channel_names, []),
        counters=_ask(lambda: device.ci_physical_chans.channel_names, []) if clocked else [],
        measures=[measure for measure, usage in _MEASURES.items() if usage in usages],
        slowest_hz=_ask(lambda: device.ai_min_rate, 0.0),
        widest_v=max(_ask(lambda: device.ai_voltage_rngs, []), default=None),
        couplings=_ask(lambda: device.ai_couplings, []),
    )


def connected(wanted: Sequence[str]) -> dict[str, Product]:
    """The product behind each name, in whatever letter case it was typed."""
    # The driver gives one code for a mistyped name and an unplugged card. Only the list tells
    # that it is absent, and may yet come.
    present = {name.lower(): name for name in connected_names()}
    if absent := [name for name in wanted if name.lower() not in present]:
        problem = _("{names} is not connected. Plug it in, or correct the terminal.")
        message = problem.format(names=", ".join(absent))
        if present:
            message += " " + _("Connected: {names}.").format(names=", ".join(present.values()))
        raise UserError(message)
    return {name: describe(present[name.lower()]) for name in wanted}


def locate(channels: Sequence[NiChannel]) -> dict[str, Product]:
    """The product behind each channel's `device`."""
    products = connected(list(dict.fromkeys(channel.device for channel in channels)))
    for channel in channels:
        _check(channel, products[channel.device])
    return products


def _check(channel: NiChannel, product: Product) -> None:
    terminals = product.counters if channel.is_counter else product.inputs
    hidden = "/_" in channel.terminal  # The driver does not list a chassis's own counters.
    if not hidden and channel.terminal.lower() not in map(str.lower, terminals):
        problem = _('{name}: the {model} has no terminal "{terminal}" that a clock can time.')
        choices = product.inputs + product.counters
    elif not channel.is_counter and product.measures and channel.measure not in product.measures:
        problem = _('{name}: the {model} cannot measure "{measure}".')
        choices = list(product.measures)
    else:
        return
    message = problem.format(model=product.model, **channel.model_dump())
    if choices:
        message += " " + _("Choose from: {names}.").format(names=", ".join(choices))
    raise Misconfigured(message)


def _ask[T](question: Callable[[], T], otherwise: T) -> T:
    """A device answers with an error when asked about something that it does not have."""
    try:
        return question()
    except DaqError as error:
        if error.error_code in REMOVED:
            raise
        return otherwise
