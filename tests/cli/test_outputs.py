"""One guard keeps every command from writing over raw data or stored work."""

import json
import shutil
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from scipy.io import savemat
from typer.testing import CliRunner
from xlsxwriter import Workbook

from acquisition.formats.importing import import_files
from acquisition.sessions.corrections import with_correction
from acquisition.sessions.description import COPY_NAME
from acquisition.sessions.library import edit_session
from acquisition.sessions.outputs import check_output
from acquisition.sessions.session import load_metadata
from analysis import actions
from cli.app import app
from resources.messages import UserError

MINE = "mine", "table.csv", "--min-support", "0.2"


def call(*arguments):
    return CliRunner().invoke(app, list(arguments), catch_exceptions=False)


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("made"), np.random.default_rng(0)
    for number in range(6):
        level, file = ("normal", "severe")[number % 2], folder / f"run{number}.csv"
        torque = rng.normal(100 + 100 * (number % 2), 2, 300)
        rows = "".join(f"{n / 10},{value:.2f}\n" for n, value in enumerate(torque))
        file.write_text("time (s),torque (Nm)\n" + rows, encoding="utf-8")
        import_files([file], folder / "lib", tags={"level": level})
    actions.train("temporal-rules", [folder / "lib"], folder / "m.rigmodel", "level")
    (folder / "table.csv").write_text("shift,result\n" + "day,ok\nnight,bad\n" * 20, "utf-8")
    shutil.copy(Path(__file__).parents[1] / "released/format-1/rig.toml", folder)
    shutil.copy(folder / "m.rigmodel", folder / "model.html")
    return folder


@pytest.fixture
def here(made, monkeypatch, tmp_path):
    monkeypatch.setenv("RIGWATCH_HOME", str(tmp_path))
    monkeypatch.chdir(made)
    return made


@pytest.mark.parametrize(
    "command",
    [
        ("diagnose", "m.rigmodel", "lib/run0", "--out", "run0.csv"),
        ("diagnose", "m.rigmodel", "lib/run0/session.json", "--out", "lib/../run0.csv"),
        ("diagnose", "m.rigmodel", "lib", "--out", "run3.csv"),
        ("diagnose", "m.rigmodel", "run0.csv", "--out", "run0.csv"),
        ("export", "lib/run0", "--out", "run1.csv"),
        ("export", "run0.csv", "--out", "run0.csv"),
        ("export", "lib/run0", "--out", "lib/run1/samples-0001.tdms"),
        ("report", "lib/run0", "--out", "model.html"),
        ("train", "temporal-rules", "lib", "--out", "lib/run0/session.json"),
        ("train", "temporal-rules", "lib", "--out", "run0.csv"),
        (*MINE, "--export", "table.csv"),
        (*MINE, "--save-columns", "rig.toml"),
        (*MINE, "--out", "rig.toml"),
        ("mine", "lib", "--export", "run0.csv"),
        ("flag", "m.rigmodel", "lib", "--export", "run0.csv"),
    ],
    ids=" ".join,
)
def test_it_is_refused(here, command):
    before = Path(command[-1]).read_bytes()
    with pytest.raises(UserError, match="another"):
        call(*command)
    assert Path(command[-1]).read_bytes() == before


@pytest.mark.parametrize("target", ["run0.csv", "lib/run0/session.json", "m.rigmodel", "rig.toml"])
@pytest.mark.parametrize("link", [Path.hardlink_to, Path.symlink_to])
def test_a_link_hides_nothing(here, tmp_path, link, target):
    out = tmp_path / "link.csv"
    try:
        link(out, here / target)
    except OSError:
        pytest.skip("links need a POSIX system, or a privilege on Windows")
    if not out.exists():
        pytest.skip("links need a POSIX system, or a privilege on Windows")
    with pytest.raises(UserError, match="another"):
        check_output(out, ["lib/run0", "rig.toml"])


def test_another_letter_case_never_costs_the_source(here):
    before = Path("run0.csv").read_bytes()
    if Path("RUN0.CSV").exists():
        with pytest.raises(UserError, match="came from"):
            call("export", "lib/run0", "--out", "RUN0.CSV")
    else:
        call("export", "lib/run0", "--out", "RUN0.CSV")
    assert Path("run0.csv").read_bytes() == before


@pytest.mark.parametrize(
    "command",
    [
        ("diagnose", "m.rigmodel", "lib/run0", "--out", "verdicts.csv"),
        ("export", "lib/run0", "--out", "exported.csv"),
        (*MINE, "--export", "rules.csv"),
        (*MINE, "--save-columns", "limits.toml"),
    ],
    ids=" ".join,
)
def test_an_earlier_result_can_be_written_again(here, command):
    call(*command)
    written = (out := Path(command[-1])).read_bytes()
    earlier = out.stat().st_ino
    call(*command)
    assert out.read_bytes() == written and out.stat().st_ino != earlier


def forget(monkeypatch, tmp_path):
    """As on another computer, or after a version that remembered nothing."""
    monkeypatch.setenv("RIGWATCH_HOME", str(tmp_path / "other"))


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
@pytest.mark.parametrize(
    "command",
    [
        ("diagnose", "m.rigmodel", "lib/run0", "--out"),
        (*MINE, "--export"),
        ("flag", "rules.rigmodel", "table.csv", "--export"),
    ],
    ids=" ".join,
)
def test_a_result_is_known_by_its_headings(here, monkeypatch, tmp_path, command, suffix):
    call(*MINE, "--out", "rules.rigmodel")
    call(*command, str(out := tmp_path / f"result{suffix}"))
    forget(monkeypatch, tmp_path)
    before = out.read_bytes()
    call("export", "lib/run1", "--out", str(out))
    assert out.read_bytes() != before


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".tdms", ".mat", ".parquet"])
def test_an_export_is_known_again(here, monkeypatch, tmp_path, suffix):
    out = tmp_path / f"export{suffix}"
    call("export", "lib/run0", "--out", str(out))
    call("export", "lib/run1", "--out", str(out))
    forget(monkeypatch, tmp_path)
    before = out.read_bytes()
    if suffix == ".csv":  # A spreadsheet saves raw data in just this form.
        with pytest.raises(UserError, match="nowhere else"):
            call("export", "lib/run0", "--out", str(out))
        assert out.read_bytes() == before
        call("export", "lib/run1", "--out", str(out))
    call("export", "lib/run0", "--out", str(out))
    assert out.read_bytes() != before


def write_raw(file):
    signal = np.arange(50.0)
    match file.suffix:
        case ".mat":
            savemat(file, {"torque": signal})
        case ".parquet":
            pq.write_table(pa.table({"torque": signal}), file)
        case ".tdms":
            shutil.copy("lib/run0/samples-0001.tdms", file)
        case ".xlsx":
            with Workbook(file) as book:
                book.add_worksheet().write_column(0, 0, ["torque", *signal])
        case _:
            file.write_text("Zeit;Moment\n0,0;1,5\n0,1;1,6\n", file.stem)


@pytest.mark.parametrize(
    "name", ["utf-8.csv", "utf-16.csv", "a.xlsx", "a.tdms", "a.mat", "a.parquet"]
)
def test_raw_data_is_safe_though_it_was_never_imported(here, tmp_path, name):
    write_raw(out := tmp_path / name)
    before = out.read_bytes()
    for command in (("export", "lib/run0"), ("diagnose", "m.rigmodel", "run0.csv")):
        with pytest.raises(UserError, match="nowhere else"):
            call(*command, "--out", str(out))
    assert out.read_bytes() == before


def test_a_slip_in_the_description_never_turns_severe_into_normal(here, tmp_path):
    run = shutil.copytree(here / "lib/run0", tmp_path / "lib/run0")
    edit_session(run, corrections=with_correction(load_metadata(run), "torque", 2, 0))
    file = run / "session.json"
    file.write_bytes(file.read_bytes().replace(b'"scale": 2.0', b'"scale": "two"'))
    done = call("diagnose", "m.rigmodel", str(run), "--json")
    assert json.loads(done.stdout)[0]["verdict"] == "severe"
    assert "last good copy" in done.stderr
    trained = actions.evaluate("temporal-rules", [run, *here.glob("lib/run[1-5]")], "level")
    assert any("last good copy" in note for note in trained.notes)
    (run / COPY_NAME).unlink()
    verdicts = actions.diagnose(here / "m.rigmodel", [run, here / "lib/run1"], review=False)
    assert [one.verdict for one in verdicts] == ["no-data", "severe"]
    with pytest.raises(UserError, match="came from"):
        check_output(here / "run0.csv", [run])
