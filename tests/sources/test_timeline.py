"""Arrivals are played against a made-up clock, so that nothing here depends on the machine."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from acquisition.sessions.gaps import GapFinder
from acquisition.sessions.streams import Channel, Stream
from acquisition.sources.decoding.decoder import Rows
from acquisition.sources.decoding.timeline import ClockedTimeline, StampedTimeline
from acquisition.sources.device import Misconfigured

READ_EVERY_S = 0.02


def play(arrivals_s, rate_hz, steps=None, clocked=False, burst_s=None):
    """The times given to samples that arrive at `arrivals_s`, and the gaps that a session finds."""
    kind = {"nominal_hz": rate_hz} if clocked else {"stamped": True}
    stream = Stream(name="s", rate_hz=rate_hz, channels=(Channel(name="a"),), **kind)
    timeline = (ClockedTimeline if clocked else StampedTimeline)(stream, burst_s, burst_s or 1.0)
    timeline.restart(0.0)
    arrivals_s = np.maximum.accumulate(arrivals_s)
    steps = np.ones(len(arrivals_s), int) if steps is None else steps
    blocks, done = [], 0
    for now_s in np.arange(0, arrivals_s[-1] + 1, READ_EVERY_S):
        due = np.searchsorted(arrivals_s, now_s, "right")
        timeline.add(Rows(np.arange(done, due, dtype=float)[None], steps[done:due]), now_s)
        blocks += timeline.release(now_s)
        done = due
    finder = GapFinder([stream])
    for block in blocks:
        finder.add(block)
    assert np.array_equal(np.concatenate([b.values[0] for b in blocks]), np.arange(done))
    times_s = np.concatenate([stream.times_of(block) for block in blocks])
    assert len(times_s) == len(arrivals_s)
    assert (np.diff(times_s) >= 0).all()
    gaps = [(gap.start_s, gap.end_s) for gap in finder.gaps(times_s[-1]) if gap.start_s]
    return times_s, gaps


def taken(rate_hz, seconds):
    return 0.3 + np.arange(int(rate_hz * seconds)) / rate_hz


def batched(times_s, every_s, jitter_s=0.0):
    batches = np.ceil(times_s / every_s).astype(int)
    return batches * every_s + np.random.default_rng(0).uniform(0, jitter_s, 99_999)[batches]


@pytest.mark.parametrize("clocked", [False, True])
@pytest.mark.parametrize("rate_hz", [1, 50, 10_000])
@pytest.mark.parametrize(("every_s", "jitter_s"), [(0.016, 0.01), (0.2, 0.08), (1.0, 0.25)])
def test_batching_makes_no_gaps(clocked, rate_hz, every_s, jitter_s):
    true_s = taken(rate_hz, 20)
    true_s = true_s[true_s < 20]  # Whole batches only.
    times_s, gaps = play(batched(true_s, every_s, jitter_s), rate_hz, clocked=clocked)
    assert gaps == []
    assert np.abs(times_s - true_s).max() < jitter_s + 1 / rate_hz + 0.05


@pytest.mark.parametrize("true_hz", [40, 90, 99, 101, 130, 1000])
def test_stamps_follow_the_real_clock_at_any_true_rate(true_hz):
    true_s = taken(true_hz, 20)
    times_s, gaps = play(batched(true_s, 0.016, 0.01), 100)
    assert gaps == []
    assert np.abs(times_s - true_s)[true_s > 1].max() < 0.08


def test_a_sender_far_slower_than_stated_still_keeps_time():
    true_s = taken(20, 30)
    times_s, _gaps = play(true_s, 1000)
    assert np.abs(times_s - true_s)[true_s > 5].max() < 0.08


@pytest.mark.parametrize(("clocked", "silence_s"), [(False, 0.2), (False, 5), (True, 0.8)])
@pytest.mark.parametrize("rate_hz", [50, 3000])
def test_silence_is_a_gap_in_the_right_place(clocked, silence_s, rate_hz):
    true_s = taken(rate_hz, 15)
    true_s = true_s[(true_s < 5) | (true_s > 5 + silence_s)]
    times_s, gaps = play(batched(true_s, 0.016), rate_hz, clocked=clocked)
    assert gaps == [pytest.approx((5, 5 + silence_s), abs=0.06)]
    assert np.abs(times_s - true_s).max() < 0.06


@pytest.mark.parametrize("clocked", [False, True])
def test_a_stall_whose_backlog_trickles_in_is_no_gap(clocked):
    true_s = taken(1000, 12)
    arrivals_s = np.where(true_s > 5, np.maximum(true_s, 7 + (true_s - 5) / 5), true_s)
    times_s, gaps = play(arrivals_s, 1000, clocked=clocked)
    assert gaps == []
    assert np.abs(times_s - true_s).max() < 0.06


@pytest.mark.parametrize(("sending_s", "burst_s"), [(0, None), (0, 30), (3, 30)])
def test_a_burst_is_spread_over_the_time_before_it(sending_s, burst_s):
    numbers = np.delete(np.arange(1800), slice(900, 1200))  # The fourth burst is lost.
    true_s = 1 + (numbers + 1) / 10
    arrivals_s = 1 + (numbers // 300 + 1) * 30 + numbers % 300 / 300 * sending_s
    times_s, gaps = play(arrivals_s, 10, burst_s=burst_s)
    assert gaps == [pytest.approx((91 + sending_s, 121 + sending_s), abs=0.2)]
    assert np.abs(times_s - sending_s - true_s).max() < 0.1


@pytest.mark.parametrize("clocked", [False, True])
def test_lost_samples_do_not_move_their_neighbours(clocked):
    true_s = taken(100, 10)
    kept = np.delete(np.arange(1000), [333, 334, *range(480, 500)])
    whole_s, _gaps = play(batched(true_s, 0.5), 100, clocked=clocked)
    times_s, gaps = play(batched(true_s, 0.5)[kept], 100, np.diff(kept, prepend=-1), clocked)
    assert times_s == pytest.approx(whole_s[kept], abs=0.002)
    assert pytest.approx((whole_s[480], whole_s[500]), abs=0.002) in gaps


@pytest.mark.parametrize("clocked", [False, True])
def test_a_counter_that_starts_again_does_not_move_time(clocked):
    true_s, steps = taken(100, 5), np.ones(500, int)
    steps[250] = 3_000_000_000
    assert play(true_s, 100, steps, clocked)[0] == pytest.approx(true_s, abs=0.05)


def test_a_hardware_clock_is_even_whatever_the_delivery():
    times_s, _gaps = play(batched(taken(51_200.0 * 1.0001, 3), 0.1, 0.2), 51_200, clocked=True)
    assert np.diff(times_s) == pytest.approx(1 / 51_200)


@pytest.mark.parametrize("seed", range(3))
def test_a_crystal_keeps_its_rate_on_a_rough_link(seed):
    true_s = taken(1000.05, 30)
    delays_s = np.random.default_rng(seed).uniform(0, 0.1, 1600).repeat(20)[: len(true_s)]
    times_s, gaps = play(batched(true_s, 0.02) + delays_s, 1000, clocked=True)
    assert gaps == []
    assert np.diff(times_s) == pytest.approx(0.001, rel=2e-3)


@pytest.mark.parametrize("true_hz", [500, 950, 995, 1005, 1050])
def test_a_drifting_hardware_clock_is_followed_with_no_gap(true_hz):
    true_s = taken(true_hz, 20)
    times_s, gaps = play(batched(true_s, 0.016, 0.01), 1000, clocked=True)
    assert gaps == []
    assert np.abs(times_s - true_s).max() < 0.04
    assert np.diff(times_s[-5000:]) == pytest.approx(1 / true_hz, rel=1e-3)


@pytest.mark.parametrize("outage_s", [0.4, 3])
def test_a_late_delivery_just_before_an_outage_moves_nothing(outage_s):
    true_s = taken(1000, 10)
    true_s = true_s[(true_s < 5) | (true_s > 5 + outage_s)]
    arrivals_s = np.where((true_s > 4.97) & (true_s < 5), 5.11, batched(true_s, 0.016))
    times_s, gaps = play(arrivals_s, 1000, clocked=True)
    assert gaps == [pytest.approx((5, 5 + outage_s), abs=0.03)]
    assert np.abs(times_s - true_s).max() < 0.03


def test_a_hardware_clock_at_an_absurd_rate_is_named():
    with pytest.raises(Misconfigured, match=r"about (199\d|200\d).* not 100\b"):
        play(taken(2000, 10), 100, clocked=True)


@pytest.mark.parametrize("stated_hz", [20, 100, 170, 230, 400, 2000])
@pytest.mark.parametrize(("every_s", "jitter_s"), [(0.016, 0.01), (0.2, 0.03), (0.75, 0.0)])
def test_a_hardware_clock_far_from_its_stated_rate_is_right_at_once(stated_hz, every_s, jitter_s):
    true_s = taken(200, 8.7)
    times_s, gaps = play(batched(true_s, every_s, jitter_s), stated_hz, clocked=True)
    assert gaps == []
    assert np.abs(times_s - true_s).max() < 0.05


@pytest.mark.parametrize("stated_hz", [50, 200, 800])
def test_an_outage_or_a_backlog_at_the_start_is_not_taken_for_a_rate(stated_hz):
    true_s = taken(200, 6)
    kept_s = true_s[(true_s < 0.7) | (true_s > 1.5)]
    times_s, gaps = play(batched(kept_s, 0.016), stated_hz, clocked=True)
    assert gaps == [pytest.approx((0.7, 1.5), abs=0.05)]
    assert np.abs(times_s - kept_s).max() < 0.05
    times_s, gaps = play(np.maximum(true_s, 2 + true_s / 5), stated_hz, clocked=True)
    assert gaps == []
    assert np.abs(times_s - true_s).max() < 0.05


@given(
    st.lists(st.tuples(st.floats(0, 2), st.integers(1, 300)), min_size=1, max_size=12),
    st.sampled_from([0.1, 50, 5000]),
)
def test_stamps_never_go_back_nor_ahead_of_arrival(batches, rate_hz):
    pauses_s, counts = zip(*batches, strict=True)
    arrivals_s = np.repeat(np.cumsum(pauses_s), counts)
    times_s, _gaps = play(arrivals_s, rate_hz)
    assert 0 <= times_s[0] <= times_s[-1] <= arrivals_s[-1] + READ_EVERY_S + 1e-9
