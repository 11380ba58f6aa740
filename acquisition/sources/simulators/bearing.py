"""A 6205 ball bearing on a motor's shaft, with an accelerometer on its housing."""

import math
import zlib

import numpy as np
from pydantic import Field

from acquisition.sessions.streams import Channel, Stream
from acquisition.sources.simulators.simulator import Simulator, SimulatorSettings, Wander, scatter
from configs.settings import validate
from configs.trial_schemes import Scheme
from resources.messages import _

FAULTS = ("inner", "outer", "ball")
DEFECTS_MM = (0.18, 0.36, 0.53)

_RATE_HZ = 12_000
_CHUNK = 600
_CHUNK_S = _CHUNK / _RATE_HZ
_FFT_SIZE = 1024  # A chunk, and room for its last impact to ring out.
_FREQUENCIES_HZ = np.fft.rfftfreq(_FFT_SIZE, 1 / _RATE_HZ)

_BALLS, _BALL_MM, _PITCH_MM = 9, 7.94, 39.04
_IMPACT_JITTER = 0.01  # Balls wander in the cage's pockets, by this share of their spacing.
_PRELOAD = 0.06  # The share of the peak load that a ball still bears outside the load zone.

# The housing's modes: frequency, damping ratio, and how strongly the sensor feels each.
_MODES = ((680, 0.06, 0.5), (1400, 0.04, 0.6), (2750, 0.035, 1.0), (3500, 0.03, 0.9))
_ORDERS = np.array([1, 2, 3, 4])  # Unbalance, misalignment and looseness.
_HUM_HZ = 100  # The motor's magnetic pull, at twice the mains frequency.
_SENSOR_NOISE_G = 0.012

# At 1800 rpm and 1 kN. The first two are forces, in units that the housing turns into g.
_IMPACT = 12.0
_ROUGHNESS = 0.14
_ORDERS_G = np.array([0.035, 0.02, 0.01, 0.005])


class BearingSettings(SimulatorSettings):
    rpm: float = Field(1800, ge=300, le=3600, title=_("Shaft speed (rpm)"))
    load_kn: float = Field(1.0, ge=0.1, le=5, title=_("Load (kN)"))
    defect_mm: float = Field(0.36, ge=0.05, le=1.5, title=_("Size of the defect (mm)"))
    bearing_id: int | None = Field(
        None,
        ge=0,
        title=_("Bearing number"),
        description=_("The same number is the same physical bearing."),
    )


def _as_planned(settings: BearingSettings, scheme: Scheme | None) -> BearingSettings:
    """With the speed, load and bearing of a planned run, so that its tags tell the truth."""
    grid = scheme.grid if scheme and not scheme.asks else {}
    planned = {key: values[0] for key, values in grid.items() if len(values) == 1}
    values = settings.model_dump() | {k: planned[k] for k in ("rpm", "load_kn") if k in planned}
    if (load := planned.get("load", "").lower()).endswith("kn"):
        values["load_kn"] = load.removesuffix("kn").strip()
    if name := planned.get("bearing_id"):
        values["bearing_id"] = int(name) if name.isdecimal() else zlib.crc32(name.encode())
    return validate(BearingSettings, values, _("The simulated bearing rig"))


class _Specimen:
    """One physical bearing in its housing: what stays the same from run to run."""

    def __init__(self, rng: np.random.Generator) -> None:
        self.modes = [
            (hz * scatter(rng, 0.12), damping * scatter(rng, 0.3), share * scatter(rng, 0.6))
            for hz, damping, share in _MODES
        ]
        self.roughness, self.sharpness = scatter(rng, 0.5), scatter(rng, 0.4)
        self.orders_g = _ORDERS_G * [scatter(rng, 0.7) for _order in _ORDERS]
        self.load_zone = 0.55 * scatter(rng, 0.25)  # Stribeck's ε, which clearance decides.
        self.outer_defect_turns = rng.uniform(-0.08, 0.08)  # From the middle of the load zone.
        rolling = 1 - rng.uniform(0, 0.008)  # The cage always runs a little late.
        ratio = _BALL_MM / _PITCH_MM
        self.cage_order = rolling * (1 - ratio) / 2
        self.impacts_per_turn = {
            "outer": _BALLS * self.cage_order,
            "inner": _BALLS * (1 - self.cage_order),
            "ball": rolling * (1 - ratio**2) / ratio,  # Each spin, it strikes both races.
        }

    def load_share(self, turns: float) -> float:
        """The load on a ball at this place, as a share of that in the middle of the load zone."""
        squeeze = 1 - (1 - math.cos(math.tau * turns)) / (2 * self.load_zone)
        return _PRELOAD + (1 - _PRELOAD) * max(squeeze, 0.0) ** 1.5

    def response(self, rng: np.random.Generator) -> np.ndarray:
        """From force to measured acceleration. It shifts a little each time it is mounted."""
        total = np.zeros(len(_FREQUENCIES_HZ), complex)
        for hz, damping, share in self.modes:
            ratio = _FREQUENCIES_HZ / (hz * scatter(rng, 0.015))
            total += share * 2j * damping * ratio / (1 - ratio**2 + 2j * damping * ratio)
        # The converter's anti-alias filter, and its delay.
        passed = np.exp(-((_FREQUENCIES_HZ / 5200) ** 16) - 2j * np.pi * _FREQUENCIES_HZ * 0.002)
        return total * passed * scatter(rng, 0.08)


class BearingSimulator(Simulator):
    settings_class = BearingSettings

    def __init__(self, settings: BearingSettings) -> None:
        vibration = Channel(name="vibration", unit="g")
        speed = Channel(name="shaft speed", unit="rpm")
        self.streams = [
            Stream(name="vibration", rate_hz=_RATE_HZ, channels=(vibration,), dtype="float32"),
            Stream(name="tachometer", rate_hz=1 / _CHUNK_S, channels=(speed,)),
        ]
        super().__init__(settings)
        rng, self._settings = self._rng, settings
        self._as_set_up = settings
        known = settings.bearing_id is not None
        self._specimen = _Specimen(np.random.default_rng(settings.bearing_id) if known else rng)
        self._response = self._specimen.response(rng)
        self._order_phases = rng.uniform(0, math.tau, (len(_ORDERS), 1))
        self._rpm = settings.rpm * scatter(rng, 0.003)
        self._speed_drift, self._spin_axis = Wander(rng, 0.0007, 1.5), Wander(rng, 0.7, 8.0)
        self._fault: str | None = None
        self._turns = self._next_impact_turns = rng.uniform(0, 100)
        self._time_s, self._impacts = 0.0, 0
        self._ringing_g = np.zeros(_FFT_SIZE)
        self._next_chunk()  # So that the housing is already ringing at time zero.

    def set_condition(self, scheme: Scheme | None, level: str | None) -> None:
        self._fault = level if level in FAULTS else None
        before, wanted = self._settings, _as_planned(self._as_set_up, scheme)
        if wanted.rpm != before.rpm:
            self._rpm *= wanted.rpm / before.rpm
        if wanted.bearing_id != before.bearing_id:
            self._specimen = _Specimen(np.random.default_rng(wanted.bearing_id))
            self._response = self._specimen.response(self._rng)
        self._settings = wanted

    def _next_chunk(self) -> list[np.ndarray]:
        rpm = self._rpm * (1 + self._speed_drift.advance(_CHUNK_S))
        shaft_hz, pace = rpm / 60, rpm / 1800
        times_s = np.arange(_CHUNK) / _RATE_HZ
        roughness = _ROUGHNESS * self._specimen.roughness * pace * self._settings.load_kn**0.25
        force = np.fft.rfft(self._rng.normal(0, roughness, _CHUNK), _FFT_SIZE)
        force += _IMPACT * pace * self._impact_spectrum(shaft_hz)
        ringing_g = np.fft.irfft(force * self._response)
        ringing_g[:-_CHUNK] += self._ringing_g[_CHUNK:]
        self._ringing_g = ringing_g

        angles = math.tau * np.outer(_ORDERS, self._turns + shaft_hz * times_s) + self._order_phases
        vibration_g = (
            ringing_g[:_CHUNK]
            + pace**2 * self._specimen.orders_g @ np.sin(angles)
            + 0.008 * np.sin(math.tau * _HUM_HZ * (self._time_s + times_s))
            + self._rng.normal(0, _SENSOR_NOISE_G, _CHUNK)
        )
        self._turns += shaft_hz * _CHUNK_S
        self._time_s += _CHUNK_S
        return [vibration_g[None].astype(np.float32), np.array([[self._rng.normal(rpm, 0.3)]])]

    def _impact_spectrum(self, shaft_hz: float) -> np.ndarray:
        """This chunk's impacts. As a spectrum, they can fall between samples."""
        end_turns = self._turns + shaft_hz * _CHUNK_S
        if self._fault is None:
            self._next_impact_turns = end_turns
            return np.zeros(len(_FREQUENCIES_HZ))
        spacing_turns = 1 / self._specimen.impacts_per_turn[self._fault]
        times_s, strengths = [], []
        while self._next_impact_turns < end_turns:
            times_s.append((self._next_impact_turns - self._turns) / shaft_hz)
            strengths.append(self._strength(self._next_impact_turns, spacing_turns))
            self._next_impact_turns += spacing_turns * self._rng.normal(1, _IMPACT_JITTER)
        delay = -2j * np.pi * _FREQUENCIES_HZ
        # A ball is gently unloaded as it enters the pit, and strikes the far edge halfway across.
        rolling_mm_s = math.pi * _PITCH_MM * shaft_hz / 2
        crossing_s = self._settings.defect_mm / 2 / rolling_mm_s
        shape = np.exp(delay * crossing_s) - 0.5 / (1 + 1j * _FREQUENCIES_HZ / 1000)
        return shape * (np.array(strengths) @ np.exp(np.outer(times_s, delay)))

    def _strength(self, turns: float, spacing_turns: float) -> float:
        """How hard a defect is struck depends on where it is, and its path to the sensor."""
        specimen = self._specimen
        self._impacts += 1
        if self._fault == "outer":
            place_turns, path = specimen.outer_defect_turns, 1.0
        elif self._fault == "inner":
            place_turns, path = turns, 0.8
        else:
            # A ball's axis of spin drifts, so that its defect often only grazes the races.
            aim = math.exp(-(self._spin_axis.advance(spacing_turns) ** 2) / 2)
            place_turns = turns * specimen.cage_order
            path = aim * (0.6 if self._impacts % 2 else 0.45)
        load_kn = self._settings.load_kn * specimen.load_share(place_turns)
        size = (self._settings.defect_mm / DEFECTS_MM[1]) ** 0.7
        return path * size * specimen.sharpness * math.sqrt(load_kn) * self._rng.lognormal(0, 0.15)
