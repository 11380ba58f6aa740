"""Making sure that a capture is shown, approved and learnt as it was when it was diagnosed."""

import hashlib
import shutil
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from acquisition.sessions.atomic import replace_file
from acquisition.sessions.checksum import quick_mark
from acquisition.sessions.library import session_paths, store_session
from acquisition.sessions.metadata import FILE_NAME
from acquisition.sessions.origins import origin_from
from acquisition.sessions.recalculation import recalculation_basis
from acquisition.sessions.session import is_session, load_metadata
from analysis.results import Addition
from analysis.review.records import Review
from analysis.review.store import review_folder
from configs.settings import validate
from resources.messages import UserError, _
from resources.progress import SILENT, Progress

_MOST_KEPT_BYTES = 50_000_000


def capture_checksum(path: Path) -> str | None:
    """Of the values that a session or a file gives. None if it cannot be read."""
    folder = _folder(path)
    try:
        if not is_session(folder):
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()[:32]
        data = load_metadata(folder)
        fixes = sorted((c.channel, c.scale, c.offset, c.unit) for c in data.corrections)
        # Stored samples never change, but another session may take this one's place.
        stored = data.lineage[:1] or data.stored_at.isoformat(), quick_mark(folder)
        values = stored, fixes, recalculation_basis(data)
        return hashlib.sha256(ascii(values).encode()).hexdigest()[:32]
    except UserError, OSError:
        return None


def keep_copy(model: Path, capture: Addition) -> None:
    """A logger may write its next capture over this one long before anyone reviews it."""
    file, copy = Path(capture.session), _copy(model, capture)
    with suppress(OSError):  # Without a copy, a change is still noticed.
        if copy.exists() or file.name == FILE_NAME or not file.is_file():
            return
        if file.stat().st_size <= _MOST_KEPT_BYTES:
            content = file.read_bytes()
            if hashlib.sha256(content).hexdigest()[:32] == capture.checksum:
                copy.parent.mkdir(parents=True, exist_ok=True)
                replace_file(copy, content)


def drop_copy(model: Path, capture: Addition) -> None:
    shutil.rmtree(_copy(model, capture).parent, ignore_errors=True)


def has_copy(model: Path, capture: Addition) -> bool:
    return _copy(model, capture).is_file()


def as_diagnosed(model: Path, review: Review, capture: Addition) -> Path:
    """Where its signal is to be had. One that has changed since, and has no copy, is refused."""
    path, copy = Path(capture.session), _copy(model, capture)
    if capture.checksum and capture_checksum(copy) == capture.checksum:
        return copy
    if (now := capture_checksum(path)) is None:
        message = _("{name} is missing or damaged. Restore it, or reject its captures.")
    elif now == capture.checksum or (
        capture.checksum is None and not _is_later(path, _found_at(review, capture))
    ):
        return path
    else:
        message = _(
            "{name} has been changed or corrected since it was diagnosed. Reject its captures, "
            "and diagnose it again."
        )
    raise UserError(message.format(name=_folder(path).name))


def to_show(model: Path, review: Review, capture: Addition, progress: Progress = SILENT) -> Path:
    """As `as_diagnosed`, but a file that needs options, which viewers lack, becomes a session."""
    from acquisition.formats import open_recording
    from acquisition.formats.options import ImportOptions

    path = as_diagnosed(model, review, capture)
    if not capture.options or is_session(_folder(path)):
        return path
    library = _copy(model, capture).parent / origin_from(capture.options)
    if library.is_dir() and (stored := session_paths(library)):
        return stored[0]
    recording = open_recording(path, validate(ImportOptions, capture.options, path.name), progress)
    return store_session(library, recording.metadata, recording.blocks())


def _found_at(review: Review, capture: Addition) -> datetime:
    found = (item.found_at for item in review.items if item.overlaps(capture))
    return min(found, default=review.in_use.trained_at)


def _is_later(path: Path, moment: datetime) -> bool:
    """A queue of format 1 has no checksums, so only the time of writing can tell."""
    if is_session(folder := _folder(path)):
        data, path = load_metadata(folder), folder / FILE_NAME
        if not data.corrections:
            return data.stored_at.timestamp() > moment.timestamp()
    return path.stat().st_mtime > moment.timestamp()


def _copy(model: Path, capture: Addition) -> Path:
    # Named by a hash, so that nothing in a queue's text can lead out of the folder.
    key = origin_from(capture.session, capture.checksum)
    return review_folder(model) / "captures" / key / Path(capture.session).name


def _folder(path: Path) -> Path:
    return path.parent if path.name == FILE_NAME else path
