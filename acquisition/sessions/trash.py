"""The trash: a folder within the library, so that deleting is a quick move that can be undone."""

import shutil
from collections.abc import Callable, Sequence
from pathlib import Path

from acquisition.sessions import lock
from acquisition.sessions.atomic import rename
from acquisition.sessions.history import Edited
from acquisition.sessions.library import free_folders, session_paths
from acquisition.sessions.session import is_session
from resources.messages import UserError, _, explain
from resources.progress import SILENT, Progress

_FOLDER = ".trash"  # The dot keeps it out of every listing, and so out of training.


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
        shutil.rmtree(path)
        return path

    trash = trash_folder(library)
    return _each(session_paths(trash) if trash.is_dir() else [], erase, progress)


def _move(session: Path, folder: Path) -> Path:
    if not is_session(session):
        raise UserError(_("{path} is not a Rigwatch session.").format(path=session))
    if lock.is_held(session):
        raise UserError(_("This session is still being recorded. Stop the run first."))
    folder.mkdir(exist_ok=True)
    target = next(free_folders(folder, session.name))
    rename(session, target)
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
