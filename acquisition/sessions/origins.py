"""Which sessions are one run: cut, imported or replayed from one file, or copies of each other."""

from collections.abc import Sequence
from pathlib import Path

from acquisition.sessions.checksum import quick_mark
from acquisition.sessions.metadata import Metadata


def first_stored(path: Path, metadata: Metadata | None) -> str:
    return (metadata and metadata.source_file) or str(path.resolve())


def origins_of(path: Path, metadata: Metadata | None) -> set[str]:
    """Two sessions that share one of these are the same run."""
    return {first_stored(path, metadata), *filter(None, [quick_mark(path)])}


def run_numbers(origins: Sequence[set[str]]) -> list[int]:
    """For each session, the index of the first one of its run."""
    earlier, first_with = list(range(len(origins))), dict[str, int]()

    def first(index: int) -> int:
        while earlier[index] != index:
            index = earlier[index]
        return index

    for index, own in enumerate(origins):
        for origin in own:
            pair = first(index), first(first_with.setdefault(origin, index))
            earlier[max(pair)] = min(pair)
    return [first(index) for index in range(len(origins))]
