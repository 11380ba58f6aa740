"""The folder of models: listing, renaming and deleting them, and carrying them between laptops."""

import itertools
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from pathvalidate import is_valid_filename

from acquisition.sessions.atomic import rename, replace_file
from acquisition.sessions.checksum import quick_mark
from acquisition.sessions.origins import Runs, origins_of
from analysis import model_store
from analysis.batch.cache import cache_file
from analysis.exhibits import Exhibits
from analysis.model_store import SUFFIX
from analysis.results import ModelCard
from analysis.review.store import read_review, rename_versions, replacing
from configs.trial import model_name
from resources.messages import UserError, _, explain
from resources.progress import SILENT, Progress

_LONGEST_NAME = 90


@dataclass(frozen=True)
class Shelved:
    """One version of a model. One that cannot be read has a problem in place of a card."""

    path: Path
    card: ModelCard | None = None  # Without its exhibits.
    problem: str = ""
    version: int = 1
    in_use: bool = True
    absent: list[str] = field(default_factory=list)  # Training sessions that are not here.

    @property
    def name(self) -> str:
        return model_name(self.path)


def families(folder: Path) -> list[Path]:
    """One file of each model, whichever its version. The last to be stored comes first."""
    files = [file for file in folder.glob(f"*{SUFFIX}") if file.is_file()]
    files.sort(key=lambda file: (file.stat().st_mtime, file.name), reverse=True)
    return list({model_name(file): file for file in files}.values())


def list_models(folder: Path, progress: Progress = SILENT) -> list[Shelved]:
    listed = [describe(path) for path in progress.each(list(folder.glob(f"*{SUFFIX}")))]
    return sorted(listed, key=lambda one: (one.name, one.version), reverse=True)


def describe(path: Path) -> Shelved:
    try:
        card = model_store.read_card(path).model_copy(update={"exhibits": Exhibits()})
    except (UserError, OSError) as error:
        return Shelved(path, problem=explain(error))
    try:
        review = read_review(path)
    except (UserError, OSError) as error:
        return Shelved(path, card, explain(error), absent=absent_sessions(card))
    number = next(version.number for version in review.versions if version.file == path.name)
    return Shelved(path, card, "", number, number == review.current, absent_sessions(card))


def absent_sessions(card: ModelCard) -> list[str]:
    return [session for session in card.sessions if not is_here(session)]


def learnt_by(card: ModelCard, *, at_once: bool = False) -> Callable[[Path], bool]:
    """Whether it learnt a part of a session's run, as a training session or an approved capture."""
    paths, marks, origins = set(), set(), []
    for path in {*card.sessions, *card.checksums}:
        known = card.checksums.get(path)
        if known and known.origins:
            origins.append(set(known.origins.split()))
            continue
        # A model of format 1 keeps no origins, but what it learnt may still be here.
        if not (mark := known and known.mark):
            paths.add(path)
        marks.add(mark)
        if is_here(path) and mark in (None, quick_mark(Path(path))):
            origins.append(origins_of(Path(path), at_once=at_once))
    runs, marks = Runs(origins), marks - {None}
    return lambda session: (
        str(session.absolute()) in paths
        or (bool(marks) and quick_mark(session) in marks)
        or origins_of(session, at_once=at_once) in runs
    )


def is_here(session: str) -> bool:
    try:
        return Path(session).exists()
    except OSError:  # A path from another computer may not even be looked at on this one.
        return False


def rename_model(model: Path, name: str) -> Path:
    """With all its versions and its queue. Returns the new path of the version given."""
    name, old = " ".join(name.split()), model_name(model)
    is_usable = is_valid_filename(name, "universal") and not name.startswith(".")
    if not is_usable or len(name) > _LONGEST_NAME or model_name(Path(name + SUFFIX)) != name:
        message = _(
            '"{name}" cannot name a model. Use at most {most} letters, none of '
            '\\ / : * ? " < > |, and no ending such as .v2'
        )
        raise UserError(message.format(name=name[:_LONGEST_NAME], most=_LONGEST_NAME))
    if name.casefold() in _taken(model.parent, but=old):
        raise UserError(_('There is already a model "{name}".').format(name=name))
    return _move(model, model.parent, name)


def trash_folder(folder: Path) -> Path:
    return folder / "Trash"


def move_model(model: Path, folder: Path) -> Path:
    """Into the trash or out of it, with all its versions. A name in use there gets a number."""
    folder.mkdir(parents=True, exist_ok=True)
    return _move(model, folder, _free_name(folder, model_name(model)))


def copy_name(one: Shelved) -> str:
    """On another laptop it stands alone, so its version is only a part of its name."""
    name = _("{name} (version {number})").format(name=one.name, number=one.version)
    return (name if one.version > 1 else one.name) + SUFFIX


def save_copy(model: Path, out: Path, progress: Progress = SILENT) -> Path:
    """One file, which holds all that diagnosing needs."""
    card, _model = model_store.load_model(model)
    content = model.read_bytes()
    progress(1, _("Storing the model"))
    with replacing(out, card):
        replace_file(out, content)
    if out.read_bytes() != content:
        raise UserError(_("The copy {path} is faulty. Try another disk.").format(path=out))
    return out


def add_model(file: Path, folder: Path, progress: Progress = SILENT) -> Path:
    """Check a model and copy it into the folder. No other is replaced, and none is added twice."""
    model_store.load_model(file)
    content = file.read_bytes()
    for stored in folder.glob(f"*{SUFFIX}"):
        if stored.stat().st_size == len(content) and stored.read_bytes() == content:
            return stored
    progress(1, _("Storing the model"))
    folder.mkdir(parents=True, exist_ok=True)
    stem = re.sub(r"\.(v\d+)$", r" \1", file.stem)  # Or it would join a model of that name here.
    added = folder / (_free_name(folder, stem.lstrip(".")[:_LONGEST_NAME]) + SUFFIX)
    replace_file(added, content)
    return added


def _members(folder: Path) -> Iterator[tuple[str, Path]]:
    """Each model file and review folder, with the name of the model that it belongs to."""
    yield from ((model_name(file), file) for file in folder.glob(f"*{SUFFIX}"))
    yield from ((review.stem, review) for review in folder.glob("*.review"))


def _taken(folder: Path, but: str = "") -> set[str]:
    return {name.casefold() for name, _path in _members(folder) if name != but}


def _free_name(folder: Path, name: str) -> str:
    taken, numbered = _taken(folder), (f"{name} ({number})" for number in itertools.count(2))
    return next(n for n in itertools.chain([name], numbered) if n.casefold() not in taken)


def _move(model: Path, folder: Path, name: str) -> Path:
    """All of it moves, or none."""
    old, moved = model_name(model), []

    def place(file_name: str) -> Path:
        return folder / (name + file_name.removeprefix(old))

    try:
        for path in [path for owner, path in _members(model.parent) if owner == old]:
            rename(path, place(path.name))
            moved.append(path)
        rename_versions(place(model.name), lambda file: place(file).name)
    except BaseException:
        for path in moved:
            rename(place(path.name), path)
        raise
    for path in moved:
        with suppress(OSError):
            cache_file(path).unlink()
    return place(model.name)
