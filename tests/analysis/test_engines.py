"""What every engine in the table must do, by either method."""

import re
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
    assert card.evaluation.guarded is not None
    assert (card.order.healthy, card.order.ranked) == ("normal", card.classes)
    assert [own.name for own in card.exhibits.ranges] == [name for name, _unit in rig.CHANNELS]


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
def test_dead_channels_have_no_data(study, reading):
    values = study.rig.signal(["normal"])
    values[:] = reading
    diagnosis = study.judged(values)
    assert {diagnosis.verdict} | {window.verdict for window in diagnosis.windows} == {"no-data"}
    assert any(name in diagnosis.reason for name, _unit in study.rig.CHANNELS)


# An operator's mistakes and mishaps. None may end in an all-clear.

MISHAPS = {
    "unplugged": lambda values, rng: rng.normal(0, 1e-4, len(values)),
    "unplugged, with hum": lambda values, rng: (
        rng.normal(0, 1e-4, len(values)) + 0.01 * np.sin(np.arange(len(values)) * np.pi / 60)
    ),
    "in kilo units, with none stated": lambda values, rng: values / 1000,
    "ten times the gain": lambda values, rng: values * 10,
    "a logger's code for no reading": lambda values, rng: np.full(len(values), -9999.0),
    "stuck at its limit": lambda values, rng: np.full(len(values), 5 * values.max()),
}


@pytest.mark.parametrize("mishap", MISHAPS)
@pytest.mark.parametrize("level", ["normal", "slight"])
def test_a_spoilt_channel_is_never_normal(study, mishap, level):
    for row, (name, _unit) in enumerate(study.rig.CHANNELS):
        values = study.rig.signal([level], seed=7)
        values[row] = MISHAPS[mishap](values[row], np.random.default_rng(0))
        diagnosis = study.judged(values)
        assert "normal" not in {diagnosis.verdict} | {w.verdict for w in diagnosis.windows}
        assert diagnosis.verdict in study.rig.LEVELS or name in diagnosis.reason


def test_a_machine_at_rest_has_no_data(study):
    values = np.random.default_rng(0).normal(0, 0.005, study.rig.signal(["normal"]).shape)
    diagnosis = study.judged(values)
    assert {diagnosis.verdict} | {window.verdict for window in diagnosis.windows} == {"no-data"}
    assert "at rest" in diagnosis.reason


def test_convertible_units_are_converted_and_others_refused(study):
    values, (name, unit), *_rest = study.rig.signal(seed=7), *study.rig.CHANNELS
    other, factor = {"N·m": ("kN·m", 1e-3), "g": ("m/s²", 9.80665)}[unit]
    plain = study.judged(values)
    values[0] *= factor
    converted = study.judged(values, channels=[(name, other), *study.rig.CHANNELS[1:]])
    assert [w.verdict for w in converted.windows] == [w.verdict for w in plain.windows]
    assert "normal" in converted.seconds
    with pytest.raises(UserError, match=f"is in °C, but the model needs {unit}"):
        study.judged(values, channels=[(name, "°C"), *study.rig.CHANNELS[1:]])


def test_a_fault_outlasts_dropouts_and_a_sensor_that_dies(study):
    healthy, faulty = (study.rig.signal([level] * 3, seed=7) for level in ("normal", "severe"))
    length = round(study.judged(healthy).windows[0].end_s * study.rig.RATE_HZ)
    numbers = np.arange(faulty.shape[1]) / length
    broken = np.hstack([healthy, np.where(numbers % 3 < 0.6, np.nan, faulty)])
    # The published rules need unbroken pairs of letters.
    allowed = ["severe", *["unknown"] * (study.settings["method"] == "paper")]
    assert study.judged(broken).verdict in allowed
    dying = np.hstack([healthy, np.where(numbers < 2, faulty, np.nan)])
    assert study.judged(dying).verdict != "normal"
    few = study.judged(np.where(numbers < 3, faulty, np.nan)[:, : 7 * length])
    assert few.verdict in ["slight", *allowed]
    half = study.judged(np.where(numbers < 4, healthy, np.nan)[:, : 8 * length])
    assert half.verdict == "no-data"
    assert half.seconds["no-data"] == pytest.approx(4 * half.windows[0].end_s)


@pytest.fixture(scope="module")
def renamed(engine, new_rig, tmp_path_factory):
    """Trained on a rig with names of its own, an oil temperature and a copy of the label."""
    kind, settings, _paper = SUITS[engine]
    rig, path = new_rig(kind), tmp_path_factory.mktemp("renamed") / "model"
    channels = [*rig.CHANNELS, ("oil", "°C"), ("switch", "")]

    def signal(levels, seed):
        values = rig.signal(levels, seed)
        oil = np.random.default_rng(seed).normal(80, 0.3, values.shape[1])
        codes = np.repeat([rig.LEVELS.index(name) for name in levels], len(oil) // len(levels))
        return np.vstack([values, oil, codes])

    trials = []
    for seed, names in enumerate([("running", "Blocked"), ("Running ", "blocked")] * 2):
        stored = rig.store(signal(["normal", "severe"], seed), levels=names, channels=channels)
        trials.append(stored)
    card = train(engine, trials, path, settings={**settings, "healthy": "RUNNING"})

    def judged(levels, change=lambda values: values):
        values = change(signal(levels, 9))
        return diagnose(path, [rig.store(values, channels=channels[: len(values)])])[0]

    return card, judged


def test_classes_are_one_whatever_their_case_and_the_healthy_one_is_stored(renamed):
    card, judged = renamed
    assert (card.classes, card.order.healthy) == (["running", "blocked"], "running")
    assert judged(["normal"] * 4 + ["severe"]).verdict == "blocked"
    assert judged(["normal"] * 2).verdict == "running"


def test_a_copy_of_the_label_is_left_out_and_named(renamed):
    card = renamed[0]
    assert "switch" not in [own.name for own in card.exhibits.ranges]
    assert "Left out, since they only repeat the label: switch." in card.notes


def test_health_must_fit_every_channel_that_was_offered_but_a_fault_stands(renamed):
    def overheated(values):
        values[-2] += 40
        return values

    judged = renamed[1]
    hot = judged(["normal"], overheated)
    assert (hot.verdict, hot.best) == ("unknown", "running")
    assert re.search(r'"oil" is 1[12][\d.]+ °C, [34]\d[\d.]* °C above', hot.reason)
    assert judged(["severe"], overheated).verdict == "blocked"


def test_losing_a_channel_that_no_verdict_rests_on_costs_none(renamed):
    def unplugged(values):
        values[-2] = np.nan
        return values

    for change in (unplugged, lambda values: values[:-2]):
        healthy = renamed[1](["normal"], change)
        assert healthy.verdict == "running"
        assert healthy.windows[0].unchecked == ["oil"]
        assert renamed[1](["severe"], change).verdict == "blocked"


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
    assert default_channels(["Latitude", "GPS course", "hdop", "oil quality"]) == ["oil quality"]
    assert default_channels(["travel speed"]) == ["travel speed"]
    label = Label(label="1", start_s=0, end_s=1, origin="column: fault")
    labelled = Metadata(name="run", origin="imported", streams=[], labels=[label])
    assert default_channels(["fault", "flow"], [labelled]) == ["flow"]
