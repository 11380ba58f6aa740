import multiprocessing
import shutil
import subprocess
import sys

import pytest
from numpy.testing import assert_array_equal

from acquisition.formats import open_recording
from acquisition.formats.importing import import_files, import_manifest
from acquisition.formats.options import ImportOptions, NeedsOption
from resources.messages import UserError
from resources.progress import Cancelled, Progress

MANIFEST = (
    "file,channels,rate_hz,start_s,end_s,serial,gap (mm),operator\n"
    "runs/bare.csv,b,2,0.5,1.5,007,1.50,Müller\n"
    "runs/timed.csv,,,,,008,,Ann\n"
)
SAME_MANIFEST = {
    "clean": MANIFEST.encode(),
    "german": MANIFEST.replace(",", ";").replace(".5;", ",5;").encode("cp1252"),
    "tabs": MANIFEST.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "title": ("Files, for March\n\n" + MANIFEST.replace("\n", ",\n,,\n")).encode("utf-8-sig"),
    "typed": MANIFEST.replace("file,", "File,").replace("rate_hz", "Rate (Hz)").encode(),
    "blanks and backslashes": MANIFEST.replace(",", " , ").replace("/", "\\").encode(),
    "quotes": "".join(f'"{x}"\n' for x in MANIFEST.replace(",", '","').splitlines()).encode(),
}


@pytest.fixture
def runs(tmp_path):
    folder = tmp_path / "runs"
    folder.mkdir()
    (folder / "bare.csv").write_text("a,b\n1,5\n2,6\n3,7\n4,8\n")
    (folder / "timed.csv").write_text(
        "time,a,who\n2024-03-15 10:00:00,1,x\n2024-03-15 10:00:01,2,y\n"
    )
    return folder


@pytest.fixture
def library(tmp_path):
    return tmp_path / "library"


@pytest.fixture
def by_manifest(runs, library):
    def by_manifest(content, **arguments):
        path = runs.parent / "manifest.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return import_manifest(path, library, **arguments)

    return by_manifest


def test_a_bad_file_does_not_stop_the_rest(runs, library):
    files = [runs / "bare.csv", runs, runs / "timed.csv", runs / "timed.csv"]
    imported = import_files(files, library, tags={"rig": "3"})
    assert [(f.path, f.needs) for f in imported.failures] == [(files[0], "rate_hz"), (runs, None)]
    assert [path.name for path in imported.sessions] == ["timed", "timed (2)"]
    assert imported.notes == ["timed.csv and 1 more: Left out, since they hold no numbers: who."]
    for folder in imported.sessions:
        session = open_recording(folder / "session.json")
        metadata = session.metadata
        assert (metadata.origin, metadata.source_file) == ("imported", str(files[2]))
        assert (metadata.tags, str(metadata.started_at)) == ({"rig": "3"}, "2024-03-15 10:00:00")
        assert not session.recovered
        assert_array_equal(session.read(0).values, [[1, 2]])


def test_cancelling_leaves_only_whole_sessions(runs, library):
    progress = Progress(is_cancelled=lambda: (library / "timed").exists())
    with pytest.raises(Cancelled):
        import_files([runs / "timed.csv"] * 3, library, progress=progress)
    assert [path.name for path in library.iterdir()] == ["timed"]


@pytest.mark.parametrize("content", SAME_MANIFEST.values(), ids=SAME_MANIFEST)
def test_a_manifest_gives_options_and_tags(by_manifest, content):
    imported = by_manifest(content, tags={"rig": "3", "operator": "nobody"})
    cut, whole = map(open_recording, imported.sessions)
    assert cut.metadata.tags == {
        "rig": "3",
        "serial": "007",
        "gap (mm)": "1.50",
        "operator": "Müller",
    }
    assert (cut.metadata.name, cut.metadata.duration_s) == ("bare 0.5-1.5 s", 1)
    assert_array_equal(cut.read(0).values, [[6, 7]])
    assert whole.metadata.tags == {"rig": "3", "serial": "008", "operator": "Ann"}


def test_one_file_cut_several_times(by_manifest):
    rows = "file,start_s,end_s,channels\nruns/bare.csv,,2\nruns/bare.csv,2\nruns/bare.csv,,,c\n"
    imported = by_manifest(rows, options=ImportOptions(rate_hz=1))
    assert [open_recording(p).read(0).values[0].tolist() for p in imported.sessions] == [
        [1, 2],
        [3, 4],
    ]
    assert imported.failures[0].message == 'bare.csv has no channel "c". It has: a, b.'


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("name,fault\nruns/bare.csv,x\n", 'no column "file"'),
        ("file,fault\n", "lists no files"),
        ("file,fault,fault\nruns/bare.csv,x,y\n", 'more than one column "fault"'),
        ("file\nruns/bare.csv\n\na.csv\nb.csv\n", r"(?s)line 4: there is no.*a\.csv.*line 5"),
        (
            "file,rate_hz\nruns/bare.csv,fast\n",
            'line 2: rate_hz must be a plain number, not "fast"',
        ),
        ("file,rate_hz\nruns/bare.csv,0\n", 'line 2: "rate_hz" cannot be 0'),
        ("file,start_s,end_s\nruns/bare.csv,2,1\n", "line 2: The end must come after"),
        ("file,start_s\nruns/bare.csv,1,5\n", "line 2: a cell has no column name"),
        ('file,fault\nruns/bare.csv,"x\nruns/timed.csv,y\n', "line 2: a quotation mark"),
        ("file,fault\n,x\n", "line 2 names no file"),
        ("file\n" + "x" * 300 + "\n" + "a.csv\n" * 30, "further mistakes: 21"),
        (bytes(range(256)) * 4, "not a text file"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_manifest_writes_nothing(by_manifest, library, content, message):
    with pytest.raises(UserError, match=message):
        by_manifest(content)
    assert not library.exists()


@pytest.mark.parametrize(("rate", "decimal"), [("12,000", "."), ("12.000", ",")])
def test_an_unclear_number_in_a_manifest_is_asked_about(by_manifest, rate, decimal):
    content = f"file;rate_hz\nruns/bare.csv;{rate}\n"
    with pytest.raises(NeedsOption, match="line 2"):
        by_manifest(content)
    (session,) = by_manifest(content, options=ImportOptions(decimal=decimal)).sessions
    assert open_recording(session).metadata.streams[0].rate_hz == 12_000


def test_readers_are_loaded_only_when_chosen():
    code = "import sys, acquisition.formats.importing; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"pyarrow", "scipy", "h5py"} & set(loaded)


def test_many_files_are_shared_among_processes(tmp_path, monkeypatch):
    monkeypatch.setattr("acquisition.formats.importing._FILES_FOR_A_CORE", 20)
    files = [tmp_path / f"{number}.csv" for number in range(40)]
    for number, file in enumerate(files):
        file.write_text(f"time (s),a\n0,{number}\n1,0\n" if number != 35 else "no table")
    imported = import_files(files, tmp_path / "many", cores=2)
    firsts = [open_recording(session).read(0).values[0, 0] for session in imported.sessions]
    assert firsts == [number for number in range(40) if number != 35]
    assert [failure.path.name for failure in imported.failures] == ["35.csv"]


def test_a_shared_import_that_is_cancelled_leaves_only_whole_sessions(tmp_path, monkeypatch):
    monkeypatch.setattr("acquisition.formats.importing.usable_cores", lambda: 2)
    (file := tmp_path / "a.csv").write_text("time (s),a\n0,1\n1,0\n")
    files = [shutil.copyfile(file, tmp_path / f"{number}.csv") for number in range(800)]
    library, answers = tmp_path / "many", iter(range(100))
    with pytest.raises(Cancelled):
        import_files(files, library, progress=Progress(is_cancelled=lambda: next(answers, 0) > 98))
    assert not multiprocessing.active_children()
    made = [path for path in library.iterdir() if path.is_dir()]
    assert 0 < len(made) < len(files)
    assert all(open_recording(path).read(0).values.tolist() == [[1, 0]] for path in made)
