"""A combine harvester in wheat, as its speed, torque and GPS sensors report it."""

import numpy as np

from acquisition.sessions.streams import Channel, Stream
from acquisition.sources.simulators.combine_driver import Driver
from acquisition.sources.simulators.combine_machine import SHAFTS, STEP_S, Machine
from acquisition.sources.simulators.simulator import Simulator, SimulatorSettings, scatter
from configs.trial_schemes import Scheme

_STEPS_PER_FIX = 10
_CHUNK_S = _STEPS_PER_FIX * STEP_S
_COUNTER_LAG_S = 0.2  # Speed comes from pulses, counted over some time.
_SLOWEST_COUNTED = 0.03  # Of nominal speed. Below it the counter times out and reads zero.
_GPS_NOISE_KMH = 0.05

# The mean time between mishaps on one channel.
_SPIKE_EVERY_S = 60.0
_SHORT_DROPOUT_EVERY_S = 90.0
_LONG_DROPOUT_EVERY_S = 2000.0


class CombineSimulator(Simulator):
    def __init__(self, settings: SimulatorSettings) -> None:
        channels, scales = [], []
        for design in SHAFTS:
            channels.append(Channel(name=f"{design.name} speed", unit="rpm"))
            scales.append(design.nominal_rpm)
            if design.has_torque_sensor:
                channels.append(Channel(name=f"{design.name} torque", unit="N·m"))
                scales.append(design.belt_limit_nm)
        travel = Channel(name="travel speed", unit="km/h")
        self.streams = [
            Stream(name="combine", rate_hz=1 / STEP_S, channels=tuple(channels)),
            Stream(name="GPS", rate_hz=1 / _CHUNK_S, channels=(travel,)),
        ]
        super().__init__(settings)
        self._driver, self._machine = Driver(self._rng), Machine(self._rng)
        self._counted = [shaft.speed for shaft in self._machine.shafts]
        is_torque = np.array([channel.unit != "rpm" for channel in channels])
        self._sensors = _Sensors(self._rng, np.array(scales), is_torque)

    @property
    def stalled_for_s(self) -> float:
        return self._machine.stalled_for_s

    def set_condition(self, scheme: Scheme | None, level: str | None) -> None:
        self._driver.instruct(scheme, level)

    def _next_chunk(self) -> list[np.ndarray]:
        travel_kmh = abs(self._machine.travel_kmh + self._rng.normal(0, _GPS_NOISE_KMH))
        controls = self._driver.drive(_CHUNK_S, self.stalled_for_s, self._machine.is_labouring)
        rows = []
        for _step in range(_STEPS_PER_FIX):
            self._machine.advance(controls)
            rows.append(self._sense())
        return [self._sensors.spoil(np.array(rows).T), np.array([[travel_kmh]])]

    def _sense(self) -> list[float]:
        """What perfect wiring would deliver, in the order of the channels."""
        row = []
        for index, shaft in enumerate(self._machine.shafts):
            self._counted[index] += (shaft.speed - self._counted[index]) * STEP_S / _COUNTER_LAG_S
            speed = self._counted[index]
            row.append(speed * shaft.design.nominal_rpm if speed > _SLOWEST_COUNTED else 0.0)
            if shaft.design.has_torque_sensor:
                row.append(shaft.torque_nm)
        return row


class _Sensors:
    """Calibration error, noise, spikes and dropouts, on a machine that shakes in the dust."""

    def __init__(self, rng: np.random.Generator, scales: np.ndarray, is_torque: np.ndarray) -> None:
        self._rng, self._is_torque = rng, is_torque
        # Strain gauges drift between calibrations; speeds differ only as pulleys wear.
        self._gains = np.array([[scatter(rng, 0.04 if torque else 0.004)] for torque in is_torque])
        self._added_noise = np.where(is_torque, 0.008 * scales, 0.0)[:, None]
        self._relative_noise = np.where(is_torque, 0.0, 0.002)[:, None]
        self._samples_to_drop = np.zeros(len(scales), int)

    def spoil(self, true: np.ndarray) -> np.ndarray:
        rng, count = self._rng, true.shape[1]
        noise = self._added_noise + self._relative_noise * true
        values = self._gains * true + noise * rng.standard_normal(true.shape)
        for channel in self._struck(_SPIKE_EVERY_S):
            size = rng.uniform(0.3, 0.7) if self._is_torque[channel] else rng.uniform(0.03, 0.08)
            values[channel, rng.integers(count)] *= 1 + rng.choice([-1, 1]) * size
        for channel in self._struck(_SHORT_DROPOUT_EVERY_S):
            start = rng.integers(count)
            values[channel, start : start + rng.integers(1, 5)] = np.nan
        for channel in self._struck(_LONG_DROPOUT_EVERY_S):
            self._samples_to_drop[channel] = rng.uniform(0.8, 3.0) / STEP_S
        values[np.arange(count) < self._samples_to_drop[:, None]] = np.nan
        self._samples_to_drop = np.maximum(self._samples_to_drop - count, 0)
        return values

    def _struck(self, every_s: float) -> np.ndarray:
        """The channels that a mishap befalls in this chunk."""
        return np.flatnonzero(self._rng.random(len(self._gains)) < _CHUNK_S / every_s)
