import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.methods.rule_measures import rule_measures


def test_a_worked_example():
    expected = {
        "support": 0.15,
        "confidence": 0.75,
        "lift": 2.5,
        "re_support": 0.3,
        "re_confidence": 0.4,
        "re_lift": 4 / 3,
    }
    assert rule_measures(both=15, x=20, y=30, total=100) == pytest.approx(expected)


@given(st.integers(1, 99), st.integers(0, 99), st.integers(0, 99))
def test_printed_re_confidence_caps_re_support(both, x_alone, y_alone):
    measures = rule_measures(both, both + x_alone, both + y_alone, 300)
    assert measures["re_support"] <= 1 - measures["re_confidence"] + 1e-12
