"""Shaft speed from Hall pulses."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from acquisition.sources.device import Misconfigured
from acquisition.sources.ni.pulses import PulseRate
from tests.sources.ni.bench import channel, opened, run, sine, trace
from tests.sources.ni.stand_in import chassis, multifunction, ni9237, ni9401, tasks


@pytest.mark.parametrize("pulses_hz", [40 / 60, 4 * 40 / 60, 61.7, 1024 * 50.0])
@pytest.mark.parametrize("others", [(), ("Dev1/ai0",)], ids=["alone", "beside analog"])
def test_speed_is_right_to_a_thousandth_from_40_rpm_to_an_encoder(plug, pulses_hz, others):
    driver = plug(multifunction())
    driver.signals["Dev1/ctr0"] = lambda t: pulses_hz * t
    source = opened(driver, "Dev1/ctr0", *others, rate_hz=50)
    times_s, rates = trace(source, run(driver, source, 6), "Dev1/ctr0")
    assert source.streams[0].rate_hz == 50
    assert rates[times_s > 3.1] == pytest.approx(pulses_hz, rel=1e-3)


def test_hall_pulses_stop_and_speed_falls_to_zero_within_the_set_time(plug):
    driver = plug(multifunction())
    driver.signals["Dev1/ctr0"] = lambda t: 20 * (np.minimum(t, 2) + np.maximum(t - 4, 0))
    source = opened(driver, channel("Dev1/ctr0", stall_s=0.5), rate_hz=50)
    times_s, rates = trace(source, run(driver, source, 5), "Dev1/ctr0")

    assert np.diff(times_s) == pytest.approx(0.02)
    assert rates[(times_s > 1) & (times_s < 2.03)] == pytest.approx(20, rel=2e-3)
    assert (np.diff(rates[(times_s > 2.05) & (times_s < 2.49)]) < 0).all()
    assert set(rates[(times_s > 2.51) & (times_s < 4.09)]) == {0}
    assert rates[times_s > 4.11] == pytest.approx(20, rel=5e-3)


def test_a_shaft_at_rest_is_unknown_until_it_has_proved_stalled(plug):
    driver = plug(multifunction())
    source = opened(driver, "Dev1/ctr0", rate_hz=50)
    times_s, rates = trace(source, run(driver, source, 3), "Dev1/ctr0")
    assert times_s[0] < 1.2 and np.isnan(rates[times_s < 2]).all()
    assert set(rates[times_s > 2.02]) == {0}


def test_a_counter_leaves_the_analog_inputs_beside_it_unfiltered(plug):
    driver = plug(multifunction())
    driver.signals["Dev1/ai0"] = sine(24)
    source = opened(driver, "Dev1/ai0", "Dev1/ctr0", rate_hz=50)
    times_s, values = trace(source, run(driver, source, 1), "Dev1/ai0")
    assert values == pytest.approx(sine(24)(times_s), abs=1e-5)


@pytest.mark.parametrize(
    ("terminals", "clock"),
    [
        (["Dev1/ctr3"], "Dev1/ctr2"),
        ([f"Dev1/ctr{n}" for n in range(4)], "Dev1/ai"),
        (["cDAQ1Mod4/ctr0", "cDAQ1/_ctr3"], "cDAQ1/ctr2"),
        (["cDAQ1Mod4/ctr0", channel("cDAQ1Mod2/ai0", measure="bridge")], "cDAQ1/ai"),
    ],
)
def test_counters_find_a_clock_that_starts_after_them(plug, terminals, clock):
    driver = plug(multifunction(), chassis(), ni9237(), ni9401())
    driver.signals[terminals[0]] = lambda t: 33 * t
    source = opened(driver, *terminals, rate_hz=50)
    assert trace(source, run(driver, source, 1), terminals[0])[1][-1] == pytest.approx(33, 1e-3)
    assert driver.called("StartTask")[-1] == clock
    assert sum(len(stream.channels) for stream in source.streams) == len(terminals)


def test_a_counter_that_is_the_clock_drives_no_pin(plug):
    driver = plug(multifunction())
    opened(driver, "Dev1/ctr0")
    assert driver.job("Dev1/ctr3").wires[0].told[tasks.PULSE_OUTPUT] == ""


def test_counters_with_no_clock_left_are_refused(plug):
    driver = plug(chassis(), ni9401())
    with pytest.raises(Misconfigured, match="cDAQ1 has no clock left"):
        opened(driver, *(f"cDAQ1Mod4/ctr{n}" for n in range(4)))


def test_the_count_wraps_without_a_trace():
    counts = ((2**32 - 500 + 3 * np.arange(1000)) % 2**32).astype(np.uint32)
    stage = PulseRate(1000, 1, 0, 0.05, 1)
    rates = np.concatenate([stage.add(part[None])[0] for part in np.split(counts, [167])])
    assert counts[166] > counts[167]
    assert set(rates[2:]) == {3000}


def plain_rate(totals, at, gate, stall):
    """Pulses per sample, worked out from the whole history for one sample."""
    edges = [i for i in range(1, at + 1) if totals[i] != totals[i - 1]]
    waited = at - (edges[-1] if edges else 0)
    if waited >= stall:
        return 0.0
    timed = edges[-1:]
    for edge in reversed(edges[:-1]):
        if timed[-1] - timed[0] >= gate or timed[0] - edge >= stall:
            break
        timed.insert(0, edge)
    if len(timed) < 2:
        return 0.0 if timed and timed[0] >= stall else np.nan
    rate = (totals[timed[-1]] - totals[timed[0]]) / (timed[-1] - timed[0])
    return min(rate, 1 / waited) if waited else rate


@given(
    steps=st.lists(st.sampled_from([0] * 8 + [1, 1, 5]), min_size=1, max_size=120),
    cuts=st.lists(st.integers(0, 120), max_size=12),
    start=st.sampled_from([0, 2**32 - 7]),
    phase=st.integers(0, 2),
)
def test_speed_matches_a_plain_reckoning_however_it_is_read(steps, cuts, start, phase):
    totals = np.cumsum(steps)
    counts = ((start + totals) % 2**32).astype(np.uint32)
    stage = PulseRate(card_hz=1, factor=3, phase=phase, average_s=10, stall_s=7)
    rates = np.concatenate([stage.add(part[None])[0] for part in np.split(counts, sorted(cuts))])
    expected = [plain_rate(totals, at, 10, 7) for at in range(phase, len(steps), 3)]
    np.testing.assert_allclose(rates, expected)
