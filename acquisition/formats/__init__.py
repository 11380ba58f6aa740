"""Files that people already have. A new format is one module, and one row in `FORMATS`."""

from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from acquisition.formats.options import NO_OPTIONS, ImportOptions
from resources.messages import UserError, _
from resources.progress import SILENT, Progress

if TYPE_CHECKING:
    from acquisition.formats.opened import OpenedFile
    from acquisition.sessions.recording import Recording

_TEXT = "acquisition.formats.text:read_text_file"
_EXCEL = "acquisition.formats.excel:read_excel"
# Each reader takes the arguments of `read_file`, and returns what `assemble` makes.
FORMATS = {
    ".csv": _TEXT,
    ".tsv": _TEXT,
    ".txt": _TEXT,
    ".lvm": _TEXT,
    ".nmea": _TEXT,
    **dict.fromkeys([".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"], _EXCEL),
    ".tdms": "acquisition.formats.tdms:read_tdms",
    ".mat": "acquisition.formats.mat:read_mat",
    ".wav": "acquisition.formats.wav:read_wav",
    **dict.fromkeys([".uff", ".unv", ".uff58"], "acquisition.formats.uff:read_uff"),
    ".parquet": "acquisition.formats.parquet:read_parquet",
    **dict.fromkeys([".mf4", ".mdf"], "acquisition.formats.mdf:read_mdf"),
    **dict.fromkeys([".dxd", ".dxz", ".d7d", ".d7z"], "acquisition.formats.dewesoft:read_dewesoft"),
}
MAX_FILE_BYTES = 8_000_000_000
MAX_CHANNELS = 4096


def open_recording(
    path: Path, options: ImportOptions = NO_OPTIONS, progress: Progress = SILENT
) -> Recording:
    """Open an importable file, or a session just as it is stored."""
    from acquisition.formats.cutting import cut
    from acquisition.sessions.metadata import FILE_NAME
    from acquisition.sessions.session import Session, is_session

    folder = path.parent if path.name == FILE_NAME else path
    if is_session(folder):
        return Session(folder)
    return cut(read_file(path, options, progress), options.start_s, options.end_s)


def read_file(path: Path, options: ImportOptions, progress: Progress) -> OpenedFile:
    """The chosen channels of an importable file, from its first sample to its last."""
    reader = FORMATS.get(path.suffix.lower())
    if not path.is_file():
        problem = _("{path} does not exist, or is not a file.")
        if path.is_dir():
            problem = _("{path} is a folder. Choose the files in it.")
    elif reader is None:
        problem = _("{file} is not of a kind that Rigwatch reads. It reads {suffixes} files.")
    elif not (size := path.stat().st_size):
        problem = _("{file} is empty.")
    elif size > MAX_FILE_BYTES:
        problem = _("{file} is larger than {limit:g} GB. Split it into shorter runs.")
    else:
        return resolve_name(reader)(path, options, progress)
    raise UserError(
        problem.format(
            path=path, file=path.name, suffixes=", ".join(FORMATS), limit=MAX_FILE_BYTES / 1e9
        )
    )


def check_channel_count(count: int, path: Path) -> None:
    if count > MAX_CHANNELS:
        raise UserError(
            _(
                "{file} has too many columns: the limit is {limit}. "
                "Save it with one column for each channel and one row for each sample."
            ).format(file=path.name, limit=MAX_CHANNELS)
        )
