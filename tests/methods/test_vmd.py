import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.io import loadmat
from vmdpy import VMD

from analysis.methods.vmd import reference_vmd, vmd, vmd_many

FREQUENCIES = np.array([0.03, 0.17, 0.34])


def tones(length):
    return np.array([[1.0], [0.6], [0.3]]) * np.cos(
        2 * np.pi * FREQUENCIES[:, None] * (np.arange(length) + 0.5)
    )


def noisy_tones(length, seed=0):
    return tones(length).sum(axis=0) + np.random.default_rng(seed).normal(0, 0.2, length)


def worst_error(modes, expected):
    return (np.linalg.norm(modes - expected, axis=1) / np.linalg.norm(expected, axis=1)).max()


def assert_agrees_with_vmdpy(signal, n_modes, alpha, tol=1e-7, within=1e-3):
    modes, _, centres = VMD(signal, alpha, 0, n_modes, False, 1, tol)
    found = vmd(signal, n_modes, alpha, tol)
    assert worst_error(found.modes, modes) < within
    np.testing.assert_allclose(found.centres, centres[-1], atol=1e-4)
    assert found.iterations == pytest.approx(len(centres), abs=1)


@pytest.mark.parametrize("length", [64, 66, 500])
def test_all_499_iterations_follow_vmdpy_to_single_precision(length):
    assert_agrees_with_vmdpy(noisy_tones(length), 6, 2000, tol=0, within=1e-4)


def test_a_spectrum_of_several_blocks_agrees_with_vmdpy():
    assert_agrees_with_vmdpy(noisy_tones(4500), 3, 2000)


@settings(max_examples=20)
@given(st.integers(16, 100), st.integers(1, 8), st.floats(200, 2000), st.integers(0, 1000))
def test_noise_agrees_with_vmdpy(half_length, n_modes, alpha, seed):
    signal = np.random.default_rng(seed).normal(size=2 * half_length)
    assert_agrees_with_vmdpy(signal, n_modes, alpha)


@pytest.mark.parametrize(
    ("record", "n_modes", "alpha"), [(97, 6, 2000), (105, 6, 2000), (118, 2, 200), (130, 9, 900)]
)
def test_real_bearings_agree_with_vmdpy(real_data, record, n_modes, alpha):
    signal = loadmat(real_data / "cwru" / f"{record}.mat")[f"X{record:03}_DE_time"].ravel()
    assert_agrees_with_vmdpy(signal[:1024].astype(float), n_modes, alpha)


@pytest.mark.parametrize("length", [1000, 1001, 1003])
def test_tones_are_separated_and_every_sample_is_kept(length):
    parts = tones(length)
    found = vmd(parts.sum(axis=0), 3, 2000)
    np.testing.assert_allclose(found.centres, FREQUENCIES, atol=1e-3)
    np.testing.assert_allclose(found.modes[:, 50:-50], parts[:, 50:-50], atol=0.01)


@pytest.mark.parametrize("scale", [0.02, 0.1, 10])
def test_ordinary_signals_stop_where_vmdpy_stops(scale):
    assert_agrees_with_vmdpy(noisy_tones(1024) * scale, 5, 1000)


@given(st.floats(-30, 30))
def test_without_a_tolerance_scale_changes_only_the_scale(exponent):
    signal, scale = noisy_tones(1024), 10**exponent
    scaled = vmd(signal * scale, 5, 1000, tol=0).modes / scale
    assert worst_error(scaled, vmd(signal, 5, 1000, tol=0).modes) < 1e-4


@pytest.mark.parametrize("scale", [1e-30, 1e-6, 1e-3, 1e3, 1e6, 1e30])
def test_faint_and_loud_signals_converge_like_ordinary_ones(scale):
    signal = noisy_tones(1024)
    assert (
        worst_error(vmd(signal * scale, 5, 1000).modes / scale, vmd(signal, 5, 1000).modes) < 5e-3
    )


def test_a_large_offset_does_not_drown_the_signal():
    signal = noisy_tones(256) + 1e6
    expected = VMD(signal, 2000, 0, 4, False, 1, 0)[0]
    np.testing.assert_allclose(vmd(signal, 4, 2000, tol=0).modes, expected, atol=1e-3)


@pytest.mark.parametrize("level", [0.0, -3.7, 1e-9])
def test_a_flat_signal_is_all_in_the_first_mode(level):
    found = vmd(np.full(101, level), 4, 2000)
    np.testing.assert_allclose(found.modes[0], level)
    assert not found.modes[1:].any()
    np.testing.assert_allclose(found.centres, [0, 0.125, 0.25, 0.375])


@given(st.lists(st.floats(-1e6, 1e6), min_size=2, max_size=12), st.integers(1, 15))
def test_very_short_signals_give_finite_modes(values, n_modes):
    found = vmd(values, n_modes, 2000)
    assert found.modes.shape == (n_modes, len(values))
    assert np.isfinite(found.modes).all()
    assert ((found.centres >= 0) & (found.centres <= 0.5)).all()


@pytest.mark.parametrize("max_iter", [1, 2, 30])
def test_the_iteration_limit_holds(max_iter):
    assert vmd(noisy_tones(256), 6, 2000, tol=0, max_iter=max_iter).iterations == max_iter


def test_memory_is_a_few_copies_of_the_modes():
    signal = noisy_tones(200_000)
    vmd(signal[:64], 6, 2000)
    tracemalloc.start()
    modes = vmd(signal, 6, 2000, tol=0, max_iter=50).modes
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3 * modes.nbytes


@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.int16])
def test_many_windows_equal_one_at_a_time(dtype):
    windows = np.array([noisy_tones(1022, seed) * 4**seed for seed in range(7)], dtype)[:, ::2]
    before = windows.copy()
    modes = vmd_many(windows, 4, 1500)
    assert modes.dtype == np.float32
    expected = np.array([vmd(window, 4, 1500).modes for window in windows], np.float32)
    np.testing.assert_array_equal(modes, expected)
    np.testing.assert_array_equal(windows, before)


def test_no_windows_give_no_modes():
    assert vmd_many(np.empty((0, 64)), 3, 2000).shape == (0, 3, 64)


def test_the_reference_is_vmdpy_unchanged():
    signal = noisy_tones(256)
    modes, _, centres = VMD(signal, 2000, 0, 3, False, 1, 1e-7)
    found = reference_vmd(signal, 3, 2000)
    np.testing.assert_array_equal(found.modes, modes)
    np.testing.assert_array_equal(found.centres, centres[-1])


def test_the_reference_takes_odd_and_faint_signals():
    signal = noisy_tones(501) * 1e-6
    found = reference_vmd(signal, 3, 2000)
    assert worst_error(found.modes[:, :-50], vmd(signal, 3, 2000).modes[:, :-50]) < 0.01


@pytest.mark.parametrize(
    ("signal", "complaint"), [(noisy_tones(25_600), "2 GB"), (np.ones(64), "flat")]
)
def test_the_reference_refuses_what_vmdpy_cannot_do(signal, complaint):
    with pytest.raises(ValueError, match=complaint):
        reference_vmd(signal, 6, 2000)


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"signal": [1.0]}, "at least 2 samples"),
        ({"signal": [1.0, np.nan]}, "missing"),
        ({"signal": [1.0, np.inf]}, "infinite"),
        ({"signal": [1j, 2j]}, "real numbers"),
        ({"signal": np.ones((2, 8))}, "1-dimensional"),
        ({"n_modes": 0}, "n_modes"),
        ({"n_modes": 2.5}, "n_modes"),
        ({"alpha": 0}, "alpha"),
        ({"alpha": np.nan}, "alpha"),
        ({"tol": -1}, "tol"),
        ({"max_iter": 0}, "max_iter"),
    ],
)
def test_bad_arguments_are_named(change, complaint):
    with pytest.raises(ValueError, match=complaint):
        vmd(**{"signal": noisy_tones(32), "n_modes": 2, "alpha": 2000} | change)
