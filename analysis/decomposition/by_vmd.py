"""A stretch's variational modes, with their scores and the images of the best."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from analysis.bearing_results import SearchProgress, TimeFrequencyImage
from analysis.decomposition.excerpt import Excerpt, read_excerpt
from analysis.decomposition.results import Decomposition, Score
from analysis.engines.bearing import imaging
from analysis.engines.bearing.settings import BearingSettings
from analysis.engines.bearing.soundness import standardised
from analysis.methods.mode_score import mode_scores, weighted_score
from analysis.methods.vmd import reference_vmd, vmd
from configs.settings import validate
from resources.messages import UserError, _
from resources.progress import SILENT, Progress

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
    excerpt = read_excerpt(session, channel, start_s, end_s, progress=progress.part(0, 0.1))
    excerpt.check_has_modes()
    signal, searched = standardised(excerpt.samples).astype(np.float64), None
    if search:
        searched = _search(signal, settings, progress.part(0.1, 0.6))
        n_modes, alpha = searched.best.n_modes, searched.best.alpha
    if reference and len(signal) > (most := MAX_REFERENCE_VALUES // (n_modes + 1)):
        message = _("With {modes} modes, vmdpy has memory for {seconds:.3g} s. Choose less.")
        raise UserError(message.format(modes=n_modes, seconds=most / excerpt.place.rate_hz))
    progress(0.6, _("Decomposing"))
    found = (reference_vmd if reference else vmd)(signal, n_modes, alpha)
    progress(0.9, _("Making images of the modes"))
    rising = found.modes[np.argsort(found.centres)]
    scores = _scores(rising)
    best = imaging.best_modes(np.array([score.total for score in scores]))
    modes = [
        excerpt.mode(_("Mode {number}").format(number=index + 1), samples, scores[index])
        for index, samples in enumerate(rising * excerpt.samples.std())
    ]
    method = _("{method}, K = {modes}, α = {alpha:.0f}").format(
        method=_("VMD by vmdpy") if reference else _("VMD"), modes=n_modes, alpha=alpha
    )
    return replace(
        excerpt.made_of(modes, method),
        best=best.tolist(),
        image=_image(excerpt, rising[best]),
        search=searched,
    )


def _search(signal: np.ndarray, settings: BearingSettings, progress: Progress) -> SearchProgress:
    length = min(len(signal), imaging.SEARCH_SAMPLES)
    starts = np.linspace(0, len(signal) - length, min(len(signal) // length, _SEARCH_PIECES))
    pieces = np.stack([signal[start : start + length] for start in starts.astype(int)])
    return imaging.search(pieces, progress, settings.bees, settings.cycles)


def _scores(modes: np.ndarray) -> list[Score]:
    scores = mode_scores(modes)
    snr, psd = (
        weighted_score(scores.snr_db, scores.mean_psd, scores.entropy, alone)
        for alone in [(1, 0, 0), (0, 1, 0)]
    )
    return [Score(*row) for row in np.stack([scores.score, snr, psd, scores.entropy], 1).tolist()]


def _image(excerpt: Excerpt, modes: np.ndarray) -> TimeFrequencyImage:
    length, nyquist_hz = modes.shape[1], excerpt.place.rate_hz / 2
    rows = min(_ROWS, length // 2)
    image = imaging.pictures(modes, rows, min(_COLUMNS, length))
    return TimeFrequencyImage(
        session=str(excerpt.session),
        start_s=excerpt.start_s,
        end_s=excerpt.end_s,
        low_hz=nyquist_hz / rows,
        high_hz=nyquist_hz,
        shape=image.shape,
        pixels=image.tobytes(),
    )
