"""The heaviest load that the recorder is built for, with a channel that proves any loss."""

import numpy as np

from acquisition.sessions.streams import Channel, Stream
from acquisition.sources.simulators.simulator import Simulator, SimulatorSettings

RATE_HZ = 51_200
RAMP_PERIOD = 2**24  # float32 holds every whole number below this.
_SENSORS = 31
_CHUNK = 1024  # Divides the one-second table of tones.
_NOISE_SAMPLES = 16 * _CHUNK
_SPIKES_PER_S = 1.0  # On all sensors together.


class StressSimulator(Simulator):
    """Adds slices of two tables, so that nearly all of a stress test's cost is the recorder's."""

    def __init__(self, settings: SimulatorSettings) -> None:
        sensors = [Channel(name=f"vibration {n:02d}", unit="g") for n in range(1, _SENSORS + 1)]
        channels = (Channel(name="ramp"), *sensors)
        self.streams = [Stream(name="stress", rate_hz=RATE_HZ, channels=channels, dtype="float32")]
        super().__init__(settings)
        self._first = 0
        self._levels_g = self._rng.uniform(0.3, 1.5, (_SENSORS, 1)).astype(np.float32)
        self._tones_g = self._levels_g * self._gearbox_tones()
        noise = self._rng.standard_normal((_SENSORS, _NOISE_SAMPLES), np.float32)
        self._noise_g = 0.15 * self._levels_g * noise

    def _gearbox_tones(self) -> np.ndarray:
        """One second of shaft orders and gear mesh. Whole hertz make it loop without a seam."""
        spectrum = np.zeros((_SENSORS, RATE_HZ // 2 + 1), np.complex64)
        for row in spectrum:
            shaft_hz, teeth = self._rng.integers(12, 50), self._rng.integers(17, 60)
            lines_hz = shaft_hz * np.array([1, 2, 3, teeth - 1, teeth, teeth + 1, 2 * teeth])
            phases = np.exp(2j * np.pi * self._rng.random(len(lines_hz)))
            row[lines_hz] = phases * [0.6, 0.25, 0.1, 0.08, 0.3, 0.08, 0.1]
            # A neighbouring machine, a hertz or two faster, beats against the shaft.
            row[shaft_hz + self._rng.integers(1, 3)] = 0.15
        return np.fft.irfft(spectrum / 2, norm="forward")

    def _next_chunk(self) -> list[np.ndarray]:
        values = np.empty((1 + _SENSORS, _CHUNK), np.float32)
        values[0] = np.arange(self._first, self._first + _CHUNK) % RAMP_PERIOD
        tone, noise = self._first % RATE_HZ, self._rng.integers(_NOISE_SAMPLES - _CHUNK)
        np.add(
            self._tones_g[:, tone : tone + _CHUNK],
            self._noise_g[:, noise : noise + _CHUNK],
            out=values[1:],
        )
        if self._rng.random() < _SPIKES_PER_S * _CHUNK / RATE_HZ:
            sensor, sample = self._rng.integers([_SENSORS, _CHUNK])
            values[1 + sensor, sample] += self._rng.choice([-6, 6]) * self._levels_g[sensor, 0]
        self._first += _CHUNK
        return [values]
