"""The command line as scripts use it: real processes, JSON out."""

import json
import os
import subprocess
import sys

import pytest

from tests.recording.rigs import rigwatch


def run(*arguments, **options):
    return subprocess.run(
        rigwatch(*arguments), capture_output=True, encoding="utf-8", check=False, **options
    )


def result(*arguments):
    done = run(*arguments, "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def refusal(*arguments):
    done = run(*arguments, "--json")
    assert done.returncode != 0
    assert done.stdout == ""
    assert "Traceback" not in done.stderr
    assert "Unexpected" not in done.stderr
    return done.stderr


@pytest.fixture(scope="module")
def campaign(tmp_path_factory):
    library = tmp_path_factory.mktemp("demo") / "lib"
    sessions = result("simulate", "combine-sim", "--out", library, "--seed", 3)["sessions"]
    result("train", "temporal-rules", library, "--out", library.parent / "model")
    return library, sessions, library.parent / "model"


def test_record_then_info(tmp_path):
    order = "--rig", "combine-sim", "--seconds", 1, "--tag", "scheme=1", "--level", "slight"
    info = result("info", result("record", *order, "--out", tmp_path / "new")["session"])
    assert (info["duration_s"], info["recovered"], info["simulated"]) == (1, False, True)
    assert info["tags"] == {"scheme": "1"}
    assert [(x["label"], x["start_s"], x["end_s"]) for x in info["labels"]] == [("slight", 0, 1)]
    torque = next(channel for channel in info["channels"] if channel["name"] == "cylinder torque")
    assert (torque["unit"], torque["rate_hz"]) == ("N·m", 50)
    assert 0 < torque["min"] < torque["mean"] < torque["max"]


def test_diagnose_covers_each_session(campaign):
    _library, sessions, model = campaign
    [diagnosis] = result("diagnose", model, sessions[0])
    windows = diagnosis["windows"]
    assert (diagnosis["session"], diagnosis["verdict"]) == (sessions[0], "severe")
    assert [w["start_s"] for w in windows] == [0, *(w["end_s"] for w in windows[:-1])]
    assert result("info", sessions[0])["duration_s"] - windows[-1]["end_s"] < windows[0]["end_s"]


def test_evaluate_reports_a_matrix_that_gives_its_accuracy(campaign):
    score = result("evaluate", "temporal-rules", campaign[0], "--set", "method=paper")
    assert score["classes"] == ["normal", "slight", "medium", "severe"]
    right = sum(row[index] for index, row in enumerate(score["confusion"]))
    assert score["accuracy"] == pytest.approx(right / sum(fold["cases"] for fold in score["folds"]))


def test_text_output_survives_a_console_that_lacks_its_characters(campaign):
    library, sessions, model = campaign
    ascii_only = {"env": os.environ | {"PYTHONIOENCODING": "ascii"}}
    assert "cylinder torque" in run("info", sessions[0], **ascii_only).stdout
    assert "(simulated)" in run("diagnose", model, library, **ascii_only).stdout
    trained = run("train", "temporal-rules", library, "--out", model, **ascii_only).stdout
    assert "on simulated data" in trained
    assert "Precision" in trained


def test_hydraulic_pump_faults_are_learnt_from_real_cycles(real_data, tmp_path):
    cycles = tmp_path / "cycles"
    subprocess.run(
        [sys.executable, real_data.parent / "tools" / "hydraulic_cycles.py", cycles], check=True
    )
    imported = result("import", "--manifest", cycles / "manifest.csv", "--out", tmp_path / "lib")
    assert len(imported["sessions"]) == 2205
    score = result(
        "evaluate", "temporal-rules", tmp_path / "lib", "--target", "pump", "--hold-out", "fold"
    )
    assert len(score["folds"]) == 3
    assert score["accuracy"] >= 0.85


def test_a_mat_file_is_not_given_a_rate_by_guessing(real_data, tmp_path):
    file = real_data / "formats" / "mat" / "105.mat"
    assert "--rate" in refusal("import", file, "--out", tmp_path)
    [session] = result("import", file, "--rate", 12000, "--tag", "fault=inner", "--out", tmp_path)[
        "sessions"
    ]
    stored, read = result("info", session), result("info", file, "--rate", 12000)
    assert stored["channels"] == [pytest.approx(channel) for channel in read["channels"]]


def test_a_model_given_other_channels_names_them(campaign, tmp_path):
    (tmp_path / "other.csv").write_text(
        "time,a,b\n" + "".join(f"{i},{i % 3},{i}\n" for i in range(30))
    )
    assert "cylinder torque" in refusal("diagnose", campaign[2], tmp_path / "other.csv")


SIMULATOR = 'name = "r"\n[[sources]]\nkind = "combine-sim"\n'


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("name = ", "not valid TOML"),
        ('name = "r"', '"sources" is missing'),
        ('name = "r"\n[[sources]]\nkind = "seriall"', 'Did you mean "serial"'),
        (SIMULATOR + "sede = 1", 'Did you mean "seed"'),
        (SIMULATOR + '[[alarms]]\nchannel = "cylinder sped"\nabove = 1', '"cylinder speed"?'),
        (
            SIMULATOR + '[[derived]]\nname = "p"\nexpression = "exec(1)"',
            'p: There is no function "exec"',
        ),
        (SIMULATOR + '[[sources]]\nkind = "combine-sim"', "More than one channel is called"),
        ("format_version = 9\n" + SIMULATOR, "newer Rigwatch"),
        ('name = "r"\n[[sources]]\nkind = "replay"\nfile = "absent.csv"', "absent.csv"),
        (
            'name = "r"\n[[sources]]\nkind = "serial"\nport = "COM987"\n'
            '[[sources.channels]]\nname = "a"',
            "COM987",
        ),
    ],
)
def test_a_bad_rig_file_names_the_cause_and_leaves_no_session(tmp_path, text, cause):
    (tmp_path / "rig.toml").write_text(text, "utf-8")
    assert cause in refusal(
        "record", "--rig", tmp_path / "rig.toml", "--seconds", 0.5, "--out", tmp_path / "lib"
    )
    assert not list(tmp_path.glob("lib/*"))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["info", "absent"], "absent"),
        (["record", "--rig", "combin-sim", "--out", "x"], 'Did you mean "combine-sim"'),
        (["record", "--rig", "combine-sim", "--seconds", 0, "--out", "x"], "--seconds"),
        (["record", "--rig", "combine-sim", "--tag", "plot", "--out", "x"], "NAME=VALUE"),
        (["import", "--out", "x"], "--manifest"),
        (["evaluate", "temporal", "."], "temporal-rules"),
        (["diagnose", __file__, "."], "not a Rigwatch model"),
    ],
)
def test_a_mistake_gets_one_message(arguments, cause):
    assert cause in refusal(*arguments)


def test_help_loads_nothing_heavy():
    done = run("--help", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"PySide6", "torch", "sklearn", "numpy", "numba"}
