import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PyEMD import EMD
from sklearn.svm import SVC

from analysis.methods.eemd import eemd, eemd_many, reference_eemd
from analysis.methods.slope_ratio import modes_to_keep, zero_crossings
from analysis.methods.svm_votes import Svm


def tones(length):
    steps = np.arange(length)
    return np.sin(steps * 0.9), 2 * np.sin(steps * 0.07)


def noisy(length, seed=0):
    return sum(tones(length)) + np.random.default_rng(seed).normal(0, 0.3, length)


@pytest.mark.parametrize("length", [9, 40, 64, 65, 66, 129, 1000])
def test_the_imfs_are_pyemds(length):
    signal = noisy(length, length)
    ours, theirs = (method(signal, 6, 2, 0.2, seed=3) for method in (eemd, reference_eemd))
    np.testing.assert_allclose(ours, theirs, atol=1e-8)


def test_without_noise_it_is_plain_emd_as_pyemd_comes():
    signal = noisy(500)
    theirs = EMD(FIXE=10).emd(signal, max_imf=4)
    np.testing.assert_allclose(eemd(signal, 4, 7, 0), theirs, atol=1e-8)


def test_quantised_plateaus_count_as_in_pyemd():
    signal = np.round(2 * noisy(300))
    np.testing.assert_allclose(eemd(signal, 1, 1, 0), reference_eemd(signal, 1, 1, 0), atol=1e-8)


def test_two_tones_come_apart():
    fast, slow = tones(2000)
    imfs = eemd(fast + slow, 6, 30, 0.05)
    inner = slice(100, -100)
    np.testing.assert_allclose(imfs[0, inner], fast[inner], atol=0.15)
    np.testing.assert_allclose(imfs[1:].sum(axis=0)[inner], slow[inner], atol=0.15)


def test_the_seed_alone_decides_and_a_stack_is_its_rows():
    signals = np.stack([noisy(300, seed) for seed in range(5)])
    for signal, imfs in zip(signals, eemd_many(signals, 4, 3, 0.2, seed=1), strict=True):
        np.testing.assert_array_equal(imfs, eemd(signal, 4, 3, 0.2, seed=1))
        assert not np.allclose(imfs, eemd(signal, 4, 3, 0.2, seed=2))


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_the_unit_does_not_matter(scale):
    signal = noisy(300)
    scaled = eemd(signal * scale, 4, 3, 0.2) / scale
    np.testing.assert_allclose(scaled, eemd(signal, 4, 3, 0.2), atol=1e-9)


@given(st.lists(st.integers(-3, 3), min_size=2, max_size=200), st.sampled_from([0, 0.2]))
def test_the_rows_of_any_signal_sum_to_it(values, noise):
    rows = eemd(values, 5, 2, noise)
    assert np.abs(rows).max() < 1000
    np.testing.assert_allclose(rows.sum(axis=0), values, atol=1e-9)


@pytest.mark.parametrize("signal", [np.full(50, 185.0), np.arange(50.0)])
def test_a_signal_without_waves_is_all_residue(signal):
    rows = eemd(signal, 3, 5, 0)
    assert not rows[:-1].any()
    np.testing.assert_array_equal(rows[-1], signal)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (([1, np.nan, 2], 2, 2, 0.2), "missing"),
        (([1], 2, 2, 0.2), "at least 2"),
        (([1, 2, 1], 0, 2, 0.2), "n_imfs"),
        (([1, 2, 1], 2, 0, 0.2), "trials"),
        (([1, 2, 1], 2, 2, -1), "noise"),
    ],
)
def test_bad_input_is_named(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        eemd(*arguments)


def test_modes_are_kept_up_to_where_the_crossings_level_off():
    assert zero_crossings(np.array([[1, -1, -1, 1], [1, 1, 1, 1.0]])).tolist() == [2, 0]
    assert modes_to_keep(np.array([600, 400, 100, 80, 50, 30])) == 3
    assert modes_to_keep(np.array([600, 100, 90, 60, 40, 30])) == 2


@pytest.mark.parametrize("classes", [2, 3, 5])
def test_the_stored_svm_votes_as_scikit_learn(classes):
    rng = np.random.default_rng(classes)
    truths = rng.permutation(np.arange(150) % classes)
    points = rng.normal(size=(150, 2)) + rng.normal(0, 1.5, (classes, 2))[truths]
    svm, new = Svm.fit(points, truths), rng.normal(0, 2, (500, 2))
    oracle = SVC(C=10, gamma=svm.gamma[0], class_weight="balanced").fit(points, truths)
    np.testing.assert_array_equal(svm.predict(new, classes), oracle.predict(new))
