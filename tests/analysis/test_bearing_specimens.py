"""Which runs share a bearing, and what a score is then said to show."""

import pytest

from analysis.engines.bearing.specimens import identity_tag, scope

# Two bearings of each of two classes, each run twice.
CLASSES = [{"normal"}] * 4 + [{"outer"}] * 4
BY_BEARING, BY_RUN = [0, 0, 1, 1] * 2, [0, 1] * 4


def runs(tag, values="aabbccdd"):
    return [{tag: value, "rpm": str(900 + k % 2)} for k, value in enumerate(values)]


@pytest.mark.parametrize("tag", ["bearing_id", "Bearing No.", "specimen", "serial number", "轴承"])
def test_a_tag_that_names_the_bearing_is_found(tag):
    assert identity_tag(runs(tag)) == tag


def test_a_type_a_partial_tag_or_another_tag_names_no_bearing():
    assert identity_tag(runs("bearing", ["6205"] * 8)) is None
    assert identity_tag(runs("bearing_id", [*"aabbccd", " "])) is None
    assert identity_tag(runs("day")) is None


@pytest.mark.parametrize(
    ("tagged", "folds", "words"),
    [
        (runs("bearing_id"), BY_BEARING, "score is for new bearings on this rig"),
        (runs("bearing_id"), BY_RUN, 'Hold out "bearing_id"'),
        (runs("bearing_id"), [0, 1, 1, 1, 0, 0, 1, 1], "may be too high: a."),
        (runs("bearing_id", "aaaabbbb"), BY_RUN, "only one bearing of: normal"),
        (runs("condition"), BY_BEARING, 'takes each value of "condition" for one bearing'),
        (runs("load"), BY_BEARING, "No tag says which physical bearing"),
    ],
)
def test_the_scope_follows_from_the_tags_and_the_split(tagged, folds, words):
    text, is_for_new_bearings = scope(tagged, CLASSES, folds)
    assert words in text
    assert is_for_new_bearings == ("score is for new bearings" in text)
