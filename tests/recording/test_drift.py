"""Drifting clocks under the real recorder, on simulated time."""

import numpy as np
import pytest
from nptdms import TdmsFile

from acquisition.formats import open_recording
from acquisition.formats.export import ExportOptions
from acquisition.formats.export.exporting import export_session
from acquisition.recording.messages import RunEnded
from acquisition.recording.run_check import check_run
from acquisition.sessions.session import Session, load_metadata
from tests.recording.drifting import FACE_S, DriftingRig, Sender, apart_s, audit, tone, tone_error

NAMES = ["card", "sender"]


def assert_whole(session, zero_s, outages=0):
    audits = [audit(session, zero_s, name) for name in NAMES]
    for one in audits:
        assert len(one.missed_s) == len(one.gaps_s) == outages
        assert np.array(one.gaps_s) == pytest.approx(np.array(one.missed_s), abs=0.05)
        assert one.worst_s < 0.05
    assert apart_s(audits) < 0.05


def last_run(rig):
    return [event for event in rig.events if isinstance(event, RunEnded)][-1].run


@pytest.mark.parametrize("drift", [50e-6, -5e-3, 0.05, -0.05])
def test_runs_are_whole_and_aligned_on_opening_and_hours_later(tmp_path, drift):
    sender = Sender("sender", -drift)
    with DriftingRig(tmp_path, [sender], drift, capture={"pre_trigger_s": 2}) as rig:
        first, zero_s = rig.record(5, every_s=0.04)
        assert_whole(first, zero_s)
        assert max(tone_error(first, name) for name in NAMES) < 5e-3
        rig.wait(7200, every_s=120)
        rig.wait(3, every_s=0.04)
        later, zero_s = rig.record(3, every_s=0.04)
    assert later.metadata.duration_s == pytest.approx(5, abs=0.01)
    assert_whole(later, zero_s)
    assert max(tone_error(later, name) for name in NAMES) < 2e-4
    rates_hz = [stream.rate_hz for stream in load_metadata(later.path).streams]
    assert rates_hz == pytest.approx([200 * (1 - drift), 200 * (1 + drift)], rel=2e-4)


@pytest.mark.parametrize(
    ("stated_hz", "true_hz", "seconds"),
    [(100, 198, 18), (400, 202, 8), (100, 1000, 3), (2000, 200, 3), (200, 170, 3)],
)
def test_a_rate_far_from_the_stated_one_is_true_from_the_start(
    tmp_path, stated_hz, true_hz, seconds
):
    drift = true_hz / stated_hz - 1
    sender = Sender("sender", drift, stated_hz, batch_s=10 / stated_hz)
    with DriftingRig(tmp_path, [sender], drift, stated_hz) as rig:
        session, zero_s = rig.record(seconds)
    assert_whole(session, zero_s)
    assert session.metadata.duration_s == pytest.approx(seconds, abs=0.01)
    for stream, note in zip(session.metadata.streams, session.metadata.notes, strict=True):
        assert (stream.rate_hz, stream.nominal_hz) == pytest.approx((true_hz,) * 2, rel=6e-3)
        assert f"not at the {stated_hz} Hz" in note
    assert max(tone_error(session, name) for name in NAMES) < 6e-3


@pytest.mark.parametrize("stated_hz", [0.05, 0.5, 1])
def test_a_slow_sender_is_waited_for_until_its_rate_shows(tmp_path, stated_hz):
    with DriftingRig(tmp_path, [Sender("sender", 0.5 / stated_hz - 1, stated_hz)]) as rig:
        found = audit(*rig.record(15, every_s=0.04), "sender")
    assert (len(found.times_s), found.gaps_s) == (8, []) and found.worst_s < 0.1


@pytest.mark.parametrize("outage_s", [0.15, 5])
def test_every_outage_of_a_fast_clock_is_a_gap_and_a_backlog_is_none(tmp_path, outage_s):
    sender = Sender("sender", 5e-3)
    with DriftingRig(tmp_path, [sender], 5e-3) as rig:
        rig.wait(600, every_s=20)
        rig.wait(2, every_s=0.04)
        sender.outages_s, sender.stalls_s = [(603, 603 + outage_s)], [(609.5, 610.3)]
        rig.start(9)
        rig.wait(1)
        rig.driver.unplug("Dev1")
        rig.wait(outage_s, every_s=0.05)
        rig.driver.plug_in("Dev1")
        assert_whole(*rig.finish(), outages=1)


def test_a_capture_whose_sender_stops_early_has_a_gap_that_the_check_names(tmp_path):
    with DriftingRig(tmp_path, [Sender("sender", 0, outages_s=[(2.3, 99)])]) as rig:
        rig.wait(2)
        session, zero_s = rig.record(1)
    assert audit(session, zero_s, "sender").gaps_s == [pytest.approx((0.3, 1), abs=0.02)]
    assert check_run(last_run(rig)).doubts == [
        "Long gaps: sender time (0.7 s), sender tone (0.7 s)."
    ]


def test_triggers_alarms_and_formulas_go_by_the_true_time(tmp_path):
    settings = {
        "capture": {"mode": "level", "channel": "card time", "level": 5}
        | {"pre_trigger_s": 1, "seconds": 2, "count": 1},
        "alarms": [{"channel": "sender time", "above": 5.5}],
        "derived": [{"name": "apart", "expression": "[card time] - [sender time]"}],
    }
    with DriftingRig(tmp_path, [Sender("sender", -0.01, rate_hz=100)], 0.01, **settings) as rig:
        rig.wait(1200, every_s=20)
        rig.wait(3, every_s=0.04)
        rig.start(None)
        session, zero_s = rig.finish()
    assert zero_s == pytest.approx(1204, abs=0.02)
    assert zero_s + session.metadata.alarms[0].start_s == pytest.approx(1205.5, abs=0.03)
    assert np.abs(session.read(1).values[2]).max() < 0.05


def test_a_card_that_returns_at_another_rate_goes_on_and_disturbs_nothing(tmp_path):
    with DriftingRig(tmp_path, [Sender("sender", 0)], 0.0) as rig:
        rig.start(4)
        rig.wait(1)
        rig.driver.unplug("Dev1")
        rig.wait(0.5)
        rig.driver.hardware["Dev1"].timebase_hz = 750  # The nearest that it gives is 250 Hz.
        rig.driver.plug_in("Dev1")
        session, zero_s = rig.finish()
        assert rig.feed.is_outdated
        assert list(rig.feed.links_for(rig.feed.opened.rig)) == [0]
    card, sender = (audit(session, zero_s, name) for name in NAMES)
    assert (len(card.gaps_s), sender.gaps_s, sender.missed_s) == (1, [], [])
    assert card.worst_s < 0.005 and card.times_s[-1] > 3.99
    assert max(tone_error(session, "card", span_s) for span_s in [(0, 0.9), (2.5, 4)]) < 2e-3
    # No even clock fits both rates, so an export gives each sample's own time.
    options = ExportOptions(channels=["card time"])
    export_session(session.path, tmp_path / "card.csv", options)
    rows = np.genfromtxt(tmp_path / "card.csv", delimiter=",", usecols=(0, 1), encoding="utf-8")
    times_s, faces_s = rows.T
    assert np.nanmax(np.abs(times_s - faces_s)) < 0.005


def test_a_sender_whose_rate_changes_is_followed_with_no_gap(tmp_path):
    sender = Sender("sender", 0)
    with DriftingRig(tmp_path, [sender]) as rig:
        rig.start(20)
        rig.wait(6)
        sender.change_drift(-0.03)
        session, zero_s = rig.finish()
    found = audit(session, zero_s, "sender")
    assert (found.gaps_s, found.missed_s) == ([], []) and found.worst_s < 0.05
    assert tone_error(session, "sender", (15, 20)) < 3e-3


@pytest.fixture(scope="module")
def fast_run(tmp_path_factory):
    with DriftingRig(tmp_path_factory.mktemp("runs"), [], 0.05) as rig:
        rig.start(12)
        for _second in range(11):
            rig.wait(1, every_s=0.05)
            rig.station.run._writer.sync()  # It goes by real time.
        return rig.finish()[0]


def test_other_tdms_readers_get_the_true_rate(fast_run):
    channel = TdmsFile.read(fast_run.path / "samples-0001.tdms")["Dev1"]["card time"]
    assert 1 / channel.properties["wf_increment"] == pytest.approx(210, rel=2e-3)
    assert channel.time_track() == pytest.approx(channel[:] % FACE_S, abs=0.03)


def test_a_run_that_was_cut_short_keeps_its_clock(fast_run, tmp_path):
    folder = fast_run.path.copy(tmp_path / "cut")
    samples = folder / "samples-0001.tdms"
    samples.write_bytes(samples.read_bytes()[: samples.stat().st_size * 3 // 4])
    session = Session(folder)
    assert session.recovered and 5 < session.metadata.duration_s < 11
    assert audit(session, 0, "card").worst_s < 0.03
    assert session.metadata.streams[0].rate_hz == pytest.approx(210, rel=3e-3)


@pytest.mark.parametrize("suffix", [".csv", ".tdms", ".mat"])
def test_an_export_has_every_sample_on_an_even_clock(fast_run, tmp_path, suffix):
    export_session(fast_run.path, tmp_path / f"run{suffix}")
    exported = open_recording(tmp_path / f"run{suffix}")
    (stream,) = exported.metadata.streams
    assert not stream.stamped and stream.rate_hz == pytest.approx(210, rel=2e-3)
    assert np.array_equal(exported.read(0).values.astype("f4"), fast_run.read(0).values)


def test_an_export_at_one_rate_follows_each_change_of_the_clock(fast_run, tmp_path):
    export_session(fast_run.path, tmp_path / "run.tdms", ExportOptions(rate_hz=400))
    exported, stored = open_recording(tmp_path / "run.tdms").read(0), fast_run.read(0)
    times_s = np.arange(len(exported)) / 400
    true_s = np.interp(times_s, fast_run.metadata.streams[0].times_of(stored), stored.values[0])
    assert exported.values[1, 60:-60] == pytest.approx(tone(true_s)[60:-60], abs=0.01)
