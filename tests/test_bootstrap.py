"""The set-up script, which must work with nothing but Python."""

import ast
import os
import re
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import bootstrap


def test_it_imports_only_the_standard_library():
    nodes = list(ast.walk(ast.parse(Path(bootstrap.__file__).read_text("utf-8"))))
    names = {a.name for node in nodes if isinstance(node, ast.Import) for a in node.names}
    names |= {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    assert {name.partition(".")[0] for name in names} <= sys.stdlib_module_names


def test_every_dependency_has_a_tested_version():
    def name(line):
        return re.match(r"[\w.-]+", line)[0].lower().replace("_", "-")

    project = tomllib.loads((bootstrap.ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = [line for lines in project["optional-dependencies"].values() for line in lines]
    lines = (bootstrap.ROOT / bootstrap.CONSTRAINTS).read_text("utf-8").splitlines()
    pinned = {name(line) for line in lines if "==" in line}
    assert set(map(name, project["dependencies"] + extras)) - pinned == {"rigwatch"}


@pytest.mark.skipif(sys.platform != "linux", reason="other systems need no libraries")
def test_where_it_may_not_install_libraries_it_prints_the_line_to_run(monkeypatch, tmp_path):
    monkeypatch.setattr(bootstrap, "QT_LIBRARIES", {"libabsent.so.1": "libabsent1"})
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(SystemExit, match=r"sudo dnf install -y 'libabsent\.so\.1"):
        bootstrap.ensure_system_packages()


def test_an_unknown_action_prints_the_usage():
    done = subprocess.run(
        [sys.executable, bootstrap.__file__, "go"], capture_output=True, text=True
    )
    assert done.returncode == 1
    assert "bootstrap.py run" in done.stderr


def test_every_shipped_file_is_package_data():
    settings = tomllib.loads((bootstrap.ROOT / "pyproject.toml").read_text("utf-8"))
    setuptools = settings["tool"]["setuptools"]
    packages = [name.rstrip("*") for name in setuptools["packages"]["find"]["include"]]
    assert set(packages) >= {file.parent.name for file in bootstrap.ROOT.glob("*/__init__.py")}
    covered = {
        file
        for package, patterns in setuptools["package-data"].items()
        for pattern in patterns
        for file in (bootstrap.ROOT / package.replace(".", "/")).glob(pattern)
    }
    files = [file for name in packages for file in (bootstrap.ROOT / name).rglob("[!.]*")]
    files = [file for file in files if file.is_file() and "__pycache__" not in file.parts]
    modules = {f for f in files if f.suffix == ".py" and f.with_name("__init__.py").exists()}
    assert set(files) - modules - covered == set()


def test_a_packed_copy_holds_the_program_and_nothing_else(tmp_path):
    bootstrap.copy_program(tmp_path)
    for name in ("main.py", bootstrap.CONSTRAINTS, "resources/rigwatch.ico", "docs/install.md"):
        assert (tmp_path / name).read_bytes() == (bootstrap.ROOT / name).read_bytes()
    assert [*tmp_path.glob(".*"), *tmp_path.rglob("__pycache__")] == [tmp_path / ".python-version"]


def test_another_python_hands_over_to_the_needed_one(monkeypatch, tmp_path):
    assert bootstrap.is_needed_python([sys.executable])
    monkeypatch.setattr(bootstrap, "NEEDED_PYTHON", "3.0")
    assert not bootstrap.is_needed_python([sys.executable])
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(SystemExit, match=r"needs Python 3\.0"):
        bootstrap.needed_python()


def test_packing_overwrites_nothing(tmp_path):
    (tmp_path / "notes").touch()
    with pytest.raises(SystemExit, match="in use"):
        bootstrap.pack(tmp_path)
    with pytest.raises(SystemExit, match="outside"):
        bootstrap.pack(bootstrap.ROOT / "docs" / "copy")


def test_a_copy_that_cannot_install_here_says_why(monkeypatch, tmp_path):
    monkeypatch.setattr(bootstrap, "WHEELS", tmp_path)
    with pytest.raises(SystemExit, match="incomplete"):
        bootstrap.check_packed_copy()
    (tmp_path / "platform.txt").write_text("Python 3.9, win32", "utf-8")
    with pytest.raises(SystemExit, match=r"packed for Python 3\.9"):
        bootstrap.check_packed_copy()


def test_a_machine_without_fonts_gets_them(monkeypatch, tmp_path):
    (tmp_path / "fonts.conf").write_text("<fontconfig/>", "utf-8")
    monkeypatch.setenv("FONTCONFIG_FILE", str(tmp_path / "fonts.conf"))
    assert bootstrap.missing_fonts(for_tests=False)[-1] == "fonts-dejavu-core"
    assert bootstrap.missing_fonts(for_tests=True)[-1] == "fonts-wqy-microhei"


@pytest.mark.skipif(sys.platform != "linux", reason="it would change the real desktop")
def test_the_shortcut_names_the_program_wherever_it_lies(monkeypatch, tmp_path):
    monkeypatch.setattr(bootstrap, "ROOT", tmp_path / "田间 trials")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("PATH", "")
    monkeypatch.delenv("XDG_DATA_HOME", raising=False)
    (tmp_path / "Desktop").mkdir()
    bootstrap.shortcut()
    for folder in ("Desktop", ".local/share/applications"):
        entry = (tmp_path / folder / "rigwatch.desktop").read_text("utf-8")
        command = shlex.split(re.search("^Exec=(.*)", entry, re.M)[1])
        assert command == [str(bootstrap.PYTHON), str(bootstrap.ROOT / "main.py")]


def test_it_works_with_no_console(tmp_path):
    code = "import sys; sys.stdin = sys.stdout = sys.stderr = None; import main; main.main()"
    order = ["record", "--rig", "combine-sim", "--seconds", "0.2", "--out", tmp_path / "runs"]
    subprocess.run([sys.executable, "-c", code, *order], cwd=bootstrap.ROOT, check=True)
    assert len(list((tmp_path / "runs").glob("*/session.json"))) == 1


@pytest.fixture
def venv(monkeypatch, tmp_path):
    monkeypatch.setattr(bootstrap, "VENV", tmp_path)
    (tmp_path / "installed-run").touch()
    return tmp_path


def test_kernels_are_prepared_once_for_each_installation(monkeypatch, venv):
    monkeypatch.setattr(bootstrap, "PREPARE", [sys.executable, "-c", "raise SystemExit(1)"])
    bootstrap.ensure_prepared()
    assert not bootstrap.is_prepared()
    monkeypatch.setattr(bootstrap, "PREPARE", [sys.executable, "-c", ""])
    bootstrap.ensure_prepared()
    assert bootstrap.is_prepared()
    os.utime(venv / "installed-run", (1, 1))
    assert not bootstrap.is_prepared()


def test_a_command_does_not_wait_for_the_kernels(monkeypatch, venv):
    monkeypatch.setattr(bootstrap, "PYTHON", sys.executable)
    endless = "import time; time.sleep(999)"
    monkeypatch.setattr(bootstrap, "PREPARE", [sys.executable, "-c", endless])
    assert bootstrap.run(["--version"]) == 0
    assert not bootstrap.is_prepared()


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows has this runtime")
def test_torch_does_not_depend_on_the_computers_own_cpp_runtime():
    code = """import resources, torch, _winapi, ctypes
for name in "msvcp140.dll", "msvcp140_atomic_wait.dll":
    print(_winapi.GetModuleFileName(ctypes.CDLL(name)._handle))"""
    command = [sys.executable, "-X", "utf8", "-c", code]
    loaded = subprocess.check_output(command, cwd=bootstrap.ROOT, encoding="utf-8").splitlines()
    assert len(loaded) == 2
    assert not [file for file in loaded if Path(file).is_relative_to(os.environ["WINDIR"])]
