"""Rows of numbers that sum a table up, under a caption of their own, and are no samples."""

import re

import numpy as np

from acquisition.formats.tables.cells import is_missing

SUMMARY_WORDS = (
    r"合计|总计|平均值?|最[大小]值|统计"
    r"|(?i:totals?|sum|summe|summary|statisti(?:cs|k)|mean|median|average|avg|mittel(?:wert)?"
    r"|min|max|minimum|maximum|std|stdd?ev|rms)\b"
)
_CAPTION = re.compile(rf"(?:{SUMMARY_WORDS})\W*\w*\W*")
_CELL_ENDS = re.compile(r'[\t;|,，"]+')
_MAX_ROWS = 3
_MAX_FOOTER_LINES = 30


def summary_rows(texts: list[str], is_bare: np.ndarray, may_end_in_footer: bool) -> np.ndarray:
    """`texts` has each row's line, and `is_bare` tells which hold no number.

    A footer shows in any language: an empty line, words, and only a few rows more.
    """
    found = np.zeros(len(texts), bool)
    bare = np.flatnonzero(is_bare)
    below = np.diff(bare, append=len(texts)) - 1
    for number in np.flatnonzero(below <= _MAX_ROWS).tolist():
        row = int(bare[number])
        if not texts[row].lstrip(' "\t;|,')[:1].isalpha():
            continue
        cells = [cell.strip() for cell in _CELL_ENDS.split(texts[row]) if cell.strip()]
        is_late = may_end_in_footer and len(texts) - row < min(row, _MAX_FOOTER_LINES)
        is_apart = not texts[row - 1].strip(" \t;|,") and not is_missing(cells[0])
        if all(map(_CAPTION.fullmatch, cells)):
            found[row : row + below[number] + 1] = True
        elif is_late and is_apart and below[number:].max() <= _MAX_ROWS:
            found[row:] = True
    return found
