"""Learning approved stretches besides the labelled sessions, with any engine."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from acquisition.sessions.metadata import Label
from acquisition.sessions.origins import run_numbers
from analysis.cases import Case, order_among
from analysis.classes import joined
from analysis.engines.protocol import Engine, Example, FreshModel
from analysis.results import Addition
from configs.class_order import ClassOrder
from configs.settings import validate
from resources.messages import UserError, _, explain
from resources.progress import Progress


class ExtendedEngine:
    """Stands for an engine, and adds the approved stretches to whatever that is fitted to.

    They are never scored, and are held out with their run, so scores stay comparable and honest.
    """

    def __init__(
        self, engine: Engine, cases: list[Case], additions: Sequence[Addition], progress: Progress
    ) -> None:
        self._engine, self._cases = engine, cases
        self._amended: dict[int, Example] = {}
        self.extras: list[Case] = []
        by_session = defaultdict(list)
        for addition in additions:
            by_session[Path(addition.session).resolve(), str(addition.options)].append(addition)
        examples = {case.path.resolve(): case.example for case in cases} if additions else {}
        for (path, _options), own in by_session.items():
            if example := examples.get(path):
                labels = self._amended.get(id(example), example).labels
                self._amended[id(example)] = Example(example.signal, _over(labels, own))
            else:
                self.extras.append(self._read(path, own, progress))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._engine, name)

    def fit(
        self, examples: list[Example], order: ClassOrder, tagged: bool, progress: Progress
    ) -> FreshModel:
        given = set(map(id, examples))
        runs = run_numbers([case.origins for case in [*self._cases, *self.extras]])
        own, extra = runs[: len(self._cases)], runs[len(self._cases) :]
        held_out = {n for n, c in zip(own, self._cases, strict=True) if id(c.example) not in given}
        examples = [self._amended.get(id(example), example) for example in examples]
        examples += [
            c.example for n, c in zip(extra, self.extras, strict=True) if n not in held_out
        ]
        return self._engine.fit(examples, order_among(order, examples), tagged, progress)

    def _read(self, path: Path, additions: list[Addition], progress: Progress) -> Case:
        from acquisition.formats import open_recording
        from acquisition.formats.options import ImportOptions

        try:
            options = validate(ImportOptions, additions[0].options, path.name)
            recording = open_recording(path, options, progress)
            if recording.metadata.is_set_aside:
                raise UserError(_("Tagged keep=no."))
            signal = self._engine.read(recording, progress)
        except (UserError, OSError) as error:
            message = _("{name} cannot be learnt. {reason} Restore it, or reject its captures.")
            raise UserError(message.format(name=path.name, reason=explain(error))) from None
        return Case(path, recording.metadata, Example(signal, _over([], additions)))


def _over(labels: list[Label], additions: list[Addition]) -> list[Label]:
    """Where an addition and a label overlap, the addition holds."""
    for added in additions:
        labels = [
            Label(label=label.label, start_s=start_s, end_s=end_s)
            for label in labels
            for start_s, end_s in [
                (label.start_s, min(label.end_s, added.start_s)),
                (max(label.start_s, added.end_s), label.end_s),
            ]
            if end_s > start_s
        ]
        labels.append(Label(label=added.label, start_s=added.start_s, end_s=added.end_s))
    return joined(labels)
