import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from acquisition.recording.calibration import calibrate, check_points, noise_band, tared, two_point
from acquisition.sessions.derived import DerivedChannels
from acquisition.sessions.expressions import Expression
from acquisition.sessions.streams import Block, Channel, Stream
from configs.channels import ChannelSettings
from configs.rig import Rig
from configs.trial import Derived
from resources.messages import UserError


@pytest.mark.parametrize(
    ("settings", "raw", "expected"),
    [
        ({"scale": 2, "offset": 1, "tare": 0.5}, [3], [6.5]),
        ({"sensitivity_mv": 100}, [0.25], [2.5]),
        ({"pulses_per_rev": 4}, [60, 0], [900, 0]),
        (
            {"table": [[10, 100], [0, 0], [20, 150]]},
            [5, 15, 30, -1, np.nan],
            [50, 125, 200, -10, np.nan],
        ),
    ],
)
def test_calibrations(settings, raw, expected):
    values = calibrate(ChannelSettings(name="c", **settings), np.array(raw, float))
    np.testing.assert_allclose(values, expected)


def test_two_points_give_the_line_through_them():
    assert two_point((4, 0), (20, 200)) == (12.5, -50)
    with pytest.raises(UserError, match="must differ"):
        two_point((4, 0), (4, 200))


def test_tare_zeroes_marked_channels_only_and_all_or_none():
    channels = [{"name": "a", "zero_at_rest": True, "tare": 1.0}, {"name": "b"}]
    rig = Rig(name="r", sources=[{"kind": "serial", "channels": channels}])
    new, names = tared(rig, {"a": 0.25, "b": 9})
    assert names == ["a"]
    assert [channel.get("tare") for channel in new.sources[0]["channels"]] == [1.25, None]
    assert rig.sources[0]["channels"][0]["tare"] == 1
    with pytest.raises(UserError, match="a gives no reading"):
        tared(rig, {"a": np.nan})


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2 * [a b] ^ 2 - [T [K]]", [-1, 4]),
        ("MAX([a b], 1.5) × -1", [-1.5, -2]),
        ("sqrt(abs(-[T [K]] * [T [K]])) / pi", [3 / np.pi, 4 / np.pi]),
        ("1 / ([a b] - 1)", [np.nan, 1]),
        ("[a b] * 9 ^ 9 ^ 9 ^ 9", [np.nan, np.nan]),
    ],
)
def test_arithmetic(text, expected):
    values = {"a b": np.array([1.0, 2]), "T [K]": np.array([3.0, 4])}
    np.testing.assert_allclose(Expression(text, 10)(values), expected)


@pytest.mark.parametrize(
    "text",
    ["__import__('os')", "open('f', 'w')", "[a].real", "(lambda: 1)()", "[a] if 1 else 2", "'x'",
     "[a] * 1,5", "torque * 2", "[a] +", "rms([a])", "rms([a], 1e9)", "rms(1, 1)", "min([a])",
     "(" * 450 + "1" + ")" * 450, "-" * 990 + "[a]", "9" * 999, "[a]\0", "[a] > 1"],
)  # fmt: skip
def test_anything_but_arithmetic_is_refused(text):
    with pytest.raises(UserError):
        Expression(text, 10)


@given(st.lists(st.floats(-100, 100), min_size=1, max_size=60), st.integers(1, 20))
def test_rms_is_over_the_last_seconds_however_samples_arrive(values, size):
    signal, rms = np.array(values), Expression("rms([a], 0.8)", 10)
    found = np.concatenate([rms({"a": signal[i : i + size]}) for i in range(0, len(signal), size)])
    windows = [signal[max(end - 8, 0) : end] for end in range(1, len(signal) + 1)]
    expected = [np.sqrt(np.mean(w**2)) if len(w) >= 4 else np.nan for w in windows]
    np.testing.assert_allclose(found, expected, atol=1e-4)


def test_a_dead_slow_input_gives_missing_values_and_not_its_last_one():
    fast = Stream(name="f", rate_hz=10, channels=(Channel(name="a"),))
    slow = Stream(name="s", rate_hz=2, channels=(Channel(name="b"),))
    derived = DerivedChannels([slow, fast], [Derived(name="sum", expression="[b] + [a]")])
    derived.extend(Block(0, np.array([[10.0, 20.0]])))
    sums = derived.extend(Block(1, np.ones((1, 40)))).values[1]
    assert list(sums[:10]) == [11] * 5 + [21] * 5
    assert np.isnan(sums[20:]).all()


def test_points_that_no_sensor_gives_are_refused():
    unloaded = [[0.0012, 0], [0.0008, 100]]
    with pytest.raises(UserError, match="less than their noise"):
        check_points(unloaded, {0.0012: noise_band(0.002, 100)})
    with pytest.raises(UserError, match=r"2 and 2\.001 differ"):
        check_points([[0, 0], [2.001, 300], [2, 200]], {2: noise_band(0.002, 100)})
    for table in ([[0, 0], [1, 200], [2, 100]], [[0, 5], [1, 5]]):
        with pytest.raises(UserError, match="rise throughout"):
            check_points(table, {})
    check_points([[0, 9], [0.1, 0], [0.1001, 0]], {0.1: noise_band(0.002, 100)})


@pytest.mark.parametrize("count", [2, 3, 5, 100])
def test_two_readings_of_one_load_seldom_pass_at_any_rate(count):
    samples = np.random.default_rng(count).normal(size=(2, 5000, count))
    band = noise_band(samples.std(axis=2).max(axis=0), count)
    assert np.mean(np.ptp(samples.mean(axis=2), axis=0) >= band) < 0.005


@pytest.mark.parametrize(
    ("text", "tags", "expected", "problem"),
    [
        ("[a] * {crop_kg_m2}", {"Crop_kg_m2": "2,4 kg/m²"}, 4.8, ""),
        ("[a] * {crop or 1.5} * { crop }", {"crop": "3"}, 18, ""),
        ("[a] * {crop or 1.5}", {"crop": " "}, 3, ""),
        ("[a] * {mass [kg]}", {"mass [kg]": "-2"}, -4, ""),
        ("[a] * {crop or 1.5}", {"crop": "heavy"}, np.nan, 'not "heavy"'),
        ("[a] * {crop or 1.5}", {"crop": "1,450"}, np.nan, "must be a number"),
        ("[a] * 1 ^ {crop}", {}, np.nan, "no tag crop"),
    ],
)
def test_an_expression_reads_tags(text, tags, expected, problem):
    expression = Expression(text, 10)
    expression.use_tags(tags)
    np.testing.assert_allclose(expression({"a": np.array([2.0])}), [expected])
    assert problem in expression.problem and bool(problem) == bool(expression.problem)


@pytest.mark.parametrize("text", ["[a] * {}", "[a] * {crop or}", "[a] * {crop or x}", "[a] * {c"])
def test_a_mistyped_tag_term_is_refused(text):
    with pytest.raises(UserError):
        Expression(text, 10)
