"""Which of a bearing's fault frequencies show in an envelope spectrum, and which only seem to."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from scipy.ndimage import maximum_filter1d

from analysis.bearing_results import FaultLine, Part, Peak, Showing
from analysis.engines.bearing.rhythms import CLEAR_DB, FAINT_DB, Rhythms
from analysis.engines.bearing.wording import IMPULSIVE_KURTOSIS, PARTS
from analysis.methods.envelope import PADDING
from analysis.methods.fault_frequencies import HARMONICS, TOLERANCE

SHOWN_HARMONICS = 5
# Balls that pass through the load ripple the envelope of a healthy bearing too, and a long stretch
# shows that far above the noise. A defect swings the envelope by more than this share of its mean.
_LEAST_DEPTH = 0.3
_NOISE_DB = 3.0  # The prominence of a bin that holds the floor's own power.
_SAME_SHARE = 0.002  # Frequencies as close as this are one, however fine the spectrum.
_MAINS_HZ = (50.0, 60.0, 100.0, 120.0)
_SIDEBANDS = 3
_HIGHEST_HARMONIC = 64  # Of a slower knock, that is looked for.
_AS_TALL = 0.5**0.5  # Within 3 dB.


@dataclass(frozen=True)
class _Fit:
    """The best comb of harmonics near one fault frequency, in one band."""

    part: Part
    band: int
    found_hz: float
    strength_db: float
    showing: Showing


class LineSearch:
    """`whitened` gives the spectra of the same signal without its tones. It is seldom needed."""

    def __init__(
        self,
        rhythms: Rhythms,
        whitened: Callable[[], Rhythms],
        orders: dict[Part, float],
        shaft_hz: float,
    ) -> None:
        self._rhythms, self._whitened, self._shaft_hz = rhythms, cache(whitened), shaft_hz
        self._expected_hz = {part: order * shaft_hz for part, order in orders.items()}
        # One allowance for all lines, so that a higher figure never gets a lower grade.
        chance_db = rhythms.chance_db(max(self._expected_hz.values()))
        self._faint_db, self._clear_db = FAINT_DB + chance_db, CLEAR_DB + chance_db

    def lines(self) -> tuple[int, list[FaultLine]]:
        """The band in which to look, and each part's line there."""
        rhythms, every_band = self._rhythms, np.arange(len(self._rhythms.means))
        best = max((self._fit(rhythms, p, every_band) for p in self._expected_hz), key=_rank)
        # Kurtosis is the last resort, since one stray knock can sway it.
        band = best.band if best.strength_db >= self._faint_db else int(rhythms.kurtosis.argmax())
        fits: dict[Part, _Fit] = {}
        while left := [part for part in self._expected_hz if part not in fits]:
            fit = max((self._fit(rhythms, part, np.array([band])) for part in left), key=_rank)
            fits[fit.part] = fit
            if fit.showing == "clear":
                rhythms = self._without(rhythms, fit)
        return band, [self._line(fits[part]) for part in self._expected_hz]

    def _fit(self, rhythms: Rhythms, part: Part, bands: np.ndarray) -> _Fit:
        """The strongest comb that only a defect explains, or else the strongest of all."""
        expected_hz, step_hz = self._expected_hz[part], rhythms.step_hz
        if not rhythms.resolves(expected_hz):
            return _Fit(part, int(bands[0]), expected_hz, 0.0, "unresolved")
        # So close together that the last harmonic skips no bin, and a little beyond the tolerance,
        # so that the flank of a peak outside it is seen for what it is.
        spacing_hz = max(step_hz / HARMONICS, TOLERANCE * expected_hz / 5000)
        within, beyond = math.ceil(TOLERANCE * expected_hz / spacing_hz), PADDING * HARMONICS
        tried_hz = expected_hz + spacing_hz * np.arange(-within - beyond, within + beyond + 1)
        strengths_db = rhythms.strength_db(tried_hz)[bands]
        is_top = strengths_db == maximum_filter1d(strengths_db, 2 * beyond + 1)
        tried_hz, strengths_db, is_top = (
            values[..., beyond:-beyond] for values in (tried_hz, strengths_db, is_top)
        )
        rows, columns = np.nonzero(is_top & (strengths_db >= self._faint_db))
        fits = []
        for at in np.argsort(-strengths_db[rows, columns], kind="stable"):
            band, found_hz = int(bands[rows[at]]), float(tried_hz[columns[at]])
            strength_db = float(strengths_db[rows[at], columns[at]])
            showing = self._grade(rhythms, part, band, found_hz, strength_db)
            fits.append(_Fit(part, band, found_hz, strength_db, showing))
            if showing in ("clear", "faint"):
                break
        floor_db = min(float(strengths_db[0, within]), self._faint_db - 1)
        absent = _Fit(part, int(bands[0]), expected_hz, floor_db, "absent")
        return max(fits, key=_rank, default=absent)

    def _grade(
        self, rhythms: Rhythms, part: Part, band: int, found_hz: float, strength_db: float
    ) -> Showing:
        same_hz = max(rhythms.step_hz, _SAME_SHARE * found_hz)
        # Looseness and rubbing repeat at whole multiples of the shaft speed; defects do not.
        if abs(math.remainder(found_hz, self._shaft_hz)) < same_hz:
            return "shaft"
        if any(abs(found_hz - mains_hz) < same_hz for mains_hz in _MAINS_HZ):
            return "mains"
        if strength_db < self._clear_db:
            return "faint"
        bins = _harmonic_bins(rhythms, found_hz, HARMONICS)
        if np.linalg.norm(rhythms.amplitudes[band, bins]) < _LEAST_DEPTH * rhythms.means[band]:
            return "ripple"
        if self._is_harmonic(rhythms, part, band, found_hz):
            return "harmonic"
        if part == "cage" and not self._knocks_once_a_turn(rhythms, band, found_hz):
            return "ripple"
        if self._is_beat(rhythms, band, found_hz):
            return "beat"
        rivals_hz = [hz for other, hz in self._expected_hz.items() if other != part]
        if any(abs(found_hz - hz) < TOLERANCE * hz for hz in rivals_hz):
            return "shared"
        return "clear"

    def _is_beat(self, rhythms: Rhythms, band: int, found_hz: float) -> bool:
        """Impacts outlast the removal of tones, and a beat, as of gears, does not. Very regular
        impacts are tones too, but unlike a beat they are sharp and rich in harmonics.
        """
        heights_db = rhythms.prominence_db[band, _harmonic_bins(rhythms, found_hz, SHOWN_HARMONICS)]
        if rhythms.kurtosis[band] > IMPULSIVE_KURTOSIS and heights_db.min() >= self._clear_db:
            return False
        return bool(self._whitened().strength_db(np.array([found_hz])).max() < FAINT_DB)

    def _is_harmonic(self, rhythms: Rhythms, part: Part, band: int, found_hz: float) -> bool:
        """A slower knock, as of a belt's joint or the cage, has a harmonic near almost any fault
        frequency. Its lower harmonics are then just as tall, which a defect's sidebands are not.
        """
        amplitudes, heights_db = rhythms.amplitudes[band], rhythms.prominence_db[band]
        tallest = amplitudes[_harmonic_bins(rhythms, found_hz, HARMONICS)].max()
        # A ball may strike one race harder than the other, and so show half its frequency.
        for number in range(3 if part == "ball" else 2, _HIGHEST_HARMONIC + 1):
            if not rhythms.resolves(found_hz / number):
                break
            lower = _harmonic_bins(rhythms, found_hz / number, number - 1)
            is_tall = (amplitudes[lower] >= _AS_TALL * tallest) & (heights_db[lower] >= FAINT_DB)
            if is_tall.mean() > 0.5:
                return True
        return False

    def _knocks_once_a_turn(self, rhythms: Rhythms, band: int, cage_hz: float) -> bool:
        """Whatever rides with the cage, such as a flawed or a larger ball, swells and fades once a
        turn, and so gives the first few harmonics. Only a knock as brief as one ball's passage
        gives them all, up to the rate at which balls pass.
        """
        balls = round(self._expected_hz["outer"] / self._expected_hz["cage"])
        near_hz = cage_hz + rhythms.step_hz * np.linspace(-1, 1, 2 * balls + 1)
        bins = np.rint(np.outer(near_hz, np.arange(HARMONICS + 1, balls + 1)) / rhythms.step_hz)
        heights_db = rhythms.prominence_db[band].take(bins.astype(np.intp), mode="clip")
        return bool(bins.size) and bool(np.median(heights_db, axis=1).max() >= self._clear_db)

    def _without(self, rhythms: Rhythms, fit: _Fit) -> Rhythms:
        """The spectra less a defect's harmonics and sidebands, so that no peak counts twice."""
        count = rhythms.prominence_db.shape[1]
        top = math.ceil((HARMONICS + 1) * max(self._expected_hz.values()) / fit.found_hz)
        harmonics_hz = fit.found_hz * np.arange(top + 1)
        sides_hz = self._sideband_hz(fit.part) * np.arange(-_SIDEBANDS, _SIDEBANDS + 1)
        taken = np.zeros(count, bool)
        for centre_hz in np.add.outer(harmonics_hz, sides_hz).flat:
            centre = centre_hz / rhythms.step_hz
            reach = max(1.5 * PADDING, _SAME_SHARE * centre)
            taken[max(round(centre - reach), 0) : max(round(centre + reach) + 1, 0)] = True
        heights_db = rhythms.prominence_db
        lowered_db = np.where(taken, np.minimum(heights_db, _NOISE_DB), heights_db)
        amplitudes = np.where(taken, 0, rhythms.amplitudes)
        return replace(rhythms, amplitudes=amplitudes, prominence_db=lowered_db)

    def _sideband_hz(self, part: Part) -> float:
        """How often the load on a defect rises and falls."""
        return self._expected_hz["cage"] if part == "ball" else self._shaft_hz

    def _line(self, fit: _Fit) -> FaultLine:
        part, found_hz = fit.part, fit.found_hz
        sides_hz = found_hz + self._sideband_hz(part) * np.array([-1, 1])
        return FaultLine(
            part=part,
            title=PARTS[part][0],
            symbol=PARTS[part][1],
            order=self._expected_hz[part] / self._shaft_hz,
            expected_hz=self._expected_hz[part],
            found_hz=found_hz,
            strength_db=fit.strength_db,
            showing=fit.showing,
            harmonics=self._peaks(fit.band, found_hz * np.arange(1, SHOWN_HARMONICS + 1)),
            sidebands=self._peaks(fit.band, sides_hz) if part in ("inner", "ball") else [],
        )

    def _peaks(self, band: int, frequencies_hz: np.ndarray) -> list[Peak]:
        rhythms, found = self._rhythms, []
        amplitudes = rhythms.amplitudes[band]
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


def _harmonic_bins(rhythms: Rhythms, fundamental_hz: float, count: int) -> np.ndarray:
    bins = np.rint(fundamental_hz * np.arange(1, count + 1) / rhythms.step_hz).astype(np.intp)
    return bins[bins < rhythms.amplitudes.shape[1]]


def _rank(fit: _Fit) -> tuple[bool, bool, float]:
    """Every other defect repeats with the cage too, so the cage is blamed last."""
    is_clear = fit.showing == "clear"
    return is_clear, is_clear and fit.part != "cage", fit.strength_db
