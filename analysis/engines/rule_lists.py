"""What engines share whose verdict is that of the first rule to match."""

import numpy as np

from analysis.channels import listed
from analysis.results import ExpectedChannel
from configs.class_order import ClassOrder
from resources.messages import _


def resting_on(uses: np.ndarray, verdicts: np.ndarray) -> np.ndarray:
    """For each rule, and last for none: the channels that its verdict cannot do without.

    They are its own, and those of earlier rules that would have given another verdict. `uses` is
    (rules, channels), and `verdicts` has the class of each rule and of none.
    """
    own = np.vstack([uses, np.full(uses.shape[1], not len(uses))])
    overruling = np.tril(verdicts[:, None] != verdicts, -1)
    overruling[-1] = True
    return own | overruling @ own


def lack(channels: list[ExpectedChannel], missing: np.ndarray, dead: np.ndarray) -> str:
    reason, rows = _("Samples are missing from: {names}."), missing
    if not missing.any():
        reason, rows = _("These channels have stopped changing: {names}."), dead
    return reason.format(names=listed([channels[row].name for row in np.flatnonzero(rows)]))


def stalling(levels: list[str], order: ClassOrder) -> np.ndarray:
    """For each class, whether it is a fault than which none is known to be worse."""
    return np.array([not order.may_be_healthy(n) and n not in order.ranked[:-1] for n in levels])
