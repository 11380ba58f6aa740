import numpy as np
import pytest
from scipy import signal, stats

from acquisition.sources.simulators.bearing import BearingSettings, BearingSimulator

# The 6205's catalogue values, in multiples of shaft speed.
BPFO, BPFI, TWICE_BSF, FTF = 3.585, 5.415, 4.713, 0.398


def record(level, seed=0, **settings):
    source = BearingSimulator(BearingSettings(seed=seed, **settings))
    source.set_condition(None, level)
    vibration, speed = source.read(4)
    return vibration.values[0], speed.values.mean()


def envelope_spectrum(vibration_g, rpm):
    band = signal.butter(4, [2000, 4500], "bandpass", fs=12_000, output="sos")
    envelope = np.abs(signal.hilbert(signal.sosfilt(band, vibration_g)))
    hz, power = signal.welch(envelope, 12_000, nperseg=24_000)
    return hz / (rpm / 60), power


@pytest.mark.parametrize("rpm", [1200, 1800, 3000])
@pytest.mark.parametrize(
    ("level", "order"), [("outer", BPFO), ("inner", BPFI), ("ball", TWICE_BSF)]
)
def test_the_envelope_peaks_at_the_fault_frequency(level, order, rpm):
    vibration_g, measured_rpm = record(level, seed=rpm, rpm=rpm)
    assert measured_rpm == pytest.approx(rpm, rel=0.005)
    orders, power = envelope_spectrum(vibration_g, measured_rpm)
    searched = (orders > 2.5) & (orders < 6.8)
    assert orders[searched][power[searched].argmax()] == pytest.approx(order, rel=0.015)


@pytest.mark.parametrize(("level", "order"), [("inner", 1), ("ball", FTF)])
def test_a_moving_defect_is_modulated_as_it_passes_the_load_zone(level, order):
    orders, power = envelope_spectrum(*record(level))
    searched = (orders > 0.2) & (orders < 2.5)
    assert orders[searched][power[searched].argmax()] == pytest.approx(order, abs=0.02)


def test_a_healthy_bearing_shows_shaft_orders_and_no_impacts():
    vibration_g, rpm = record("normal")
    assert abs(stats.kurtosis(vibration_g)) < 0.5
    hz, power = signal.periodogram(vibration_g, 12_000)
    order = hz[power.argmax()] / (rpm / 60)
    assert order == pytest.approx(round(order), abs=0.02) and order < 5
    assert stats.kurtosis(record("outer")[0]) > 3


@pytest.mark.parametrize("change", [{"rpm": 2400}, {"load_kn": 2}, {"defect_mm": 0.53}])
def test_speed_load_and_defect_size_each_make_it_louder(change):
    assert record("outer", **change)[0].std() > 1.1 * record("outer")[0].std()


def test_a_bearing_resembles_itself_more_than_another():
    def colour(seed, bearing_id):
        return np.log(signal.welch(record("outer", seed, bearing_id=bearing_id)[0])[1])

    remounted = np.std(colour(1, 7) - colour(2, 7))
    assert remounted > 0
    assert all(np.std(colour(1, 7) - colour(1, other)) > 1.5 * remounted for other in (8, 9, 10))
