from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from acquisition.formats.export import resampling
from acquisition.sessions.metadata import Metadata
from acquisition.sessions.streams import Block, Channel, Stream
from tests.loaded import LoadedRecording


def resampled(values, from_hz, to_hz, start_s=0.0, times_s=None):
    stamped = times_s is not None
    channels = (Channel(name="x"),)
    stream = Stream(name="s", rate_hz=from_hz, channels=channels, start_s=start_s, stamped=stamped)
    metadata = Metadata(name="run", origin="generated", streams=[stream])
    recording = LoadedRecording(Path(), metadata, [Block(0, values[None], times_s=times_s)])
    count = int(metadata.duration_s * to_hz) + 3
    return np.arange(count) / to_hz, resampling.resample(recording, 0, [0], to_hz, 0, count)[0]


RATES = [(1000, 100), (1000, 333.3), (51200, 20), (50, 1000), (100, 100)]


@pytest.mark.parametrize(("from_hz", "to_hz"), RATES)
def test_a_tone_that_fits_keeps_its_height_and_phase(from_hz, to_hz):
    tone_hz, start_s = 0.39 * min(from_hz, to_hz), 0.0037
    source = np.sin(2 * np.pi * tone_hz * (start_s + np.arange(6 * from_hz) / from_hz))
    times_s, values = resampled(source, from_hz, to_hz, start_s)
    inner = (times_s > 1.5) & (times_s < 4.5)
    assert_allclose(values[inner], np.sin(2 * np.pi * tone_hz * times_s[inner]), atol=3e-4)


@pytest.mark.parametrize(("from_hz", "to_hz"), RATES[:3])
@pytest.mark.parametrize("share", [0.51, 1.0, 1.3])
def test_a_tone_that_does_not_fit_is_removed(from_hz, to_hz, share):
    source = np.cos(2 * np.pi * share * to_hz * np.arange(6 * from_hz) / from_hz)
    times_s, values = resampled(source, from_hz, to_hz)
    assert np.abs(values[(times_s > 1.5) & (times_s < 4.5)]).max() < 1e-4


@pytest.mark.parametrize(("from_hz", "to_hz"), RATES)
def test_a_ramp_is_kept_up_to_a_gap_and_nothing_crosses_it(from_hz, to_hz):
    source_s = 0.25 + np.arange(4 * from_hz) / from_hz
    source = np.where(source_s < 2, source_s, 1000 - source_s)
    source[(source_s >= 2) & (source_s < 2.3)] = np.nan
    before_s, after_s = source_s[source < 500], source_s[source > 500]
    times_s, values = resampled(source, from_hz, to_hz, 0.25)
    expected = np.full(len(times_s), np.nan)
    for run_s, line in ((before_s, times_s), (after_s, 1000 - times_s)):
        inside = (times_s > run_s[0] - 1e-9) & (times_s < run_s[-1] + 1e-9)
        expected[inside] = line[inside]
    assert_allclose(values, expected, atol=1e-5)


def test_a_gap_shorter_than_the_new_step_still_shows():
    source = np.full(5000, 0.1)
    source[2030:2035] = np.nan
    values = resampled(source, 1000, 10)[1][:50]
    assert_array_equal(values, np.where(np.arange(50) == 21, np.nan, 0.1))


def test_the_same_clock_changes_nothing():
    source = np.random.default_rng(0).normal(size=500)
    source[[7, 9, 200]] = np.nan
    assert_array_equal(resampled(source, 50, 50)[1][:500], source)


@pytest.mark.parametrize("to_hz", [10, 100, 400])
def test_uneven_samples(to_hz):
    source_s = np.arange(2000) / 100 + np.random.default_rng(0).uniform(0.001, 0.004, 2000)
    source_s = source_s[(source_s < 9) | (source_s > 11)]
    hum = np.sin(2 * np.pi * 9.5 * source_s) * (to_hz == 10)
    times_s, values = resampled(np.sin(source_s) + hum, 100, to_hz, times_s=source_s)
    outside = (times_s < source_s[0]) | (times_s > source_s[-1]) | (abs(times_s - 10) <= 1)
    assert np.isnan(values[outside]).all()
    inner = abs(abs(times_s - 10) - 5.5) < 3
    assert_allclose(values[inner], np.sin(times_s[inner]), atol=0.01)


def test_the_result_does_not_depend_on_the_size_of_the_pieces(monkeypatch):
    random = np.random.default_rng(1)
    source = np.where(random.random(20_000) < 0.002, np.nan, random.normal(size=20_000))
    whole = resampled(source, 1000, 170)[1]
    monkeypatch.setattr(resampling, "BLOCK_VALUES", 1)
    assert_allclose(resampled(source, 1000, 170)[1], whole, atol=1e-9)
