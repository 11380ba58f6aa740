import json
from datetime import datetime, timedelta, timezone

import nptdms
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from acquisition.sessions.library import edit_session, list_sessions, store_session
from acquisition.sessions.metadata import Label, Metadata
from acquisition.sessions.session import Session, sample_files
from acquisition.sessions.streams import Block, Channel, Stream
from acquisition.sessions.survey import survey
from acquisition.sessions.writer import SessionWriter
from resources.messages import UserError

FAST = Stream(
    name="card",
    rate_hz=100,
    channels=(Channel(name="ramp"), Channel(name="扭矩 'a'/b", unit="N·m")),
)
SLOW = Stream(name="gps", rate_hz=2, stamped=True, channels=(Channel(name="time", unit="km/h"),))
SEGMENTS = 20


def describe(**more):
    return Metadata(**{"name": "run", "origin": "recorded", "streams": [FAST, SLOW]} | more)


def ramp(first, count):
    index = np.arange(first, first + count, dtype=float)
    return Block(0, np.array([index + 1, -index - 1]), first)


def write_run(folder, **options):
    """Ten seconds in half-second segments, in which every value tells its own time."""
    folder.mkdir(exist_ok=True)
    writer = SessionWriter(folder, describe(), **options)
    for half in range(SEGMENTS):
        writer.append(ramp(50 * half, 50))
        if half % 3:
            times_s = np.array([half / 2 + 0.01])
            writer.append(Block(1, times_s[None] + 7, 0, times_s))
        writer.flush()
    writer.close()
    return folder


def sound_samples(session):
    """How many ramp samples the session holds, after proving that none is wrong."""
    fast, slow = session.read(0), session.read(1)
    present = np.isfinite(fast.values[0])
    assert np.array_equal(fast.values[:, present], ramp(0, len(fast)).values[:, present])
    assert np.array_equal(slow.values[0], slow.times_s + 7)
    return int(present.sum())


def test_stock_nptdms_reads_values_units_and_times(tmp_path):
    started = datetime(2026, 6, 15, 8, 30, tzinfo=timezone(timedelta(hours=8)))
    times_s = np.array([0.1, 0.7])
    blocks = [ramp(0, 30), Block(1, np.array([[5.0, 6.0]]), 0, times_s), ramp(40, 10)]
    file = nptdms.TdmsFile(
        sample_files(store_session(tmp_path, describe(started_at=started), blocks))[0]
    )
    torque = file["card"]["扭矩 'a'/b"]
    expected = ramp(0, 50).values[1]
    expected[30:40] = np.nan
    np.testing.assert_array_equal(torque[:], expected)
    assert torque.properties["unit_string"] == "N·m"
    assert torque.time_track()[49] == pytest.approx(0.49)
    assert torque.properties["wf_start_time"] == np.datetime64("2026-06-15T00:30")
    assert list(file["gps"]["time"][:]) == [5, 6]
    assert list(file["gps"]["time_"][:]) == [0.1, 0.7]


def test_gaps_are_listed_and_never_counted_as_values(tmp_path):
    holed = ramp(0, 100)
    holed.values[1, 10:20] = np.nan
    holed.values[1, 50] = np.inf
    session = Session(store_session(tmp_path, describe(streams=[FAST]), [holed, ramp(150, 50)]))
    found = survey(session)
    name = FAST.channels[1].name
    assert [(gap.channel, gap.start_s, gap.end_s) for gap in session.metadata.gaps] == [
        (name, 0.1, 0.2), (name, 0.5, 0.51), ("ramp", 1.0, 1.5), (name, 1.0, 1.5)
    ]  # fmt: skip
    assert found.gaps == session.metadata.gaps
    assert [channel.samples for channel in found.channels] == [150, 139]
    assert (found.channels[1].min, found.channels[1].max) == (-200, -1)


def test_a_long_gap_goes_on_in_a_new_file_that_states_its_start(tmp_path):
    folder = store_session(tmp_path, describe(streams=[FAST]), [ramp(0, 10), ramp(10**7, 10)])
    _first, second = sample_files(folder)
    assert sum(file.stat().st_size for file in sample_files(folder)) < 10_000
    assert nptdms.TdmsFile(second)["card"]["ramp"].time_track()[0] == 10**5
    assert Session(folder).read(0, 10**5).values[0, 0] == 10**7 + 1


def test_split_files_read_as_one_session_and_each_alone(tmp_path):
    session = Session(write_run(tmp_path, max_file_bytes=6000))
    assert len(sample_files(tmp_path)) > 3
    assert sound_samples(session) == 1000
    assert not session.recovered
    for file in sample_files(tmp_path):
        channel = nptdms.TdmsFile(file)["card"]["ramp"]
        assert channel[:] == pytest.approx(channel.time_track() * 100 + 1)


@given(rate_hz=st.sampled_from([0.8, 3, 12_000, 51_200, 1e9]), count=st.integers(1, 130_000))
def test_a_session_returns_as_many_samples_as_it_was_given(tmp_path_factory, rate_hz, count):
    stream = Stream(name="s", rate_hz=rate_hz, channels=(Channel(name="c"),), dtype="float32")
    blocks = [Block(0, np.ones((1, count), np.float32))]
    folder = store_session(tmp_path_factory.mktemp("s"), describe(streams=[stream]), blocks)
    assert len(Session(folder).read(0)) == count


@given(share=st.floats(0, 0.9999), zero_filled=st.booleans())
def test_a_cut_or_zero_filled_tail_costs_only_the_segment_it_touches(
    tmp_path_factory, share, zero_filled
):
    folder = write_run(tmp_path_factory.mktemp("run"))
    [file] = sample_files(folder)
    whole, ends = file.read_bytes(), [s.offset + s.size for s in Session(folder).segments]
    kept = int(share * (len(whole) - 4))
    damaged = whole[:kept] + bytes(len(whole) - kept if zero_filled else 0)
    file.write_bytes(damaged)
    session = Session(folder)
    assert session.recovered
    assert sound_samples(session) == 50 * sum(damaged[:end] == whole[:end] for end in ends)
    assert session.metadata.duration_s <= sound_samples(session) / 100 + 0.02
    assert file.read_bytes() == damaged


@given(share=st.floats(0, 0.999), noise=st.binary(min_size=1, max_size=400))
def test_damage_anywhere_gives_a_gap_and_no_wrong_value(tmp_path_factory, share, noise):
    folder = write_run(tmp_path_factory.mktemp("run"))
    [file] = sample_files(folder)
    data, at = bytearray(file.read_bytes()), int(share * file.stat().st_size)
    noise = noise[: len(data) - at]
    if data[at : at + len(noise)] != noise:
        data[at : at + len(noise)] = noise
        file.write_bytes(data)
        session = Session(folder)
        survey(session)
        assert 900 <= sound_samples(session) < 1000
        assert session.recovered


@pytest.mark.parametrize("content", [None, b"", bytes(500), b"[]", b'{"format_version": 1}'])
def test_samples_open_when_the_description_is_lost(tmp_path, content):
    description = write_run(tmp_path) / "session.json"
    description.unlink() if content is None else description.write_bytes(content)
    session = Session(tmp_path)
    assert sound_samples(session) == 1000
    assert session.recovered
    assert "was lost" in session.metadata.notes[0]


def test_a_newer_format_is_refused_and_listed_with_its_reason(tmp_path):
    description = write_run(tmp_path / "run") / "session.json"
    description.write_text(
        json.dumps(json.loads(description.read_bytes()) | {"format_version": 99})
    )
    with pytest.raises(UserError, match="newer Rigwatch"):
        edit_session(tmp_path / "run", tags={})
    [entry] = list_sessions(tmp_path)
    assert "newer Rigwatch" in entry.problem


@pytest.mark.parametrize("name", ["../up", "CON", "a/b\\c:*?", ".hidden", "  ", "长" * 300, "x."])
def test_any_name_gives_its_own_folder_inside_the_library(tmp_path, name):
    folders = [store_session(tmp_path / "lib", describe(name=name), [ramp(0, 5)]) for _ in "ab"]
    assert {entry.path for entry in list_sessions(tmp_path / "lib")} == set(folders)
    assert len(set(folders)) == 2
    assert Session(folders[1]).metadata.name == name


def test_a_failed_store_leaves_nothing_behind(tmp_path):
    def blocks():
        yield ramp(0, 10**6)
        raise UserError("stop")

    with pytest.raises(UserError):
        store_session(tmp_path, describe(), blocks())
    assert not list(tmp_path.iterdir())


def test_editing_changes_the_description_and_not_the_samples(tmp_path):
    [file] = sample_files(write_run(tmp_path))
    before, labels = file.read_bytes(), [Label(label="=1+1", start_s=1, end_s=2)]
    edit_session(tmp_path, name="plot 7", tags={"crop": "小麦"}, labels=labels)
    data = Session(tmp_path).metadata
    assert (data.name, data.tags, data.labels) == ("plot 7", {"crop": "小麦"}, labels)
    assert file.read_bytes() == before
