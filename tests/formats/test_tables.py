import csv
import io
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy import nan
from numpy.testing import assert_array_equal

from acquisition import formats
from acquisition.formats import open_recording
from acquisition.formats.options import NeedsOption
from acquisition.formats.tables import rows
from configs.text import read_text
from resources.messages import UserError
from resources.progress import Cancelled, Progress

HEADER = "time (s),oil (°C),load [kN]\n"
BODY = "0,20.5,1200\n0.5,-3.25,1300\n1,21,1400\n1.5,22,1500\n"
CLEAN = HEADER + BODY
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
VALUES = [[20.5, -3.25, 21, 22], [1200, 1300, 1400, 1500]]


def headings(recording):
    return [(channel.name, channel.unit) for channel in recording.metadata.channels]


SAME_TABLE = {
    "clean": CLEAN,
    "windows line ends": CLEAN.replace("\n", "\r\n"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "doubled line ends": CLEAN.replace("\n", "\r\r\n"),
    "no last line end": CLEAN.strip(),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", " | "),
    "blanks": CLEAN.replace(",", "   "),
    "single blanks": CLEAN.replace(",", " "),
    "wide commas": CLEAN.replace(",", "，"),
    "blanks after commas": CLEAN.replace(",", ", "),
    "decimal commas": GERMAN,
    "points between thousands": GERMAN.replace(";1", ";1."),
    "blanks between thousands": GERMAN.replace(";1", ";1\u00a0"),
    "commas between thousands": CLEAN.replace(",", "\t").replace("\t1", "\t1,"),
    "quotes": "".join(f'"{line}"\n' for line in GERMAN.replace(";", '","').splitlines()),
    "separator hint": "sep=;\n" + GERMAN,
    "title": "Rig 3, run 2, wet wheat\n2024-03-15\nGain,2\n\n" + CLEAN,
    "padded title": "Rig 3,,\n2024-03-15,,\n,,\n" + CLEAN,
    "numbers in the title": "Channels,2\nPoints,4\n" + CLEAN,
    "long title": "".join(f"Setting {n},{n}\n" for n in range(300)) + CLEAN,
    "empty rows": "\n" + CLEAN.replace("\n", "\n\n,,\n"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators below the header": HEADER + BODY.replace("\n", ",,\n"),
    "empty first column": "".join(f",{line}\n" for line in CLEAN.splitlines()),
    "row of units": "Time,oil,load\ns,°C,kN\n" + BODY,
    "row of units in brackets": "Report\nTIME,oil,load\n[s],[°C],[kN]\n" + BODY,
    "ruled header": HEADER + "-" * 20 + "\n" + BODY,
    "header as a remark": "# " + CLEAN,
    "remarks": HEADER + "# warm\n" + BODY.replace("1300\n", "1300\n# gear 2, 3\n") + "End\n",
    "total": CLEAN + "Total,60.25,5400\n",
    "header again": CLEAN.replace("1300\n", "1300\n" + HEADER),
    "row numbers": "".join(f"{n or ''},{x}\n" for n, x in enumerate(CLEAN.splitlines())),
    "text column": CLEAN.replace("\n", ',"ok; 1, 2\nor so"\n').replace('"ok; 1, 2\nor so"', "x", 1),
    "other minus": CLEAN.replace("-", "−"),
    "accountant's minus": CLEAN.replace("-3.25", "(3.25)"),
    "wide digits": CLEAN.replace("20.5", "２０．５"),
    "zero-filled tail": CLEAN + "\0" * 30,
}


@pytest.mark.parametrize("text", SAME_TABLE.values(), ids=SAME_TABLE)
def test_a_table_reads_the_same_however_it_was_saved(read, text):
    recording = read(text)
    assert headings(recording) == [("oil", "°C"), ("load", "kN")]
    assert recording.metadata.streams[0].rate_hz == 2
    assert_array_equal(recording.read(0).values, VALUES)


@pytest.mark.parametrize("repeats", [1, 500])
@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        *[("T (°C)", e) for e in ("cp1252", "gb18030", "utf-8", "utf-8-sig", "utf-16")],
        *[(name, "cp1252") for name in ("Öldruck", "a (µm)", "M (N·m)", "Température", "Maß")],
        *[(name, "gb18030") for name in ("扭矩", "温度 (℃)", "滚筒转速 (r/min)")],
        ("扭矩", "utf-16-le"),
    ],
)
def test_names_survive_their_encoding(read, name, encoding, repeats):
    text = f"n,{name}\n" + "1.5,2.25\n" * repeats
    recording = read(text, encoding, rate_hz=1)
    assert headings(recording)[1][0] == name.split(" (")[0]
    assert read_text(recording.path) == text


def test_an_encoding_can_be_named(read):
    assert headings(read("t,Сила\n0,1\n1,2\n", "cp1251", encoding="cp1251")) == [("Сила", "")]
    with pytest.raises(NeedsOption) as caught:
        read(CLEAN, "cp1252", encoding="utf-8")
    assert caught.value.option == "encoding"


def test_cells_that_are_not_numbers_are_missing_and_nothing_shifts(read):
    recording = read("a,state,b\nOVERLOAD,on,1\n,off,2\n3,on,#DIV/0!\n4,on\ninf,on,5\n", rate_hz=1)
    assert_array_equal(recording.read(0).values, [[nan, nan, 3, 4, nan], [1, 2, nan, nan, 5]])
    notes = " ".join(recording.metadata.notes)
    assert "no numbers: state" in notes
    assert '"a" has cells that are not numbers, from line 2' in notes
    assert "line 5 end early" in notes


def test_a_dead_sensor_stays_a_channel(read):
    recording = read("t,a (V),b,remark,c\n0,,NaN,,1\n1,,NaN,,2\n")
    assert headings(recording) == [("a", "V"), ("b", ""), ("c", "")]
    assert_array_equal(recording.read(0).values, [[nan, nan], [nan, nan], [1, 2]])


def test_repeated_and_absent_names(read):
    recording = read("t,F,F,F 2,\n0,1,2,3,4\n1,5,6,7,8\n")
    assert [name for name, _unit in headings(recording)] == ["F", "F 3", "F 2", "column 5"]
    assert_array_equal(recording.read(0).values[:, 0], [1, 2, 3, 4])


@pytest.mark.parametrize(
    ("text", "names", "values"),
    [
        ("1.5\n2.5\n", ["column 1"], [[1.5, 2.5]]),
        ("drum speed\n1,5\n2,5\n", ["drum speed"], [[1.5, 2.5]]),
        ("a,b\n1,5\n2,5\n", ["a", "b"], [[1, 2], [5, 5]]),
        ("Run 4\n1.5;7\n2.5;3\n", ["column 1", "column 2"], [[1.5, 2.5], [7, 3]]),
        ("a,b\nn/a,n/a\n1.5,2\n", ["a", "b"], [[nan, 1.5], [nan, 2]]),
        ("a,b\nbad,bad\n1.5,2\n3,4\n", ["a", "b"], [[nan, 1.5, 3], [nan, 2, 4]]),
        ("a,b\n-,-\n1.5,2\n", ["a", "b"], [[1.5], [2]]),
        ("state,a\non,1.5\noff,2\n", ["a"], [[1.5, 2]]),
        ("time,1,2\n0,3,4\n1,5,6\n", ["1", "2"], [[3, 5], [4, 6]]),
        (
            "x-axis,1,2,3\nsecond,V,V,V\n0,3,4,0\n1,5,6,0\n",
            ["1", "2", "3"],
            [[3, 5], [4, 6], [0, 0]],
        ),
        ("V,A\n1.5,2\n", ["V", "A"], [[1.5], [2]]),
    ],
)
def test_narrow_tables(read, text, names, values):
    recording = read(text, rate_hz=1)
    assert [name for name, _unit in headings(recording)] == names
    assert_array_equal(recording.read(0).values, values)


def test_the_title_may_state_the_rate_and_the_start(read):
    metadata = read("Sample rate: 2.5 kHz\nStarted: 2024-03-15 14:30:00\na,b\n1,2\n3,4\n").metadata
    assert metadata.streams[0].rate_hz == 2500
    assert str(metadata.started_at) == "2024-03-15 14:30:00"


@pytest.mark.parametrize(
    ("text", "option", "answer", "values"),
    [
        ("a,b\n1.5,2\n3,4\n", "rate_hz", 10, [1.5, 3]),
        ("t;a\n0;1,234\n1;2,500\n", "decimal", ",", [1.234, 2.5]),
        ("t;a\n0;1,234\n1;2,500\n", "decimal", ".", [1234, 2500]),
        ("t;a\n0;1.234\n1;950\n", "decimal", ",", [1234, 950]),
        ('t,a\n0,"1,234"\n1,7\n', "decimal", ".", [1234, 7]),
        ("t,a\n01/02/2024 10:00:00,1\n01/02/2024 10:00:01,2\n", "date_order", "dmy", [1, 2]),
    ],
)
def test_what_a_file_leaves_open_is_asked_for(read, text, option, answer, values):
    with pytest.raises(NeedsOption) as caught:
        read(text)
    from_a_worker = pickle.loads(pickle.dumps(caught.value))
    assert (from_a_worker.option, str(from_a_worker)) == (option, str(caught.value))
    assert_array_equal(read(text, **{option: answer}).read(0).values[0], values)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("\n\n", "no rows of numbers"),
        (HEADER, "no rows of numbers"),
        ("Dear Sir,\nthe rig is ready.\n", "no rows of numbers"),
        ("time\n0\n1\n", "no series of numbers"),
        (np.random.default_rng(0).bytes(5000), "not a text file"),
        (b"PK\x03\x04\x14\x00\x00\x00" + bytes(range(256)), "not a text file"),
        (CLEAN.replace(".", ","), "line 2: the cells do not match"),
        (CLEAN + "2,1,2,3\n", "line 6: the cells do not match"),
        (CLEAN.replace("1300", '"1300'), "line 3: a quotation mark"),
        ("t a b\n0 1 2\n1 4\n2 5 6\n3 7 8\n", "line 3: the cells do not match"),
        ("t,a\nstart,1\nend,2\n", "line 2: the time cannot be read"),
        ("1," * 5000 + "1\n", "limit is 4096"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_unusable_files_say_why(read, content, message):
    with pytest.raises(UserError, match=message):
        read(content)


def test_paths_that_are_not_importable_say_why(read, tmp_path, monkeypatch):
    with pytest.raises(UserError, match="is a folder"):
        open_recording(tmp_path)
    with pytest.raises(UserError, match="does not exist"):
        open_recording(tmp_path / "gone.csv")
    assert_array_equal(read(CLEAN, name="run.001").read(0).values, VALUES)
    monkeypatch.setattr(formats, "MAX_FILE_BYTES", 10)
    with pytest.raises(UserError, match="larger than"):
        read(CLEAN, name="RUN.CSV")


def test_a_torn_last_cell_is_not_taken_for_a_value(read):
    recording = read("t,a,b,c\n0,1,2,3\n1,4,5,6\n2,7,12")
    assert_array_equal(recording.read(0).values[:, -1], [7, nan, nan])
    assert "cut short" in recording.metadata.notes[0]


def test_a_long_file_is_read_in_pieces_and_can_be_cancelled(read, monkeypatch):
    monkeypatch.setattr(rows, "CHUNK_CHARS", 50_000)
    lines = [f"{n};{n};" if n < 30_000 else f'{n};{n},5;"a\nb"' for n in range(40_000)]
    recording = read("t (ms);a;remark\n" + "\n".join(lines))
    assert_array_equal(recording.read(0).values[0], np.r_[0:30_000, 30_000.5:40_000])
    shares = []
    progress = Progress(lambda share, _activity: shares.append(share), lambda: len(shares) > 3)
    with pytest.raises(Cancelled):
        open_recording(recording.path, progress=progress)
    assert 0 < shares[0] < shares[-1] < 1


@given(
    values=st.lists(
        st.lists(st.none() | st.floats(-1e12, 1e12), min_size=3, max_size=3), max_size=12
    ),
    separator=st.sampled_from(",;\t|"),
    decimal=st.sampled_from(".,"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "gb18030", "cp1252"]),
    title=st.sampled_from([[], [["Bench 2; run 7, cold"], []]]),
    trailing=st.sampled_from([[], [""]]),
    rate_hz=st.sampled_from([0.1, 1, 50, 12_000, 51_200]),
)
def test_round_trip_through_any_dialect(
    tmp_path_factory,
    values,
    separator,
    decimal,
    quoting,
    line_end,
    encoding,
    title,
    trailing,
    rate_hz,
):
    values = [[0.5, 0.25, -0.5], *values, [0.75, 0.5, 0.25]]
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, quoting=quoting, lineterminator=line_end)
    writer.writerows([*title, ["Time [s]", "oil (°C)", "drum speed", "p (bar)", *trailing]])
    for number, row in enumerate(values):
        cells = ["" if x is None else repr(x) for x in (number / rate_hz, *row)]
        writer.writerow([cell.replace(".", decimal) for cell in cells] + trailing)
    path = tmp_path_factory.mktemp("dialect") / "run.csv"
    path.write_bytes(text.getvalue().encode(encoding))
    recording = open_recording(path)
    assert headings(recording) == [("oil", "°C"), ("drum speed", ""), ("p", "bar")]
    assert recording.metadata.streams[0].rate_hz == rate_hz
    assert_array_equal(recording.read(0).values, np.array(values, float).T)
