"""Only a failure to store samples ends a run; and what a run's labels cover."""

import json
import threading
from contextlib import ExitStack, contextmanager

import numpy as np
import pytest

from acquisition.recording import messages as said
from acquisition.recording.recorder import Recorder
from acquisition.sessions.session import Session, load_metadata
from benchmarks.faults_parts.holding import held
from tests.recording.rigs import scripted_rig, wait_for


class Operator:
    def __init__(self):
        self.status, self.ended, self.until_s = said.Status(), None, 0.0
        self.recorder = Recorder(self._notice)

    def _notice(self, event):
        match event:
            case said.Status():
                self.status = event
            case said.RunEnded():
                self.ended = event
            case said.Samples():
                self.until_s = event.until_s

    def wait_s(self, seconds):
        due_s = self.until_s + seconds
        wait_for(lambda: self.until_s >= due_s)

    def stop(self):
        assert self.ended is None
        self.recorder.submit(said.StopRun())
        assert not wait_for(lambda: self.ended).problem


@contextmanager
def recording(tmp_path, idle_s=0, **settings):
    rig = scripted_rig(tmp_path / "script", {"t": np.arange(100_000)}, speed=10, **settings)
    operator = Operator()
    recorder = operator.recorder
    recorder.open(said.OpenRig(rig, (said.SetCondition(None, "slight"),)))
    (thread := threading.Thread(target=recorder.serve)).start()
    try:
        operator.wait_s(idle_s)
        recorder.submit(said.StartRun(tmp_path / "runs"))
        yield operator, wait_for(lambda: operator.status.run).folder
    finally:
        recorder.submit(said.Quit())
        thread.join()


def on_disk(run):
    return json.loads((run / "session.json").read_bytes())


def test_the_seconds_kept_before_record_are_unlabelled(tmp_path):
    with recording(tmp_path, idle_s=4, capture={"pre_trigger_s": 3}) as (operator, run):
        operator.wait_s(2)
        operator.stop()
    data = load_metadata(run)
    [label] = data.labels
    assert (label.label, label.start_s) == ("slight", pytest.approx(3, abs=0.011))
    assert label.end_s == pytest.approx(data.duration_s, abs=0.011)


def test_a_run_goes_on_while_its_description_is_held_and_saves_it_later(tmp_path):
    with recording(tmp_path) as (operator, run):
        with held(run / "session.json"):
            operator.recorder.submit(said.AddMarker("stone"))
            operator.wait_s(5)
            assert on_disk(run)["markers"] == []
        wait_for(lambda: load_metadata(run).markers and on_disk(run)["markers"])
        operator.stop()
    assert not (session := Session(run)).recovered
    assert (np.diff(session.read(0).values[0]) == 1).all()


@pytest.mark.parametrize("readable", [True, False])
def test_nothing_is_lost_if_every_description_is_held_at_stop(tmp_path, readable):
    with ExitStack() as backup:
        with recording(tmp_path) as (operator, run):
            backup.enter_context(held(*run.glob("session*.json"), readable=readable))
            operator.recorder.submit(said.SetCondition(None, "severe"))
            operator.wait_s(2)
            operator.stop()
        data = load_metadata(run)
        assert (data.closed, data.labels[-1].label) == (True, "severe")
    wait_for(lambda: not (run / "session.copy-2.json").exists())
    session = Session(run)
    assert (session.recovered, session.metadata, on_disk(run)["closed"]) == (False, data, True)
