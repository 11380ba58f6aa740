"""Checksums of a session's samples. Tags and labels, its name and its place are no part of them."""

import hashlib
import mmap
from collections.abc import Iterable
from pathlib import Path

from acquisition.sessions.segments import undescribed_spans
from acquisition.sessions.session import sample_files
from resources.messages import _
from resources.progress import Progress

_CHUNK_BYTES = 1 << 20
_PIECES, _PIECE_BYTES = 64, 512
_FILE_PIECES = 128


def session_sha256(session: Path, progress: Progress) -> str:
    """Of its sample files, one after the other."""
    files, digest, done = sample_files(session), hashlib.sha256(), 0
    total = sum(file.stat().st_size for file in files)
    for path in files:
        with path.open("rb") as file:
            while chunk := file.read(_CHUNK_BYTES):
                digest.update(chunk)
                done += len(chunk)
                progress(min(done / max(total, 1), 1), _("Taking the checksum"))
    return digest.hexdigest()


def joint_sha256(checksums: Iterable[str]) -> str:
    """Of several sessions, whatever their order, names or place."""
    return hashlib.sha256("".join(f"{line}\n" for line in sorted(checksums)).encode()).hexdigest()


def quick_sha256(path: Path) -> str:
    """Of any file. Beyond a megabyte, of its size and of pieces from all over it."""
    with path.open("rb") as file:
        size = file.seek(0, 2)
        digest, pieces = hashlib.sha256(f"{size}:".encode()), _FILE_PIECES * (size > _CHUNK_BYTES)
        length = _CHUNK_BYTES // _FILE_PIECES if pieces else size
        for number in range(pieces + 1):
            file.seek((size - length) * number // max(pieces, 1))
            digest.update(file.read(length))
    return digest.hexdigest()


def quick_mark(session: Path) -> str | None:
    """Tells sessions apart at once, by pieces from all over the first sample file.

    The description in that file is left out, so a file that is imported twice has one mark.
    """
    digest = hashlib.sha256()
    try:
        with (
            sample_files(session)[0].open("rb") as file,
            mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data,
        ):
            for span in undescribed_spans(data):
                digest.update(f"{len(span)}:".encode())
                for start in span[:: max(len(span) // _PIECES, _PIECE_BYTES)]:
                    digest.update(data[start : min(start + _PIECE_BYTES, span.stop)])
    except IndexError, OSError, ValueError:  # An empty file cannot be mapped.
        return None
    return digest.hexdigest()[:32]
