"""Diagnosing many sessions: shared among processes, resumed, and as a table."""

import csv
import multiprocessing
import os
import shutil
import time

import psutil
import pytest

from acquisition.sessions.library import edit_session
from acquisition.sessions.metadata import Correction
from analysis.actions import diagnose, train
from analysis.batch import judging
from analysis.batch.cache import cache_file
from analysis.batch.runs import MOST_GROUPS, diagnose_runs, export_runs, grouped
from analysis.jobs import Job
from resources import crew
from resources.messages import UserError
from resources.progress import SILENT, Cancelled, Progress


@pytest.fixture
def own_model(model, tmp_path):
    return shutil.copy(model, tmp_path / "own.rigmodel")


@pytest.fixture
def opened(monkeypatch):
    """The sessions that this process has had to judge."""
    paths, real = [], judging.open_recording
    monkeypatch.setattr(judging, "open_recording", lambda p, *a: paths.append(p) or real(p, *a))
    return paths


def wait_for(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_processes_share_a_campaign_and_agree_with_one_by_one(
    own_model, bench, monkeypatch, opened
):
    sessions = bench.steady_runs(4)
    sessions.insert(5, bench.store(bench.signal(), channels=[("x", ""), ("y", "")]))
    monkeypatch.setattr(crew, "START_UP_S", 0)
    crews, take = [], crew.Crew._take
    monkeypatch.setattr(crew.Crew, "_take", lambda self, n: crews.append(self) or take(self, n))

    def let_the_helper_in(_share, _activity):
        if opened:
            wait_for(lambda: crews[0]._finished > 4)

    shared = list(
        judging.diagnose_each(own_model, sessions, progress=Progress(let_the_helper_in), cores=2)
    )
    assert 0 < len(opened) < len(sessions)
    assert not multiprocessing.active_children()
    assert shared.pop(5).verdict == "no-data"
    del sessions[5]
    assert shared == [diagnose(own_model, [session])[0] for session in sessions]


def test_a_cancelled_campaign_resumes_and_only_what_changed_is_redone(
    own_model, bench, trials, opened
):
    sessions = bench.steady_runs(2)
    with pytest.raises(Cancelled):
        diagnose(own_model, sessions, progress=Progress(is_cancelled=lambda: len(opened) > 3))
    opened.clear()
    first = diagnose(own_model, sessions)
    assert opened == sessions[3:]
    opened.clear()
    assert (diagnose(own_model, sessions), opened) == (first, [])

    edit_session(sessions[0], corrections=[Correction(channel="drum torque", scale=2, unit="N·m")])
    edit_session(sessions[1], tags={"field": "north"})
    samples = next(sessions[2].glob("*.tdms"))
    samples.write_bytes(samples.read_bytes()[:-8] + bytes(8))
    again = diagnose(own_model, sessions)
    assert opened == sessions[:3]
    assert again[:2] == [diagnose(own_model, [session])[0] for session in sessions[:2]]
    assert again[1].tags == {"field": "north"}

    train("temporal-rules", trials[:3], own_model)
    opened.clear()
    diagnose(own_model, sessions)
    assert opened == sessions


@pytest.mark.parametrize("is_folder", [False, True])
def test_a_cache_that_cannot_be_used_costs_only_time(own_model, trials, is_folder):
    cache = cache_file(own_model)
    cache.mkdir() if is_folder else cache.write_bytes(b"rubbish" * 999)
    for _again in range(2):
        assert [one.verdict for one in diagnose(own_model, trials)] == ["severe"] * 4
    assert is_folder or cache.read_bytes().startswith(b"SQLite")


def test_an_unforeseen_error_costs_one_session(own_model, trials, monkeypatch):
    real = judging.open_recording
    monkeypatch.setattr(
        judging, "open_recording", lambda p, *a: 1 / 0 if p == trials[1] else real(p, *a)
    )
    said = [one.verdict for one in diagnose(own_model, trials)]
    assert said == ["severe", "no-data", "severe", "severe"]
    monkeypatch.undo()
    assert diagnose(own_model, trials)[1].verdict == "severe"  # A failure is not kept.


# A spawned process cannot import this module, so the work is a module of its own.
SLOW = """
import multiprocessing, os, time
from resources import crew

class Work:
    def __init__(self, dies): self.dies = dies
    def prepare(self): pass
    def __call__(self, item, progress):
        if multiprocessing.current_process().name == "helper":
            os._exit(1) if self.dies else time.sleep(600)
        progress(0)
        time.sleep(0.01)
        return item

def endless(progress):
    crew.START_UP_S = 0
    return list(crew.Crew(Work(False), range(99_999), str).results(2, progress, ""))
"""


@pytest.fixture
def slow(tmp_path, monkeypatch):
    (tmp_path / "slow_work.py").write_text(SLOW)
    monkeypatch.syspath_prepend(tmp_path)
    return __import__("slow_work")


def test_a_helper_that_dies_costs_one_item(slow, monkeypatch):
    monkeypatch.setattr(crew, "START_UP_S", 0)
    results = []
    for result in crew.Crew(slow.Work(True), range(99_999), str).results(2, SILENT, ""):
        results.append(result)
        if len(results) > 20 and isinstance(results[-20], str):
            break
    assert list(map(int, results)) == list(range(len(results)))
    assert sum(isinstance(result, str) for result in results) == 1
    assert not multiprocessing.active_children()


@pytest.mark.parametrize("ending", ["cancel", "kill"])
def test_no_helper_outlives_its_job(slow, ending):
    job = Job("slow_work:endless", {})
    worker = psutil.Process(job._process.pid)
    wait_for(worker.children)
    helpers = worker.children()
    job.cancel() if ending == "cancel" else os.kill(worker.pid, 9)
    assert job.wait().cancelled == (ending == "cancel")

    def is_gone(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    wait_for(lambda: all(map(is_gone, helpers)))


def test_runs_export_and_group(own_model, bench, tmp_path):
    sessions = [
        bench.store(bench.signal([level], seed), f"={level}", tags={"load": load})
        for seed, (level, load) in enumerate([("normal", "10"), ("severe", "10"), ("normal", "9")])
    ]
    runs = diagnose_runs(own_model, sessions)
    light, heavy = grouped(runs, "load")
    assert (light.title, light.shares()) == ("9", {"normal": 1})
    assert heavy.shares() == {"normal": 0.5, "severe": 0.5}
    assert [group.runs for group in grouped(runs[::-1], None)] == [[run] for run in runs]
    many = grouped(runs * 1000, None)
    assert len(many) <= MOST_GROUPS
    assert sum(len(group.runs) for group in many) == 3000

    with export_runs(own_model, runs, tmp_path / "runs.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert rows[1]["Session"] == "'=severe"
    assert [(r["Verdict"], r["Share severe"], r["Tag load"]) for r in rows[1:]] == [
        ("severe", "1.0", "10"),
        ("normal", "0.0", "9"),
    ]


def test_rules_of_a_table_point_to_flag(own_model, tmp_path, monkeypatch):
    card = judging.model_store.read_card(own_model).model_copy(update={"channels": []})
    monkeypatch.setattr(judging.model_store, "read_card", lambda _path: card)
    (table := tmp_path / "rows.csv").write_text("a,b\n1,2\n")
    with pytest.raises(UserError, match="rigwatch flag"):
        diagnose(own_model, [table])
