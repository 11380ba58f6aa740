"""Where a stored model's rules fire, and the signal that they saw there."""

from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

from acquisition.sessions.session import Session
from analysis.model_store import load_model
from analysis.results import Stretch
from analysis.rule_results import SpeltChannel
from resources.messages import UserError, _
from resources.progress import SILENT, Progress


@runtime_checkable
class Spelling(Protocol):
    def spell(self, signal: Any) -> list[SpeltChannel]: ...


@dataclass(frozen=True)
class Firings:
    by_rule: dict[int, list[Stretch]]  # By `Rule.number`.
    unread: int  # Training sessions that have been moved, or cannot be judged.


def find_firings(model: Path, progress: Progress = SILENT) -> Firings:
    """The stretches of its training sessions that each rule decides."""
    card, fitted = load_model(model)
    by_rule: dict[int, list[Stretch]] = {}
    unread = 0
    for index, session in enumerate(card.sessions):
        part = progress.part(index / len(card.sessions), (index + 1) / len(card.sessions))
        try:
            signal = fitted.read(Session(Path(session)), part.part(0, 0.8))
        except UserError, OSError:
            unread += 1
            continue
        [judgement] = fitted.judge([signal], part.part(0.8, 1))
        for rule, group in groupby(judgement.windows, lambda window: window.rule):
            if rule is not None:
                run = list(group)
                by_rule.setdefault(rule, []).append(
                    Stretch(
                        session=session,
                        start_s=run[0].start_s,
                        end_s=run[-1].end_s,
                        truth="",
                        verdict=run[0].verdict,
                    )
                )
    return Firings(by_rule, unread)


def spell_session(model: Path, session: Path, progress: Progress = SILENT) -> list[SpeltChannel]:
    fitted = load_model(model)[1]
    if not isinstance(fitted, Spelling):
        raise UserError(_("This model does not turn signals into letters."))
    return fitted.spell(fitted.read(Session(session), progress))
