"""The time column is chosen by evidence, and what the file leaves open is asked."""

from datetime import datetime

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from acquisition.formats import open_recording
from acquisition.formats.options import ImportOptions, NeedsOption
from acquisition.sessions.survey import survey
from resources.messages import UserError

N = np.arange(20)
SECONDS = [f"2025-05-06 08:00:{n:02}" for n in N]
METER = 812.4 + N // 10 / 10
NOISE = np.random.default_rng(0).uniform(1, 2, 20).round(2)
SHORT = [f"12:{n:02}" for n in N]


def table(columns, title=""):
    columns |= {"a": range(len(next(iter(columns.values()))))}
    rows = (",".join(map(str, row)) for row in zip(*columns.values(), strict=True))
    return "\n".join([title, ",".join(columns), *rows, ""])


def outcome(recording):
    [stream] = recording.metadata.streams
    return pytest.approx(stream.rate_hz), [channel.name for channel in stream.channels[:-1]]


@pytest.mark.parametrize(
    ("columns", "title", "rate_hz", "kept"),
    [
        ({"Run time (h)": METER, "date": SECONDS}, "", 1, ["Run time"]),
        ({"Run time (h)": METER, "time (s)": N / 5}, "", 5, ["Run time"]),
        ({"date": SECONDS, "test time (s)": NOISE}, "", 1, ["test time"]),
        ({"date": SECONDS, "elapsed (min)": N / 60}, "", 1, ["elapsed"]),
        ({"date": SECONDS, "time (s)": N * 3}, "", 1, ["time"]),
        ({"date": SECONDS, "time (ms)": N * 1000}, "", 1, []),
        ({"date": [SECONDS[n // 4] for n in N], "timestamp": 7000 + N * 250}, "", 4, []),
        ({"started": SECONDS[:1] * 20, "now": SECONDS}, "", 1, []),
        ({"time (s)": N / 5, "millis": N * 200}, "", 5, []),
        ({"epoch": 1746518400 + N // 5, "ms": N % 5 * 200}, "", 5, []),
        ({"dwell time (ms)": 3 + N / 10}, "Sample rate: 50 Hz", 50, ["dwell time"]),
        ({"dwell time (ms)": N / 10}, "Sample rate: 50 Hz", 50, ["dwell time"]),
        ({"Run time (h)": METER}, "Sample rate: 50 Hz", 50, ["Run time"]),
        ({"time (ms)": NOISE}, "Sample rate: 50 Hz", 50, ["time"]),
        ({"motor time (ms)": 300 + N * 20}, "Sample rate: 50 Hz", 50, []),
        ({"timestamp": 9000 + N * 4000}, "Sample rate: 250 Hz", 250, []),
        ({"time": (36_000 + N / 10_000).round(4)}, "", 10_000, []),
        ({"time": (45_366 + N / 24).round(8)}, "", 1 / 3600, []),
        ({"UTC": [85958, 85959, 90000, 90001]}, "", 1, []),
        ({"time (hh:mm)": SHORT}, "", 1 / 60, []),
        ({"time [min:sec]": SHORT}, "", 1, []),
        ({"time": SHORT}, "Sample rate: 1 Hz", 1, []),
        ({"time": ["59:58", "59:59", "1:00:00"]}, "", 1, []),
        ({"time": ["11:59:59", "12:00", "12:00:01"]}, "", 1, []),
    ],
    ids=lambda value: "+".join(value) if isinstance(value, dict) else "",
)
def test_evidence_decides(read, columns, title, rate_hz, kept):
    assert outcome(read(table(columns, title))) == (rate_hz, kept)


@pytest.mark.parametrize(
    ("columns", "option", "answer", "rate_hz", "kept"),
    [
        ({"time": N * 20}, "time_unit", {"time_unit": "ms"}, 50, []),
        ({"time": N * 20}, "time_unit", {"rate_hz": 50}, 50, []),
        ({"timestamp": 1_500_000_000 + N * 4000}, "time_unit", {"time_unit": "us"}, 250, []),
        ({"time": SHORT}, "time_unit", {"time_unit": "s"}, 1, []),
        ({"time": SHORT}, "time_unit", {"time_unit": "min"}, 1 / 60, []),
        ({"pulse (ms)": 3 + N / 10}, "time_column", {"rate_hz": 5}, 5, ["pulse"]),
        ({"pulse (ms)": 3 + N / 10}, "time_column", {"time_column": "PULSE"}, 10_000, []),
        ({"Run time (h)": METER}, "time_column", {"rate_hz": 5}, 5, ["Run time"]),
        (
            {"x": NOISE, "tick": N * 2},
            "rate_hz",
            {"time_column": "2", "time_unit": "ms"},
            500,
            ["x"],
        ),
    ],
)
def test_what_nothing_shows_is_asked(read, columns, option, answer, rate_hz, kept):
    with pytest.raises(NeedsOption) as caught:
        read(table(columns))
    assert caught.value.option == option
    assert outcome(read(table(columns), **answer)) == (rate_hz, kept)


def test_the_user_has_the_last_word(read):
    text = table({"date": SECONDS, "time (s)": N * 4})
    chosen = read(text, time_column="time (s)", time_unit="ms")
    assert outcome(chosen) == (250, [])
    assert chosen.metadata.started_at == datetime(2025, 5, 6, 8)
    assert outcome(read(text, time_column="date")) == (1, ["time"])
    assert outcome(read(text, time_column="none", rate_hz=7)) == (7, ["time"])
    with pytest.raises(NeedsOption, match=r'no column "clock"\. It has: date, time, a'):
        read(text, time_column="clock")


def test_what_was_assumed_is_noted(read):
    assert "taken to count seconds" in read(table({"time": N / 2})).metadata.notes[0]
    assert "taken for the time" in read(table({"motor time (s)": N / 2})).metadata.notes[0]
    assert not read(table({"time (s)": N / 2})).metadata.notes


def test_seconds_carry_a_table_over_the_end_of_summer_time(read):
    stamps = ["2025-10-26 02:59:58", "2025-10-26 02:59:59", "2025-10-26 02:00:00"]
    assert outcome(read(table({"date": stamps, "t (s)": [0, 1, 2]}))) == (1, [])


@pytest.mark.parametrize("options", [{}, {"rate_hz": 1}])
@pytest.mark.parametrize("times", [SECONDS[::-1], N[::-1]], ids=["dates", "numbers"])
def test_the_newest_row_may_come_first(read, times, options):
    assert_array_equal(read(table({"time": times}), **options).read(0).values, [N[::-1]])


def test_a_clock_that_starts_again_leaves_a_marked_break(read):
    recording = read(table({"millis": np.r_[90_000 + N * 100, 300 + N * 100]}))
    [gap], [marker] = survey(recording).gaps, recording.metadata.markers
    assert_allclose([gap.start_s, gap.end_s, marker.time_s], [2, 2.4, 2.4])
    assert_array_equal(recording.read(0).values[0, [19, 24, -1]], [19, 20, 39])
    assert "line 23" in recording.metadata.notes[0]


def test_a_counter_that_overflows_loses_nothing(read):
    recording = read(table({"micros": (2**32 - 35_000 + N * 4000) % 2**32}))
    assert (outcome(recording), len(recording.read(0))) == ((250, []), 20)


def test_one_stray_time_is_no_restart(read):
    with pytest.raises(UserError, match="line 13: time runs backwards"):
        read(table({"millis": np.where(N == 10, 0, 5000 + N * 100)}))


def test_parquet_follows_the_same_rules(tmp_path):
    stamps = np.array(SECONDS, "datetime64[ms]")
    columns = {"Run time (h)": METER, "at": stamps, "tick": N * 5, "a": N}
    pq.write_table(pa.table(columns), path := tmp_path / "run.parquet")
    assert outcome(open_recording(path)) == (1, ["Run time", "tick"])
    options = ImportOptions(time_column="tick", time_unit="ms")
    assert outcome(open_recording(path, options)) == (200, ["Run time"])
