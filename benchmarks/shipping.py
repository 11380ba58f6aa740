"""Install the last commit in each way that it is shipped, and use it outside the checkout.

python benchmarks/shipping.py

A packed copy is installed with no package index. Then, in the same environment and with the source
deleted, come a wheel, a git URL, and that installation made unwritable. Each must open the window
with no console, train, diagnose and report. It takes some minutes and about 3 GB in the temporary
folder; much more on Linux where pip fetches torch with CUDA.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PACKAGES = [file.parent.name for file in ROOT.glob("*/__init__.py")]
SCRIPTS = "Scripts" if sys.platform == "win32" else "bin"
PATIENCE_S = 180


def call(*command: object, **options) -> str:
    done = subprocess.run([str(part) for part in command], capture_output=True, **options)
    if done.returncode:
        sys.exit(f"{command} failed:\n{(done.stdout + done.stderr).decode(errors='replace')}")
    return done.stdout.decode()


def close_streams() -> None:
    """Python then starts as pythonw does, with None for each of them."""
    os.closerange(0, 3)


def open_window(rigwatch: Path, home: Path) -> None:
    log = home / "Logs" / "rigwatch.log"
    window = subprocess.Popen([rigwatch], preexec_fn=None if os.name == "nt" else close_streams)
    deadline, text = time.monotonic() + PATIENCE_S, ""
    try:
        while not ("Opened the window" in text and " is live" in text):
            if window.poll() is not None or time.monotonic() > deadline:
                sys.exit(f"The window did not come alive:\n{text}")
            time.sleep(0.2)
            text = log.read_text("utf-8") if log.exists() else ""
    finally:
        window.terminate()
        window.wait()
    if "Traceback" in (text := log.read_text("utf-8")) or "Banner" in text:
        sys.exit(f"The window complained:\n{text}")


def use(venv: Path, home: Path) -> str:
    """Do what an operator would, and give the verdict."""
    os.environ["RIGWATCH_HOME"] = str(home)
    rigwatch, library, model = venv / SCRIPTS / "rigwatch", home / "Sessions", home / "model"
    open_window(rigwatch, home)
    made = call(rigwatch, "simulate", "combine-sim", "--out", library, "--seed", 3, "--json")
    session = json.loads(made)["sessions"][0]
    call(rigwatch, "train", "temporal-rules", library, "--out", model)
    [diagnosis] = json.loads(call(rigwatch, "diagnose", model, session, "--json"))
    labels = json.loads(call(rigwatch, "info", session, "--json"))["labels"]
    if diagnosis["verdict"] not in {label["label"] for label in labels}:
        sys.exit(f"The verdict {diagnosis['verdict']} is none of the session's labels.")
    call(rigwatch, "report", session, "--out", home / "report.html")
    return diagnosis["verdict"]


def installed_at(python: Path, tracked: list[str]) -> Path:
    code = "import resources; print(resources.__path__[0])"
    site = Path(call(python, "-c", code).strip()).parent
    if missing := [name for name in tracked if not (site / name).is_file()]:
        sys.exit(f"Not installed: {missing}")
    return site


def forbid_caches(site: Path) -> None:
    """A file in the cache folder's place stops even an administrator, as permissions do not."""
    for file in [file for name in PACKAGES for file in (site / name).rglob("__init__.py")]:
        shutil.rmtree(cache := file.with_name("__pycache__"), ignore_errors=True)
        cache.touch()


def ship(scratch: Path) -> dict[str, object]:
    clone, stick, laptop = scratch / "clone", scratch / "stick", scratch / "field laptop"
    venv, wheels = laptop / ".venv", laptop / "wheels"
    python = venv / SCRIPTS / "python"
    figures: dict[str, object] = {}

    def check(way: str) -> None:
        figures[way] = use(venv, scratch / f"home-{way}")
        print(f"{way}: the window is live, and the verdict is {figures[way]}", flush=True)

    call("git", "clone", "-q", ROOT, clone)
    tracked = call("git", "ls-files", "main.py", *PACKAGES, cwd=clone).splitlines()
    call(sys.executable, clone / "bootstrap.py", "pack", stick)
    figures["packed_mb"] = round(sum(file.stat().st_size for file in stick.rglob("*")) / 1e6)
    stick.rename(laptop)
    # From here on pip knows of nothing but the packed wheels.
    for name in [name for name in os.environ if name.startswith("PIP_")]:
        del os.environ[name]
    os.environ.update(PIP_CONFIG_FILE=os.devnull, PIP_NO_INDEX="1", PIP_COMPILE="0")
    call(sys.executable, laptop / "bootstrap.py", "run", "--version")
    installed_at(python, tracked)
    check("offline")

    pip, packed = (python, "-m", "pip"), ("--find-links", wheels)
    call(*pip, "uninstall", "-y", "rigwatch")
    (laptop / "main.py").unlink()
    for name in PACKAGES:
        shutil.rmtree(laptop / name)
    call(*pip, "wheel", *packed, "--no-deps", "-w", scratch / "dist", clone)
    [wheel] = (scratch / "dist").iterdir()
    figures["wheel_kb"] = round(wheel.stat().st_size / 1e3)
    for way, source in (("wheel", wheel), ("git_url", f"git+{clone.as_uri()}")):
        call(*pip, "uninstall", "-y", "rigwatch")
        call(*pip, "install", *packed, source)
        site = installed_at(python, tracked)
        check(way)

    forbid_caches(site)
    os.environ["XDG_CACHE_HOME"] = str(scratch / "cache")
    check("read_only")
    if sys.platform == "linux" and not any((scratch / "cache").rglob("*.nbi")):
        sys.exit("No compiled code was kept in the user's cache.")
    return figures | {"files": len(tracked)}


def main() -> None:
    for name in ("PYTHONPATH", "NUMBA_CACHE_DIR"):
        os.environ.pop(name, None)
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        os.chdir(scratch)
        figures = ship(Path(scratch))
        os.chdir(ROOT)
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
