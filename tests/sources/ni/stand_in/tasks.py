"""A task inside the driver: what it was told, what it accepts, and what its buffer holds."""

import math
from dataclasses import dataclass, field

import numpy as np
from nidaqmx.constants import AcquisitionType, CurrentShuntResistorLocation, OverwriteMode

from tests.sources.ni.stand_in.hardware import CURRENT, Hardware, Refusal

# The driver's numbers for attributes.
COUPLING, PULSE_INPUT, PULSE_FREQUENCY, PULSE_OUTPUT = 100, 6343, 4472, 6369
DEBOUNCE_ON, DEBOUNCE_S = 8694, 8695
ADC_TIMING_MODE = 10745
BUFFER_SIZE, OVERWRITE, START_OUTPUT = 6252, 4625, 1412


@dataclass
class Wire:
    """One channel of a task."""

    terminal: str
    hardware: Hardware
    told: dict

    @property
    def range(self):
        told = self.told
        return self.hardware.take_range(told["usage"], told["low"], told["high"], self.terminal)

    def verify(self):
        where = f"\nChannel Name: {self.terminal}"
        if self.told["usage"] not in self.hardware.ranges:
            raise Refusal(-200431, where)
        self.range  # noqa: B018
        if ADC_TIMING_MODE in self.told and len(self.hardware.conversion_s) < 2:
            raise Refusal(-200452, "Property: DAQmx_AI_ADCTimingMode" + where)
        if "excitation" in self.told and self.told["excitation"] not in self.hardware.excitations:
            raise Refusal(-200077, "Property: DAQmx_AI_Excit_Val" + where)
        needs_shunt = self.told["usage"] == CURRENT and self.hardware.multiplexed
        if needs_shunt and self.told["shunt"] != CurrentShuntResistorLocation.EXTERNAL.value:
            raise Refusal(-200077, "Property: DAQmx_AI_CurrentShunt_Loc" + where)


@dataclass(eq=False)
class Job:
    kind: str = ""  # "ai", "ci" or "co".
    wires: list = field(default_factory=list)
    told: dict = field(default_factory=dict)
    asked_hz: float = 1000.0
    clock: str = ""
    mode: int = AcquisitionType.FINITE.value
    trigger: str = ""
    reserved: bool = False
    engine: str = ""  # Of an analog task, while it is reserved.
    armed: bool = False
    began_s: float | None = None
    true_hz: float = 0.0
    taken: int = 0
    failure: int = 0

    @property
    def owner(self):
        return self.wires[0].hardware.owner

    @property
    def resource(self):
        """Its timing engine or its counter."""
        if self.kind == "ai":
            return f"{self.owner}/{self.engine or 'ai'}"
        return f"{self.owner}/ctr{self.wires[0].terminal.rpartition('ctr')[2]}"

    @property
    def claims(self):
        """What no other task can use at the same time."""
        if self.kind == "ai":
            return {wire.hardware.name for wire in self.wires}
        return {self.resource}

    @property
    def routes(self):
        """The property, terminal and direction of each signal that it sends or takes."""
        told = self.wires[0].told
        routes = [
            ("DAQmx_DigEdge_StartTrig_Src", self.trigger, "in"),
            ("DAQmx_CI_CountEdges_Term", told.get(PULSE_INPUT), "in"),
            ("DAQmx_Exported_StartTrig_OutputTerm", self.told.get(START_OUTPUT), "out"),
            ("DAQmx_CO_Pulse_Term", told.get(PULSE_OUTPUT), "out"),
        ]
        return [route for route in routes if route[1]]

    def change(self):
        """Any new setting takes a task back to unverified, and frees what it had reserved."""
        self.reserved, self.engine = False, ""

    def scan_s(self, hardware):
        """How long a slow module takes to convert all its channels. Its first mode is default."""
        wires = [wire for wire in self.wires if wire.hardware is hardware]
        modes = {w.told.get(ADC_TIMING_MODE, next(iter(hardware.conversion_s))) for w in wires}
        if len(modes) > 1 or not modes <= set(hardware.conversion_s):
            raise Refusal(-200077, "Property: DAQmx_AI_ADCTimingMode")
        count = len(wires) + hardware.inner_channels if hardware.multiplexed else 1
        return count * hardware.conversion_s[modes.pop()]

    @property
    def fastest_hz(self):
        return min(
            wire.hardware.fastest_hz / (len(self.wires) if wire.hardware.multiplexed else 1)
            for wire in self.wires
        )

    @property
    def rate_hz(self):
        if self.kind == "co":
            return self.wires[0].hardware.coerce(self.wires[0].told[PULSE_FREQUENCY])
        pacer = min((wire.hardware for wire in self.wires), key=lambda h: h.largest_divisor)
        return pacer.coerce(self.asked_hz)

    @property
    def signals_given(self):
        """The terminals on which an edge appears when it begins."""
        if self.kind == "ai":
            inside = {f"/{self.resource}/SampleClock", f"/{self.resource}/StartTrigger"}
            return inside | {self.told.get(START_OUTPUT)}
        if self.kind == "co":
            inside = f"/{self.owner}/Ctr{self.resource[-1]}InternalOutput"
            return {inside, self.wires[0].told.get(PULSE_OUTPUT)}
        return set()

    def verify(self):
        if len({wire.hardware.owner for wire in self.wires}) > 1:
            raise Refusal(-200559, "One task cannot hold these channels.")
        if self.kind == "ci" and not self.clock:
            raise Refusal(-200303, "A counter has no sample clock of its own.")
        if self.kind == "ai":
            for wire in self.wires:
                wire.verify()
            if self.asked_hz > self.fastest_hz:
                raise Refusal(
                    -200077, f"Property: DAQmx_SampClk_Rate\nMaximum Value: {self.fastest_hz}"
                )

    def available(self, now_s):
        if self.failure:
            raise Refusal(self.failure)
        if self.began_s is None:
            return 0
        made = math.floor((now_s - self.began_s) * self.true_hz + 1e-6) + 1
        if self.mode != AcquisitionType.CONTINUOUS.value:
            made = min(made, 1000)
        size = self.told.get(BUFFER_SIZE, 100_000)
        if made - self.taken > size:
            if self.told.get(OVERWRITE) != OverwriteMode.OVERWRITE_UNREAD_SAMPLES.value:
                self.failure = -200279
                raise Refusal(self.failure)
            self.taken = made - size
        return made - self.taken

    def take(self, count, signals):
        began_s = self.began_s or 0.0
        times_s = began_s + np.arange(self.taken, self.taken + count) / (self.true_hz or 1.0)
        self.taken += count
        rows = []
        for wire in self.wires:
            signal = signals.get(wire.terminal, np.zeros_like)
            if self.kind == "ai":
                converted_s = times_s
                if wire.hardware.conversion_s:  # It repeats the last conversion until the next.
                    scan_s = self.scan_s(wire.hardware)
                    converted_s = began_s + np.floor((times_s - began_s) / scan_s + 1e-6) * scan_s
                rows.append(np.clip(signal(converted_s) + np.zeros(count), *wire.range))
            else:
                pulses = np.floor(signal(times_s)) - np.floor(signal(np.array([began_s])))
                rows.append(pulses.astype(np.int64) % 2**32)
        return np.array(rows)
