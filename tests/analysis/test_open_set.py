import numpy as np
import pytest
from scipy.io import loadmat
from scipy.signal import resample

from acquisition.sessions.metadata import Label
from analysis.actions import diagnose, train
from analysis.assessment import assess
from analysis.engines.open_set.engine import OpenSetEngine
from analysis.engines.protocol import State
from analysis.model_store import load_model, read_card
from resources.messages import UserError
from tests.analysis.rail import DELAYED, NORMAL, QUICK, STATES, WORN, captures, pressure, store


@pytest.fixture(scope="module")
def training(tmp_path_factory):
    return captures(tmp_path_factory.mktemp("rail"))


@pytest.fixture(scope="module")
def models(training, tmp_path_factory):
    paths = {method: tmp_path_factory.mktemp("models") / method for method in ("default", "paper")}
    for method, path in paths.items():
        train("open-set", training, path, "state", {"method": method, **QUICK})
    return paths


@pytest.fixture
def judged(models, tmp_path):
    def judge(values, **how):
        return diagnose(models["default"], [store(tmp_path, values, **how)], review=False)[0]

    return judge


def test_trained_states_are_named_and_a_worn_plunger_is_unknown(judged):
    for state in STATES:
        diagnosis = judged(pressure(state, 100))
        assert (diagnosis.verdict, diagnosis.best) == (state, state)
    worn = judged(pressure(WORN, 100))
    [window] = worn.windows
    assert (worn.verdict, worn.best, window.best) == ("unknown", NORMAL, NORMAL)
    assert window.novelty > 1.5
    assert window.position.off_plane > 1


def test_the_table_counts_with_and_without_the_guard(models, training, tmp_path):
    new = captures(tmp_path, [*STATES, WORN], range(100, 103))
    result = assess(models["default"], [*new, training[0], store(tmp_path, pressure(WORN, 1))])
    rows = [(r.state, r.trained, r.count, r.right_unguarded, r.right_guarded) for r in result.rows]
    assert rows == [(NORMAL, True, 3, 3, 3), (DELAYED, True, 3, 3, 3), (WORN, False, 3, 0, 3)]
    assert result.guarded.undecided == {"unknown": [0, 0, 3]}
    assert ["learnt from" in note for note in result.notes] == [True, False]
    with pytest.raises(UserError, match="nothing to test"):
        assess(models["default"], training)


@pytest.mark.parametrize("method", ["default", "paper"])
def test_every_point_of_the_map_opens_its_own_signal(models, method):
    card = read_card(models[method])
    drawn = card.exhibits.boundary_map
    assert (len(drawn.points), drawn.decides) == (40, method == "paper")
    point = drawn.points[-1]
    [window] = diagnose(models[method], [point.session], review=False)[0].windows
    assert (window.start_s, window.end_s, window.best) == (point.start_s, point.end_s, point.label)
    assert (window.position.x, window.position.y) == pytest.approx((point.x, point.y), abs=1e-4)
    assert [box.label for box in card.exhibits.features[0].boxes] == card.classes


def test_the_card_warns_of_few_samples_a_cycle(models):
    notes = " ".join(read_card(models["paper"]).notes)
    assert "6.3 samples a cycle. Fewer than 10" in notes
    assert f"first {read_card(models['paper']).exhibits.boundary_map.dimensions} IMFs" in notes


def test_a_faulty_sensor_is_no_new_fault(judged):
    sound = pressure(NORMAL, 100)
    holed = np.where(np.arange(1000) < 300, np.nan, sound)
    faults = {"flat": np.full(1000, 200.0), "clipped": np.minimum(sound, 186), "gaps": holed}
    for word, values in faults.items():
        diagnosis = judged(values)
        assert diagnosis.verdict == "no-data"
        assert word in diagnosis.reason


def test_other_names_units_and_rates_give_the_same_answer(judged):
    values = pressure(DELAYED, 100)
    plain = judged(values).windows[0]
    in_bar = judged(10 * values, name="P", unit="bar").windows[0]
    assert in_bar.novelty == pytest.approx(plain.novelty, abs=0.01)
    assert judged(resample(values, 2500), rate_hz=2500).verdict == DELAYED
    with pytest.raises(UserError, match="is in V, but the model needs MPa"):
        judged(values / 40, unit="V")
    assert "more slowly" in judged(values[::2], rate_hz=500).reason
    with pytest.raises(UserError, match="sampled at 100 Hz"):
        judged(values[::10], rate_hz=100)


def test_captures_of_any_length_are_judged_or_refused_with_the_reason(judged):
    values = pressure(DELAYED, 100, 2.6)
    assert [(w.start_s, w.end_s) for w in judged(values).windows] == [(0, 1), (1, 2)]
    short = judged(values[:700])
    assert (short.verdict, short.windows[0].end_s) == (DELAYED, 0.7)
    assert judged(pressure(WORN, 100)[:700]).verdict == "unknown"
    assert "needs 0.5 s" in judged(values[:400]).reason


@pytest.mark.parametrize("method", ["default", "paper"])
def test_unequal_captures_and_a_tiny_class_can_be_learnt(tmp_path, out, method):
    lengths = [1000, 900, 800, 950] * 10
    sessions = [
        store(tmp_path / "library", pressure(NORMAL, seed % 20)[:length], NORMAL)
        for seed, length in enumerate(lengths)
    ]
    sessions += [store(tmp_path / "library", pressure(DELAYED, 0)[:n], DELAYED) for n in (900, 99)]
    card = train("open-set", sessions, out, "state", {"method": method, **QUICK})
    assert card.classes == list(STATES)
    assert any("No whole window" in note for note in card.notes)
    assert any("one window each" in note and DELAYED in note for note in card.notes)


def test_a_class_with_no_sound_signal_is_refused(training, tmp_path, out):
    dead = store(tmp_path / "library", np.zeros(1000), "dead")
    with pytest.raises(UserError, match=r"lack it: dead.*flat"):
        train("open-set", [*training, dead], out, "state", QUICK)


def test_one_run_with_interval_labels_is_calibrated_on_blocks(tmp_path, out):
    values = np.concatenate([pressure(state, 0, 4.0) for state in STATES])
    labels = [Label(label=state, start_s=4 * k, end_s=4 * k + 4) for k, state in enumerate(STATES)]
    run = store(tmp_path / "library", values, labels=labels)
    card = train("open-set", [run], out, settings=QUICK)
    assert any("blocks of time" in note for note in card.notes)
    assert diagnose(out, [run], review=False)[0].verdict == DELAYED


@pytest.mark.parametrize("method", ["default", "paper"])
def test_a_state_with_parts_missing_is_refused(models, method):
    state = load_model(models[method])[1].state()
    for name in state.arrays:
        arrays = {key: array for key, array in state.arrays.items() if key != name}
        with pytest.raises(ValueError, match=r"missing|incomplete"):
            OpenSetEngine.restore(State(state.values, arrays))
    with pytest.raises(ValueError, match="does not fit"):
        OpenSetEngine.restore(State(state.values | {"imfs": 1}, state.arrays))


def test_real_vibration_of_other_fault_sizes_is_unknown(real_data, tmp_path, out):
    def record(number, start, stop, state=None):
        values = loadmat(real_data / "cwru" / f"{number}.mat")[f"X{number:03d}_DE_time"].ravel()
        library = tmp_path / "library"
        return store(library, values[start:stop], state, "vibration", "g", 12_000)

    known = {99: "normal", 107: "inner", 120: "ball", 132: "outer"}
    train("open-set", [record(n, 0, 84_000, s) for n, s in known.items()], out, "state", QUICK)
    later = [record(number, 84_000, 120_000) for number in (*known, 171, 187, 199, 224)]
    diagnoses = diagnose(out, later, review=False)
    assert [d.verdict for d in diagnoses] == [*known.values(), *["unknown"] * 4]
    assert diagnoses[0].windows[0].end_s <= 0.35
