"""What holds for every simulated rig, the stress rig, and the demo campaigns."""

import subprocess
import sys
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from acquisition.sessions.library import session_paths
from acquisition.sessions.session import Session
from acquisition.sessions.streams import join
from acquisition.sources import build_sources
from acquisition.sources.simulators.campaigns import CAMPAIGNS, simulate
from configs.rig import Rig, load_rig
from resources.messages import UserError
from resources.progress import Cancelled, Progress

every_rig = pytest.mark.parametrize("name", CAMPAIGNS)


def build(name, **values):
    return build_sources(Rig(name=name, sources=[{"kind": name, **values}]))[0]


def samples(blocks):
    streams = sorted({block.stream for block in blocks})
    return [join([block for block in blocks if block.stream == s]).values for s in streams]


def same(one, other):
    return all(np.array_equal(a, b, equal_nan=True) for a, b in zip(one, other, strict=True))


@every_rig
@settings(max_examples=12)
@given(seed=st.integers(0, 1000), stops_s=st.lists(st.floats(0, 1.2), max_size=25))
def test_samples_do_not_depend_on_how_they_are_read(name, seed, stops_s):
    whole, divided = build(name, seed=seed), build(name, seed=seed)
    level = (load_rig(name).levels or [None])[-1]
    whole.set_condition(None, level)
    blocks, counts = [], Counter()
    for until_s in [*stops_s, 1.2]:  # Unsorted: asking for the past returns nothing.
        divided.set_condition(None, level)
        for block in divided.read(until_s):
            stream = divided.streams[block.stream]
            assert len(block) and block.first == counts[block.stream]
            assert block.values.dtype == stream.dtype
            assert len(block.values) == len(stream.channels)
            assert stream.times_of(block)[-1] < until_s
            counts[block.stream] += len(block)
            blocks.append(block)
    assert same(samples(blocks), samples(whole.read(1.2)))
    assert [counts[i] for i in sorted(counts)] == [round(1.2 * s.rate_hz) for s in whole.streams]


@every_rig
def test_a_shipped_rig_differs_every_run(name):
    [one], [other] = build_sources(load_rig(name)), build_sources(load_rig(name))
    assert one.simulated
    assert not same(samples(one.read(0.5)), samples(other.read(0.5)))


@every_rig
def test_an_unknown_level_is_the_same_as_none(name):
    told, untold = build(name, seed=1), build(name, seed=1)
    told.set_condition(None, "squeaky")
    assert same(samples(told.read(0.5)), samples(untold.read(0.5)))


def test_simulators_need_no_slow_imports():
    code = (
        "import sys, acquisition.sources.simulators.campaigns\n"
        "import acquisition.sources.simulators.combine, acquisition.sources.simulators.stress\n"
        "assert not {'scipy', 'numba'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_stress_ramp_counts_every_sample_and_wraps():
    source = build("stress-sim", seed=0)
    [stream] = source.streams
    assert (len(stream.channels), stream.rate_hz, stream.channels[0].name) == (32, 51_200, "ramp")
    for until_s in range(1, 330):
        [block] = source.read(until_s)
        indexes = np.arange(block.first, block.first + len(block))
        assert np.array_equal(block.values[0], indexes % 2**24)
    assert indexes[-1] > 2**24


def test_stress_spikes_are_rare_single_samples():
    vibration = build("stress-sim", seed=0).read(8)[0].values[1:]
    _channels, places = np.nonzero(np.abs(vibration) > 6 * vibration.std(axis=1, keepdims=True))
    assert 1 <= len(places) <= 20
    assert 1 not in np.diff(places)


def stored(name, library, seed=0):
    paths = simulate(name, library, seed)
    assert sorted(paths) == session_paths(library)
    sessions = [Session(path) for path in paths]
    for session in sessions:
        metadata = session.metadata
        assert metadata.simulated and metadata.origin == "generated" and metadata.closed
        assert all(label.origin == "plan" for label in metadata.labels)
    return sessions


def test_combine_campaign_runs_each_trial_to_its_stall(tmp_path):
    sessions = stored("combine", tmp_path)
    assert [session.path for session in sessions] == session_paths(tmp_path)
    assert Counter(session.metadata.tags["scheme"] for session in sessions) == {"1": 10, "2": 4}
    for session in sessions:
        labels = session.metadata.labels
        assert [label.label for label in labels] == ["normal", "slight", "medium", "severe"]
        assert [label.start_s for label in labels] == [0, *(label.end_s for label in labels[:-1])]
        assert labels[-1].end_s == session.metadata.duration_s
        cylinder_rpm = samples(list(session.blocks()))[0][5]
        assert 0 < np.sum(cylinder_rpm == 0) / 50 < 3
    assert len({session.metadata.labels[2].start_s for session in sessions}) > 4


def test_bearing_campaign_has_several_bearings_in_each_class(tmp_path):
    sessions = stored("bearing-sim", tmp_path)
    tags = [session.metadata.tags for session in sessions]
    bearings = {(tag["fault"], tag["bearing_id"]) for tag in tags}
    assert Counter(fault for fault, _id in bearings) == dict.fromkeys(
        load_rig("bearing-sim").levels, 3
    )
    assert len({tag["bearing_id"] for tag in tags}) == 12
    assert len({(tag["bearing_id"], tag["rpm"], tag["load"]) for tag in tags}) == len(tags) == 72
    assert [s.metadata.labels[0].label for s in sessions] == [tag["fault"] for tag in tags]


def test_rail_campaign_leaves_the_worn_plunger_untrained(tmp_path):
    captures = [session.metadata for session in stored("Rail", tmp_path)]
    trained = dict.fromkeys(load_rig("rail-sim").levels[:4], 40)
    assert Counter(capture.tags.get("state") for capture in captures) == {**trained, None: 10}
    for capture in captures:
        labels = [label.label for label in capture.labels]
        if "state" in capture.tags:
            assert labels == [capture.tags["state"]]
        else:
            assert (labels, capture.tags["untrained"]) == ([], "worn plunger")


def test_a_campaign_repeats_by_seed_and_its_rig_makes_the_same_samples(tmp_path):
    first, again, other = (
        stored("stress", tmp_path / folder, seed)[0]
        for folder, seed in zip("abc", (5, 5, 6), strict=True)
    )
    values = samples(list(first.blocks()))
    assert same(values, samples(list(again.blocks())))
    assert not same(values, samples(list(other.blocks())))
    [source] = build_sources(Rig(**first.metadata.rig))
    assert same(values, samples(source.read(first.metadata.duration_s)))


def test_a_cancelled_campaign_removes_only_its_own_sessions(tmp_path):
    earlier = simulate("stress", tmp_path)
    progress = Progress(is_cancelled=lambda: len(session_paths(tmp_path)) > len(earlier) + 2)
    with pytest.raises(Cancelled):
        simulate("combine", tmp_path, progress=progress)
    assert sorted(tmp_path.iterdir()) == earlier


@pytest.mark.parametrize(
    ("name", "seed", "words"),
    [("combin", 0, 'Did you mean "combine-sim"'), ("pump", 0, "Choose from"), ("rail", -1, "seed")],
)
def test_mistakes_are_named(tmp_path, name, seed, words):
    with pytest.raises(UserError, match=words):
        simulate(name, tmp_path, seed)
    assert not list(tmp_path.iterdir())
