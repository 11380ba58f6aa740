"""Checksums of a session's samples. Tags and labels, its name and its place are no part of them."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from acquisition.sessions.session import sample_files
from resources.messages import _
from resources.progress import Progress

_CHUNK_BYTES = 1 << 20
_END_BYTES = 8192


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


def quick_mark(session: Path) -> str | None:
    """Tells sessions apart at once, by the size and both ends of the first sample file."""
    try:
        first = sample_files(session)[0]
        size = first.stat().st_size
        with first.open("rb") as file:
            start = file.read(_END_BYTES)
            file.seek(max(size - _END_BYTES, 0))
            return f"{size}:{hashlib.sha256(start + file.read(_END_BYTES)).hexdigest()[:32]}"
    except (IndexError, OSError):
        return None
