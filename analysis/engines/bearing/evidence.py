"""What a stretch of vibration shows without any training. Quick enough to run live."""

import math

import numpy as np
from scipy import fft

from analysis.bearing_results import Band, Curve, Evidence, FaultLine, Indicators, Part, Peak
from analysis.engines.bearing import wording
from analysis.engines.bearing.rhythms import CLEAR_DB, FAINT_DB, NARROWEST_BAND_HZ, Rhythms
from analysis.engines.bearing.soundness import bridged, problem_with, standardised
from analysis.methods import indicators
from analysis.methods.envelope import PADDING, speed_varies
from analysis.methods.fault_frequencies import HARMONICS, TOLERANCE, fault_orders
from configs.bearings import Geometry, find_bearing
from configs.units import motion_of
from resources.messages import UserError, _

_MIN_RPM, _MAX_RPM = 1.0, 1e6
_SHOWN_HARMONICS = 5
_MIN_SHOWN_HZ = 500.0
_MAX_SHOWN_BINS = 8000
# Balls that pass through the load ripple the envelope of a sound bearing too, and a long stretch
# shows that far above the noise. A defect swings the envelope by more than this share of its mean.
_LEAST_DEPTH = 0.3


def examine(
    samples: np.ndarray,
    rate_hz: float,
    unit: str = "",
    rpm: float | np.ndarray | None = None,
    bearing: str = "",
) -> Evidence:
    """`rpm` may be an array of any length that spans the samples evenly; NaN is missing.

    A signal that cannot be judged is no error: its evidence is not `usable`, and says why.
    """
    geometry = find_bearing(bearing)
    if not 0 < rate_hz < math.inf:
        raise UserError(_("The sampling rate must be above zero."))
    samples = np.asarray(samples)
    evidence = Evidence(
        sentence=problem_with(samples),
        unit=unit,
        duration_s=len(samples) / rate_hz,
        bearing=bearing.strip(),
    )
    if evidence.sentence:
        evidence.usable = False
        return evidence
    evidence.indicators = _indicators(bridged(samples), rate_hz, unit)
    speeds = known_speeds(rpm)
    if speeds is not None:
        evidence.rpm, evidence.speed_followed = float(speeds.mean()), speed_varies(speeds)
    shaft_hz = (evidence.rpm or 0.0) / 60
    orders = orders_of(geometry) if shaft_hz else {}
    fastest_hz = shaft_hz * max(orders.values(), default=0.0)

    kept = fft.prev_fast_len(len(samples), real=True)
    if speeds is not None and evidence.speed_followed:
        kept = len(samples)  # The speeds span all of them.
    narrowest_hz = max(NARROWEST_BAND_HZ, (HARMONICS + 1) * fastest_hz)
    signal = standardised(samples)[-kept:]
    rhythms = Rhythms.of(signal, rate_hz, speeds, narrowest_hz)
    band = _choose_band(rhythms, orders, shaft_hz)
    amplitudes = rhythms.amplitudes[band].astype(np.float64) * evidence.indicators.rms

    evidence.bands = [
        Band(low_hz=low_hz, high_hz=high_hz, kurtosis=kurtosis)
        for (low_hz, high_hz), kurtosis in zip(rhythms.edges_hz, rhythms.kurtosis, strict=True)
    ]
    evidence.band = evidence.bands[band]
    shown_hz = max(_MIN_SHOWN_HZ, (_SHOWN_HARMONICS + 0.5) * fastest_hz)
    evidence.envelope_spectrum = _curve(amplitudes, rhythms.step_hz, shown_hz)
    evidence.lines = [_line(rhythms, band, amplitudes, part, orders, shaft_hz) for part in orders]
    if any(line.showing == "clear" for line in evidence.lines):
        _doubt_beats(evidence.lines, Rhythms.of(signal, rate_hz, speeds, narrowest_hz, whiten=True))
    if orders:
        strongest = _strongest(evidence.lines)
        evidence.suspect = strongest.part if strongest and strongest.showing == "clear" else None
        evidence.sentence = wording.lines_sentence(
            evidence.lines, strongest, rhythms.kurtosis.max()
        )
    else:
        evidence.sentence = wording.unnamed_sentence(
            _any_rhythm_hz(rhythms, band), geometry is not None, speeds is not None
        )
    return evidence


def orders_of(geometry: Geometry | None) -> dict[Part, float]:
    if geometry is None:
        return {}
    orders = fault_orders(geometry.balls, geometry.ball_mm, geometry.pitch_mm, geometry.angle_deg)
    return {part: orders[part] for part in wording.PARTS}


def known_speeds(rpm: float | np.ndarray | None) -> np.ndarray | None:
    """Speeds with their gaps bridged; None if most are missing, or the shaft stands still."""
    speeds = np.abs(np.atleast_1d(np.asarray(math.nan if rpm is None else rpm, np.float64)))
    if not len(speeds) or np.isfinite(speeds).mean() < 0.5:
        return None
    speeds = bridged(speeds)
    return speeds if _MIN_RPM <= speeds.mean() <= _MAX_RPM else None


def _indicators(signal: np.ndarray, rate_hz: float, unit: str) -> Indicators:
    rms, peak, motion = indicators.rms(signal), indicators.peak(signal), motion_of(unit)
    velocity = None
    if motion is not None:
        velocity = motion.in_mm * indicators.velocity_rms(signal, rate_hz, motion.derivative)
    return Indicators(
        rms=rms,
        peak=peak,
        crest_factor=peak / rms,
        kurtosis=float(indicators.kurtosis(signal)),
        velocity_rms_mm_s=velocity,
    )


def _near_hz(rhythms: Rhythms, expected_hz: float) -> np.ndarray:
    """Fundamentals within the tolerance, so close that their last harmonic skips no bin."""
    each_side = min(math.ceil(TOLERANCE * expected_hz * HARMONICS / rhythms.step_hz), 5000)
    return expected_hz * (1 + np.linspace(-TOLERANCE, TOLERANCE, 2 * each_side + 1))


def _choose_band(rhythms: Rhythms, orders: dict[Part, float], shaft_hz: float) -> int:
    """Where a fault frequency shows best, or else by kurtosis, which one stray knock can sway."""
    strengths_db = np.zeros(len(rhythms.kurtosis))
    for order in orders.values():
        found_db = rhythms.strength_db(_near_hz(rhythms, order * shaft_hz)).max(axis=1)
        strengths_db = np.maximum(strengths_db, found_db - rhythms.chance_db(order * shaft_hz))
    return int(np.argmax(strengths_db if strengths_db.max() >= FAINT_DB else rhythms.kurtosis))


def _line(
    rhythms: Rhythms,
    band: int,
    amplitudes: np.ndarray,
    part: Part,
    orders: dict[Part, float],
    shaft_hz: float,
) -> FaultLine:
    def peaks(frequencies_hz: list[float]) -> list[Peak]:
        found = []
        for frequency_hz in frequencies_hz:
            low = round(frequency_hz / rhythms.step_hz) - PADDING // 2
            if low > 0 and low + PADDING < len(amplitudes):
                at = low + int(np.argmax(amplitudes[low : low + PADDING + 1]))
                found.append(
                    Peak(
                        frequency_hz=at * rhythms.step_hz,
                        amplitude=amplitudes[at],
                        strength_db=rhythms.prominence_db[band, at],
                    )
                )
        return found

    expected_hz = orders[part] * shaft_hz
    candidates_hz = _near_hz(rhythms, expected_hz)
    strengths_db = rhythms.strength_db(candidates_hz)[band]
    strength_db = float(strengths_db.max())
    beyond_chance_db = strength_db - rhythms.chance_db(expected_hz)
    found_hz = candidates_hz[strengths_db.argmax()] if beyond_chance_db >= FAINT_DB else expected_hz
    # Looseness and rubbing repeat at whole multiples of the shaft speed; bearing defects do not.
    off_shaft_hz = abs(found_hz - round(found_hz / shaft_hz) * shaft_hz)
    synchronous = off_shaft_hz < max(rhythms.step_hz, 0.002 * found_hz)
    spacing_hz = {"inner": shaft_hz, "ball": orders["cage"] * shaft_hz}.get(part)
    line = FaultLine(
        part=part,
        title=wording.PARTS[part][0],
        symbol=wording.PARTS[part][1],
        order=orders[part],
        expected_hz=expected_hz,
        found_hz=found_hz,
        strength_db=strength_db,
        showing="absent" if rhythms.resolves(expected_hz) else "unresolved",
        harmonics=peaks([found_hz * number for number in range(1, _SHOWN_HARMONICS + 1)]),
        sidebands=peaks([found_hz - spacing_hz, found_hz + spacing_hz] if spacing_hz else []),
    )
    if beyond_chance_db >= FAINT_DB:
        bins = [round(peak.frequency_hz / rhythms.step_hz) for peak in line.harmonics[:HARMONICS]]
        deep = np.linalg.norm(rhythms.amplitudes[band, bins]) >= _LEAST_DEPTH * rhythms.means[band]
        clear = beyond_chance_db >= CLEAR_DB and deep and not synchronous
        line.showing = "clear" if clear else "faint"
    return line


def _doubt_beats(lines: list[FaultLine], whitened: Rhythms) -> None:
    """Impacts outlast the removal of tones. The beat between two tones, as of gears, does not."""
    for line in lines:
        strength_db = whitened.strength_db(np.array([line.found_hz])).max()
        if line.showing == "clear" and strength_db < FAINT_DB:
            line.showing = "faint"


def _strongest(lines: list[FaultLine]) -> FaultLine | None:
    """A damaged ball rides through the load with the cage, so the cage is blamed last."""
    return max(
        (line for line in lines if line.showing in ("clear", "faint")),
        key=lambda line: (line.showing == "clear", line.part != "cage", line.strength_db),
        default=None,
    )


def _any_rhythm_hz(rhythms: Rhythms, band: int) -> float | None:
    candidates_hz = np.arange(1, rhythms.amplitudes.shape[1]) * rhythms.step_hz / 2
    strengths_db = rhythms.strength_db(candidates_hz)[band]
    if strengths_db.max() < CLEAR_DB + rhythms.chance_db(candidates_hz[-1]):
        return None
    return float(candidates_hz[strengths_db.argmax()])


def _curve(amplitudes: np.ndarray, step_hz: float, top_hz: float) -> Curve:
    """Thinned by maxima, so that no peak loses its height."""
    shown = amplitudes[: math.ceil(top_hz / step_hz)]
    merged = math.ceil(len(shown) / _MAX_SHOWN_BINS)
    starts = np.maximum(np.arange(0, len(shown), merged) - merged // 2, 0)
    return Curve(step_hz=step_hz * merged, amplitudes=np.maximum.reduceat(shown, starts).tolist())
