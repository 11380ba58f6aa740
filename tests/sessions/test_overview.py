import numpy as np
import pytest

from acquisition.formats import open_recording
from acquisition.formats.export.exporting import export_session
from acquisition.sessions.corrections import with_correction
from acquisition.sessions.library import edit_session, store_session
from acquisition.sessions.metadata import Metadata
from acquisition.sessions.overview import Overview
from acquisition.sessions.overview_file import FILE_NAME
from acquisition.sessions.session import Session, load_metadata, sample_files
from acquisition.sessions.streams import Block, Channel, Stream
from acquisition.sessions.survey import survey
from acquisition.sessions.writer import SessionWriter
from acquisition.sources.replay import Replay, ReplaySettings
from resources.messages import UserError

RATE_HZ, COUNT = 10_000, 1_300_000
CHANNELS = Channel(name="torque", unit="V"), Channel(name="speed", unit="rpm")
FAST = Stream(name="card", rate_hz=RATE_HZ, channels=CHANNELS, dtype="float32")
SLOW = Stream(name="gps", rate_hz=1, stamped=True, channels=(Channel(name="travel"),))
VALUES = np.random.default_rng(0).standard_normal((2, COUNT), np.float32)
VALUES[0, 777_777], VALUES[1, 200_000:230_000] = 50, np.nan


@pytest.fixture
def long(tmp_path):
    def blocks():
        for first in range(0, COUNT, 100_000):
            yield Block(0, VALUES[:, first : first + 100_000], first)
            times_s = first / RATE_HZ + np.arange(10.0)
            yield Block(1, times_s[None] * 2, 0, times_s)

    metadata = Metadata(name="long", origin="recorded", streams=[FAST, SLOW])
    return store_session(tmp_path, metadata, blocks())


def assert_true_to(trace, values, end=COUNT):
    """Each column holds the extremes of the samples up to the next."""
    starts = np.rint(trace.times_s * RATE_HZ).astype(int)
    for kept, extreme in ((trace.low, np.fmin), (trace.high, np.fmax)):
        wanted = extreme.reduceat(values[:, :end], starts, axis=1)
        np.testing.assert_array_equal(kept[:, :-1], wanted[:, :-1])


def test_a_fresh_session_opens_without_reading_a_sample(long):
    session = Session(long)
    session.unscaled_blocks = None
    overview = Overview(session)
    assert_true_to(overview.traces[0], VALUES)
    assert overview.traces[0].high.max(where=~np.isnan(overview.traces[0].high), initial=0) == 50
    assert np.array_equal(overview.traces[1].low[0], 2 * np.arange(130))
    assert [(gap.channel, gap.start_s, gap.end_s) for gap in overview.gaps] == [("speed", 20, 23)]
    assert_true_to(overview.detail(0.06, 10, 90).traces[0], VALUES)


@pytest.mark.parametrize("width_s", [1e-5, 1e-3, 0.03])
def test_detail_is_true_at_every_zoom(long, width_s):
    trace = Overview(Session(long)).detail(width_s, 77, 79).traces[0]
    assert trace.step_s <= max(width_s, 1 / RATE_HZ)
    assert trace.extent()[1] == 50
    assert_true_to(trace, VALUES)


def test_a_damaged_or_missing_cache_changes_nothing(long):
    cache, rng = long / FILE_NAME, np.random.default_rng(1)
    whole = cache.read_bytes()
    places = [*rng.integers(len(whole), size=4), *(len(whole) - rng.integers(1, 900, size=8))]
    for content in [
        b"",
        whole[:-30],
        *(whole[:at] + b"\xa5\xff" + whole[at + 2 :] for at in places),
    ]:
        cache.write_bytes(content)
        overview = Overview(Session(long))
        assert_true_to(overview.traces[0], VALUES)
        assert_true_to(overview.detail(0.06, 0, 130).traces[0], VALUES)
    cache.unlink()
    Overview(Session(long))
    assert {path.suffix for path in long.iterdir()} == {".json", ".tdms", ".cache"}


def test_the_cache_does_not_show_samples_that_are_gone(long):
    [file] = sample_files(long)
    file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])
    assert Overview(Session(long)).traces[0].times_s[-1] < 65


def test_a_check_finds_damage_that_the_cache_hides_and_it_stays_known(long):
    [file] = sample_files(long)
    data = bytearray(file.read_bytes())
    data[len(data) // 2] ^= 1
    file.write_bytes(data)
    assert Overview(Session(long), check=True).session.recovered
    again = Overview(Session(long))
    assert again.session.recovered
    assert any(gap.channel == "torque" for gap in again.gaps)


def test_a_run_is_closed_properly_when_its_cache_cannot_be_written(tmp_path):
    (tmp_path / FILE_NAME).mkdir()
    writer = SessionWriter(tmp_path, Metadata(name="a", origin="recorded", streams=[FAST]))
    writer.append(Block(0, VALUES))
    writer.close()
    assert not Session(tmp_path).recovered
    assert_true_to(Overview(Session(tmp_path)).traces[0], VALUES)
    assert not list(tmp_path.glob(".*"))


def correct(path, *figures):
    edit_session(path, corrections=with_correction(load_metadata(path), *figures))


def test_a_correction_reaches_every_reader_and_no_stored_byte(long):
    [file] = sample_files(long)
    stored = file.read_bytes()
    correct(long, "torque", 7, 1)
    correct(long, "torque", -2, 5, "N·m")
    true = VALUES.copy()
    true[0] = -2 * VALUES[0].astype(float) + 5
    session = Session(long)
    np.testing.assert_array_equal(session.read(0).values, true)
    summary = survey(session).channels[0]
    assert (summary.unit, summary.min) == ("N·m", -95)
    overview = Overview(session)
    for trace in (overview.traces[0], *(overview.detail(w, 77, 79).traces[0] for w in (0, 0.06))):
        assert_true_to(trace, true)
    played = Replay(ReplaySettings(file=long)).read(1.0)[0]
    np.testing.assert_array_equal(played.values, true[:, :RATE_HZ])
    export_session(long, out := long.parent / "out.tdms")
    np.testing.assert_array_equal(open_recording(out).read(0).values, true)
    correct(long, "torque", 1, 0)
    assert (load_metadata(long).corrections, load_metadata(long).streams[0]) == ([], FAST)
    assert file.read_bytes() == stored


@pytest.mark.parametrize(
    "figures", [("torque", 0, 0), ("torque", np.nan, 0), ("torque", 1, np.inf), ("other", 2, 0)]
)
def test_an_impossible_correction_is_refused(figures):
    with pytest.raises(UserError):
        with_correction(Metadata(name="a", origin="recorded", streams=[FAST]), *figures)
