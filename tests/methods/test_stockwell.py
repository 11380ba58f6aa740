import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.io import loadmat
from scipy.signal import hilbert

from analysis.methods.stockwell import row_frequencies, stockwell, stockwell_images


def noise(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape)


def defining_sum(signal):
    """Stockwell's discrete form, term by term, on the analytic signal."""
    length = len(signal)
    spectrum = np.fft.fft(hilbert(signal)) / length
    shifts = np.arange(length) - length // 2
    waves = np.exp(2j * np.pi * np.outer(shifts, np.arange(length)) / length)
    voices = [
        (spectrum[(shifts + k) % length] * np.exp(-2 * np.pi**2 * shifts**2 / k**2)) @ waves
        for k in range(1, length // 2 + 1)
    ]
    return np.array([np.full(length, signal.mean()), *voices])


def pooled_transform(signal, rows, width):
    """The chosen rows of the whole transform, as the root mean square within each pixel."""
    length = len(signal)
    bins = np.rint(row_frequencies(length, rows) * length).astype(int)
    powers = np.abs(stockwell(signal)[bins]) ** 2
    fine = np.repeat(powers, width // np.gcd(width, length), axis=1)
    return np.sqrt(fine.reshape(rows, width, -1).mean(axis=2))


def relative_error(found, expected):
    return np.linalg.norm(found - expected) / np.linalg.norm(expected)


@given(st.integers(2, 150), st.integers(-6, 6), st.integers(0, 1000))
def test_the_transform_is_the_defining_sum(length, exponent, seed):
    signal = (noise(length, seed=seed) + 0.5) * 10.0**exponent
    assert relative_error(stockwell(signal), defining_sum(signal)) < 1e-12


@pytest.mark.parametrize("length", [7, 1001, 1024])
def test_the_transform_equals_the_stockwell_package(length):
    package = pytest.importorskip("stockwell.st")
    signal = noise(length) + 2
    np.testing.assert_allclose(stockwell(signal), package.st(signal), atol=1e-12)


def test_averaging_over_time_gives_back_the_spectrum():
    signal = noise(1500)
    expected = np.fft.fft(hilbert(signal))[:751] / 1500
    np.testing.assert_allclose(stockwell(signal).mean(axis=1), expected, atol=1e-13)


@pytest.mark.parametrize(
    ("length", "rows", "width"),
    [(1024, 64, 64), (2048, 32, 128), (1200, 48, 40), (1001, 20, 50), (1024, 224, 224)],
)
def test_images_are_the_pooled_transform(length, rows, width):
    signal = noise(length)
    image = stockwell_images(signal, rows, width)
    assert image.dtype == np.float32
    assert relative_error(image, pooled_transform(signal, rows, width)) < 0.03


@pytest.mark.parametrize("record", [97, 105, 130])
def test_images_of_real_bearings_are_the_pooled_transform(real_data, record):
    signal = loadmat(real_data / "cwru" / f"{record}.mat")[f"X{record:03}_DE_time"].ravel()[:2048]
    assert relative_error(stockwell_images(signal, 64, 64), pooled_transform(signal, 64, 64)) < 0.01


@given(st.integers(0, 2047))
def test_an_impact_keeps_its_energy_and_its_place(position):
    impacts = np.zeros((2, 2048))
    impacts[0, 1000] = impacts[1, position] = 1
    usual, moved = stockwell_images(impacts, 32, 32) ** 2
    np.testing.assert_allclose(moved.sum(axis=1), usual.sum(axis=1), rtol=1e-3)
    assert moved[16:].sum(axis=0).argmax() == position // 64


@pytest.mark.parametrize("row", [0, 7, 31])
def test_a_tone_shows_its_amplitude_in_its_row(row):
    frequency = row_frequencies(1024, 32)[row]
    image = stockwell_images(2.5 * np.cos(2 * np.pi * frequency * np.arange(1024)), 32, 16)
    np.testing.assert_allclose(image[row], 2.5, rtol=1e-5)
    assert (image.argmax(axis=0) == row).all()


@pytest.mark.parametrize("scale", [1e-25, 1e-6, 1e6, 1e25])
def test_images_follow_the_scale(scale):
    signal = noise(512)
    scaled = stockwell_images(signal * scale, 16, 16) / scale
    np.testing.assert_allclose(scaled, stockwell_images(signal, 16, 16), rtol=1e-4)


def test_a_stack_equals_its_signals_one_at_a_time():
    signals = noise(20, 3, 1024).astype(np.float32)
    expected = [[stockwell_images(mode, 8, 12) for mode in window] for window in signals]
    np.testing.assert_allclose(stockwell_images(signals, 8, 12), expected, rtol=1e-4)
    assert stockwell_images(signals[:0], 8, 12).shape == (0, 3, 8, 12)


@pytest.mark.parametrize("level", [0.0, 5.0])
def test_a_flat_signal_gives_a_blank_image(level):
    np.testing.assert_allclose(stockwell_images(np.full(300, level), 16, 16), 0, atol=1e-7)


@given(st.integers(2, 40), st.integers(1, 50), st.integers(1, 50))
def test_any_size_of_image_keeps_each_rows_power(length, rows, width):
    signal = noise(length)
    powers = (stockwell_images(signal, rows, width) ** 2).mean(axis=1)
    expected = (pooled_transform(signal, rows, width) ** 2).mean(axis=1)
    np.testing.assert_allclose(powers, expected, rtol=1e-3, atol=1e-6)


@pytest.mark.parametrize(
    ("function", "arguments", "complaint"),
    [
        (stockwell, ([1.0],), "at least 2 samples"),
        (stockwell, (np.ones((4, 4)),), "1-dimensional"),
        (stockwell_images, ([1.0, np.nan], 4, 4), "missing"),
        (stockwell_images, (np.ones(8), 0, 4), "rows"),
        (stockwell_images, (np.ones(8), 4, 0), "width"),
        (row_frequencies, (1, 4), "length"),
    ],
)
def test_bad_arguments_are_named(function, arguments, complaint):
    with pytest.raises(ValueError, match=complaint):
        function(*arguments)
