import numpy as np
import pytest
from scipy import signal

from acquisition.sources.simulators.rail import RailSettings, RailSimulator
from configs.rig import load_rig

CYCLE_HZ = 3800 / 60 / 2  # A four-stroke engine.
INJECTION_HZ, STROKE_HZ = 5 * CYCLE_HZ, 4 * CYCLE_HZ
PUMP_TURN_HZ = STROKE_HZ / 3
STATES = load_rig("rail-sim").levels


def capture(state, seed=0, **settings):
    source = RailSimulator(RailSettings(seed=seed, **settings))
    source.set_condition(None, state)
    return source.read(1)[0].values[0]


def amplitude_mpa(pressure_mpa, at_hz):
    hz, power = signal.periodogram(pressure_mpa, 1000, "flattop", scaling="spectrum")
    return np.sqrt(2 * power[np.abs(hz - at_hz) < 2].max())


@pytest.mark.parametrize("state", STATES)
def test_the_regulator_holds_185_mpa_from_the_first_sample(state):
    for seed in range(5):
        pressure_mpa = capture(state, seed)
        assert pressure_mpa.mean() == pytest.approx(185, abs=1.5)
        assert pressure_mpa[:95].mean() == pytest.approx(pressure_mpa.mean(), abs=0.6)
        assert 0.02 < np.ptp(pressure_mpa) / 185 < (0.05 if state == "normal" else 0.06)


def test_injections_make_the_strongest_ripple():
    hz, power = signal.periodogram(capture("normal"), 1000, "hann")
    assert hz[power.argmax()] == pytest.approx(INJECTION_HZ, abs=1.5)


@pytest.mark.parametrize(
    ("state", "present_hz", "absent_hz"),
    [
        ("delayed injection", CYCLE_HZ, PUMP_TURN_HZ),
        ("injector inlet leak", CYCLE_HZ, PUMP_TURN_HZ),
        ("worn plunger", PUMP_TURN_HZ, CYCLE_HZ),
    ],
)
def test_one_bad_part_shows_once_in_its_own_cycle(state, present_hz, absent_hz):
    faulty, normal = capture(state), capture("normal")
    assert amplitude_mpa(faulty, present_hz) > 4 * amplitude_mpa(normal, present_hz)
    assert amplitude_mpa(faulty, absent_hz) < 0.1


def test_a_rail_leak_changes_the_pump_strokes_but_not_the_injections():
    leaking, normal = capture("rail inlet leak"), capture("normal")
    stroke, injection = (
        amplitude_mpa(leaking, hz) / amplitude_mpa(normal, hz) for hz in (STROKE_HZ, INJECTION_HZ)
    )
    assert abs(stroke - 1) > 0.2
    assert injection == pytest.approx(1, abs=0.03)


def test_pressure_sags_and_recovers_when_a_leak_opens():
    source = RailSimulator(RailSettings(seed=0, variation=0))
    source.read(1)
    source.set_condition(None, "rail inlet leak")
    seconds_mpa = source.read(7)[0].values.reshape(6, -1).mean(axis=1)
    assert 175 < seconds_mpa[0] < 183
    assert seconds_mpa[-1] == pytest.approx(185, abs=0.3)


def test_variation_scales_the_spread_between_runs():
    def offsets_mpa(**settings):
        return np.array([capture("normal", seed, **settings).mean() - 185 for seed in range(10)])

    usual_mpa = offsets_mpa()
    assert np.abs(offsets_mpa(variation=0)).max() < 0.05 < usual_mpa.std()
    assert offsets_mpa(variation=1.5) == pytest.approx(1.5 * usual_mpa, abs=0.1)
    limit_mpa = 185 * (0.004 + 0.003)  # The set point's, and the sensor's.
    beyond_mpa = offsets_mpa(variation=1.5, at_limit=True)
    assert np.abs(beyond_mpa).max() == pytest.approx(1.5 * limit_mpa, rel=0.05)
