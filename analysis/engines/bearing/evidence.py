"""What a stretch of vibration shows without any training. Quick enough to run live."""

import math
from functools import partial

import numpy as np
from scipy import fft

from analysis.bearing_results import Band, Curve, Evidence, Indicators, Part
from analysis.engines.bearing import wording
from analysis.engines.bearing.fault_lines import SHOWN_HARMONICS, LineSearch
from analysis.engines.bearing.rhythms import CLEAR_DB, NARROWEST_BAND_HZ, Rhythms
from analysis.engines.bearing.soundness import bridged, problem_with, standardised
from analysis.methods import indicators
from analysis.methods.envelope import speed_varies
from analysis.methods.fault_frequencies import HARMONICS, fault_orders
from configs.bearings import Geometry, find_bearing
from configs.units import motion_of, size_of
from resources.messages import UserError, _

_MIN_RPM, _MAX_RPM = 1.0, 1e6
_MIN_SHOWN_HZ = 500.0
_MAX_SHOWN_BINS = 8000
_LEAST_RUNNING_M_S2 = 0.005  # Half a milli-g, about the noise of an accelerometer and its card.
_LEAST_RESONANCE = 2.0  # In power.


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
    speeds = known_speeds(rpm)
    if speeds is not None:
        evidence.rpm, evidence.speed_followed = float(speeds.mean()), speed_varies(speeds)
    whole = bridged(samples)
    evidence.indicators = _indicators(whole, rate_hz, unit, evidence.rpm)
    shaft_hz = (evidence.rpm or 0.0) / 60
    orders = orders_of(geometry) if shaft_hz else {}
    fastest_hz = shaft_hz * max(orders.values(), default=0.0)

    kept = fft.prev_fast_len(len(samples), real=True)
    if speeds is not None and evidence.speed_followed:
        kept = len(samples)  # The speeds span all of them.
    narrowest_hz = max(NARROWEST_BAND_HZ, (HARMONICS + 1) * fastest_hz)
    spectra = partial(Rhythms.of, standardised(samples)[-kept:], rate_hz, speeds, narrowest_hz)
    rhythms, floors = spectra(), indicators.floor_powers(whole[-kept:])
    band, is_faint = int(rhythms.kurtosis.argmax()), _is_too_faint(floors, unit)
    if orders and not is_faint:
        search = LineSearch(rhythms, partial(spectra, whiten=True), orders, shaft_hz)
        band, evidence.lines = search.lines()
    rms = evidence.indicators.rms
    for peak in (peak for line in evidence.lines for peak in line.harmonics + line.sidebands):
        peak.amplitude *= rms

    evidence.bands = [
        Band(low_hz=low_hz, high_hz=high_hz, kurtosis=kurtosis)
        for (low_hz, high_hz), kurtosis in zip(rhythms.edges_hz, rhythms.kurtosis, strict=True)
    ]
    evidence.band = evidence.bands[band]
    shown_hz = max(_MIN_SHOWN_HZ, (SHOWN_HARMONICS + 0.5) * fastest_hz)
    amplitudes = rhythms.amplitudes[band].astype(np.float64) * rms
    evidence.envelope_spectrum = _curve(amplitudes, rhythms.step_hz, shown_hz)

    clear = [line for line in evidence.lines if line.showing == "clear"]
    clear.sort(key=lambda line: (line.part == "cage", -line.strength_db))
    is_impulsive = bool(rhythms.kurtosis.max() > wording.IMPULSIVE_KURTOSIS)
    rhythm_hz = None if orders else _any_rhythm_hz(rhythms, band)
    if clear:
        evidence.suspect, evidence.sentence = clear[0].part, wording.defect_sentence(clear)
    elif is_faint or (_is_featureless(floors) and not is_impulsive and rhythm_hz is None):
        evidence.lines, evidence.sentence = [], wording.unplugged_sentence(is_faint)
        evidence.is_silent = True
    elif orders:
        evidence.sentence = wording.no_finding_sentence(evidence.lines, is_impulsive)
    else:
        evidence.sentence = wording.unnamed_sentence(
            rhythm_hz, geometry is not None, speeds is not None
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


def _indicators(signal: np.ndarray, rate_hz: float, unit: str, rpm: float | None) -> Indicators:
    rms, peak = indicators.rms(signal), indicators.peak(signal)
    kurtosis = float(indicators.kurtosis(signal))
    found = Indicators(rms=rms, peak=peak, crest_factor=peak / rms, kurtosis=kurtosis)
    if motion := motion_of(unit):
        found.velocity_band_hz = indicators.velocity_band_hz(rate_hz, rpm)
        velocity = indicators.velocity_rms(signal, rate_hz, motion.derivative, rpm)
        found.velocity_rms_mm_s = None if velocity is None else motion.in_mm * velocity
    return found


def _is_too_faint(floors: np.ndarray, unit: str) -> bool:
    size = size_of(unit, "acceleration")
    return size is not None and size * math.sqrt(floors.sum()) < _LEAST_RUNNING_M_S2


def _is_featureless(floors: np.ndarray) -> bool:
    """A mounted sensor hears its housing ring. Hum and the anti-alias filter lie at the ends."""
    middle = floors[1 : len(floors) * 3 // 4]
    return bool(middle.max() < _LEAST_RESONANCE * middle.min())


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
