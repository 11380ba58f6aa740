from collections import Counter
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mlxtend.frequent_patterns import apriori, association_rules
from scipy.stats import hypergeom

from analysis.methods import apriori as module
from analysis.methods import apriori_levels
from analysis.methods.apriori import TooManyItemsets, frequent_itemsets
from analysis.methods.apriori_levels import Levels, pack
from analysis.methods.apriori_rules import extract, log_fisher
from analysis.methods.cuts import choose_cuts

items = st.sampled_from([0, 1, 2, 3, 4, 5, 6]) | st.sampled_from([-3, 2**40])


def brute_force(rows, min_count):
    counts = Counter(
        subset
        for row in rows
        for size in range(1, len(set(row)) + 1)
        for subset in combinations(sorted(set(row)), size)
    )
    return {subset: count for subset, count in counts.items() if count >= min_count}


def random_table(seed):
    rng = np.random.default_rng(seed)
    return rng.random((rng.integers(20, 200), 7)) < rng.uniform(0.2, 1, 7)


def levels_of(table, min_count):
    return Levels(np.array([pack(column) for column in table.T]), len(table), min_count, 9, 10**6)


@given(st.lists(st.lists(items, max_size=9), max_size=25), st.integers(1, 6))
def test_itemsets_agree_with_brute_force(rows, min_count):
    found, expected = frequent_itemsets(rows, min_count), brute_force(rows, min_count)
    assert len(found) == len(expected)
    assert dict(found) == expected


@settings(max_examples=15)
@given(st.integers(0, 10**6), st.sampled_from([0.3, 0.6, 0.9]))
def test_itemsets_and_rules_agree_with_mlxtend(seed, confidence):
    table, confidence = random_table(seed), confidence - 1e-9
    theirs = apriori(pd.DataFrame(table), 4.5 / len(table))
    expected = {tuple(sorted(i)): round(s * len(table)) for s, i in theirs.to_numpy()}
    assert dict(frequent_itemsets(map(np.flatnonzero, table), 5)) == expected
    levels = levels_of(table, 5)
    assert len(levels) == len(expected)
    found = [
        ((frozenset(left), frozenset(right)), (both / x, both * len(table) / (x * y)))
        for block in extract(levels, confidence, 9)
        for left, right, both, x, y in zip(*block, strict=True)
    ]
    with np.errstate(all="ignore"):
        rules = association_rules(theirs, min_threshold=confidence)
    assert len(found) == len(rules)
    figures = dict(found)
    for rule in rules.itertuples():
        assert np.allclose(
            figures[rule.antecedents, rule.consequents], (rule.confidence, rule.lift)
        )


@pytest.mark.parametrize("seed", range(4))
def test_candidates_are_exactly_those_whose_subsets_are_frequent(seed, monkeypatch):
    monkeypatch.setattr(apriori_levels, "_JOINS_AT_A_TIME", 5)
    monkeypatch.setattr(apriori_levels, "_WORDS_AT_A_TIME", 1)
    table = random_table(seed)
    frequent = {(), *brute_force([np.flatnonzero(row) for row in table], 8)}
    needed = sum(
        all(subset in frequent for subset in combinations(itemset, size - 1))
        for size in range(1, 8)
        for itemset in combinations(range(7), size)
    )
    levels = levels_of(table, 8)
    assert (levels.candidates, len(levels)) == (needed, len(frequent) - 1)


def test_results_outgrow_their_first_buffer_and_stop_at_the_limit(monkeypatch):
    monkeypatch.setattr(module, "_FIRST_CAPACITY", 1)
    rows = [list(range(size)) for size in range(11)]
    assert dict(frequent_itemsets(rows, 1, max_itemsets=1023)) == brute_force(rows, 1)
    with pytest.raises(TooManyItemsets, match="1,022") as caught:
        frequent_itemsets(rows, 1, max_itemsets=1022)
    assert 0 < len(frequent_itemsets(rows, caught.value.suggested_count)) <= 1022


def test_an_explosion_that_no_threshold_avoids_stops_too():
    with pytest.raises(TooManyItemsets) as caught:
        frequent_itemsets([list(range(200))] * 3, 2, max_itemsets=10_000)
    assert caught.value.suggested_count is None


@pytest.mark.parametrize(("rows", "count"), [([[1.5]], 1), ([["a"]], 1), ([1], 1), ([[1]], 0)])
def test_bad_arguments_are_refused(rows, count):
    with pytest.raises(ValueError, match="must be"):
        frequent_itemsets(rows, count)


def test_significance_is_fishers():
    both, x, y, total = np.array(
        [[5, 5, 5, 10], [30, 60, 98, 10_000], [5100, 10**4, 10**4, 20_000]]
    ).T
    assert np.allclose(log_fisher(both, x, y, total), np.log(hypergeom.sf(both - 1, total, x, y)))


def test_cuts_find_a_rare_tail_and_otherwise_share_rows_equally():
    values = np.arange(10_000.0)
    assert choose_cuts(values, [], 4) == [2500, 5000, 7500]
    assert 9973 in choose_cuts(values, [values >= 9973], 4)
    assert choose_cuts(np.array([1.0, 1.1, np.nan, 9.0, 9.2]), [], 2) == [5]
