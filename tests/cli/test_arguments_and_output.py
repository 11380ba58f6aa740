"""What goes in is taken as typed, and what comes out can be read, whatever the system."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from tests.recording.rigs import rigwatch

HEADER = "time (s),shake (m/s²),扭矩 (N·m),wear (µm)\n"


@pytest.fixture
def run(tmp_path):
    for name in ("run[1].csv", "run1.csv", "run2.csv"):
        (tmp_path / name).write_text(HEADER + "0,1,2,3\n1,2,3,4\n2,4,3,1\n", "utf-8")
    home = dict.fromkeys(("HOME", "USERPROFILE"), str(tmp_path / "home"))

    def run_(*arguments, **variables):
        env = os.environ | home | variables
        return subprocess.run(rigwatch(*arguments), capture_output=True, cwd=tmp_path, env=env)

    return run_


def test_brackets_are_part_of_a_name(run):
    assert json.loads(run("info", "run[1].csv", "--json").stdout)["name"] == "run[1]"
    missing = run("info", "run[2].csv")
    assert (missing.returncode, missing.stdout) == (1, b"")
    assert b"run[2].csv" in missing.stderr


def test_wildcards_find_files_to_read(run, tmp_path):
    done = run("import", "run?.csv", "run[1].*", "--out", "~/runs", "--json")
    sessions = [Path(path) for path in json.loads(done.stdout)["sessions"]]
    assert [path.name for path in sessions] == ["run1", "run2", "run[1]"]
    assert {path.parent for path in sessions} == {tmp_path / "home" / "runs"}
    assert b"matches 3 paths" in run("info", "*.csv").stderr


def test_text_stays_as_typed_and_a_piped_path_can_be_opened(run, tmp_path):
    order = "record", "--rig", "combine-sim", "--seconds", 0.1, "--out", "~5 田间"
    done = run(*order, "--name", "~5 km/h", "--tag", "note=%PATH% $HOME *")
    folder = Path(done.stdout.decode("utf-8").removeprefix("Recorded ").strip())
    assert folder.parent == tmp_path / "~5 田间"
    info = json.loads(run("info", folder, "--json", PYTHONIOENCODING="cp1252").stdout)
    assert (info["name"], info["tags"]) == ("~5 km/h", {"note": "%PATH% $HOME *"})


@pytest.mark.parametrize(
    ("chosen", "shown"),
    [
        ("", ["m/s²", "扭矩", "N·m", "µm"]),
        ("cp936", ["m/s2", "扭矩", "N·m", "um"]),
        ("cp1252", ["m/s²", "N·m", "µm"]),
    ],
)
def test_piped_units_are_readable(run, chosen, shown):
    text = run("info", "run1.csv", PYTHONIOENCODING=chosen).stdout.decode(chosen or "utf-8")
    assert [words for words in shown if words not in text] == []
