"""Files that were cut, filled with zeros or changed, as a power cut or a bad copy leaves them."""

import random
import shutil
from contextlib import suppress
from itertools import product
from pathlib import Path

from PySide6.QtWidgets import QApplication

from acquisition.sessions.library import read_entry
from acquisition.sessions.overview import Overview
from acquisition.sessions.session import Session, sample_files
from acquisition.sessions.survey import survey
from acquisition.sources.simulators.stress import RATE_HZ
from analysis.actions import diagnose
from gui.plots.recording_chart import RecordingChart
from resources.messages import UserError

from .samples import lessons, trained_model
from .trial import Trial, require, wait_for
from .truth import prove_trace, proven_samples, stored_session

_KINDS = ["cut", "emptied", "end zeroed", "page zeroed", "all zeroed", "bit flipped", "deleted"]
_SECONDS, _COUNT = 2, 2 * RATE_HZ  # Long enough to have an overview on disk.
_REPEATS = {"samples-0001.tdms": 2, "samples-0002.tdms": 2, "session.json": 2, "overview.cache": 2}
_PAGE_BYTES = 4096


def run(trial: Trial) -> None:
    _app = QApplication.instance() or QApplication([])
    chart = RecordingChart({})
    chart.resize(1200, 700)
    chart.show()
    sound = stored_session(trial.folder / "sound", _SECONDS)
    for kind, (name, repeats) in product(_KINDS, _REPEATS.items()):
        for repeat in range(repeats):
            copy = Path(shutil.copytree(sound, trial.folder / f"{kind} {name} {repeat}"))
            with trial.case(copy.name):
                harm(copy / name, kind, trial.random(copy.name))
                _prove(copy, _spared_samples(sound, copy), chart)
            shutil.rmtree(copy)
    with trial.case("the overview of another run of the same length"):
        other = stored_session(trial.folder / "other", _SECONDS, first=_COUNT)
        shutil.copy(other / "overview.cache", sound)
        _prove(sound, _COUNT, chart)
    chart.let_go()
    chart.close()

    model, run = trained_model(trial.folder), lessons(trial.folder)[:1]
    verdicts = diagnose(model, run, review=False)
    for kind, repeat in product(_KINDS, range(5)):
        with trial.case(f"model {kind} {repeat}"), suppress(UserError):
            copy = Path(shutil.copy(model, trial.folder / "harmed.rigmodel"))
            harm(copy, kind, trial.random(kind, repeat))
            require(diagnose(copy, run, review=False) == verdicts, "its verdicts have changed")


def harm(file: Path, kind: str, rng: random.Random) -> None:
    content = bytearray(file.read_bytes())
    at = 0 if kind in ("emptied", "all zeroed") else rng.randrange(len(content))
    if kind in ("cut", "emptied"):
        del content[at:]
    elif kind == "bit flipped":
        content[at] ^= 1 << rng.randrange(8)
    else:
        end = at + _PAGE_BYTES if kind == "page zeroed" else len(content)
        content[at:end] = bytes(len(content[at:end]))
    file.write_bytes(content)
    if kind == "deleted":
        file.unlink()


def _spared_samples(sound: Path, harmed: Path) -> int:
    """Those in segments of which no byte has changed. None of them may be lost."""
    before = {file.name: file.read_bytes() for file in sample_files(sound)}
    after = {file.name: file.read_bytes() for file in sample_files(harmed)}
    count = 0
    for segment in Session(sound).segments:
        name, place = segment.file.name, slice(segment.offset, segment.offset + segment.size)
        count += int(segment.places[0][1]) * (after.get(name, b"")[place] == before[name][place])
    return count


def _prove(folder: Path, spared: int, chart: RecordingChart) -> None:
    is_whole = spared == _COUNT
    require(read_entry(folder).metadata, "it is not listed")
    chart.open(folder)
    wait_for(lambda: QApplication.processEvents() or chart.traces, "Review's first view", 30)
    assert chart.traces is not None
    view = chart.view
    prove_trace(
        chart.traces.trace(0, view.start_s, view.end_s, chart.column_s), 0, _COUNT, is_whole
    )
    chart.grab()
    chart.let_go()
    for width_s in (0.05, 0.001):  # From the overview's file, and from the samples.
        detail = Overview(Session(folder)).detail(width_s, 0, _SECONDS)
        prove_trace(detail.traces[0], 0, _COUNT, is_whole)
    session = Session(folder)
    count = proven_samples(session, first=0)
    require(count == spared, f"{count} samples are left of the {spared} that were not touched")
    require(is_whole or session.recovered, "it does not say that samples are lost")
    require(survey(session).channels[0].samples == spared, "info counts other samples")
