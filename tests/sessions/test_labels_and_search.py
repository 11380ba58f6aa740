from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from acquisition.sessions.labels import with_label
from acquisition.sessions.library import Entry
from acquisition.sessions.metadata import Label, Metadata
from acquisition.sessions.search import search
from resources.messages import UserError


def spans(labels):
    return [(label.label, label.start_s, label.end_s) for label in labels]


def test_a_new_label_trims_the_one_beneath_it():
    old = [Label(label="slight", start_s=0, end_s=100)]
    new = with_label(old, Label(label=" severe ", start_s=70, end_s=120), 200)
    assert spans(new) == [("slight", 0, 70), ("severe", 70, 120)]


@given(st.lists(st.tuples(st.sampled_from("abc"), st.integers(-3, 19), st.integers(4, 12))))
def test_labels_equal_painting_each_over_the_last(strokes):
    labels, canvas = [], [None] * 20
    for name, start, length in strokes:
        labels = with_label(labels, Label(label=name, start_s=start, end_s=start + length), 20)
        canvas = [name if start <= i < start + length else old for i, old in enumerate(canvas)]
    for second, name in enumerate(canvas):
        covering = [label.label for label in labels if label.start_s <= second < label.end_s]
        assert covering == ([name] if name else [])


@pytest.mark.parametrize(("name", "start_s", "end_s"), [(" ", 0, 1), ("a", 2, 1), ("a", 11, 12)])
def test_an_impossible_label_is_refused(name, start_s, end_s):
    with pytest.raises(UserError):
        with_label([], Label(label=name, start_s=start_s, end_s=end_s), 10)


@pytest.mark.parametrize(
    ("query", "names"),
    [
        ("", "ABC"),
        ("scheme=1", "A"),
        ("Scheme = 12", "B"),
        ("SEVERE", "AB"),
        ("severe north", "A"),
        ('plot="North field"', "A"),
        ("plot=", "A"),
        ("scheme=3", ""),
    ],
)
def test_search(query, names):
    severe = [Label(label="severe", start_s=0, end_s=1)]
    entries = [
        Entry(
            Path(name), Metadata(name=name, origin="recorded", streams=[], tags=tags, labels=severe)
        )
        for name, tags in [("A", {"scheme": "1", "plot": "north field"}), ("B", {"scheme": "12"})]
    ]
    found = search([*entries, Entry(Path("C"), None, "damaged")], query)
    assert "".join(entry.path.name for entry in found) == names
