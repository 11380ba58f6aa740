import numpy as np
import pytest
from scipy import signal

from acquisition.sessions.metadata import Metadata
from acquisition.sessions.session import Session
from acquisition.sessions.streams import Block, Channel, Stream
from acquisition.sessions.writer import SessionWriter
from analysis.ranges import range_statistics
from analysis.stretch_spectra import stretch_spectrogram, stretch_spectrum
from resources.messages import UserError

RATE_HZ = 1000
TIMES_S = np.arange(20 * RATE_HZ) / RATE_HZ
NOISE = np.random.default_rng(0).standard_normal(len(TIMES_S))


def store(folder, values, stamped=False):
    """In many segments, none as long as a frame."""
    channels = (Channel(name="x"),)
    stream = Stream(
        name="s", rate_hz=800 if stamped else RATE_HZ, channels=channels, stamped=stamped
    )
    writer = SessionWriter(folder, Metadata(name="run", origin="recorded", streams=[stream]))
    for first in range(0, len(values), 333):
        part = slice(first, first + 333)
        writer.append(Block(0, values[None, part], first, TIMES_S[part] if stamped else None))
        writer.flush()
    writer.close()
    return Session(folder)


def test_statistics_equal_numpys_for_a_small_ripple_on_a_large_mean(tmp_path):
    values = 1e9 + NOISE
    values[4000:5000] = np.nan
    session, part = store(tmp_path, values), values[1500:17_250]
    [found] = range_statistics(session, 1.5, 17.25)
    assert (found.samples, found.min, found.max) == (14_750, np.nanmin(part), np.nanmax(part))
    assert found.mean == pytest.approx(np.nanmean(part), rel=1e-14)
    assert found.deviation == pytest.approx(np.nanstd(part), rel=1e-6)
    assert found.rms == pytest.approx(np.sqrt(np.nanmean(part**2)))
    assert found.difference == values[17_250] - values[1500]
    [in_gap] = range_statistics(session, 4.2, 4.8)
    assert (in_gap.samples, in_gap.mean, in_gap.at_start, in_gap.difference) == (
        0,
        None,
        None,
        None,
    )
    assert range_statistics(session, 0, 20)[0].at_end == values[-1]
    assert range_statistics(session, 3, 3)[0].at_start == values[3000]


def test_the_spectrum_equals_welchs_across_segments(tmp_path):
    spectrum, frames = stretch_spectrum(store(tmp_path, NOISE), (0, 0), (2, 18), 1024)
    power = signal.welch(NOISE[2000:18_000], nperseg=1024, scaling="spectrum")[1]
    assert frames == 30
    np.testing.assert_allclose(spectrum.amplitudes[2:-1], np.sqrt(2 * power[2:-1]))


@pytest.mark.parametrize("stamped", [False, True])
def test_a_tone_has_its_true_frequency_and_height_between_gaps(tmp_path, stamped):
    values = 2 * np.sin(2 * np.pi * 123.4 * TIMES_S)
    values[::1500] = np.nan
    session = store(tmp_path, values, stamped)
    [peak] = stretch_spectrum(session, (0, 0), (0, 20))[0].peaks(1)
    assert (peak.frequency_hz, peak.amplitude) == pytest.approx((123.4, 2), rel=2e-3)
    with pytest.raises(UserError, match="2,048 samples in a row"):
        stretch_spectrum(session, (0, 0), (0, 20), 2048)


def test_the_spectrogram_shows_a_change_when_it_happens_and_leaves_a_gap_blank(tmp_path):
    values = np.sin(2 * np.pi * np.where(TIMES_S < 8, 125, 250) * TIMES_S)
    values[14_000:16_000] = np.nan
    found = stretch_spectrogram(store(tmp_path, values), (0, 0), (4, 20), 128)
    times_s = np.linspace(4, 20, found.amplitudes.shape[1])
    strongest_hz = np.nan_to_num(found.amplitudes).argmax(axis=0) * RATE_HZ / 128
    assert set(strongest_hz[(times_s > 4.1) & (times_s < 7.9)]) == {125}
    assert set(strongest_hz[(times_s > 8.1) & (times_s < 13.9)]) == {250}
    assert np.isnan(found.amplitudes[:, (times_s > 14) & (times_s < 16)]).all()
