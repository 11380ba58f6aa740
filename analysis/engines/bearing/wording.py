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


def lines_sentence(lines: list[FaultLine], strongest: FaultLine | None, kurtosis: float) -> str:
    if strongest is not None:
        text = _(
            "Impacts repeat at {hz:.1f} Hz, {db:.0f} dB above the noise, which matches a defect "
            "of the {part} ({symbol} {expected:.1f} Hz)."
        )
        if strongest.showing == "faint":
            text = _(
                "A rhythm at {hz:.1f} Hz ({db:.0f} dB) may come from the {part} ({symbol} "
                "{expected:.1f} Hz), but is too weak or too near a shaft harmonic to be sure. "
                "Sound bearings show such rhythms too."
            )
        return text.format(
            hz=strongest.found_hz,
            db=strongest.strength_db,
            part=strongest.title,
            symbol=strongest.symbol,
            expected=strongest.expected_hz,
        )
    if all(line.showing == "unresolved" for line in lines):
        return _("The stretch is too short, or sampled too slowly, to show fault frequencies.")
    if kurtosis > IMPULSIVE_KURTOSIS:
        return _("There are impacts, but at none of this bearing's fault frequencies.")
    return _("None of this bearing's fault frequencies stands out from the noise.")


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
