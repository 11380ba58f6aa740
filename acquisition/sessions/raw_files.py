"""Telling a file of someone's data from a result that Rigwatch wrote, by its two ends alone."""

import re
from contextlib import suppress
from pathlib import Path

from acquisition.sessions.origins import is_remembered
from resources.messages import translation

_END_BYTES = 1 << 20
_DESCRIPTION = b"rigwatch_export"
_DOCUMENTS = (".pdf", ".html", ".htm", ".png", ".jpg", ".jpeg", ".toml", ".rigmodel")
# How the tables of verdicts, flags and rules begin. None is any heading.
_HEADINGS = (
    ("Session", "Time", "Verdict", "Nearest class"),
    ("Flag", "Risk", "Confidence", "Because"),
    ("#", None, "When"),
)


def is_raw_data(file: Path) -> bool:
    """A table or a binary file counts as data unless it is known to be a result."""
    if file.suffix.lower() in _DOCUMENTS or is_remembered(file):
        return False
    with file.open("rb") as handle:
        start = handle.read(_END_BYTES)
        handle.seek(max(handle.seek(0, 2) - _END_BYTES, 0))
        end = handle.read(_END_BYTES)
    if start.startswith(b"PK\x03\x04"):
        return not _is_own_workbook(file)
    if start.startswith((b"TDSm", b"MATLAB", b"PAR1")):
        return not (_DESCRIPTION in start + end or b"Created by: Rigwatch" in start[:116])
    first, *others = start.strip().splitlines() or [b""]
    if _are_own_headings(first.decode("utf-8-sig", "replace").split(",")):
        return False
    return bool(others or re.search(rb"[\0\d]", first))


def _is_own_workbook(file: Path) -> bool:
    from zipfile import BadZipFile, ZipFile
    from zlib import error as damaged

    with suppress(BadZipFile, KeyError, RuntimeError, damaged), ZipFile(file) as book:
        with book.open("xl/workbook.xml") as sheets:
            if _DESCRIPTION in sheets.read(_END_BYTES):
                return True
        with book.open("xl/worksheets/sheet1.xml") as sheet:
            text = sheet.read(_END_BYTES).decode(errors="replace")
        return _are_own_headings(re.findall("<t>([^<]*)</t>", text))
    return False


def _are_own_headings(found: list[str]) -> bool:
    return any(
        len(found) > len(headings)
        and all(
            own is None or cell in (own, translation("zh_CN").gettext(own))
            for own, cell in zip(headings, found, strict=False)
        )
        for headings in _HEADINGS
    )
