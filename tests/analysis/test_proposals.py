import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from acquisition.formats.importing import import_files
from acquisition.formats.options import ImportOptions
from acquisition.sessions.library import edit_session, store_session
from acquisition.sessions.metadata import AlarmEvent, Marker, Metadata
from acquisition.sessions.session import Session
from acquisition.sessions.streams import Block, Channel, Stream
from acquisition.sources.simulators.campaigns import simulate
from analysis.actions import train
from analysis.feed_rate import FeedRateSettings, LevelFollower
from analysis.proposals import propose
from resources.messages import UserError


def store(library, values, unit="km/h", times_s=None, **more):
    channels = (Channel(name="travel speed", unit=unit),)
    stream = Stream(name="GPS", rate_hz=5, channels=channels, stamped=times_s is not None)
    metadata = Metadata(name="run", origin="recorded", streams=[stream], **more)
    return store_session(library, metadata, [Block(0, np.array([values], float), 0, times_s)])


def spans(path, source, stretch_s=None, **settings):
    proposed = propose([path], source, settings, stretch_s)
    assert not proposed.problems
    return [(label.label, label.start_s, label.end_s) for label in proposed.labels[path]]


def test_speeds_on_the_class_boundaries_give_one_label_each(tmp_path):
    noise = np.random.default_rng(0).normal(0, 0.05, 200)
    path = store(tmp_path, np.repeat([6, 8, 10, 11], 50) + noise)
    levels = [("normal", 0, 10), ("slight", 10, 20), ("medium", 20, 30), ("severe", 30, 40)]
    assert spans(path, "feed rate") == levels
    assert len(spans(path, "feed rate", hysteresis_percent=0, shortest_s=0)) > 20
    assert spans(path, "feed rate", (15, 25)) == [("slight", 15, 20), ("medium", 20, 25)]


def test_nothing_is_proposed_where_the_speed_is_missing_or_the_machine_stands(tmp_path):
    speeds = np.repeat([5, np.nan, 5, 5, 0], 10)
    times_s = np.arange(50) / 5 + np.repeat([0, 0, 0, 7, 7], 10)
    path = store(tmp_path, speeds, times_s=times_s)
    assert spans(path, "feed rate") == [("normal", 0, 2), ("normal", 4, 6), ("normal", 13, 15)]


def test_slowing_down_in_a_jam_is_not_proposed_as_milder(tmp_path):
    jam = AlarmEvent(channel="drum", severity="critical", text="stalled", start_s=8, end_s=20)
    path = store(tmp_path, np.repeat([11, 4, 5], 50), alarms=[jam])
    assert spans(path, "feed rate") == [("severe", 0, 8), ("normal", 20, 30)]


def test_the_unit_and_the_crop_tag_enter_the_feed_rate(tmp_path):
    path = store(tmp_path, [6 / 3.6] * 10, "m/s", tags={"crop_kg_m2": "2,05"})
    assert spans(path, "feed rate") == [("medium", 0, 2)]
    assert spans(path, "feed rate", crop_kg_m2=1.45) == [("normal", 0, 2)]
    [problem] = propose([store(tmp_path, [6] * 10, "V")], "feed rate", {}).problems
    assert "km/h" in problem


@given(st.lists(st.one_of(st.floats(0, 12), st.just(np.nan)), min_size=2, max_size=40))
def test_levels_equal_those_of_a_plain_state_machine_in_any_blocks(feeds):
    expected, level, limits = [], 0, [1.0, 1.34, 1.68]
    for feed in feeds:
        share = feed / 6
        while level < 3 and share > limits[level] + 0.04:
            level += 1
        while level > 0 and not share > limits[level - 1] - 0.04:
            level -= 1
        expected.append(level if share >= 0.1 else np.nan)
    follower = LevelFollower(FeedRateSettings())
    found = [follower.levels(part) for part in np.array_split(np.array(feeds), 2)]
    np.testing.assert_array_equal(np.concatenate(found), expected)


def test_markers(tmp_path):
    markers = [Marker(time_s=t, text=x) for t, x in [(1, "stone"), (5, "weeds"), (9.5, "stone")]]
    path = store(tmp_path, [5] * 50, markers=markers)
    assert spans(path, "markers") == [("stone", 1, 5), ("weeds", 5, 9.5), ("stone", 9.5, 10)]
    around = {"marker": "stone", "label": "exclude", "before_s": 2, "after_s": 1}
    assert spans(path, "markers", **around) == [("exclude", 0, 2), ("exclude", 7.5, 10)]


def test_a_column_is_named_or_refused(tmp_path):
    path = store(tmp_path, np.repeat([0, 2, np.nan, 1], 5))
    column = {"source": "column", "channel": "travel speed"}
    assert spans(path, **column) == [("0", 0, 1), ("2", 1, 2), ("1", 3, 4)]
    assert spans(path, **column, names="0 = ok；2=漏") == [("ok", 0, 1), ("漏", 1, 2)]
    [problem] = propose([store(tmp_path, np.arange(99))], "column", {"channel": "x"}).problems
    assert "not a column of classes" in problem


def test_skabs_anomaly_column_gives_each_row_its_class(real_data, tmp_path):
    file = sorted(real_data.glob("skab/valve1/*.csv"))[0]
    [path] = import_files([file], tmp_path, options=ImportOptions()).sessions
    session = Session(path)
    times_s = session.metadata.streams[0].times_of(session.read(0))
    table = np.genfromtxt(file, delimiter=";", names=True, usecols=["anomaly"])
    found = np.full(len(times_s), np.nan)
    for name, start_s, end_s in spans(path, "column", channel="anomaly"):
        found[(start_s <= times_s) & (times_s < end_s)] = ["normal", "anomaly"].index(name)
    np.testing.assert_array_equal(found, table["anomaly"])


def test_a_model_proposes_and_nothing_learns_from_proposals(tmp_path):
    paths, model = simulate("combine-sim", tmp_path / "library")[:4], tmp_path / "mine.rigmodel"
    train("temporal-rules", paths[:3], model)
    found = propose(paths, "model", {"model": str(model)}).labels
    assert {label.origin for label in found[paths[3]]} == {"model: mine"}
    assert {"normal", "severe"} <= {label.label for label in found[paths[3]]}
    for path in paths:
        edit_session(path, labels=[], proposals=found[path])
    with pytest.raises(UserError, match="label"):
        train("temporal-rules", paths, model)
