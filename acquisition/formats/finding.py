"""Finding the files to import in folders: which hold data, which list others, and which neither."""

import os
import re
from dataclasses import dataclass, field, replace
from itertools import takewhile
from pathlib import Path

from acquisition.formats import kind_of
from acquisition.formats.assembly import listed
from acquisition.formats.options import NO_OPTIONS, ImportOptions, Item
from acquisition.sessions.session import is_session
from resources.messages import UserError, _, explain, ngettext
from resources.progress import SILENT, Progress

MAX_FILES = 100_000
_SNIFFED_BYTES = 4096
_SNIFFED_LINES = 20
# Text that may be full of numbers, and still is no table.
_NEVER_TABLES = re.compile(
    r"\.(json|xml|html?|svg|toml|ini|cfg|ya?ml|md|rtf|tex|pdf|e?ps|py|m|c|h|dbc|a2l|dxf|ste?p|gpx"
    r"|kml|md5|sha\d*|bak|tmp|partial|rigmodel)",
    re.I,
)
_COMPANIONS = re.compile(r"\..*|~\$.*|.*\.tdms_index|thumbs\.db|desktop\.ini", re.I | re.S)


@dataclass
class Found:
    items: list[Item] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    not_data: list[Path] = field(default_factory=list)
    sessions: list[Path] = field(default_factory=list)

    @property
    def notes(self) -> list[str]:
        """What was passed over."""
        files = ngettext(
            "Passed over {count:,} file that is not data: {names}.",
            "Passed over {count:,} files that are not data: {names}.",
            len(self.not_data),
        )
        sessions = _("Passed over, as Rigwatch's own sessions or library: {names}.")
        return [
            text.format(count=len(paths), names=listed([path.name for path in paths]))
            for text, paths in ((files, self.not_data), (sessions, self.sessions))
            if paths
        ]


def find_items(
    paths: list[Path],
    options: ImportOptions = NO_OPTIONS,
    library: Path | None = None,
    progress: Progress = SILENT,
) -> Found:
    """The files among and within `paths`. Those that a manifest lists come as it describes them."""
    from acquisition.formats.manifest import is_manifest, read_manifest  # Arrow is slow to import.

    found, files = Found(), list[Path]()
    for path in paths:
        if is_session(path):
            text = _("{name} is a session already. Copy its folder into the library.")
            found.problems.append(text.format(name=path.name))
        elif not path.is_dir():
            files.append(path)
        else:
            before = len(files)
            _search(path, library and library.resolve(), files, found, progress)
            if len(files) == before:
                text = _("{path} holds no file that Rigwatch reads.")
                found.problems.append(text.format(path=path))
    plain = []
    for file in progress.each(list(dict.fromkeys(files)), _("Looking for files")):
        if not is_manifest(file):
            plain.append(file)
            continue
        try:
            found.items += read_manifest(file, options)
        except UserError as error:
            if file in paths:
                raise
            text = _("The manifest {file} was not used, so its files lack its tags: {problem}")
            found.problems.append(text.format(file=file, problem=error))
    if taken := {item.path.resolve() for item in found.items}:
        plain = [file for file in plain if file.resolve() not in taken]
    found.items = _told_apart(found.items + [Item(file, options, {}) for file in plain])
    return found


def _ends_in_numbers(path: Path) -> bool:
    with path.open("rb") as file:
        file.seek(max(file.seek(0, os.SEEK_END) - _SNIFFED_BYTES, 0))
        end = file.read().replace(b"\0", b"")
    lines = [line for line in end.splitlines() if line.strip()]
    lines = lines[len(lines) // 2 :][-_SNIFFED_LINES:]  # A short table may be half title.
    counts = [(len(re.findall(rb"\d", x)), len(re.findall(rb"[^\s,;\"]", x))) for x in lines]
    return sum(digits > letters / 6 for digits, letters in counts) > len(lines) / 2


def _search(
    folder: Path, library: Path | None, files: list[Path], found: Found, progress: Progress
) -> None:
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: _in_counting_order(entry.name))
    except OSError as error:
        found.problems.append(explain(error))
        return
    for entry in entries:
        progress(0.0, _("Looking for files"))
        path = Path(entry.path)
        if _COMPANIONS.fullmatch(entry.name):
            continue
        try:
            if not entry.is_dir():
                (files if entry.is_file() and is_data(path) else found.not_data).append(path)
            elif entry.is_symlink() or entry.is_junction():  # It may lead round in a circle.
                found.not_data.append(path)
            elif is_session(path) or path.resolve() == library:
                found.sessions.append(path)
            else:
                _search(path, library, files, found, progress)
        except OSError as error:
            found.problems.append(explain(error))
        if len(files) > MAX_FILES:
            text = _("There are more than {limit:,} files. Choose a smaller folder.")
            raise UserError(text.format(limit=MAX_FILES))


def is_data(path: Path) -> bool:
    """Text whose suffix tells nothing counts only if it ends in lines of numbers."""
    kind = "" if _NEVER_TABLES.fullmatch(path.suffix) else kind_of(path)
    return _ends_in_numbers(path) if kind == ".txt" else bool(kind)


def _in_counting_order(name: str) -> str:
    """So that run 2 comes before run 10."""
    return re.sub(r"\d+", lambda number: number[0].zfill(20), name.casefold())


def _told_apart(items: list[Item]) -> list[Item]:
    """Files of one name give their sessions the names of the folders in which they differ."""
    folders: dict[str, set[tuple[str, ...]]] = {}
    for item in items:
        folders.setdefault(item.path.stem, set()).add(item.path.parts[:-1])
    shared = {stem: shared_depth(own) for stem, own in folders.items()}
    return [
        replace(item, name=" ".join([*item.path.parts[shared[stem] : -1], stem]))
        if len(folders[stem := item.path.stem]) > 1
        else item
        for item in items
    ]


def shared_depth(folders: set[tuple[str, ...]]) -> int:
    return len(list(takewhile(lambda level: len(set(level)) == 1, zip(*folders, strict=False))))
