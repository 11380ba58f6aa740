"""A receiver's log as a recording: one sample for each fix, at the time that it states."""

import math
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from acquisition.formats.assembly import assemble
from acquisition.formats.nmea.calendar import seconds_after
from acquisition.formats.nmea.fixes import TIME_OF_DAY, UNITS, FixAssembler
from acquisition.formats.nmea.sentences import BadSentence, Sentence, read_sentence
from acquisition.formats.opened import OpenedFile, Signals
from acquisition.formats.options import ImportOptions
from acquisition.formats.samples import Spool, Tape
from acquisition.formats.timing import Times, clock_from_rate, signals_at
from acquisition.sessions.streams import Channel
from resources.messages import UserError, _
from resources.progress import Progress

_BATCH_CHARS = 1 << 18
_TAIL_BYTES = 8192
_QUANTITIES = [quantity for quantity in UNITS if quantity != "utc"]


def read_nmea(path: Path, options: ImportOptions, progress: Progress) -> OpenedFile:
    fixes, tape = FixAssembler([TIME_OF_DAY, "utc", *_QUANTITIES], 1.0), Tape(Spool())
    done, rejected, size = 0, 0, path.stat().st_size
    kinds: set[str] = set()
    with path.open(encoding="latin-1") as file:
        file.seek(max(size - _TAIL_BYTES, 0))
        if ending := _read_lines(file.readlines())[0]:
            fixes.vtg_order.ends_with(ending[-1])
        file.seek(0)
        while lines := file.readlines(_BATCH_CHARS):
            done += sum(map(len, lines))
            progress(done / size, _("Reading {file}").format(file=path.name))
            sentences, damaged = _read_lines(lines)
            rejected += damaged
            kinds.update(sentence.kind for sentence in sentences)
            fixes.add(sentences, 0.0)
            for block in fixes.take(0.0):
                tape.append(block.values)
    for block in fixes.take(math.inf):
        tape.append(block.values)
    if not tape.count:
        problem = _("{file} holds no intact RMC, GGA or VTG sentence.")
        raise UserError(problem.format(file=path.name))
    text = _("Lines that are not intact NMEA sentences were left out: {count}.")
    notes = [text.format(count=rejected)] if rejected else []
    if kinds >= {"GGA", "VTG"} and not fixes.vtg_order.is_known:
        notes.append(
            _(
                "The log does not show which fix a VTG speed belongs to. Each was given to the fix "
                "before it, as most receivers intend, and may be one fix early."
            )
        )
    samples = tape.samples()
    kept = [
        row for row in range(2, len(samples.rows)) if np.isfinite(samples.pick([row]).read()).any()
    ]
    channels = [
        Channel(name=_QUANTITIES[row - 2], unit=UNITS[_QUANTITIES[row - 2]]) for row in kept
    ]
    if kinds == {"VTG"} and kept:
        clock = clock_from_rate(None, options.rate_hz, path, notes)
        groups = [Signals(channels, samples.pick(kept), clock)]
    else:
        of_day_s, utc_s, speeds = samples.pick([0, 1, 2 + _QUANTITIES.index("speed")]).read()
        times = _times(of_day_s, utc_s)
        _place_between(times.values, np.flatnonzero(np.isnan(of_day_s) & np.isfinite(speeds)))
        groups = signals_at(times, channels, samples.pick(kept), options.rate_hz, path.name, notes)
    return assemble(path, groups, options.channels, notes)


def _read_lines(lines: list[str]) -> tuple[list[Sentence], int]:
    """Their sentences, and how many lines hold none that is intact."""
    sentences, rejected = [], 0
    for line in filter(None, (line.replace("\0", "").strip() for line in lines)):
        try:
            sentences.append(read_sentence(line.encode("latin-1")))
        except BadSentence:
            rejected += 1
    return list(filter(None, sentences)), rejected


def _place_between(seconds: np.ndarray, rows: np.ndarray) -> None:
    """Space `rows`, which are VTGs with no fix of their own, evenly among those with a time."""
    timed = np.flatnonzero(np.isfinite(seconds))
    if len(timed) < 2 or not len(rows):
        return
    steps_s = np.diff(seconds[timed]) / np.diff(timed)
    usual_s = np.median(steps_s)
    after = np.searchsorted(timed, rows)
    before = timed[(after - 1).clip(0)]
    step_s = np.array([usual_s, *steps_s, usual_s])[after]
    step_s[step_s > 1.5 * usual_s] = np.nan  # They might lie on either side of an outage.
    seconds[rows] = (seconds[before] + (rows - before) * step_s).round(3)


def _times(of_day_s: np.ndarray, utc_s: np.ndarray) -> Times:
    """Only valid fixes tell the date. The others are placed from the nearest before them."""
    dated = np.flatnonzero(np.isfinite(utc_s))
    if len(dated):
        nearest = dated[(np.searchsorted(dated, np.arange(len(utc_s)), "right") - 1).clip(0)]
        seconds = utc_s[nearest] - utc_s[dated[0]] + seconds_after(of_day_s, of_day_s[nearest])
        origin = datetime.fromtimestamp(utc_s[dated[0]], UTC)
        # A receiver with no fix may not have set its clock, and must not push valid fixes aside.
        later = np.fmin.accumulate(np.where(np.isfinite(utc_s), seconds, np.inf)[::-1])[::-1]
        seconds[np.isnan(utc_s) & (seconds >= later)] = np.nan
    else:
        seconds, known, origin = of_day_s.copy(), np.isfinite(of_day_s), None
        seconds[known] = np.unwrap(seconds[known], period=86_400)
    seconds = seconds.round(3)
    seconds[1:][seconds[1:] <= np.fmax.accumulate(seconds)[:-1]] = np.nan
    return Times(seconds, 1.0, origin)
