"""Any engine's rules as arrays, so that a million can be sorted and filtered. Words come last."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from analysis.rule_results import Measure, RuleTable, Term
from resources.messages import _
from resources.progress import SILENT, Progress

NO_TERM = -1
_ROWS_AT_ONCE = 10_000


@dataclass(frozen=True)
class RuleFilter:
    """Each word must be somewhere in the rule's conditions or outcomes, in any letter case."""

    words: str = ""
    least: Mapping[str, float] = field(default_factory=dict)  # By `Measure.key`.


@dataclass(frozen=True)
class RuleSet:
    """A row of each array for each rule. Terms are places in `terms`, padded with `NO_TERM`."""

    terms: Sequence[Term]
    conditions: np.ndarray
    outcomes: np.ndarray
    events: np.ndarray  # The event of each condition, from 0. All zero where time plays no part.
    numbers: np.ndarray
    measures: Sequence[Measure]  # The most useful first, with "support" and "confidence".
    figures: Mapping[str, np.ndarray]  # By `Measure.key`.
    outcome_title: str
    main_measures: int = 4  # So many are shown until all are asked for.
    simulated: bool = False

    @classmethod
    def of(cls, table: RuleTable) -> RuleSet:
        places: dict[Term, int] = {}
        width = max((sum(map(len, rule.events)) for rule in table.rules), default=0) or 1
        conditions = np.full((len(table.rules), width), NO_TERM, np.int32)
        events = np.zeros(conditions.shape, np.int8)
        outcomes = np.zeros((len(table.rules), 1), np.int32)
        for row, rule in enumerate(table.rules):
            outcomes[row] = places.setdefault(Term(subject="", text=rule.label), len(places))
            timed = [(k, term) for k, event in enumerate(rule.events) for term in event]
            for column, (events[row, column], term) in enumerate(timed):
                conditions[row, column] = places.setdefault(term, len(places))
        figures = {
            measure.key: np.array([rule.measures.get(measure.key) for rule in table.rules], float)
            for measure in table.measures
        }
        numbers = np.array([rule.number for rule in table.rules], int)
        return cls(
            [*places], conditions, outcomes, events, numbers, table.measures, figures, _("Verdict")
        )

    def __len__(self) -> int:
        return len(self.numbers)

    def take(self, rows: np.ndarray) -> RuleSet:
        return replace(
            self,
            conditions=self.conditions[rows],
            outcomes=self.outcomes[rows],
            events=self.events[rows],
            numbers=self.numbers[rows],
            figures={key: values[rows] for key, values in self.figures.items()},
        )

    def events_of(self, row: int) -> list[list[Term]]:
        return self._grouped(self.conditions[row].tolist(), self.events[row].tolist())

    def when(self, row: int) -> str:
        return in_words(self.events_of(row))

    def then(self, row: int) -> str:
        return in_words([[self.terms[n] for n in self.outcomes[row].tolist() if n != NO_TERM]])

    def _grouped(self, terms: list[int], events: list[int]) -> list[list[Term]]:
        grouped: dict[int, list[Term]] = {}
        for term, event in zip(terms, events, strict=True):
            if term != NO_TERM:
                grouped.setdefault(event, []).append(self.terms[term])
        return [*grouped.values()]

    def passing(self, wanted: RuleFilter) -> np.ndarray:
        """A mask of the rules."""
        kept = np.ones(len(self), bool)
        for key, least in wanted.least.items():
            kept &= self.figures[key] >= least
        for word in wanted.words.casefold().split():
            has_word = np.array([*(word in term.text.casefold() for term in self.terms), False])
            found = np.zeros(len(self), bool)
            for column in (*self.conditions.T, *self.outcomes.T):
                found |= has_word[column]
            kept &= found
        return kept

    def alphabetical(self, side: np.ndarray) -> np.ndarray:
        """Keys that sort the rules by the words of `conditions` or of `outcomes`."""
        texts = [term.text.casefold() for term in self.terms]
        ranks = np.append(np.unique(texts, return_inverse=True)[1] + 1, 0)
        keys, base = np.zeros(len(self), np.int64), len(ranks)
        for column in side.T:
            if keys.max(initial=0) >= np.iinfo(np.int64).max // base - 1:
                keys = np.unique(keys, return_inverse=True)[1]
            keys = keys * base + ranks[column]
        return keys

    def subjects(self) -> tuple[list[str], np.ndarray]:
        """The subjects, and for each term, and last for `NO_TERM`, its place among them."""
        places: dict[str, int] = {}
        numbers = [places.setdefault(term.subject, len(places)) for term in self.terms]
        return [*places], np.array([*numbers, NO_TERM])

    def leads(self, rows: np.ndarray, most_outcomes: int) -> dict[str, list[dict[str, int]]]:
        """For the commonest outcomes and each event: how many conditions speak of each subject."""
        names, subject_of = self.subjects()
        firsts = self.outcomes[rows, 0]
        counts = np.bincount(firsts)
        leads = {}
        for outcome in np.sort(np.argsort(-counts, kind="stable")[:most_outcomes]):
            if not counts[outcome]:
                continue
            own = rows[firsts == outcome]
            subjects, events = subject_of[self.conditions[own]], self.events[own].astype(int)
            cells = (events * len(names) + subjects)[subjects != NO_TERM]
            tally = np.bincount(cells, minlength=(events.max() + 1) * len(names))
            leads[self.terms[outcome].text] = [
                {names[k]: int(row[k]) for k in np.argsort(-row, kind="stable") if row[k]}
                for row in tally.reshape(-1, len(names))
            ]
        return leads


def in_words(events: Sequence[Sequence[Term]]) -> str:
    return _(", then ").join(_(" and ").join(term.text for term in event) for event in events)


def export_rules(
    rules: RuleSet, path: Path, progress: Progress = SILENT, inputs: Sequence[Path | str] = ()
) -> Path:
    """Every rule with every measure, as CSV or Excel."""
    from acquisition.formats.sheets import write_sheet

    def cells(measure: Measure, part: slice) -> list[object]:
        values = rules.figures[measure.key][part].tolist()
        return [_("yes") if value else None for value in values] if measure.is_flag else values

    def rows() -> Iterator[tuple[object, ...]]:
        for start in range(0, len(rules), _ROWS_AT_ONCE):
            part = slice(start, start + _ROWS_AT_ONCE)
            columns = [rules.numbers[part].tolist(), *(cells(m, part) for m in rules.measures)]
            for row, (number, *figures) in enumerate(zip(*columns, strict=True), start):
                yield number, rules.then(row), rules.when(row), *figures, *origin.values()

    origin = {_("Data"): _("simulated")} if rules.simulated else {}
    headers = ["#", rules.outcome_title, _("When"), *(measure.title for measure in rules.measures)]
    write_sheet(path, [*headers, *origin], rows(), progress, len(rules), inputs)
    return path
