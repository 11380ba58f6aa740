"""Sessions, rigs and models as each format version stored them. Never rewrite these files.

All are simulated. `expected.json` holds what the release that wrote them read from them.
"""

import json
import shutil
from pathlib import Path

import pytest

from acquisition.sessions import metadata
from acquisition.sessions.session import Session
from acquisition.sessions.verdicts import read_verdicts
from acquisition.sources import plan_sources
from analysis import actions, model_store
from configs import rig
from tests.cli.test_commands import result

VERSIONS = sorted(Path(__file__).parent.glob("format-*"))


@pytest.fixture(params=VERSIONS, ids=lambda folder: folder.name)
def stored(request, tmp_path):
    """A copy, since opening may write caches."""
    folder = shutil.copytree(request.param, tmp_path / "stored")
    return folder, json.loads((folder / "expected.json").read_text("utf-8"))


def test_the_newest_version_has_its_samples():
    newest = max(module.FORMAT_VERSION for module in (metadata, rig, model_store))
    assert f"format-{newest}" in [folder.name for folder in VERSIONS]


def test_sessions_open_whole(stored):
    folder, expected = stored
    for name, wanted in expected["sessions"].items():
        info = result("info", folder / "sessions" / name)
        assert not info["recovered"]
        assert info["channels"] == [pytest.approx(channel) for channel in wanted.pop("channels")]
        assert {key: info[key] for key in wanted} == wanted
    assert Session(folder / "sessions" / "combine").metadata.corrections[0].scale == 1.01
    [live] = read_verdicts(folder / "sessions" / "combine")
    said = [window.verdict for window in live.windows]
    assert said == expected["verdicts"]["temporal-rules"]["windows"]


def test_the_rig_opens_whole(stored):
    opened = rig.load_rig(stored[0] / "rig.toml")
    box, gps = plan_sources(opened)
    assert (box.kind, gps.kind, len(box.channels)) == ("tcp", "gps", 10)
    assert (box.channels[0].scale, box.channels[0].zero_at_rest) == (100, True)
    assert [scheme.tag for scheme in opened.trial_schemes()] == ["1", "2"]
    assert opened.alarms
    assert opened.derived


def test_models_give_the_verdicts_that_they_gave(stored):
    folder, expected = stored
    for engine, wanted in expected["verdicts"].items():
        model = folder / f"{engine}.rigmodel"
        assert model_store.read_card(model).engine == engine
        [diagnosis] = actions.diagnose(model, [folder / "sessions" / wanted["session"]])
        assert [window.verdict for window in diagnosis.windows] == wanted["windows"]
