import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analysis.methods.bee_colony import bee_colony


def hill(point):
    n_modes, alpha = point
    return 10 - (n_modes - 6) ** 2 - ((alpha - 1400) / 300) ** 2


def search(fitness=hill, bounds=((2, 15), (200, 2000)), integer=(True, False), **changes):
    options = {"bees": 8, "cycles": 30, "limit": 10, "seed": 0} | changes
    return bee_colony(fitness, bounds, integer, **options)


@pytest.mark.parametrize("seed", range(3))
def test_a_mixed_optimum_is_found(seed):
    assert search(seed=seed).best == (6, pytest.approx(1400, abs=10))


@pytest.mark.parametrize("seed", range(3))
def test_rastrigins_global_optimum_is_found_among_its_local_ones(seed):
    def rastrigin(point):
        return -sum(x * x + 10 - 10 * math.cos(2 * math.pi * x) for x in point)

    found = search(
        rastrigin, [(-4, 5.12)] * 3, [False] * 3, bees=15, cycles=120, limit=40, seed=seed
    )
    np.testing.assert_allclose(found.best, 0, atol=1e-2)


def test_an_optimum_in_a_corner_is_reached():
    assert search(sum).best == (15, 2000)


@settings(max_examples=25)
@given(st.integers(2, 8), st.integers(1, 12), st.integers(1, 6), st.integers(0, 1000))
def test_the_record_matches_what_was_evaluated(bees, cycles, limit, seed):
    calls = []

    def recorded(point):
        calls.append(point)
        return hill(point)

    found = search(recorded, bees=bees, cycles=cycles, limit=limit, seed=seed)
    assert len(set(calls)) == len(calls) <= bees + cycles * (2 * bees + 1)
    assert list(found.visited) == [(point, hill(point)) for point in calls]
    assert all(type(k) is int and 2 <= k <= 15 and 200 <= alpha <= 2000 for k, alpha in calls)
    bests, means = np.transpose(found.history)
    assert len(bests) == cycles
    assert (np.diff(bests) >= 0).all()
    assert (means <= bests + 1e-12).all()
    assert bests[-1] == found.best_fitness == hill(found.best) == max(map(hill, calls))


def test_the_seed_decides_the_search():
    assert search(seed=4) == search(seed=4) != search(seed=5)


def test_only_scouts_give_up_a_source():
    def mean_ever_falls(limit):
        return (np.diff([cycle.mean for cycle in search(limit=limit).history]) < 0).any()

    assert mean_ever_falls(limit=2)
    assert not mean_ever_falls(limit=10_000)


def test_progress_is_reported_and_can_cancel():
    reports = []

    def cancel_at_three(so_far):
        reports.append(so_far)
        if len(reports) == 3:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        search(on_cycle=cancel_at_three)
    assert reports == [search(cycles=cycles) for cycles in (1, 2, 3)]


def test_infeasible_points_are_avoided():
    found = search(lambda point: hill(point) if point[0] >= 9 else math.nan)
    assert found.best[0] == 9
    assert np.isfinite(found.history).all()


def test_a_box_of_one_point_is_evaluated_once():
    assert search(bounds=[(5.5, 6.5), (1400, 1400)]).visited == (((6, 1400), 10),)


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"bees": 1}, "bees"),
        ({"cycles": 0}, "cycles"),
        ({"limit": 0}, "limit"),
        ({"bounds": [(3, 2), (0, 1)]}, "at least one point"),
        ({"bounds": [(2.2, 2.8), (0, 1)]}, "at least one point"),
        ({"bounds": [(2, 3), (0, math.inf)]}, "finite"),
        ({"integer": [True]}, "each coordinate"),
        ({"fitness": lambda _: math.nan}, "finite fitness"),
    ],
)
def test_bad_arguments_are_named(change, complaint):
    with pytest.raises(ValueError, match=complaint):
        search(**change)
