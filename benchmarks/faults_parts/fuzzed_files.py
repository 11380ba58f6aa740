"""Files that Rigwatch reads. What opens is also put to use, since that is where it may fail."""

import random
import shutil
from collections.abc import Callable
from pathlib import Path

import numpy as np

from acquisition.campaigns.plan import load_plan, make_plan, planned_runs
from acquisition.campaigns.run_list import tick_off
from acquisition.formats import open_recording
from acquisition.formats.manifest import is_manifest, read_manifest
from acquisition.formats.options import NO_OPTIONS
from acquisition.recording.feed import Feed
from acquisition.sessions.description import LATER_COPY_NAME, save_metadata
from acquisition.sessions.library import read_entry
from acquisition.sessions.metadata import Correction, Label, Marker
from acquisition.sessions.overview import Overview
from acquisition.sessions.search import search
from acquisition.sessions.session import Session, load_metadata
from acquisition.sessions.survey import survey
from analysis.actions import diagnose
from analysis.model_store import load_model
from analysis.quality.columns import read_columns
from analysis.quality.mining import mine
from analysis.quality.reading import open_table
from analysis.quality.settings import MiningSettings
from analysis.review.queue import name_state
from analysis.review.store import read_review
from configs.rig import load_rig, rig_text, shipped_rigs
from configs.trial_schemes import load_scheme, read_scheme, scheme_text, shipped_schemes

from .fuzzed_text import Attempt, nmea_bodies, nmea_line
from .mutations import mutated, mutated_json, mutated_toml
from .samples import hum, trained_model
from .trial import require
from .truth import prove_trace, proven_samples, stored_session

_ROWS = range(40)
_TABLES = [
    "time,torque (N·m),state\n" + "".join(f"{n / 10},{n * 1.5},ok\n" for n in _ROWS),
    "Trial 7\n\nZeit;Moment\ns;N·m\n" + "".join(f"{n},5;{n},25\n" for n in _ROWS),
    "date\ttime\tspeed\n" + "".join(f"2024-03-23\t12:35:{n:02}\t{n}\n" for n in _ROWS),
    '"time","a"\n' + "".join(f'"2024-03-23T12:35:{n:02}.5+08:00","{n}"\n' for n in _ROWS),
    "LabVIEW Measurement\t\nSeparator\tTab\nDecimal_Separator\t.\nMulti_Headings\tNo\n"
    "X_Columns\tOne\nDate\t2024/03/23\nTime\t12:35:00\n***End_of_Header***\t\n\t\nChannels\t1\t\n"
    "Samples\t40\t\nX0\t0\t\nDelta_X\t0.1\t\n***End_of_Header***\t\t\nX_Value\tVolts\tComment\n"
    + "".join(f"{n / 10}\t{n}\n" for n in _ROWS),
]
_PARTS = "gap,line,result\n" + "".join(
    f"{n / 2},L{n % 3},{'ok' if n < 30 else 'bad'}\n" for n in _ROWS
)
_LIMITS = """format_version = 1
[[columns]]
name = "gap"
role = "condition"
limits = { failed_low = 1, low = 4, high = 12, failed_high = 15 }
[[columns]]
name = "result"
role = "outcome"
"""
_MUTATORS = {".json": mutated_json, ".toml": mutated_toml}


def _of_file(file: Path, samples: list[bytes], use: Callable[[Path], object]) -> Attempt:
    for sample in samples:  # A sample that is itself refused would test nothing.
        file.write_bytes(sample)
        use(file)

    def attempt(rng: random.Random) -> None:
        file.write_bytes(_MUTATORS.get(file.suffix, mutated)(rng.choice(samples), rng))
        use(file)

    return attempt


def _rig(folder: Path) -> Attempt:
    def use(file: Path) -> None:
        rig_text(Feed(load_rig(file)).opened.rig)  # It builds the sources, and opens none.

    rigs = [file.read_bytes() for name, file in shipped_rigs().items() if name != "stress-sim"]
    return _of_file(folder / "rig.toml", rigs, use)


def _scheme(folder: Path) -> Attempt:
    def use(file: Path) -> None:
        scheme = read_scheme(file)
        scheme_text(scheme)
        subject = {key: scheme.levels[0] if key == scheme.level_tag else "1" for key in scheme.asks}
        planned_runs(make_plan("Trial", scheme, [subject], 1))

    schemes = [file.read_bytes() for file in shipped_schemes().values()]
    return _of_file(folder / "scheme.toml", schemes, use)


def _run_list(folder: Path) -> Attempt:
    def use(file: Path) -> None:
        plan = load_plan(file)
        tick_off(plan, planned_runs(plan), [], is_rehearsal=False)

    plans = []
    for scheme in map(load_scheme, shipped_schemes()):
        subject = {key: scheme.levels[0] if key == scheme.level_tag else "1" for key in scheme.asks}
        plans.append(make_plan("Trial", scheme, [subject], 2).model_dump_json().encode())
    return _of_file(folder / "a.campaign.json", plans, use)


def _manifest(folder: Path) -> Attempt:
    def use(file: Path) -> None:
        is_manifest(file)
        require(all(item.path.is_file() for item in read_manifest(file, NO_OPTIONS)), "no file")

    (folder / "a.csv").write_text(_TABLES[0], "utf-8")
    text = b"file,channels,rate_hz,start_s,end_s,fault\n" + b'a.csv,"a;b",10,0.5,2,inner\n' * 3
    return _of_file(folder / "list.csv", [text], use)


def _read_whole(file: Path) -> None:
    recording = open_recording(file)
    survey(recording)
    for block in recording.blocks():
        times_s = recording.metadata.streams[block.stream].times_of(block)
        require(np.isfinite(times_s).all() and (np.diff(times_s) >= 0).all(), "impossible times")


def _table(folder: Path) -> Attempt:
    return _of_file(folder / "a.csv", [table.encode() for table in _TABLES], _read_whole)


def _nmea_log(folder: Path) -> Attempt:
    return _of_file(folder / "a.nmea", [b"\r\n".join(map(nmea_line, nmea_bodies(9)))], _read_whole)


def _parts_table(folder: Path) -> Attempt:
    return _of_file(folder / "parts.csv", [_PARTS.encode()], open_table)


def _limits(folder: Path) -> Attempt:
    (folder / "parts.csv").write_text(_PARTS)
    table, settings = open_table(folder / "parts.csv"), MiningSettings()
    file = folder / "limits.toml"
    return _of_file(file, [_LIMITS.encode()], lambda _: mine(table, settings, read_columns(file)))


def _segments(folder: Path) -> Attempt:
    def use(file: Path) -> None:
        session = Session(file.parent)
        count = proven_samples(session, first=0)
        require(count == 16 or session.recovered, "it does not say that samples are lost")
        prove_trace(Overview(Session(file.parent)).traces[0], 0, 16, count == 16)

    file = stored_session(folder / "run", 16 / 51_200, step=4) / "samples-0001.tdms"
    return _of_file(file, [file.read_bytes()], use)


def _description(folder: Path) -> Attempt:
    run = hum(folder, "sound", 50, 0)
    data, due = load_metadata(run), Session(run).read(0)
    data.labels = [Label(label="sound", start_s=0, end_s=2)]
    data.markers = [Marker(time_s=1, text="x")]
    data.corrections = [Correction(channel=data.channels[0].name)]
    save_metadata(run, data)

    def use(_file: Path) -> None:
        (run / LATER_COPY_NAME).unlink(missing_ok=True)  # It holds the last case's edit.
        entry = read_entry(run)
        search([entry], "sound")
        session = Session(run)
        session.metadata.stored_at.timestamp()  # The session list is sorted by it.
        found, stream = session.read(0, end_s=5), session.metadata.streams[0]
        values = due.values
        for edited in {*session.metadata.corrections} - {*data.corrections}:
            # A valid edit is followed, but never without a word.
            require(any("corrections" in note for note in session.metadata.notes), "a silent edit")
            if edited.channel == data.channels[0].name:
                values = (values * edited.scale + edited.offset).astype(found.values.dtype)
        require(np.array_equal(found.values[:, : len(due)], values), "wrong values")
        require(np.allclose(stream.times_of(due), data.streams[0].times_of(due)), "wrong times")
        Overview(session)
        survey(session)

    return _of_file(run / "session.json", [(run / "session.json").read_bytes()], use)


def _model(folder: Path) -> Attempt:
    def use(file: Path) -> None:
        card, model = load_model(file)
        arrays, due = model.state().arrays, sound.state().arrays
        is_same = arrays.keys() == due.keys() and all(
            np.array_equal(arrays[k], due[k]) for k in due
        )
        require(card == sound_card and is_same, "another model has been read")

    sound_card, sound = load_model(trained_model(folder))
    return _of_file(folder / "harmed.rigmodel", [trained_model(folder).read_bytes()], use)


def _review_queue(folder: Path) -> Attempt:
    def use(_file: Path) -> None:
        review = read_review(model)
        require(review.in_use and review.states is not None, "no version is in use")
        name_state(model, [item.number for item in review.of("waiting")[:1]], "cracked")

    model = Path(shutil.copy(trained_model(folder), folder / "a.rigmodel"))
    diagnose(model, [hum(folder / "new", "other", 600, 0)])
    [file] = folder.glob("a.review/*.json")
    return _of_file(file, [file.read_bytes()], use)


READERS: dict[str, Callable[[Path], Attempt]] = {
    "rig file": _rig,
    "trial scheme": _scheme,
    "run list": _run_list,
    "manifest": _manifest,
    "table of samples": _table,
    "NMEA log": _nmea_log,
    "table of parts": _parts_table,
    "limits file": _limits,
    "segments": _segments,
    "session.json": _description,
    "model file": _model,
    "review queue": _review_queue,
}
