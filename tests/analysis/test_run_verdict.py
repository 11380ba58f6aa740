"""The one rule by which windows make a run's verdict."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.ordering import class_order
from analysis.results import WindowVerdict
from analysis.run_verdict import judge_run

WORDS = {"n": "normal", "l": "slight", "m": "medium", "s": "severe", "?": "unknown", "-": "no-data"}
WORDS |= {"a": "running", "b": "blocked", "~": "skipped"}
RANKED = class_order(["normal", "slight", "medium", "severe"])
UNRANKED = class_order(["running", "blocked"])


def judged(course, order=RANKED, tagged=False):
    """A letter for each window of a second."""
    best = {"unknown": order.classes[0]}
    windows = [
        WindowVerdict(start_s=k, end_s=k + 1, verdict=name, best=best.get(name, name), reason=name)
        for k, name in enumerate(map(WORDS.get, course))
    ]
    return judge_run(windows, order, tagged)


@pytest.mark.parametrize("tagged", [False, True])
@pytest.mark.parametrize(
    ("course", "allowed"),
    [
        ("n" * 30, "n"),
        ("n" * 15 + "s" + "n" * 15, "n"),
        ("nnnn-" * 10, "n"),
        ("n" * 30 + "ssmm" * 7, "ms"),
        ("n" * 30 + "ssnn" * 2 + "n" * 30, "s"),
        ("n" * 30 + "snn" * 20, "s"),
        ("n" * 30 + "s--" * 15, "s"),
        ("n" * 30 + "ss" + "-" * 25, "-?s"),
        ("n" * 300 + "s" + "-" * 5 + "n" * 9, "?"),
        ("n" * 30 + "ss", "?"),
        ("n" * 30 + "s?", "?"),
        ("n" * 30 + "s", "n"),
        ("nnnnnnnnnnss" * 5, "s"),
        ("n" * 30 + "-" * 25, "-"),
        ("n" * 30 + "~" * 25, "-"),
        ("n" * 300 + "???", "?"),
        ("sss----", "s"),
        ("nnnn----", "-"),
        ("s", "s"),
        ("ns", "s"),
        ("?", "?"),
        ("-", "-"),
    ],
)
def test_verdicts(course, allowed, tagged):
    assert judged(course, tagged=tagged).verdict in [WORDS[letter] for letter in allowed]


def test_labels_go_by_the_worst_fault_that_lasts_and_a_tag_by_the_commonest():
    course = "n" * 10 + "l" * 30 + "sss"
    assert (judged(course).verdict, judged(course, tagged=True).verdict) == ("severe", "slight")


@pytest.mark.parametrize(
    ("course", "verdict"),
    [
        ("a" * 5 + "b" * 50, "blocked"),
        ("a" * 5 + "???" + "b" * 47, "blocked"),
        ("a" * 50 + "b" * 5, "running"),
        ("a" * 40 + "?" * 10, "unknown"),
        ("bb-" * 15, "blocked"),
        ("a" * 30 + "bb" + "-" * 25, "no-data"),
    ],
)
def test_where_nothing_is_known_the_commonest_class_decides(course, verdict):
    assert judged(course, UNRANKED).verdict == verdict


def test_the_run_says_how_long_each_verdict_lasted():
    found = judged("nnnnnssss-")
    assert found.seconds == {"normal": 5, "severe": 4, "no-data": 1}
    assert found.reason == "normal for 5 s, severe for 4 s, no-data for 1 s. severe"


@given(st.text("nlms?-", max_size=30), st.text("nlms?-", max_size=30), st.booleans())
def test_nothing_around_a_lasting_fault_makes_a_run_normal(before, after, tagged):
    found = judged(before + "mmm" + after, tagged=tagged)
    assert found.verdict not in ("normal", "no-data")
    assert sum(found.seconds.values()) == len(before) + 3 + len(after)


@given(st.text("ab?-", min_size=1, max_size=40))
def test_swapping_the_names_of_unranked_classes_swaps_the_verdict(course):
    swap = {"running": "blocked", "blocked": "running"}
    verdict = judged(course, UNRANKED).verdict
    swapped = judged(course.translate(str.maketrans("ab", "ba")), UNRANKED).verdict
    assert swapped == swap.get(verdict, verdict)
