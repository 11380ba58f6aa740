"""A healthy verdict needs evidence, on rigs where that once failed."""

import json

import numpy as np
import pytest

from acquisition.sessions.library import edit_session
from acquisition.sessions.metadata import Label
from acquisition.sessions.session import Session
from acquisition.sessions.streams import Block
from acquisition.sources.simulators.campaigns import simulate
from analysis.actions import diagnose, evaluate, train
from analysis.model_store import load_model, read_card
from analysis.range_fitting import fit_range
from analysis.results import ExpectedChannel, WindowVerdict
from configs.class_order import ClassOrder
from resources.messages import UserError

RULES = ["temporal-rules", "quality-rules"]


def said(diagnosis):
    return {window.verdict for window in diagnosis.windows}


@pytest.fixture(scope="module")
def combine(tmp_path_factory):
    return simulate("combine-sim", tmp_path_factory.mktemp("combine"), seed=5)


@pytest.fixture(scope="module", params=RULES)
def combine_model(request, combine, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "combine.rigmodel"
    train(request.param, combine[1:5], path, hold_out="scheme")
    return path


@pytest.fixture
def changed(combine, combine_model, bench):
    """The verdicts on a held-out trial, whose channels a function has changed by name."""

    def judged(change):
        session = Session(combine[0])
        stream, values = session.metadata.streams[0], session.read(0).values.copy()
        change(dict(zip([channel.name for channel in stream.channels], values, strict=True)))
        return diagnose(combine_model, [bench.store_streams([stream], [Block(0, values)])])[0]

    return judged


@pytest.mark.parametrize("name", ["stalk auger torque", "conveyor torque", "cylinder torque"])
@pytest.mark.parametrize("mishap", ["noise", "kN·m"])
def test_a_spoilt_torque_leaves_no_window_normal(changed, name, mishap):
    def spoil(channels):
        own = channels[name]
        own[:] = own / 1000 if mishap == "kN·m" else np.random.default_rng(0).normal(0, 2, len(own))

    assert "normal" not in said(changed(spoil))


def test_a_jam_beyond_all_training_is_not_normal_and_names_its_channels(changed):
    def jam(channels):
        for own in channels.values():
            own[:] = np.resize(own[:500], len(own))
        channels["cylinder torque"] *= 888 / np.nanmean(channels["cylinder torque"])
        channels["cylinder speed"] *= 152 / np.nanmean(channels["cylinder speed"])

    found = changed(jam)
    assert "normal" not in said(found)
    assert found.verdict in ("unknown", "slight", "medium", "severe")
    if found.verdict == "unknown":
        assert '"cylinder speed" is 15' in found.reason
        assert '"cylinder torque" is ' in found.reason


def test_rest_has_no_data_but_a_stall_is_severe(changed):
    def rest(channels):
        for name, own in channels.items():
            own[:] = np.random.default_rng(0).normal(0, 2, len(own)) * ("torque" in name)

    resting = changed(rest)
    assert (resting.verdict, said(resting)) == ("no-data", {"no-data"})
    assert "at rest" in resting.reason
    assert changed(lambda channels: None).windows[-1].verdict == "severe"


@pytest.mark.parametrize("engine", RULES)
def test_a_one_channel_model_converts_or_refuses_units(bench, out, engine):
    def stored(values, unit, **more):
        return bench.store(values[:1], channels=[("rail", unit)], **more)

    train(engine, [stored(bench.signal(seed=k), "MPa", levels=bench.LEVELS) for k in range(3)], out)
    for level in bench.LEVELS:
        values = bench.signal([level], seed=9)
        for factor, unit in [(10, "bar"), (0.145038, "ksi")]:
            assert diagnose(out, [stored(factor * values, unit)])[0].verdict == level
    with pytest.raises(UserError, match="is in °C, but the model needs MPa"):
        diagnose(out, [stored(values, "°C")])
    values[0, ::2], values[0, 1::2] = -9999, -9998
    assert diagnose(out, [stored(values, "MPa")])[0].verdict == "unknown"


def test_position_is_no_input_and_a_lost_fix_costs_nothing(bench, out):
    channels, rng = [*bench.CHANNELS, ("latitude", "°")], np.random.default_rng(0)
    for seed in range(3):
        values = np.vstack([bench.signal(seed=seed), rng.normal(32, 1e-4, 1500)])
        bench.store(values, levels=bench.LEVELS, channels=channels)
    card = train("temporal-rules", [bench.library], out)
    assert [channel.name for channel in card.channels] == ["drum torque", "drum speed"]
    values[2] = np.nan
    [found] = diagnose(out, [bench.store(values, channels=channels)])
    assert found.seconds == {"normal": 10, "slight": 10, "severe": 10}


def test_an_hour_meter_has_no_range(bench, out):
    channels = [*bench.CHANNELS, ("hours", "h")]

    def values(day, levels):
        own = bench.signal(levels, day)
        return np.vstack([own, 100 * day + np.arange(own.shape[1]) / 180_000])

    for day in range(3):
        bench.store(values(day, bench.LEVELS), levels=bench.LEVELS, channels=channels)
    train("temporal-rules", [bench.library], out)
    later = bench.store(values(50, ["normal"]), channels=channels)
    assert diagnose(out, [later])[0].verdict == "normal"


def test_a_training_run_with_an_unplugged_sensor_does_not_make_zero_healthy(bench, out):
    values = bench.signal(["normal"], seed=8)
    values[0] = np.random.default_rng(0).normal(0, 1, values.shape[1])
    unplugged = bench.store(values, levels=["normal"])
    train("temporal-rules", [*bench.trials(4), unplugged], out)
    assert "normal" not in said(diagnose(out, [unplugged])[0])


def test_a_class_that_was_trained_at_rest_keeps_its_name(bench, out):
    for seed in range(3):
        idle = np.random.default_rng(seed).normal(0, 1, (2, 500))
        values = np.hstack([bench.signal(["normal"], seed), idle])
        run = bench.store(values, levels=["normal", "stopped"])
    train("temporal-rules", [bench.library], out)
    assert diagnose(out, [run])[0].windows[-1].verdict == "stopped"


@pytest.mark.parametrize("engine", RULES)
@pytest.mark.parametrize(("column", "noise"), [("State", 0.01), ("code", 0)])
def test_a_copy_of_the_tag_scores_nothing(bench, engine, column, noise):
    rng = np.random.default_rng(0)
    for k in range(16):
        values = np.vstack([rng.normal(100, 3, (2, 500)), rng.normal(k % 2, noise, 500)])
        channels = [*bench.CHANNELS, (column, "")]
        bench.store(values, tags={"state": "ab"[k % 2]}, channels=channels)
    found = evaluate(engine, [bench.library], "state")
    assert found.accuracy < 0.85
    assert f"Left out, since they only repeat the label: {column}." in found.notes


def test_a_tag_that_repeats_the_class_is_no_condition(bench, out):
    for k, path in enumerate(bench.steady_runs(4)):
        edit_session(
            path, tags=Session(path).metadata.tags | {"grade": str(k // 4), "day": str(k % 2)}
        )
    card = train("quality-rules", [bench.library], out, "state", {"tags": "grade;day"})
    assert "Left out, since they only repeat the label: grade." in card.notes
    assert not any("grade" in rule.text for rule in card.rules.rules)


def test_a_column_is_a_copy_though_the_labels_were_drawn_by_hand(bench, out):
    for seed in range(3):
        values = np.vstack([bench.signal(seed=seed), np.repeat([0.0, 1, 1], 500)])
        labels = [
            Label(label="normal", start_s=0, end_s=11.3),
            Label(label="fault", start_s=11.3, end_s=30),
        ]
        edit_session(bench.store(values, channels=[*bench.CHANNELS, ("flag", "")]), labels=labels)
    assert len(train("temporal-rules", [bench.library], out).channels) == 2


def test_a_run_summed_up_across_many_gaps_can_be_faulty_but_not_healthy(bench, out):
    train("quality-rules", bench.steady_runs(), out, "state")
    for level, verdict in [("normal", "no-data"), ("severe", "severe")]:
        values = bench.signal([level], seed=3)
        values[:, np.arange(500) % 100 < 20] = np.nan
        assert diagnose(out, [bench.store(values)])[0].verdict == verdict


@pytest.mark.parametrize("engine", RULES)
def test_idling_and_work_are_healthy_but_a_mix_of_the_two_is_not(bench, out, engine):
    def steady(torque, speed, seed=0):
        return np.random.default_rng(seed).normal([[torque], [speed]], 3, (2, 500))

    bench.trials(3)
    bench.store(steady(40, 400), levels=["normal"])
    train(engine, [bench.library], out)
    ranges = load_model(out)[1]
    ranges = getattr(ranges, "scheme", ranges).healthy_range
    figures = np.array([[[t, 3], [s, 3]] for t, s in [(40, 400), (100, 900), (70, 650), (40, 900)]])
    windows = [WindowVerdict(start_s=0, end_s=1, verdict="normal", best="normal")] * 4
    *known, mixed = ranges.applied(windows, figures.astype(float), read_card(out).order)
    assert [window.verdict for window in [*known, mixed]] == [*["normal"] * 3, "unknown"]
    assert "never had these together" in mixed.reason
    assert diagnose(out, [bench.store(steady(40, 900, 1))])[0].verdict != "normal"


def test_a_brief_event_counts_where_the_channels_bear_it_out(model, bench):
    values = bench.signal(["normal"] * 6, seed=7)
    jammed, blind = values.copy(), values.copy()
    jammed[:, 1000:1050] += [[500], [-600]]
    assert diagnose(model, [bench.store(jammed)])[0].verdict == "severe"
    [needed] = load_model(model)[1].needed
    blind[needed, 1000:1200] = np.nan
    assert diagnose(model, [bench.store(blind)])[0].verdict == "normal"
    blind[1 - needed, 1000:1200] *= 2
    assert diagnose(model, [bench.store(blind)])[0].verdict == "unknown"


def test_overlapping_labels_teach_nothing(bench, out):
    first, *others = bench.trials(3)
    described = json.loads((first / "session.json").read_text("utf-8"))
    described["labels"][0]["end_s"] = 25
    (first / "session.json").write_text(json.dumps(described), "utf-8")
    assert "labels overlap" in train("temporal-rules", [first, *others], out).notes[0]


def test_a_coarse_sensor_may_repeat_itself_but_not_for_long(bench, out):
    def coarse(levels, seed):
        values = bench.signal(levels, seed)
        for second in range(1, values.shape[1] // 50, 5):
            values[:, 50 * second : 50 * second + 50] = values[:, [50 * second]]
        return values

    trials = [bench.store(coarse(bench.LEVELS, seed), levels=bench.LEVELS) for seed in range(3)]
    train("quality-rules", trials, out)
    values = coarse(["normal"] * 3, 9)
    assert "no-data" not in said(diagnose(out, [bench.store(values)])[0])
    values[:, 500:] = values[:, [500]]
    assert diagnose(out, [bench.store(values)])[0].verdict == "no-data"


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(
    ("runs", "said_of"),
    [
        (400, {6.6: "ok", 3.3: "unknown", 0.0: "unknown"}),
        (40, {6.6: "ok", 3.3: "ok", 0.0: "unknown"}),  # Two in forty are no strays.
    ],
)
def test_two_stray_runs_make_neither_half_a_reading_nor_zero_healthy(runs, said_of, sign):
    figures = np.full((runs, 2, 2), np.nan)
    figures[..., 0] = np.random.default_rng(0).normal([900, 6.6], [5, 0.03], (runs, 2))
    figures[:2, 1, 0] = 2.1, 3.4
    units = {"speed": "rpm", "flow": "l/min"}
    channels = [ExpectedChannel(name=name, unit=unit, rate_hz=1) for name, unit in units.items()]
    order = ClassOrder(classes=["ok"], healthy="ok")
    ranges = fit_range(channels, sign * figures, ["ok"] * runs, np.arange(runs), order)
    tried = sign * np.array([[[900, np.nan], [flow, np.nan]] for flow in said_of])
    windows = [WindowVerdict(start_s=0, end_s=1, verdict="ok", best="ok")] * len(tried)
    assert [w.verdict for w in ranges.applied(windows, tried, order)] == list(said_of.values())
