"""Copying a campaign. Each file is read back before it counts, and nothing there is lost."""

import itertools
import os
import shutil
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from acquisition.campaigns import checksums as sums
from acquisition.campaigns.checksums import Checksums, Meter, checksum
from acquisition.campaigns.plan import plan_file, plan_files
from acquisition.sessions import lock
from acquisition.sessions.atomic import rename
from acquisition.sessions.description import COPY_NAME, LATER_COPY_NAME, NAME_START
from acquisition.sessions.library import make_library, read_entry, session_paths
from acquisition.sessions.metadata import FILE_NAME as DESCRIPTION
from acquisition.sessions.session import is_session
from resources.messages import UserError, _, explain
from resources.progress import SILENT, Progress

_NOT_DATA = (".cache", ".lock", ".partial")
_SAVE_EVERY_S = 5.0


@dataclass
class Copied:
    """Names of sessions and run lists, by what became of them."""

    folder: Path
    sessions: int = 0  # Verified in the copy, whenever they came there.
    bytes: int = 0
    copied: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def copy_campaign(sources: Sequence[Path], target: Path, progress: Progress = SILENT) -> Copied:
    """Copy libraries or sessions, with their run lists. Called again, it goes on where it was."""
    target = target.resolve()
    items = {item: _files(item) for item in _gather(sources, target)}
    sizes = {item: sum(file.stat().st_size for file in files) for item, files in items.items()}
    make_library(target)
    _check_room(items, target)
    has_list = (target / sums.FILE_NAME).exists()
    listed = sums.load_checksums(target) if has_list else None
    listed = listed or Checksums(format_version=sums.FORMAT_VERSION)
    listed.unfinished = [item.name for item in items]
    listed.save(target)
    copier = _Copier(target, listed, Meter(progress, 2 * sum(sizes.values())))
    result, saved_at = copier.result, time.monotonic()
    try:
        for item, files in items.items():
            try:
                copier.bring(item, files)
            except (UserError, OSError) as error:
                result.problems.append(f"{item.name}: {explain(error)}")
                continue
            listed.unfinished.remove(item.name)
            result.sessions += item.is_dir()
            result.bytes += sizes[item]
            if time.monotonic() - saved_at > _SAVE_EVERY_S:
                listed.save(target)
                saved_at = time.monotonic()
    finally:
        listed.save(target)
    return result


class _Copier:
    def __init__(self, target: Path, listed: Checksums, meter: Meter) -> None:
        self._target, self._listed, self._meter = target, listed, meter
        self.result = Copied(target)

    def bring(self, item: Path, files: list[Path]) -> None:
        self._meter.activity = _("Copying {name}").format(name=item.name)
        names = {file: file.relative_to(item.parent).as_posix() for file in files}
        if item.is_dir() and (lock.is_held(item) or files != _files(item)):
            raise UserError(_("It is being recorded. Copy again when the run has ended."))
        if (self._target / item.name).exists():
            found = self._complete(item, names)
        elif item.is_dir():
            found = self._new_session(item, files)
        else:
            found = {item: self._copy(item, self._target / item.name)}
            self.result.copied.append(item.name)
        self._listed.sha256 |= {names[file]: digest for file, digest in found.items()}

    def _new_session(self, session: Path, files: list[Path]) -> dict[Path, str]:
        """It stays hidden until it is whole. Files that an earlier attempt brought are kept."""
        draft, found = _draft_of(self._target / session.name), {}
        copies = {file: draft / file.relative_to(session) for file in files}
        for stray in {path for path in draft.rglob("*") if path.is_file()} - {*copies.values()}:
            stray.unlink()
        for file, copy in copies.items():
            there = checksum(copy, self._meter) if copy.exists() else None
            is_same = there is not None and there == checksum(file, self._meter)
            found[file] = there if there and is_same else self._copy(file, copy)
        rename(draft, self._target / session.name)
        self.result.copied.append(session.name)
        return found

    def _complete(self, item: Path, names: dict[Path, str]) -> dict[Path, str]:
        """Compare it all before anything is written, so that two sessions are never mixed."""
        found = {file: checksum(file, self._meter) for file in names}
        there = {
            file: checksum(self._target / name, self._meter)
            for file, name in names.items()
            if (self._target / name).exists()
        }
        missing = [file for file in names if file not in there]
        differing = [file for file in there if there[file] != found[file]]
        described = {file for file in names if file == item or file.name.startswith(NAME_START)}
        if item / DESCRIPTION in differing and _is_damaged(item):
            raise UserError(_("Its description is damaged, so the earlier copy was left as it is."))
        for file in differing:
            # Labels and run lists are edited after a first copy. The copy's own edits stay put.
            is_ours = self._listed.sha256.get(names[file]) == there[file]
            if not is_ours or not described >= {file, *missing}:
                problem = _("{file} is already there and differs, so it was left as it is.")
                advice = _("Move it away, or copy to another folder.")
                raise UserError(f"{problem.format(file=file.name)} {advice}")
        if not there and _files(self._target / item.name):
            raise UserError(_("Something else is there under this name, and was left as it is."))
        for file in [*missing, *differing]:
            keeps = file in differing and file.name not in (COPY_NAME, LATER_COPY_NAME)
            found[file] = self._copy(file, self._target / names[file], keeps)
        if item.is_dir() and differing and item / LATER_COPY_NAME not in names:
            (self._target / item.name / LATER_COPY_NAME).unlink(missing_ok=True)  # Now outdated.
            self._listed.sha256.pop(f"{item.name}/{LATER_COPY_NAME}", None)
        (self.result.updated if missing or differing else self.result.unchanged).append(item.name)
        return found

    def _copy(self, file: Path, copy: Path, keep_earlier: bool = False) -> str:
        copy.parent.mkdir(parents=True, exist_ok=True)
        draft = _draft_of(copy)
        try:
            with draft.open("wb") as written:
                digest = checksum(file, self._meter, written)
                written.flush()
                os.fsync(written.fileno())
            if checksum(draft, self._meter) != digest:
                problem = _("{file} read back wrong. The disk may be failing; use another.")
                raise UserError(problem.format(file=file.name))
            if keep_earlier:
                names = (copy.with_name(f"{copy.name}.earlier-{n}") for n in itertools.count(1))
                shutil.copyfile(copy, next(name for name in names if not name.exists()))
            rename(draft, copy)
        finally:
            with suppress(OSError):
                draft.unlink()
        return digest


def _gather(sources: Sequence[Path], target: Path) -> list[Path]:
    """Sessions, and then run lists."""
    sessions, plans = [], []
    for source in (path.resolve() for path in sources):
        if is_session(source):
            data = read_entry(source).metadata
            sessions.append(source)
            if data is not None and "campaign" in data.tags:
                plans.append(plan_file(source.parent, data.tags["campaign"]))
        else:
            sessions += session_paths(source)
            plans += plan_files(source)
    items = list(dict.fromkeys([*sessions, *(plan for plan in plans if plan.is_file())]))
    if not items:
        raise UserError(_("There are no sessions to copy."))
    if is_session(target) or any(target.is_relative_to(home) for home in {i.parent for i in items}):
        raise UserError(_("Choose a folder for the copy outside the library and its sessions."))
    return items


def _is_damaged(session: Path) -> bool:
    metadata = read_entry(session).metadata
    return metadata is None or bool(metadata.restored)


def _files(item: Path) -> list[Path]:
    if not item.is_dir():
        return [item]
    return sorted(p for p in item.rglob("*") if p.is_file() and p.suffix not in _NOT_DATA)


def _draft_of(path: Path) -> Path:
    return path.with_name(f".{path.name}.partial")


def _check_room(items: dict[Path, list[Path]], target: Path) -> None:
    needed = 0
    for item, files in items.items():
        homes = target / item.name, _draft_of(target / item.name)
        for file in files:
            if not any((home / file.relative_to(item)).exists() for home in homes):
                needed += file.stat().st_size
    if needed > (free := shutil.disk_usage(target).free):
        problem = _("The copy needs {needed:,.0f} MB, and {path} has {free:,.0f} MB free.")
        raise UserError(problem.format(needed=needed / 1e6, path=target, free=free / 1e6))
