import json

import numpy as np
import pytest
import shapely
from scipy.spatial import ConvexHull
from scipy.spatial.distance import cdist, pdist
from sklearn.decomposition import PCA

from analysis.engines.protocol import State
from analysis.guard.boundaries import geometry, redraw
from analysis.guard.boxes import feature_boxes
from analysis.guard.guard import Guard
from analysis.guard.settings import GuardSettings
from analysis.guard.training import Origin, TrainingFeatures
from analysis.methods.alpha_shape import alpha_shape, relaxed
from analysis.methods.fscs_art import fscs_art
from resources.messages import UserError

DEFAULT, PAPER = GuardSettings(), GuardSettings(method="paper")
CENTRES = np.array([[0, 0], [30, 0], [0, 20], [2, 20]])


def draw(seed, each, size=12):
    truths = np.repeat(np.arange(4), each)
    features = np.random.default_rng(seed).normal(size=(len(truths), size))
    features[:, :2] += CENTRES[truths]
    return features, truths


def training_of(features, truths, runs=None):
    features, truths = np.asarray(features, float), np.asarray(truths)
    return TrainingFeatures(
        features,
        truths,
        np.arange(len(truths)) if runs is None else runs,
        list("abcd")[: truths.max() + 1],
        [Origin("session", row, row + 1) for row in range(len(truths))],
        [f"feature {column}" for column in range(features.shape[1])],
    )


@pytest.mark.parametrize(("each", "size"), [(40, 3), (40, 40), (25, 200), (4, 12)])
def test_few_ordinary_points_are_singular_and_none_unknown(each, size):
    singular = []
    for seed in range(4):
        guard = Guard.fit(training_of(*draw(seed, each, size)), DEFAULT)
        found = guard.check(draw(100 + seed, 200, size)[0])
        singular.append(found.singular.mean())
        assert found.unknown.mean() < 0.003
    assert np.mean(singular) <= 0.05


def test_only_the_default_sees_what_lies_off_the_plane():
    training = training_of(*draw(0, 40))
    hidden = np.zeros((1, 12))
    hidden[0, 7] = 25
    assert Guard.fit(training, DEFAULT).check(hidden).unknown[0]
    found = Guard.fit(training, PAPER).check(hidden)
    assert not found.unknown[0]
    assert found.places[0, 2] > 3


def test_the_units_of_features_do_not_matter():
    (features, truths), new = draw(0, 40), draw(1, 10)[0]
    units = 10.0 ** np.arange(-6, 6)
    plain = Guard.fit(training_of(features, truths), DEFAULT).check(new)
    scaled = Guard.fit(training_of(features * units, truths), DEFAULT).check(new * units)
    np.testing.assert_allclose(scaled.novelty, plain.novelty, rtol=1e-4)


def test_limits_allow_for_what_differs_between_runs():
    def runs_of(seed):
        features, truths = draw(seed, 100)
        runs = np.arange(400) // 20
        return features + 3 * np.random.default_rng(seed).normal(size=(20, 12))[runs], truths, runs

    features, truths, runs = runs_of(0)
    new = runs_of(1)[0]
    by_runs = Guard.fit(training_of(features, truths, runs), DEFAULT)
    mixed = np.random.default_rng(0).permutation(400)
    by_windows = Guard.fit(training_of(features[mixed], truths[mixed]), DEFAULT)
    assert (by_runs.check(new).novelty > 1).mean() < 0.15
    assert (by_windows.check(new).novelty > 1).mean() > 0.3
    assert training_of(features, truths, runs).share_between_runs() == pytest.approx(0.87, abs=0.05)
    assert abs(training_of(*draw(0, 100), runs).share_between_runs()) < 0.02
    assert by_runs.description.unknown_beyond < 1.5 <= by_windows.description.unknown_beyond
    assert by_runs.description.calibration.by_runs == list("abcd")
    assert "within the limits of another: c, d." in by_runs.notes()[0]


def at_loads(seed, loads, each=20, size=40):
    """Two classes, far apart. The load moves a quarter of the features."""
    truths, load = np.repeat([0, 1], len(loads) * each), np.tile(np.repeat(loads, each), 2)
    features = np.random.default_rng(seed).normal(size=(len(truths), size))
    features[:, :10] += 2 * load[:, None]
    features[:, 10:20] += 12 * truths[:, None]
    return features, truths, np.arange(len(truths)) // each


def test_a_fault_within_the_wide_limit_of_unlike_runs_does_not_pass_as_known():
    training = training_of(*at_loads(0, [0, 8]))
    guard = Guard.restore(Guard.fit(training, DEFAULT, by_runs=True).state())
    fault = at_loads(1, [0])[0]
    fault[:, 20:30] += 4
    assert (Guard.fit(training, DEFAULT).check(fault).novelty <= 1).all()
    assert (guard.check(fault).novelty > 1).all()
    for trained_or_between in ([0, 8], [4]):
        new, truths, _runs = at_loads(2, trained_or_between, 100)
        found = guard.check(new)
        assert (found.nearest == truths).all()
        assert found.singular.mean() < 0.05
        assert not found.unknown.any()


def test_the_way_between_runs_is_the_nearest_of_many_points_along_it():
    modes = Guard.fit(training_of(*at_loads(0, [0, 8])), DEFAULT, by_runs=True).modes
    points, along = at_loads(1, [-3, 2, 7, 12], 3)[0], np.linspace(0, 1, 2001)[:, None]
    way = (1 - along) * modes.centres[0] + along * modes.centres[1]
    gaps = cdist(points @ modes.whiteners[0], way @ modes.whiteners[0])
    widths = np.interp(along[gaps.argmin(axis=1), 0], [0, 1], modes.radii[:2])
    np.testing.assert_allclose(modes.of(points)[:, 0], gaps.min(axis=1) / widths, rtol=1e-3)


def test_an_approved_window_becomes_known_and_short_captures_need_no_runs():
    features, truths, runs = at_loads(0, [0, 8])
    odd = features[:1] + 4 * (np.arange(40) >= 30)
    before = Guard.fit(training_of(features, truths, runs), DEFAULT, by_runs=True)
    more = training_of(np.vstack([features, odd]), [*truths, 0], np.append(runs, 9))
    assert Guard.fit(more, DEFAULT, by_runs=True).check(odd).novelty < 1 < before.check(odd).novelty
    assert Guard.fit(training_of(features, truths), DEFAULT, by_runs=True).modes is None


def test_a_lone_run_is_held_out_in_blocks_and_the_model_says_so():
    features, truths = draw(0, 20)
    training = training_of(features, truths, np.where(truths == 0, -1, np.arange(80)))
    assert training.folds[:20].tolist() == np.repeat(range(5), 4).tolist()
    guard = Guard.restore(Guard.fit(training, DEFAULT).state())
    assert guard.description.calibration.by_blocks == ["a"]
    assert "blocks of time" in guard.notes()[0]


def test_the_papers_guard_fuses_neighbours_and_judges_by_its_boundaries():
    training = training_of(*draw(0, 40))
    guard = Guard.fit(training, PAPER)
    drawn = guard.boundary_map(training, PAPER)
    assert [region.classes for region in drawn.boundaries.regions] == [["a"], ["b"], ["c", "d"]]
    oracle = PCA(2).fit(training.features).explained_variance_ratio_
    np.testing.assert_allclose(drawn.explained, oracle)
    assert (guard.check(training.features).novelty <= 1).all()

    line = np.zeros((200, 12))
    line[:, 0], line[:, 1] = np.linspace(1, 14, 200), 20
    found = guard.check(line)
    outcomes = found.singular + 2 * found.unknown
    assert set(outcomes) == {0, 1, 2}
    assert (np.diff(outcomes) >= 0).all()
    assert set(found.nearest[found.singular]) == {3}
    edge = geometry(drawn.boundaries.regions[2].svm)
    assert (shapely.contains_xy(edge, *found.places[:, :2].T) == ~found.unknown).all()


def test_sliders_redraw_the_boundaries():
    training = training_of(*draw(0, 40))
    drawn = Guard.fit(training, DEFAULT).boundary_map(training, DEFAULT)
    chosen, ranges = drawn.boundaries, drawn.ranges
    assert redraw(drawn, chosen.radius, chosen.mu, chosen.delta) == chosen
    assert len(redraw(drawn, chosen.radius, ranges.mu[1], 0).regions) == 1
    assert len(redraw(drawn, ranges.radius[0], 0, 0).states["a"]) > 5
    [narrow, wide] = (redraw(drawn, chosen.radius, 0, delta).regions[0] for delta in (0.5, 2))
    for region in (narrow, wide):
        areas = [geometry(shape).area for shape in (region.tight, region.svm, region.relaxed)]
        assert areas == sorted(areas)
    assert geometry(wide.svm).area > geometry(narrow.svm).area


@pytest.mark.parametrize("settings", [DEFAULT, PAPER])
@pytest.mark.parametrize(
    ("features", "truths"),
    [
        ([[0, 0], [0, 0], [0, 0], [5, 5], [5, 5]], [0, 0, 0, 1, 1]),
        ([[k, 2 * k] for k in (0, 1, 2, 3, 4, 20, 21, 22)], [0, 0, 0, 0, 0, 1, 1, 1]),
        ([[0], [1], [2], [30]], [0, 0, 0, 1]),
        ([[1, 1]] * 4, [0, 0, 1, 1]),
    ],
    ids=["repeated", "collinear", "one feature and a lone point", "all alike"],
)
def test_degenerate_points_work_and_survive_storage(features, truths, settings):
    training = training_of(features, truths)
    guard = Guard.fit(training, settings)
    state = guard.state()
    restored = Guard.restore(State(json.loads(json.dumps(state.values)), state.arrays))
    new = np.vstack([training.features, training.features[:1] - 1000])
    found = restored.check(new)
    assert found.unknown.tolist() == [False] * len(truths) + [True]
    np.testing.assert_array_equal(found.novelty, guard.check(new).novelty)
    assert len(guard.boundary_map(training, settings).points) == len(truths)


def test_one_window_of_each_class_is_refused():
    with pytest.raises(UserError, match="only one window"):
        Guard.fit(training_of([[0.0], [1.0]], [0, 1]), DEFAULT)


def test_a_damaged_state_is_refused():
    state = Guard.fit(training_of(*at_loads(0, [0, 8])), DEFAULT, by_runs=True).state()
    for name, array in state.arrays.items():
        for arrays in ({name: array[:-1]}, {name: array * np.nan}):
            with pytest.raises(ValueError, match="guard"):
                Guard.restore(State(state.values, state.arrays | arrays))
    with pytest.raises(ValueError, match="incomplete"):
        Guard.restore(State({}, state.arrays))


def test_boxes_show_quartiles_outliers_and_separation():
    features = np.column_stack([[1, 2, 3, 4, 100, 201, 202, 203], np.ones(8)])
    telling, constant = feature_boxes(training_of(features, [0] * 5 + [1] * 3))
    box = telling.boxes[0]
    assert (box.low, box.lower_quartile, box.median, box.high, box.outliers) == (1, 2, 3, 4, [100])
    assert telling.separation > 0.8
    assert constant.separation == 0


@pytest.mark.parametrize("seed", range(5))
def test_an_alpha_shape_covers_its_points_and_grows_to_their_hull(seed):
    points = np.random.default_rng(seed).normal(size=(60, 2))
    shapes = [alpha_shape(points, radius, 1e-6) for radius in (0.05, 0.3, 1, 1e9)]
    assert all(shapely.contains_xy(shape, *points.T).all() for shape in shapes)
    assert [shape.area for shape in shapes] == sorted(shape.area for shape in shapes)
    assert shapes[-1].area == pytest.approx(ConvexHull(points).volume, rel=1e-4)


def test_a_ring_keeps_its_hole_and_relaxes_in_proportion():
    turns = np.exp(2j * np.pi * np.arange(60) / 60)
    ring = np.concatenate([turns, 1.2 * turns]).view(float).reshape(-1, 2)
    shape = alpha_shape(ring, 0.3, 1e-6)
    assert shape.area == pytest.approx(np.pi * (1.2**2 - 1), rel=0.01)
    assert relaxed(shape, np.zeros(2), 0.5).area == pytest.approx(np.pi * (1.8**2 - 0.25), rel=0.02)


def test_adaptive_points_spread_more_evenly_than_random_ones():
    pool = np.random.default_rng(0).random((1000, 2))
    assert pdist(fscs_art(pool)).min() > 4 * pdist(pool[:100]).min()
