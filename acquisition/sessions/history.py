"""Changes to sessions' descriptions: each is saved at once, and can be undone and redone."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from acquisition.sessions import lock
from acquisition.sessions.library import edit_session, read_entry
from acquisition.sessions.metadata import Metadata
from resources.messages import UserError, _, explain
from resources.progress import SILENT, Cancelled, Progress

Fields = dict[str, Any]  # Arguments of `edit_session`.
Change = Callable[[Path, Metadata], Fields]
_Step = dict[Path, tuple[Fields, Fields]]  # Before and after.
_KEPT_STEPS = 500


@dataclass
class Edited:
    paths: list[Path] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


class History:
    """A session that cannot be changed is reported, and does not hold up the others.

    Cancelling keeps what was done so far, as a step that can be undone like any other.
    """

    def __init__(self) -> None:
        self.done: deque[_Step] = deque(maxlen=_KEPT_STEPS)
        self.undone: deque[_Step] = deque()

    def change(self, paths: Sequence[Path], change: Change, progress: Progress = SILENT) -> Edited:
        """`change` is given each description as it is on disk now, and names what to replace."""
        step, edited = _apply(paths, change, progress)
        if step:
            self.done.append(step)
            self.undone.clear()
        return edited

    def undo(self, progress: Progress = SILENT) -> Edited:
        return _reverse(self.done, self.undone, progress)

    def redo(self, progress: Progress = SILENT) -> Edited:
        return _reverse(self.undone, self.done, progress)


def _reverse(source: deque[_Step], target: deque[_Step], progress: Progress) -> Edited:
    if not source:
        return Edited()
    step = source.pop()

    def put_back(path: Path, metadata: Metadata) -> Fields:
        before, after = step.pop(path)
        if any(getattr(metadata, name) != value for name, value in after.items()):
            raise UserError(_("It has been changed elsewhere since, so it was left as it is."))
        return before

    opposite, edited = _apply(list(step), put_back, progress)
    if opposite:
        target.append(opposite)
    if step and progress.is_cancelled():
        source.append(step)
    return edited


def _apply(paths: Sequence[Path], change: Change, progress: Progress) -> tuple[_Step, Edited]:
    step: _Step = {}
    problems = []
    for index, path in enumerate(paths):
        try:
            progress(index / len(paths))
            with lock.editing(path):
                entry = read_entry(path)
                if entry.metadata is None:
                    raise UserError(entry.problem)
                after = change(path, entry.metadata)
                before = {name: getattr(entry.metadata, name) for name in after}
                if after != before:
                    edit_session(path, **after)
                    step[path] = before, after
        except Cancelled:
            break
        except (UserError, OSError) as error:
            problems.append(f"{path.name}: {explain(error)}" if len(paths) > 1 else explain(error))
    return step, Edited(list(step), problems)
