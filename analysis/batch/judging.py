"""A stored model applied to one session after another."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from acquisition.formats import open_recording
from acquisition.formats.options import ImportOptions
from acquisition.sessions.metadata import FILE_NAME
from analysis import model_store
from analysis.batch.cache import Cache, judge_checksum, session_checksum
from analysis.cases import expand
from analysis.results import NO_DATA, Diagnosis
from analysis.review.captures import capture_checksum
from analysis.review.queue import enqueue
from resources.crew import Crew, usable_cores
from resources.messages import UserError, _, explain
from resources.progress import SILENT, Cancelled, Progress

_WINDOWS_HELD = 20_000  # The queue is written once for so many.
_CHECKING_SHARE = 0.1


def diagnose_each(
    model: Path,
    paths: list[Path],
    options: ImportOptions | None = None,
    progress: Progress = SILENT,
    review: bool = True,
    cores: int | None = None,
) -> Iterator[Diagnosis]:
    """As `actions.diagnose`, in the order of the paths, holding only a few at a time."""
    card, paths = model_store.read_card(model), expand(paths)
    options = options or ImportOptions()
    files = [path for path in paths if path.is_file() and path.name != FILE_NAME]
    if files and not card.channels:
        message = _(
            "{model} holds rules for the rows of a table, and reads no signal. "
            'Apply it with: rigwatch flag "{model}" "{file}"'
        )
        raise UserError(message.format(model=model, file=files[0]))
    problems = []
    with closing(_judged(model, paths, options, progress, cores or usable_cores())) as judged:
        for batch in _batches(judged):
            problems += [one.problem for one in batch if one.problem]
            if len(problems) == len(paths):
                raise UserError(problems[0])
            diagnoses = [one.diagnosis for one in batch]
            if review:
                _queue(model, diagnoses, options)
            yield from diagnoses


@dataclass(frozen=True)
class _Judged:
    diagnosis: Diagnosis
    problem: str = ""  # Why it could not be judged.
    checksum: str = ""  # Under which to keep it, if it may be kept.

    @classmethod
    def failure(cls, path: Path, reason: str, **known: Any) -> _Judged:
        about: dict[str, Any] = {"session": str(path), "tags": {}, "simulated": False} | known
        return cls(
            Diagnosis(**about, verdict=NO_DATA, best=NO_DATA, reason=reason, windows=[]),
            reason if path.name in reason else f"{path.name}: {reason}",
        )


class _Judge:
    def __init__(self, model: Path, options: ImportOptions, checksum: str) -> None:
        self._arguments = self._model, self._options, self._checksum = model, options, checksum
        self._loaded: Any = None

    def __reduce__(self) -> tuple[Any, ...]:
        return _Judge, self._arguments  # Each process loads the model for itself.

    def prepare(self) -> None:
        from threadpoolctl import ThreadpoolController

        if self._loaded is None:
            self._loaded = model_store.load_model(self._model)[1], ThreadpoolController()
            now = self._checksum and judge_checksum(self._model, self._options.model_dump_json())
            if now != self._checksum:
                raise UserError(_("The model was replaced meanwhile. Diagnose again."))

    def __call__(self, path: Path, progress: Progress) -> _Judged:
        self.prepare()
        fitted, libraries = self._loaded
        known: dict[str, Any] = {}
        try:
            checksum = self._checksum and session_checksum(path, self._checksum, progress)
            diagnosed = capture_checksum(path)  # First, so that a change meanwhile is noticed.
            recording = open_recording(path, self._options, progress.part(0, 0.3))
            known = {"tags": recording.metadata.tags, "simulated": recording.metadata.simulated}
            with libraries.limit(limits=1):  # Sums then do not depend on who works them out.
                signal = fitted.read(recording, progress.part(0.3, 0.8))
                [judgement] = fitted.judge([signal], progress.part(0.8, 1))
            diagnosis = Diagnosis(session=str(path), checksum=diagnosed, **known, **vars(judgement))
        except Cancelled:
            raise
        except Exception as error:
            return _Judged.failure(path, explain(error), **known)
        return _Judged(diagnosis, checksum=checksum)


def _judged(
    model: Path, paths: list[Path], options: ImportOptions, progress: Progress, cores: int
) -> Generator[_Judged]:
    if len(paths) == 1:
        progress(0, _("Diagnosing"))
        yield _Judge(model, options, "")(paths[0], progress)
        return
    checksum = judge_checksum(model, options.model_dump_json())
    judge = _Judge(model, options, checksum)
    with closing(Cache(model)) as cache:
        kept = _still_true(cache, paths, checksum, progress.part(0, _CHECKING_SHARE))
        todo = [path for path in paths if path not in kept]
        rest = progress.part(max(len(kept) / len(paths), _CHECKING_SHARE), 1)
        with closing(Crew(judge, todo, _lost).results(cores, rest, _("Diagnosing"))) as fresh:
            for path in paths:
                if progress.is_cancelled():
                    raise Cancelled
                if path in kept and (diagnosis := cache.get(path, kept[path])):
                    yield _Judged(diagnosis)
                    continue
                one = judge(path, rest.part(0, 0)) if path in kept else next(fresh)
                if one.checksum:
                    cache.put(path, one.checksum, one.diagnosis)
                yield one


def _still_true(cache: Cache, paths: list[Path], judge: str, progress: Progress) -> dict[Path, str]:
    kept = {}
    for index, path in enumerate(paths):
        if checksum := cache.checksum(path):
            here = progress.part(index / len(paths), 1)
            with suppress(OSError):
                if session_checksum(path, judge, here) == checksum:
                    kept[path] = checksum
    return kept


def _lost(path: Path) -> _Judged:
    reason = _("The process that judged it stopped, perhaps for want of memory. Diagnose again.")
    return _Judged.failure(path, reason)


def _batches(judged: Iterable[_Judged]) -> Iterator[list[_Judged]]:
    batch, windows = [], 0
    for one in judged:
        batch.append(one)
        windows += len(one.diagnosis.windows) + 1
        if windows >= _WINDOWS_HELD:
            yield batch
            batch, windows = [], 0
    yield batch


def _queue(model: Path, diagnoses: list[Diagnosis], options: ImportOptions) -> None:
    try:
        enqueue(model, diagnoses, options.model_dump(exclude_defaults=True))
    except (UserError, OSError) as error:
        # The verdicts stand even where the model lies on a read-only disk.
        note = _("Nothing was queued for review. {reason}").format(reason=explain(error))
        for diagnosis in diagnoses:
            diagnosis.reason += " " + note
