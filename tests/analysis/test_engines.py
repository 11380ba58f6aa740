"""What every engine in the table must do, by either method."""

import subprocess
import sys
from itertools import pairwise

import numpy as np
import pytest

from analysis.actions import diagnose, evaluate, train
from analysis.engines import ENGINES, default_channels, settings_class
from analysis.model_store import read_card
from configs.settings import validate
from resources.messages import UserError
from resources.progress import Cancelled, Progress


@pytest.fixture(scope="module", params=ENGINES)
def engine(request):
    return request.param


@pytest.fixture(scope="module", params=["default", "paper"])
def settings(request):
    return {"method": request.param}


@pytest.fixture(scope="module")
def trained(engine, settings, trials, tmp_path_factory):
    path = tmp_path_factory.mktemp("trained") / "any name"
    return path, train(engine, trials, path, settings=settings)


def test_the_card_describes_the_training_and_is_stored(trained, engine, trials):
    path, card = trained
    assert list(path.parent.iterdir()) == [path]
    assert read_card(path) == card
    assert (card.engine, card.classes) == (engine, ["normal", "slight", "severe"])
    assert card.sessions == [str(trial) for trial in trials]
    assert [(c.name, c.unit, c.rate_hz) for c in card.channels] == [
        ("drum torque", "N·m", 50),
        ("drum speed", "rpm", 50),
    ]
    assert card.evaluation.accuracy > 0.8


def test_windows_cover_a_new_session_and_name_its_levels(trained, bench):
    [diagnosis] = diagnose(trained[0], [bench.store(bench.signal(seed=50)[:, :-20])])
    windows = diagnosis.windows
    assert windows[0].start_s == 0
    assert all(one.end_s == other.start_s for one, other in pairwise(windows))
    assert 0 <= 29.6 - windows[-1].end_s < windows[0].end_s
    said = [next(w.verdict for w in windows if w.end_s > time_s) for time_s in (7, 17, 27)]
    assert said == list(bench.LEVELS)
    assert diagnosis.verdict == "severe"
    assert all(window.reason for window in windows)


def test_the_same_input_gives_the_same_answer(trained, engine, settings, trials, out):
    again = train(engine, trials, out, settings=settings)
    assert again.evaluation == trained[1].evaluation == evaluate(engine, trials, settings=settings)
    assert diagnose(out, trials) == diagnose(trained[0], trials)


@pytest.mark.parametrize("reading", [np.nan, 0.0, 100.0])
def test_a_dead_channel_is_never_normal(trained, bench, reading):
    values = bench.signal(["normal"])
    values[0] = reading
    [diagnosis] = diagnose(trained[0], [bench.store(values)])
    assert {diagnosis.verdict} | {window.verdict for window in diagnosis.windows} == {"no-data"}
    assert "drum torque" in diagnosis.reason


def test_a_session_shorter_than_a_window_has_no_data(trained, bench):
    [diagnosis] = diagnose(trained[0], [bench.store(bench.signal()[:, :3])])
    assert (diagnosis.verdict, diagnosis.windows) == ("no-data", [])


def test_wrong_channels_and_units_are_named(trained, bench):
    session = bench.store(bench.signal(), channels=[("drum torque", "lbf·ft"), ("fan", "rpm")])
    with pytest.raises(UserError, match=r"missing: drum speed.*lbf·ft.*N·m.*has: .*fan \(rpm\)"):
        diagnose(trained[0], [session])


def test_progress_rises_and_cancelling_leaves_no_file(engine, settings, trials, out):
    shares = []
    train(engine, trials, out, settings=settings, progress=Progress(lambda s, _: shares.append(s)))
    assert len(shares) > 20
    assert np.diff([0, *shares, 1]).min() > -1e-9
    out.unlink()
    for calls in (0, len(shares) // 2, len(shares) - 1):
        left = iter(range(calls, -1, -1))
        stop = Progress(is_cancelled=lambda left=left: next(left) == 0)
        with pytest.raises(Cancelled):
            train(engine, trials, out, settings=settings, progress=stop)
        assert not list(out.parent.iterdir())


def test_settings_make_a_form_and_arrive_as_text(engine):
    settings = settings_class(engine)
    assert all(field.title and field.description for field in settings.model_fields.values())
    given = validate(settings, {"method": "paper", "seed": "3", "channels": "a; b c;"}, engine)
    assert (given.method, given.seed, given.channels) == ("paper", 3, ["a", "b c"])


def test_the_actions_and_settings_load_nothing_heavy(engine):
    script = (
        "import sys, analysis.actions, analysis.engines as e;"
        f"e.settings_class({engine!r});"
        "sys.exit(bool({'numba', 'scipy', 'sklearn', 'torch'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_an_unknown_engine_suggests_a_known_one():
    with pytest.raises(UserError, match="temporal-rules"):
        settings_class("temporal")


def test_channels_that_give_the_label_away_are_no_inputs():
    assert default_channels(["Travel_speed", "drum speed", "feed rate", "label"]) == ["drum speed"]
    assert default_channels(["travel speed"]) == ["travel speed"]
