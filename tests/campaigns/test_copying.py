"""Verified copies, on real files."""

import hashlib
import json
import os

import numpy as np
import pytest
from typer.testing import CliRunner

from acquisition.campaigns.checksums import verify_copy
from acquisition.campaigns.copying import copy_campaign
from acquisition.campaigns.plan import make_plan, plan_files, save_plan
from acquisition.sessions import lock
from acquisition.sessions.library import edit_session, session_paths, store_session
from acquisition.sessions.metadata import Metadata
from acquisition.sessions.session import Session, sample_files
from acquisition.sessions.streams import Block, Channel, Stream
from cli.app import app
from configs.trial_schemes import load_scheme
from resources.messages import UserError
from resources.progress import Cancelled, Progress


@pytest.fixture
def library(tmp_path):
    folder, rng = tmp_path / "library", np.random.default_rng(0)
    streams = [Stream(name="s", rate_hz=100, channels=(Channel(name="x"),))]
    for name in "abc":
        data = Metadata(name=name, origin="recorded", streams=streams, tags={"campaign": "Rail"})
        store_session(folder, data, [Block(0, rng.normal(size=(1, 500)))])
    for name in ("Rail", "Other"):
        save_plan(folder, make_plan(name, load_scheme("rail-states"), [], 1))
    return folder


@pytest.fixture
def stick(tmp_path):
    return tmp_path / "stick"


def contents(folder):
    files = (p for p in folder.rglob("*") if p.is_file() and p.name != "checksums.json")
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in files}


def spoil(file):
    content = bytearray(file.read_bytes())
    content[-20] ^= 1
    file.write_bytes(content)


def test_the_commands_copy_verify_and_find_one_wrong_bit(library, stick):
    def run(*words):
        result = CliRunner().invoke(app, [*map(str, words), "--json"])
        return result.exit_code, json.loads(result.stdout)

    code, copied = run("copy", library, "--out", stick)
    assert (code, copied["ok"], copied["sessions"]) == (0, True, 3)
    assert contents(stick) == contents(library)
    sums = json.loads((stick / "checksums.json").read_text())["sha256"]
    assert sums == {name: hashlib.sha256(c).hexdigest() for name, c in contents(library).items()}
    assert run("verify", stick)[0] == 0
    spoil(sample_files(stick / "b")[0])
    (stick / "c" / "session.json").unlink()
    code, verified = run("verify", stick)
    assert (code, [problem[:2] for problem in verified["problems"]]) == (1, ["b/", "c/"])


def test_a_selection_takes_its_own_run_list(library, stick):
    copy_campaign([library / "b"], stick)
    assert [p.name for p in session_paths(stick) + plan_files(stick)] == ["b", "rail.campaign.json"]


@pytest.mark.parametrize("calls", range(0, 16, 3))
def test_a_copy_broken_off_anywhere_shows_no_half_session_and_goes_on(library, stick, calls):
    patience = iter(range(calls))
    with pytest.raises(Cancelled):
        copy_campaign([library], stick, Progress(is_cancelled=lambda: next(patience, None) is None))
    whole = session_paths(stick) + plan_files(stick)
    assert not any(Session(path).recovered for path in session_paths(stick))
    assert "has not been copied" in verify_copy(stick).problems[0]
    assert copy_campaign([library], stick).unchanged == [path.name for path in whole]
    assert contents(stick) == contents(library)
    assert not verify_copy(stick).problems


def test_differing_data_is_never_lost(library, stick):
    copy_campaign([library], stick)
    spoil(sample_files(stick / "a")[0])
    edit_session(stick / "b", name="edited on the stick")
    before = contents(stick)
    for name in "abc":
        edit_session(library / name, name="edited in the evening")
    result = copy_campaign([library], stick)
    assert ([problem[0] for problem in result.problems], result.updated) == (["a", "b"], ["c"])
    before["c/session.json.earlier-1"] = before["c/session.json"]
    assert contents(stick) == before | dict.fromkeys(
        ["c/session.json", "c/session.copy.json"], contents(library)["c/session.json"]
    )


def test_a_disk_that_stores_wrongly_is_found_out(library, stick, monkeypatch):
    def lose_the_end(descriptor):
        if (size := os.fstat(descriptor).st_size) > 4000:
            os.ftruncate(descriptor, size - 1)

    monkeypatch.setattr(os, "fsync", lose_the_end)
    [problem] = copy_campaign([library / "a"], stick).problems
    assert "read back wrong" in problem
    assert not session_paths(stick)


def test_a_run_being_recorded_is_left_for_later(library, stick):
    held = lock.hold(library / "b")
    result = copy_campaign([library], stick)
    lock.release(held)
    assert (result.sessions, len(result.problems)) == (2, 1)
    assert verify_copy(stick).problems == ["b has not been copied. Copy again."]


def test_wrong_folders_are_refused(library):
    for target in (library, library / "a", library / "copy"):
        with pytest.raises(UserError, match="outside the library"):
            copy_campaign([library], target)
    with pytest.raises(UserError, match="not a copy"):
        verify_copy(library)
