"""What vibration shows without training: fault frequencies, envelopes and unsound signals."""

import csv

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.io import loadmat

from analysis.engines.bearing.evidence import examine, orders_of
from analysis.engines.bearing.rhythms import CLEAR_DB, Rhythms
from analysis.engines.bearing.soundness import problem_with
from analysis.engines.bearing.stretch_evidence import examine_stretch
from analysis.methods.fault_frequencies import fault_orders
from configs.bearings import catalogue, find_bearing
from resources.messages import UserError

RATE_HZ = 12_000


def noise(count=4096, seed=0):
    return np.random.default_rng(seed).normal(size=count)


def struck(turns, order, force=6):
    """A resonance that is struck `order` times a turn, in noise."""
    hits = np.diff(np.floor(turns * order), prepend=0)
    ring = np.exp(-np.arange(60) / 10) * np.sin(np.arange(60) * 1.6)
    return force * np.convolve(hits, ring)[: len(turns)] + noise(len(turns))


def record(real_data, number):
    return loadmat(real_data / "cwru" / f"{number}.mat")[f"X{number:03d}_DE_time"].ravel()


def test_the_6205_has_its_published_orders():
    published = {"outer": 3.585, "inner": 5.415, "ball": 4.713, "cage": 0.398}
    assert orders_of(find_bearing("6205")) == pytest.approx(published, abs=1e-3)


@given(st.integers(3, 40), st.floats(0.02, 0.6), st.floats(0, 60))
def test_each_ball_passes_one_race_or_the_other_each_turn(balls, ratio, angle_deg):
    orders = fault_orders(balls, 50 * ratio, 50, angle_deg)
    assert orders["inner"] + orders["outer"] == pytest.approx(balls)
    assert orders["outer"] < orders["inner"]


@pytest.mark.parametrize(
    "text", ["SKF 6205-2RS", "9, 7.94, 39.04", "balls=9 ball_mm=7.94 pitch_mm=39.04"]
)
def test_a_bearing_is_read_as_people_type_it(text):
    expected = orders_of(catalogue()["6205"])
    assert orders_of(find_bearing(text)) == pytest.approx(expected, abs=2e-3)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("62055", "catalogue"),
        ("9, 40, 8", "less than"),
        ("9.5, 8, 40", "whole number from 3"),
        ("9, 7.9.4, 39", "ball diameter must be a number"),
        ("9, 8, 40, 100", "0 to 90"),
        ("balls=9 ball_mm=8 pitch_mm=40 angle=5", 'Did you mean "angle_deg"'),
    ],
)
def test_an_impossible_bearing_is_refused(text, message):
    with pytest.raises(UserError, match=message):
        find_bearing(text)


@pytest.mark.parametrize(
    ("number", "rpm", "part", "peak_hz"), [(105, 1797, "inner", 161.7), (130, 1796, "outer", 107.6)]
)
def test_real_defects_show_at_their_known_frequencies(real_data, number, rpm, part, peak_hz):
    evidence = examine(record(real_data, number), RATE_HZ, "g", rpm, "6205")
    [line] = [line for line in evidence.lines if line.part == evidence.suspect]
    assert (line.part, line.found_hz) == (part, pytest.approx(peak_hz, abs=0.2))
    assert line.symbol in evidence.sentence


def test_a_real_healthy_bearing_has_no_suspect(real_data):
    assert examine(record(real_data, 97), RATE_HZ, "g", 1796, "6205").suspect is None


def showings(evidence, wanted="clear"):
    return [line.part for line in evidence.lines if line.showing == wanted]


@pytest.mark.parametrize("number", [130, 131, 132, 133, 234, 235, 236, 237])
def test_a_real_outer_race_defect_is_one_finding(real_data, number):
    rpm = {130: 1796, 131: 1773, 132: 1750, 133: 1725}.get(number) or 1796 - 25 * (number - 234)
    evidence = examine(record(real_data, number)[: 4 * RATE_HZ], RATE_HZ, "g", rpm, "6205")
    assert showings(evidence) == ["outer"]


@pytest.mark.parametrize(
    ("folder", "fault", "bearing"),
    [("ims", "normal", "ZA-2115"), ("cwru", "ball", "6205"), ("cwru_fan_end", "ball", "6203")],
)
def test_a_swell_with_the_cage_is_no_cage_defect(real_data, folder, fault, bearing):
    rows = csv.DictReader((real_data / folder / "manifest.csv").read_text("utf-8").splitlines())
    suspects = set()
    for row in (row for row in rows if row["fault"] == fault):
        samples = loadmat(real_data / folder / row["file"])[row["channels"]].ravel()
        found = examine(samples, float(row["rate_hz"]), "g", float(row["rpm"]), bearing)
        assert found.lines
        suspects.add(found.suspect or fault)
    assert suspects == {fault}


@pytest.mark.parametrize("part", ["outer", "inner", "ball", "cage"])
def test_each_defect_is_one_finding_and_grades_follow_the_figures(part):
    rng, grades = np.random.default_rng(1), ["absent", "faint", "clear"]
    for bearing in ("6205", "ER-16K", "ZA-2115"):
        rpm, order = rng.uniform(1300, 2400), orders_of(find_bearing(bearing))[part]
        samples = struck(np.arange(2 * RATE_HZ) * rpm / 60 / RATE_HZ, order, force=40)
        evidence = examine(samples, RATE_HZ, "g", rpm, bearing)
        assert (evidence.suspect, showings(evidence)) == (part, [part])
        lines = sorted(evidence.lines, key=lambda line: line.strength_db)
        ranks = [grades.index(line.showing) for line in lines if line.showing in grades]
        assert ranks == sorted(ranks)


@pytest.mark.parametrize("order", [3.585 / 2, 3.585 / 5, 5.415 / 3, 4.713 / 4])
def test_a_harmonic_of_a_slower_knock_blames_no_part(order):
    samples = struck(np.arange(2 * RATE_HZ) * 29 / RATE_HZ, order, force=40)
    evidence = examine(samples, RATE_HZ, "g", 29 * 60, "6205")
    assert evidence.suspect is None
    assert showings(evidence, "harmonic")


@pytest.mark.parametrize("unit", ["g", "V"])
@pytest.mark.parametrize("hum", [0, 1e-3, 0.05])
def test_an_unplugged_accelerometer_is_no_good_bearing(hum, unit):
    phases = 2 * np.pi * 50 * np.arange(RATE_HZ) / RATE_HZ
    samples = 1e-4 * noise(RATE_HZ) + hum * (np.sin(phases) + 0.3 * np.sin(3 * phases))
    evidence = examine(samples, RATE_HZ, unit, 1772, "6205")
    assert (evidence.suspect, evidence.lines, evidence.is_silent) == (None, [], True)
    assert "says nothing of the bearing" in evidence.sentence


@pytest.mark.parametrize(("unit", "derivative"), [("mm", 0), ("mm/s", 1), ("m/s²", 2)])
@pytest.mark.parametrize(("rpm", "low_hz"), [(150, 2), (480, 2), (599, 2), (600, 10), (1800, 10)])
def test_velocity_counts_a_slow_shafts_unbalance(rpm, low_hz, unit, derivative):
    omega = 2 * np.pi * rpm / 60
    wave = np.sin(omega * np.arange(4 * 2560) / 2560) + 1e-5 * noise(4 * 2560)
    samples = 5 * 2**0.5 * wave * omega ** (derivative - 1) / (1000 if derivative == 2 else 1)
    found = examine(samples, 2560, unit, rpm).indicators
    assert found.velocity_rms_mm_s == pytest.approx(5, rel=0.03)
    assert found.velocity_band_hz == (low_hz, 1000)
    brief = examine(samples[: 2560 * 2 // low_hz], 2560, unit, rpm).indicators
    assert (brief.velocity_rms_mm_s, brief.velocity_band_hz) == (None, (low_hz, 1000))


def test_a_runs_own_bearing_comes_before_a_models(bench):
    samples, channels = struck(np.arange(RATE_HZ) * 15 / RATE_HZ, 3.585)[None], [("a", "g")]

    def examined(**tags):
        path = bench.store(samples, tags={"rpm": "900"} | tags, rate_hz=RATE_HZ, channels=channels)
        return examine_stretch(path, model_bearing="6203")

    assert examined(Bearing="6205").suspect == "outer"
    assert examined(bearing="B1").bearing_source == "the model"
    with pytest.raises(UserError, match='no bearing "6208"'):
        examined(bearing="6208")


def test_noise_has_no_suspect():
    found = [examine(noise(seed=seed), RATE_HZ, "g", 1800, "6205") for seed in range(40)]
    assert not any(evidence.suspect for evidence in found)


def test_the_beat_of_tones_is_no_defect():
    times_s = np.arange(RATE_HZ) / RATE_HZ
    tones = np.sin(2 * np.pi * np.outer(2000 + 107.55 * np.arange(4), times_s)).sum(axis=0)
    evidence = examine(tones + 0.05 * noise(RATE_HZ), RATE_HZ, "g", 1800, "6205")
    assert evidence.lines[0].strength_db > CLEAR_DB
    assert evidence.suspect is None


def test_a_changing_speed_is_followed():
    rpm = np.linspace(1200, 1800, 3 * RATE_HZ)
    samples = struck(np.cumsum(rpm) / 60 / RATE_HZ, 3.585)
    assert examine(samples, RATE_HZ, "g", rpm, "6205").suspect == "outer"
    assert examine(samples, RATE_HZ, "g", 1500, "6205").suspect is None


def test_compressing_the_envelope_finds_a_rhythm_among_stray_knocks():
    samples = struck(np.arange(4096) * 30 / RATE_HZ, 3.585)
    for seed, start in enumerate([310, 1130, 1790, 2900, 3370]):
        samples[start : start + 60] += 80 * noise(60, seed) * np.exp(-np.arange(60) / 12)
    plain_db, compressed_db = (
        Rhythms.of(samples, RATE_HZ, compress=compress).strength_db(np.array([107.55])).max()
        for compress in (False, True)
    )
    assert plain_db < CLEAR_DB < compressed_db


def test_indicators_match_their_definitions():
    samples = 2 * np.sin(2 * np.pi * 100 * np.arange(RATE_HZ) / RATE_HZ) + 0.01 * noise(RATE_HZ)
    found = examine(samples + 5, RATE_HZ, "m/s²").indicators
    assert (found.rms, found.crest_factor) == pytest.approx((2**0.5, 2**0.5), rel=0.02)
    assert found.kurtosis == pytest.approx(stats.kurtosis(samples, fisher=False))
    assert found.velocity_rms_mm_s == pytest.approx(1000 * 2**0.5 / (2 * np.pi * 100), rel=0.01)
    assert examine(samples, RATE_HZ, "V").indicators.velocity_rms_mm_s is None


def test_a_stretch_takes_its_speed_from_the_tag(bench):
    samples = np.append(noise(RATE_HZ), struck(np.arange(RATE_HZ) * 25 / RATE_HZ, 5.415))
    path = bench.store(samples[None], tags={"rpm": "1500"}, rate_hz=RATE_HZ, channels=[("a", "g")])
    assert examine_stretch(path, 0, 1, "6205").suspect is None
    assert examine_stretch(path, 1, 2, "6205").suspect == "inner"
    with pytest.raises(UserError, match="between 0 and 2 s"):
        examine_stretch(path, 5, 6)


@pytest.mark.parametrize("scale", [1e-6, 1, 1e6])
@pytest.mark.parametrize(
    ("samples", "word"),
    [
        (noise(100), "too short"),
        (np.full(4096, 0.3), "flat"),
        (np.append(noise(2048), np.zeros(2048)), "flat"),
        (np.sign(noise()), "only 2 values"),
        (np.clip(noise(), -1.5, 1.5), "clipped"),
        (np.minimum(noise(), 1.5), "clipped"),
        (np.where(np.arange(4096) % 10, noise(), np.nan), "gaps"),
    ],
)
def test_an_unsound_signal_gets_a_reason_at_any_scale(samples, word, scale):
    evidence = examine(samples * scale, RATE_HZ, "g", 1800, "6205")
    assert word in evidence.sentence
    assert not evidence.usable


@pytest.mark.parametrize(
    "samples",
    [1e-7 * noise(), 1000 + noise(), np.rint(3 * noise()), np.append(noise(), [np.nan] * 9)],
    ids=["faint", "offset", "coarse", "a few missing"],
)
def test_a_poor_but_sound_signal_is_accepted(samples):
    assert problem_with(samples) == ""
