"""Each kind of input, at the right value, rate and time."""

import numpy as np
import pytest
from nidaqmx import constants

from tests.sources.ni.bench import build, channel, clock_face, opened, run, sine, trace
from tests.sources.ni.stand_in import chassis, multifunction, ni9203, ni9234, ni9237, tasks

TORQUE = channel("cDAQ1Mod2/ai0", measure="bridge")


def test_voltages_keep_their_channels_and_their_times(plug):
    driver = plug(multifunction())
    driver.signals = {"Dev1/ai3": clock_face, "Dev1/ai0": lambda t: -2.5}
    driver.sleep(7)
    source = opened(driver, "Dev1/ai3", "Dev1/ai0")
    blocks = run(driver, source, 3)

    times_s, values = trace(source, blocks, "Dev1/ai3")
    assert len(times_s) > 3000
    assert np.diff(times_s) == pytest.approx(0.001)
    assert values * 10 == pytest.approx(times_s, abs=0.0005)
    assert set(trace(source, blocks, "Dev1/ai0")[1]) == {-2.5}
    assert len(driver.jobs) == 1


def test_modules_share_one_task_and_read_in_their_raw_units(plug):
    driver = plug(chassis(), ni9234(), ni9237(), ni9203())
    readings = {"cDAQ1Mod1/ai0": 0.1, "cDAQ1Mod3/ai0": 0.012, "cDAQ1Mod2/ai0": 1.5}
    driver.signals = {name: lambda t, value=value: value for name, value in readings.items()}
    source = opened(
        driver,
        channel("cDAQ1Mod1/ai0", measure="iepe", sensitivity_mv=100),
        channel("cDAQ1Mod3/ai0", measure="current"),
        TORQUE,
        "cDAQ1Mod1/ai1",
        rate_hz=25600,
    )
    blocks = run(driver, source, 0.2)

    assert [source.raw_unit(name) for name in readings] == ["V", "mA", "mV/V"]
    means = [trace(source, blocks, name)[1].mean() for name in readings]
    assert means == pytest.approx([0.1, 12.0, 1.5], rel=1e-5)
    iepe, current, bridge, voltage = (wire.told for wire in driver.job("cDAQ1/ai").wires)
    assert (iepe["excitation"], iepe["mv_per_g"]) == (0.002, 1000)
    assert iepe[tasks.COUPLING] == constants.Coupling.AC.value
    assert voltage[tasks.COUPLING] == constants.Coupling.DC.value
    assert current["low"] < 0.004 and current["high"] >= 0.02
    assert bridge["units"] == constants.BridgeUnits.MILLIVOLTS_PER_VOLT.value


def test_settings_given_as_text_reach_the_card(plug):
    driver = plug(multifunction(), chassis(), ni9237())
    opened(
        driver,
        channel("Dev1/ai0", wiring="rse", range_max="0.5"),
        channel("Dev1/ai1", measure="current", shunt_ohm="250"),
        channel("Dev1/ctr1", pulse_input="PFI3", edge="falling", debounce_us="50"),
        TORQUE | {"bridge": "half", "excitation_v": "10", "external_excitation": "true"},
        shared_start="software",
    )
    voltage, current = (wire.told for wire in driver.job("Dev1/ai").wires)
    assert (voltage["low"], voltage["high"]) == (-0.5, 0.5)
    assert voltage["wiring"] == constants.TerminalConfiguration.RSE.value
    assert current["ohm"] == 250
    assert driver.job("Dev1/ctr1").wires[0].told == {
        "edge": constants.Edge.FALLING.value,
        tasks.PULSE_INPUT: "/Dev1/PFI3",
        tasks.DEBOUNCE_S: 50e-6,
        tasks.DEBOUNCE_ON: True,
    }
    bridge = driver.job("cDAQ1/ai").wires[0].told
    assert bridge["bridge"] == constants.BridgeConfiguration.HALF_BRIDGE.value
    assert bridge["source"] == constants.ExcitationSource.EXTERNAL.value
    assert bridge["excitation"] == 10


def test_limits_are_those_of_the_range_that_the_card_took(plug):
    plug(multifunction(), chassis(), ni9234(), ni9203())
    source = build(
        channel("Dev1/ai0", range_max=3),
        "Dev1/ctr0",
        "cDAQ1Mod1/ai0",
        channel("cDAQ1Mod3/ai0", measure="current"),
    )
    assert source.raw_limits("Dev1/ai0") == pytest.approx((-4.995, 4.995))
    assert source.raw_limits("cDAQ1Mod1/ai0") == pytest.approx((-4.995, 4.995))
    assert source.raw_limits("cDAQ1Mod3/ai0") == pytest.approx((-19.98, 19.98))
    assert source.raw_limits("Dev1/ctr0") is None


@pytest.mark.parametrize(
    ("module", "wired", "asked_hz", "true_hz"),
    [
        (ni9234, "cDAQ1Mod1/ai0", 25000, 25600),
        (ni9234, "cDAQ1Mod1/ai0", 30000, 51200),
        (ni9234, "cDAQ1Mod1/ai0", 51200 / 31, 51200 / 31),
        (ni9234, "cDAQ1Mod1/ai0", 1000, 51200 / 17 / 3),
        (ni9234, "cDAQ1Mod1/ai0", 50, 50),
        (ni9234, "cDAQ1Mod1/ai0", 1, 1),
        (ni9237, TORQUE, 50, 50),
        (ni9237, TORQUE, 1000, 1000),
        (multifunction, "Dev1/ai0", 51200, 20e6 / 390),
    ],
)
def test_the_true_rate_is_found_without_reserving_the_card(plug, module, wired, asked_hz, true_hz):
    driver = plug(chassis(), module())
    source = build(wired, rate_hz=asked_hz)
    assert source.streams[0].rate_hz == pytest.approx(true_hz, rel=1e-12)
    assert not driver.called("reserve") and not driver.jobs

    source.open(driver.now)
    (job,) = driver.jobs.values()
    assert job.rate_hz / true_hz == pytest.approx(round(job.rate_hz / true_hz), rel=1e-12)


@pytest.mark.parametrize("tells_slowest", [True, False])
@pytest.mark.parametrize(("decimate", "true_hz"), [(False, 1000), (True, 100)])
def test_100_hz_is_asked_for_and_the_card_runs_at_1000(plug, tells_slowest, decimate, true_hz):
    driver = plug(multifunction(largest_divisor=20_000, tells_slowest=tells_slowest))
    driver.signals["Dev1/ai0"] = sine(7)
    source = opened(driver, "Dev1/ai0", rate_hz=100, decimate=decimate)
    times_s, values = trace(source, run(driver, source, 2), "Dev1/ai0")
    assert source.streams[0].rate_hz == true_hz
    assert values == pytest.approx(sine(7)(times_s), abs=1e-3)


def test_a_card_that_comes_late_at_another_rate_is_read_and_asks_to_be_built_anew(plug):
    driver = plug(chassis(), ni9234())
    driver.unplug("cDAQ1")
    source = build("cDAQ1Mod1/ai0", rate_hz=25000)
    assert source.streams[0].rate_hz == 25000

    driver.plug_in("cDAQ1")
    driver.signals["cDAQ1Mod1/ai0"] = sine(7)
    source.open(driver.now)
    times_s, values = trace(source, run(driver, source, 2), "cDAQ1Mod1/ai0")
    assert np.diff(times_s) == pytest.approx(1 / 25600)
    assert values == pytest.approx(sine(7)(times_s), abs=1e-3)
    assert source.has_other_rate
    source.close()
    assert opened(driver, "cDAQ1Mod1/ai0", rate_hz=25000).streams[0].rate_hz == 25600


def test_a_slow_bridge_has_its_amplitude_and_phase_and_no_alias(plug):
    driver = plug(chassis(), ni9237())
    wanted, hum = sine(12, 2.0), sine(47, 5.0)  # Unfiltered, the hum would show at 3 Hz.
    driver.signals["cDAQ1Mod2/ai0"] = lambda t: 1 + wanted(t) + hum(t)
    driver.sleep(3.2105)  # Between two recorded samples.
    source = opened(driver, TORQUE, rate_hz=50)
    times_s, values = trace(source, run(driver, source, 3), "cDAQ1Mod2/ai0")
    assert values == pytest.approx(1 + wanted(times_s), abs=1e-3)
    assert driver.now() - times_s[-1] == pytest.approx(18 / 50, abs=0.021)


def test_clipping_shows_through_the_filter(plug):
    driver = plug(chassis(), ni9237())
    driver.signals["cDAQ1Mod2/ai0"] = lambda t: (
        40.0 * (abs(t - 1) < 0.001) - 40 * (abs(t - 2) < 1e-3)
    )
    source = opened(driver, TORQUE, rate_hz=50)
    times_s, values = trace(source, run(driver, source, 3), "cDAQ1Mod2/ai0")
    low, high = source.raw_limits("cDAQ1Mod2/ai0")
    assert times_s[values.astype(float) >= high] == pytest.approx([1.0])
    assert times_s[values.astype(float) <= low] == pytest.approx([2.0])


def test_a_long_filter_sends_missing_values_while_it_fills(plug):
    driver = plug(chassis(), ni9237())
    driver.signals["cDAQ1Mod2/ai0"] = lambda t: 2.0
    source = opened(driver, TORQUE, rate_hz=5)
    periods = [run(driver, source, 1.5) for _ in range(6)]
    assert all(periods)
    times_s, values = trace(source, [b for blocks in periods for b in blocks], "cDAQ1Mod2/ai0")
    assert np.isnan(values[times_s < 3.5]).all()
    assert values[times_s > 3.7] == pytest.approx(2.0)


@pytest.mark.parametrize("packed", [True, False])
def test_samples_that_come_with_a_timeout_are_kept(plug, packed):
    driver = plug(multifunction())
    driver.most_per_read, driver.packs_short_reads = 37, packed
    driver.signals = {"Dev1/ai0": clock_face, "Dev1/ai1": lambda t: -clock_face(t)}
    driver.signals["Dev1/ctr0"] = lambda t: 100 * t + 0.05
    source = opened(driver, "Dev1/ai0", "Dev1/ai1", "Dev1/ctr0")
    blocks = run(driver, source, 1)

    times_s, values = trace(source, blocks, "Dev1/ai1")
    assert len(values) > 500 and np.diff(times_s) == pytest.approx(0.001)
    assert values * -10 == pytest.approx(times_s, abs=1e-5)
    assert trace(source, blocks, "Dev1/ai0")[1] == pytest.approx(-values)
    assert trace(source, blocks, "Dev1/ctr0")[1] == pytest.approx(100)


def test_a_read_waits_briefly_even_on_a_slow_card(plug):
    driver = plug(multifunction())
    source = opened(driver, "Dev1/ai0", rate_hz=0.5)
    source.read(0)
    before_s = driver.now()
    assert source.read(0) == []
    assert driver.now() - before_s == pytest.approx(0.1)


def test_a_card_simulated_by_the_driver_says_so(plug):
    plug(multifunction("Dev1"), multifunction("Dev2", simulated=True))
    assert not build("Dev1/ai0").simulated
    assert build("Dev2/ai0").simulated
