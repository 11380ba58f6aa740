"""Physical evidence in plain words."""

from analysis.bearing_results import FaultLine, Part
from resources.messages import _

PARTS: dict[Part, tuple[str, str]] = {
    "outer": (_("outer race"), "BPFO"),
    "inner": (_("inner race"), "BPFI"),
    "ball": (_("rolling element"), "2×BSF"),
    "cage": (_("cage"), "FTF"),
}
IMPULSIVE_KURTOSIS = 1.0  # Spectral kurtosis that noise does not reach in any band.


def defect_sentence(clear: list[FaultLine]) -> str:
    """The first line is the finding. Any other shows without the help of its peaks."""
    first, *others = clear
    text = _(
        "Impacts repeat at {hz:.1f} Hz, {db:.0f} dB above the noise, which matches a defect "
        "of the {part} ({symbol} {expected:.1f} Hz)."
    ).format(
        hz=first.found_hz,
        db=first.strength_db,
        part=first.title,
        symbol=first.symbol,
        expected=first.expected_hz,
    )
    also = _("The {part} shows separately ({symbol}).")
    return " ".join([text, *(also.format(part=x.title, symbol=x.symbol) for x in others)])


def no_finding_sentence(lines: list[FaultLine], is_impulsive: bool) -> str:
    if all(line.showing == "unresolved" for line in lines):
        return _("The stretch is too short, or sampled too slowly, to show fault frequencies.")
    if shared := [line for line in lines if line.showing == "shared"]:
        text = _(
            "Impacts repeat at {hz:.1f} Hz, as from a defect, but more than one part has its fault "
            "frequency there."
        )
        return text.format(hz=max(shared, key=lambda line: line.strength_db).found_hz)
    if is_impulsive:
        return _("No part is named. There are impacts, but no fault frequency shows clearly.")
    return _("No fault frequency shows clearly. That alone does not prove the bearing healthy.")


def unplugged_sentence(is_faint: bool) -> str:
    cause = _("The signal is featureless noise, as from an unplugged sensor.")
    if is_faint:
        cause = _("Apart from any tones, the signal is too faint for a running bearing.")
    return cause + " " + _("It says nothing of the bearing. Check the sensor, its cable and unit.")


def unnamed_sentence(rhythm_hz: float | None, has_bearing: bool, has_speed: bool) -> str:
    """For a signal whose fault frequencies cannot be worked out."""
    found = _("No steady rhythm of impacts stands out")
    if rhythm_hz is not None:
        found = _("The envelope repeats at {hz:.1f} Hz").format(hz=rhythm_hz)
    if has_bearing:
        text = _("{found}; fault frequencies need the speed of a turning shaft.")
    elif has_speed:
        text = _("{found}; name the bearing to compare its fault frequencies.")
    else:
        text = _("{found}; give the bearing and its speed to compare fault frequencies.")
    return text.format(found=found)
