"""Recording with no window never ends before its time without saying why."""

import pytest

from acquisition.recording import headless
from acquisition.recording.messages import StartRun
from acquisition.sessions.session import Session
from acquisition.sources.device import Misconfigured
from acquisition.sources.simulators.simulator import Simulator
from configs.rig import Rig
from resources.messages import UserError


def test_a_run_whose_last_source_is_refused_names_the_cause_and_is_kept(tmp_path, monkeypatch):
    read = Simulator.read

    def read_briefly(source, until_s):
        if until_s > 0.3 and hasattr(source, "has_sent"):
            raise Misconfigured("The fields are wrong.")
        if blocks := read(source, until_s):
            source.has_sent = True
        return blocks

    monkeypatch.setattr(Simulator, "read", read_briefly)
    rig = Rig(name="bench", sources=[{"kind": "bearing-sim"}])
    with pytest.raises(UserError, match=r"stopped.*The fields are wrong.*are safe in") as caught:
        headless.record(rig, StartRun(tmp_path, seconds=60))
    (folder,) = [path.parent for path in tmp_path.rglob("session.json")]
    assert str(folder) in str(caught.value)
    assert len(Session(folder).read(0))
