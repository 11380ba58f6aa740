"""What every engine in the table must do, by either method."""

import subprocess
import sys
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

from acquisition.sessions.metadata import Label, Metadata
from analysis.actions import diagnose, evaluate, train
from analysis.engines import ENGINES, default_channels, settings_class
from analysis.model_store import read_card
from analysis.results import ModelCard
from configs.settings import validate
from resources.messages import UserError
from resources.progress import Cancelled, Progress

# For each engine: a rig that suits it, and what makes each method quick there.
_NO_SEARCH = {"n_modes": 3, "alpha": 500}
SUITS = {
    "temporal-rules": ("bench", {}, {}),
    "quality-rules": ("bench", {}, {}),
    "bearing": ("shaker", {**_NO_SEARCH, "epochs": 1}, {**_NO_SEARCH, "epochs": 5}),
    "open-set": ("shaker", {"trials": 2}, {"trials": 2}),
}


class Study(NamedTuple):
    engine: str
    settings: dict
    rig: object
    trials: list[Path]
    path: Path
    card: ModelCard
    shares: list[float]  # As progress reported them.

    def again(self, out, **more):
        return train(self.engine, self.trials, out, settings=self.settings, **more)

    def judged(self, values, **how):
        return diagnose(self.path, [self.rig.store(values, **how)])[0]


@pytest.fixture(scope="module", params=ENGINES)
def engine(request):
    return request.param


@pytest.fixture(scope="module", params=["default", "paper"])
def study(request, engine, new_rig, tmp_path_factory):
    kind, default, paper = SUITS[engine]
    settings = {"method": request.param, **(paper if request.param == "paper" else default)}
    rig, path, shares = new_rig(kind), tmp_path_factory.mktemp("trained") / "any name", []
    trials, progress = rig.trials(3), Progress(lambda share, _: shares.append(share))
    card = train(engine, trials, path, settings=settings, progress=progress)
    return Study(engine, settings, rig, trials, path, card, shares)


def test_the_card_describes_the_training_and_is_stored(study):
    card, rig = study.card, study.rig
    assert list(study.path.parent.iterdir()) == [study.path]
    assert read_card(study.path) == card
    assert (card.engine, card.classes) == (study.engine, list(rig.LEVELS))
    assert card.sessions == [str(trial) for trial in study.trials]
    assert [(c.name, c.unit, c.rate_hz) for c in card.channels] == [
        (name, unit, rig.RATE_HZ) for name, unit in rig.CHANNELS
    ]
    assert card.evaluation.accuracy > 0.8
    assert (card.evaluation.guarded is None) == (card.exhibits.boundary_map is None)


def test_windows_cover_a_new_session_and_name_its_levels(study):
    rig = study.rig
    values = rig.signal(seed=50)[:, :-20]
    diagnosis = study.judged(values)
    windows = diagnosis.windows
    assert windows[0].start_s == 0
    assert all(one.end_s == other.start_s for one, other in pairwise(windows))
    assert 0 <= values.shape[1] / rig.RATE_HZ - windows[-1].end_s < windows[0].end_s
    times_s = (np.arange(3) + 0.7) * rig.SECONDS_EACH
    said = [next(w.verdict for w in windows if w.end_s > time_s) for time_s in times_s]
    assert said == list(rig.LEVELS)
    assert diagnosis.verdict == diagnosis.best == "severe"
    assert all(window.reason for window in windows)


def test_the_same_input_gives_the_same_answer(study, out):
    assert study.again(out).evaluation == study.card.evaluation
    assert diagnose(out, study.trials[:1]) == diagnose(study.path, study.trials[:1])


@pytest.mark.parametrize("study", ["default"], indirect=True)
def test_evaluating_gives_the_score_that_training_stores(study):
    assert evaluate(study.engine, study.trials, settings=study.settings) == study.card.evaluation


@pytest.mark.parametrize("reading", [np.nan, 0.0, 100.0])
def test_a_dead_channel_is_never_normal(study, reading):
    values = study.rig.signal(["normal"])
    values[0] = reading
    diagnosis = study.judged(values)
    assert {diagnosis.verdict} | {window.verdict for window in diagnosis.windows} == {"no-data"}
    assert study.rig.CHANNELS[0][0] in diagnosis.reason


def test_a_session_shorter_than_a_window_has_no_data(study):
    diagnosis = study.judged(study.rig.signal()[:, :3])
    assert (diagnosis.verdict, diagnosis.windows) == ("no-data", [])
    assert "short" in diagnosis.reason


def test_wrong_channels_are_named(study):
    values = np.resize(study.rig.signal(), (2, 1500))
    with pytest.raises(UserError, match=rf"{study.rig.CHANNELS[0][0]}.*has: .*fan \(rpm\)"):
        study.judged(values, channels=[("oil", "°C"), ("fan", "rpm")])


def test_progress_rises(study):
    assert len(study.shares) > 15
    assert np.diff([0, *study.shares, 1]).min() > -1e-9


@pytest.mark.parametrize("study", ["default"], indirect=True)
@pytest.mark.parametrize("share", [0, 0.3, 1])
def test_cancelling_leaves_no_file(study, share, out):
    left = iter(range(int(share * (len(study.shares) - 1)), -1, -1))
    with pytest.raises(Cancelled):
        study.again(out, progress=Progress(is_cancelled=lambda: next(left) == 0))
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
    label = Label(label="1", start_s=0, end_s=1, origin="column: fault")
    labelled = Metadata(name="run", origin="imported", streams=[], labels=[label])
    assert default_channels(["fault", "flow"], [labelled]) == ["flow"]
