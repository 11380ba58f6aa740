"""Scoring an engine on sessions that it has not seen."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from operator import attrgetter

import numpy as np

from analysis.cases import Case, order_among
from analysis.classes import covering_labels
from analysis.engines.protocol import Engine, FreshModel
from analysis.folds import NoHeldOutScore, Split, split, split_specimens
from analysis.metrics import scores, share_right
from analysis.results import Evaluation, Fold, Matrix, Stretch, WindowVerdict
from analysis.run_verdict import Judgement
from configs.class_order import ClassOrder
from resources.messages import UserError, _
from resources.progress import Progress

_USEFUL_SHARE = 0.1  # Of the cases that always answering the commonest class gets wrong.


def fit(
    engine: Engine, cases: list[Case], order: ClassOrder, tagged: bool, progress: Progress
) -> FreshModel:
    examples = [case.example for case in cases]
    return engine.fit(examples, order_among(order, examples), tagged, progress)


def held_out_score(
    engine: Engine,
    cases: list[Case],
    order: ClassOrder,
    tagged: bool,
    hold_out: str | None,
    progress: Progress,
) -> Evaluation:
    plan = _plan(engine, cases, hold_out)
    whole = tagged and not engine.scores_windows
    nearest, told = Tally(whole, attrgetter("best")), Tally(whole, attrgetter("verdict"))
    folds = []
    scored = {id(case) for group in plan.groups.values() for case in group}
    for index, (name, group) in enumerate(plan.groups.items()):
        part = progress.part(index / len(plan.groups), (index + 1) / len(plan.groups))
        allowed = scored - set(map(id, group))
        try:
            training = [case for case in cases if id(case) in allowed]
            model = fit(engine, training, order, tagged, part.part(0, 0.9))
        except UserError as error:
            message = _("No held-out score is possible. With {name} held out: {error}")
            raise NoHeldOutScore(message.format(name=name, error=error)) from None
        judgements = model.judge([case.example.signal for case in group], part.part(0.9, 1))
        fold: Counter[tuple[str, str]] = Counter()
        for case, judgement in zip(group, judgements, strict=True):
            fold += nearest.add(case, judgement)
            if engine.says_unknown:
                told.add(case, judgement)
        folds.append(Fold(held_out=name, cases=fold.total(), accuracy=share_right(fold)))
    counted = (
        _("Each count is one session, judged as a whole.")
        if whole
        else _("Each count is one window that lies wholly within a label.")
    )
    classes = order_among(order, (case.example for case in cases)).classes
    scope, is_for_new_specimens = _scope(engine, plan)
    return Evaluation(
        **vars(nearest.matrix(classes)),
        guarded=told.matrix(classes) if engine.says_unknown else None,
        folds=folds,
        simulated=any(case.metadata.simulated for case in cases),
        protocol=" ".join(filter(None, [plan.description, counted, scope])),
        is_for_new_specimens=is_for_new_specimens,
        notes=plan.notes + _check_usefulness(nearest.counts),
    )


def _plan(engine: Engine, cases: list[Case], hold_out: str | None) -> Split:
    if hold_out is None and (tag := engine.specimen_tag([c.metadata.tags for c in cases])):
        with suppress(NoHeldOutScore):
            return split_specimens(cases, tag, engine.most_groups)
    return split(cases, hold_out, engine.most_groups)


def _scope(engine: Engine, plan: Split) -> tuple[str, bool | None]:
    folds = [(fold, case) for fold, group in enumerate(plan.groups.values()) for case in group]
    return engine.scope(
        [case.metadata.tags for _fold, case in folds],
        [case.classes for _fold, case in folds],
        [fold for fold, _case in folds],
    )


class Tally:
    def __init__(self, whole: bool, said: Callable[[Judgement | WindowVerdict], str]) -> None:
        self._whole, self._said = whole, said
        self._stretches: list[Stretch] = []
        self.counts: Counter[tuple[str, str]] = Counter()

    def add(self, case: Case, judgement: Judgement) -> Counter[tuple[str, str]]:
        labels, windows = case.example.labels, judgement.windows
        if self._whole:
            found = [(0.0, case.metadata.duration_s, labels[0].label, self._said(judgement))]
        else:
            starts_s, ends_s = np.reshape([(w.start_s, w.end_s) for w in windows], (-1, 2)).T
            covering = zip(windows, covering_labels(labels, starts_s, ends_s), strict=True)
            found = [
                (w.start_s, w.end_s, labels[k].label, self._said(w)) for w, k in covering if k >= 0
            ]
        outcomes = [
            Stretch(session=str(case.path), start_s=start_s, end_s=end_s, truth=truth, verdict=said)
            for start_s, end_s, truth, said in found
        ]
        counts = Counter((outcome.truth, outcome.verdict) for outcome in outcomes)
        self.counts += counts
        self._stretches += _merged(outcomes)
        return counts

    def matrix(self, classes: list[str]) -> Matrix:
        return Matrix(**scores(self.counts, classes), stretches=self._stretches)


def _check_usefulness(counts: Counter[tuple[str, str]]) -> list[str]:
    truths: Counter[str] = Counter()
    for (truth, _verdict), count in counts.items():
        truths[truth] += count
    [(commonest, count)] = truths.most_common(1)
    guessing = count / truths.total()
    if (share_right(counts) or 0) > guessing + _USEFUL_SHARE * (1 - guessing):
        return []
    note = _(
        'This is hardly better than always answering "{name}". These channels, or this engine, '
        "may not suit the fault."
    )
    return [note.format(name=commonest)]


def _merged(outcomes: list[Stretch]) -> list[Stretch]:
    merged: list[Stretch] = []
    for outcome in outcomes:
        last = merged[-1] if merged else None
        alike = last and (last.truth, last.verdict) == (outcome.truth, outcome.verdict)
        if last and alike and outcome.start_s <= last.end_s + 1e-6:
            last.end_s = outcome.end_s
        else:
            merged.append(outcome)
    return merged
