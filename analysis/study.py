"""An engine with the sessions that it has read: what training and scoring both start from."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any, cast

from threadpoolctl import threadpool_limits

from acquisition.sessions.checksum import quick_mark, session_sha256
from analysis import model_store
from analysis.cases import Selection, missing_tag
from analysis.engines import engine_class, settings_class
from analysis.engines.protocol import Engine, FreshModel
from analysis.evaluation import fit, held_out_score
from analysis.folds import NoHeldOutScore
from analysis.results import Addition, Evaluation, ModelCard, SampleChecksum
from analysis.review.additions import ExtendedEngine
from configs.class_order import ClassOrder
from configs.settings import validate
from resources.messages import UserError, _
from resources.progress import Progress


@contextmanager
def _one_blas_thread() -> Iterator[None]:
    """The matrices are small, and threads that wait for a busy core make them far slower."""
    with threadpool_limits(1, "blas"):
        yield


class Study:
    def __init__(
        self,
        engine: str,
        sessions: list[Path],
        target: str | None,
        settings: Mapping[str, Any] | None,
        hold_out: str | None,
        progress: Progress,
    ) -> None:
        self._name, self._target, self._hold_out = engine, target, hold_out
        self.settings = validate(settings_class(engine), settings or {}, engine)
        if hold_out is not None and hold_out == target:
            message = _('"{tag}" cannot be both learnt and held out. Hold out another tag.')
            raise UserError(message.format(tag=target))
        chosen = self.settings
        self.selection = Selection(
            sessions,
            target,
            chosen.channels,
            progress.part(0, 0.3),
            levels=chosen.levels,
            healthy=chosen.healthy,
        )
        self.selection.drop_copies(progress.part(0.3, 0.3))
        if tags := getattr(chosen, "tags", None):  # An engine may take them as inputs.
            chosen = chosen.model_copy(update={"tags": self.selection.without_copies(tags)})
        described = [session.metadata for session in self.selection.sessions]
        if hold_out is not None and not any(m.tags.get(hold_out, "").strip() for m in described):
            raise missing_tag(hold_out, described)
        self.engine = engine_class(engine)(chosen, self.selection.channels, described)
        self.cases = self.selection.read(self.engine, progress.part(0.3, 1))

    @_one_blas_thread()
    def score(self, progress: Progress, additions: Sequence[Addition] = ()) -> Evaluation:
        extended = ExtendedEngine(self.engine, self.cases, additions, progress.part(0, 0))
        return self._score(extended, self._order(additions), progress)

    @_one_blas_thread()
    def train(
        self, progress: Progress, additions: Sequence[Addition] = ()
    ) -> tuple[ModelCard, FreshModel]:
        """Fit on everything, and score on held-out sessions."""
        extended = ExtendedEngine(self.engine, self.cases, additions, progress.part(0, 0))
        tagged = self._target is not None
        checksums = {
            str(case.path): SampleChecksum(
                sha256=session_sha256(case.path, progress.part(0, 0)),
                mark=quick_mark(case.path),
                origins=" ".join(sorted(case.origins)),
            )
            for case in [*self.cases, *extended.extras]
        }
        order = self._order(additions)
        model = fit(cast(Engine, extended), self.cases, order, tagged, progress.part(0, 0.2))
        exhibits = model.exhibits(progress.part(0.2, 0.23))
        notes = self.selection.notes + model.notes()
        try:
            evaluation = self._score(extended, order, progress.part(0.23, 1))
        except NoHeldOutScore as error:
            evaluation = None
            notes.append(str(error))
        card = ModelCard(
            format_version=model_store.FORMAT_VERSION,
            engine=self._name,
            trained_at=datetime.now().astimezone(),
            target=self._target,
            classes=order.classes,
            order=order,
            channels=self.engine.channels,
            sessions=[str(case.path) for case in self.cases],
            additions=list(additions),
            checksums=checksums,
            hold_out=self._hold_out,
            simulated=any(case.metadata.simulated for case in [*self.cases, *extended.extras]),
            settings=self.settings.model_dump(),
            seed=self.settings.seed,
            evaluation=evaluation,
            rules=model.rule_table(),
            exhibits=exhibits,
            notes=notes,
        )
        return card, model

    def _order(self, additions: Sequence[Addition]) -> ClassOrder:
        names = [name for case in self.cases for name in case.classes]
        return self.selection.order.among([*names, *(addition.label for addition in additions)])

    def _score(self, extended: ExtendedEngine, order: ClassOrder, progress: Progress) -> Evaluation:
        engine, tagged = cast(Engine, extended), self._target is not None
        return held_out_score(engine, self.cases, order, tagged, self._hold_out, progress)
