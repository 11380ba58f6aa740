"""Tables as loggers, oscilloscopes, recorders and serial monitors save them."""

import numpy as np
import pytest
from numpy import nan
from numpy.testing import assert_allclose, assert_array_equal

from acquisition.formats import open_recording
from acquisition.formats.options import ImportOptions
from acquisition.formats.tables import rows
from acquisition.sessions.survey import survey
from resources.messages import UserError


def means(recording):
    """Each channel's mean, by its heading."""
    return {
        f"{channel.name} ({channel.unit})".removesuffix(" ()"): np.nanmean(values)
        for number, stream in enumerate(recording.metadata.streams)
        for channel, values in zip(stream.channels, recording.read(number).values, strict=True)
    }


def lines(form, count=8, start=0):
    return "".join(form.format(n=n, t=n / 10) + "\n" for n in range(start, start + count))


TORQUE = "torque (Nm)"
# The rate, the duration and each channel's mean.
SAMPLES = {
    "csv_runtime.csv": (1, 40, {"Run time (h)": 812.45, TORQUE: 69.5}),
    "csv_inj_first.csv": (10, 2, {"injection time (ms)": 1.295, "rail (MPa)": 160}),
    "csv_minutes_seconds.csv": (1, 120, {"p (MPa)": 1.2975}),
    "csv_seconds_since_midnight.csv": (2000, 0.2, {"p (MPa)": 1.29925}),
    "csv_timestamp_us.csv": (250, 0.08, {"accel_x": 9.5}),
    "csv_header_reordered.csv": (50, 0.8, {"a (V)": 1, "b (V)": 100}),
    "csv_header_new_unit.csv": (50, 0.8, {"p (MPa)": 10}),
    "csv_overload.csv": (1, 10, {"Chan 101 (C)": 25, "Chan 102 (VDC)": 12}),
    "csv_cut.csv": (10, 1, {TORQUE: 250.5, "speed (rpm)": 1500}),
    "csv_long.csv": (10, 2, {"torque": 50, "speed": 900}),
    "csv_descending.csv": (1, 10, {"torque": 54.5}),
    "csv_millis_reboot.csv": (10, 2.4, {"torque": 64.5}),
    "headerless_millis.csv": (87.5, 12 / 87.5, {"column 2": 403.5, "column 3": 2.5}),
    "csv_cell_units.csv": (1, 10, {"temp 1 (C)": 25, "temp 2 (C)": 30.5}),
    "graphtec_sign.csv": (1, 10, {"CH1 (degC)": 100, "CH2 (V)": -1.5}),
    "csv_hex.csv": (10, 1, {"status": 20.5, TORQUE: 54.5}),
    "csv_bool.csv": (10, 1, {"clutch": 0.5, TORQUE: 54.5}),
    "arduino_monitor.txt": (1, 10, {"column 2": 54.5, "column 3": 904.5, "column 4": 11.5}),
    "scope_settings_beside.csv": (1000, 0.02, {"CH1 (V)": 2.5}),
    "scope_increment.csv": (10_000, 0.002, {"CH1 (Volt)": 1.5, "CH2 (Volt)": 3}),
    "slash_units.txt": (10, 2, {"Kraft F (N)": 1.45}),
    "nul_after_header.txt": (0.5, 20, {"Kanal 1 (mV)": 0.5}),
    "graphtec_ms.csv": (2, 15, {"CH1 (V)": 3.7, "CH2 (degC)": 25}),
    "recorder_header.txt": (1, 10, {"oil (°C)": 60.5, "oil 2 (°C)": 61.5}),
    "labview_waveform.txt": (1000, 0.05, {"Y[0]": 24.5}),
    "logger_toa5.dat": (1, 10, {"oil (Deg C)": 64.5}),
    "logic_changes_only.csv": (1000, 0.903, {"Channel 0": 5 / 903}),
}
ANSWERS = {
    "csv_timestamp_us.csv": {"time_unit": "us"},
    "headerless_millis.csv": {"time_column": "1", "time_unit": "ms"},
}


@pytest.mark.parametrize("name", SAMPLES)
def test_samples_of_each_layout(real_data, name):
    path, (rate_hz, duration_s, expected) = real_data / "misread" / name, SAMPLES[name]
    given = {}
    for option, answer in ANSWERS.get(name, {}).items():
        with pytest.raises(UserError) as caught:
            open_recording(path, ImportOptions(**given))
        assert caught.value.option == option
        given[option] = answer
    recording = open_recording(path, ImportOptions(**given))
    assert means(recording) == pytest.approx(expected)
    assert [stream.rate_hz for stream in recording.metadata.streams] == [rate_hz]
    assert recording.metadata.duration_s == pytest.approx(duration_s, rel=1e-4)


STAMP = "2025-05-06 08:00:0{n}"
QUOTED = f'"{STAMP}"'
OIL = {"oil (°C)": 60.5, "p (bar)": 3.5}
# Each has eight rows. Their rate, and each channel's mean.
LAYOUTS = {
    "units and a row of processing": (
        '"TOA5","x","CR6","1"\n"TIMESTAMP","RECORD","oil","p"\n"TS","RN","°C","bar"\n'
        '"","","Min","Max"\n' + lines(QUOTED + ",{n},60.5,{n}"),
        1,
        OIL,
    ),
    "units that are not known": (
        '"TIMESTAMP","RECORD","sun","wind"\n"TS","RN","langley","meters/second"\n'
        '"","","Avg","WVc"\n'
        + lines(QUOTED + ',{n},"NAN",2', 1)
        + lines(QUOTED + ",{n},1,2", 7, 1),
        1,
        {"sun (langley)": 1, "wind (meters/second)": 2},
    ),
    "a format under the date": (
        "Date;Time;oil;p\ndd.mm.yyyy;hh:mm:ss;°C;bar\n" + lines("06.05.2025;08:00:0{n};60,5;{n}"),
        1,
        OIL,
    ),
    "rows that say what they hold": (
        "Model,MX\nChannel,CH1,CH2\nName,oil,\nUnits,°C,bar\nMode,TC,Volt\n"
        + lines(STAMP + ",60.5,{n}"),
        1,
        {"oil (°C)": 60.5, "CH2 (bar)": 3.5},
    ),
    "units above the names": ("Unit,°C,bar\nTime,oil,p\n" + lines("{t},60.5,{n}"), 10, OIL),
    "a line break in a name": ('t (s),"oil\n(°C)","p\n(bar)"\n' + lines("{t},60.5,{n}"), 10, OIL),
    "units after a stroke": ("t/s;oil/°C;p/bar\n" + lines("{t};60.5;{n}"), 10, OIL),
    "a stroke in a name": (
        "time,in/m,b,c\n" + lines("{t},1,2,3"),
        10,
        {"in/m": 1, "b": 2, "c": 3},
    ),
    "elements of an array": ("t,a[0],a[1]\n" + lines("{t},1,2"), 10, {"a[0]": 1, "a[1]": 2}),
    "a step in the title": (
        "Sampling period: 20 ms\noil (°C),p (bar)\n" + lines("60.5,{n}"),
        50,
        OIL,
    ),
    "a step beside the units": (
        "X,CH1,Start,Increment,\nSequence,Volt,-3.0e-03,5.0e-06\n" + lines("{n},1.5e+00,"),
        200_000,
        {"CH1 (Volt)": 1.5},
    ),
    "settings beside two traces": (
        "Record Length,8,Points,0.0,1,,Record Length,8,Points,0.0,2\n"
        "Source,CH1,,0.1,1,,Source,CH3,,0.1,2\n" + lines(",,,{t},1,,,,,{t},2", 6, 2),
        10,
        {"CH1": 1, "CH3": 2},
    ),
    "a monitor with names and messages": (
        "08:00:00.0 -> Ready\n08:00:00.0 -> oil (°C),p (bar)\n"
        + lines("08:00:0{n}.0 -> 60.5,{n}", 4)
        + "08:00:03.5 -> SD card 1 is full\n"
        + lines("08:00:0{n}.0 -> 60.5,{n}", 4, 4),
        1,
        OIL,
    ),
    "a monitor that begins within a line": (
        "07:59:59 -> 5 7\n" + lines("08:00:0{n} -> 1.5 2 3"),
        1,
        {"column 2": 1.5, "column 3": 2, "column 4": 3},
    ),
    "a terminal's log": (lines(f"[{STAMP}.250] oil=60.5°C; p={{n}} bar"), 1, OIL),
    "names before values": ("Sample rate: 5 Hz\n" + lines("a:1.5 b:{n}"), 5, {"a": 1.5, "b": 3.5}),
    "a board's own time": (lines("millis:{n}00,a:1.5"), 10, {"a": 1.5}),
    "units in the cells": ("t;oil;p\n" + lines("{t} s;60,5 °C;{n} bar"), 10, OIL),
    "units that change with the range": (
        "t,u (V)\n" + lines("{t},500 mV", 4) + lines("{t},1.5 V", 4, 4),
        10,
        {"u (V)": 1},
    ),
    "one column with its unit": ("Fs: 2 Hz\nweight\n" + lines("{n}.5 kg"), 2, {"weight (kg)": 4}),
    "flags and codes": (
        "t;on;code\n" + lines("{t};WAHR;0xFF", 2) + lines("{t};falsch;0x0f", 6, 2),
        10,
        {"on": 0.25, "code": 75},
    ),
    "names that look like readings": ("t,5V,12V\n" + lines("{t},5,12"), 10, {"5V": 5, "12V": 12}),
    "a first row of words": (
        "t (s),state,p (bar)\nstart,idle,overload\n" + lines("{t},run,{n}"),
        10,
        {"p (bar)": 3.5},
    ),
    "a row for each reading, with units": (
        "time,signal,value,unit\n" + lines(f"{STAMP},oil,60.5,°C\n{STAMP},p,{{n}},bar"),
        1,
        OIL,
    ),
    "a row for each reading, one channel after another": (
        "name,t (s),reading\n" + lines("oil (°C),{t},60.5") + lines("p (bar),{t},{n}"),
        10,
        OIL,
    ),
    "a row for each numbered channel": (
        "t (s),channel,value\n" + lines("{t},1,5\n{t},2,7"),
        10,
        {"channel 1": 5, "channel 2": 7},
    ),
    "a row for each place": (
        "t (s),place,x (g),y (g)\n" + lines("{t},left,1,2\n{t},right,3,4"),
        10,
        {"left x (g)": 1, "left y (g)": 2, "right x (g)": 3, "right y (g)": 4},
    ),
    "a state that changes often": (
        "t (s),state,value\n" + lines("{n}.0,up,1\n{n}.25,up,1\n{n}.5,down,3\n{n}.75,down,3", 2),
        4,
        {"value": 2},
    ),
    "a title that gives the unit": (
        "Sample Interval,1e-1\nRecord Length,8\nVertical Units,V\n\nTIME,CH1\n" + lines("{t},1.5"),
        10,
        {"CH1 (V)": 1.5},
    ),
    "a title that looks like a table": (
        "Segment,TrigTime,Since\n#1,06-May-2025 08:00:10,0\nTime,Ampl\n" + lines("{t},1.5"),
        10,
        {"Ampl": 1.5},
    ),
    "a title that comes again": (
        2 * ("Sample rate,5\na,b\n" + lines("1.5,2", 4)),
        5,
        {"a": 1.5, "b": 2},
    ),
    "names in several spellings": (
        "t (s),channel,value\n"
        + lines("{t},speed,1\n{t},p,2\n{t},P,3", 7)
        + "0.7,SPEED.,1\n0.7,p,2\n0.7,P,3\n",
        10,
        {"speed": 1, "p": 2, "P": 3},
    ),
    "hours in the cells": ("t (s),used\n" + lines("{t},812.5 h"), 10, {"used (h)": 812.5}),
    "numbers in a remark": (
        "time,remark,a\n" + lines(STAMP + ',"91 C, 54 µm, 79 m, 5 g",1'),
        1,
        {"a": 1},
    ),
    "numbers under a heading for names": (
        "t (s),signal,value,sample\n" + lines("{t},{n},1,{n}"),
        10,
        {"signal": 3.5, "value": 1, "sample": 3.5},
    ),
    "a constant name": ("t (s),sensor,x\n" + lines("{t},front,1"), 10, {"x": 1}),
}


@pytest.mark.parametrize(("text", "rate_hz", "expected"), LAYOUTS.values(), ids=LAYOUTS)
def test_layouts(read, text, rate_hz, expected):
    recording = read(text, name="run.log")
    assert means(recording) == pytest.approx(expected)
    assert [stream.rate_hz for stream in recording.metadata.streams] == [rate_hz]
    assert len(recording.read(0)) == 8


def test_channels_in_rows_keep_their_own_rates(read):
    text = "t (s),signal,value\n" + lines("{n}.0,a,1\n{n}.2,b,2\n{n}.5,a,3")
    streams = read(text).metadata.streams
    assert [(s.channels[0].name, s.rate_hz, s.start_s) for s in streams] == [
        ("a", 2, 0),
        ("b", 1, 0.2),
    ]


def test_names_that_take_turns_are_channels(read):
    recording = read("t (s),what,amount\n" + lines("{n}.0,torque,50\n{n}.01,speed,900"))
    assert means(recording) == {"torque": 50, "speed": 900}


def test_a_second_rate_is_refused(read):
    with pytest.raises(UserError, match="line 11: the sample rate changes"):
        read("".join(f"Sample rate: {hz} Hz\na,b\n" + lines("1.5,2") for hz in (5, 50)))


FIRST = "t (s),a (bar),b (°C)\n" + lines("{t},10,20", 4)
SECOND_HEADERS = {
    "the time moves": (FIRST, "b (°C),t (s),a (bar)\n", "20,{t},10"),
    "both units change": (FIRST, "t (s),a (MPa),b (K)\n", "{t},1,293.15"),
    "a row of units": (
        "t,a,b\ns,bar,°C\n" + lines("{t},10,20", 4),
        "t,a,b\ns,kPa,°C\n",
        "{t},1000,20",
    ),
    "capitals": (FIRST, "T (s),B (°C),A (bar)\n", "{t},20,10"),
    "blanks": (FIRST.replace(",", " "), "t (s) b (°C) a (bar)\n", "{t} 20 10"),
    "dates": (
        "time,a (bar),b (°C)\n" + lines(STAMP + ",10,20", 4),
        "time,b (°C),a (bar)\n",
        STAMP + ",20,10",
    ),
}


@pytest.mark.parametrize(("first", "header", "row"), SECOND_HEADERS.values(), ids=SECOND_HEADERS)
def test_columns_follow_a_header_that_comes_again(read, first, header, row):
    recording = read(first + header + lines(row, 4, 4))
    assert_allclose(recording.read(0).values, [[10] * 8, [20] * 8])


def test_a_changed_header_holds_through_later_pieces_of_the_file(read, monkeypatch):
    monkeypatch.setattr(rows, "CHUNK_CHARS", 20_000)
    parts = [("t (s),a,b\n", "{n},1.5,2.5"), ("t (s),b,a\n", "{n},2.5,1.5")] * 2
    text = "".join(head + lines(row, 9000, 9000 * n) for n, (head, row) in enumerate(parts))
    assert_array_equal(read(text).read(0).values, [[1.5] * 36_000, [2.5] * 36_000])


def test_a_column_that_a_later_header_drops_is_missing(read):
    recording = read(FIRST + "t (s),b (°C)\n0.4,21\n0.5,22\n")
    assert_array_equal(recording.read(0).values[:, 3:], [[10, nan, nan], [20, 21, 22]])


@pytest.mark.parametrize(
    ("header", "message"),
    [("t (s),a (V),b (°C)", "from bar to V"), ("t (s),x,y", 'column "x"')],
)
def test_a_later_header_that_cannot_be_matched_is_refused(read, header, message):
    with pytest.raises(UserError, match=f"line 6.*{message}"):
        read(f"{FIRST}{header}\n0.4,1,2\n")


@pytest.mark.parametrize(
    ("usual", "last", "is_kept"),
    [
        ("1500", "15", False),
        ("-12.75", "-1", False),
        ("1.500E+03", "1.50", False),
        ("1.500E+03", "1.500E+0", False),
        ("1500", "1490", True),
        ("1500", "0", True),
        ("100", "80", True),
    ],
)
def test_a_last_line_with_no_end(read, usual, last, is_kept):
    values = read("t,a\n" + lines("{t}," + usual) + f"0.8,{last}").read(0).values[0]
    assert values.tolist() == [float(usual)] * 8 + [float(last) for _ in range(is_kept)]


@pytest.mark.parametrize("last_s", [0.9, 700.000000004])
def test_levels_are_held_between_their_changes(read, last_s):
    changes = "0,0,0\n0.1,1,0\n0.101,1,1\n0.102,0,1\n0.103,0,0\n0.5,1,0\n"
    recording = read(f"Time [s],a,b\n{changes}{last_s},1,0\n")
    block = recording.read(0)
    times_s = recording.metadata.streams[0].times_of(block)
    rows_at = np.searchsorted(times_s, [0.05, 0.1015, 0.3, 0.7], "right") - 1
    assert_array_equal(block.values[:, rows_at], [[0, 1, 0, 1], [0, 1, 0, 0]])
    assert not survey(recording).gaps


def test_a_sampled_switch_keeps_its_gap(read):
    recording = read("t (s),a\n" + lines("{n},0", 4) + lines("{n},1", 4, 20))
    assert [(gap.start_s, gap.end_s) for gap in survey(recording).gaps] == [(4, 20)]
