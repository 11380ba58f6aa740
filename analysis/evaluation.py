"""Scoring an engine on sessions that it has not seen."""

from collections import Counter

import numpy as np

from analysis.cases import Case, classes_of
from analysis.classes import covering_labels
from analysis.engines.protocol import Engine, Judgement, Model
from analysis.folds import NoHeldOutScore, split
from analysis.metrics import scores, share_right
from analysis.results import Evaluation, Fold, Stretch
from resources.messages import UserError, _
from resources.progress import Progress

_USEFUL_SHARE = 0.1  # Of the cases that always answering the commonest class gets wrong.


def fit(engine: Engine, cases: list[Case], tagged: bool, progress: Progress) -> Model:
    return engine.fit([case.example for case in cases], classes_of(cases), tagged, progress)


def held_out_score(
    engine: Engine, cases: list[Case], tagged: bool, hold_out: str | None, progress: Progress
) -> Evaluation:
    plan = split(cases, hold_out)
    counts: Counter[tuple[str, str]] = Counter()
    folds, stretches = [], []
    scored = {id(case) for group in plan.groups.values() for case in group}
    for index, (name, group) in enumerate(plan.groups.items()):
        part = progress.part(index / len(plan.groups), (index + 1) / len(plan.groups))
        allowed = scored - set(map(id, group))
        try:
            model = fit(engine, [c for c in cases if id(c) in allowed], tagged, part.part(0, 0.9))
        except UserError as error:
            message = _("No held-out score is possible. With {name} held out: {error}")
            raise NoHeldOutScore(message.format(name=name, error=error)) from None
        judgements = model.judge([case.example.signal for case in group], part.part(0.9, 1))
        fold: Counter[tuple[str, str]] = Counter()
        for case, judgement in zip(group, judgements, strict=True):
            outcomes = _session_outcome(case, judgement) if tagged else _windows(case, judgement)
            fold.update((outcome.truth, outcome.verdict) for outcome in outcomes)
            stretches += _merged(outcomes)
        folds.append(Fold(held_out=name, cases=fold.total(), accuracy=share_right(fold)))
        counts += fold
    counted = (
        _("Each count is one session, judged as a whole.")
        if tagged
        else _("Each count is one window that lies wholly within a label.")
    )
    return Evaluation(
        **scores(counts, classes_of(cases)),
        folds=folds,
        simulated=any(case.metadata.simulated for case in cases),
        protocol=f"{plan.description} {counted}",
        notes=plan.notes + _check_usefulness(counts),
        stretches=stretches,
    )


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


def _session_outcome(case: Case, judgement: Judgement) -> list[Stretch]:
    whole = Stretch(
        session=str(case.path),
        start_s=0.0,
        end_s=case.metadata.duration_s,
        truth=case.example.labels[0].label,
        verdict=judgement.verdict,
    )
    return [whole]


def _windows(case: Case, judgement: Judgement) -> list[Stretch]:
    labels, windows = case.example.labels, judgement.windows
    starts_s, ends_s = np.reshape([(w.start_s, w.end_s) for w in windows], (-1, 2)).T
    return [
        Stretch(
            session=str(case.path),
            start_s=window.start_s,
            end_s=window.end_s,
            truth=labels[index].label,
            verdict=window.verdict,
        )
        for window, index in zip(windows, covering_labels(labels, starts_s, ends_s), strict=True)
        if index >= 0
    ]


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
