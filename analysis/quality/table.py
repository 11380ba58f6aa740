"""A table with a row for each test or run, whose columns hold numbers or words."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from acquisition.formats.names import split_unit
from analysis.channels import name_key
from configs.settings import suggest
from resources.messages import UserError, _


@dataclass(frozen=True)
class Series:
    """One column's cells. A missing number is NaN, and a missing word is null."""

    name: str
    unit: str = ""
    numbers: np.ndarray | None = None
    words: pa.Array | None = None

    @property
    def heading(self) -> str:
        return f"{self.name} [{self.unit}]" if self.unit else self.name

    @cached_property
    def categories(self) -> tuple[list[str], np.ndarray]:
        """Each word as mostly spelled, whatever its letter case; and each row's, or -1."""
        assert self.words is not None
        spelled = self.words.dictionary_encode()
        folded = _folded(spelled.dictionary).dictionary_encode().indices.to_numpy()
        spellings = spelled.indices.fill_null(-1).to_numpy()
        usual = np.arange(len(folded))
        if len(folded) and folded.max() + 1 < len(folded):
            usual = np.argsort(-np.bincount(spellings + 1)[1:], kind="stable")
            usual = usual[np.unique(folded[usual], return_index=True)[1]]
        codes = np.append(folded, -1).astype(np.int32)[spellings]
        return spelled.dictionary.take(usual).to_pylist(), codes

    def missing(self) -> np.ndarray:
        if self.numbers is None:
            assert self.words is not None
            return self.words.is_null().to_numpy(zero_copy_only=False)
        return np.isnan(self.numbers)

    def rows_with(self, word: str) -> np.ndarray:
        words, codes = self.categories
        keys = _folded(pa.array([word, *words])).to_numpy(zero_copy_only=False)
        return np.append(keys[1:] == keys[0], False)[codes]

    def cells(self, rows: np.ndarray) -> list[str | float | None]:
        if self.numbers is None:
            assert self.words is not None
            return self.words.take(rows).to_pylist()
        return [_plain(number) for number in self.numbers[rows].tolist()]


@dataclass(frozen=True)
class Table:
    series: list[Series]
    lines: np.ndarray  # Where each row stands in its file or sheet, counted from 1.
    source: str = ""  # A path.
    sessions: list[Path] = field(default_factory=list)  # Each row's, in a table of runs.
    simulated: bool = False
    notes: list[str] = field(default_factory=list)
    sheet: str | None = None

    def __len__(self) -> int:
        return len(self.lines)

    def find(self, name: str) -> Series | None:
        """By its name or its whole heading, in any letter case."""
        keys = name_key(name), name_key(split_unit(name).name)
        exact = [series for series in self.series if series.name == name]
        near = (series for key in keys for series in self.series if name_key(series.name) == key)
        return exact[0] if exact else next(near, None)

    def get(self, name: str) -> Series:
        if (series := self.find(name)) is None:
            message = _('The table has no column "{name}".').format(name=name)
            raise UserError(message + " " + suggest(name, [s.name for s in self.series[:60]]))
        return series

    def cells(self, rows: np.ndarray) -> list[tuple[str | float | None, ...]]:
        """These rows, for showing or writing."""
        return list(zip(*(series.cells(rows) for series in self.series), strict=True))


def _folded(words: pa.Array) -> pa.Array:
    """One spelling for "Pass", "PASS." and "ｐａｓｓ"."""
    return pc.utf8_rtrim(pc.utf8_lower(pc.utf8_normalize(words, "NFKC")), ".\0")


def _plain(number: float) -> float | None:
    if number != number:
        return None
    return int(number) if number.is_integer() and abs(number) < 2**53 else number
