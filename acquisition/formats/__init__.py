"""Files that people already have. A new format is one module, and one row in `FORMATS`."""

import re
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
# How files begin that other programs save under suffixes of their own, such as INCA's ".dat".
_SIGNATURES = {
    rb"MDF {5}\d|UnFinMF ": ".mdf",
    rb"TDSm": ".tdms",
    rb"MATLAB \d\.\d MAT-file": ".mat",
    rb"\s* {4}-1 *\r?\n +\d+b?\s": ".uff",
}
_HEAD_BYTES = 4096
_CONTROL_CODES = re.compile(rb"[\x01-\x08\x0e-\x19]")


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


def read_file(
    path: Path, options: ImportOptions, progress: Progress, where_present: bool = False
) -> OpenedFile:
    """The chosen channels of an importable file, from its first sample to its last."""
    from acquisition.formats.declaring import declared

    return declared(_read_as_saved(path, options, progress), options, where_present)


def _read_as_saved(path: Path, options: ImportOptions, progress: Progress) -> OpenedFile:
    if not path.is_file():
        problem = _("{path} does not exist, or is not a file.")
        if path.is_dir():
            problem = _("{path} is a folder. Choose the files in it.")
    elif not (size := path.stat().st_size):
        problem = _("{file} is empty.")
    elif not (reader := FORMATS.get(kind_of(path))):
        problem = _("{file} is not of a kind that Rigwatch reads: a text table, or {suffixes}.")
    elif size > MAX_FILE_BYTES:
        problem = _("{file} is larger than {limit:g} GB. Split it into shorter runs.")
    else:
        return resolve_name(reader)(path, options, progress)
    raise UserError(
        problem.format(
            path=path, file=path.name, suffixes=", ".join(FORMATS), limit=MAX_FILE_BYTES / 1e9
        )
    )


def kind_of(path: Path) -> str:
    """The suffix in `FORMATS` as which a file is read, by its own or by its contents; or ""."""
    if (suffix := path.suffix.lower()) in FORMATS:
        return suffix
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    if kind := next((kind for sign, kind in _SIGNATURES.items() if re.match(sign, head)), None):
        return kind
    is_text = len(_CONTROL_CODES.findall(head)) <= len(head) / 50 and not head.startswith(b"%PDF")
    return ".txt" if is_text or head.startswith((b"\xff\xfe", b"\xfe\xff")) else ""


def check_channel_count(count: int, path: Path) -> None:
    if count > MAX_CHANNELS:
        raise UserError(
            _(
                "{file} has too many columns: the limit is {limit}. "
                "Save it with one column for each channel and one row for each sample."
            ).format(file=path.name, limit=MAX_CHANNELS)
        )
