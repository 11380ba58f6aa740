"""Adding channels to tasks. Every argument is passed, since the driver's defaults do not suit."""

from nidaqmx import Task
from nidaqmx.constants import (
    AccelSensitivityUnits,
    AccelUnits,
    BridgeConfiguration,
    BridgeUnits,
    CountDirection,
    Coupling,
    CurrentShuntResistorLocation,
    CurrentUnits,
    Edge,
    ExcitationSource,
    TerminalConfiguration,
    VoltageUnits,
)
from nidaqmx.task.channels import AIChannel

from acquisition.sources.ni.inventory import Product
from acquisition.sources.ni.settings import NiChannel

_WIRINGS = {
    "auto": TerminalConfiguration.DEFAULT,
    "differential": TerminalConfiguration.DIFF,
    "rse": TerminalConfiguration.RSE,
    "nrse": TerminalConfiguration.NRSE,
    "pseudodifferential": TerminalConfiguration.PSEUDO_DIFF,
}
_BRIDGES = {
    "full": BridgeConfiguration.FULL_BRIDGE,
    "half": BridgeConfiguration.HALF_BRIDGE,
    "quarter": BridgeConfiguration.QUARTER_BRIDGE,
}
_UNUSED_SHUNT_OHM = 249.0


def raw_per_driver_unit(channel: NiChannel) -> float:
    """The driver reads current only in amperes."""
    return 1000.0 if channel.measure == "current" else 1.0


def add_analog(task: Task, channel: NiChannel, product: Product) -> AIChannel:
    low, high = (end / raw_per_driver_unit(channel) for end in channel.input_range)
    in_volts = channel.measure in ("voltage", "iepe")
    if in_volts and product.widest_v and channel.range_max is None:
        high = min(high, product.widest_v)
        low = -high if channel.range_min is None else low
    common = {"min_val": low, "max_val": high, "custom_scale_name": ""}
    wired = common | {"terminal_config": _WIRINGS[channel.wiring]}
    inputs = task.ai_channels

    if channel.measure == "current":
        return inputs.add_ai_current_chan(
            channel.terminal,
            units=CurrentUnits.AMPS,
            shunt_resistor_loc=CurrentShuntResistorLocation.EXTERNAL
            if channel.shunt_ohm
            else CurrentShuntResistorLocation.INTERNAL,
            ext_shunt_resistor_val=channel.shunt_ohm or _UNUSED_SHUNT_OHM,
            **wired,
        )
    if channel.measure == "bridge":
        return inputs.add_ai_bridge_chan(
            channel.terminal,
            units=BridgeUnits.MILLIVOLTS_PER_VOLT,
            bridge_config=_BRIDGES[channel.bridge],
            voltage_excit_source=ExcitationSource.EXTERNAL
            if channel.external_excitation
            else ExcitationSource.INTERNAL,
            voltage_excit_val=channel.excitation_v,
            nominal_bridge_resistance=channel.bridge_ohm,
            **common,
        )
    if channel.measure == "iepe":
        # At 1000 mV/g the driver's "g" are volts, and the true sensitivity stays in the rig.
        added = inputs.add_ai_accel_chan(
            channel.terminal,
            units=AccelUnits.G,
            sensitivity=1000.0,
            sensitivity_units=AccelSensitivityUnits.MILLIVOLTS_PER_G,
            current_excit_source=ExcitationSource.INTERNAL
            if channel.iepe_ma
            else ExcitationSource.NONE,
            current_excit_val=channel.iepe_ma / 1000,
            **wired,
        )
    else:
        added = inputs.add_ai_voltage_chan(channel.terminal, units=VoltageUnits.VOLTS, **wired)
    if channel.coupling != "auto":
        added.ai_coupling = Coupling[channel.coupling.upper()]
    elif len(product.couplings) > 1:
        # Left to itself, a card made for vibration may block the steady part of a voltage.
        added.ai_coupling = Coupling.AC if channel.measure == "iepe" else Coupling.DC
    return added


def add_counter(task: Task, channel: NiChannel) -> None:
    """Count edges. Frequency mode would give no samples from a stalled shaft."""
    added = task.ci_channels.add_ci_count_edges_chan(
        channel.terminal,
        edge=Edge[channel.edge.upper()],
        initial_count=0,
        count_direction=CountDirection.COUNT_UP,
    )
    if pin := channel.pulse_input.strip().lstrip("/"):
        added.ci_count_edges_term = f"/{pin}" if "/" in pin else f"/{channel.device}/{pin}"
    if channel.debounce_us:
        added.ci_count_edges_dig_fltr_min_pulse_width = channel.debounce_us / 1e6
        added.ci_count_edges_dig_fltr_enable = True
