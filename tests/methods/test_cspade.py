import pickle
import random
from collections import Counter, defaultdict
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from prefixspan import PrefixSpan

from analysis.methods.cspade import (
    SequenceDatabase,
    TooManyPatterns,
    frequent_sequences,
    occurrences,
)

TIME_LIMITS = ("min_gap", "max_gap", "window")


def patterns_in(
    sequence, min_gap=1, max_gap=None, window=None, max_length=None, max_width=None, max_items=None
):
    """Every pattern in one sequence, by trying every choice of events and items."""
    events = defaultdict(set)
    for time, items in sequence:
        events[time].update(items)

    def within(value, limit):
        return limit is None or value <= limit

    seen = set()
    pending = [((), None, None)]
    while pending:
        pattern, first, last = pending.pop()
        if not within(len(pattern) + 1, max_length):
            continue
        for time, items in events.items():
            if pattern and not (
                time - last >= min_gap
                and within(time - last, max_gap)
                and within(time - first, window)
            ):
                continue
            for width in range(1, len(items) + 1):
                if within(width, max_width) and within(sum(map(len, pattern)) + width, max_items):
                    for element in combinations(sorted(items), width):
                        state = ((*pattern, element), first if pattern else time, time)
                        if state not in seen:
                            seen.add(state)
                            pending.append(state)
    return {pattern for pattern, _, _ in seen}


def check_against_brute_force(sequences, min_count, limits, n_matched=10_000):
    held = [patterns_in(sequence, **limits) for sequence in sequences]
    counts = Counter(pattern for patterns in held for pattern in patterns)
    expected = {pattern: count for pattern, count in counts.items() if count >= min_count}
    # The tightest limit also shows that giving up early never refuses a result that fits.
    result = frequent_sequences(sequences, min_count, max_patterns=len(expected), **limits)
    assert len(result) == len(expected)
    assert dict(result) == expected

    timing = {name: limits[name] for name in TIME_LIMITS if name in limits}
    asked = random.Random(0).sample(sorted(counts), min(len(counts), n_matched))
    matrix = occurrences(sequences, asked, **timing)
    assert matrix.tolist() == [[pattern in patterns for patterns in held] for pattern in asked]


@st.composite
def limit_sets(draw, longest=6):
    min_gap = draw(st.sampled_from([1, 1, 2, 3]))
    return {
        "min_gap": min_gap,
        "max_gap": draw(st.none() | st.integers(min_gap, longest)),
        "window": draw(st.none() | st.integers(0, 2 * longest)),
        "max_length": draw(st.none() | st.integers(1, 4)),
        "max_width": draw(st.none() | st.integers(1, 3)),
        "max_items": draw(st.none() | st.integers(1, 5)),
    }


def random_sequence(rng, n_events, alphabet, width):
    return [
        (rng.randrange(2 * n_events), rng.choices(alphabet, k=rng.randint(1, width)))
        for _ in range(n_events)
    ]


def read_events(path):
    sequences = defaultdict(list)
    for line in path.read_text().splitlines():
        sequence, time, _, *items = line.split()
        sequences[sequence].append((int(time), items))
    return list(sequences.values())


untidy_events = st.tuples(st.integers(-3, 9), st.lists(st.sampled_from("abc"), max_size=3))
untidy_databases = st.lists(st.lists(untidy_events, max_size=6), max_size=6)
seeds = st.integers(0, 10**6)


@given(untidy_databases, st.integers(1, 3), limit_sets())
def test_untidy_input_agrees_with_brute_force(sequences, min_count, limits):
    check_against_brute_force(sequences, min_count, limits)


@pytest.mark.parametrize("chosen", [names for n in range(7) for names in combinations(range(6), n)])
def test_every_combination_of_limits_agrees_with_brute_force(chosen):
    limits = [
        ("min_gap", 2),
        ("max_gap", 4),
        ("window", 7),
        ("max_length", 3),
        ("max_width", 2),
        ("max_items", 4),
    ]
    rng = random.Random(str(chosen))
    sequences = [random_sequence(rng, rng.randint(3, 7), "abcd", 3) for _ in range(20)]
    check_against_brute_force(sequences, 3, dict(limits[index] for index in chosen))


@given(seeds, st.integers(1, 3), limit_sets(longest=40))
def test_sequences_longer_than_a_word_agree_with_brute_force(seed, min_count, limits):
    rng = random.Random(seed)
    sequences = []
    for length in rng.sample([1, 5, 30, 63, 64, 65, 128, 140], 4):
        # Few events bear the items that repeat, which keeps brute force quick.
        marked = set(rng.sample(range(length), min(length, 5))) | {63, 64}
        sequences.append(
            [
                (time, rng.choices("abc", k=2) if time in marked else [f"{length}:{time}"])
                for time in range(length)
            ]
        )
    bare = [[event for event in sequence if ":" not in event[1][0]] for sequence in sequences]
    counts = Counter(pattern for sequence in bare for pattern in patterns_in(sequence, **limits))
    expected = {pattern: count for pattern, count in counts.items() if count > min_count}
    assert dict(frequent_sequences(sequences, min_count + 1, **limits)) == expected


@pytest.mark.parametrize(
    "limits", [{"max_gap": 5}, {"window": 9}, {"min_gap": 2, "max_gap": 6, "window": 9}]
)
def test_long_dense_sequences_agree_with_brute_force(limits):
    rng = random.Random(1)
    sequences = [random_sequence(rng, length, range(6), 2) for length in (100, 9, 200, 90, 20)]
    check_against_brute_force(sequences, 2, {"max_items": 4, **limits})


def test_rare_items_join_with_commoner_ones_in_a_large_alphabet():
    # Only the commonest items get full bitmaps; the others are scanned or searched.
    rng = random.Random(2)
    sequences = [[(time, [rng.randrange(800)]) for time in range(33)] for _ in range(2000)]
    for rare in range(-20, 0):
        sequence = rng.choice(sequences)
        sequence.append((rng.randrange(33), [rare]))
        sequences.append(list(sequence))
    assert (SequenceDatabase.from_lists(sequences).item_lists.bitmap_rows < 0).mean() > 0.5
    check_against_brute_force(sequences, 2, {"max_gap": 1, "max_items": 3}, n_matched=100)


@given(seeds, limit_sets())
def test_occurrences_finds_only_what_the_limits_allow(seed, limits):
    rng = random.Random(seed)
    sequences = [random_sequence(rng, rng.randint(0, 6), "abc", 2) for _ in range(8)]
    asked = sorted(set().union(*map(patterns_in, sequences)))
    asked = rng.sample(asked, len(asked) // 3)
    timing = {name: limits[name] for name in TIME_LIMITS}
    held = [patterns_in(sequence, **timing) for sequence in sequences]
    expected = [[pattern in patterns for patterns in held] for pattern in asked]
    assert occurrences(sequences, asked, **timing).tolist() == expected


def test_max_gap_keeps_a_pattern_whose_subsequence_is_infrequent():
    found = dict(frequent_sequences([[(1, "a"), (2, "b"), (3, "c")]], 1, max_gap=1))
    assert (("a",), ("b",), ("c",)) in found
    assert (("a",), ("c",)) not in found


def test_window_runs_from_the_latest_possible_start():
    sequence = [(0, "a"), (5, "a"), (6, "b"), (8, "c")]
    assert occurrences([sequence], [["a", "b", "c"]], window=3).all()
    assert not occurrences([sequence], [["a", "b", "c"]], window=2).any()


def test_extreme_times_and_limits_do_not_overflow():
    sequences = [[(2**63 - 1, [2]), (-(2**63), [1]), (0, [3])]]
    for limits in {}, {"window": 2**64 - 2}, {"min_gap": 2**63}, {"max_gap": 10**30}:
        check_against_brute_force(sequences, 1, limits)
    assert len(frequent_sequences(sequences, 10**30, max_items=10**30)) == 0


def test_occurrences_of_unusual_patterns():
    sequences = [[(1, [1, 2])], [], [(1, [2])]]
    matrix = occurrences(sequences, [((2, 1, 2),), ((2, "new"),), (), ((2,),), ((2,),)])
    assert matrix.dtype == bool
    assert matrix.tolist() == [[1, 0, 0], [0, 0, 0], [1, 1, 1], [1, 0, 1], [1, 0, 1]]
    assert occurrences(sequences, []).shape == (0, 3)
    assert occurrences([], [((1,),)]).shape == (1, 0)


@given(seeds)
def test_a_database_from_arrays_equals_the_lists_and_can_be_reused(seed):
    rng = random.Random(seed)
    sequences = [random_sequence(rng, rng.randint(0, 6), [-5, 0, 900], 2) for _ in range(7)]
    rows = [
        (index, time, item)
        for index, sequence in enumerate(sequences)
        for time, items in sequence
        for item in items
    ]
    rng.shuffle(rows)
    database = SequenceDatabase.from_arrays(*np.array(rows, np.int16).reshape(-1, 3).T, 7)
    for limits in {}, {"max_gap": 2}:
        found = list(frequent_sequences(database, 2, **limits))
        assert found == list(frequent_sequences(sequences, 2, **limits))
        matrix = occurrences(database, (pattern for pattern, _ in found), **limits)
        assert matrix.shape == (len(found), 7)
        assert matrix.sum(axis=1).tolist() == [count for _, count in found]


@pytest.mark.parametrize("limit", [0, 5, 20, 254])
def test_one_pattern_too_many_is_refused(limit):
    with pytest.raises(TooManyPatterns, match=f"more than {limit} ") as raised:
        frequent_sequences([[(time, [time]) for time in range(8)]], 1, max_patterns=limit)
    assert pickle.loads(pickle.dumps(raised.value)).limit == limit


def test_a_refusal_suggests_the_support_that_fits():
    sequences = [[(time, [time]) for time in range(length)] for length in range(1, 11)]
    with pytest.raises(TooManyPatterns, match="raise the support to 5 sequences") as raised:
        frequent_sequences(sequences, 1, max_patterns=100)
    assert len(frequent_sequences(sequences, raised.value.suggested_count, max_patterns=100)) == 63


@pytest.mark.parametrize("limits", [{}, {"max_gap": 2}, {"window": 30}])
def test_a_hopeless_search_is_given_up_without_counting_to_the_limit(limits):
    sequences = [[(time, range(50)) for time in range(40)]] * 20
    with pytest.raises(TooManyPatterns):
        frequent_sequences(sequences, 20, max_patterns=10**12, **limits)


def test_a_pattern_can_be_thousands_of_elements_long():
    sequences = [[(time, "a") for time in range(2000)]]
    assert len(frequent_sequences(sequences, 1)) == 2000
    assert occurrences(sequences, [["a"] * 2000, ["a"] * 2001]).tolist() == [[True], [False]]


def test_checkpoint_reports_progress_and_can_cancel():
    database = SequenceDatabase.from_lists([[(time, [time]) for time in range(8)]])

    def cancel_halfway(share_done):
        if share_done > 0.5:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        frequent_sequences(database, 1, checkpoint=cancel_halfway)
    shares = []
    assert len(frequent_sequences(database, 1, checkpoint=shares.append)) == 255
    assert shares == sorted(shares)
    assert (shares[0], shares[-1]) == (0, 1)


@pytest.mark.parametrize(
    "bad",
    [
        {"min_count": 0},
        {"min_count": 0.5},
        {"min_count": True},
        {"min_gap": 0},
        {"max_gap": 2, "min_gap": 3},
        {"window": -1},
        {"max_length": 0},
        {"max_width": 0},
        {"max_items": "3"},
        {"max_patterns": -1},
        {"checkpoint": 3},
    ],
)
def test_bad_arguments_are_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        frequent_sequences([[(1, [1])]], **{"min_count": 1, **bad})


@pytest.mark.parametrize(
    "sequences",
    [None, [[1]], [[(1, 2)]], [[(1.5, [1])]], [[(2**63, [1])]], [[(1, [1, "a"])]], [[(1, [[]])]]],
)
def test_malformed_sequences_are_refused(sequences):
    with pytest.raises(ValueError, match="must be"):
        frequent_sequences(sequences, 1)


@pytest.mark.parametrize(
    "arrays",
    [([0], [1, 2], [1]), ([2], [1], [1]), ([-1], [1], [1]), ([0], [1.0], [1]), ([[0]], [1], [1])],
)
def test_malformed_arrays_are_refused(arrays):
    with pytest.raises(ValueError, match="must be"):
        SequenceDatabase.from_arrays(*arrays, 2)


@pytest.mark.parametrize("pattern", [(1, 2), ((1,), ())])
def test_malformed_patterns_are_refused(pattern):
    with pytest.raises(ValueError, match="pattern"):
        occurrences([[(1, [1])]], [pattern])


def test_zakis_example(real_data):
    sequences = read_events(real_data / "sequences" / "zaki.txt")
    table = (real_data / "sequences" / "zaki_expected_support0.4.tsv").read_text()
    expected = {}
    for line in table.splitlines()[1:]:
        text, support = line.split("\t")
        pattern = tuple(tuple(element.strip("{}").split(",")) for element in text.split("->"))
        expected[pattern] = float(support) * len(sequences)
    result = frequent_sequences(sequences, 2)
    assert len(result) == 18
    assert dict(result) == expected


def test_sign_agrees_with_prefixspan(real_data):
    lines = (real_data / "sequences" / "sign.txt").read_text().splitlines()
    rows = [[item for item in map(int, line.split()) if item >= 0] for line in lines]
    min_count = len(rows) * 3 // 10
    expected = {
        tuple((item,) for item in items): count
        for count, items in PrefixSpan(rows).frequent(min_count)
    }
    sequences = [[(time, [item]) for time, item in enumerate(row)] for row in rows]
    assert len(expected) > 1000
    assert dict(frequent_sequences(sequences, min_count)) == expected


@pytest.mark.parametrize("limits", [{}, {"max_gap": 2, "window": 3}])
def test_quest_counts_agree_with_matching(real_data, limits):
    database = SequenceDatabase.from_lists(read_events(real_data / "sequences" / "quest_10k.txt"))
    found = list(frequent_sequences(database, 300, **limits))
    assert any(len(pattern) > 1 for pattern, _ in found)
    sample = random.Random(0).sample(found, min(len(found), 1000))
    matrix = occurrences(database, [pattern for pattern, _ in sample], **limits)
    assert matrix.sum(axis=1).tolist() == [count for _, count in sample]
