"""A receiver's log as a recording: one sample for each fix, at the time that it states."""

import math
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from acquisition.formats.assembly import assemble
from acquisition.formats.nmea.calendar import seconds_after
from acquisition.formats.nmea.fixes import TIME_OF_DAY, UNITS, FixAssembler
from acquisition.formats.nmea.sentences import BadSentence, read_sentence
from acquisition.formats.opened import OpenedFile
from acquisition.formats.options import ImportOptions
from acquisition.formats.samples import Spool, Tape
from acquisition.formats.timing import Times, signals_at
from acquisition.sessions.streams import Channel
from resources.messages import UserError, _
from resources.progress import Progress

_BATCH_CHARS = 1 << 18
_QUANTITIES = [quantity for quantity in UNITS if quantity != "utc"]


def read_nmea(path: Path, options: ImportOptions, progress: Progress) -> OpenedFile:
    fixes, tape = FixAssembler([TIME_OF_DAY, "utc", *_QUANTITIES], 1.0), Tape(Spool())
    done, rejected, size = 0, 0, path.stat().st_size
    with path.open(encoding="latin-1") as file:
        while lines := file.readlines(_BATCH_CHARS):
            done += sum(map(len, lines))
            progress(done / size, _("Reading {file}").format(file=path.name))
            sentences = []
            for line in filter(None, (line.replace("\0", "").strip() for line in lines)):
                try:
                    sentences.append(read_sentence(line.encode("latin-1")))
                except BadSentence:
                    rejected += 1
            fixes.add(list(filter(None, sentences)), 0.0)
            for block in fixes.take(0.0):
                tape.append(block.values)
    for block in fixes.take(math.inf):
        tape.append(block.values)
    if not tape.count:
        raise UserError(_("{file} holds no sound RMC or GGA sentence.").format(file=path.name))
    text = _("Lines that are not sound NMEA sentences were left out: {count}.")
    notes = [text.format(count=rejected)] if rejected else []
    samples = tape.samples()
    times = _times(*samples.pick([0, 1]).read())
    kept = [
        row for row in range(2, len(samples.rows)) if np.isfinite(samples.pick([row]).read()).any()
    ]
    channels = [
        Channel(name=_QUANTITIES[row - 2], unit=UNITS[_QUANTITIES[row - 2]]) for row in kept
    ]
    groups = signals_at(times, channels, samples.pick(kept), options.rate_hz, path.name, notes)
    return assemble(path, groups, options.channels, notes)


def _times(of_day_s: np.ndarray, utc_s: np.ndarray) -> Times:
    """Only sound fixes tell the date. The others are placed from the nearest before them."""
    dated = np.flatnonzero(np.isfinite(utc_s))
    if len(dated):
        nearest = dated[(np.searchsorted(dated, np.arange(len(utc_s)), "right") - 1).clip(0)]
        seconds = utc_s[nearest] - utc_s[dated[0]] + seconds_after(of_day_s, of_day_s[nearest])
        origin = datetime.fromtimestamp(utc_s[dated[0]], UTC)
        # A receiver with no fix may not have set its clock, and must not push sound fixes aside.
        later = np.fmin.accumulate(np.where(np.isfinite(utc_s), seconds, np.inf)[::-1])[::-1]
        seconds[np.isnan(utc_s) & (seconds >= later)] = np.nan
    else:
        seconds, known, origin = of_day_s.copy(), np.isfinite(of_day_s), None
        seconds[known] = np.unwrap(seconds[known], period=86_400)
    seconds = seconds.round(3)
    seconds[1:][seconds[1:] <= np.fmax.accumulate(seconds)[:-1]] = np.nan
    return Times(seconds, 1.0, origin)
