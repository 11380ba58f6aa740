import pytest
from scipy import constants

from configs.units import conversion, motion_of


@pytest.mark.parametrize(
    ("value", "given", "expected", "wanted"),
    [
        (1850, "bar", 185, "MPa"),
        (1, "ksi", constants.psi * 1e-3, "MPa"),
        (1, "PSI", constants.psi, "Pa"),
        (2, "Mpa", 20, "Bar"),
        (0.61, "kN·m", 610, "N m"),
        (1, "lbf-ft", constants.lbf * constants.foot, "Nm"),
        (1, "m/s²", 1 / constants.g, "g"),
        (500, "g", 0.5, "kg"),
        (212, "°F", 100, "℃"),
        (300, "K", constants.convert_temperature(300, "K", "F"), "degF"),
        (1, "kn", constants.knot, "m/s"),
        (1, "kN", 1000, "N"),
        (25, "r/s", 1500, "RPM"),
        (1, "hp", constants.hp, "W"),
        (7, "counts", 7, "counts"),
        (7, "", 7, "bar"),
    ],
)
def test_units_of_one_quantity_convert(value, given, expected, wanted):
    scale, offset = conversion(given, wanted)
    assert value * scale + offset == pytest.approx(expected)


@pytest.mark.parametrize(
    ("given", "wanted"), [("°C", "MPa"), ("V", "g"), ("mpa", "bar"), ("mm/s", "g"), ("%", "rpm")]
)
def test_others_do_not(given, wanted):
    assert conversion(given, wanted) is None


def test_a_motion_knows_its_derivative():
    assert [motion_of(unit).derivative for unit in ("µm", "mm/sec", "m/s^2")] == [0, 1, 2]
    assert motion_of("G").in_mm == pytest.approx(1000 * constants.g)
