"""Sessions, rigs and models as each format version stored them. Never rewrite these files.

All are simulated. `expected.json` holds what the release that wrote them read from them.
"""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from acquisition.campaigns.plan import load_plan, plan_files
from acquisition.sessions import metadata
from acquisition.sessions.library import store_session
from acquisition.sessions.session import Session
from acquisition.sessions.streams import Block
from acquisition.sessions.verdicts import read_verdicts
from acquisition.sources import plan_sources
from analysis import actions, model_store
from analysis.review.store import read_review
from configs import rig
from configs.preferences import Preferences
from configs.trial_schemes import load_scheme, read_scheme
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


def test_the_scheme_run_list_queue_and_preferences_open_whole(stored, monkeypatch):
    folder = stored[0]
    scheme = read_scheme(folder / "scheme.toml")
    assert (scheme.tag, scheme.levels) == ("wet", load_scheme("combine-2").levels)
    plan = load_plan(*plan_files(folder))
    assert (plan.scheme, plan.repeats, plan.subjects[0]["plot"]) == (scheme, 2, "东 7")
    review = read_review(next(folder.glob("*.review")).with_suffix(".rigmodel"))
    assert [(item.status, item.label) for item in review.items] == [("approved", review.states[-1])]
    assert review.states[-1] not in review.in_use.classes
    monkeypatch.setenv("RIGWATCH_HOME", str(folder))
    kept = Preferences.load()
    assert (kept.theme, kept.rig, kept.cab_mode) == ("sunlight", "rail-sim", True)
    assert kept.live_views["Bench"].hidden_channels == ["oil"]


def test_models_of_format_1_give_no_all_clear(tmp_path):
    folder = shutil.copytree(VERSIONS[0], tmp_path / "stored")

    def windows(engine, name, change):
        session = Session(folder / "sessions" / name)
        stream = session.metadata.streams[0]
        described = metadata.Metadata(name="changed", origin="generated", streams=[stream])
        changed = store_session(tmp_path, described, [Block(0, change(session.read(0).values))])
        return actions.diagnose(folder / f"{engine}.rigmodel", [changed])[0].windows

    assert model_store.read_card(folder / "bearing.rigmodel").order.healthy == "normal"
    untouched = windows("temporal-rules", "combine", lambda values: values)[0]
    assert (untouched.verdict, bool(untouched.unchecked)) == ("normal", True)
    jammed = np.where(np.arange(10) == 5, 152 / 900, 1)[:, None]  # The cylinder's speed.
    for engine, name, change, verdict in [
        ("temporal-rules", "combine", lambda values: values * jammed, "unknown"),
        ("temporal-rules", "combine", lambda values: values * 1e-3, "no-data"),
        ("bearing", "bearing", lambda values: values * 1e-4, "no-data"),
    ]:
        assert windows(engine, name, change)[0].verdict == verdict


def test_models_give_the_verdicts_that_they_gave(stored):
    folder, expected = stored
    for engine, wanted in expected["verdicts"].items():
        model = folder / f"{engine}.rigmodel"
        assert model_store.read_card(model).engine == engine
        [diagnosis] = actions.diagnose(model, [folder / "sessions" / wanted["session"]])
        assert [window.verdict for window in diagnosis.windows] == wanted["windows"]
