from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal

from acquisition.sessions.metadata import Metadata
from acquisition.sessions.streams import Block, Channel, Stream
from analysis.methods.spectrum import (
    WINDOWS,
    Spectrum,
    frame_amplitudes,
    frame_starts,
    measured_rate_hz,
    tallest_in_groups,
)
from analysis.stretch_spectra import stretch_spectrum
from resources.messages import UserError
from tests.loaded import LoadedRecording

RATE_HZ = 1000.0
LIMIT_S = 1.5 / RATE_HZ
TIMES_S = np.arange(4096) / RATE_HZ
SCIPY_NAMES = {
    "hann": "hann",
    "flat-top": "flattop",
    "blackman-harris": "blackmanharris",
    "rectangular": "boxcar",
}


def sine(frequency_hz, amplitude=1.0, phase=0.0, times_s=TIMES_S):
    return amplitude * np.sin(2 * np.pi * frequency_hz * times_s + phase)


def spectrum_of(values, window="hann", length=1024):
    stream = Stream(name="s", rate_hz=RATE_HZ, channels=(Channel(name="x"),))
    metadata = Metadata(name="s", origin="imported", streams=[stream])
    recording = LoadedRecording(Path(), metadata, [Block(0, values[None])])
    return stretch_spectrum(recording, (0, 0), (0, metadata.duration_s), length, window)[0]


@pytest.mark.parametrize("window", WINDOWS)
@pytest.mark.parametrize("length", [256, 255])
def test_a_frame_matches_scipy_in_every_bin(window, length):
    values = 3 + np.random.default_rng(0).standard_normal(length)
    amplitudes = frame_amplitudes(values, np.array([0]), length, window, keep_mean=True)[0]
    _, power = signal.periodogram(
        values, window=SCIPY_NAMES[window], detrend=False, scaling="spectrum"
    )
    has_twin = (np.arange(len(power)) > 0) & (np.arange(len(power)) != length / 2)
    np.testing.assert_allclose(amplitudes, np.sqrt(power * (1 + has_twin)), atol=1e-9)


@pytest.mark.parametrize("window", WINDOWS)
def test_the_average_matches_welch(window):
    values = 185 + np.random.default_rng(1).standard_normal(len(TIMES_S))
    weights = signal.get_window(SCIPY_NAMES[window], 512)
    frequencies_hz, power = signal.welch(
        values,
        RATE_HZ,
        weights,
        scaling="spectrum",
        detrend=lambda x: x - np.average(x, axis=-1, weights=weights, keepdims=True),
    )
    spectrum = spectrum_of(values, window, 512)
    assert spectrum.step_hz == pytest.approx(frequencies_hz[1])
    np.testing.assert_allclose(spectrum.amplitudes[1:-1], np.sqrt(2 * power[1:-1]), atol=1e-9)


@pytest.mark.parametrize("window", WINDOWS)
@given(
    frequency_hz=st.floats(40, 460),
    amplitude=st.floats(1e-3, 1e3),
    phase=st.floats(0, 6.3),
    mean=st.floats(-1e4, 1e4),
)
def test_a_sine_reads_true_between_bins(window, frequency_hz, amplitude, phase, mean):
    spectrum = spectrum_of(mean + sine(frequency_hz, amplitude, phase), window)
    (peak,) = spectrum.peaks(1)
    # With no taper, the sine's mirror image leaks into it.
    tolerance = 0.02 if window == "rectangular" else 0.001
    assert peak.amplitude == pytest.approx(amplitude, rel=tolerance)
    assert peak.frequency_hz == pytest.approx(frequency_hz, abs=tolerance * spectrum.step_hz)
    assert spectrum.lines()[1].max() == peak.amplitude
    assert spectrum.peaks(1, rms=True)[0].amplitude == pytest.approx(peak.amplitude / 2**0.5)


@pytest.mark.parametrize("rms", [False, True])
def test_the_mean_and_half_the_rate_are_not_doubled(rms):
    values = 3 + 2 * (-1.0) ** np.arange(64)
    amplitudes = frame_amplitudes(values, np.array([0]), 64, "hann", keep_mean=True)[0]
    assert Spectrum(amplitudes, RATE_HZ, 64).lines(rms)[1][[0, -1]] == pytest.approx([3, 2])


def test_peaks_come_strongest_first_and_keep_to_their_band():
    spectrum = spectrum_of(sine(50.3, 1) + sine(120.7, 3) + sine(333.3, 0.02))
    assert [round(peak.frequency_hz, 1) for peak in spectrum.peaks(9)] == [120.7, 50.3, 333.3]
    assert [round(peak.amplitude, 3) for peak in spectrum.peaks(9, 200, 400)] == [0.02]


@pytest.mark.parametrize("window", WINDOWS)
def test_noise_and_a_constant_have_no_peaks(window):
    assert not spectrum_of(np.random.default_rng(2).standard_normal(4096), window).peaks(5)
    flat = spectrum_of(np.full(4096, 185.1), window)
    assert not flat.amplitudes.any()
    assert not flat.peaks(5)


@given(
    missing=st.sets(st.integers(0, 299), max_size=6),
    skipped=st.sets(st.integers(0, 299), max_size=6),
    length=st.integers(2, 80),
)
def test_no_frame_holds_a_gap_and_the_newest_whole_one_is_used(missing, skipped, length):
    values = np.ones(300)
    values[list(missing)] = np.nan
    times_s, values = (np.delete(array, list(skipped)) for array in (TIMES_S[:300], values))
    whole = [
        start
        for start in range(len(values) - length + 1)
        if np.isfinite(values[start : start + length]).all()
        and np.diff(times_s[start : start + length]).max() < LIMIT_S
    ]
    starts = frame_starts(times_s, values, LIMIT_S, length, length // 2).tolist()
    assert set(starts) <= set(whole)
    assert starts[-1:] == whole[-1:]


def test_gaps_leave_the_amplitude_alone_or_give_no_spectrum():
    values = 100 + sine(77.7, 2)
    values[1500:1600], values[3000] = np.nan, np.inf
    assert spectrum_of(values).peaks(1)[0].amplitude == pytest.approx(2, rel=1e-3)
    values[::1000] = np.nan
    with pytest.raises(UserError):
        spectrum_of(values)


def test_the_rate_is_measured_through_jitter_bursts_and_gaps():
    true_s = np.arange(3000) / 93.0
    jittered_s = true_s + np.random.default_rng(3).uniform(0, 0.004, 3000)
    jittered_s[1000:] += 60
    assert measured_rate_hz(jittered_s, 0.035) == pytest.approx(93, rel=1e-3)
    assert measured_rate_hz(np.repeat(true_s[::3], 3), 0.035) == pytest.approx(93, rel=1e-3)
    assert measured_rate_hz(np.zeros(10), 0.035) is None


@given(count=st.integers(1, 5000), groups=st.integers(1, 700), seed=st.integers(0, 99))
def test_thinning_keeps_the_tallest_line(count, groups, seed):
    amplitudes = np.random.default_rng(seed).random(count)
    kept = tallest_in_groups(amplitudes, groups)
    assert amplitudes.argmax() in kept
    assert len(kept) <= groups
    assert (np.diff(kept) > 0).all()
