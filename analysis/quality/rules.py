"""Mined rules as items and counts of rows. Their `listing` is what is shown and exported."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from analysis.methods.apriori_levels import unpack
from analysis.quality.columns import Column
from analysis.quality.items import Item, bits_of, check_columns, matching
from analysis.quality.settings import MiningSettings
from analysis.quality.table import Table
from analysis.rule_results import Measure, Rule, RuleTable
from analysis.rule_set import RuleSet
from resources.messages import _

SIGNIFICANT_P = 0.05
ARRAYS = ("antecedents", "consequents", "both", "x", "y", "log_p", "is_warning", "is_key")
_RULES_AT_A_TIME = 4096


def measures() -> list[Measure]:
    """Each key names an array of a `MinedRules`."""
    return [
        Measure(
            key="support",
            title=_("Support"),
            meaning=_("The share of all rows that have both the conditions and the result."),
            is_share=True,
        ),
        Measure(
            key="confidence",
            title=_("Confidence"),
            meaning=_("Of the rows that meet the conditions, the share with the result."),
            is_share=True,
        ),
        Measure(
            key="lift",
            title=_("Lift"),
            meaning=_("How many times commoner the result is under the conditions."),
        ),
        Measure(
            key="both",
            title=_("Rows"),
            meaning=_("The rows that have both the conditions and the result."),
            figure_format=".0f",
        ),
        Measure(
            key="p",
            title=_("Corrected p"),
            meaning=_("Above 0.05, the rule may be chance, given how many rules were tried."),
            figure_format=".2g",
            doubtful_above=SIGNIFICANT_P,
        ),
    ]


@dataclass(frozen=True)
class MinedRules:
    """Each array has a row for each rule. Either side lists places in `items`, then -1."""

    items: list[Item]
    antecedents: np.ndarray
    consequents: np.ndarray
    both: np.ndarray  # The counts of rows with both sides, with the left and with the right.
    x: np.ndarray
    y: np.ndarray
    log_p: np.ndarray  # The natural logarithm of the corrected p.
    is_warning: np.ndarray  # Whether its result is an outcome, or one that was asked for.
    is_key: np.ndarray  # Whether it is one of the few warnings that between them explain it.
    rows: int
    settings: MiningSettings
    columns: list[Column] = field(default_factory=list)
    source: str = ""
    sheet: str | None = None
    simulated: bool = False
    notes: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.both)

    @property
    def support(self) -> np.ndarray:
        return self.both / self.rows

    @property
    def confidence(self) -> np.ndarray:
        return self.both / self.x

    @property
    def lift(self) -> np.ndarray:
        return self.both * float(self.rows) / (self.x.astype(np.float64) * self.y)

    @property
    def p(self) -> np.ndarray:
        # Excel takes anything smaller than 1e-307 for text.
        return np.exp(np.maximum(self.log_p, math.log(1e-300)))

    @property
    def lengths(self) -> np.ndarray:
        """The number of conditions."""
        return (self.antecedents >= 0).sum(axis=1)

    @property
    def is_significant(self) -> np.ndarray:
        return self.log_p <= math.log(SIGNIFICANT_P)

    @cached_property
    def listing(self) -> RuleSet:
        """It shares this object's arrays."""
        support, confidence, lift, rows, p = measures()
        meaning = _("One of the few significant rules that each explain rows of their own.")
        key = Measure(key="is_key", title=_("Key rule"), meaning=meaning, is_flag=True)
        shown = [support, confidence, lift, p, key, rows]
        return RuleSet(
            terms=[item.term() for item in self.items],
            conditions=self.antecedents,
            outcomes=self.consequents,
            events=np.zeros(self.antecedents.shape, np.int8),
            numbers=np.arange(1, len(self) + 1),
            measures=shown,
            figures={measure.key: getattr(self, measure.key) for measure in shown},
            outcome_title=_("Result"),
            main_measures=len(shown) - 1,
            simulated=self.simulated,
        )

    def take(self, rules: np.ndarray | slice) -> MinedRules:
        """Those at these places, in this order, or those where a mask is true."""
        return replace(self, **{name: getattr(self, name)[rules] for name in ARRAYS})

    def fit_to_flag(self) -> MinedRules:
        """The key rules; or else the warnings; or else those that say more than "normal"."""
        is_news = np.array([*(not item.is_usual for item in self.items), False])
        has_news = np.asarray(is_news[self.consequents].any(axis=1))
        masks = self.is_key, self.is_warning, has_news & self.is_significant, has_news
        return next((self.take(mask) for mask in masks if mask.any()), self)

    def with_antecedent(self, text: str) -> np.ndarray:
        """A mask of the rules whose conditions have this column or these words."""
        found = matching(text, self.items)
        named = {self.items[number].column for number in found}
        found += [n for n, item in enumerate(self.items) if named & set(item.difference or ())]
        return np.asarray(np.isin(self.antecedents, found).any(axis=1))

    def sides(self, rule: int) -> tuple[list[Item], list[Item]]:
        left, right = self.antecedents[rule].tolist(), self.consequents[rule].tolist()
        return [self.items[n] for n in left if n >= 0], [self.items[n] for n in right if n >= 0]

    def words(self, rule: int) -> tuple[str, str]:
        """Its conditions, and its result."""
        return self.listing.when(rule), self.listing.then(rule)

    def records(self) -> Iterator[tuple[list[str], list[str], list[float]]]:
        """Each rule's items on either side, and its figures in the order of `measures()`."""
        texts, keys = [item.text for item in self.items], [m.key for m in measures()]
        for start in range(0, len(self), _RULES_AT_A_TIME):
            part = self.take(slice(start, start + _RULES_AT_A_TIME))
            arrays = [part.antecedents, part.consequents, *(getattr(part, key) for key in keys)]
            for left, right, *figures in zip(*(array.tolist() for array in arrays), strict=True):
                yield (
                    [texts[n] for n in left if n >= 0],
                    [texts[n] for n in right if n >= 0],
                    figures,
                )

    def rule_table(self, note: str) -> RuleTable:
        """For a short list."""
        listing = self.listing
        rules = [
            Rule(
                number=row + 1,
                label=listing.then(row),
                text=listing.when(row),
                channels=[*dict.fromkeys(s for i in self.sides(row)[0] for s in i.sources)],
                measures={m.key: float(listing.figures[m.key][row]) for m in measures()},
                events=listing.events_of(row),
            )
            for row in range(len(self))
        ]
        return RuleTable(rules=rules, measures=measures(), note=note)


def rows_of(rules: MinedRules, rule: int, table: Table) -> tuple[np.ndarray, np.ndarray]:
    """The rows that meet a rule's conditions, and for each whether its result holds too."""
    check_columns([item for side in rules.sides(rule) for item in side], table)
    left, right = (
        unpack(np.bitwise_and.reduce(bits_of(side, table)), len(table))
        for side in rules.sides(rule)
    )
    return np.flatnonzero(left), right[left]
