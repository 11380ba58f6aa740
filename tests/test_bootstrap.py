"""The set-up script, which must work with nothing but Python."""

import ast
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import bootstrap


def test_it_imports_only_the_standard_library():
    nodes = list(ast.walk(ast.parse(Path(bootstrap.__file__).read_text())))
    names = {a.name for node in nodes if isinstance(node, ast.Import) for a in node.names}
    names |= {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    assert names <= sys.stdlib_module_names


def test_every_dependency_has_a_tested_version():
    def name(line):
        return re.match(r"[\w.-]+", line)[0].lower().replace("_", "-")

    project = tomllib.loads((bootstrap.ROOT / "pyproject.toml").read_text())["project"]
    extras = [line for lines in project["optional-dependencies"].values() for line in lines]
    lines = (bootstrap.ROOT / bootstrap.CONSTRAINTS).read_text().splitlines()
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
