"""A stretch's intrinsic mode functions."""

from pathlib import Path

from analysis.decomposition.excerpt import read_excerpt
from analysis.decomposition.results import Decomposition
from analysis.methods.eemd import eemd, reference_eemd
from resources.messages import UserError, _
from resources.progress import SILENT, Progress


def decompose(
    session: Path,
    channel: str,
    start_s: float,
    end_s: float,
    n_imfs: int = 6,
    trials: int = 50,
    noise: float = 0.2,
    reference: bool = False,
    seed: int = 0,
    progress: Progress = SILENT,
) -> Decomposition:
    """`noise` is a multiple of the signal's deviation. `reference` decomposes by PyEMD."""
    excerpt = read_excerpt(session, channel, start_s, end_s, progress=progress.part(0, 0.1))
    excerpt.check_has_modes()
    progress(0.1, _("Decomposing"))
    try:
        rows = (reference_eemd if reference else eemd)(
            excerpt.samples, n_imfs, trials, noise, seed=seed
        )
    except ValueError as error:
        raise UserError(_("EEMD cannot run: {error}.").format(error=error)) from None
    names = [_("IMF {number}").format(number=number) for number in range(1, n_imfs + 1)]
    method = _("{method}, {trials} trials, noise {noise:g}").format(
        method=_("EEMD by PyEMD") if reference else _("EEMD"), trials=trials, noise=noise
    )
    return excerpt.made_of(list(map(excerpt.mode, [*names, _("Residue")], rows)), method)
