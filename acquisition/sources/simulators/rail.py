"""A common rail's pressure, from the balance of what is pumped in and what is injected or leaks."""

import math

import numpy as np
from pydantic import Field

from acquisition.sessions.streams import Channel, Stream
from acquisition.sources.simulators.simulator import Simulator, SimulatorSettings, scatter
from configs.trial_schemes import Scheme
from resources.messages import _

DELAYED, RAIL_LEAK, INJECTOR_LEAK = "delayed injection", "rail inlet leak", "injector inlet leak"
WORN_PLUNGER = "worn plunger"

_RATE_HZ = 1000
_OVERSAMPLING = 8
_STEP_MS = 1000 / _RATE_HZ / _OVERSAMPLING
_CHUNK_MS = 32  # About one engine cycle, over which the regulator averages.
_STEPS = round(_CHUNK_MS / _STEP_MS)
# A chunk, and room for its last event to end.
_EDGES_MS = np.arange(2 * _STEPS + 1) * _STEP_MS
_SETTLING_CHUNKS = 30

_PRESSURE_MPA = 185.0
_CYCLE_MS = 2 * 60_000 / 3800
# Diesel's bulk modulus at this pressure, over the volume of the rail, pipes and injectors.
_MPA_PER_MM3 = 3200 / (111_000 + 38_000 + 20_000)
_SEEPAGE_MM3_MS = 2.0

_INJECTION_MM3 = 220 + 25  # What is injected, and what the control valve returns to the tank.
_INJECTION_MS = 1.2
_PIPE_DAMPING = 0.12
# Injectors A to E: each one's share of the nominal quantity, and the note of its pipe.
_INJECTORS = ((1.01, 372.0), (0.99, 385.0), (1.0, 378.0), (1.015, 366.0), (0.985, 390.0))
_FAULTY_INJECTOR = 2

_PLUNGER_MM3 = math.pi / 4 * 8**2 * 12
_PLUNGER_EFFICIENCIES = (1.0, 0.99, 0.995)
_STROKES_PER_CYCLE = 4  # Three plungers, at two thirds of engine speed.
_PROPORTIONAL_MM3_MPA, _INTEGRAL_MM3_MPA = 4.5, 0.6

_DELAY_MS = 1.2
_RAIL_LEAK_MM3_MS, _INJECTOR_LEAK_MM3_MS = 17.0, 7.0  # As through holes of 0.22 and 0.14 mm.
_LOOSENING_MS = 1000  # A leak opens and closes gradually.
_STARVED_SHARE = 0.18  # Of the injection, when the injector's own inlet leaks.
_BLOW_BY_SHARE = 0.3  # Of a worn plunger's delivery.

_SENSOR_NOISE_MPA = 0.15
_TAPS = np.arange(-32, 33)
_ANTI_ALIAS = np.sinc(2 * 0.42 / _OVERSAMPLING * _TAPS) * np.hamming(len(_TAPS))
_ANTI_ALIAS /= _ANTI_ALIAS.sum()


class RailSettings(SimulatorSettings):
    variation: float = Field(
        1.0,
        ge=0,
        le=3,
        title=_("Variation"),
        description=_("Scales every limit of run-to-run variation."),
    )
    at_limit: bool = Field(
        False,
        title=_("At the limit"),
        description=_("Everything that varies lies on its upper or lower limit."),
    )


class RailSimulator(Simulator):
    settings_class = RailSettings

    def __init__(self, settings: RailSettings) -> None:
        pressure = Channel(name="rail pressure", unit="MPa")
        self.streams = [Stream(name="rail", rate_hz=_RATE_HZ, channels=(pressure,))]
        super().__init__(settings)
        self._settings = settings
        self._cycle_ms = _CYCLE_MS * self._vary(0.004)
        self._set_mpa = _PRESSURE_MPA * self._vary(0.004)
        self._mpa_per_mm3 = _MPA_PER_MM3 * self._vary(0.03)  # Warm fuel is softer.
        self._injection_mm3 = _INJECTION_MM3 * self._vary(0.02)
        self._seepage_mm3_ms = _SEEPAGE_MM3_MS * self._vary(0.2)
        self._pipe_damping = _PIPE_DAMPING * self._vary(0.1)
        self._fault_size, self._sensor_gain = self._vary(0.15), self._vary(0.003)
        self._state: str | None = None

        self._cycles = self._rng.uniform(0, len(_PLUNGER_EFFICIENCIES))
        self._inflow_mm3 = np.zeros(2 * _STEPS)
        self._recent_mpa = np.full(len(_TAPS) - 1, self._set_mpa)
        self._leak_mm3_ms = self._stroke_mm3 = self._integral_mm3 = 0.0
        self._settled = False

    def set_condition(self, scheme: Scheme | None, level: str | None) -> None:
        self._state = level

    def _vary(self, limit: float) -> float:
        limit *= self._settings.variation
        factor = scatter(self._rng, limit)
        return 1 + math.copysign(limit, factor - 1) if self._settings.at_limit else factor

    def _fault(self, state: str) -> float:
        """The size of a fault, which is about 1 when it is present and otherwise 0."""
        return self._fault_size if self._state == state else 0.0

    def _next_chunk(self) -> list[np.ndarray]:
        if not self._settled:
            self._settle()
        sensed_mpa = np.convolve(self._advance(), _ANTI_ALIAS, "valid")[::_OVERSAMPLING]
        return [self._rng.normal(self._sensor_gain * sensed_mpa, _SENSOR_NOISE_MPA)[None]]

    def _settle(self) -> None:
        """Done at the first read, so that a capture begins steady in whichever state was set."""
        self._leak_mm3_ms = self._full_leak_mm3_ms()
        cycle_mm3 = len(_INJECTORS) * self._injection_mm3 + self._leak_mm3_ms * self._cycle_ms
        self._stroke_mm3 = self._integral_mm3 = cycle_mm3 / _STROKES_PER_CYCLE
        for _chunk in range(_SETTLING_CHUNKS):
            self._advance()
        self._settled = True

    def _full_leak_mm3_ms(self) -> float:
        return (
            self._seepage_mm3_ms
            + _RAIL_LEAK_MM3_MS * self._fault(RAIL_LEAK)
            + _INJECTOR_LEAK_MM3_MS * self._fault(INJECTOR_LEAK)
        )

    def _advance(self) -> np.ndarray:
        """The true pressure over one more chunk, after the history that the sensor needs."""
        start_mpa = self._recent_mpa[-1]
        orifice_flow = math.sqrt(start_mpa / _PRESSURE_MPA)
        for injector, start_ms in self._events(len(_INJECTORS)):
            self._inflow_mm3 -= orifice_flow * self._inject(injector % len(_INJECTORS), start_ms)
        for stroke, start_ms in self._events(_STROKES_PER_CYCLE):
            self._inflow_mm3 += self._pump(stroke % len(_PLUNGER_EFFICIENCIES), start_ms)
        loosening = _CHUNK_MS / _LOOSENING_MS
        self._leak_mm3_ms += (self._full_leak_mm3_ms() - self._leak_mm3_ms) * loosening
        leaked_mm3 = orifice_flow * self._leak_mm3_ms * _STEP_MS
        gained_mm3 = np.cumsum(self._inflow_mm3[:_STEPS] - leaked_mm3)
        pressure_mpa = start_mpa + self._mpa_per_mm3 * gained_mm3
        self._inflow_mm3 = np.concatenate([self._inflow_mm3[_STEPS:], np.zeros(_STEPS)])
        self._cycles += _CHUNK_MS / self._cycle_ms

        error_mpa = self._set_mpa - pressure_mpa.mean()
        self._integral_mm3 += _INTEGRAL_MM3_MPA * error_mpa
        self._stroke_mm3 = self._integral_mm3 + _PROPORTIONAL_MM3_MPA * error_mpa
        pressure_mpa = np.concatenate([self._recent_mpa, pressure_mpa])
        self._recent_mpa = pressure_mpa[_STEPS:]
        return pressure_mpa

    def _events(self, per_cycle: int) -> list[tuple[int, float]]:
        """The number and the time of each evenly spaced event that begins in this chunk."""
        first = math.ceil(self._cycles * per_cycle)
        stop = math.ceil((self._cycles + _CHUNK_MS / self._cycle_ms) * per_cycle)
        return [(n, (n / per_cycle - self._cycles) * self._cycle_ms) for n in range(first, stop)]

    def _inject(self, injector: int, start_ms: float) -> np.ndarray:
        """What one injection draws from the rail in each step, as the wave in its pipe dies out."""
        share, pipe_hz = _INJECTORS[injector]
        if injector == _FAULTY_INJECTOR:
            start_ms += _DELAY_MS * self._fault(DELAYED)
            share *= 1 - _STARVED_SHARE * self._fault(INJECTOR_LEAK)
        damping = self._pipe_damping
        pole = math.tau * pipe_hz / 1000 * complex(-damping, math.sqrt(1 - damping**2))
        # The pipe is a resonator. Its response to a square pulse is that to two opposite ramps.
        since_ms = np.maximum(_EDGES_MS - start_ms - [[0], [_INJECTION_MS]], 0)
        ringing = (np.exp(pole * since_ms) - 1) * pole.conjugate() / pole
        opening, closing = since_ms + ringing.imag / pole.imag
        volume_mm3 = share * self._injection_mm3 * self._rng.normal(1, 0.004)
        return volume_mm3 * np.diff(opening - closing) / _INJECTION_MS

    def _pump(self, plunger: int, start_ms: float) -> np.ndarray:
        """What one stroke delivers in each step. A part-filled plunger delivers late."""
        volume_mm3 = self._stroke_mm3 * _PLUNGER_EFFICIENCIES[plunger] * self._rng.normal(1, 0.004)
        if plunger == 0:
            volume_mm3 *= 1 - _BLOW_BY_SHARE * self._fault(WORN_PLUNGER)
        rise_ms = self._cycle_ms / _STROKES_PER_CYCLE * len(_PLUNGER_EFFICIENCIES) / 2
        cam = np.pi * np.clip((_EDGES_MS - start_ms) / rise_ms, 0, 1)
        unswept_mm3 = _PLUNGER_MM3 * (1 + np.cos(cam)) / 2
        return -np.diff(np.minimum(unswept_mm3, volume_mm3))
