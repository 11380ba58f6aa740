"""Mining a table: what the window and the command line both call."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from analysis.channels import listed
from analysis.methods.apriori import TooManyItemsets, least_fitting_count
from analysis.methods.apriori_rules import Block, log_fisher
from analysis.quality.columns import Column
from analysis.quality.key_rules import key_rules
from analysis.quality.proposal import propose_columns, targets_of
from analysis.quality.rules import MinedRules
from analysis.quality.search import Search, least_count, limited
from analysis.quality.settings import MiningSettings
from analysis.quality.table import Table
from resources.messages import UserError, _
from resources.progress import SILENT, Progress

MAX_CANDIDATES = 3_000_000
MAX_RULES = 2_000_000
MAX_TARGETS = 400
_AUTOMATIC_SHARE = 0.1
_AUTOMATIC_ROWS = 3
_PROBED_ROWS = 20_000


class TooManyRules(UserError):
    """`suggested_support`, if there is one, is a threshold that stays within the limits."""

    def __init__(self, message: str, suggested_support: float | None) -> None:
        super().__init__(message, suggested_support)  # Both, so that it can cross a pipe.
        self.suggested_support = suggested_support

    def __str__(self) -> str:
        return str(self.args[0])


def mine(
    table: Table,
    settings: MiningSettings,
    columns: Sequence[Column] = (),
    progress: Progress = SILENT,
) -> MinedRules:
    """Key rules come first, then other warnings; each by significance. `columns` may be partial."""
    columns = propose_columns(table, settings, columns, progress.part(0, 0.3))
    targets = targets_of(table, columns, settings)
    if len(targets) > MAX_TARGETS:
        message = _("There are {count} results to explain, and {most} is the limit. Name fewer.")
        raise UserError(message.format(count=len(targets), most=MAX_TARGETS))
    if settings.outcomes_only and not targets:
        raise UserError(_("No column is marked as an outcome. Mark one, or name a result."))
    if not any(column.role == "condition" for column in columns):
        message = _("No column is left to serve as a condition. Add one, or change their roles.")
        raise UserError(" ".join([message, *_column_notes(columns)]))
    progress(0.3, _("Mining rules"))
    search = Search.of(table, columns, settings, bool(targets))
    numbers = [search.items.index(target) for target in targets]
    named = progress.part(0.4, 0.95)
    named = replace(named, report=lambda share, _text: progress.report(share, _("Mining rules")))
    try:
        found = _blocks(search, numbers, settings.min_support, MAX_CANDIDATES, named.part(0, 0.9))
        blocks = limited(found, MAX_RULES)
    except TooManyItemsets as error:
        raise _explosion(search, numbers, error.limit, named) from None
    rules = _rule_set(search, numbers, blocks)
    kept = (rules.lift >= settings.min_lift) & (rules.log_p <= math.log(settings.max_p))
    for text in settings.antecedents:
        kept &= rules.with_antecedent(text)
    rules = rules.take(kept)
    rules = replace(rules, is_key=key_rules(rules, search.bits, named.part(0.9, 1)))
    order = np.lexsort(
        (rules.lengths, -rules.confidence, rules.log_p, ~rules.is_warning, ~rules.is_key)
    )
    return replace(
        rules.take(order),
        columns=columns,
        source=table.source,
        sheet=table.sheet,
        simulated=table.simulated,
        notes=[*table.notes, *_column_notes(columns), *_rule_notes(search, numbers, rules)],
    )


def _is_general(settings: MiningSettings) -> bool:
    return not (settings.consequents or settings.outcomes_only)


def _blocks(
    search: Search, targets: list[int], support: float | None, limit: int, progress: Progress
) -> Iterator[Block]:
    def min_count(rows: int) -> int:
        if support is None:
            return max(least_count(_AUTOMATIC_SHARE, max(rows, 1)), _AUTOMATIC_ROWS)
        return least_count(support, search.rows)

    steps, counts = len(targets) + _is_general(search.settings), search.counts()
    if _is_general(search.settings):  # First, since it is the likelier to pass a limit.
        for block in search.associations(
            min_count(search.rows), limit, progress.part(0, 1 / steps)
        ):
            is_single = block.consequents.shape[1] == 1
            yield block.take(~(is_single & np.isin(block.consequents[:, 0], targets)))
    for step, target in enumerate(targets, steps - len(targets)):
        part = progress.part(step / steps, (step + 1) / steps)
        yield from search.causes(target, min_count(counts[target]), limit, part)


def _explosion(search: Search, targets: list[int], limit: int, progress: Progress) -> TooManyRules:
    probe, watch = search.thinned(_PROBED_ROWS), progress.part(1, 1)

    def fits(count: int) -> bool:
        try:
            found = _blocks(probe, targets, count / probe.rows, MAX_CANDIDATES // 10, watch)
            limited(found, MAX_RULES // 10)
        except TooManyItemsets:
            return False
        return True

    too_low = least_count(search.settings.min_support or 0, probe.rows)
    count = least_fitting_count(fits, too_low, probe.rows)
    message = _("The search was stopped at its limit of {limit:,} combinations.")
    if limit == MAX_RULES:
        message = _("The search was stopped at its limit of {limit:,} rules.")
    advice, support = _("Allow fewer conditions, or leave out columns that repeat others."), None
    if count is not None:
        digits = 1 - math.floor(math.log10(count / probe.rows))
        support = math.ceil(count / probe.rows * 10**digits) / 10**digits
        advice = _(
            "Raise the least support to {support:g} ({percent:g} %), name the result that you "
            "want, or allow fewer conditions."
        ).format(support=support, percent=100 * support)
    return TooManyRules(message.format(limit=limit) + " " + advice, support)


def _rule_set(search: Search, targets: list[int], blocks: list[Block]) -> MinedRules:
    blocks = [Block(*np.empty((2, 0, 1), int), *np.empty((3, 0), int)), *blocks]
    lefts, rights, *counts = zip(*blocks, strict=True)
    both, x, y = (np.concatenate(parts).astype(np.int32) for parts in counts)
    possible = search.possible_rules(len(targets), _is_general(search.settings))
    log_p = np.minimum(log_fisher(both, x, y, search.rows) + math.log(possible), 0)
    antecedents, consequents = _stacked(lefts), _stacked(rights)
    is_warning = np.asarray(np.isin(consequents, targets).any(axis=1))
    arrays = antecedents, consequents, both, x, y, log_p, is_warning, np.zeros_like(is_warning)
    return MinedRules(search.items, *arrays, search.rows, search.settings)


def _stacked(parts: Sequence[np.ndarray]) -> np.ndarray:
    width = max(part.shape[1] for part in parts)
    padded = [np.pad(p, [(0, 0), (0, width - p.shape[1])], constant_values=-1) for p in parts]
    return np.concatenate(padded, dtype=np.int32)


def _column_notes(columns: Sequence[Column]) -> list[str]:
    notes = []
    if ignored := [f"{c.name} ({c.why})" for c in columns if c.role == "ignore" and c.why]:
        notes.append(_("Left out: {names}.").format(names=listed(ignored)))
    if outcomes := [column.name for column in columns if column.role == "outcome"]:
        notes.append(
            _("Outcomes, never offered as causes: {names}.").format(names=listed(outcomes))
        )
    return notes


def _rule_notes(search: Search, targets: list[int], rules: MinedRules) -> list[str]:
    notes, shares = [], search.counts() / search.rows
    support = search.settings.min_support or 0
    if rare := [
        f"{search.items[n].text} ({shares[n]:.2g})" for n in targets if shares[n] < support
    ]:
        note = _("These results are rarer than the least support, and so have no rules: {names}.")
        notes.append(note.format(names=listed(rare)))
    if not len(rules):
        notes.append(_("No rule was found. Lower the least support or confidence."))
    elif chance := int((~rules.is_significant).sum()):
        note = _("{count:,} of {total:,} rules may be chance: their corrected p is above 0.05.")
        notes.append(note.format(count=chance, total=len(rules)))
    return notes
