"""The trash: a folder within the library, so that deleting is a quick move that can be undone."""

import uuid
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from acquisition.sessions import lock
from acquisition.sessions.atomic import refused_as, remove_folder, rename
from acquisition.sessions.history import Edited
from acquisition.sessions.library import free_folders, session_paths
from acquisition.sessions.session import is_session
from resources.messages import UserError, _, explain
from resources.progress import SILENT, Progress

_FOLDER = ".trash"  # The dot keeps it out of every listing, and so out of training.
_ERASED = ".erased"


def trash_folder(library: Path) -> Path:
    return library / _FOLDER


def is_in_trash(session: Path) -> bool:
    return session.parent.name == _FOLDER


def move_to_trash(sessions: Sequence[Path], progress: Progress = SILENT) -> Edited:
    """The result's paths are the sessions' new places."""
    outside = [path for path in sessions if not is_in_trash(path)]
    return _each(outside, lambda path: _move(path, trash_folder(path.parent)), progress)


def restore(sessions: Sequence[Path], progress: Progress = SILENT) -> Edited:
    inside = [path for path in sessions if is_in_trash(path)]
    return _each(inside, lambda path: _move(path, path.parent.parent), progress)


def empty_trash(library: Path, progress: Progress = SILENT) -> Edited:
    def erase(path: Path) -> Path:
        with refused_as(lock.unchangeable()):
            # Hidden first, so that a file which is held leaves no half of a session to restore.
            rename(path, hidden := trash / f".{uuid.uuid4().hex[:12]}{_ERASED}")
            remove_folder(hidden)
        return path

    trash = trash_folder(library)
    for left in trash.glob(f".*{_ERASED}"):
        with suppress(OSError):
            remove_folder(left)
    return _each(session_paths(trash) if trash.is_dir() else [], erase, progress)


def _move(session: Path, folder: Path) -> Path:
    if not is_session(session):
        raise UserError(_("{path} is not a Rigwatch session.").format(path=session))
    if lock.is_held(session):
        raise UserError(_("This session is still being recorded. Stop the run first."))
    with refused_as(lock.unchangeable()):
        folder.mkdir(exist_ok=True)
        rename(session, target := next(free_folders(folder, session.name)))
    return target


def _each(sessions: Sequence[Path], act: Callable[[Path], Path], progress: Progress) -> Edited:
    edited = Edited()
    for index, path in enumerate(sessions):
        if progress.is_cancelled():
            break
        progress.report(index / len(sessions), "")
        try:
            edited.paths.append(act(path))
        except (UserError, OSError) as error:
            edited.problems.append(f"{path.name}: {explain(error)}")
    return edited
