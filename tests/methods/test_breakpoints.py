import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from analysis.methods.breakpoints import Alphabet


def alphabet(features, sides=(True, True)):
    values = np.array(features, np.float32)
    return Alphabet(values, np.tile(sides, (len(values), 1)), blur_letters=1.5)


@given(st.integers(0, 1000), st.booleans(), st.sampled_from([1e-6, 1.0, 1e6]))
def test_finds_the_one_feature_that_parts_the_classes_at_any_scale(seed, above, scale):
    rng = np.random.default_rng(seed)
    wanted, features = np.arange(200) < 70, rng.uniform(0, 1, (20, 200))
    features[13, wanted == above] += 1.5
    letters = alphabet(features * scale)
    [cut] = letters.best_cuts(wanted, ~wanted)
    assert (cut.feature, cut.above) == (13, above)
    assert (letters.meets(cut) == wanted).all()


def test_prefers_the_wider_margin_and_cuts_it_in_the_middle():
    wanted, noise = np.arange(100) < 50, np.random.default_rng(0).uniform(0, 1, 100)
    [cut] = alphabet([noise + 1.05 * wanted, noise + 3 * wanted]).best_cuts(wanted, ~wanted)
    assert cut.feature == 1
    assert 1.7 < cut.threshold < 2.3


def test_offers_no_cut_in_a_constant_an_empty_or_a_forbidden_side():
    wanted = np.arange(20) < 10
    assert not alphabet([np.ones(20), np.full(20, np.nan)]).best_cuts(wanted, ~wanted, 2)
    assert not alphabet([wanted], sides=(True, False)).best_cuts(wanted, ~wanted)


def test_a_missing_value_meets_no_cut():
    values = np.r_[np.nan, np.arange(19.0)]
    letters = alphabet([values])
    for wanted in (values < 10, values >= 10):
        [cut] = letters.best_cuts(wanted, ~wanted)
        assert not letters.meets(cut)[0]
