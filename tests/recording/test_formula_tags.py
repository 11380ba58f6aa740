"""Formulas read the run's tags: live, on the disk, and after a tag is edited."""

import numpy as np
import pytest
from nptdms import TdmsFile

from acquisition.recording.headless import record
from acquisition.recording.messages import OpenRig, RigOpened, SetCondition, StartRun, Status
from acquisition.recording.readiness import Grade, findings
from acquisition.recording.recorder import Recorder
from acquisition.sessions.library import edit_session
from acquisition.sessions.overview import Overview
from acquisition.sessions.recalculation import recalculated, tag_problems
from acquisition.sessions.session import Session, load_metadata, sample_files
from configs.rig import load_rig
from tests.recording.rigs import scripted_rig

FEED_RATE = next(d for d in load_rig("example-combine").derived if d.name == "feed rate")
NO_DEFAULT = {"name": "feed rate", "expression": "[travel speed] / 3.6 * 2.5 * {crop_kg_m2}"}


def combine(folder, formula=FEED_RATE, speed=200, **settings):
    signals = {"travel speed": np.full(6000, 10.86)}
    derived = [formula, {"name": "twice", "expression": "2 * [feed rate]"}]
    return scripted_rig(folder, signals, speed=speed, derived=derived, **settings)


def feed_rates(session):
    values = np.hstack([block.values for block in Session(session).blocks()])
    np.testing.assert_allclose(values[2], 2 * values[1], rtol=1e-6)
    return values[1]


def test_the_plots_crop_mass_is_stored_and_an_edited_tag_is_followed(tmp_path):
    session = record(combine(tmp_path), StartRun(tmp_path, tags={"crop_kg_m2": "2.4"}, seconds=2))
    stored = TdmsFile.read(sample_files(session)[0])["s"]["feed rate"][:]
    assert stored == pytest.approx(np.full(200, 18.1))
    assert recalculated(load_metadata(session)) == []
    for tags, expected in [
        ({"crop_kg_m2": "1.2"}, 9.05),
        ({"crop_kg_m2": "2.4"}, 18.1),
        ({}, 10.935),
    ]:
        edit_session(session, tags=tags)
        assert feed_rates(session) == pytest.approx(expected, rel=1e-4)
        assert Overview(Session(session)).traces[0].high[1] == pytest.approx(expected, rel=1e-4)
    edit_session(session, tags={"crop_kg_m2": "heavy"})
    assert np.isnan(feed_rates(session)).all()
    assert 'not "heavy"' in tag_problems(load_metadata(session))[0]


def test_each_run_of_a_series_has_its_own_tags_from_its_first_sample(tmp_path):
    rig = combine(tmp_path, capture={"pre_trigger_s": 1, "pause_s": 1})
    series = (("a", {"crop_kg_m2": "2.4"}), ("b", {"crop_kg_m2": "1.2"}), ("c", {}))
    record(rig, StartRun(tmp_path, seconds=2, series=series))
    for name, expected in {"a": 18.1, "b": 9.05, "c": 10.935}.items():
        assert feed_rates(tmp_path / name) == pytest.approx(expected, rel=1e-4)


def test_live_values_use_the_next_runs_tags_or_say_what_is_lacking(tmp_path):
    latest = {}
    recorder = Recorder(lambda event: latest.update({type(event): event}))

    def has_value():
        channels = latest.get(Status, Status()).channels
        if channels and channels["travel speed"].alive and "lacking" not in latest:
            latest["lacking"] = findings(latest[RigOpened], latest[Status], None)
            recorder.submit(SetCondition(None, None, {"crop_kg_m2": "2.4"}))
        return bool(channels) and (channels["feed rate"].alive or latest[Status].ended)

    recorder.open(OpenRig(combine(tmp_path, NO_DEFAULT, speed=1)))
    recorder.serve(has_value)
    said = {found.subject: (found.grade, found.text) for found in latest["lacking"]}
    assert said["feed rate"] == said["twice"] == (Grade.CHECK, "The run has no tag crop_kg_m2.")
    assert latest[Status].channels["feed rate"].value == pytest.approx(18.1)


@pytest.mark.parametrize(
    ("numbers", "upgraded"),
    [("2.5 * 1.45", "2.5 * {crop_kg_m2 or 1.45}"), ("1.45 * 2.5", ""), ("2.5 * 1.45 / 2", "")],
)
def test_the_ready_made_feed_rate_of_format_1_is_upgraded(tmp_path, numbers, upgraded):
    (path := tmp_path / "old.toml").write_text(
        'format_version = 1\nname = "old"\nsources = [{kind = "combine-sim"}]\n'
        f'derived = [{{name = "q", unit = "kg/s", expression = "[v] / 3.6 * {numbers}"}}]'
    )
    assert load_rig(path).derived[0].expression == f"[v] / 3.6 * {upgraded or numbers}"
