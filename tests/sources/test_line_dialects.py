"""Lines as balances, scales and sketches write them."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from tests.sources.test_decoders import Rig, cuts

NAN = np.nan
BOTH = ("torque", "speed")


def read(*lines, names="a", **table):
    return Rig(names, **table).run("\r\n".join([*lines, ""]).encode())


def column(number, **channel):
    return {"channels": [{"name": "a", "column": number} | channel]}


@pytest.mark.parametrize(
    ("table", "minus", "plus"),
    [
        ({}, "-   12.34 g", "+   12.34 g"),
        ({}, "-   12.34 g", "    12.34 g"),
        ({}, "N     -   12.34 g  ", "N     +   12.34    "),
        ({}, "S S     -12.34 g", "S D      12.34 g"),
        ({}, "  -12.34 kg    G", "   12.34 kg   ?N"),
        ({}, "\x02-012.34kg\x03", "\x02+012.34kg\x03"),
        ({}, "US,NT,-  12.34kg", "ST,GS,+  12.34kg"),
        ({}, "ST,-00012.34  g", "ST,+00012.34  g"),
        (column(2), "US,NT,-  12.34kg", "ST,GS,+  12.34kg"),
        (column(3), "ST,GS,-,12.34,kg", "ST,GS,+,12.34,kg"),
        ({"separator": "space"}, "-   12.34 g", "    12.34 g"),
        ({"separator": "space"}, "-   12.34 g", "+   12.34 g"),
        ({"separator": "space"} | column(1), "-   12.34 g", "+   12.34 g"),
        ({"separator": ";", "decimal_comma": True}, "-  12,34 g", "+  12,34 g"),
    ],
)
@pytest.mark.parametrize("first", [-1, 1])
def test_a_weight_keeps_its_sign(table, minus, plus, first):
    rig = read(*[line for line in [plus, minus][::first] for _time in range(6)], **table)
    assert (rig.rows, rig.rejected) == ([[12.34 * first]] * 6 + [[-12.34 * first]] * 6, [])


@pytest.mark.parametrize("separator", [" ", ","])
def test_a_dash_for_a_missing_value_is_no_sign(separator):
    lines = [line.replace(" ", separator) for line in ("1 7 2", "1 - 2")]
    assert read(*lines, separator=separator, **column(2)).rows == [[2], [2]]


@pytest.mark.parametrize("table", [{}, column(2)])
def test_an_overloaded_scale_gives_a_missing_value(table):
    rig = read(*["ST,GS,+  12.34kg"] * 5, "OL,GS,+9999.99kg", **table)
    assert_array_equal(rig.rows[-2:], [[12.34], [NAN]])


@pytest.mark.parametrize(("unit", "value"), [("", 500), ("g", 500), ("kg", 0.5)])
def test_a_change_of_unit_changes_no_value(unit, value):
    rig = read(*["500 g"] * 5, "0.5 kg", "0.5", "7 pcs", **column(0, unit=unit))
    assert_allclose(rig.rows, [[value]] * 7)
    [(_line, why)] = rig.rejected
    assert "sent in pcs" in why


SWITCHED = ["ST,GS,+   2.00lb", "US,GS,+   1.00", "ST,NT,+   1.50kg", "ST,GS,+  500.0 g"]


@given(st.lists(st.sampled_from(SWITCHED), max_size=12), st.sampled_from([1, 9.81]))
def test_a_weight_is_never_stored_as_a_force(lines, scale):
    rig = read(SWITCHED[0], *lines, **column(2, unit="N", scale=scale))
    assert (rig.rows, len(rig.rejected)) == ([], 1 + len(lines))
    assert "raw_unit" in rig.rejected[-1][1]


def test_a_calibration_starts_from_the_raw_unit_whatever_comes_first():
    rig = read(*SWITCHED, "ST,GS,+  3 oz", "US,GS,+  3", **column(2, unit="N", raw_unit="kg"))
    assert_allclose(rig.rows, [[0.90718474], [0.45359237], [1.5], [0.5]])


@pytest.mark.parametrize(
    ("channel", "values"),
    [
        ({"unit": "kg"}, [1.5] * 6),
        ({"unit": "N"}, []),
        ({"unit": "N", "scale": 9.81}, [1.5] * 6),
        ({"unit": "kg", "raw_unit": "kg"}, [1.5] * 6 + [0.90718474]),
    ],
)
def test_a_unit_in_a_column_of_its_own_counts_too(channel, values):
    rig = read(*["1.5,kg"] * 6, "2,lb", **column(0, **channel))
    assert_allclose(np.ravel(rig.rows), values)


@pytest.mark.parametrize(
    ("lines", "table"),
    [
        (["12,5"] * 60, {}),
        (["12,5", "12,25", "13,0", "9,75"] * 20, {}),
        (["9,990", "10,10"] * 20, {}),
        ([f"{n},5" for n in range(60)], {}),
        (["-  12,34 g"] * 6, {}),
        (["ST,GS,+  12,34kg"] * 6, column(2)),
        (["12,5;900,1"] * 6, {}),
        (["12,5,900,1"] * 6, {"names": BOTH}),
        (["12,5;900"] * 6, {"names": BOTH}),
        (["12,5;900"] * 6, {"names": BOTH, "separator": ";"}),
        (["torque:12,5"] * 6, {"names": BOTH}),
    ],
)
def test_a_decimal_comma_never_costs_the_decimals(lines, table):
    rig = read(*lines, **table)
    assert (rig.rows, len(rig.rejected)) == ([], len(lines))
    assert all(why.count("decimal_comma") == 1 for _line, why in rig.rejected)


@pytest.mark.parametrize("form", [".1f", ".2f", ".3f", "g"])
def test_no_gauge_passes_for_two_fields(form):
    rng = np.random.default_rng(0)
    for size in np.geomspace(0.01, 1000, 25):
        wave = size * np.sin(np.arange(100) * rng.uniform(0.01, 0.5))
        values = rng.uniform(0, 200) + wave + rng.normal(0, 0.01, 100)
        lines = [format(value, form).replace(".", ",") for value in values]
        assert len(read(*lines).rows) <= sum("," not in line for line in lines)


@pytest.mark.parametrize(
    ("rest", "table"),
    [
        *((rest, {}) for rest in ("900", "2.5", "-3", " 5", "5,7", "5,7,9", "OK", "{tens}")),
        ("5", {"fields": 2}),
    ],
)
def test_the_first_of_several_fields_is_still_read(rest, table):
    rig = read(*(f"{n}," + rest.format(tens=n * 10) for n in range(20)), **table)
    assert (rig.rows, rig.rejected) == ([[n] for n in range(20)], [])


def test_pulses_stay_pulses():
    assert read("900Hz", **column(0, unit="rpm", pulses_per_rev=60)).rows == [[900]]


@pytest.mark.parametrize(
    "line",
    [
        *("torque:50.5,speed:900", "speed=900;torque=50.5", "Torque: 50.5\tSpeed: 900"),
        *("torque:50.5 speed:900", "torque = 50.5 Nm speed = 900 rpm", "torque(Nm):50.5,speed:900"),
        *('{"speed": 900, "torque": 50.5}', "t=12:00:01,state:OK,torque:50.5,speed:900,"),
        *("1234,torque:50.5,speed:900", ">torque:50.5\n>speed:900"),
        *("/*50.5,900*/", "<50.5,900>", "[50.5, 900]", "50.5Nm,900rpm"),
    ],
)
@pytest.mark.parametrize("count", [1, 8])
def test_names_and_wrappers(line, count):
    rig = read(*[line] * count, names=BOTH)
    assert (rig.rows, rig.rejected) == ([[50.5, 900]] * count, [])


@given(cuts)
def test_wrapped_samples_need_no_line_ending(cuts):
    assert Rig(BOTH).run(b"/*50.5,900*/" * 9, cuts).rows == [[50.5, 900]] * 9


@given(
    st.lists(
        st.permutations(["torque", "speed", "oil"]).flatmap(
            lambda names: st.integers(1, 3).map(lambda count: names[:count])
        ),
        max_size=20,
    ),
    cuts,
)
def test_no_order_or_lack_of_fields_shifts_a_value(lines, cuts):
    signs = {"torque": 1, "speed": -1, "oil": 0}
    text = "torque:1,speed:-1\n" + "".join(
        ",".join(f"{name}:{signs[name] * number}" for name in names) + "\n"
        for number, names in enumerate(lines, 2)
    )
    stored = np.array(Rig(BOTH).run(text.encode(), cuts).rows).T
    for name, values in zip(BOTH, stored, strict=True):
        sent = [1, *(number for number, names in enumerate(lines, 2) if name in names)]
        assert_array_equal(values[~np.isnan(values)], np.multiply(sent, signs[name]))


@pytest.mark.parametrize(
    "channels",
    [
        [{"name": "drum speed"}, {"name": "drum torque"}],
        [{"name": "转速", "field": "speed"}, {"name": "b", "field": "Torque"}],
        [{"name": "a", "column": 1}, {"name": "b", "column": 0}],
    ],
)
def test_channels_that_are_called_otherwise(channels):
    rig = read(
        "version: 1.2, build: 7",
        *["torque:50.5,speed:900"] * 5,
        "speed:900,torque:50.5",
        channels=channels,
    )
    assert (rig.rows, len(rig.rejected)) == ([[900, 50.5]] * 6, 1)


def test_a_channel_that_no_field_names_is_missing_and_said():
    rig = read(*["torque:50.5,oil:80"] * 6, names=BOTH)
    assert_array_equal(rig.rows, [[50.5, NAN]] * 6)
    assert 'no field is called "speed"' in rig.rejected[-1][1]


@pytest.mark.parametrize(
    "bad",
    ["torque:50,5,speed:900", "torque:5torque:50.5,speed:900", "torque:1,torque:2", "torque:"],
)
def test_a_damaged_line_of_names_is_rejected_and_takes_up_time(bad):
    rig = read("torque:1,speed:2", bad, "torque:1,speed:2", names=BOTH)
    assert (rig.rows, rig.steps, len(rig.rejected)) == ([[1, 2]] * 2, [1, 2], 1)


@pytest.mark.parametrize("message", ["version: 1.2", "3 sensors", "OK 5", "0xFF", "gain=128"])
def test_messages_are_not_readings_even_from_a_slow_sender(message):
    rig = Rig("a")
    for line in [message, "7", *[message] * 6, "7"]:
        rig.decoder.feed(line.encode() + b"\n")
        rig.decoder.pause()
    assert (rig.take().rows, len(rig.rejected)) == ([[7], [7]], 7)


def test_a_guess_gives_way_to_plain_samples():
    assert read(*["load: 1.5", "load: 1.6"] * 3, *["7"] * 8).rows[-3:] == [[7]] * 3


@pytest.mark.parametrize("names", [("presure", "temperature"), ("presure",)])
def test_names_are_never_bound_by_their_order(names):
    rig = read(*["temp:21.5,pressure:3.2"] * 60, names=names)
    assert (rig.rows, len(rig.rejected)) == ([], 60)
    assert rig.rejected[-1][1].endswith('"field" one of: temp, pressure')


@pytest.mark.parametrize("table", [{}, column(0)])
@pytest.mark.parametrize(
    "messages", [["wait: 3"] * 99, [f"wait: {9 - n}" for n in range(9)], ["version: 1.2"] * 9]
)
def test_a_repeated_message_is_not_stored(messages, table):
    rig = read(*messages, *["7"] * 6, **table)
    assert (rig.rows, len(rig.rejected)) == ([[7]] * 6, len(messages))


@pytest.mark.parametrize(
    ("field", "values"),
    [("temp:{}", [21] * 6), ("T:{} C", [21] * 6), ("T:{}", [21, 22] * 3), ("T:{}", [2.5, 2.6] * 3)],
)
def test_the_only_field_goes_to_the_only_channel(field, values):
    rig = read(*map(field.format, values), channels=[{"name": "temperature", "unit": "°C"}])
    assert (rig.rows, rig.rejected) == ([[value] for value in values], [])
