import csv
import json
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace
from xml.etree import ElementTree
from zipfile import ZipFile

import numpy as np
import pyarrow.parquet as pq
import pytest
from nptdms import TdmsFile
from numpy.testing import assert_allclose, assert_array_equal
from scipy.io import loadmat

from acquisition.formats import mat_variables, open_recording
from acquisition.formats.export import WRITERS, ExportOptions, excel, mat
from acquisition.formats.export.exporting import export_session, export_sessions
from acquisition.formats.importing import import_files
from acquisition.formats.options import ImportOptions
from acquisition.sessions.library import edit_session, store_session
from acquisition.sessions.metadata import Correction, Label, Marker, Metadata
from acquisition.sessions.session import Session
from acquisition.sessions.streams import Block, Channel, Stream
from resources.messages import UserError
from resources.progress import Cancelled, Progress

STARTED = datetime(2024, 6, 1, 8, tzinfo=UTC)
FORMULA = '=HYPERLINK("x";"<b>&")'


def channels(*pairs):
    return tuple(Channel(name=name, unit=unit) for name, unit in pairs)


@pytest.fixture
def session(tmp_path):
    """Three clocks, two kinds of gap, and names that could be taken for something else."""
    fast = channels(("drum torque", "N·m"), ("=1+1", ""), ("a (left), b", ""), ("7", "m/(s·s)"))
    streams = [
        Stream(name="card", rate_hz=512, dtype="float32", channels=fast),
        Stream(name="slow", rate_hz=3, start_s=0.1, channels=channels(("time", "s"), ("T", "°C"))),
        Stream(
            name="GPS", rate_hz=5, stamped=True, channels=channels(("车速", "km/h"), ("utc", "s"))
        ),
    ]
    random = np.random.default_rng(0)
    noise = random.normal(size=(4, 5120)).astype(np.float32)
    noise[1, 100:110] = np.nan
    times_s = np.delete(np.arange(49) / 5 + random.random(49) / 20, range(20, 30))
    blocks = [
        Block(0, noise[:, :2048]),
        Block(0, noise[:, 2560:], 2560),
        Block(1, random.normal(size=(2, 29)) * [[1e-9], [1e12]]),
        Block(2, random.normal(size=(2, 39)), times_s=times_s),
    ]
    metadata = Metadata(
        name="run 1",
        origin="generated",
        simulated=True,
        started_at=STARTED,
        streams=streams,
        tags={"plot": "{=1+1}"},
        labels=[Label(label=FORMULA, start_s=1, end_s=3), Label(label="2", start_s=3, end_s=8)],
        markers=[Marker(time_s=2.5, text="@jam")],
    )
    return store_session(tmp_path / "library", metadata, blocks)


@pytest.mark.parametrize("decimal", ".,")
@pytest.mark.parametrize("rate_hz", [None, 100])
def test_labels_come_back_from_csv(session, tmp_path, decimal, rate_hz):
    options = ExportOptions(decimal=decimal, rate_hz=rate_hz, start_s=2)
    [file] = export_session(session, tmp_path / "run.csv", options).files
    again = open_recording(file).metadata
    assert again.labels == [
        Label(label=FORMULA, start_s=0, end_s=1),
        Label(label="2", start_s=1, end_s=6),
    ]
    assert not any("label" in note for note in again.notes)


def labelled_file(tmp_path, names):
    stream = Stream(name="card", rate_hz=10, channels=channels(("torque", "N·m")))
    labels = [Label(label=name, start_s=k, end_s=k + 1) for k, name in enumerate(names) if name]
    metadata = Metadata(name="run", origin="recorded", streams=[stream], labels=labels)
    values = np.random.default_rng(0).normal(size=(1, 10 * len(names)))
    stored = store_session(tmp_path / "library", metadata, [Block(0, values)])
    return export_session(stored, tmp_path / "run.csv").files[0], labels


@pytest.mark.parametrize(
    "names",
    [
        ["normal", "severe", "normal"],
        ["", "堵塞", "", "exclude"],
        ["on", "off"],
        ["true", "false"],
        ["9 km/h", "11 km/h"],
        ["0x10", "0x11"],
        ["nan", "0", "1"],
        ["'tis", "-", 'a "b", c'],
    ],
)
def test_labels_in_csv_are_never_taken_for_values(tmp_path, names):
    file, labels = labelled_file(tmp_path, names)
    again = open_recording(file).metadata
    assert (again.labels, again.notes) == (labels, [])
    assert again.channels == list(channels(("torque", "N·m")))


def test_labels_from_csv_follow_a_cut(tmp_path):
    file, _labels = labelled_file(tmp_path, ["a", "b", "c"])
    labels = open_recording(file, ImportOptions(start_s=1.5)).metadata.labels
    assert [(x.label, x.start_s, x.end_s) for x in labels] == [("b", 0, 0.5), ("c", 0.5, 1.5)]


def test_a_column_of_numbers_called_label_stays_a_channel(tmp_path):
    rows = "".join(f"{k / 10},{k},{k // 5}\n" for k in range(10))
    (file := tmp_path / "logger.csv").write_text("time (s),torque,label\n" + rows, "utf-8")
    metadata = open_recording(file).metadata
    assert ([channel.name for channel in metadata.channels], metadata.labels) == (
        ["torque", "label"],
        [],
    )


def samples_of(recording, *stretch_s):
    """Each channel's times and values, without the missing ones."""
    found = {}
    for number, stream in enumerate(recording.metadata.streams):
        block = recording.read(number, *stretch_s)
        for channel, row in zip(stream.channels, block.values, strict=True):
            found[channel] = stream.times_of(block)[~np.isnan(row)], row[~np.isnan(row)]
    return found


def assert_same(again, original, zero_s=0.0):
    assert list(again) == list(original)
    for channel, (times_s, values) in original.items():
        assert_array_equal(again[channel][1], values)
        assert_allclose(again[channel][0], times_s - zero_s, atol=1e-9)


@pytest.mark.parametrize("suffix", [*WRITERS, ".7.3.mat", ".semicolons.csv"])
def test_export_then_import_returns_the_same(session, tmp_path, suffix, monkeypatch):
    if "7.3" in suffix:
        monkeypatch.setattr(mat, "MAX_CLASSIC_VALUES", 0)
        monkeypatch.setattr(mat_variables, "LONG_VALUES", 1000)
    out = tmp_path / f"out{suffix}"
    export_session(session, out, ExportOptions(decimal="," if "semi" in suffix else "."))
    (stored,) = import_files([out], tmp_path / "again").sessions
    again, original = Session(stored), Session(session)
    assert_same(samples_of(again), samples_of(original))
    assert [stream.rate_hz for stream in again.metadata.streams[:2]] == [512, 3]
    assert again.metadata.gaps[:5] == original.metadata.gaps[:5]
    if not suffix.endswith(".csv"):
        kept = {"started_at", "simulated", "tags", "labels", "markers", "notes"}
        assert again.metadata.model_dump(include=kept) == original.metadata.model_dump(include=kept)


@pytest.mark.parametrize("suffix", WRITERS)
def test_a_selection(session, tmp_path, suffix):
    out = tmp_path / f"part{suffix}"
    export_session(session, out, ExportOptions(start_s=2, end_s=7, channels=["车速", "7"]))
    original = samples_of(Session(session), 2, 7)
    again = open_recording(out)
    wanted = channels(("车速", "km/h"), ("7", "m/(s·s)"))
    assert_same(samples_of(again), {channel: original[channel] for channel in wanted}, zero_s=2)
    if suffix != ".csv":
        assert [(x.start_s, x.end_s) for x in again.metadata.labels] == [(0, 1), (1, 5)]
        assert again.metadata.started_at == STARTED + timedelta(seconds=2)


def test_other_programs_read_the_files(session, tmp_path):
    torque = Session(session).read(0).values[0]
    for suffix in (".tdms", ".mat", ".parquet"):
        export_session(session, tmp_path / f"out{suffix}")
    channel = TdmsFile.read(tmp_path / "out.tdms")["card"]["drum torque"]
    assert_array_equal(channel[:], torque)
    assert (channel.properties["unit_string"], channel.time_track()[512]) == ("N·m", 1)
    card = loadmat(tmp_path / "out.mat", simplify_cells=True)["card"]
    assert_array_equal(card["drum_torque"], torque)
    assert (card["fs"], card["channel_info"]["drum_torque"]["unit"]) == (512, "N·m")
    table = pq.read_table(tmp_path / "out.parquet")
    assert_array_equal(table["drum torque (N·m)"].to_numpy(), torque)
    assert table["label (text)"][512].as_py() == FORMULA


def test_text_never_becomes_a_formula(session, tmp_path):
    export_session(session, out := tmp_path / "out.csv")
    assert out.read_bytes().startswith(b"\xef\xbb\xbftime (s),")
    with out.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.reader(file))
    assert (rows[0][2], rows[512][5], rows[513][5]) == ("'=1+1", "", "'" + FORMULA)
    assert rows[2049][:3] == ["4", "", ""]  # A gap is empty, not zero.
    assert not any(cell.startswith(("=", "@")) for row in rows for cell in row)

    export_session(session, out := tmp_path / "out.xlsx")
    with ZipFile(out) as book:
        sheets = [book.read(name) for name in book.namelist() if "worksheets/sheet" in name]
    elements = [element for sheet in sheets for element in ElementTree.fromstring(sheet).iter()]
    assert FORMULA in {element.text for element in elements}
    assert not any(element.tag.endswith("}f") for element in elements)


def test_a_corrected_calibration_is_exported(session, tmp_path):
    stored = Session(session).read(2).values[0]
    edit_session(session, corrections=[Correction(channel="车速", scale=2, unit="mph")])
    export_session(session, out := tmp_path / "out.csv", ExportOptions(channels=["车速"]))
    assert_array_equal(
        samples_of(open_recording(out))[Channel(name="车速", unit="mph")][1], 2 * stored
    )


def test_one_rate_gives_one_time_base(session, tmp_path):
    export_session(session, out := tmp_path / "out.csv", ExportOptions(rate_hz=10))
    again = open_recording(out)
    assert [(s.rate_hz, len(s.channels)) for s in again.metadata.streams] == [(10, 8)]
    assert_array_equal(np.flatnonzero(np.isnan(again.read(0).values[0])), range(40, 50))


def test_nothing_is_lost_or_left_half_written(session, tmp_path, monkeypatch):
    before = {file.name: file.read_bytes() for file in session.iterdir()}
    with pytest.raises(UserError, match="session's own files"):
        export_session(session, session / "samples-0001.tdms")
    assert {file.name: file.read_bytes() for file in session.iterdir()} == before

    (folder := tmp_path / "out").mkdir()
    (source := folder / "log.csv").write_text("time (s),a\n0,1\n1,2\n2,3\n")
    (imported,) = import_files([source], tmp_path / "library").sessions
    with pytest.raises(UserError, match="came from"):
        export_session(imported, source)
    for suffix in WRITERS:
        with pytest.raises(Cancelled):
            export_session(
                session, folder / f"new{suffix}", progress=Progress(is_cancelled=lambda: 1)
            )
    monkeypatch.setattr(excel, "MAX_ROWS", 1000)
    with pytest.raises(UserError, match="too large for Excel"):
        export_session(session, folder / "log.xlsx")
    with pytest.raises(UserError, match="no samples in the chosen stretch"):
        export_session(session, folder / "log.mat", ExportOptions(start_s=60))
    monkeypatch.setattr("shutil.disk_usage", lambda folder: SimpleNamespace(free=1000))
    with pytest.raises(UserError, match="no room"):
        export_session(session, folder / "log.tdms")
    assert [file.read_text() for file in folder.iterdir()] == ["time (s),a\n0,1\n1,2\n2,3\n"]


def test_many_sessions_go_on_past_a_bad_one(session, tmp_path):
    result = export_sessions([session, tmp_path / "gone", session], tmp_path / "out", ".tdms")
    assert [file.name for file in result.files] == ["run 1.tdms", "run 1 (2).tdms"]
    assert [failure.path.name for failure in result.failures] == ["gone"]


def test_the_command(session, tmp_path):
    def run(*arguments):
        command = [sys.executable, "-m", "main", "export", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True)

    done = run(session.parent, "--out", tmp_path / "all", "--format", "tdms", "--end", 2, "--json")
    (file,) = json.loads(done.stdout)["files"]
    assert len(TdmsFile.read(file)["card"]["7"]) == 1024
    refused = run(session, "--out", tmp_path / "out.doc")
    assert refused.returncode == 1
    assert "It writes .csv, .xlsx" in refused.stderr


def test_a_stream_that_fell_silent_is_not_padded(tmp_path):
    fast = Stream(name="fast", rate_hz=1000, channels=channels(("a", "")))
    slow = Stream(name="slow", rate_hz=0.01, channels=channels(("b", "")))
    metadata = Metadata(name="run", origin="recorded", streams=[fast, slow])
    blocks = [Block(0, np.ones((1, 5)), 9000), Block(1, np.ones((1, 8)))]
    export_session(session := store_session(tmp_path, metadata, blocks), out := tmp_path / "a.csv")
    assert len(out.read_text("utf-8").splitlines()) == 1 + 8
    assert_same(samples_of(open_recording(out)), samples_of(Session(session)))
