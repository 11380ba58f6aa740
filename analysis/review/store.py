"""The folder beside a model that holds its review. All the model's versions share it."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from acquisition.sessions.atomic import replace_file
from analysis.model_store import SUFFIX, read_card
from analysis.review.records import FORMAT_VERSION, Review, Version
from configs.trial import model_name
from resources.messages import UserError, _

_LOCK_WAIT_S = 10


def read_review(model: Path) -> Review:
    """Of any of the model's versions. Reading writes nothing."""
    card, file = read_card(model), review_folder(model) / "review.json"
    review = _parse(file) if file.exists() else Review()
    if not any((v.file, v.trained_at) == (model.name, card.trained_at) for v in review.versions):
        # It has not been met before, or has been trained anew under an old name.
        version = Version(
            number=next_number(review),
            file=model.name,
            trained_at=card.trained_at,
            classes=card.classes,
            learnt=card.additions,
        )
        review.versions = [*(v for v in review.versions if v.file != model.name), version]
        review.use(version)
    return review


@contextmanager
def editing(model: Path) -> Iterator[Review]:
    """The window, the command line and live diagnosis may all be writing at once."""
    from filelock import FileLock

    read_card(model)
    folder = review_folder(model)
    folder.mkdir(exist_ok=True)
    try:
        lock = FileLock(folder / "review.lock").acquire(timeout=_LOCK_WAIT_S)
    except TimeoutError:
        raise UserError(_("Another Rigwatch is changing this review. Try again.")) from None
    with lock:
        review = read_review(model)
        yield review
        replace_file(folder / "review.json", review.model_dump_json(indent=1).encode())


def rename_versions(model: Path, renamed: Callable[[str], str]) -> None:
    """After a model's files were renamed. A review that cannot be read stays as it is."""
    file = review_folder(model) / "review.json"
    with suppress(UserError, FileNotFoundError):
        review = _parse(file)
        for version in review.versions:
            version.file = renamed(version.file)
        replace_file(file, review.model_dump_json(indent=1).encode())


def next_number(review: Review) -> int:
    return max((version.number for version in review.versions), default=0) + 1


def version_path(model: Path, number: int) -> Path:
    return model.with_name(f"{model_name(model)}.v{number}{SUFFIX}")


def review_folder(model: Path) -> Path:
    return model.with_name(model_name(model) + ".review")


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
