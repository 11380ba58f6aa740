"""Triggers, series, alarms and derived channels, through the real recorder."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from acquisition.recording import headless
from acquisition.recording.alarms import AlarmBoard
from acquisition.recording.messages import StartRun
from acquisition.recording.run_check import set_aside
from acquisition.sessions.session import Session
from acquisition.sessions.streams import Block, Channel, Stream
from acquisition.sources.replay import find_rig
from analysis import actions
from configs.rig import Rig, load_rig
from configs.trial import Alarm
from resources.messages import UserError
from tests.recording.rigs import scripted_rig

TIME_S = np.arange(3000) / 100


def record(tmp_path, signals, level=None, **settings):
    rig = scripted_rig(tmp_path / "script", {"t": TIME_S} | signals, **settings)
    return [Session(p) for p in headless.record_all(rig, StartRun(tmp_path / "runs"), level)]


def stretches(sessions):
    return [tuple(session.read(0).values[0, [0, -1]].round(2)) for session in sessions]


def pulses(*starts_s, length_s=0.5):
    return sum((start_s <= TIME_S) & (start_s + length_s > TIME_S) for start_s in starts_s) * 10.0


def test_a_timed_run_has_its_length(tmp_path):
    assert stretches(record(tmp_path, {}, capture={"mode": "timed", "seconds": 4})) == [(0, 3.99)]


def test_repeated_runs_keep_their_pauses_and_never_share_samples(tmp_path):
    capture = {"mode": "repeated", "seconds": 2, "count": 3, "pause_s": 1, "pre_trigger_s": 5}
    sessions = record(tmp_path, {}, "leak", capture=capture, speed=20)
    assert stretches(sessions) == [(0, 1.99), (2, 4.99), (5, 7.99)]
    assert [session.metadata.tags["capture"] for session in sessions] == ["1", "2", "3"]
    assert {(x.label, x.start_s, x.end_s) for x in sessions[2].metadata.labels} == {("leak", 0, 3)}


@pytest.mark.parametrize(("edge", "late_s"), [("rising", 0), ("falling", 0.5)])
def test_a_level_starts_runs_with_the_seconds_before_it(tmp_path, edge, late_s):
    capture = {"mode": "level", "channel": "p", "level": 5, "edge": edge}
    capture |= {"seconds": 2, "pre_trigger_s": 1.5}
    sessions = record(tmp_path, {"p": pulses(5, 6, 20)}, capture=capture, speed=20)
    expected = [(3.5 + late_s, 6.99 + late_s), (18.5 + late_s, 21.99 + late_s)]
    assert stretches(sessions) == [pytest.approx(stretch) for stretch in expected]
    assert [(m.time_s, m.text) for m in sessions[1].metadata.markers] == [(1.5, "trigger")]


def test_a_trigger_that_never_fires_says_that_nothing_was_recorded(tmp_path):
    with pytest.raises(UserError, match="Nothing was recorded"):
        record(tmp_path, {}, capture={"mode": "level", "channel": "t", "level": 99})


def test_alarms_are_stored_with_the_run_and_a_spike_raises_none(tmp_path):
    signal = pulses(2, length_s=0.02) + pulses(10, length_s=3) + 0.45 * pulses(13, length_s=2)
    alarm = {"channel": "p", "severity": "critical", "above": 5, "hysteresis": 1, "delay_s": 0.2}
    [session] = record(tmp_path, {"p": signal}, alarms=[alarm])
    [event] = session.metadata.alarms
    assert (event.severity, event.text) == ("critical", "p above 5")
    assert (event.start_s, event.end_s) == pytest.approx((10.2, 15))


def board(**alarm):
    stream = Stream(name="s", rate_hz=4, channels=(Channel(name="p"),))
    return AlarmBoard([Alarm(channel="p", **alarm)], [stream])


@given(
    values=st.lists(st.sampled_from([0, 0, 0, 4.5, 9, 9, -9, np.nan]), min_size=1, max_size=120),
    delay_s=st.sampled_from([0, 0.25, 0.5]),
    size=st.integers(1, 40),
)
def test_alarms_agree_with_a_sample_by_sample_rule(values, delay_s, size):
    expected, since_s = [], None
    for time_s, value in zip(np.arange(len(values)) / 4, values, strict=True):
        if not np.isnan(value):
            is_on = bool(expected) and expected[-1][1] is None
            switching = abs(value) <= 4 if is_on else abs(value) > 5
            since_s = (time_s if since_s is None else since_s) if switching else None
            if switching and time_s - since_s >= (1 if is_on else delay_s):
                expected[len(expected) - is_on :] = [
                    (expected[-1][0], since_s) if is_on else (time_s, None)
                ]
                since_s = None
    alarms = board(above=5, below=-5, hysteresis=1, delay_s=delay_s)
    whole = Block(0, np.array([values], float))
    for first in range(0, len(values), size):
        alarms.check(whole.part(first, first + size), is_recording=False)
    assert [(event.start_s, event.end_s) for event in alarms.events] == expected


@pytest.mark.parametrize("latch", [True, False])
def test_a_latched_alarm_stays_until_it_is_acknowledged(latch):
    alarms = board(above=5, latch=latch)
    alarms.check(Block(0, np.array([[9.0, *[0] * 8]])), is_recording=False)
    assert len(alarms.shown()) == latch
    alarms.acknowledge(3.0)
    assert not alarms.shown()
    assert alarms.events[0].acknowledged_s == 3


def test_an_alarm_for_runs_only_is_quiet_between_them():
    alarms = board(below=5, when="recording")
    alarms.check(Block(0, np.zeros((1, 4))), is_recording=False)
    assert not alarms.shown()
    alarms.check(Block(0, np.zeros((1, 4)), 4), is_recording=True)
    assert alarms.shown()[0].is_new


def test_calibration_derived_channels_and_clipping_reach_the_session(tmp_path):
    source = {"kind": "combine-sim", "seed": 1}
    plain = Session(headless.record(Rig(name="a", sources=[source]), StartRun(tmp_path, seconds=1)))
    changed = {"name": "reel speed", "unit": "1/s", "scale": 1 / 60, "tare": 0.1, "raw_max": 1}
    derived = [
        {
            "name": "power",
            "unit": "kW",
            "expression": "[cylinder torque] * [cylinder speed] / 9549",
        },
        {"name": "per km", "expression": "[power] / [travel speed]"},
    ]
    rig = Rig(name="b", sources=[source | {"channels": [changed]}], derived=derived)
    session = Session(headless.record(rig, StartRun(tmp_path, seconds=1)))
    raw, values = plain.read(0).values, session.read(0).values
    np.testing.assert_allclose(values[0], raw[0] / 60 - 0.1, rtol=1e-6)
    np.testing.assert_allclose(values[10], raw[5] * raw[6] / 9549, rtol=1e-6)
    # The slower channel's sample counts from its own time, or from its arrival just after.
    speeds = np.repeat(plain.read(1).values[0], 10)
    np.testing.assert_allclose(values[11, 9::10], (values[10] / speeds)[9::10], rtol=1e-6)
    assert session.metadata.channels[0].unit == "1/s"
    assert session.metadata.clipped["reel speed"] >= 45
    assert session.metadata.rig["sources"][0]["channels"] == [changed]


def test_mixed_rates_keep_their_own_clocks(tmp_path):
    folder = headless.record(load_rig("bearing-sim"), StartRun(tmp_path, seconds=1))
    session = Session(folder)
    rates_hz = [stream.rate_hz for stream in session.metadata.streams]
    assert len(set(rates_hz)) == 2
    assert [len(session.read(index)) for index in (0, 1)] == rates_hz


def test_a_skab_run_replays_into_the_same_samples(real_data, tmp_path):
    file = real_data / "skab" / "valve1" / "0.csv"
    session = Session(headless.record(find_rig(str(file), speed=1000), StartRun(tmp_path)))
    expected = np.loadtxt(file, delimiter=";", skiprows=1, usecols=range(1, 11)).T
    np.testing.assert_array_equal(session.read(0).values, expected)
    assert (session.metadata.origin, session.metadata.simulated) == ("replayed", False)


def test_replays_stay_with_their_original_and_repeated_runs_are_left_out(tmp_path):
    rng, sessions = np.random.default_rng(0), []
    for level in ("normal", "normal", "severe", "severe"):
        signal = rng.normal(10 * (level == "severe"), 1, 3000)
        rig = scripted_rig(tmp_path / "script", {"p": signal}, speed=1000)
        sessions += [headless.record(rig, StartRun(tmp_path / "runs"), level) for _ in "ab"]
    set_aside(sessions[0])
    evaluation = actions.evaluate("temporal-rules", sessions)
    assert len(evaluation.folds) == 4
    assert any("keep=no" in note for note in evaluation.notes)
