"""Set Rigwatch up in .venv, then start it or test it. Needs nothing but Python 3.14.

python bootstrap.py run [ARGUMENTS]     open the window, or run a rigwatch command
python bootstrap.py shortcut            put Rigwatch on the desktop and in the menu
python bootstrap.py pack FOLDER         make a copy that installs with no network
python bootstrap.py test [ARGUMENTS]    run every check; arguments go to pytest
"""

import ctypes
import hashlib
import os
import shutil
import socket
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
SCRIPTS = VENV / ("Scripts" if sys.platform == "win32" else "bin")
PYTHON = SCRIPTS / ("python.exe" if sys.platform == "win32" else "python")
CONSTRAINTS = Path("configs") / "constraints.txt"
WHEELS = ROOT / "wheels"  # Only a packed copy has it.
PLATFORM = f"Python {sys.version_info.major}.{sys.version_info.minor}, {sysconfig.get_platform()}"
PACKED = ".[mdf,dewesoft]"  # No importer can be added in the field, so all are packed.
# torch 2.13.0 is not built for a later one.
NEEDED_PYTHON = (ROOT / ".python-version").read_text("utf-8").strip()
PREPARE = [str(PYTHON), str(ROOT / "main.py"), "prepare"]
KERNEL_FILES = ("analysis/methods/*.py", "analysis/warm_up.py", "acquisition/formats/export/*.py")
TEST_CORES = "2"

# Values come through the environment, so that no path is ever read as PowerShell.
MAKE_LINKS = """
$ErrorActionPreference = 'Stop'
foreach ($place in 'Desktop', 'Programs') {
    $file = Join-Path ([Environment]::GetFolderPath($place)) 'Rigwatch.lnk'
    $link = (New-Object -ComObject WScript.Shell).CreateShortcut($file)
    $link.TargetPath = $env:LINK_TARGET
    $link.Arguments = $env:LINK_ARGUMENTS
    $link.WorkingDirectory = $env:LINK_FOLDER
    $link.IconLocation = $env:LINK_ICON
    $link.Save()
}
"""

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


def missing_fonts(for_tests: bool) -> list[str]:
    def is_drawn(language: str) -> bool:
        command = ["fc-list", f":lang={language}"]
        return bool(subprocess.run(command, capture_output=True, check=False).stdout)

    fonts = {"en": "fonts-dejavu-core"} | ({"zh-cn": "fonts-wqy-microhei"} if for_tests else {})
    if not shutil.which("fc-list"):
        return ["fontconfig", *fonts.values()]
    return [package for language, package in fonts.items() if not is_drawn(language)]


def ensure_fonts(for_tests: bool) -> None:
    missing = missing_fonts(for_tests) if sys.platform == "linux" else []
    if missing and not install_system_packages(missing):
        say(f"Text may not be drawn. On Debian or Ubuntu: sudo apt-get install {' '.join(missing)}")


def ensure_pdf_reader() -> None:
    """Without it, the test that reads a report back is skipped."""
    if sys.platform == "linux" and not shutil.which("pdftotext"):
        install_system_packages(["poppler-utils"])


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


def is_needed_python(command: list[str]) -> bool:
    question = "import sys; print('%d.%d' % sys.version_info[:2])"
    try:
        done = subprocess.run([*command, "-c", question], capture_output=True, check=False)
    except OSError:
        return False
    return done.stdout.strip() == NEEDED_PYTHON.encode()


def needed_python() -> list[str]:
    """It is often installed beside another one, which is what `python` starts."""
    for command in (["py", f"-{NEEDED_PYTHON}"], [f"python{NEEDED_PYTHON}"]):
        if is_needed_python(command):
            return command
    sys.exit(
        f"Rigwatch needs Python {NEEDED_PYTHON}. Install it beside this one, then try again: "
        "https://www.python.org/downloads/"
    )


def ensure_venv() -> None:
    if is_needed_python([str(PYTHON)]) and succeeds(PYTHON, "-c", "import pip"):
        return
    create = (sys.executable, "-m", "venv", "--clear", VENV)
    # Debian and Ubuntu leave venv out of their Python.
    package = f"python{sys.version_info.major}.{sys.version_info.minor}-venv"
    if not (succeeds(*create) or (install_system_packages([package]) and succeeds(*create))):
        sys.exit(f"{VENV} could not be made. On Debian or Ubuntu: sudo apt-get install {package}")


def ensure_environment(for_tests: bool) -> None:
    """Install the tested versions, unless these very ones are installed already."""
    recipe = (ROOT / "pyproject.toml").read_bytes() + (ROOT / CONSTRAINTS).read_bytes()
    wanted = hashlib.sha256(recipe + os.fsencode(ROOT)).hexdigest().encode()
    stamps = [VENV / "installed-run", VENV / "installed-test"][: 1 + for_tests]
    is_stamped = PYTHON.exists() and stamps[-1].exists() and stamps[-1].read_bytes() == wanted
    # A .venv outlives the Python that it was made from.
    if is_stamped and succeeds(PYTHON, "-c", ""):
        return
    if WHEELS.is_dir() and not for_tests:
        check_packed_copy()
        say("Setting up Rigwatch from this folder. This happens once, and takes a few minutes.")
        order = ["--no-index", "--find-links", WHEELS.name, "-e", PACKED]
        advice = "Check that the disk has room, and that the whole folder was copied."
    else:
        say("Setting up Rigwatch. This happens once, needs the internet, and takes a few minutes.")
        order = ["-e", ".[test]" if for_tests else "."]
        advice = "Check the internet connection and retry. With no network, see docs/install.md."
    ensure_venv()
    if not succeeds(PYTHON, "-m", "pip", "install", "-q", "-c", CONSTRAINTS, *order):
        if sys.platform == "win32":
            advice += r" If a path is too long, move this folder to C:\Rigwatch."
        sys.exit(f"Installing failed; the cause is above. {advice}")
    # pip does this for all but an editable project, and Python itself may be told not to.
    succeeds(PYTHON, "-m", "compileall", "-q", *packages())
    for stamp in stamps:
        stamp.write_bytes(wanted)


def packages() -> list[Path]:
    return [file.parent for file in ROOT.glob("*/__init__.py")]


def kernels_state() -> bytes:
    """It changes with whatever makes compiled code stale: sources, packages or the computer."""
    files = [file for pattern in KERNEL_FILES for file in sorted(ROOT.glob(pattern))]
    files.append(VENV / "installed-run")
    changes = [(file.name, file.stat().st_mtime_ns) for file in files]
    return hashlib.sha256(repr((changes, socket.gethostname())).encode()).hexdigest().encode()


def is_prepared() -> bool:
    stamp = VENV / "prepared"
    return stamp.exists() and stamp.read_bytes() == kernels_state()


def note_prepared() -> None:
    with suppress(OSError):  # It is then only done again.
        (VENV / "prepared").write_bytes(kernels_state())


def ensure_prepared() -> None:
    """Compile the kernels. Should that fail, each is still compiled at its first use."""
    if not is_prepared():
        say("Preparing the diagnosis methods for this computer.")
        if succeeds(*PREPARE):
            note_prepared()


@contextmanager
def preparing_meanwhile() -> Iterator[None]:
    """Compile on what time the program leaves. If it ends first, the next start goes on."""
    if is_prepared():
        yield
        return
    quiet = subprocess.DEVNULL
    idle = getattr(subprocess, "IDLE_PRIORITY_CLASS", 0)
    compiler = subprocess.Popen(
        PREPARE, stdin=quiet, stdout=quiet, stderr=quiet, creationflags=idle
    )
    if sys.platform != "win32":
        with suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, compiler.pid, 19)
    try:
        yield
    finally:
        compiler.kill()  # Its helpers end with it, and each kernel is stored whole or not at all.
        if compiler.wait() == 0:
            note_prepared()


def check_packed_copy() -> None:
    note = WHEELS / "platform.txt"
    if not note.exists():
        sys.exit("This copy is incomplete. Pack it again, and copy the whole folder.")
    if (packed_for := note.read_text("utf-8")) != PLATFORM:
        sys.exit(
            f"This copy was packed for {packed_for}, but this is {PLATFORM}. "
            "Install that Python, or pack again on a computer like this one."
        )


def pack(folder: Path) -> int:
    """Copy the program, and every package that it needs, into a new folder."""
    folder = folder.resolve()
    if folder.is_relative_to(ROOT):
        sys.exit(f"Name a folder outside {ROOT}, such as one on a USB stick.")
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        sys.exit(f"{folder} is in use. Name a new folder.")
    ensure_venv()
    say(f"Packing for {PLATFORM}. This needs the internet, and takes a few minutes.")
    wheels = folder / WHEELS.name
    # Downloading comes first, so that a failure leaves the folder free for another try.
    with tempfile.TemporaryDirectory() as fetched:
        order = ["--only-binary", ":all:", "-c", CONSTRAINTS, "-d", fetched, PACKED, "setuptools"]
        if not succeeds(PYTHON, "-m", "pip", "download", "-q", *order):
            sys.exit("Downloading failed; the cause is above. Check the connection and retry.")
        copy_files(Path(fetched), wheels)
    copy_program(folder)
    (wheels / "platform.txt").write_text(PLATFORM, "utf-8")  # Last: it marks the copy as whole.
    say(f"Copy {folder} to the other computer, and there run: python bootstrap.py shortcut")
    return 0


def copy_program(folder: Path) -> None:
    """Only what is named, since users may keep their recordings beside the program."""
    files = "bootstrap.py", "main.py", "pyproject.toml", ".python-version", "LICENSE"
    for name in (*files, "README.md", "CHANGELOG.md"):
        shutil.copyfile(ROOT / name, folder / name)
    for part in [ROOT / "docs", *packages()]:
        copy_files(part, folder / part.name)


def copy_files(source: Path, target: Path) -> None:
    """Unlike `copytree`, it sets no permissions, which a USB stick may refuse."""
    for file in source.rglob("*"):
        if file.is_file() and "__pycache__" not in file.parts:
            copy = target / file.relative_to(source)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)


def make_windows_shortcuts() -> None:
    values = {
        "LINK_TARGET": str(SCRIPTS / "pythonw.exe"),  # This one opens no console.
        "LINK_ARGUMENTS": f'"{ROOT / "main.py"}"',
        "LINK_FOLDER": str(ROOT),
        "LINK_ICON": f"{ROOT / 'resources' / 'rigwatch.ico'},0",
    }
    command = ["powershell", "-NoProfile", "-NonInteractive", "-Command", MAKE_LINKS]
    if subprocess.call(command, env=os.environ | values):
        sys.exit(f"Make the shortcut by hand: {values['LINK_TARGET']} {values['LINK_ARGUMENTS']}")


def desktop_entry() -> str:
    def quoted(path: Path) -> str:
        """The format escapes twice: once for the command, and once for the file."""
        text = "".join("\\" + c if c in '"`$\\' else c for c in str(path))
        return '"' + text.replace("\\", "\\\\").replace("%", "%%") + '"'

    return (
        "[Desktop Entry]\nType=Application\nName=Rigwatch\n"
        "Comment=Stream, record, label and diagnose\n"
        f"Exec={quoted(PYTHON)} {quoted(ROOT / 'main.py')}\n"
        f"Icon={ROOT / 'resources' / 'rigwatch.svg'}\n"
        "Terminal=false\nCategories=Science;Engineering;\nStartupWMClass=Rigwatch\n"
    )


def make_linux_shortcuts() -> None:
    menu = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share") / "applications"
    menu.mkdir(parents=True, exist_ok=True)
    desktop = Path.home() / "Desktop"
    if shutil.which("xdg-user-dir"):  # Its name follows the user's language.
        desktop = Path(os.fsdecode(subprocess.check_output(["xdg-user-dir", "DESKTOP"]).strip()))
    for folder in (menu, desktop):
        if folder.is_dir() and folder != Path.home():
            (file := folder / "rigwatch.desktop").write_text(desktop_entry(), "utf-8")
            file.chmod(0o755)


def shortcut() -> int:
    makers = {"win32": make_windows_shortcuts, "linux": make_linux_shortcuts}
    if sys.platform not in makers:
        sys.exit("Shortcuts are made on Windows and Linux only. Use: python bootstrap.py run")
    makers[sys.platform]()
    say("Rigwatch now has a shortcut. If you move this folder, make the shortcut again.")
    return 0


def test(pytest_arguments: list[str]) -> int:
    linters: list[list[object]] = [
        [PYTHON, "-m", "ruff", "check", "."],
        [PYTHON, "-m", "ruff", "format", "--check", "."],
        [PYTHON, "-m", "mypy"],
        [SCRIPTS / "lint-imports"],
    ]
    pytest = [str(PYTHON), "-m", "pytest", "-n", TEST_CORES, *pytest_arguments]

    def lint(command: list[object]) -> subprocess.CompletedProcess[bytes]:
        words = [str(part) for part in command]
        return subprocess.run(words, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        os.environ["RIGWATCH_HOME"] = home  # Tests stay out of the user's own log and data.
        if sys.platform == "win32":  # Offscreen, Qt finds no fonts by itself.
            os.environ["QT_QPA_FONTDIR"] = str(Path(os.environ["WINDIR"]) / "Fonts")
        ensure_prepared()
        with ThreadPoolExecutor(1) as pool:  # The linters fill the moments in which tests wait.
            linting = pool.map(lint, linters)
            code = subprocess.call(pytest, cwd=ROOT)
            linted = list(linting)
    sys.stdout.buffer.write(b"".join(done.stdout for done in linted))
    return int(any([code, *(done.returncode for done in linted)]))


def run(arguments: list[str]) -> int:
    program = subprocess.Popen([str(PYTHON), str(ROOT / "main.py"), *arguments])
    with preparing_meanwhile():
        return wait_for(program)


def wait_for(program: subprocess.Popen[bytes]) -> int:
    while True:
        try:
            return program.wait()
        except KeyboardInterrupt:  # The program hears it too, and needs time to close its run.
            continue


def main() -> int:
    action, *arguments = sys.argv[1:] or ["run"]
    counted = (("pack", 1), ("shortcut", 0))
    if action not in ("run", "test") and (action, len(arguments)) not in counted:
        sys.exit(__doc__)
    if f"{sys.version_info.major}.{sys.version_info.minor}" != NEEDED_PYTHON:
        return wait_for(subprocess.Popen([*needed_python(), __file__, *sys.argv[1:]]))
    if sys.maxsize < 2**32:
        sys.exit("Rigwatch needs a 64-bit Python: https://www.python.org/downloads/")
    try:
        if action == "pack":
            return pack(Path(arguments[0]))
        ensure_system_packages()
        ensure_fonts(for_tests=action == "test")
        ensure_environment(for_tests=action == "test")
        if action == "test":
            ensure_pdf_reader()
        if action == "shortcut":
            ensure_prepared()
            return shortcut()
    except OSError as error:
        sys.exit(f"That failed: {error}")
    return test(arguments) if action == "test" else run(arguments)


if __name__ == "__main__":
    sys.exit(main())
