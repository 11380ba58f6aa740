"""A table that has been read, kept in a file that the window and its jobs all map into memory.

So it is parsed once, and never travels through a pipe. The functions here are those jobs.
"""

import json
from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa

from acquisition.formats.options import ImportOptions
from analysis.quality.columns import Column
from analysis.quality.flags import Flags, export_flags, flag_rows
from analysis.quality.mining import TooManyRules, mine
from analysis.quality.proposal import propose_columns
from analysis.quality.reading import open_table
from analysis.quality.rules import MinedRules
from analysis.quality.settings import MiningSettings
from analysis.quality.stored import load_rules
from analysis.quality.table import Series, Table
from resources.progress import SILENT, Progress


def keep_table(table: Table, kept: Path) -> None:
    about = {
        "columns": [(series.name, series.unit) for series in table.series],
        "source": table.source,
        "sheet": table.sheet,
        "sessions": [str(session) for session in table.sessions],
        "simulated": table.simulated,
        "notes": table.notes,
    }
    arrays = [table.lines, *(s.words if s.numbers is None else s.numbers for s in table.series)]
    batch = pa.record_batch(arrays, [""] * len(arrays), metadata={"about": json.dumps(about)})
    kept.parent.mkdir(parents=True, exist_ok=True)
    with kept.open("wb") as file, pa.ipc.new_file(file, batch.schema) as writer:
        writer.write_batch(batch)


def map_table(kept: Path) -> Table:
    with pa.memory_map(str(kept)) as file:
        batch = pa.ipc.open_file(file).get_batch(0)
    about, (lines, *arrays) = json.loads(batch.schema.metadata[b"about"]), batch.columns
    series = [
        Series(name, unit, numbers=array.to_numpy())
        if pa.types.is_floating(array.type)
        else Series(name, unit, words=array)
        for (name, unit), array in zip(about.pop("columns"), arrays, strict=True)
    ]
    sessions = [Path(session) for session in about.pop("sessions")]
    return Table(series, lines.to_numpy(), sessions=sessions, **about)


def open_and_keep(
    path: Path,
    options: ImportOptions,
    sheet: str | None,
    kept: Path,
    propose: bool,
    progress: Progress = SILENT,
) -> list[Column]:
    """Returns the columns' roles and bins, if it is to `propose` them."""
    table = open_table(path, options, sheet, progress.part(0, 0.6))
    keep_table(table, kept)
    return propose_columns(table, MiningSettings(), (), progress.part(0.6, 1)) if propose else []


def propose_for_kept(
    kept: Path, columns: Sequence[Column], progress: Progress = SILENT
) -> list[Column]:
    return propose_columns(map_table(kept), MiningSettings(), columns, progress)


def mine_kept(
    kept: Path, settings: MiningSettings, columns: Sequence[Column], progress: Progress = SILENT
) -> MinedRules | TooManyRules:
    """The refusal is returned, since a job's errors lose all but their words."""
    try:
        return mine(map_table(kept), settings, columns, progress)
    except TooManyRules as refusal:
        return refusal


def flag_kept(kept: Path, model: Path, progress: Progress = SILENT) -> Flags:
    return flag_rows(load_rules(model), map_table(kept), progress)


def export_kept_flags(kept: Path, flags: Flags, path: Path, progress: Progress = SILENT) -> None:
    export_flags(flags, map_table(kept), path, progress)
