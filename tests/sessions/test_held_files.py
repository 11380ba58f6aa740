"""Files that another program holds, read-only files, and what killed writers leave."""

import stat
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import psutil
import pytest

from acquisition.formats.export.exporting import export_session
from acquisition.sessions import library
from acquisition.sessions.history import History
from acquisition.sessions.library import list_sessions, store_session
from acquisition.sessions.metadata import Metadata
from acquisition.sessions.session import Session, load_metadata
from acquisition.sessions.streams import Block, Channel, Stream
from acquisition.sessions.trash import empty_trash, move_to_trash, trash_folder
from acquisition.sessions.verdicts import ModelIdentity, VerdictWriter, read_verdicts, skipped
from acquisition.sessions.writer import SessionWriter
from benchmarks.faults_parts.holding import held
from resources.messages import UserError

RAMP = np.arange(200.0)
WRITER = """
import sys
from pathlib import Path
from acquisition.sessions.atomic import drafted
with drafted(Path(sys.argv[1])) as draft:
    draft.write_bytes(b"half")
    print(flush=True)
    sys.stdin.read()
"""


def stored(folder):
    stream = Stream(name="bench", rate_hz=100, channels=(Channel(name="torque"),))
    described = Metadata(name="data", origin="imported", streams=[stream])
    return store_session(folder, described, [Block(0, RAMP[None])])


@pytest.mark.parametrize("readable", [True, False])
def test_a_finished_import_outlives_a_refused_rename(tmp_path, monkeypatch, readable):
    def close_and_be_scanned(writer):
        close(writer)
        scanner.enter_context(held(writer.folder / "samples-0001.tdms", readable=readable))

    close = SessionWriter.close
    monkeypatch.setattr(SessionWriter, "close", close_and_be_scanned)
    monkeypatch.setattr(library, "_HELD_PATIENCE_S", 0.05)
    monkeypatch.setattr(library, "_ABANDONED_AFTER_S", -1)
    with ExitStack() as scanner:
        if readable:
            assert stored(tmp_path) == tmp_path / "data"
        else:
            with pytest.raises(UserError, match="will appear"):
                stored(tmp_path)
            assert list_sessions(tmp_path) == []
    [entry] = list_sessions(tmp_path)
    assert np.array_equal((session := Session(entry.path)).read(0).values[0], RAMP)
    assert not session.recovered
    assert list(tmp_path.iterdir()) == [tmp_path / "data"]


def test_sessions_of_one_name_take_linear_work(tmp_path, monkeypatch):
    def counted(path):
        asked.append(path)
        return exists(path)

    asked, exists = [], Path.exists
    monkeypatch.setattr(Path, "exists", counted)
    names = [library.new_session_folder(tmp_path, "data").name for _ in range(300)]
    assert names == ["data", *(f"data ({n})" for n in range(2, 301))]
    assert len(asked) < 6 * 300
    for name in names[1:]:
        (tmp_path / name).rmdir()
    assert stored(tmp_path).name == "data (2)"


def test_verdicts_that_were_refused_are_written_later_and_at_the_end(tmp_path):
    model = ModelIdentity(name="m", version=1, checksum="", engine="open-set", classes=[])
    writer, windows = VerdictWriter(tmp_path), [skipped(n, n + 1, "") for n in range(4)]
    for number, window in enumerate(windows):
        writer.add(model, [window])
        if number % 2:
            with held(tmp_path / "verdicts.jsonl"):
                with pytest.raises(PermissionError):
                    writer.sync()
                if window is windows[-1]:
                    writer.close()
        else:
            writer.sync()
    assert read_verdicts(tmp_path)[0].windows == windows


def test_read_only_sessions_are_edited_or_refused_plainly_and_can_be_erased(tmp_path):
    run = stored(tmp_path)
    for file in run.iterdir():
        file.chmod(stat.S_IREAD)
    edited = History().change([run], lambda _path, _data: {"tags": {"plot": "7"}})
    assert load_metadata(run).tags == ({"plot": "7"} if edited.paths else {})
    assert edited.paths or edited.problems[0].startswith("This session is read-only")
    move_to_trash([run])
    assert empty_trash(tmp_path).problems == []
    assert not any(trash_folder(tmp_path).iterdir())


def test_a_held_session_stays_whole_in_the_trash(tmp_path):
    [run] = move_to_trash([stored(tmp_path)]).paths
    with held(run / "session.json"):
        assert "another program holds" in empty_trash(tmp_path).problems[0]
    assert not Session(run).recovered


def test_the_draft_of_a_killed_export_is_cleared_and_that_of_a_live_one_is_not(tmp_path):
    run, out = stored(tmp_path / "lib"), tmp_path / "out"
    out.mkdir()
    (out / ".mine.partial").touch()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "cwd": Path(__file__).parents[2]}
    with subprocess.Popen([sys.executable, "-c", WRITER, out / "a.csv"], **pipes) as writer:
        writer.stdout.readline()
        export_session(run, out / "b.csv")
        [draft] = out.glob(".a.csv.*.partial")
        killed = psutil.Process(int(draft.suffixes[-2][1:]))  # On Windows, a launcher's child.
        killed.kill()
    export_session(run, tmp_path / "elsewhere.csv")
    export_session(run, out / "b.csv")
    assert {file.name for file in out.iterdir()} == {".mine.partial", "b.csv"}
