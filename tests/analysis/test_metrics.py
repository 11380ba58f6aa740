from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.metrics import scores


def test_the_papers_table_10_gives_its_table_11():
    levels, table = ["slight", "medium", "severe"], [[54, 6, 0], [6, 89, 1], [0, 2, 82]]
    counts = {(levels[row], levels[column]): n for (row, column), n in np.ndenumerate(table)}
    result = scores(counts, levels)
    assert result["confusion"] == table
    assert result["accuracy"] == 225 / 240
    assert np.round(result["precision"], 2).tolist() == [0.90, 0.92, 0.99]
    assert np.round(result["recall"], 2).tolist() == [0.90, 0.93, 0.98]


@given(st.lists(st.tuples(st.sampled_from("abc"), st.sampled_from("abc?")), min_size=1))
def test_agrees_with_scikit_learn_when_some_verdicts_are_no_class(pairs):
    from sklearn import metrics

    truths, verdicts = zip(*pairs, strict=True)
    result = scores(Counter(pairs), list("abc"))
    full = metrics.confusion_matrix(truths, verdicts, labels=list("abc?"))
    assert result["confusion"] == full[:3, :3].tolist()
    assert result["undecided"].get("?", [0, 0, 0]) == full[:3, 3].tolist()
    assert result["accuracy"] == pytest.approx(metrics.accuracy_score(truths, verdicts))
    expected = metrics.precision_recall_fscore_support(
        truths, verdicts, labels=list("abc"), zero_division=np.nan
    )
    found = np.array([result["precision"], result["recall"]], float)
    np.testing.assert_allclose(found, expected[:2])
