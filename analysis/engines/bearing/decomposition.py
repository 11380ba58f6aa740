"""The modes of any stretch of any channel, with their spectra, scores and images."""

from pathlib import Path

import numpy as np

from acquisition.formats import open_recording
from analysis.bearing_results import Curve, Decomposition, Mode, TimeFrequencyImage
from analysis.engines.bearing import imaging
from analysis.engines.bearing.channels import named, stretch_of
from analysis.engines.bearing.settings import BearingSettings
from analysis.engines.bearing.soundness import standardised
from analysis.methods.mode_score import mode_scores, weighted_score
from analysis.methods.spectrum import frame_amplitudes
from analysis.methods.vmd import reference_vmd, vmd
from configs.settings import validate
from resources.messages import UserError, _
from resources.progress import SILENT, Progress

MAX_SAMPLES = 65_536
MIN_SAMPLES = 32
# vmdpy keeps every iteration: 16 kB for each sample of each mode, and of one more.
MAX_REFERENCE_VALUES = 90_000
_ROWS, _COLUMNS = 128, 512
_SEARCH_PIECES = 8


def decompose(
    session: Path,
    channel: str,
    start_s: float,
    end_s: float,
    n_modes: int = 6,
    alpha: float = 2000.0,
    reference: bool = False,
    search: bool = False,
    progress: Progress = SILENT,
) -> Decomposition:
    """`search` lets the colony replace `n_modes` and `alpha`. `reference` decomposes by vmdpy."""
    settings = validate(BearingSettings, {"n_modes": n_modes, "alpha": alpha}, _("Decomposition"))
    recording = open_recording(Path(session), progress=progress.part(0, 0.1))
    place = named(recording.metadata, channel)
    start_s, samples = stretch_of(recording, place, start_s, end_s, MAX_SAMPLES)
    _check(samples, place.rate_hz)
    signal, searched = standardised(samples).astype(np.float64), None
    if search:
        length = min(len(signal), imaging.SEARCH_SAMPLES)
        starts = np.linspace(0, len(signal) - length, min(len(signal) // length, _SEARCH_PIECES))
        pieces = np.stack([signal[start : start + length] for start in starts.astype(int)])
        searched = imaging.search(pieces, progress.part(0.1, 0.6), settings.bees, settings.cycles)
        n_modes, alpha = searched.best.n_modes, searched.best.alpha
    if reference and len(signal) > (most := MAX_REFERENCE_VALUES // (n_modes + 1)):
        message = _("With {modes} modes, vmdpy has memory for {seconds:.3g} s. Choose less.")
        raise UserError(message.format(modes=n_modes, seconds=most / place.rate_hz))
    progress(0.6, _("Decomposing"))
    found = (reference_vmd if reference else vmd)(signal, n_modes, alpha)
    progress(0.9, _("Making images of the modes"))

    rising = np.argsort(found.centres)
    scores = mode_scores(found.modes[rising])
    snr, psd = (
        weighted_score(scores.snr_db, scores.mean_psd, scores.entropy, alone)
        for alone in [(1, 0, 0), (0, 1, 0)]
    )
    best = imaging.best_modes(scores.score)
    rows = min(_ROWS, len(signal) // 2)
    image = imaging.pictures(found.modes[rising[best]], rows, min(_COLUMNS, len(signal)))
    end_s, scale = start_s + len(signal) / place.rate_hz, samples.std()
    return Decomposition(
        session=str(session),
        channel=place.name,
        unit=place.unit,
        start_s=start_s,
        end_s=end_s,
        rate_hz=place.rate_hz,
        method=_("VMD by vmdpy") if reference else _("VMD"),
        alpha=alpha,
        signal=(samples - samples.mean()).tolist(),
        modes=[
            Mode(
                samples=mode.tolist(),
                spectrum=_spectrum(mode, place.rate_hz),
                centre_hz=found.centres[rising[index]] * place.rate_hz,
                snr=snr[index],
                psd=psd[index],
                entropy=scores.entropy[index],
                score=scores.score[index],
            )
            for index, mode in enumerate(found.modes[rising] * scale)
        ],
        best=best.tolist(),
        image=TimeFrequencyImage(
            session=str(session),
            start_s=start_s,
            end_s=end_s,
            low_hz=place.rate_hz / 2 / rows,
            high_hz=place.rate_hz / 2,
            shape=image.shape,
            pixels=image.tobytes(),
        ),
        search=searched,
    )


def _check(samples: np.ndarray, rate_hz: float) -> None:
    if len(samples) < MIN_SAMPLES:
        message = _("Choose a stretch of at least {seconds:.3g} s ({count} samples).")
        raise UserError(message.format(seconds=MIN_SAMPLES / rate_hz, count=MIN_SAMPLES))
    if not np.isfinite(samples).all():
        raise UserError(_("This stretch has a gap. Choose one without."))
    if not np.ptp(samples):
        raise UserError(_("This stretch is flat, so it has no modes."))


def _spectrum(mode: np.ndarray, rate_hz: float) -> Curve:
    [amplitudes] = frame_amplitudes(mode, np.zeros(1, np.intp), len(mode), "hann")
    return Curve(step_hz=rate_hz / len(mode), amplitudes=amplitudes.tolist())
