"""`stress-sim` recorded in the real window, beside a model that is trained over and over."""

import shutil

import psutil
from live import soak
from PySide6.QtWidgets import QApplication

from acquisition.sessions.session import Session
from gui.theme import theme

from .trial import Trial, require, wait_for
from .truth import runs_in

_BYTES_PER_S = 6.8e6
_MOST_GROWTH_MB = 50


def run(trial: Trial) -> None:
    seconds = 60 * trial.options.minutes
    if shutil.disk_usage(trial.folder).free < _BYTES_PER_S * seconds + 1e9:
        trial.figures["skipped"] = "the temporary folder has too little room"
        return
    _app = QApplication.instance() or QApplication([])
    theme.apply("dark")
    trial.figures = figures = soak(trial.folder, seconds)
    with trial.case("samples"):
        session = Session(runs_in(trial.folder / "runs")[0])
        require(figures["lost_samples"] == 0, f"{figures['lost_samples']} are lost or wrong")
        require(not session.recovered and not session.metadata.gaps, "the run is not whole")
    with trial.case("memory"):
        growth_mb = figures["last_quarter_mb"] - figures["second_quarter_mb"]
        require(growth_mb <= _MOST_GROWTH_MB, f"it grew by {growth_mb} MB")
    with trial.case("processes"):
        wait_for(lambda: not _children(), "the recorder and the worker to end", 30)


def _children() -> list[psutil.Process]:
    """Python's own resource tracker lives as long as this process does."""
    children = psutil.Process().children(recursive=True)
    return [c for c in children if c.status() != "zombie" and "tracker" not in str(c.cmdline())]
