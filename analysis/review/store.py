"""The folder beside a model that holds its review. All the model's versions share it."""

import json
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from acquisition.sessions.atomic import replace_file
from analysis.model_store import SUFFIX, check_destination, read_card
from analysis.results import ModelCard
from analysis.review.records import FORMAT_VERSION, Review, Version
from configs.trial import model_name
from resources.messages import UserError, _

_LOCK_WAIT_S = 10


def read_review(model: Path) -> Review:
    """Of any of the model's versions. Reading writes nothing."""
    card, file = read_card(model), _review_file(model)
    review = _parse(file) if file.exists() else Review()
    if not any((v.file, v.trained_at) == (model.name, card.trained_at) for v in review.versions):
        # It has not been met before, or has been trained anew under an old name.
        version = _version(next_number(review), model, card)
        review.versions = [*(v for v in review.versions if v.file != model.name), version]
        review.use(version)
    return review


@contextmanager
def editing(model: Path) -> Iterator[Review]:
    """The window, the command line and live diagnosis may all be writing at once."""
    read_card(model)
    with _locked(model):
        review = read_review(model)
        yield review
        _write(model, review)


def check_new_model(path: Path) -> None:
    """Refuse a name under which a new model would lose or inherit versions or decisions."""
    check_destination(path)
    file = _review_file(path)
    review = _parse(file) if file.exists() else Review()
    if review.of("approved", "rejected", "learnt") or _has_other_versions(path, review):
        message = _(
            'The model "{name}" has versions or decided captures, which a new model would lose or '
            "take over. Choose another name."
        )
        raise UserError(message.format(name=model_name(path)))


@contextmanager
def replacing(path: Path, card: ModelCard) -> Iterator[None]:
    """Store a new model in this block. Captures go on waiting only if it is the same, retrained."""
    if not _review_file(path).exists():
        check_new_model(path)
        yield
        return
    with _locked(path):
        check_new_model(path)  # A capture may have been decided during training.
        last_item, is_same = _parse(_review_file(path)).last_item, _is_retrained(path, card)
        yield
        if not is_same:
            first = _version(1, path, card)
            _write(path, Review(last_item=last_item, versions=[first], current=1))


def rename_versions(model: Path, renamed: Callable[[str], str]) -> None:
    """After a model's files were renamed. A review that cannot be read stays as it is."""
    with suppress(UserError, FileNotFoundError):
        review = _parse(_review_file(model))
        for version in review.versions:
            version.file = renamed(version.file)
        _write(model, review)


def next_number(review: Review) -> int:
    return max((version.number for version in review.versions), default=0) + 1


def version_path(model: Path, number: int) -> Path:
    return model.with_name(f"{model_name(model)}.v{number}{SUFFIX}")


def review_folder(model: Path) -> Path:
    return model.with_name(model_name(model) + ".review")


def _review_file(model: Path) -> Path:
    return review_folder(model) / "review.json"


def _version(number: int, model: Path, card: ModelCard) -> Version:
    return Version(
        number=number,
        file=model.name,
        trained_at=card.trained_at,
        classes=card.classes,
        learnt=card.additions,
    )


def _has_other_versions(path: Path, review: Review) -> bool:
    listed = {version.file for version in review.versions}
    for file in path.parent.glob(f"*{SUFFIX}"):
        is_kin = model_name(file).casefold() == model_name(path).casefold()
        if not is_kin or (path.exists() and file.exists() and file.samefile(path)):
            continue
        with suppress(UserError):
            if file.name in listed or read_card(file).additions:
                return True
    return False


def _is_retrained(path: Path, new: ModelCard) -> bool:
    try:
        old = read_card(path)
    except UserError:
        return False
    is_alike = (old.engine, old.target) == (new.engine, new.target)
    has_classes = set(old.classes) <= set(new.classes)
    return is_alike and has_classes and not set(old.sessions).isdisjoint(new.sessions)


def _locked(model: Path) -> AbstractContextManager[object]:
    from filelock import FileLock

    review_folder(model).mkdir(exist_ok=True)
    try:
        return FileLock(review_folder(model) / "review.lock").acquire(timeout=_LOCK_WAIT_S)
    except TimeoutError:
        raise UserError(_("Another Rigwatch is changing this review. Try again.")) from None


def _write(model: Path, review: Review) -> None:
    replace_file(_review_file(model), review.model_dump_json(indent=1).encode())


def _parse(file: Path) -> Review:
    try:
        values = json.loads(file.read_bytes())
        if values["format_version"] > FORMAT_VERSION:
            message = _("{file} was stored by a newer Rigwatch. Update Rigwatch to open it.")
            raise UserError(message.format(file=file))
        review = Review.model_validate(values, extra="forbid")  # Or a slip would drop a list.
        if review.current in (version.number for version in review.versions):
            return review
    except ValueError, KeyError, TypeError, RecursionError:
        pass
    message = _("{file} is damaged. Restore it, or move it away to start an empty queue.")
    raise UserError(message.format(file=file))
