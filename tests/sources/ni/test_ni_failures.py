"""Overruns, unplugging, refusals and a missing driver."""

import pickle

import numpy as np
import pytest

from acquisition.sources.device import Misconfigured
from acquisition.sources.ni import NiSource
from resources.messages import UserError
from tests.sources.ni.bench import build, channel, clock_face, opened, run, trace
from tests.sources.ni.stand_in import (
    chassis,
    multifunction,
    ni9234,
    ni9237,
    without_driver,
)


def passing_failure(action, *arguments):
    with pytest.raises(UserError) as caught:
        action(*arguments)
    assert type(caught.value) is UserError
    return str(pickle.loads(pickle.dumps(caught.value)))


def test_nothing_is_lost_when_reading_hangs_for_five_seconds_at_full_rate(plug):
    driver = plug(chassis(), ni9234())
    driver.signals["cDAQ1Mod1/ai0"] = clock_face
    source = opened(driver, "cDAQ1Mod1/ai0", rate_hz=51200)
    blocks = run(driver, source, 0.2)
    driver.sleep(5)
    blocks += run(driver, source, 0.5)

    times_s, values = trace(source, blocks, "cDAQ1Mod1/ai0")
    assert times_s[-1] > 5.7 and np.diff(times_s).max() < 1.5 / 51200
    np.testing.assert_allclose(values * 10, times_s, atol=1 / 51200)


def test_an_overrun_is_a_gap_of_the_right_length(plug):
    driver = plug(multifunction())
    driver.signals["Dev1/ai0"] = clock_face
    source = opened(driver, "Dev1/ai0")
    blocks = run(driver, source, 1)
    driver.sleep(30)
    assert "some were lost" in passing_failure(source.read, 0)
    source.close()
    source.open(driver.now)
    blocks += run(driver, source, 1)

    times_s, values = trace(source, blocks, "Dev1/ai0")
    steps_s = np.diff(times_s)
    assert steps_s[steps_s > 0.0015] == pytest.approx([30], abs=0.01)
    assert values * 10 == pytest.approx(times_s, abs=0.0006)


@pytest.mark.parametrize(
    ("code", "words"),
    [(code, "some were lost") for code in (-200279, -200361, -200010)]
    + [(code, "unplugged") for code in (-200045, -201003, -88705, -88709, -50405)]
    + [(-50103, "another program"), (-200220, "terminal"), (-209999, "NI-DAQmx says")],
)
def test_a_failure_while_running_may_pass(plug, code, words):
    driver = plug(multifunction())
    source = opened(driver, "Dev1/ai0", "Dev1/ctr0")
    driver.break_tasks(code)
    message = passing_failure(source.read, 0)
    assert words in message and str(code) in message
    source.close()
    source.open(driver.now)
    assert run(driver, source, 0.2)


def test_usb_power_drops_and_the_chassis_comes_back(plug):
    driver = plug(chassis(), ni9237())
    driver.signals["cDAQ1Mod2/ai0"] = clock_face
    source = opened(driver, channel("cDAQ1Mod2/ai0", measure="bridge"), rate_hz=50)
    blocks = run(driver, source, 2)
    driver.unplug("cDAQ1")
    assert "unplugged" in passing_failure(source.read, 0)
    source.close()
    source.close()
    assert not driver.jobs
    assert "cDAQ1Mod2 is not connected" in passing_failure(source.open, driver.now)

    driver.sleep(10)
    driver.plug_in("cDAQ1")
    driver.fail_next["CreateAIBridgeChan"] = -200220  # The chassis is listed, but not yet ready.
    passing_failure(source.open, driver.now)
    source.open(driver.now)
    blocks += run(driver, source, 2)

    times_s, values = trace(source, blocks, "cDAQ1Mod2/ai0")
    steps_s = np.diff(times_s)
    assert steps_s[steps_s > 0.03] == pytest.approx([10 + 2 * 18 / 50], abs=0.05)
    assert values * 10 == pytest.approx(times_s, abs=0.0005)


def test_indexes_never_go_back_when_the_card_has_run_ahead(plug):
    driver = plug(multifunction(drift=0.05))
    source = opened(driver, "Dev1/ai0")
    before = run(driver, source, 5)[-1]
    source.open(driver.now)
    after = run(driver, source, 0.1)[0]
    assert after.first == before.first + len(before) + 1


def test_what_one_task_gave_is_kept_when_the_next_fails(plug):
    driver = plug(multifunction())
    source = opened(driver, "Dev1/ai0", "Dev1/ctr0")
    driver.break_tasks(-200361, "Dev1/ctr0")
    assert [block.stream for block in source.read(0)] == [0]
    assert "some were lost" in passing_failure(source.read, 0)


def test_a_card_held_by_another_program_is_named_so_and_taken_when_free(plug):
    card = multifunction(held=True)
    driver = plug(card)
    source = build("Dev1/ai0", rate_hz=51200)
    assert "held by another program" in passing_failure(source.open, driver.now)
    assert not driver.jobs
    card.held = False
    source.open(driver.now)
    assert run(driver, source, 0.1)


def test_two_sources_on_one_card_leave_the_first_running(plug):
    driver = plug(multifunction())
    first = opened(driver, "Dev1/ai0")
    assert "one source" in passing_failure(build("Dev1/ai1").open, driver.now)
    assert run(driver, first, 0.1)


def test_an_absent_card_is_awaited_and_those_present_are_named(plug):
    driver = plug(multifunction("Dev2"))
    message = passing_failure(build("Dev1/ai0").open, driver.now)
    assert "Dev1 is not connected" in message and "Connected: Dev2" in message


@pytest.mark.parametrize(
    ("wired", "rate_hz", "words"),
    [
        (channel("Dev1/ai1", name="oil", range_max=30), 1000, '"range_max" of oil'),
        (channel("Dev1/ai1", name="oil", measure="current"), 1000, '"shunt_ohm" of oil'),
        (channel("cDAQ1Mod1/ai0", name="a", measure="iepe", iepe_ma=4), 2048, '"iepe_ma" of a'),
        (channel("cDAQ1Mod2/ai0", measure="bridge", excitation_v=7), 50, '"excitation_v" of'),
        (channel("Dev1/ai1"), 200_000, '"rate_hz".*Maximum Value: 125000'),
        (channel("Dev1/ai16"), 1000, 'no terminal "Dev1/ai16".*Dev1/ai15'),
        (channel("cDAQ1Mod2/ai0"), 1000, 'cannot measure "voltage". Choose from: bridge'),
    ],
)
def test_a_bad_setting_is_named(plug, wired, rate_hz, words):
    driver = plug(multifunction(), chassis(), ni9234(), ni9237())
    source = build("Dev1/ai10", wired, rate_hz=rate_hz)
    with pytest.raises(Misconfigured, match=words):
        source.open(driver.now)
    assert not driver.jobs


@pytest.mark.parametrize("code", [-200077, -200220, -200559])
def test_bad_configuration_is_not_retried(plug, code):
    driver = plug(multifunction())
    source = build("Dev1/ai0")
    driver.fail_next["CreateAIVoltageChan"] = code
    with pytest.raises(Misconfigured, match=str(code)):
        source.open(driver.now)


def test_with_no_driver_the_rig_builds_and_the_message_is_clear():
    with without_driver():
        source = build("Dev1/ai0", "Dev1/ctr0", rate_hz=50)
        assert [stream.rate_hz for stream in source.streams] == [50, 50]
        for action in (lambda: source.open(float), NiSource.discover):
            with pytest.raises(Misconfigured, match="driver is not installed"):
                action()
        source.close()
