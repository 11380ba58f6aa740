"""Rules kept as a model file, and applied to new rows."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import Field

from acquisition.sessions.recording import Recording
from analysis import model_store
from analysis.engines.protocol import State
from analysis.quality.columns import Column
from analysis.quality.flags import Flags, flag_rows
from analysis.quality.items import Item
from analysis.quality.rules import ARRAYS, MinedRules
from analysis.quality.runs import Run, describe_run, series_of_runs
from analysis.quality.settings import MiningSettings
from analysis.quality.table import Table
from analysis.results import NO_DATA, ModelCard, WindowVerdict
from analysis.review.store import replacing
from analysis.rule_results import RuleTable
from analysis.run_verdict import Judgement
from configs.settings import Settings
from resources.messages import UserError, _
from resources.progress import SILENT, Progress

ENGINE = "quality-rules"
_RULES_ON_CARD = 200


class _Description(Settings):
    items: list[Item]
    rows: int = Field(gt=0)
    settings: MiningSettings
    columns: list[Column]
    source: str
    sheet: str | None = None
    simulated: bool
    notes: list[str]


def state_of(rules: MinedRules, **more: Any) -> State:
    values = {f.name: getattr(rules, f.name) for f in fields(rules) if f.name not in ARRAYS}
    arrays = {name: np.ascontiguousarray(getattr(rules, name)) for name in ARRAYS}
    return State({"rules": _Description(**values).model_dump(mode="json"), **more}, arrays)


def rules_from(state: State) -> MinedRules:
    """Raises ValueError for a state that `state_of` cannot have made."""
    described, arrays = _Description.model_validate(state.values.get("rules")), state.arrays
    shapes = [(name, array.dtype.kind, array.ndim) for name, array in sorted(arrays.items())]
    if shapes != sorted(zip(ARRAYS, "iiiiifbb", [2, 2, 1, 1, 1, 1, 1, 1], strict=True)):
        raise ValueError("not the arrays of a set of rules")
    values: dict[str, Any] = {**dict(described), **arrays}
    rules = MinedRules(**values)
    sides = rules.antecedents, rules.consequents
    if not (
        len({len(array) for array in arrays.values()}) == 1
        and all(side.shape[1] and (side[:, 0] >= 0).all() for side in sides)
        and all(((side >= -1) & (side < len(rules.items))).all() for side in sides)
        and ((rules.both > 0) & (rules.both <= np.minimum(rules.x, rules.y))).all()
    ):
        raise ValueError("the rules do not fit their items")
    return rules


@dataclass(frozen=True)
class TableModel:
    """Rules mined from a table. Those mined from a library can judge sessions too."""

    rules: MinedRules

    def state(self) -> State:
        return state_of(self.rules)

    def notes(self) -> list[str]:
        return self.rules.notes

    def rule_table(self) -> RuleTable:
        note = _("A row is flagged by the most confident rule whose conditions it meets.")
        if len(self.rules) > _RULES_ON_CARD:
            more = _("These are the first {count} of {total:,} rules.")
            note += " " + more.format(count=_RULES_ON_CARD, total=len(self.rules))
        return self.rules.take(slice(_RULES_ON_CARD)).rule_table(note)

    def read(self, recording: Recording, progress: Progress) -> tuple[Run, float]:
        return describe_run(recording, progress), recording.metadata.duration_s

    def judge(self, signals: Sequence[tuple[Run, float]], progress: Progress) -> list[Judgement]:
        series = series_of_runs([run for run, _duration_s in signals], [])
        try:
            flags = flag_rows(self.rules, Table(series, np.arange(len(signals))), progress)
        except UserError as error:
            advice = _('These rules are for rows of a table: apply them with "rigwatch flag".')
            raise UserError(f"{error} {advice}") from None
        return [_judgement(flags, row, signal[1]) for row, signal in enumerate(signals)]


def _judgement(flags: Flags, row: int, duration_s: float) -> Judgement:
    number, verdict, reason = None, _("not flagged"), _("No rule matched.")
    if (rule := int(flags.rule[row])) >= 0:
        number, (reason, verdict) = rule + 1, flags.rules.words(rule)
    elif flags.is_incomplete[row]:
        verdict, reason = NO_DATA, _("A value that the rules need is missing.")
    said: dict[str, Any] = {"verdict": verdict, "best": verdict, "reason": reason}
    window = WindowVerdict(start_s=0, end_s=duration_s, rule=number, **said)
    return Judgement(**said, windows=[window], seconds={verdict: duration_s})


def store_rules(rules: MinedRules, path: Path, progress: Progress = SILENT) -> None:
    """Usually those that are `fit_to_flag()`."""
    if not len(rules):
        raise UserError(_("There are no rules to store. Lower the least support or confidence."))
    chance = [] if rules.is_significant.all() else [_("Some of the stored rules may be chance.")]
    rules = replace(rules, notes=chance)
    model = TableModel(rules)
    results = [rules.items[number] for number in np.unique(rules.consequents) if number >= 0]
    card = ModelCard(
        format_version=model_store.FORMAT_VERSION,
        engine=ENGINE,
        trained_at=datetime.now().astimezone(),
        target=None,
        classes=[item.text for item in results],
        channels=[],
        sessions=[],
        simulated=rules.simulated,
        settings=rules.settings.model_dump(),
        seed=0,
        evaluation=None,
        rules=model.rule_table(),
        notes=[_("Mined from {path}.").format(path=rules.source), *model.notes()],
    )
    progress(0.5)
    with replacing(path, card):
        model_store.save_model(path, card, model)


def load_rules(path: Path) -> MinedRules:
    _card, model = model_store.load_model(path)
    if not isinstance(model, TableModel):
        message = _('{name} was trained on signals. Apply it with "rigwatch diagnose".')
        raise UserError(message.format(name=path.name))
    return model.rules
