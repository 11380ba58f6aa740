"""The bearing engine, on a made-up rig and on real records."""

import json
import math
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from scipy.signal import resample

from acquisition.formats.importing import import_manifest
from acquisition.sessions.library import session_paths
from acquisition.sessions.session import Session
from analysis.actions import diagnose, train
from analysis.engines.bearing.engine import BearingEngine
from analysis.model_store import load_model
from cli.model_commands import evaluate as evaluate_command
from resources.messages import UserError
from resources.progress import SILENT

QUICK = {"n_modes": 3, "alpha": 500, "epochs": 1}
BEARINGS = {"normal": (1, 2, 3), "inner": (4, 5, 6), "outer": (7, 8, 9)}
NEW = 20


@pytest.fixture(scope="module")
def lasting_shaker(new_rig):
    return new_rig("shaker")


@pytest.fixture(scope="module")
def trained(lasting_shaker, tmp_path_factory):
    for fault, bearings in BEARINGS.items():
        for bearing, seed in np.broadcast(np.array(bearings)[:, None], [0, 1]):
            tags = {"fault": fault, "bearing_id": str(bearing), "day": str(seed)}
            lasting_shaker.keep(lasting_shaker.vibration(fault, bearing, seed), fault, tags)
    path = tmp_path_factory.mktemp("bearing") / "shaker.rigmodel"
    settings = {"bearing": "6205", "bees": 2, "cycles": 2, "epochs": 2}
    return path, train("bearing", [lasting_shaker.library], path, "fault", settings)


@pytest.fixture
def judged(trained, shaker):
    return lambda samples, **how: diagnose(trained[0], [shaker.keep(samples, **how)])[0]


def test_whole_bearings_are_held_out_and_windows_are_counted(trained):
    score = trained[1].evaluation
    assert 'held out by "bearing_id"' in score.protocol
    assert "for new bearings" in score.protocol and score.is_for_new_specimens
    assert [fold.cases for fold in score.folds] == [36, 36, 36]
    assert score.accuracy >= score.guarded.accuracy > 0.9


def test_the_card_shows_the_search_the_training_and_the_boundaries(trained):
    card = trained[1]
    shown = card.exhibits
    assert 2 <= shown.search.best.n_modes <= 15
    assert shown.loss.loss[1] < shown.loss.loss[0]
    assert {image.label for image in shown.images} == set(BEARINGS)
    assert set(shown.boundary_map.boundaries.states) == set(BEARINGS)
    for point in shown.boundary_map.points[::9]:
        assert Session(Path(point.session)).metadata.tags["fault"] == point.label
    assert {point.session for point in shown.embedding.points} == set(card.sessions)


def test_a_known_bearing_is_named_and_placed_on_the_map(judged, shaker):
    found = judged(shaker.vibration("outer", 7, seed=9, seconds=7))
    assert {window.verdict for window in found.windows} == {"outer"}
    assert np.mean([window.singular for window in found.windows]) <= 0.15
    assert all(window.position for window in found.windows)
    assert "108 Hz" in found.reason
    assert "BPFO" in found.reason


@pytest.mark.parametrize("fault", BEARINGS)
def test_a_new_bearing_is_named(judged, shaker, fault):
    assert judged(shaker.vibration(fault, NEW)).verdict == fault


def test_a_rhythm_names_a_strange_housing_and_offers_it_for_review(judged, shaker):
    muffled = np.convolve(shaker.vibration("outer", NEW), np.hanning(7))
    assert {(window.verdict, window.singular) for window in judged(muffled).windows} == {
        ("outer", True)
    }


def test_a_defect_in_the_bearing_that_was_trained_as_healthy_is_named(judged, shaker):
    assert judged(shaker.vibration("inner", BEARINGS["normal"][0], seed=9)).verdict == "inner"


@pytest.mark.parametrize("bearing", [BEARINGS["normal"][0], NEW])
def test_a_fault_that_was_never_trained_is_unknown_and_keeps_its_nearest(judged, shaker, bearing):
    found = judged(shaker.vibration("ball", bearing, seed=9))
    assert found.verdict == "unknown"
    assert "normal" not in {window.verdict for window in found.windows}
    assert {found.best} | {window.best for window in found.windows} <= set(BEARINGS)


def test_a_model_of_faults_alone_has_no_healthy_class_and_names_no_healthy_bearing(shaker, out):
    for fault in ("inner", "outer"):
        for bearing in BEARINGS[fault]:
            shaker.keep(shaker.vibration(fault, bearing), tags={"fault": fault, "day": "1"})
    assert train("bearing", [shaker.library], out, "fault", QUICK, "day").order.healthy is None
    for bearing in (NEW, BEARINGS["inner"][0]):
        [found] = diagnose(out, [shaker.keep(shaker.vibration("normal", bearing))])
        assert {window.verdict for window in found.windows} == {"unknown"}
    assert diagnose(out, [shaker.keep(shaker.vibration("outer", NEW))])[0].verdict == "outer"


def test_the_runs_own_shaft_speed_comes_before_another(judged, shaker):
    found = judged(shaker.vibration("outer", NEW), tags={"rpm": "1192", "bearing_rpm": "1800"})
    assert (found.verdict, "BPFO" in found.reason) == ("outer", True)


def test_a_strange_rhythm_in_a_known_faulty_bearing_is_unknown(judged, shaker):
    assert judged(shaker.vibration("ball", BEARINGS["outer"][0], seed=9)).verdict == "unknown"


def test_scale_rate_and_kind_of_motion_are_converted(judged, shaker):
    samples = shaker.vibration("inner", 4, seed=9)
    terms = np.fft.rfft(samples)
    velocity = np.fft.irfft(terms / 1j / np.maximum(np.arange(len(terms)), 20))
    velocity *= 9807 * len(samples) / shaker.RATE_HZ / math.tau
    for found in [
        judged(9.81 * samples, unit="m/s²"),
        judged(resample(samples, len(samples) * 10 // 3), rate_hz=20_000),
        judged(resample(samples, len(samples) * 2 // 3), rate_hz=4000),
        judged(velocity, unit="mm/s"),
    ]:
        assert [window.verdict for window in found.windows] == ["inner"] * 6
        assert np.median([window.novelty for window in found.windows]) < 1.2
    assert judged(0.2 * samples).verdict == "inner"
    with pytest.raises(UserError, match="sampled at 1000 Hz, but the model needs 1440"):
        judged(samples, rate_hz=1000)


def test_only_the_spoilt_windows_lose_their_verdict(judged, shaker):
    samples = shaker.vibration("outer", 7, seed=9, seconds=3.1)
    samples[2100:2600] = np.nan
    samples[4096:6144] = samples[4096:6144].clip(-2, 2)
    samples[6144:8192] = 0.5
    found = judged(samples)
    assert [w.verdict for w in found.windows] == ["outer", *["no-data"] * 3, *["outer"] * 5]
    for window, word in zip(found.windows[1:4], ["gaps", "clipped", "flat"], strict=True):
        assert word in window.reason
    assert found.verdict == "outer"


def test_a_long_recording_takes_no_more_memory_than_a_short_one(trained, shaker):
    _card, model = load_model(trained[0])
    peaks = []
    for seconds in (45, 135):
        session = Session(shaker.keep(shaker.vibration("outer", 7, seconds=seconds)))
        tracemalloc.start()
        model.judge([model.read(session, SILENT)], SILENT)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.3 * peaks[0]


@pytest.mark.parametrize("lost", ["guard.plane.axes", "spectrum.scatter"])
def test_a_state_with_a_part_missing_is_refused(trained, lost):
    state = load_model(trained[0])[1].state()
    del state.arrays[lost]
    with pytest.raises(ValueError, match="missing"):
        BearingEngine.restore(state)


def test_the_command_shows_the_score_with_and_without_the_guard(trained, lasting_shaker, capsys):
    settings = [f"{name}={value}" for name, value in QUICK.items()]
    evaluate_command("bearing", lasting_shaker.library, "fault", "day", settings)
    without, guarded = capsys.readouterr().out.split("As the operator is told")
    assert 'Hold out "bearing_id"' in without
    assert "unknown" not in without
    assert "unknown" in guarded.split("Precision")[0]
    evaluate_command(
        "bearing", lasting_shaker.library, "fault", "day", [*settings, "guard=no"], json=True
    )
    assert json.loads(capsys.readouterr().out)["guarded"] is None


def test_real_bearings_that_were_never_trained(real_data, tmp_path, out):
    """One bearing of each class trains. Others are named by their rhythm, or else not at all."""
    header, *rows = (real_data / "cwru" / "manifest.csv").read_text("utf-8").splitlines()
    files = {"train": (98, 99, 106, 107, 131, 132), "test": (100, 211, 236, 120)}
    for name, numbers in files.items():
        kept = [f"{real_data / 'cwru'}/{r}" for r in rows if int(r.split(".")[0]) in numbers]
        (tmp_path / f"{name}.csv").write_text("\n".join([header, *kept]), "utf-8")
        import_manifest(tmp_path / f"{name}.csv", tmp_path / name)
    train("bearing", session_paths(tmp_path / "train"), out, "fault", QUICK, "load_hp")
    said = {found.tags["fault"]: found.verdict for found in diagnose(out, [tmp_path / "test"])}
    assert said == {"normal": "normal", "inner": "inner", "outer": "outer", "ball": "unknown"}
