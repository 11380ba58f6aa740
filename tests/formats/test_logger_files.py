"""What loggers, meters and balances write beside their samples does not pass for samples."""

from datetime import datetime, timedelta

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.io import savemat

from acquisition.formats import open_recording
from acquisition.formats.importing import import_paths
from acquisition.formats.options import ImportOptions, NeedsOption
from acquisition.formats.tables import reader, rows
from acquisition.sessions.session import Session
from resources.messages import UserError

N = range(24)
START = datetime(2025, 3, 14, 9)


def text(heading, lines, *footer):
    return "\n".join([heading, *lines, *footer, ""])


def after(seconds, start=START):
    return start + timedelta(seconds=seconds)


def channels(recording):
    """Each channel's rate and mean, by its name and unit."""
    return {
        f"{c.name}|{c.unit}": pytest.approx((stream.rate_hz, np.nanmean(values)))
        for number, stream in enumerate(recording.metadata.streams)
        for c, values in zip(stream.channels, recording.read(number).values, strict=True)
    }


def labels(recording):
    return [(x.label, x.start_s, x.end_s) for x in recording.metadata.labels]


@pytest.fixture
def together(tmp_path):
    """Import files in one go, and open their sessions."""

    def together(*contents, **options):
        (folder := tmp_path / "files").mkdir()
        for number, content in enumerate(contents):
            raw = content if isinstance(content, bytes) else content.encode()
            (folder / f"{number}.csv").write_bytes(raw)
        done = import_paths([folder], tmp_path / "library", ImportOptions(**options))
        assert not done.failures
        return [Session(path) for path in done.sessions]

    return together


STATED = text("a (V),time (s)", (f"1.125,{n / 50}" for n in N))
OWN = {"a|V": (50, 1.125)}


@pytest.mark.parametrize(
    ("needy", "options", "is_noted"),
    [
        (text("time,a (V)", (f"{n * 20},1.125" for n in N)), {"time_unit": "ms"}, True),
        (text("x,a (V)", (f"{n / 50},1.125" for n in N)), {"time_column": "1"}, True),
        (text("x,a (V)", (f"{n / 50},1.125" for n in N)), {"time_column": "x"}, True),
        (text("time (s),a", (f"{n / 50},1.125" for n in N)), {"units": {"a": "V"}}, False),
        (text("time (ms);a (V)", (f"{n * 20};1,125" for n in N)), {"decimal": ","}, False),
    ],
)
def test_an_option_for_many_files_fills_only_what_is_open(together, needy, options, is_noted):
    first, second = together(needy, STATED, **options)
    assert [channels(first), channels(second)] == [OWN, OWN]
    assert any("many files" in note for note in second.metadata.notes) == is_noted


def test_files_keep_their_own_units_start_and_encoding(together):
    dated = text("time,Öl (bar)", (f"{after(n)},2" for n in N)).encode("utf-16")
    plain = text("time (s),Öl", (f"{n},2" for n in N)).encode("cp1252")
    given = {"units": {"1": "kPa"}, "started_at": after(60), "encoding": "cp1252"}
    own, bare = together(dated, plain, **given)
    assert (channels(own), own.metadata.started_at) == ({"Öl|bar": (1, 2)}, START)
    assert (channels(bare), bare.metadata.started_at) == ({"Öl|kPa": (1, 2)}, after(60))


def test_a_manifests_row_still_overrules_its_file(tmp_path):
    (tmp_path / "a.csv").write_text(STATED, "utf-8")
    (listing := tmp_path / "list.csv").write_text(
        "file,import.time_unit\na.csv,ms\na.csv,\n", "utf-8"
    )
    done = import_paths([], tmp_path / "library", ImportOptions(time_unit="h"), manifest=listing)
    rates = [Session(path).metadata.streams[0].rate_hz for path in done.sessions]
    assert rates == pytest.approx([50_000, 50])


@pytest.mark.parametrize(
    "footer",
    [
        ["", "Average", "5,1", "Sum", "120,24"],
        ["Average", "5,1"],
        ["", "Statistics", "Min F,Max F", "5,5"],
        ["", "Moyenne", "5,1", "Nombre,24"],
    ],
)
def test_a_footer_is_no_sample(read, footer):
    recording = read(text("Sample rate: 10 Hz\nF (N),x (mm)", ["5,1"] * 24, *footer))
    assert recording.read(0).values.tolist() == [[5] * 24, [1] * 24]
    assert "left out" in recording.metadata.notes[0]


def test_a_footer_is_found_wherever_a_chunk_ends(read, monkeypatch):
    monkeypatch.setattr(reader, "_HEAD_SIZE", 200)
    monkeypatch.setattr(rows, "CHUNK_CHARS", 60)
    for count in range(60, 95):
        recording = read(text("F,x", ["5,1"] * count, "", "Sum", "300,60"), rate_hz=1)
        assert recording.read(0).values.tolist() == [[5] * count, [1] * count]


def test_a_remark_costs_no_sample(read):
    timed = text("time (s),F", (f"{n},5" for n in N), "", "Max load reached", "24,5", "25,5")
    assert len(read(timed).read(0)) == 26
    assert len(read(text("F,x", ["5,1"] * 9, "", "Maximum", *["5,1"] * 9), rate_hz=1).read(0)) == 18


def lines(form):
    return [form(n) for n in N]


def each(form):
    return [form(n, k) for n in N for k in (1, 2)]


TWO = {"F|N": (100, 1), "p|bar": (10, 2)}
SENSORS = {"sensor 1|°C": (1, 30), "sensor 2|°C": (1, 60)}
TRACES = lines(lambda n: f"{n / 100},1,{n / 10},2")
TABLES = {
    "a unit that changes": (
        text(
            "time (s),Reading,Range,Unit",
            lines(lambda n: f"{n},{'900,1,mV' if n < 12 else '1.1,1,V'}"),
        ),
        {"Reading|mV": (1, 1000), "Range|": (1, 1)},
    ),
    "units before their readings": (
        text("time (s),Unit 1,a,Unit 2,b", lines(lambda n: f"{n},V,1,bar,2")),
        {"a|V": (1, 1), "b|bar": (1, 2)},
    ),
    "the unit under test": (
        text("time (s),F (N),Unit", lines(lambda n: f"{n},1,A")),
        {"F|N": (1, 1)},
    ),
    "a balance out of range": (
        text(
            "time (s),Status,Weight,Unit",
            lines(lambda n: f"{n},{'ST,20' if n else 'OL,99999.99'},g"),
        ),
        {"Weight|g": (1, 20)},
    ),
    "a machine in overload": (
        text("time (s),state,F (N)", lines(lambda n: f"{n},{'run,0' if n else 'overload,2400'}")),
        {"F|N": (1, 100)},
    ),
    "sensors in turn": (
        text("time (s),sensor id,temp (°C)", each(lambda n, k: f"{n + k / 10},{k},{30 * k}")),
        SENSORS,
    ),
    "sensors one after another": (
        text("time (s),sensor no,temp (°C)", (f"{n},{k},{30 * k}" for k in (1, 2) for n in N)),
        SENSORS,
    ),
    "nodes": (
        text("time (s),node,a (V),b (V)", each(lambda n, k: f"{n},{k},{k},5")),
        {"node 1 a|V": (1, 1), "node 1 b|V": (1, 5), "node 2 a|V": (1, 2), "node 2 b|V": (1, 5)},
    ),
    "measuring points": (
        text(
            "Zeit (s);Messstelle;Messwert;Einheit", each(lambda n, k: f"{n};{k};{k},5;{' VA'[k]}")
        ),
        {"Messstelle 1|V": (1, 1.5), "Messstelle 2|A": (1, 2.5)},
    ),
    "numbers that name no sensor": (
        text("time (s),sensor,signal,field no", lines(lambda n: f"{n},{n % 2},{n % 3},{n // 12}")),
        {"sensor|": (1, 0.5), "signal|": (1, 1), "field no|": (1, 0.5)},
    ),
    "numbered times": (text("t1 (s),F (N),t2 (s),p (bar)", TRACES), TWO),
    "times of plots": (text("Time - Plot 0,F (N),Time - Plot 1,p (bar)", TRACES), TWO),
    "times of channels": (text("CH1 time (s),F (N),CH2 time (s),p (bar)", TRACES), TWO),
    "numbered temperatures": (
        text("Sample rate: 5 Hz\nt1,F,t2,p", ["1,2,3,4"] * 9),
        {"t1|": (5, 1), "F|": (5, 2), "t2|": (5, 3), "p|": (5, 4)},
    ),
    "a serial number": (
        text('time (s),"Temp, °F (LGR S/N: 1044)"', lines(lambda n: f"{n},70")),
        {"Temp|°F": (1, 70)},
    ),
    "German hours": (text("Zeit (Std.);a", lines(lambda n: f"{n};1")), {"a|": (1 / 3600, 1)}),
    "a unit in the title": (
        text("Time unit: min\nTime,a", lines(lambda n: f"{n},1")),
        {"a|": (1 / 60, 1)},
    ),
    "a rate in thousands": (text("Sample rate: 25,600 Hz\na", ["1.5"] * 9), {"a|": (25_600, 1.5)}),
    "a German rate": (text("Abtastrate: 2.400 Hz\na", ["1,5"] * 9), {"a|": (2400, 1.5)}),
    "a last number cut at its point": (
        text("time (s),a", lines(lambda n: f"{n},{20.25 + n % 2 / 2}")) + "24,20.",
        {"a|": (1, 20.5)},
    ),
}


@pytest.mark.parametrize("name", TABLES)
def test_tables(read, name):
    assert channels(read(TABLES[name][0])) == TABLES[name][1]


@pytest.mark.parametrize(
    ("heading", "other", "problem"),
    [("a,Unit", "Ω", "both V and Ω"), ("a,b,Unit", "mV", "which column it is for")],
)
def test_units_that_cannot_be_followed_are_refused(read, heading, other, problem):
    cells = "1," * heading.count(",")
    with pytest.raises(UserError, match=problem):
        read(text(f"time (s),{heading}", lines(lambda n: f"{n},{cells}{other if n else 'V'}")))


def test_a_column_of_validity_is_pointed_to(read):
    recording = read(text("time (s),a,Validity", lines(lambda n: f"{n},{n},{min(n, 1)}")))
    assert_array_equal(recording.read(0).values[0], N)
    assert "not valid" in recording.metadata.notes[0]


@pytest.mark.parametrize(
    ("content", "given", "answer"),
    [
        (text("time (ticks),a", lines(lambda n: f"{n},1")), {}, {"time_unit": "ms"}),
        (text("x (Std),a", lines(lambda n: f"{n},1")), {"time_column": "1"}, {"time_unit": "ms"}),
        (text("Sample rate: 1,000 Hz\na", ["1"] * 9), {}, {"decimal": "."}),
    ],
)
def test_the_question_names_the_option(read, content, given, answer):
    with pytest.raises(NeedsOption) as caught:
        read(content, **given)
    assert [caught.value.option] == list(answer)
    assert channels(read(content, **given, **answer)) == {"a|": (1000, 1)}


@pytest.mark.parametrize(
    ("heading", "form", "step_s", "options"),
    [
        ("Date,Time", "%y/%m/%d,%H:%M:%S", 4 * 3600, {}),
        ("Date,Time", "%y-%m-%d,%H:%M:%S", 1, {"date_order": "ymd"}),
        ("Date,Time", "%d/%m/%y,%H:%M:%S", 4 * 3600, {}),
        ("Date,Time", "%d/%m/%y,%H:%M:%S", 4 * 3600, {"date_order": "ymd"}),
        ("Date,Time", "%d/%m/%Y,%H:%M:%S", 1, {"date_order": "ymd"}),
        ("Year,Month,Day,Hour,Minute,Second", "%Y,%m,%d,%H,%M,%S", 4 * 3600 + 1, {}),
        ("Date,Hour,Min,Sec", "%Y-%m-%d,%H,%M,%S", 7, {}),
    ],
)
def test_dates(read, heading, form, step_s, options):
    content = text(f"{heading},a", lines(lambda n: f"{after(n * step_s):{form}},1"))
    recording = read(content, **options)
    assert (channels(recording), recording.metadata.started_at) == ({"a|": (1 / step_s, 1)}, START)


def test_nanoseconds_go_with_their_seconds(read):
    content = lines(lambda n: f"{1741942800 + (n + 7) // 20},{(n + 7) % 20 * 50_000_000},1")
    recording = read(text("sec,nsec,a", content))
    assert channels(recording) == {"a|": (20, 1)}
    assert recording.metadata.started_at.microsecond == 350_000


def test_samples_beside_a_pause_keep_their_pace(read):
    true_s = np.arange(100) / 10 + 60 * (np.arange(100) >= 43)
    recording = read(text("Time,a", (f"{after(t):%H:%M:%S},7" for t in true_s)))
    assert_allclose(recording.read(0).times_s, true_s, atol=1e-9)


@pytest.mark.parametrize("way", [1, -1], ids=["oldest first", "newest first"])
def test_midnight_and_the_end_of_summer_time(read, way):
    sunday = datetime(2025, 10, 26)
    autumn = lines(lambda n: f"{after(600 * n - 3600 * (n >= 18), sunday)},{n}")
    midnight = lines(lambda n: f"{after(600 * n - 6000, sunday):%H:%M:%S},{n}")
    for content in autumn, midnight:
        recording = read(text("Time,a", content[::way]))
        assert channels(recording) == {"a|": (1 / 600, 11.5)}
        assert_array_equal(recording.read(0).values[0], N)


def test_a_clock_set_back_on_another_day_is_refused(read):
    with pytest.raises(UserError, match="clock was set back"):
        read(text("Time,a", lines(lambda n: f"{after(600 * n - 3600 * (n >= 18))},{n}")))


def test_simulinks_times(tmp_path):
    savemat(path := tmp_path / "run.mat", {"tout": np.arange(24) * 20.0, "yout": np.ones(24)})
    assert channels(open_recording(path)) == {"yout|": (0.05, 1)}


def state(n):
    return ["normal", "", "堵塞"][n // 8]


@pytest.mark.parametrize(
    ("heading", "content", "options"),
    [
        ("Label;Zeit (ms);a", lines(lambda n: f"{state(n)};{500 * n + 70};1,5"), {}),
        ("time,a,label", lines(lambda n: f"{after(n / 2)},1,{state(n)}")[::-1], {}),
        ("a,label", lines(lambda n: f"1,{state(n)}"), {"rate_hz": 2}),
        ("epoch,node,a,label", each(lambda n, k: f"{1741942800 + n / 2},{k},1,{state(n)}"), {}),
    ],
)
def test_an_operators_labels_come_along(read, heading, content, options):
    recording = read(text(heading, content), **options)
    assert labels(recording) == [("normal", 0, 4), ("堵塞", 8, 12)]
    assert not any("Left out" in note for note in recording.metadata.notes)
