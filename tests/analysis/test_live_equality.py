"""However its samples arrive, a growing recording gets the verdicts that it gets when whole."""

import time

import numpy as np
import pytest

from acquisition.recording.excerpt import Excerpt
from acquisition.recording.messages import Samples
from acquisition.sessions.session import Session
from acquisition.sessions.streams import Block, join
from acquisition.sessions.traces import Trace
from acquisition.sources.decoding.decoder import Rows
from acquisition.sources.decoding.timeline import ClockedTimeline
from analysis.actions import train
from analysis.channels import places_of
from analysis.engines.bearing.channels import stretch_of
from analysis.live.diagnoser import Diagnoser
from analysis.live.now import diagnose_shown
from analysis.live.watching import Watching, as_stored
from analysis.model_store import load_model
from resources.messages import UserError
from resources.progress import SILENT

_NO_SEARCH = {"n_modes": 3, "alpha": 500, "epochs": 1}
SUITS = {
    "rules": ("temporal-rules", "bench", {}),
    "paper's rules": ("temporal-rules", "bench", {"method": "paper"}),
    "bearing": ("bearing", "shaker", _NO_SEARCH),
    "open set": ("open-set", "shaker", {"trials": 2}),
}


@pytest.fixture(scope="module", params=SUITS)
def trained(request, new_rig, tmp_path_factory):
    engine, kind, settings = SUITS[request.param]
    rig, path = new_rig(kind), tmp_path_factory.mktemp("live") / "m.rigmodel"
    train(engine, rig.trials(1 if kind == "shaker" else 2), path, settings=settings)
    return rig, load_model(path)[1]


def rough_session(rig, seed):
    """At another rate or on a jittering clock, with spikes, dropouts and a sensor that sticks."""
    rng, values = np.random.default_rng(seed), rig.signal(seed=seed + 50)
    step = (1, 2, 1)[seed % 3]
    values, rate_hz, is_stamped = values[:, ::step].copy(), rig.RATE_HZ / step, seed % 3 == 2
    count = values.shape[1]
    values[0, rng.integers(count, size=20)] *= 1.5
    for start in rng.integers(count, size=40):
        values[rng.integers(len(values)), start : start + rng.integers(1, 5)] = np.nan
    stuck = rng.integers(count // 2)
    values[-1, stuck : stuck + count // 4] = 7.0
    values[-1, stuck + count // 20 : stuck + count // 5] = np.nan
    values[:, count - count // 5 : count - count // 7] = np.nan
    values = values[:, : count - rng.integers(count // 20)]
    times_s = (np.arange(values.shape[1]) + rng.uniform(0, 0.7, values.shape[1])) / rate_hz
    streams = [rig.stream(rig.CHANNELS, rate_hz, is_stamped)]
    blocks = [Block(0, values, 0, times_s if is_stamped else None)]
    if len(values) == 1:
        speeds = rig.RPM + rng.normal(0, 40, (1, round(20 * count / rate_hz)))
        speeds[rng.random(speeds.shape) < 0.3] = np.nan
        streams.append(rig.stream([("shaft speed", "rpm")], 20))
        blocks.append(Block(1, speeds))
    return Session(rig.store_streams(streams, blocks, "rough"))


def streamed(watching, session, rng):
    """Each stream arrives in pieces of its own."""
    said, duration_s = [], session.metadata.duration_s
    reached_s = np.zeros(len(session.metadata.streams))
    while (reached_s < duration_s).any():
        stream = rng.choice(np.flatnonzero(reached_s < duration_s))
        until_s = reached_s[stream] + rng.choice([0.02, 0.02, 0.1, duration_s / 40]) * rng.random()
        blocks = list(session.blocks(reached_s[stream], until_s, stream))
        reached_s[stream] = until_s
        watching.tail.add(blocks, np.minimum(reached_s, duration_s))
        said += watching.work()
    watching.tail.close(duration_s)
    while more := watching.work():
        said += more
    return said


def judged_whole(model, session):
    return list(map(as_stored, model.judge([model.read(session, SILENT)], SILENT)[0].windows))


def assert_same(live, later):
    rounded = {"position", "novelty"}  # Their last digit depends on the size of a batch.
    assert [w.model_dump(exclude=rounded) for w in live] == [
        w.model_dump(exclude=rounded) for w in later
    ]
    for one, other in zip(live, later, strict=True):
        assert one.position == (other.position and pytest.approx(other.position, abs=1e-3))
        assert one.novelty == (other.novelty and pytest.approx(other.novelty, rel=1e-2))


@pytest.mark.parametrize("seed", range(3))
def test_live_verdicts_equal_later_ones(trained, seed):
    rig, model = trained
    session = rough_session(rig, seed)
    later = judged_whole(model, session)
    assert {"no-data"} < {window.verdict for window in later}
    assert_same(
        streamed(Watching(model, session.metadata), session, np.random.default_rng(seed)), later
    )


@pytest.mark.parametrize("trained", ["rules", "paper's rules"], indirect=True)
@pytest.mark.parametrize("seed", range(3))
def test_rules_see_the_same_steps_live(trained, seed, monkeypatch):
    """A step that is slightly wrong seldom changes a verdict, so the steps are compared too."""
    rig, model = trained
    session, seen, windows = rough_session(rig, seed), [], type(model).windows

    def spy(self, steps, *others):
        seen.append(steps)
        return windows(self, steps, *others)

    monkeypatch.setattr(type(model), "windows", spy)
    streamed(Watching(model, session.metadata), session, np.random.default_rng(seed))
    for name, later in vars(model.read(session, SILENT)).items():
        live = np.hstack([getattr(steps, name) for steps in seen])
        np.testing.assert_allclose(live, later[:, : live.shape[1]], rtol=1e-12)


def test_a_model_that_falls_behind_skips_to_the_present_and_says_so(trained):
    rig, model = trained
    session = Session(rig.store(rig.signal(seed=9)))
    later, watching = (
        judged_whole(model, session),
        Watching(model, session.metadata, patience_s=1e-4),
    )
    watching.tail.add(list(session.blocks()), [later[-1].end_s + watching.window_s * 0.9])
    first = watching.work()
    time.sleep(0.001)
    skipped, newest = watching.work()
    assert (skipped.verdict, "too slow" in skipped.reason) == ("skipped", True)
    assert (skipped.start_s, skipped.end_s) == (first[-1].end_s, newest.start_s)
    assert_same([*first, newest], [*later[: len(first)], later[-1]])


def test_silent_or_missing_channels_give_no_data(trained):
    rig, model = trained
    silent = Session(rig.store(rig.signal())).metadata
    others = rig.stream([("wind", "m/s"), ("rain", "mm")], 10)
    for metadata in (silent, silent.model_copy(update={"streams": [others]})):
        watching = Watching(model, metadata)
        watching.tail.add([], [3.0])
        assert {window.verdict for window in watching.work()} == {"no-data"}


def test_a_quality_model_is_refused_in_plain_words(trials, out):
    train("quality-rules", trials[:2], out)
    with pytest.raises(UserError, match="rows of a table"):
        Diagnoser(out).begin(Session(trials[0]).metadata, 0, 0, 1)


def drifting_run(rig, drift, levels=(), seed=50):
    """A run's description and blocks as the recorder has them, and the session that it stores."""
    true_hz, values = rig.RATE_HZ * (1 + drift), rig.signal(seed=seed)
    times_s = np.arange(int(values.shape[1] * (1 + drift))) / true_hz
    values = np.repeat(values, 8, axis=1)[:, (times_s * 8 * rig.RATE_HZ).astype(int)]
    stream = rig.stream(rig.CHANNELS, rig.RATE_HZ).model_copy(update={"nominal_hz": rig.RATE_HZ})
    timeline, blocks, sent = ClockedTimeline(stream, None, 1.0), [], 0
    for now_s in np.arange(0, times_s[-1] + 1, 0.02):
        due = np.searchsorted(times_s, now_s)
        if not 0.80 < now_s / times_s[-1] < 0.93:
            timeline.add(Rows(values[:, sent:due], np.ones(due - sent, int)), now_s)
        blocks, sent = blocks + timeline.release(now_s), due
    excerpt = Excerpt([stream], 0.0)
    blocks = excerpt.cut(Samples(0, blocks, 0.0, 0.0, {}))
    session = Session(rig.store_streams(excerpt.streams, blocks, "drifting", levels))
    return session.metadata.model_copy(update={"streams": excerpt.streams}), blocks, session


@pytest.mark.parametrize("drift", [5e-4, 0.05, -0.05])
def test_a_drifting_clock_is_judged_alike_live_and_later_and_as_a_true_one(trained, drift):
    rig, model = trained
    described, blocks, session = drifting_run(rig, drift)
    assert session.metadata.streams[0].rate_hz == pytest.approx(rig.RATE_HZ * (1 + drift), rel=5e-3)
    watching, live = Watching(model, described), []
    for first in range(0, len(blocks), 7):
        watching.tail.add(blocks[first : first + 7])
        live += watching.work()
    watching.tail.close(session.metadata.duration_s)
    while more := watching.work():
        live += more
    assert_same(live, judged_whole(model, session))
    true = judged_whole(model, drifting_run(rig, 0.0)[2])
    assert np.mean([a.best == b.best for a, b in zip(live, true, strict=False)]) > 0.85
    assert 0 < np.mean([window.verdict == "no-data" for window in live]) < 0.35


@pytest.mark.parametrize("trained", ["bearing"], indirect=True)
def test_a_drifting_clocks_stretch_has_its_true_rate(trained):
    rig, _model = trained
    _described, _blocks, session = drifting_run(rig, 0.05)
    place, _start_s, samples = stretch_of(session, places_of(session.metadata)[0], 1, 3, 10**6)
    assert place.rate_hz == pytest.approx(len(samples) / 2, abs=1)
    assert place.rate_hz == pytest.approx(1.05 * rig.RATE_HZ, rel=5e-3)


def test_runs_whose_rates_differ_train_one_model_which_judges_what_is_shown(new_rig, tmp_path):
    rig = new_rig("bench")
    drifts = enumerate([0.03, 4e-3, -0.02])
    sessions = [drifting_run(rig, drift, rig.LEVELS, seed)[2] for seed, drift in drifts]
    train("temporal-rules", [s.path for s in sessions], path := tmp_path / "m.rigmodel")
    assert {channel.rate_hz for channel in load_model(path)[0].channels} == {rig.RATE_HZ}
    described, blocks, _session = drifting_run(rig, 0.05)
    held = [Trace.of(described.streams[0], join(blocks))]
    verdicts = [
        diagnose_shown(path, described.streams, held, s).verdict for s in [(2, 8), (13, 19)]
    ]
    assert verdicts == ["normal", "slight"]
