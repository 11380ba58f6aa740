"""A library as a table: a row for each run, with its tags and its channels' statistics."""

import math
from pathlib import Path

import numpy as np
import pyarrow as pa

from acquisition.formats.names import made_unique
from acquisition.sessions.metadata import Metadata
from acquisition.sessions.recording import Recording
from acquisition.sessions.session import Session
from acquisition.sessions.streams import Channel
from analysis.cases import expand, labels_of, order_of, respelt
from analysis.channels import listed, places_of
from analysis.quality.cells import to_series
from analysis.quality.statistics import STATISTICS, Sums, column_name
from analysis.quality.table import Series, Table
from resources.messages import UserError, _, explain
from resources.progress import SILENT, Progress

RUN_COLUMN = "run name"
LABEL_COLUMN = "worst label"

Run = tuple[dict[str, str], dict[Channel, float]]  # Its words and its numbers, by column.


def table_of_runs(library: Path, progress: Progress = SILENT) -> Table:
    paths, runs, kept, simulated = expand([library]), [], [], False
    left_out: dict[str, list[str]] = {}
    for index, path in enumerate(paths):
        part = progress.part(index / len(paths), (index + 1) / len(paths))
        part(0, _("Reading sessions"))
        try:
            session = Session(path)
            if session.is_recording:
                raise UserError(_("Still being recorded."))
            if session.metadata.is_set_aside:
                raise UserError(_("Tagged keep=no."))
            runs.append(describe_run(session, part))
        except (UserError, OSError) as error:
            left_out.setdefault(explain(error), []).append(path.name)
            continue
        kept.append(path.absolute())
        simulated |= session.metadata.simulated
    notes = [
        _("Left out: {names}. {reason}").format(names=listed(names), reason=reason)
        for reason, names in left_out.items()
    ]
    if not runs:
        raise UserError(" ".join([_("None of the sessions can be used."), *notes]))
    series = series_of_runs(runs, notes)
    return Table(series, np.arange(len(runs)) + 1, str(library.absolute()), kept, simulated, notes)


def describe_run(recording: Recording, progress: Progress) -> Run:
    metadata = recording.metadata
    words = {RUN_COLUMN: metadata.name, **metadata.tags}
    if worst := _worst_label(metadata):
        words[LABEL_COLUMN] = worst
    figures = Sums.of(recording, places_of(metadata), math.inf, progress).overall()
    numbers = {
        Channel(name=column_name(channel.name, statistic), unit=channel.unit): value
        for channel, values in zip(metadata.channels, figures.tolist(), strict=True)
        for statistic, value in zip(STATISTICS, values, strict=True)
    }
    return words, numbers


def _worst_label(metadata: Metadata) -> str | None:
    """Where no order says which is the worst, the fault that lasts longest."""
    order = order_of([metadata], None)
    seconds = dict.fromkeys(order.classes, 0.0)
    for label in respelt(labels_of(metadata, None), order.classes):
        seconds[label.label] += label.end_s - label.start_s
    ranks = {name: rank for rank, name in enumerate(order.ranked)}
    return max(
        seconds, key=lambda n: (n != order.healthy, ranks.get(n, 0), seconds[n]), default=None
    )


def series_of_runs(runs: list[Run], notes: list[str]) -> list[Series]:
    """A channel that runs give in two units makes two columns."""
    tags = list(dict.fromkeys(tag for words, _numbers in runs for tag in words))
    measured = list(dict.fromkeys(column for _words, numbers in runs for column in numbers))
    columns = made_unique([*(Channel(name=tag) for tag in tags), *measured])
    pieces = [[pa.array([words.get(tag) for words, _n in runs], pa.string())] for tag in tags]
    series = to_series(
        columns[: len(tags)], pieces, None, ",", lambda row: runs[row][0][RUN_COLUMN], notes
    )
    for key, column in zip(measured, columns[len(tags) :], strict=True):
        values = np.array([numbers.get(key, np.nan) for _words, numbers in runs])
        series.append(Series(column.name, column.unit, values))
    return series
