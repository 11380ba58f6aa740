"""Timing engines and slow modules."""

import numpy as np
import pytest
from nidaqmx import Task
from nidaqmx.stream_readers import AnalogMultiChannelReader

from acquisition.sources.device import Misconfigured
from resources.messages import UserError
from tests.sources.ni.bench import channel, opened, run, trace
from tests.sources.ni.stand_in import (
    chassis,
    ni9203,
    ni9211,
    ni9213,
    ni9219,
    ni9234,
    ni9237,
    ni9401,
    usb6009,
    usb6210,
)

SLOW = "cDAQ1Mod1/ai0"
CURRENT = channel("cDAQ1Mod3/ai0", measure="current")


def ramp(times_s):
    return times_s / 1000


def test_a_counter_runs_on_the_clock_of_its_own_source(plug):
    driver = plug(chassis(), ni9234(), ni9203(), ni9401())
    driver.signals["cDAQ1Mod4/ctr0"] = lambda t: 60 * t
    opened(driver, "cDAQ1Mod1/ai0", rate_hz=25600)
    source = opened(driver, CURRENT, "cDAQ1Mod4/ctr0", rate_hz=50)
    times_s, rates = trace(source, run(driver, source, 2), "cDAQ1Mod4/ctr0")
    assert rates[times_s > 0.5] == pytest.approx(60, rel=1e-3)
    assert times_s[-1] == pytest.approx(driver.now(), abs=0.03)


def test_a_fourth_analog_task_waits_for_a_free_timing_engine(plug):
    driver = plug(chassis(), *(ni9234(f"cDAQ1Mod{slot}") for slot in range(1, 5)))
    sources = [opened(driver, f"cDAQ1Mod{slot}/ai0", rate_hz=2048) for slot in (1, 2, 3)]
    with pytest.raises(UserError, match="another source of this rig"):
        opened(driver, "cDAQ1Mod4/ai0", rate_hz=2048)
    sources[1].close()
    assert run(driver, opened(driver, "cDAQ1Mod4/ai0", rate_hz=2048), 0.1)


def test_a_card_that_cannot_name_its_clock_still_times_its_counter(plug):
    driver = plug(usb6210("Dev1"), usb6009("Dev2"))
    driver.signals["Dev1/ctr0"] = lambda t: 60 * t
    source = opened(driver, "Dev1/ai0", "Dev1/ctr0", rate_hz=50)
    assert trace(source, run(driver, source, 1), "Dev1/ctr0")[1][-1] == pytest.approx(60, 1e-3)
    with pytest.raises(Misconfigured, match='no terminal "Dev2/ctr0" that a clock can time'):
        opened(driver, "Dev2/ctr0")


def test_the_stand_in_repeats_samples_as_the_chassis_manual_shows(plug):
    driver = plug(chassis(), ni9219())
    driver.signals[SLOW] = ramp
    values = np.zeros((1, 1000))
    with Task() as task:
        task.ai_channels.add_ai_voltage_chan(SLOW)
        task.timing.cfg_samp_clk_timing(1000)
        task.start()
        AnalogMultiChannelReader(task.in_stream).read_many_sample(values, 1000)
    assert np.unique(values, return_counts=True)[1].tolist() == [500, 500]


@pytest.mark.parametrize("slots", [1, 4])
@pytest.mark.parametrize(
    ("module", "count", "settings", "true_hz"),
    [
        (ni9211, 4, {"rate_hz": 1000}, 1 / 0.42),
        (ni9211, 1, {"rate_hz": 2}, 2),
        (ni9213, 16, {"rate_hz": 1000}, 1 / 0.01332),
        (ni9213, 16, {"rate_hz": 50}, 50),
        (ni9213, 16, {"rate_hz": 50, "high_resolution": True}, 1 / 0.99),
        (ni9219, 4, {"rate_hz": 1000}, 100),
        (ni9219, 1, {"rate_hz": 5}, 5),
    ],
)
def test_a_slow_module_is_stored_at_its_true_rate(plug, slots, module, count, settings, true_hz):
    driver = plug(chassis(slots=slots), module())
    driver.signals[SLOW] = ramp
    source = opened(driver, *(f"cDAQ1Mod1/ai{n}" for n in range(count)), **settings)
    times_s, values = trace(source, run(driver, source, 3), SLOW)
    assert source.streams[0].rate_hz == pytest.approx(true_hz)
    assert len(values) >= 2 * true_hz and (np.diff(values) > 0).all()
    assert values * 1000 == pytest.approx(times_s, abs=1.01 / true_hz)


@pytest.mark.parametrize(("rate_hz", "conversion_s"), [(2, 0.5), (5, 0.13), (50, 0.01)])
def test_a_slow_module_keeps_as_much_resolution_as_the_rate_allows(plug, rate_hz, conversion_s):
    driver = plug(chassis(), module := ni9219())
    opened(driver, SLOW, rate_hz=rate_hz)
    assert driver.job("cDAQ1/ai").scan_s(module) == conversion_s


@pytest.mark.parametrize("rate_hz", [50, 5000])
@pytest.mark.parametrize(
    "beside", [CURRENT, channel("cDAQ1Mod2/ai0", measure="bridge"), channel("cDAQ1Mod4/ctr0")]
)
def test_a_slow_module_neither_repeats_nor_slows_its_neighbours(plug, beside, rate_hz):
    driver = plug(chassis(), ni9211(), ni9237(), ni9203(), ni9401())
    driver.signals[SLOW] = ramp
    source = opened(driver, SLOW, beside, rate_hz=rate_hz)
    values = trace(source, run(driver, source, 3), SLOW)[1]
    slow_hz, other_hz = (stream.rate_hz for stream in source.streams)
    assert 0.9 / 0.21 < slow_hz < 1.000001 / 0.21 and other_hz == pytest.approx(rate_hz)
    assert len(values) > 11 and (np.diff(values) > 0).all()
