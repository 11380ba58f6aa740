"""A child that is killed before it has loaded must leave nobody waiting for it."""

import multiprocessing
import threading
from contextlib import contextmanager
from pathlib import Path

from acquisition.recording.diagnosis.worker import Worker
from acquisition.recording.process import RecorderProcess
from analysis.jobs import Job
from resources.crew import Crew
from resources.progress import SILENT
from tests.recording.rigs import wait_for

PATIENCE_S = 30


def ends(action):
    thread = threading.Thread(target=action, daemon=True)
    thread.start()
    thread.join(PATIENCE_S)
    return not thread.is_alive()


@contextmanager
def killing_the_new_child():
    before = set(multiprocessing.active_children())
    yield
    [child] = set(multiprocessing.active_children()) - before
    child.kill()


def test_the_recorder():
    assert ends(RecorderProcess().kill)


def test_a_live_model():
    worker = Worker("json:loads", Path("model"))
    worker.stop(PATIENCE_S)
    assert not worker.is_alive


def test_a_job_whose_order_does_not_fit_in_the_pipe():
    with killing_the_new_child():
        job = Job("json:loads", {"s": "1" * 2_000_000})
    assert ends(job.wait)
    assert "stopped unexpectedly" in job.outcome.problem


class DoneOnceJoined:
    def __init__(self):
        self.others = {child.pid for child in multiprocessing.active_children()}

    def prepare(self):
        pass

    def __call__(self, item, progress):
        wait_for(lambda: {child.pid for child in multiprocessing.active_children()} - self.others)
        return item


def test_a_crew_that_finishes_before_its_helper_is_ready():
    crew, results = Crew(DoneOnceJoined(), range(3), str, is_long=True), []
    assert ends(lambda: results.extend(crew.results(2, SILENT, "")))
    assert results == [0, 1, 2]
