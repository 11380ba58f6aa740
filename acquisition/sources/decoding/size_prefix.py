"""The sizes that LabVIEW puts before an array, and telling them from samples."""

import math
import struct
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from acquisition.sources.decoding.settings import DecodedSettings

_WORDS = {"row-per-sample": 2, "row-per-channel": 2, "interleaved": 1, "clusters": 1, "bytes": 1}
_LARGEST_BYTES = 64 << 20
_TINY = 1 << 23  # As a float, any smaller word is below 1.2e-38.
_ARRAYS_TO_AGREE, _SAMPLES_TO_AGREE, _MOST_ARRAYS = 3, 32, 64
_LONGEST_ARRAY_S, _USUAL_SAMPLES = 2.0, 100


class SizePrefix:
    """One or two 32-bit integers."""

    def __init__(self, settings: DecodedSettings, layout: str) -> None:
        self._words = struct.Struct(
            f"{'>' if settings.byte_order == 'big' else '<'}{_WORDS[layout]}I"
        )
        self._layout, self._fields = layout, len(settings.binary_types)
        self.record_size = sum(np.dtype(kind).itemsize for kind in settings.binary_types)
        self.size = self._words.size

    def sizes(self, data: bytes | bytearray, at: int) -> tuple[int, ...]:
        return self._words.unpack_from(data, at)

    def end(self, data: bytes | bytearray, at: int) -> int | None:
        """Where the array that begins at `at` ends. None if its sizes do not fit the fields."""
        sizes = self.sizes(data, at)
        per_sample = {"clusters": 1, "bytes": self.record_size}.get(self._layout, self._fields)
        samples, rest = divmod(math.prod(sizes), per_sample)
        if len(sizes) == 2 and sizes[self._layout == "row-per-sample"] != self._fields:
            rest = samples or rest or max(sizes) > self._fields  # An empty one may be 0 × 0.
        if rest or samples * self.record_size > _LARGEST_BYTES:
            return None
        return at + self.size + samples * self.record_size


@dataclass(frozen=True)
class Received:
    data: bytes
    arrivals: Collection[int] = ()  # The lengths that it has had.
    is_quiet: bool = True
    is_all: bool = True


class PrefixFinder:
    """Whether what should be bare records has array sizes among them. None: not yet clear."""

    def __init__(self, settings: DecodedSettings) -> None:
        self._order, self._fields = settings.byte_order, len(settings.binary_types)
        self._prefixes = [SizePrefix(settings, layout) for layout in _WORDS]
        self._record_size = self._prefixes[0].record_size
        self._most_samples = max(_LONGEST_ARRAY_S * settings.rate_hz, _USUAL_SAMPLES)
        # The first word of a little-endian float64 is its last digits, which may be anything.
        telling = ("float32", "float64") if self._order == "big" else ("float32",)
        self._is_float = [
            kind in telling
            for kind in settings.binary_types
            for _byte in range(np.dtype(kind).itemsize)
        ]

    def by_value(self, data: bytes, at: int) -> bool | None:
        """Read as a float, a size is absurdly small, unlike that field of the next records."""
        if not self._is_float[at % self._record_size]:
            return False
        for record in range(3):
            start = at + record * self._record_size
            if len(word := data[start : start + 4]) < 4:
                return None
            if not 0 < int.from_bytes(word, self._order) < _TINY:
                return record > 0
        return False

    def by_spacing(self, received: Received, at: int) -> bool | None:
        """Each size leads to the next, and is unlike the readings between them."""
        # After the zero of an empty 2D array comes its number of channels.
        is_after_empty = int.from_bytes(received.data[at : at + 4], self._order) == self._fields
        verdicts = {
            self._follow(prefix, received, start)
            for prefix in self._prefixes
            for start in [at, at + 4][: 1 + (is_after_empty and prefix.size > 4)]
        }
        return True if True in verdicts else None if None in verdicts else False

    def _follow(self, prefix: SizePrefix, received: Received, at: int) -> bool | None:
        data, arrivals = received.data, [n for n in received.arrivals if n > at]
        sizes: list[bytes] = []  # Of the arrays that are not empty.
        ends, samples, alike = [at], 0, 0
        while at + prefix.size <= len(data):
            end, start = prefix.end(data, at), at + prefix.size
            # A size that is one field of every record shifts nothing.
            if end is None or end - at == self._record_size or len(ends) > _MOST_ARRAYS:
                return False
            if count := (end - start) // self._record_size:
                sizes.append(data[at:start])
                samples, alike = samples + count, alike + data.count(sizes[0], start, end)
            came_whole = len(arrivals) > 1 and all(n in ends or n >= end for n in arrivals)
            is_regular = len(set(sizes)) <= 1 or came_whole
            if (
                not is_regular
                or count > self._most_samples
                or alike > max(samples / 20, len(sizes))
            ):
                return False
            ends.append(at := end)
            if end <= len(data) and len(sizes) >= _ARRAYS_TO_AGREE and samples >= _SAMPLES_TO_AGREE:
                return 4 * alike < samples
        if at == len(data):
            return 4 * alike < samples if received.is_all else None
        # An array is sent in one piece, so its sender does not rest within it.
        rests = received.is_quiet and len(data) % self._record_size == 0
        return False if received.is_all or rests else None
