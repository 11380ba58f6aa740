"""A disk that fills up, is read-only, or is pulled out: a tmpfs in the campaign's own folder."""

import os
import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from acquisition.formats.export.exporting import export_session
from acquisition.formats.importing import import_files
from acquisition.sessions.library import edit_session, list_sessions
from acquisition.sessions.session import Session
from analysis.actions import diagnose, train
from analysis.model_store import load_model

from .processes import MAIN, Started, started
from .samples import lessons, trained_model
from .trial import MOST_LOSS_S, Trial, refusal, require, wait_for
from .truth import lost_s, runs_in, stored_session, stress_rig, unbroken_s


def run(trial: Trial) -> None:
    try:
        with _disk(trial.folder / "probe", 1):
            pass
    except OSError, subprocess.CalledProcessError:
        trial.figures["skipped"] = "a tmpfs cannot be mounted here"
        return
    for fault, size_mb in (
        (_filled_by_the_run, 24),
        (_filled_by_another_program, 200),
        (_full_already, 20),
        (_read_only, 40),
        (_pulled_out, 200),
    ):
        name = fault.__name__.strip("_").replace("_", " ")
        with trial.case(name), _disk(trial.folder / name, size_mb) as disk:
            fault(trial, disk)


@contextmanager
def _disk(folder: Path, size_mb: int) -> Iterator[Path]:
    with _mounted(folder, "-t", "tmpfs", "-o", f"size={size_mb}m", "tmpfs"):
        yield folder


@contextmanager
def _mounted(folder: Path, *how: str | Path) -> Iterator[None]:
    folder.mkdir()
    subprocess.run(["mount", *how, folder], check=True, capture_output=True)
    try:
        yield
    finally:
        _unmount(folder)


def _unmount(folder: Path) -> None:
    subprocess.run(["umount", "--lazy", folder], capture_output=True)


def _fill(disk: Path) -> None:
    with (disk / "ballast").open("wb", buffering=0) as file, suppress(OSError):
        while True:
            file.write(bytes(1 << 20))


@contextmanager
def _recording(trial: Trial, disk: Path) -> Iterator[Started]:
    rig = stress_rig(trial.folder)
    with started(MAIN, "record", "--rig", rig, "--out", disk / "runs") as recorder:
        yield recorder


def _let_it_record(trial: Trial, disk: Path) -> None:
    wait_for(lambda: runs_in(disk / "runs"), "the run")
    time.sleep(trial.random(disk.name).uniform(1.5, 2.5))


def _stops_saying(recorder: Started, *words: str) -> None:
    require(recorder.ends() == 1, "the recorder did not report a failure")
    require(any(word in recorder.said() for word in words), f"it said: {recorder.said()[-200:]}")


def _note_loss(trial: Trial, disk: Path, struck_at: float) -> None:
    [folder] = runs_in(disk / "runs")
    loss_s = round(max(lost_s(folder, struck_at), 0), 3)
    trial.figures["worst_loss_s"] = max(trial.figures.get("worst_loss_s", 0), loss_s)
    require(loss_s <= MOST_LOSS_S, f"{loss_s} s were lost")


def _filled_by_the_run(trial: Trial, disk: Path) -> None:
    with _recording(trial, disk) as recorder:
        _stops_saying(recorder, "disk is full", "No space left")
    [folder] = runs_in(disk / "runs")
    require(unbroken_s(folder) > 2.5, "much of the disk was not used")


def _filled_by_another_program(trial: Trial, disk: Path) -> None:
    with _recording(trial, disk) as recorder:
        _let_it_record(trial, disk)
        struck_at = time.time()
        _fill(disk)
        _stops_saying(recorder, "disk is full", "No space left")
    _note_loss(trial, disk, struck_at)


def _pulled_out(trial: Trial, disk: Path) -> None:
    plugged_in_again = trial.folder / "plugged in again"
    with _mounted(plugged_in_again, "--bind", disk), _recording(trial, disk) as recorder:
        _let_it_record(trial, disk)
        struck_at = time.time()
        _unmount(disk)
        _stops_saying(recorder, "writing failed")
        require(not any(disk.iterdir()), "it wrote on where the disk had been")
        _note_loss(trial, plugged_in_again, struck_at)


def _full_already(trial: Trial, disk: Path) -> None:
    _prove_harmless(trial, disk, partial(_fill, disk), "No space left")


def _read_only(trial: Trial, disk: Path) -> None:
    protect = partial(subprocess.run, ["mount", "-o", "remount,ro", disk], check=True)
    _prove_harmless(trial, disk, protect, "Read-only")


def _prove_harmless(trial: Trial, disk: Path, strike: partial, cause: str) -> None:
    """All reading still works; all writing is refused, and leaves the disk as it was."""
    session, table = stored_session(disk / "runs" / "earlier", 2), disk / "earlier.csv"
    (session / "overview.cache").unlink()
    (session / "recording.lock").touch()
    model = Path(shutil.copy(trained_model(trial.folder), disk))
    table.write_text("time,torque\n0,1\n1,2\n")
    strike()
    before = _contents(disk)
    with _recording(trial, disk) as recorder:
        _stops_saying(recorder, cause)
    refusal(lambda: edit_session(session, tags={"plot": "8"}), OSError)
    refusal(lambda: export_session(session, table), OSError)
    refusal(lambda: train("open-set", lessons(trial.folder), model, "fault"), OSError)
    require(import_files([table], disk / "runs").failures, "the import did not fail")
    require(unbroken_s(session) == 2 and Session(session).metadata.tags == {"plot": "7"}, "harmed")
    require([entry.path for entry in list_sessions(disk / "runs")] == [session], "a false entry")
    load_model(model)
    require(diagnose(model, lessons(trial.folder)[:1])[0].best == "sound", "a wrong verdict")
    after = _contents(disk)
    require(after == before, f"the disk has changed: {sorted(after ^ before)}")


def _contents(disk: Path) -> set[tuple[str, int]]:
    files = (file for file in disk.rglob("*") if file.is_file() and file.suffix != ".lock")
    return {(os.fspath(file.relative_to(disk)), file.stat().st_size) for file in files}
