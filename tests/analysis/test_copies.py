"""The same samples under another name never count as another run."""

import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import connected_components

from acquisition.formats.importing import import_files
from acquisition.sessions.checksum import quick_mark
from acquisition.sessions.origins import run_numbers
from acquisition.sessions.session import sample_files
from analysis.actions import evaluate, train
from analysis.model_store import read_card
from analysis.shelf import learnt_by

RULES = "temporal-rules"


def write_log(path, level, seed, rows=300):
    torque = np.random.default_rng(seed).normal(level, 1, rows)
    table = np.c_[np.arange(rows) / 10, np.zeros(rows), torque, np.ones(rows)]
    np.savetxt(path, table, "%.4f", ",", header="time,spare,torque,switch", comments="")
    return path


def imported(file, library, state="normal"):
    [session] = import_files([file], library, tags={"state": state}).sessions
    return session


def test_a_copied_session_is_held_out_with_its_original(bench):
    sessions = bench.trials(3)
    shutil.copytree(sessions[0], bench.library / "backup")
    assert sorted(fold.cases for fold in evaluate(RULES, [bench.library]).folds) == [30, 30, 60]


def test_an_import_of_a_copied_file_is_neither_another_run_nor_new_to_a_model(tmp_path, out):
    library = tmp_path / "library"
    for seed, (state, level) in enumerate([("normal", 10), ("worn", 20)] * 2):
        imported(write_log(tmp_path / f"{seed}.csv", level, seed), library, state)
    train(RULES, [library], out, "state")
    again = imported(shutil.copy(tmp_path / "0.csv", tmp_path / "from the stick.csv"), library)
    assert sorted(f.cases for f in evaluate(RULES, [library], "state").folds) == [1, 1, 1, 2]
    new = imported(write_log(tmp_path / "new.csv", 10, 9), library)
    assert list(map(learnt_by(read_card(out)), [again, new])) == [True, False]


@pytest.mark.parametrize("rows", [20, 30_000, 400_000])
def test_marks_follow_the_samples_at_any_size(tmp_path, rows):
    files = [write_log(tmp_path / f"{name}.csv", 10, name == "c", rows) for name in "abc"]
    a, b, c = (quick_mark(imported(file, tmp_path / "library")) for file in files)
    assert a == b != c


@pytest.mark.parametrize("content", [b"", b"TDSm", b"\xff" * 100])
def test_a_ruined_file_has_not_the_mark_that_it_had(tmp_path, content):
    session = imported(write_log(tmp_path / "a.csv", 10, 0), tmp_path / "library")
    before = quick_mark(session)
    sample_files(session)[0].write_bytes(content)
    assert quick_mark(session) != before


@given(st.lists(st.sets(st.sampled_from("abcdefghij"), max_size=2), min_size=1, max_size=12))
def test_runs_are_the_connected_components(origins):
    parts = connected_components(np.array([[bool(a & b) for b in origins] for a in origins]))[1]
    assert run_numbers(origins) == [list(parts).index(part) for part in parts]
