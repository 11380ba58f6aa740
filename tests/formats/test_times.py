from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from numpy import nan
from numpy.testing import assert_allclose, assert_array_equal

from acquisition.sessions.survey import survey
from resources.messages import UserError

START = datetime(2024, 3, 15, 23, 59, 58)


def table(heading, times):
    return f"{heading};a\n" + "".join(f"{time};{row}\n" for row, time in enumerate(times))


def clock(recording):
    stream = recording.metadata.streams[0]
    return stream.rate_hz, stream.stamped


@pytest.mark.parametrize(
    "spelling",
    [
        "%Y-%m-%d %H:%M:%S",
        "%Y-%m-%dT%H:%M:%S.%f",
        "%Y/%m/%d %H:%M:%S,000",
        "%Y.%m.%d_%H:%M:%S:000",
        "%d/%m/%Y %H:%M:%S",
        "%d.%m.%y %H:%M:%S",
        "%m/%d/%Y %I:%M:%S %p",
        "%d-%b-%Y %H:%M:%S",
        "%B %d, %Y %I:%M:%S%p",
        "%a %b %d %H:%M:%S %Y",
        "%A, %d %B %Y %H:%M:%S",
        "%H:%M:%S %d/%m/%Y",
        "%Y年%m月%d日 %H:%M:%S",
        "%Y年%m月%d日 %H时%M分%S秒",
        "%Y%m%d%H%M%S",
        "%Y%m%dT%H%M%S",
        "%Y-%m-%d;%H:%M:%S",
        "%Y%m%d;%H:%M:%S",
        "%d.%m.%Y;%I:%M:%S %p",
    ],
)
def test_dates_in_any_spelling_across_midnight(read, spelling):
    ascii_only = spelling.encode("unicode_escape").decode()  # strftime on Windows needs it.
    stamps = [(START + timedelta(seconds=n)).strftime(ascii_only) for n in range(5)]
    heading = "Date;Time" if ";" in spelling else "Timestamp"
    recording = read(table(heading, [stamp.encode().decode("unicode_escape") for stamp in stamps]))
    assert (clock(recording), recording.metadata.started_at) == ((1, False), START)
    assert_array_equal(recording.read(0).values, [range(5)])


@pytest.mark.parametrize(
    ("heading", "times", "rate_hz", "started_at"),
    [
        ("time (ms)", [500, 520, 540], 50, None),
        ("time_ms", [0, 20, 40], 50, None),
        ("X (ms)", [0, 20, 40], 50, None),
        ("Time - Plot 0", [0, 0.5, 1], 2, None),
        ("millis", [0, 20, 40], 50, None),
        ("Time/min", [0, 0.5, 1], 1 / 30, None),
        ("时间（秒）", [0, 0.1, 0.2], 10, None),
        ("T", [0, 0.1, 0.2], 10, None),
        ("clock", ["23:59:59.5", "00:00:00.0", "00:00:00.5"], 2, None),
        ("time", ["59:59.0", "59:59.5", "60:00.0"], 2, None),
        ("time", ["59:59.0", "59:59.5", "00:00.0"], 2, None),
        ("time", ["上午 11:59", "下午 12:00", "下午 12:01"], 1 / 60, None),
        ("date", ["2024-03-15", "2024-03-16"], 1 / 86400, "2024-03-15 00:00:00"),
        ("timestamp", [1710513000, 1710513001], 1, "2024-03-15 14:30:00+00:00"),
        (
            "time",
            [1710513000.01, 1710513000.02, 1710513000.03],
            100,
            "2024-03-15 14:30:00.010000+00:00",
        ),
        ("epoch", [1710513000000, 1710513000020], 50, "2024-03-15 14:30:00+00:00"),
        ("timestamp", [45366.5, 45366.5000115741, 45366.5000231481], 1, "2024-03-15 12:00:00"),
        ("date;time", ["45366;12:00:00", "45366;12:00:01"], 1, "2024-03-15 12:00:00"),
        ("time;ms", ["12:00:00;500", "12:00:01;0", "12:00:01;500"], 2, None),
        ("when;t (s)", ["2024-03-15 12:00;5", "2024-03-15 12:00;5.5"], 2, "2024-03-15 12:00:00"),
        (
            "time",
            ["2024-03-31T01:59:59+01:00", "2024-03-31T03:00:00+02:00"],
            1,
            "2024-03-31 01:59:59+01:00",
        ),
    ],
)
def test_kinds_of_time_column(read, heading, times, rate_hz, started_at):
    recording = read(table(heading, times))
    assert clock(recording) == (pytest.approx(rate_hz, rel=1e-12), False)
    assert str(recording.metadata.started_at) == str(started_at)
    assert [channel.name for channel in recording.metadata.channels] == ["a"]


def test_utc_is_kept(read):
    recording = read(table("t", ["2024-03-15T23:59:58Z", "2024-03-15T23:59:59Z"]))
    assert recording.metadata.started_at == START.replace(tzinfo=UTC)


@pytest.mark.parametrize("heading", ["T (°C)", "T", "t", "TS1", "Tmin", "Ts", "dwell time (s)"])
def test_channels_that_are_only_named_like_time(read, heading):
    recording = read(table(heading, [20.5, 20.1, 20.7, 20.2, 20.9, 20.3]), rate_hz=5)
    assert (len(recording.metadata.channels), clock(recording)) == (2, (5, False))


@pytest.mark.parametrize(
    ("rate_hz", "form", "count"),
    [
        (12_000, ".6f", 3000),
        (12_000, ".6g", 30_000),
        (51_200, ".6f", 5000),
        (1024, ".3f", 5000),
        (400, ".3f", 500),
        (60, ".2f", 500),
        (3, ".2f", 30),
        (10, ".0f", 300),
    ],
)
def test_printed_rounding_still_gives_the_clean_rate(read, rate_hz, form, count):
    recording = read(table("t", [format(n / rate_hz, form) for n in range(count)]), decimal=".")
    assert (clock(recording), len(recording.read(0))) == ((rate_hz, False), count)


def test_dropped_rows_become_gaps(read):
    kept = np.r_[0:10, 12:30, 31:50, 5000:5010]
    recording = read(table("t", [f"{n / 300:.4f}" for n in kept]))
    assert clock(recording) == (300, False)
    assert_array_equal(recording.read(0).values[0, kept], range(len(kept)))
    gaps = [(gap.start_s * 300, gap.end_s * 300) for gap in survey(recording).gaps]
    assert_allclose(gaps, [(10, 12), (30, 31), (50, 5000)], atol=1e-5)


def test_a_row_without_a_time_is_a_gap(read):
    recording = read(table("t", [0, 1, "", 3, 4, 5]))
    assert_array_equal(recording.read(0).values, [[0, 1, nan, 3, 4, 5]])
    assert "line 4" in recording.metadata.notes[0]


@pytest.mark.parametrize(
    ("times", "rate_hz"),
    [
        ([0, 1, 3, 4, 6, 7, 9, 10], 1),
        ([0, 0.1, 0.23, 0.3, 0.4, 0.56, 0.66, 0.8], 10),
        ([0, 1, 2, 2, 3, 4, 5], 1),
        ([0, 1, 2, 3, 4, 5, 10**9, 10**9 + 1], 1),
    ],
)
def test_uneven_steps_keep_their_times(read, times, rate_hz):
    recording = read(table("t", [time + 5 for time in times]))
    assert clock(recording) == (rate_hz, True)
    assert_allclose(recording.read(0).times_s, times, atol=1e-12)


def test_rows_that_share_a_second_are_spaced_out(read):
    recording = read(table("t", np.repeat(range(6), [2, 4, 8, 4, 2, 4])))
    assert_allclose(recording.read(0).times_s[:7], np.arange(7) / 4)
    assert "spaced evenly" in recording.metadata.notes[0]


def test_time_that_runs_backwards_names_its_line(read):
    text = "Title\n\n" + table("t", [0, 1, 2, 1.5, 3]).replace("1;1\n", "1;1\n\n")
    with pytest.raises(UserError, match="line 8: time runs backwards"):
        read(text)
    assert clock(read(text, rate_hz=7)) == (7, False)


def test_a_given_rate_yields_only_to_times_with_a_unit(read):
    recording = read(table("t (s)", [0, 10, 20]), rate_hz=100)
    assert clock(recording) == (0.1, False)
    assert "100 Hz given was not used" in recording.metadata.notes[0]
    assert clock(read(table("t", [0, 10, 20]), rate_hz=100)) == (100, False)


def test_a_cut_starts_at_zero(read):
    stamps = [START + timedelta(seconds=n / 2) for n in range(10)]
    recording = read(table("time", stamps), start_s=1, end_s=3)
    assert_array_equal(recording.read(0).values, [[2, 3, 4, 5]])
    assert (recording.metadata.duration_s, recording.metadata.started_at) == (2, stamps[2])
    uneven = read(table("t", [0, 1, 3, 4, 6, 7, 9]), start_s=2, end_s=7).read(0)
    assert_array_equal([uneven.times_s, uneven.values[0]], [[0, 1, 3], [2, 3, 4]])
    with pytest.raises(UserError, match="It lasts 5 s"):
        read(table("time", stamps), start_s=60)
