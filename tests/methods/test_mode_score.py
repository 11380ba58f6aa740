import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.io import loadmat
from scipy.signal import periodogram

from analysis.methods.indicators import kurtosis
from analysis.methods.mode_score import mode_scores, weighted_score
from analysis.methods.vmd import vmd

# Entropy, SNR, mean PSD and score of each mode.
PAPER_TABLE_2 = [
    (0.557, 1.244, 2.207, 1.1727),
    (0.521, 0.687, -0.100, 0.2093),
    (0.565, 0.679, -0.445, 0.093),
    (0.540, -0.205, -0.534, -0.3707),
    (0.536, -0.664, -0.559, -0.6069),
    (0.537, -1.741, -0.566, -1.1477),
]


def random_modes(*shape):
    random = np.random.default_rng(0)
    return random.normal(size=shape) * random.uniform(0.2, 3, (*shape[:-1], 1))


def plain_entropy(signal):
    orders = Counter(
        tuple(np.argsort(signal[start : start + 3], kind="stable"))
        for start in range(len(signal) - 2)
    )
    return stats.entropy(list(orders.values())) / math.log(6)


def assert_scores_follow_their_definitions(modes):
    found = mode_scores(modes)
    snr_db = 10 * np.log10(modes.var(axis=1) / (modes.sum(axis=0) - modes).var(axis=1))
    psd = periodogram(modes)[1].mean(axis=1)
    entropy = np.array([plain_entropy(mode) for mode in modes])
    np.testing.assert_allclose(found.snr_db, snr_db)
    np.testing.assert_allclose(found.mean_psd, psd, rtol=3 / modes.shape[1])
    np.testing.assert_allclose(found.entropy, entropy)
    score = 0.5 * stats.zscore(snr_db) + 0.3 * stats.zscore(psd) - 0.2 * entropy
    np.testing.assert_allclose(found.score, score)


def test_the_papers_table_is_reproduced():
    entropy, snr, psd, score = np.transpose(PAPER_TABLE_2)
    np.testing.assert_allclose(weighted_score(snr, psd, entropy), score, atol=1e-3)


def test_scores_follow_their_definitions():
    assert_scores_follow_their_definitions(random_modes(5, 501) + 1e4)


def test_a_real_inner_race_fault_ranks_its_resonance_first(real_data):
    signal = loadmat(real_data / "cwru" / "105.mat")["X105_DE_time"].ravel()[:2048]
    found = vmd(signal, 6, 2000)
    assert_scores_follow_their_definitions(found.modes)
    assert 2000 < found.centres[mode_scores(found.modes).score.argmax()] * 12_000 < 4000


@given(st.lists(st.integers(-3, 3), min_size=3, max_size=80))
def test_entropy_equals_a_plain_count_even_with_ties(values):
    assert mode_scores([values]).entropy[0] == pytest.approx(plain_entropy(values))


def test_a_stack_equals_its_windows_one_at_a_time():
    modes = random_modes(2, 300, 4, 512).astype(np.float32)
    expected = [[mode_scores(window).score for window in group] for group in modes]
    np.testing.assert_allclose(mode_scores(modes).score, expected)
    assert mode_scores(modes[0, :0]).score.shape == (0, 4)


@pytest.mark.parametrize("scale", [1e-6, 1e6])
def test_scale_does_not_matter(scale):
    modes = random_modes(6, 300)
    np.testing.assert_allclose(mode_scores(modes * scale).score, mode_scores(modes).score)
    np.testing.assert_allclose(kurtosis(modes * scale), kurtosis(modes))


def test_one_weight_picks_one_term():
    found = mode_scores(random_modes(4, 100), weights=(0, 0, 1))
    np.testing.assert_array_equal(found.score, -found.entropy)


def test_flat_modes_score_nothing():
    found = mode_scores(np.full((3, 77), [[0.0], [0.1], [-7.3]]))
    assert not np.any([found.snr_db, found.mean_psd, found.entropy, found.score])


def test_the_only_live_mode_wins_with_finite_figures():
    modes = np.zeros((3, 100))
    modes[1] = np.sin(np.arange(100))
    found = mode_scores(modes)
    np.testing.assert_allclose(found.snr_db, [-120, 120, -120])
    assert found.score.argmax() == 1


def test_kurtosis_equals_scipys():
    values = random_modes(3, 4, 999) ** 3 + 1e5
    np.testing.assert_allclose(kurtosis(values), stats.kurtosis(values, axis=-1, fisher=False))


def test_kurtosis_of_a_tone_and_of_a_flat_signal():
    assert kurtosis(np.sin(np.arange(1000) * np.pi / 50)) == pytest.approx(1.5)
    assert kurtosis(np.full(999, 0.1)) == 0


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ((np.ones(8),), "shape"),
        ((np.ones((0, 8)),), "shape"),
        ((np.ones((2, 2)),), "at least 3 samples"),
        ((np.full((2, 8), np.nan),), "missing"),
        ((np.ones((2, 8)), (0.5, 0.5)), "weights"),
    ],
)
def test_bad_arguments_are_named(arguments, complaint):
    with pytest.raises(ValueError, match=complaint):
        mode_scores(*arguments)
