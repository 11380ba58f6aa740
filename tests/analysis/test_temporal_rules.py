"""What the rules say, on signals whose rule is known."""

import re

import numpy as np
import pytest

from acquisition.formats.importing import import_files
from acquisition.sessions.library import edit_session
from acquisition.sessions.metadata import Label
from acquisition.sessions.session import Session
from acquisition.sources.simulators.campaigns import simulate
from analysis.actions import diagnose, evaluate, train
from analysis.engines.temporal_rules.frames import Frames, Framing
from analysis.engines.temporal_rules.items import Band, Item, Reading, matches
from analysis.engines.temporal_rules.variants import jittered, spliced
from analysis.engines.temporal_rules.wording import Wording
from analysis.model_store import load_model, read_card

RULES = "temporal-rules"


def test_rules_are_few_readable_and_severe_first(model):
    table = read_card(model).rules
    assert [(rule.number, rule.label) for rule in table.rules] == [(1, "severe"), (2, "slight")]
    readable = r"drum (torque averages above [\d.]+ N·m|speed averages below [\d.]+ rpm) over .* s"
    for rule in table.rules:
        assert re.fullmatch(readable, rule.text)
        assert set(rule.measures) == {measure.key for measure in table.measures}
        assert (rule.measures["confidence"], rule.measures["re_support"]) == (1, 0.5)
    assert '"normal"' in table.note


def test_the_papers_items_are_pairs_of_gaussian_letters(trials, out):
    train(RULES, trials, out, settings={"method": "paper"})
    fitted = load_model(out)[1]
    assert (fitted.cleaning.step_s, fitted.framing.span) == (0.5, 40)
    for rule in fitted.rules:
        assert rule.measures["re_support"] >= 0.12
        for item in sum(rule.pattern, ()):
            assert re.fullmatch(rf"({item.reading.channel}[A-D]){{2}}", item.code)
            mean, spread = [(140, 40), (840, 60)][item.reading.channel]
            edges = [None, *(mean + spread * 0.816 * np.array([-0.67, 0, 0.67])), None]
            letter = "ABCD".index(item.code[-1])
            assert [item.band.low, item.band.high] == pytest.approx(edges[letter:][:2], abs=4)


def test_the_order_of_classes_can_be_set(trials, out):
    card = train(RULES, trials, out, settings={"levels": "normal;slight;severe"})
    assert [rule.label for rule in card.rules.rules] == ["normal", "slight"]


def test_a_class_without_a_rule_is_named(trials, out):
    card = train(RULES, trials, out, settings={"min_lift": 100})
    assert card.rules.rules == []
    assert "never reports them: severe, slight" in card.notes[0]


def store_pulses(bench, orders):
    """Cycles in which each channel has one pulse, at no fixed time. Only their order differs."""
    rng = np.random.default_rng(0)
    for number in range(40):
        values, start = rng.normal(10, 0.1, (2, 30)), rng.integers(1, 20)
        order = list(orders)[number % 2]
        for channel, delay in enumerate(orders[order]):
            values[channel, start + delay : start + delay + 3] += 20
        bench.store(values, f"cycle {number}", tags={"order": order}, rate_hz=1)


def test_the_papers_method_learns_an_order_of_events(bench, out):
    store_pulses(bench, {"normal": (6, 0), "severe": (0, 6)})
    settings = {"method": "paper", "cycles": "yes", "spike_samples": "0", "max_conditions": "2"}
    card = train(RULES, [bench.library], out, "order", settings)
    assert card.evaluation.accuracy > 0.9
    assert re.match(r"drum torque .*, then drum speed", card.rules.rules[0].text)


def test_cycles_are_recognised_and_their_rules_name_a_time(bench, out):
    rng = np.random.default_rng(0)
    for number in range(40):
        values = rng.normal(0, 0.3, (2, 30)) + 20 * np.sin(np.arange(30) / 4) + rng.normal(0, 5)
        values[0, 12] += 4 * (number % 2)
        session = bench.store(values, tags={"valve": ("ok", "late")[number % 2]}, rate_hz=1)
    card = train(RULES, [bench.library], out, "valve")
    assert card.evaluation.accuracy > 0.9
    assert "12–13 s" in card.rules.rules[0].text
    [window] = diagnose(out, [session])[0].windows
    assert (window.start_s, window.end_s, window.verdict) == (0, 30, "late")


def test_steady_runs_of_one_length_are_not_taken_for_cycles(bench, out):
    train(RULES, bench.steady_runs(), out, "state")
    assert not load_model(out)[1].framing.cycles


def test_the_default_learns_that_one_event_follows_another(bench, out):
    """The speed dips often, but it is a fault only soon after the torque has peaked."""
    rng = np.random.default_rng(0)
    for _run in range(4):
        values, labels = rng.normal([[100], [900]], 2, (2, 50 * 144)), []
        for k, start_s in enumerate(range(0, 144, 12)):
            surge = np.repeat([80, -80], 50)  # It leaves no trace in a longer mean.
            values[0, 50 * (start_s + 4) : 50 * (start_s + 6)] += surge * (k % 3 != 0)
            values[1, 50 * (start_s + 8) : 50 * (start_s + 12)] -= 80 * (k % 3 != 1)
            labels.append(Label(label="normal", start_s=start_s, end_s=start_s + 8))
            late = "severe" if k % 3 == 2 else "normal"
            labels.append(Label(label=late, start_s=start_s + 8, end_s=start_s + 12))
        edit_session(bench.store(values), labels=labels)
    card = train(RULES, [bench.library], out, settings={"settle_s": 0})
    assert card.evaluation.accuracy > 0.97
    assert re.match(r"drum torque .*, then drum speed", card.rules.rules[0].text)


@pytest.mark.parametrize(
    ("limits", "expected"),
    [({}, True), ({"min_gap": 4}, False), ({"max_gap": 2}, False), ({"reach": 2}, False)],
)
def test_waits_limit_a_match(limits, expected):
    values = np.zeros((1, 2, 8))
    values[0, 0, 2] = values[0, 1, 5] = 1
    first, second = (
        (Item(reading=Reading(channel=channel, first=0, last=7), band=Band(low=1)),)
        for channel in (0, 1)
    )
    usual = {"window": 2, "span": 8, "cycles": False, "reach": 8, "min_gap": 1, "max_gap": None}
    found = matches([(first, second), (second, first)], Frames(values), Framing(**usual | limits))
    assert found.tolist() == [[expected], [False]]


@pytest.mark.parametrize(
    ("band", "sliding", "in_a_cycle"),
    [
        (Band(low=5), "rises by more than 5 N·m in 1 s", "is over 5 N·m higher"),
        (Band(low=-5), "falls by no more than 5 N·m in 1 s", "is at most 5 N·m lower"),
        (Band(high=5), "rises by no more than 5 N·m in 1 s", "is at most 5 N·m higher"),
        (Band(high=-5), "falls by more than 5 N·m in 1 s", "is over 5 N·m lower"),
    ],
)
def test_changes_are_worded_with_their_sign(model, band, sliding, in_a_cycle):
    fitted = load_model(model)[1]
    reading = Reading(channel=0, first=7, last=7, length=2, base_length=2, base_lag=2)
    pattern = ((Item(reading=reading, band=band),),)
    cycles = fitted.framing.model_copy(update={"cycles": True})
    assert Wording(fitted.cleaning, fitted.framing).rule(pattern) == f"drum torque {sliding}"
    expected = f"drum torque at 3–4 s {in_a_cycle} than at 2–3 s"
    assert Wording(fitted.cleaning, cycles).rule(pattern) == expected


def test_the_simulated_combine_is_learnt_without_its_travel_speed(tmp_path, out):
    card = train(RULES, simulate("combine-sim", tmp_path / "library", seed=101), out)
    assert card.simulated and card.evaluation.simulated
    assert len(card.channels) == 10
    assert card.classes == ["normal", "slight", "medium", "severe"]
    assert card.evaluation.accuracy > 0.75
    assert len(card.rules.rules) <= 15


def test_real_hydraulic_cycles_tell_a_leaking_pump(real_data, bench):
    names = ["PS1", "FS1", "SE", "EPS1"]
    cycles = np.stack([np.loadtxt(real_data / "hydraulic" / f"{n}.txt") for n in names], axis=1)
    conditions = np.loadtxt(real_data / "hydraulic" / "profile.txt", dtype=int)
    for index in range(215, len(cycles), 13):  # Each from another run of like cycles.
        tags = {"pump": str(conditions[index, 2]), "third": str(index // 13 // 4 % 3)}
        channels = [(name, "") for name in names]
        bench.store(cycles[index], f"cycle {index}", tags=tags, rate_hz=1, channels=channels)
    assert evaluate(RULES, [bench.library], "pump", "third").accuracy >= 0.85


def test_real_stamped_runs_are_learnt_from_interval_labels(real_data, tmp_path, out):
    files = [real_data / "skab" / "valve1" / f"{number}.csv" for number in range(4, 12)]
    sessions = import_files(files, tmp_path / "library").sessions
    for file, path in zip(files, sessions, strict=True):
        session = Session(path)
        times_s = session.read(0).times_s
        anomaly = np.loadtxt(file, delimiter=";", skiprows=1, usecols=9)
        edges_s = [0, *times_s[np.flatnonzero(anomaly)[[0, -1]]], session.metadata.duration_s]
        labels = [
            Label(label=name, start_s=edges_s[k], end_s=edges_s[k + 1])
            for k, name in enumerate(["normal", "closed", "normal"])
        ]
        edit_session(path, labels=labels)
    card = train(RULES, sessions, out)
    assert "anomaly" not in [channel.name for channel in card.channels]
    assert card.evaluation.accuracy > 0.8


def test_two_sensors_of_one_unit_are_added_where_their_errors_cancel(bench, out):
    rng, channels = np.random.default_rng(0), [("left load", "kN"), ("right load", "kN")]
    for _run in range(4):
        sway = np.repeat(rng.normal(0, 30, 6), 500)
        values = rng.normal(100, 1, (2, 3000)) + [sway, -sway] + 5 * (np.arange(3000) >= 1500)
        labels = [
            Label(label=name, start_s=30 * k, end_s=30 * k + 30)
            for k, name in enumerate(["normal", "severe"])
        ]
        edit_session(bench.store(values, channels=channels), labels=labels)
    card = train(RULES, [bench.library], out)
    assert card.evaluation.accuracy > 0.97
    assert card.rules.rules[0].text.startswith("left load + right load averages above 20")
    assert card.rules.rules[0].channels == ["left load", "right load"]


def test_spliced_windows_keep_their_present_and_get_another_class_as_their_past():
    truths = np.array([0, 0, 1, 2, 3])
    frames = np.repeat(truths, 6).reshape(5, 1, 6)
    before = np.array([4, 0, 0, 0, 0]), np.array([1, 1, 2, 3, -1])
    variants, their_truths = spliced(frames, truths, *before, 100, np.random.default_rng(0))
    assert set(their_truths) == {0}
    assert {tuple(frame[0]) for frame in variants} <= {(2, 2, 2, 2, 0, 0), (3, 3, 3, 3, 0, 0)}


def test_jitter_is_the_scatter_of_like_cycles_and_not_the_distance_between_classes():
    rng, truths = np.random.default_rng(0), np.append(np.arange(60) % 2, 2)
    frames = rng.normal(0, 1, (61, 2, 20)) + 100 * truths[:, None, None]
    variants, their_truths = jittered(frames, truths, 200, rng)
    assert len(variants) == 200
    assert 1.3 < (variants - 100 * their_truths[:, None, None]).std() < 2
