"""Cards and modules: what they have, and which rates and ranges they take."""

import math
from dataclasses import dataclass, field

from nidaqmx.constants import UsageTypeAI

VOLTAGE, CURRENT, BRIDGE = UsageTypeAI.VOLTAGE, UsageTypeAI.CURRENT, UsageTypeAI.BRIDGE
IEPE = UsageTypeAI.ACCELERATION_ACCELEROMETER_CURRENT_INPUT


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


def multifunction(name="Dev1", **changes):
    traits = {
        "inputs": 16,
        "counters": 4,
        "ranges": {VOLTAGE: (0.2, 1.0, 5.0, 10.0), CURRENT: (0.04,)},
        "timebase_hz": 20e6,
        "fastest_hz": 250e3,
        "multiplexed": True,
    }
    return Hardware(name, "USB-6341", **traits | changes)


def chassis(name="cDAQ1"):
    return Hardware(name, "cDAQ-9174")


def _delta_sigma(name, model, fastest_hz, **traits):
    clock = {"timebase_hz": fastest_hz, "fastest_hz": fastest_hz, "largest_divisor": 31}
    return Hardware(name, model, "cDAQ1", inputs=4, **clock, **traits)


def ni9234(name="cDAQ1Mod1"):
    ranges = {VOLTAGE: (5.0,), IEPE: (5.0,)}
    return _delta_sigma(name, "NI 9234", 51200, ranges=ranges, couplings=3, excitations=(0, 0.002))


def ni9237(name="cDAQ1Mod2"):
    ranges = {BRIDGE: (25.0,)}
    return _delta_sigma(name, "NI 9237", 50000, ranges=ranges, excitations=(2.5, 3.3, 5.0, 10.0))


def ni9203(name="cDAQ1Mod3"):
    return Hardware(name, "NI 9203", "cDAQ1", inputs=8, ranges={CURRENT: (0.02,)}, fastest_hz=200e3)


def ni9401(name="cDAQ1Mod4"):
    return Hardware(name, "NI 9401", "cDAQ1", counters=4)
