"""A recording stays one run, however it is exported, cut, imported or replayed."""

import json
import shutil

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from acquisition.campaigns.coverage import coverage
from acquisition.formats.export import WRITERS, ExportOptions
from acquisition.formats.export.exporting import export_session
from acquisition.formats.importing import import_files
from acquisition.formats.options import ImportOptions
from acquisition.recording.headless import record
from acquisition.recording.messages import StartRun
from acquisition.sessions.description import COPY_NAME
from acquisition.sessions.library import list_sessions, read_entry, store_session
from acquisition.sessions.metadata import Metadata
from acquisition.sessions.origins import runs_of
from acquisition.sessions.streams import Block, Channel, Stream
from acquisition.sources.replay import replay_rig
from analysis.actions import evaluate, train
from analysis.advice import shortcomings
from analysis.assessment import assess
from analysis.engines.bearing.training_set import TrainingSet
from analysis.model_store import read_card
from analysis.shelf import learnt_by
from analysis.study import Study
from resources.messages import UserError
from resources.progress import SILENT
from tests.analysis import rail
from tests.analysis.test_copies import write_log

RULES = "temporal-rules"


@pytest.fixture(autouse=True)
def another_computer(tmp_path, monkeypatch):
    """Call it to forget what this one has exported."""
    monkeypatch.setenv("RIGWATCH_HOME", str(tmp_path / "home"))
    return lambda: shutil.rmtree(tmp_path / "home")


def recorded(library, values, **tags):
    channels = tuple(Channel(name=f"torque {k}", unit="N·m") for k in range(len(values)))
    streams = [Stream(name="card", rate_hz=50, channels=channels)]
    metadata = Metadata(name="run", origin="recorded", streams=streams, tags=tags)
    return store_session(library, metadata, [Block(0, np.array(values, float))])


def noise(seed, count=1000):
    return np.random.default_rng(seed).normal(100, 3, (2, count))


def imported(file, library, tags=None, **options):
    [session] = import_files([file], library, ImportOptions(**options), tags).sessions
    return session


def exported(session, out, **options):
    return export_session(session, out, ExportOptions(**options)).files[0]


def runs(*sessions):
    return runs_of(map(read_entry, sessions))


def as_format_1(session):
    described = json.loads((file := session / "session.json").read_bytes())
    del described["lineage"]
    file.write_text(json.dumps(described | {"format_version": 1}), "utf-8")
    (session / COPY_NAME).unlink()
    return session


@pytest.mark.parametrize("suffix", WRITERS)
def test_stretches_at_any_rate_are_one_run_through_two_exports(tmp_path, suffix, another_computer):
    run, other = (recorded(tmp_path / "a", noise(seed)) for seed in (0, 1))
    files = [
        exported(run, tmp_path / f"first{suffix}", end_s=5, rate_hz=20),
        exported(run, tmp_path / f"last{suffix}", start_s=15, channels=["torque 1"]),
        exported(other, tmp_path / f"other{suffix}", end_s=5, rate_hz=20),
    ]
    if suffix != ".csv":
        another_computer()
    first, last, apart = (
        imported(file.rename(tmp_path / f"x{file.name}"), tmp_path / "b") for file in files
    )
    twice = imported(exported(first, tmp_path / "twice.tdms", rate_hz=7), tmp_path / "c")
    assert runs(last, twice, apart) == [0, 0, 2]
    assert runs(run, other, first, apart) == [0, 1, 0, 1]


@pytest.mark.parametrize("suffix", [".csv", ".tdms"])
def test_overlapping_stretches_cannot_score_on_classes_with_no_signal(
    tmp_path, out, suffix, another_computer
):
    files = []
    for k in range(6):
        # Each run has a level of its own, which says nothing of its class.
        run = recorded(tmp_path / "a", noise(k) + 30 * k)
        for start_s in (0, 4, 8):
            name = tmp_path / f"{k} {start_s}{suffix}"
            files.append((k, exported(run, name, start_s=start_s, end_s=start_s + 12)))
    another_computer()
    library = tmp_path / "library"
    for k, file in files:
        imported(file, library, {"state": "ab"[k % 2], "run": str(k), "day": "1"})
    evaluation = evaluate(RULES, [library], "state")
    assert [fold.cases for fold in evaluation.folds] == [3] * 6
    assert evaluation.accuracy <= 0.5
    entries = list_sessions(library)
    grid = coverage(entries, "state", "day")
    assert [grid.at(row, 0).runs for row in (0, 1)] == [3, 3]
    assert "Only one run of: b." in " ".join(shortcomings(RULES, entries[:9], "state"))
    train(RULES, [entry.path for entry in entries[:12]], out, "state")
    shutil.rmtree(library)
    originals = [entry.path for entry in list_sessions(tmp_path / "a")]
    assert list(map(learnt_by(read_card(out)), originals)) == [True] * 4 + [False] * 2


def test_the_rest_of_a_learnt_run_is_a_test_only_if_asked_for(tmp_path, out):
    starts, ends = [], []
    for k in range(4):
        file, tags = write_log(tmp_path / f"{k}.csv", 10 + k % 2 * 10, k), {"state": "ab"[k % 2]}
        starts.append(imported(file, tmp_path / "library", tags, end_s=20))
        ends.append(imported(file, tmp_path / "library", tags, start_s=20))
    train(RULES, starts, out, "state")
    with pytest.raises(UserError, match="the model learnt from them"):
        assess(out, ends)
    result = assess(out, starts + ends, same_runs=True)
    assert [diagnosis.session for diagnosis in result.diagnoses] == list(map(str, ends))
    assert "The score may be too high" in result.notes[1]


def test_the_novelty_detector_is_calibrated_by_whole_runs(tmp_path):
    sessions = rail.captures(tmp_path / "a", seeds=range(3))
    again = imported(exported(sessions[0], tmp_path / "again.tdms"), tmp_path / "b")
    chosen = {"window_s": 0.25, **rail.QUICK}
    study = Study("open-set", [*sessions, again], "state", chosen, None, SILENT)
    examples = [case.example for case in study.cases]
    groups = study.engine.fit(examples, study.selection.order, True, SILENT).learnt.runs
    assert (len(set(groups)), groups[-1]) == (6, groups[0])


def test_the_bearing_engine_groups_windows_by_whole_runs(shaker, tmp_path):
    faults = ["normal", "inner"]
    sessions = [shaker.keep(shaker.vibration(f, 1), tags={"fault": f}) for f in faults]
    again = imported(exported(sessions[0], tmp_path / "again.tdms"), tmp_path / "b")
    study = Study("bearing", [*sessions, again], "fault", {}, None, SILENT)
    learnt = TrainingSet.of([case.example for case in study.cases], faults, 100, SILENT)
    assert list(learnt.groups) == list(learnt.truths)


def test_replays_and_cuts_are_one_run_though_the_file_moves(tmp_path):
    file, library = write_log(tmp_path / "log.csv", 10, 0), tmp_path / "library"
    early = imported(file, library, end_s=10)
    late = imported(file.rename(tmp_path / "moved.csv"), library, start_s=20)
    replay = record(replay_rig(early, speed=1000), StartRun(library))
    assert runs(late, replay) == [0, 0]


@pytest.mark.parametrize("old", [(), (0,), (0, 1)])
def test_a_path_that_the_logger_overwrote_holds_two_runs(tmp_path, old):
    file, library = tmp_path / "capture.csv", tmp_path / "library"
    sessions = [imported(write_log(file, 10, seed), library) for seed in (0, 1, 0)]
    for index in old:
        as_format_1(sessions[index])
    assert runs(*sessions) == [0, 1, 0]


def test_sessions_of_format_1_have_an_identity_and_stay_as_they_are(tmp_path):
    file, library = write_log(tmp_path / "log.csv", 10, 0), tmp_path / "library"
    early, late = (as_format_1(imported(file, library, start_s=s, end_s=s + 5)) for s in (0, 20))
    before = {path: path.read_bytes() for path in library.rglob("*.*")}
    again = imported(exported(early, tmp_path / "out.mat", rate_hz=3), tmp_path / "b")
    assert runs(late, again, imported(file, tmp_path / "b", start_s=27)) == [0, 0, 0]
    assert {path: path.read_bytes() for path in library.rglob("*.*")} == before


@pytest.mark.parametrize(
    "shape",
    [
        lambda steps, rng: 0 * steps + 5,
        lambda steps, rng: steps,
        lambda steps, rng: steps // 20 % 2,
        lambda steps, rng: np.sin(steps / 3) + np.sin(steps * 1.1),
        lambda steps, rng: np.round(100 * np.sin(steps / 7)),
        lambda steps, rng: np.round(rng.normal(0, 0.25, len(steps))),
        lambda steps, rng: np.round(np.cumsum(rng.normal(0, 0.05, len(steps)))),
        lambda steps, rng: steps * np.nan,
    ],
    ids=["constant", "counter", "switch", "tones", "rounded", "coarse", "drifting", "dead"],
)
def test_runs_that_share_no_noise_are_never_joined(tmp_path, shape):
    steps = np.arange(3000.0)
    sessions = [
        recorded(tmp_path / "a", [shape(steps + k, np.random.default_rng(k))]) for k in range(4)
    ]
    assert runs(*sessions) == [0, 1, 2, 3]


@settings(max_examples=10)
@given(seed=st.integers(0, 99), start=st.integers(0, 500), decimals=st.integers(1, 6))
def test_a_half_that_another_program_cut_is_known_by_its_noise(
    tmp_path_factory, seed, start, decimals
):
    folder, values = tmp_path_factory.mktemp("cut"), noise(seed).round(decimals)
    table = values[::-1, start : start + 500].T
    np.savetxt(file := folder / "cut.csv", table, "%.6f", ",", header="b,a", comments="")
    half = imported(file, folder, rate_hz=50)
    assert runs(recorded(folder, values), recorded(folder, noise(seed + 1)), half) == [0, 1, 0]
