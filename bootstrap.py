"""Set Rigwatch up in .venv, then start it or test it. Needs nothing but Python 3.11 or newer.

python bootstrap.py run [ARGUMENTS]     open the window, or run a rigwatch command
python bootstrap.py test [ARGUMENTS]    run every check; arguments go to pytest
"""

import ctypes
import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
SCRIPTS = VENV / ("Scripts" if sys.platform == "win32" else "bin")
PYTHON = SCRIPTS / ("python.exe" if sys.platform == "win32" else "python")
CONSTRAINTS = Path("configs") / "constraints.txt"

# What Qt loads but does not bring along, and the Debian or Ubuntu package that holds it.
QT_LIBRARIES = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libX11-xcb.so.1": "libx11-xcb1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-shm.so.0": "libxcb-shm0",
    "libxcb-sync.so.1": "libxcb-sync1",
    "libxcb-xfixes.so.0": "libxcb-xfixes0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def succeeds(*command: object) -> bool:
    """Run a set-up step. Standard output is kept clear for the program's own results."""
    return subprocess.call([str(part) for part in command], cwd=ROOT, stdout=sys.stderr) == 0


def missing_system_packages() -> list[str]:
    missing = []
    for library, package in QT_LIBRARIES.items():
        try:
            ctypes.CDLL(library)
        except OSError:
            missing.append(package)
    return missing


def install_system_packages(packages: list[str]) -> bool:
    """Install with apt where that needs no password."""
    if not shutil.which("apt-get"):
        return False
    apt = ["env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
    if sys.platform == "linux" and os.geteuid() != 0:
        apt = ["sudo", "-n", *apt]
    if not shutil.which(apt[0]):
        return False
    say(f"Installing system packages: {' '.join(packages)}")
    succeeds(*apt, "update")
    return succeeds(*apt, "install", "-y", "--no-install-recommends", *packages)


def ensure_system_packages() -> None:
    if sys.platform != "linux":
        return
    missing = missing_system_packages()
    if missing and not install_system_packages(missing):
        if shutil.which("apt-get"):
            line = f"sudo apt-get install -y {' '.join(missing)}"
        else:
            libraries = [name for name, package in QT_LIBRARIES.items() if package in missing]
            line = "sudo dnf install -y " + " ".join(f"'{name}()(64bit)'" for name in libraries)
        sys.exit(f"Qt needs some system libraries. Run this line, then try again:\n\n    {line}\n")


def ensure_environment(for_tests: bool) -> None:
    """Install the tested versions, unless these very ones are installed already."""
    recipe = (ROOT / "pyproject.toml").read_bytes() + (ROOT / CONSTRAINTS).read_bytes()
    wanted = hashlib.sha256(recipe + os.fsencode(ROOT)).hexdigest()
    stamps = [VENV / "installed-run", VENV / "installed-test"][: 1 + for_tests]
    if PYTHON.exists() and stamps[-1].exists() and stamps[-1].read_text() == wanted:
        return
    say("Setting up Rigwatch. This happens once, needs the internet, and takes a few minutes.")
    if not (PYTHON.exists() and succeeds(PYTHON, "-c", "import pip")):
        create = (sys.executable, "-m", "venv", "--clear", VENV)
        # Debian and Ubuntu leave venv out of their Python.
        package = f"python{sys.version_info.major}.{sys.version_info.minor}-venv"
        if not (succeeds(*create) or (install_system_packages([package]) and succeeds(*create))):
            sys.exit(
                f"{VENV} could not be made. On Debian or Ubuntu: sudo apt-get install {package}"
            )
    project = ".[test]" if for_tests else "."
    if not succeeds(PYTHON, "-m", "pip", "install", "-q", "-c", CONSTRAINTS, "-e", project):
        sys.exit("Installing failed; the cause is above. Check the internet connection and retry.")
    for stamp in stamps:
        stamp.write_text(wanted)


def test(pytest_arguments: list[str]) -> int:
    checks: list[list[object]] = [
        [PYTHON, "-m", "ruff", "check", "."],
        [PYTHON, "-m", "ruff", "format", "--check", "."],
        [PYTHON, "-m", "mypy"],
        [SCRIPTS / "lint-imports"],
        [PYTHON, "-m", "pytest", *pytest_arguments],
    ]
    codes = [subprocess.call([str(part) for part in check], cwd=ROOT) for check in checks]
    return int(any(codes))


def run(arguments: list[str]) -> int:
    program = subprocess.Popen([str(PYTHON), str(ROOT / "main.py"), *arguments])
    while True:
        try:
            return program.wait()
        except KeyboardInterrupt:  # The program hears it too, and needs time to close its run.
            continue


def main() -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 (this script is how old Pythons find out)
        sys.exit("Rigwatch needs Python 3.11 or newer: https://www.python.org/downloads/")
    action, *arguments = sys.argv[1:] or ["run"]
    if action not in ("run", "test"):
        sys.exit(__doc__)
    ensure_system_packages()
    ensure_environment(for_tests=action == "test")
    return test(arguments) if action == "test" else run(arguments)


if __name__ == "__main__":
    sys.exit(main())
