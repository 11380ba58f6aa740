"""What a rig file says about NI-DAQmx cards and their channels."""

import re
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from acquisition.sources.device import DeviceSettings
from configs.channels import ChannelSettings
from resources.messages import _

Measure = Literal["voltage", "current", "iepe", "bridge", "counter"]

RAW_UNITS = {"voltage": "V", "current": "mA", "iepe": "V", "bridge": "mV/V", "counter": "Hz"}
_USUAL_RANGES = {
    "voltage": (-10.0, 10.0),
    "current": (0.0, 20.0),
    "iepe": (-5.0, 5.0),
    "bridge": (-25.0, 25.0),
}
_TERMINAL = re.compile(r"/?([^/,:\s]+)/(ai|_?ctr)(\d+)", re.IGNORECASE)
_PIN = re.compile(r"([^/,:\s]+/)?\w+")


class NiChannel(ChannelSettings):
    terminal: str = Field(
        title=_("Terminal"), description=_("Such as Dev1/ai0, cDAQ1Mod2/ai3 or Dev1/ctr0.")
    )
    measure: Measure = Field(
        "voltage",
        title=_("Measures"),
        description=_("Raw readings are in V, mA, V, mV/V and pulses a second, in that order."),
    )
    range_min: float | None = Field(
        None,
        title=_("Input range from"),
        description=_("In the raw unit. Automatic: minus the upper end, or 0 mA."),
    )
    range_max: float | None = Field(
        None,
        title=_("Input range to"),
        description=_("Automatic: 10 V (IEPE: 5 V) or what the card can take, 20 mA, or 25 mV/V."),
    )
    wiring: Literal["auto", "differential", "rse", "nrse", "pseudodifferential"] = Field(
        "auto",
        title=_("Wiring"),
        description=_("rse is measured against ground, and nrse against AI SENSE."),
    )
    coupling: Literal["auto", "dc", "ac"] = Field(
        "auto", title=_("Coupling"), description=_("Automatic: AC for IEPE, and DC for voltage.")
    )
    iepe_ma: float = Field(
        2.0,
        ge=0,
        le=20,
        title=_("IEPE current (mA)"),
        description=_("0 if the sensor has a supply of its own."),
    )
    shunt_ohm: float | None = Field(
        None,
        gt=0,
        title=_("External shunt (Ω)"),
        description=_("For current on a voltage input. Leave it empty on a current module."),
    )
    bridge: Literal["full", "half", "quarter"] = Field("full", title=_("Bridge"))
    bridge_ohm: float = Field(350.0, gt=0, title=_("Bridge resistance (Ω)"))
    excitation_v: float = Field(2.5, gt=0, title=_("Bridge excitation (V)"))
    external_excitation: bool = Field(False, title=_("Bridge has its own supply"))
    pulse_input: str = Field(
        "",
        title=_("Pulse input"),
        description=_("Such as PFI8. Automatic: the counter's own source pin."),
    )
    edge: Literal["rising", "falling"] = Field("rising", title=_("Counted edge"))
    debounce_us: float | None = Field(
        None,
        gt=0,
        title=_("Shortest pulse (µs)"),
        description=_("The card ignores shorter ones. Not every card has this filter."),
    )
    average_s: float = Field(
        0.25,
        ge=0,
        le=60,
        title=_("Speed averaged over (s)"),
        description=_("Whole pulses are timed over at least this long."),
    )
    stall_s: float = Field(
        2.0,
        gt=0,
        le=600,
        title=_("Stalled after (s)"),
        description=_("Speed reads zero after this long without a pulse."),
    )

    @model_validator(mode="before")
    @classmethod
    def _counters_count(cls, values: Any) -> Any:
        if isinstance(values, dict) and re.search(r"(?i)/_?ctr\d", str(values.get("terminal"))):
            return {"measure": "counter"} | values
        return values

    @field_validator("terminal")
    @classmethod
    def _tidy_terminal(cls, terminal: str) -> str:
        if not (match := _TERMINAL.fullmatch(terminal.strip())):
            raise ValueError(_("name one input, such as Dev1/ai0, cDAQ1Mod2/ai3 or Dev1/ctr0"))
        return f"{match[1]}/{match[2].lower()}{int(match[3])}"

    @model_validator(mode="after")
    def _check_input(self) -> Self:
        if self.is_counter == ("/ai" in self.terminal):
            problem = _(
                '{name}: "counter" needs a terminal such as Dev1/ctr0, '
                "and every other measure one such as Dev1/ai0"
            )
        elif self.pulses_per_rev and not self.is_counter:
            problem = _("{name}: pulses_per_rev is only for a counter")
        elif self.sensitivity_mv and RAW_UNITS[self.measure] != "V":
            problem = _("{name}: sensitivity_mv is only for voltage and IEPE; use scale")
        elif not self.is_counter and self.input_range[0] >= self.input_range[1]:
            problem = _("{name}: range_min must be below range_max")
        else:
            return self
        raise ValueError(problem.format(name=self.name))

    @property
    def device(self) -> str:
        return self.terminal.partition("/")[0]

    @property
    def is_counter(self) -> bool:
        return self.measure == "counter"

    @property
    def input_range(self) -> tuple[float, float]:
        """What an analog input is asked to cover, in its raw unit."""
        low, high = _USUAL_RANGES[self.measure]
        if self.range_max is not None:
            low, high = -self.range_max if low else 0.0, self.range_max
        return low if self.range_min is None else self.range_min, high


class NiSettings(DeviceSettings):
    rate_hz: float = Field(
        1000.0,
        ge=0.1,
        le=1e7,
        title=_("Sample rate (Hz)"),
        description=_("The card takes the nearest rate that it can, and that one is recorded."),
    )
    decimate: bool = Field(
        True,
        title=_("Filter down to slow rates"),
        description=_("If off, a card that cannot go so slowly is recorded at its slowest rate."),
    )
    shared_start: Literal["internal", "wire", "software"] = Field(
        "internal",
        title=_("Shared start"),
        description=_(
            "For several cards: over PXI or RTSI, over a wire between them, or one after another."
        ),
    )
    start_output: str = Field(
        "",
        title=_("Start wire: output pin"),
        description=_(
            "On the first card, such as PFI4 or cDAQ1Mod4/PFI4. Empty: the same as the input pin."
        ),
    )
    start_line: str = Field(
        "PFI0",
        title=_("Start wire: input pins"),
        description=_("One for all other cards, or one each, such as: Dev2/PFI1, cDAQ2Mod4/PFI0."),
    )
    high_resolution: bool = Field(
        False,
        title=_("Slow modules keep high resolution"),
        description=_(
            "For the 9213, 9219 and their like. If off, they give up resolution to reach the rate."
        ),
    )
    buffer_s: float = Field(
        20.0,
        ge=10,
        le=600,
        title=_("Buffer (s)"),
        description=_("How long the computer may fall behind before samples are lost."),
    )
    channels: list[NiChannel] = Field(min_length=1, title=_("Channels"))

    @property
    def start_inputs(self) -> list[str]:
        return self.start_line.split(", ")

    @field_validator("start_output")
    @classmethod
    def _tidy_pin(cls, pin: str) -> str:
        if (pin := pin.strip().lstrip("/")) and not _PIN.fullmatch(pin):
            raise ValueError(_("name a pin, such as PFI4 or cDAQ1Mod4/PFI4"))
        return pin

    @field_validator("start_line")
    @classmethod
    def _tidy_pins(cls, text: str) -> str:
        pins = [cls._tidy_pin(pin) for pin in text.replace(",", " ").split()]
        if not pins or not all(pins) or sum("/" not in pin for pin in pins) > 1:
            raise ValueError(_("name one pin, such as PFI0, or one each, such as Dev2/PFI1"))
        return ", ".join(pins)

    @model_validator(mode="after")
    def _check_terminals(self) -> Self:
        users: dict[str, NiChannel] = {}
        for channel in self.channels:
            first = users.setdefault(channel.terminal.lower(), channel)
            if first is not channel:
                problem = _("{first} and {second} are both on {terminal}")
                raise ValueError(
                    problem.format(first=first.name, second=channel.name, terminal=first.terminal)
                )
        return self
