"""Files of instruments and spreadsheets, made here. The real ones are in test_format_samples."""

import pickle
import sys
import tracemalloc
from datetime import UTC, datetime, timedelta
from functools import reduce
from operator import xor

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import pyuff
import soundfile
from nptdms import ChannelObject, TdmsWriter
from numpy.testing import assert_allclose, assert_array_equal
from xlsxwriter import Workbook

from acquisition.formats import FORMATS, clock, open_recording, opened, samples
from acquisition.formats.options import ImportOptions, NeedsOption
from acquisition.formats.tables import rows, time_columns
from acquisition.sessions.survey import survey
from resources.messages import UserError

START = datetime(2024, 3, 15, 14, 30)


def names(recording):
    return [(channel.name, channel.unit) for channel in recording.metadata.channels]


def rates(recording):
    return [stream.rate_hz for stream in recording.metadata.streams]


def lvm(*segments, separator="\t"):
    text = "LabVIEW Measurement\t\nSeparator\tTab\nX_Columns\tNo\n***End_of_Header***\t\n"
    for time, counts, steps, body in segments:
        text += (
            f"\t\nChannels\t3\t\t\t\nSamples\t{counts}\t\nDate\t"
            + "2024/03/15\t" * 3
            + "\nTime\t"
            + f"14:30:{time}\t" * 3
            + f"\nY_Unit_Label\tN\t°C\tV\t\nX0\t0\t0\t0\t\nDelta_X\t{steps}\t\n"
            + f"***End_of_Header***\nX_Value\ta\tb\tc\tComment\n{body}"
        )
    return text.replace("\t", separator)


@pytest.mark.parametrize("separator", ["\t", ","])
def test_lvm_cells_stay_in_their_columns(read, separator):
    body = "\t1\t\t7\n\t\t\t8\tslipping\n\t3\n"
    found = read(lvm(("00", "3\t0\t3", "0.5\t1\t0.5", body), separator=separator), name="a.lvm")
    assert names(found) == [("a", "N"), ("c", "V")]
    assert_array_equal(found.read(0).values, [[1, np.nan, 3], [7, 8, np.nan]])
    assert found.metadata.notes == ["Left out, since they are empty: b."]
    assert [(m.time_s, m.text) for m in found.metadata.markers] == [(0.5, "slipping")]


def test_lvm_segments_follow_on_or_leave_a_gap(read):
    body = "\t1,5\t20\t0\n\t2,5\t\t0\n"
    segments = [(time, "2\t1\t2", "0,5\t1\t0,5", body) for time in ("00", "01,02", "04")]
    found = read(lvm(*segments), "cp1252", name="a.lvm")
    assert (names(found)[2], rates(found)) == (("b", "°C"), [2, 1])
    assert_array_equal(found.read(0).values[0], [1.5, 2.5] * 2 + [np.nan] * 4 + [1.5, 2.5])
    assert_array_equal(found.read(1).values[0], [20, 20, np.nan, np.nan, 20])
    assert found.metadata.started_at == START


def test_lvm_cut_off_mid_number_and_beside_a_pickle(read, tmp_path, monkeypatch):
    text = lvm(("00", "2\t2\t2", "1\t1\t1", "\t1.250\t2.250\t3.250\n\t4.250\t5.250\t6.2"))
    (tmp_path / "a.lvm.pkl").write_bytes(pickle.dumps({}))
    monkeypatch.setattr(pickle, "load", lambda file: pytest.fail("unpickled"))
    assert_array_equal(read(text, name="a.lvm").read(0).values[:, 1], [4.25, 5.25, np.nan])


def sentence(body):
    return f"${body}*{reduce(xor, body.encode()):02X}\r\n"


def test_a_gps_log_passes_midnight_and_a_void_fix_is_missing(read):
    text = ""
    fixes = ["235958A311223", "235959V311223", "000000A311223", "000001A010124"]
    for time, status, date in ((fix[:6], fix[6], fix[7:]) for fix in fixes):
        text += sentence(f"GNGGA,{time},3000.0,N,12000.0,E,1,08,1.0,5.0,M,0,M,,")
        text += sentence(f"GNRMC,{time},{status},3000.0,N,12000.0,E,10.0,90.0,{date},,")
    found = read(text + "$GNRMC,0000", name="gps.txt")
    assert found.metadata.started_at == datetime(2023, 12, 31, 23, 59, 58, tzinfo=UTC)
    assert (rates(found), found.metadata.duration_s) == ([1], 4)
    assert_allclose(found.read(0).values[:2], np.outer([18.52, 30], [1, np.nan, 1, 1]))


def write_tdms(path, *segments):
    with TdmsWriter(path) as writer:
        for objects in segments:
            writer.write_segment([ChannelObject(*one) for one in objects])
    return path


def test_tdms_groups_keep_their_starts_and_rates(tmp_path):
    start = np.datetime64(START, "us")
    late = {
        "wf_increment": 1 / 3000,
        "wf_start_time": start + np.timedelta64(2, "s"),
        "unit_string": "g",
    }
    moments = start + np.array([0, 1000, 2300, 3000], "timedelta64[ms]")
    objects = [
        ("fast", "x", np.arange(30.0), late),
        ("log", "When", moments),
        ("log", "x", np.arange(4, dtype=np.int16)),
        ("log", "remark", ["a", "b", "c", "d"]),
    ]
    found = open_recording(write_tdms(tmp_path / "a.tdms", objects), ImportOptions(rate_hz=50))
    assert names(found) == [("fast/x", "g"), ("log/x", "")]
    assert found.metadata.started_at == START.replace(tzinfo=UTC)
    assert (rates(found)[0], found.metadata.streams[0].start_s) == (3000, 2)
    assert_allclose(found.read(1).times_s, [0, 1, 2.3, 3])


@pytest.mark.parametrize("properties", [{}, {"wf_increment": 1.0}])
def test_tdms_with_no_rate_asks_and_a_cut_file_keeps_whole_samples(tmp_path, properties):
    path = write_tdms(tmp_path / "a.tdms", *[[("g", "x", np.arange(1.0, 101), properties)]] * 2)
    with pytest.raises(NeedsOption, match="sample rate"):
        open_recording(path)
    path.write_bytes(path.read_bytes()[:-84])
    found = open_recording(path, ImportOptions(rate_hz=10))
    assert_array_equal(found.read(0).values[0], [*range(1, 101), *range(1, 90)])
    assert "cut short" in found.metadata.notes[0]


def test_a_workbook_as_people_keep_it(tmp_path):
    with Workbook(
        path := tmp_path / "a.xlsx", {"default_date_format": "dd.mm.yy hh:mm:ss"}
    ) as book:
        book.add_worksheet("Read me").write(0, 0, "Trial of March")
        sheet = book.add_worksheet("Data")
        sheet.write(0, 1, "Pump test")
        sheet.write_row(2, 1, ["Zeit", "Druck", "流量"])
        sheet.write_row(3, 1, ["", "bar", "l/min"])
        for row, cells in enumerate([(1.234, 1), ("2,5", None), (3.125, 3), (4, 4)]):
            sheet.write_row(5 + row, 1, [START + timedelta(seconds=2 * row), *cells])
        book.add_worksheet("Empty")
    found = open_recording(path)
    assert (names(found), rates(found)) == ([("Druck", "bar"), ("流量", "l/min")], [0.5])
    assert_array_equal(found.read(0).values, [[1.234, 2.5, 3.125, 4], [1, np.nan, 3, 4]])
    assert found.metadata.started_at == START
    assert "[Read me]" in found.metadata.notes[0]


def test_parquet_with_dates(tmp_path):
    when = [START + timedelta(milliseconds=20 * row) for row in range(4)]
    table = pa.table({"who": list("abcd"), "p [bar]": [1, None, 3, 4], "when": when})
    pq.write_table(table, path := tmp_path / "a.parquet")
    found = open_recording(path)
    assert (names(found), rates(found), found.metadata.started_at) == ([("p", "bar")], [50], START)
    assert_array_equal(found.read(0).values, [[1, np.nan, 3, 4]])


def test_wav_channels_and_a_stretch(tmp_path):
    frames = np.arange(2000, dtype=np.int16).reshape(-1, 2)
    soundfile.write(path := tmp_path / "a.WAV", frames, 1000)
    found = open_recording(path, ImportOptions(channels=["channel 2"], start_s=0.5, end_s=0.6))
    assert_array_equal(found.read(0).values[0] * 32768, frames[500:600, 1])


def test_uff_sets_of_one_name_are_told_apart(tmp_path):
    common = {"type": 58, "func_type": 1, "ref_node": 0, "ref_dir": 0, "rsp_node": 4}
    common |= {"rsp_ent_name": "acc", "abscissa_spacing": 1, "ordinate_axis_units_lab": "g"}
    common |= {"abscissa_spec_data_type": 17, "orddenom_spec_data_type": 0}
    sets = [
        common | {"rsp_dir": axis, "x": np.arange(9) / 2048, "data": np.arange(9.0) * axis}
        for axis in (1, -3)
    ]
    pyuff.UFF(str(path := tmp_path / "a.uff")).write_datasets(
        sets, mode="overwrite", force_double=True
    )
    found = open_recording(path)
    assert (names(found), rates(found)) == ([("4+X/acc", "g"), ("4-Z/acc", "g")], [2048])
    assert_array_equal(found.read(0).values[:, -1], [8, -24])


def test_mdf_invalid_samples_are_missing(tmp_path):
    from asammdf import MDF, Signal

    invalid = np.array([False, True, False, False])
    signal = Signal(np.arange(4), np.arange(4) / 50, "bar", "p", invalidation_bits=invalid)
    with MDF() as file:
        file.append([signal])
        file.save(path := tmp_path / "a.mf4")
    found = open_recording(path)
    assert (names(found), rates(found)) == ([("p", "bar")], [50])
    assert_array_equal(found.read(0).values, [[0, np.nan, 2, 3]])


def test_streams_side_by_side_keep_their_own_times(read):
    found = read("Time (ms);a;Time (ms);b\n0;1;10;5\n5;2;30;6\n10;3;50;7\n15;4;;\n")
    assert (rates(found), found.metadata.streams[1].start_s) == ([200, 50], 0.01)
    assert_array_equal(found.read(1).values, [[5, 6, 7]])


@pytest.mark.parametrize("suffix", [".xlsx", ".tdms", ".wav", ".uff", ".parquet", ".mf4", ".dxd"])
@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
def test_a_file_that_is_something_else_says_so(read, suffix):
    assert suffix in FORMATS
    with pytest.raises(UserError, match=r"a\.\w+ (is not|holds no)"):
        read(bytes(range(256)) * 8, name=f"a{suffix}")


def test_a_missing_extra_is_named(read, monkeypatch):
    monkeypatch.setitem(sys.modules, "asammdf", None)
    with pytest.raises(UserError, match=r'"mdf" extra.*pip install'):
        read(b"MDF     4.10", name="a.mf4")


@pytest.mark.parametrize("dropped", [[], [70_000]])
def test_a_long_table_needs_little_memory(tmp_path, monkeypatch, dropped):
    monkeypatch.setattr(samples, "MEMORY_BYTES", 0)
    monkeypatch.setattr(rows, "CHUNK_CHARS", 1 << 16)
    monkeypatch.setattr(opened, "BLOCK_VALUES", 1 << 15)
    for module in (clock, time_columns):
        monkeypatch.setattr(module, "PIECE_TIMES", 1 << 13)
    indexes = np.delete(np.arange(200_000), dropped)
    lines = (f"{n / 12_000:.6f},{n}{',1' * 9}\n" for n in indexes.tolist())
    (path := tmp_path / "long.csv").write_text("time (s),n,a,b,c,d,e,f,g,h,i\n" + "".join(lines))
    (warm := tmp_path / "warm.csv").write_text("time (s),a\n0,1\n1,2\n")
    open_recording(warm)  # Imports are not what is measured.
    tracemalloc.start()
    found = open_recording(path)
    summary = survey(found)
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (rates(found), len(summary.gaps)) == ([12_000], 10 * len(dropped))
    assert_array_equal(found.read(0).values[0, indexes], indexes)
    assert dropped or peak_bytes < 200_000 * 11 * 8 / 3
