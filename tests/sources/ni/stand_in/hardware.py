"""Cards and modules: what they have, and which rates and ranges they take."""

import math
from dataclasses import dataclass, field

from nidaqmx.constants import ADCTimingMode, UsageTypeAI

VOLTAGE, CURRENT, BRIDGE = UsageTypeAI.VOLTAGE, UsageTypeAI.CURRENT, UsageTypeAI.BRIDGE
IEPE = UsageTypeAI.ACCELERATION_ACCELEROMETER_CURRENT_INPUT
HIGH_RESOLUTION, HIGH_SPEED = ADCTimingMode.HIGH_RESOLUTION.value, ADCTimingMode.HIGH_SPEED.value


class Refusal(Exception):
    """An error code, and the text that the driver keeps for it."""

    def __init__(self, code, text=""):
        super().__init__(text)
        self.code = code


@dataclass
class Hardware:
    name: str
    model: str
    chassis: str = ""
    inputs: int = 0
    counters: int = 0
    ranges: dict = field(default_factory=dict)  # For each measure, in the units asked for.
    timebase_hz: float = 80e6
    largest_divisor: int = 2**32
    fastest_hz: float = 1e6
    multiplexed: bool = False
    couplings: int = 2  # Bits: 1 is AC, 2 is DC.
    excitations: tuple = ()
    engines: tuple = ("ai",)  # Analog-input timing engines, in the order in which they go out.
    names_terminals: bool = True  # Older cards have no property for a task's own terminals.
    input_pins: range = range(0)  # PFI numbers.
    output_pins: range = range(0)
    clocked_counters: bool = True
    conversion_s: dict = field(default_factory=dict)  # Of a slow module, in each timing mode.
    inner_channels: int = 0  # Scanned along with those of the task.
    slots: int = 0
    tells_slowest: bool = True
    trigger_bus: bool = False
    simulated: bool = False
    drift: float = 0.0  # How much faster than it says its crystal runs.
    present: bool = True
    held: bool = False  # By another program.

    @property
    def owner(self):
        return self.chassis or self.name

    def coerce(self, rate_hz):
        """The next rate upwards that the timebase divides to."""
        divisor = min(math.floor(self.timebase_hz / rate_hz + 1e-9), self.largest_divisor)
        return self.timebase_hz / divisor

    def take_range(self, usage, low, high, terminal):
        for end in sorted(self.ranges[usage]):
            if -end <= low and high <= end:
                return -end, end
        raise Refusal(-200077, f"Property: DAQmx_AI_Max\nChannel Name: {terminal}")


def multifunction(name="Dev1", model="USB-6341", **changes):
    traits = {
        "inputs": 16,
        "counters": 4,
        "ranges": {VOLTAGE: (0.2, 1.0, 5.0, 10.0), CURRENT: (0.04,)},
        "timebase_hz": 20e6,
        "fastest_hz": 250e3,
        "multiplexed": True,
        "input_pins": range(16),
        "output_pins": range(16),
    }
    return Hardware(name, model, **traits | changes)


def usb6210(name="Dev1"):
    pins = {"input_pins": range(4), "output_pins": range(4, 8)}
    return multifunction(name, "USB-6210", counters=2, names_terminals=False, **pins)


def usb6009(name="Dev1"):
    traits = {"inputs": 8, "counters": 1, "input_pins": range(1), "output_pins": range(0)}
    return multifunction(name, "USB-6009", clocked_counters=False, names_terminals=False, **traits)


def chassis(name="cDAQ1", slots=4, **changes):
    """Only the chassis with eight slots has pins of its own."""
    model = {1: "cDAQ-9171", 4: "cDAQ-9174", 8: "cDAQ-9178"}[slots]
    pins = range(2 if slots == 8 else 0)
    engines = ("ai", "te0", "te1") if slots > 1 else ("ai",)
    traits = {"slots": slots, "engines": engines, "input_pins": pins, "output_pins": pins}
    return Hardware(name, model, **traits | changes)


def _module(name, model, **traits):
    return Hardware(name, model, name.partition("Mod")[0], **traits)


def _delta_sigma(name, model, fastest_hz, **traits):
    clock = {"timebase_hz": fastest_hz, "fastest_hz": fastest_hz, "largest_divisor": 31}
    return _module(name, model, inputs=4, **clock, **traits)


def ni9234(name="cDAQ1Mod1"):
    ranges = {VOLTAGE: (5.0,), IEPE: (5.0,)}
    return _delta_sigma(name, "NI 9234", 51200, ranges=ranges, couplings=3, excitations=(0, 0.002))


def ni9237(name="cDAQ1Mod2"):
    ranges = {BRIDGE: (25.0,)}
    return _delta_sigma(name, "NI 9237", 50000, ranges=ranges, excitations=(2.5, 3.3, 5.0, 10.0))


def ni9203(name="cDAQ1Mod3"):
    return _module(name, "NI 9203", inputs=8, ranges={CURRENT: (0.02,)}, fastest_hz=200e3)


def ni9401(name="cDAQ1Mod4"):
    return _module(name, "NI 9401", counters=4, input_pins=range(8), output_pins=range(8))


def _thermocouple(name, model, inputs, conversion_s):
    """One converter scans the inputs, the cold junction and a zero."""
    traits = {"multiplexed": True, "inner_channels": 2, "conversion_s": conversion_s}
    return _module(name, model, inputs=inputs, ranges={VOLTAGE: (0.078,)}, **traits)


def ni9211(name="cDAQ1Mod1"):
    return _thermocouple(name, "NI 9211", 4, {None: 0.07})


def ni9213(name="cDAQ1Mod1"):
    return _thermocouple(name, "NI 9213", 16, {HIGH_RESOLUTION: 0.055, HIGH_SPEED: 740e-6})


def ni9219(name="cDAQ1Mod1"):
    conversion_s = {
        HIGH_RESOLUTION: 0.5,
        ADCTimingMode.BEST_50_HZ_REJECTION.value: 0.13,
        ADCTimingMode.BEST_60_HZ_REJECTION.value: 0.11,
        HIGH_SPEED: 0.01,
    }
    ranges = {VOLTAGE: (0.125, 1.0, 4.0, 15.0, 60.0), CURRENT: (0.025,)}
    return _module(name, "NI 9219", inputs=4, ranges=ranges, conversion_s=conversion_s)
