"""Models that watch a real recorder from processes of their own."""

import csv
import json
import multiprocessing
import shutil
import subprocess

import psutil
import pytest

from acquisition.formats.importing import import_files
from acquisition.formats.options import ImportOptions
from acquisition.recording.headless import record_all
from acquisition.recording.messages import StartRun
from acquisition.sessions.session import Session
from acquisition.sessions.traces import Trace
from acquisition.sessions.verdicts import read_verdicts
from acquisition.sources.replay import replay_rig
from acquisition.sources.simulators.campaigns import simulate
from analysis.actions import diagnose, train
from analysis.live import DIAGNOSER
from analysis.live.now import diagnose_shown
from configs.rig import load_rig
from configs.trial import AttachedModel, Capture
from tests.analysis import rail
from tests.recording.rigs import rigwatch, start, unbroken_ramp_s, wait_for


def watched(rig, model, library, seconds=None, level=None, diagnoser=DIAGNOSER, **reactions):
    rig, warnings = rig.watched_by([AttachedModel(file=str(model), **reactions)]), []
    order = StartRun(library, seconds=seconds)
    runs = record_all(rig, order, level, warn=warnings.append, diagnoser=diagnoser)
    assert not [child for child in multiprocessing.active_children() if child.name == "model"]
    return runs, warnings


def equal_to_later(model, run):
    [stored], [later] = read_verdicts(run), diagnose(model, [run], review=False)
    keys = {"start_s", "end_s", "verdict", "best", "reason", "singular", "rule"}
    assert [w.model_dump(include=keys) for w in stored.windows] == [
        w.model_dump(include=keys) for w in later.windows
    ]
    return stored


def report_of(run):
    page = run.with_name("report.html")
    subprocess.run(rigwatch("report", run, "--out", page), check=True, capture_output=True)
    return page.read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def combine(tmp_path_factory):
    """A model, and a trial that it has not learnt, which ends in a stall."""
    folder = tmp_path_factory.mktemp("combine")
    unseen, *trials = simulate("combine-sim", folder / "trials")[:7]
    train("temporal-rules", trials, folder / "blockage.rigmodel")
    return folder / "blockage.rigmodel", unseen


@pytest.fixture(scope="module")
def rail_model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rail")
    captures = rail.captures(folder / "captures")
    train("open-set", captures, folder / "rail.rigmodel", "state", rail.QUICK)
    return folder / "rail.rigmodel"


def test_the_combine_warns_before_its_cylinder_stalls(combine, tmp_path):
    model, trial = combine
    [run], _warnings = watched(
        replay_rig(trial, speed=50), model, tmp_path, alarm_on=["Medium", "severe"]
    )
    session, stored = Session(run), equal_to_later(model, run)
    names = [channel.name for channel in session.metadata.streams[0].channels]
    stall_s = (session.read(0).values[names.index("cylinder speed")] < 100).argmax() / 50
    levels = {label.label: label for label in Session(trial).metadata.labels}
    first, *_others, last = session.metadata.alarms
    assert levels["normal"].end_s < first.start_s < last.start_s < stall_s - 2
    assert (first.text, last.text) == ("blockage says medium", "blockage says severe")
    assert (stored.name, stored.version) == ("blockage", 1)
    page = report_of(run)
    assert "blockage says severe" in page and stored.checksum[:12] in page


def test_a_verdict_starts_a_run_that_holds_the_seconds_before_it(combine, tmp_path):
    model, trial = combine
    capture = Capture(mode="verdict", seconds=4, pre_trigger_s=9.3, count=1)
    rig = replay_rig(trial, speed=50).model_copy(update={"capture": capture})
    [run], _warnings = watched(rig, model, tmp_path, record_on=["severe"])
    metadata = Session(run).metadata
    assert metadata.duration_s == pytest.approx(13.3, abs=0.2)
    assert metadata.markers[0].time_s == pytest.approx(9.3, abs=0.02)
    said = [window.verdict for window in equal_to_later(model, run).windows]
    assert said[0] != "severe" == said[-1]


def test_runs_that_follow_each_other_directly_each_get_their_own_verdicts(combine, tmp_path):
    model, trial = combine
    capture = Capture(mode="repeated", seconds=7.3, count=3)
    rig = replay_rig(trial, speed=20).model_copy(update={"capture": capture})
    runs, _warnings = watched(rig, model, tmp_path)
    for run in runs:
        [stored], [later] = read_verdicts(run), diagnose(model, [run], review=False)
        judged = [(w.end_s, w.verdict) for w in stored.windows if w.verdict != "skipped"]
        assert judged == [(w.end_s, w.verdict) for w in later.windows][: len(judged)]
    assert judged
    assert [sum(map(len, Session(run).blocks(stream=0))) for run in runs] == [365] * 3


def test_diagnose_now_judges_the_end_of_what_is_shown(combine):
    model, trial = combine
    session = Session(trial)
    streams, end_s = session.metadata.streams, session.metadata.duration_s
    held = [Trace.of(stream, session.read(index)) for index, stream in enumerate(streams)]
    early, late = (
        diagnose_shown(model, streams, held, s) for s in [(2, 8.5), (end_s - 9, end_s + 0.7)]
    )
    assert (early.verdict, len(early.windows)) == ("normal", 6)
    assert late.verdict == late.windows[-1].verdict == "severe"
    assert diagnose_shown(model, streams, held, (end_s + 5, end_s + 9)).verdict == "no-data"


def test_a_replayed_cwru_record_is_diagnosed(real_data, tmp_path):
    folder, sessions = real_data / "cwru", []
    with (folder / "manifest.csv").open() as file:
        rows = {row["file"]: row for row in csv.DictReader(file)}
    for name in ("97.mat", "105.mat", "130.mat", "107.mat"):
        row = rows[name]
        options = ImportOptions(rate_hz=12_000, channels=[row["channels"]])
        tags = {"fault": row["fault"], "rpm": row["rpm"]}
        sessions += import_files([folder / name], tmp_path / "cwru", options, tags).sessions
    quick = {"n_modes": 3, "alpha": 500, "epochs": 1, "max_windows": 48, "bearing": "6205"}
    train("bearing", sessions[:3], model := tmp_path / "cwru.rigmodel", "fault", quick)
    arguments = "--rig", sessions[3], "--speed", 10, "--model", model, "--tag", "rpm=1748"
    recording = start("record", *arguments, "--out", tmp_path / "runs", "--json")
    printed, commentary = recording.communicate()
    [run] = (tmp_path / "runs").glob("*/")
    stored = equal_to_later(model, run)
    assert json.loads(printed)["verdicts"][0]["checksum"] == stored.checksum
    assert {window.verdict for window in stored.windows} == {"inner"}
    assert "cwru: inner" in commentary and "BPFI" in stored.windows[0].reason
    assert stored.checksum[:12] in report_of(run)


def test_a_worn_plunger_shows_as_unknown(rail_model, tmp_path):
    rig = load_rig("rail-sim")
    [run], _warnings = watched(rig, rail_model, tmp_path, 2.5, rail.WORN, alarm_on=["unknown"])
    stored = equal_to_later(rail_model, run)
    assert {window.verdict for window in stored.windows} == {"unknown"}
    assert all(window.position for window in stored.windows)
    assert "rail says unknown" in report_of(run)
    described = subprocess.run(rigwatch("info", run), capture_output=True, encoding="utf-8").stdout
    assert "Live verdicts of rail, version 1" in described and "unknown" in described


@pytest.mark.parametrize(
    ("diagnoser", "told"),
    [
        (DIAGNOSER, "damaged"),
        ("tests.live.faulty:Crashing", "stopped unexpectedly"),
        ("tests.live.faulty:Hanging", None),
    ],
)
def test_a_model_that_fails_costs_no_sample(diagnoser, told, tmp_path, monkeypatch):
    (model := tmp_path / "bad.rigmodel").write_text("not a model")
    monkeypatch.setattr("acquisition.recording.station._UNHURRIED_VERDICTS_S", 60 if told else 0.2)
    [run], warnings = watched(
        load_rig("stress-sim"), model, tmp_path / "runs", 0.7, None, diagnoser
    )
    assert unbroken_ramp_s(run) == pytest.approx(0.7)
    [stored] = read_verdicts(run)
    assert [(w.verdict, w.start_s, w.end_s) for w in stored.windows] == [("skipped", 0, 0.7)]
    assert (told or "ended before") in stored.windows[0].reason
    assert not told or any(told in warning for warning in warnings)
    shutil.rmtree(run)


def test_a_killed_recorder_leaves_its_verdicts_and_no_process(rail_model, tmp_path):
    recording = start("record", "--rig", "rail-sim", "--model", rail_model, "--out", tmp_path)
    [file] = wait_for(lambda: [f for f in tmp_path.glob("*/verdicts.jsonl") if f.stat().st_size])
    children = psutil.Process(recording.pid).children(recursive=True)
    recording.kill()
    recording.communicate()
    wait_for(lambda: all(_has_ended(child) for child in children))
    with file.open("ab") as torn:
        torn.write(b'{"number": 0, "windows": [{"sta')
    assert children and read_verdicts(file.parent)[0].windows[0].verdict == "normal"


def _has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
