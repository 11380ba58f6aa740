"""From labelled sessions to a list of quality rules."""

from dataclasses import replace

import numpy as np

from acquisition.sessions.metadata import Metadata
from acquisition.sessions.recording import Recording
from analysis.cases import missing_tag
from analysis.classes import covering_labels
from analysis.engines.protocol import Engine, Example, State
from analysis.engines.quality_rules.model import QualityModel, Scheme
from analysis.engines.quality_rules.rows import RowReader, Summary, is_still, still_rows
from analysis.engines.quality_rules.settings import QualitySettings
from analysis.healthy_range import HealthyRange
from analysis.methods.apriori_levels import count_rows, pack, unpack
from analysis.methods.cuts import choose_cuts
from analysis.quality.columns import Column, Role
from analysis.quality.items import bits_of
from analysis.quality.mining import TooManyRules, mine
from analysis.quality.rules import MinedRules
from analysis.quality.settings import MiningSettings
from analysis.quality.stored import TableModel, rules_from
from analysis.quality.table import Series, Table
from analysis.range_fitting import fit_range
from analysis.results import ExpectedChannel
from configs.class_order import ClassOrder
from resources.messages import UserError, _
from resources.progress import Progress

_CLASS = "#class"
_MAX_ROWS = 50_000  # More windows are sampled.
_CANDIDATES_EACH = 3000  # For each class, the most significant rules that may enter the list.
# In a smaller class, even a perfect rule may beat a half-right one by no more than chance.
_FEW_ROWS = 30
_STILL_SHARE = 0.3
_STILL_MARGIN = 3  # Times the longest that a channel stood still in training.
_WINDOW_SAMPLES = 5


class QualityEngine(Engine):
    def __init__(
        self, settings: QualitySettings, channels: list[ExpectedChannel], sessions: list[Metadata]
    ) -> None:
        self._settings, self.channels = settings, channels
        for tag in settings.tags:
            if not any(metadata.tags.get(tag, "").strip() for metadata in sessions):
                raise missing_tag(tag, sessions)
        slowest_hz = min(channel.rate_hz for channel in channels)
        window_s = settings.window_s or max(1.0, float(f"{_WINDOW_SAMPLES / slowest_hz:.2g}"))
        self._reader = RowReader(channels=channels, window_s=window_s, tags=settings.tags)

    def read(self, recording: Recording, progress: Progress) -> Summary:
        return self._reader.read(recording, progress)

    def fit(
        self, examples: list[Example], order: ClassOrder, tagged: bool, progress: Progress
    ) -> QualityModel:
        classes = order.classes
        figures, truths, tags, healthy_range = self._rows(examples, order, tagged)
        # Where rules tie, the earlier column wins: let that be the one with the widest margins.
        series = sorted(self._reader.series(figures, tags), key=lambda s: _overlap(s, truths))
        table = Table([*series, Series(_CLASS, numbers=truths * 1.0)], np.arange(len(truths)))
        present = np.unique(truths).tolist()
        settings = self._mining_settings(np.bincount(truths)[present], present)
        targets = [truths == k for k in present]
        columns = [Column(name=_CLASS, role="outcome", cuts=[])]
        for own in series:
            cuts = None
            if own.numbers is not None and own.name not in self._reader.tags:
                cuts = choose_cuts(own.numbers, targets, settings.bins)
            role: Role = "ignore" if cuts == [] else "condition"
            columns.append(Column(name=own.name, role=role, cuts=cuts))
        try:
            mined = mine(table, settings, columns, progress.part(0, 0.9))
        except TooManyRules:
            if not settings.keep_redundant:
                raise
            settings = settings.model_copy(update={"keep_redundant": False})
            mined = mine(table, settings, columns, progress.part(0, 0.9))
        levels = np.array(
            [int(item.low or 0) if item.column == _CLASS else -1 for item in mined.items]
        )
        chosen, otherwise = self._cover(mined, levels[mined.consequents[:, 0]], table, truths)
        progress(1)
        still = is_still(figures)
        scheme = Scheme(
            reader=self._reader,
            tagged=tagged,
            order=order,
            healthy_range=healthy_range,
            verdicts=[*levels[mined.consequents[chosen, 0]].tolist(), otherwise],
            may_be_still=[
                (still[truths == k].sum(axis=0) > _STILL_SHARE * (truths == k).sum()).tolist()
                for k in range(len(classes))
            ],
            most_still_rows=[] if tagged else _most_still_rows(examples),
        )
        return QualityModel(_named(mined.take(chosen), levels, classes), scheme)

    @staticmethod
    def restore(state: State) -> QualityModel | TableModel:
        rules = rules_from(state)
        if "scheme" not in state.values:
            return TableModel(rules)
        return QualityModel(rules, Scheme.model_validate(state.values["scheme"]))

    def _rows(
        self, examples: list[Example], order: ClassOrder, tagged: bool
    ) -> tuple[np.ndarray, np.ndarray, list[dict[str, str]], HealthyRange]:
        """The figures, class and tags of each row that lacks no channel, and their range."""
        parts, ranged, names, runs, tags = [], [], [], [], []
        for run, example in enumerate(examples):
            sums, labels = example.signal.sums, example.labels
            edges_s = (np.arange(len(sums.counts) + 1) * self._reader.window_s).clip(
                0, sums.duration_s
            )
            covering = covering_labels(labels, edges_s[:-1], edges_s[1:])
            if tagged:
                figures, covering = sums.overall(covering >= 0)[None], np.zeros(1, int)
            else:
                figures, covering = sums.by_window(), covering[:-1]
            usable = (covering >= 0) & ~np.isnan(figures).any(axis=(1, 2))
            parts.append(figures[usable])
            ranged.append(example.signal.range_figures(figures[usable]))
            names += [labels[k].label for k in covering[usable]]
            runs += [run] * int(usable.sum())
            tags += [example.signal.tags] * int(usable.sum())
        if len(set(names)) < 2:
            message = _(
                "Fewer than two classes have a window of {seconds:g} s with samples in every "
                "channel. Shorten the window, or leave out the channels that lack samples."
            )
            raise UserError(message.format(seconds=self._reader.window_s))
        found = fit_range(self.channels, np.concatenate(ranged), names, np.array(runs), order)
        truths = np.array([order.classes.index(name) for name in names])
        rows = np.random.default_rng(self._settings.seed).permutation(len(truths))[:_MAX_ROWS]
        return np.concatenate(parts)[rows], truths[rows], [tags[row] for row in rows], found

    def _mining_settings(self, counts: np.ndarray, present: list[int]) -> MiningSettings:
        own, paper = self._settings, self._settings.method == "paper"
        support = 0.1 if paper else max(counts.min() / 10, min(counts.min(), 2)) / counts.sum()
        confidence = 0.8 if paper else 0.5
        return MiningSettings(
            min_support=own.min_support or support,
            min_confidence=confidence if own.min_confidence is None else own.min_confidence,
            consequents=[f"{_CLASS} = {k}" for k in present],
            max_conditions=own.max_conditions,
            method=own.method,
            keep_redundant=not paper and bool(counts.min() < _FEW_ROWS),
        )

    def _cover(
        self, rules: MinedRules, levels: np.ndarray, table: Table, truths: np.ndarray
    ) -> tuple[np.ndarray, int]:
        """Take, one by one, the rule that does best on the rows that no earlier rule has taken.

        Returns their places, and the class for rows that match none.
        """
        sizes, classes = rules.lengths, np.unique(truths)
        pool = np.concatenate([np.flatnonzero(levels == k)[:_CANDIDATES_EACH] for k in classes])
        pool = pool[np.lexsort((rules.antecedents[pool, 0], sizes[pool]))]
        # The last bit set holds the rows still open. It also stands in for the padding.
        bits = np.vstack([bits_of(rules.items, table), pack(truths >= 0)])
        left = np.column_stack([rules.antecedents[pool], np.full(len(pool), -1)]) % len(bits)
        whole = np.column_stack([left, rules.consequents[pool, 0]])
        chosen: list[int] = []
        while len(pool) and len(chosen) < self._settings.max_rules:
            both, x = count_rows(bits, whole), count_rows(bits, left)
            useful = both >= np.maximum(rules.settings.min_confidence * x, min(rules.both.min(), 2))
            if not useful.any():
                break
            best = np.argmax(useful * (both + 1) / (x + 2))
            chosen.append(pool[best])
            bits[-1] &= ~np.bitwise_and.reduce(bits[left[best]])
        if len(rest := truths[unpack(bits[-1], len(truths))]):
            return np.array(chosen, int), int(np.bincount(rest).argmax())
        return np.array(chosen, int), int(levels[chosen[-1]])


def _most_still_rows(examples: list[Example]) -> list[int]:
    """A coarse sensor often repeats itself. One run with a stuck one must not count as usual."""
    by_run = [still_rows(e.signal.sums.by_window()).max(axis=0, initial=0) for e in examples]
    return (_STILL_MARGIN * np.sort(by_run, axis=0)[-2 if len(by_run) > 2 else 0]).tolist()


def _overlap(series: Series, truths: np.ndarray) -> float:
    """The share of a column's variance that lies within the classes."""
    if series.numbers is None or not series.numbers.var() > 0:
        return 1.0
    means = np.bincount(truths, series.numbers) / np.maximum(np.bincount(truths), 1)
    return float((series.numbers - means[truths]).var() / series.numbers.var())


def _named(rules: MinedRules, levels: np.ndarray, classes: list[str]) -> MinedRules:
    """With each result under its class's name."""
    items = [
        item.model_copy(update={"text": classes[level]}) if level >= 0 else item
        for item, level in zip(rules.items, levels, strict=True)
    ]
    return replace(rules, items=items, columns=[], notes=[])
