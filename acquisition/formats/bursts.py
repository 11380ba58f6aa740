"""The clock of a waveform that was written in pieces, each with a start and a rate of its own."""

from typing import NamedTuple

import numpy as np

from acquisition.formats.clock import Clock
from acquisition.formats.options import NeedsOption
from resources.messages import _

_LONGEST_S = 1e8  # Three years.


class Burst(NamedTuple):
    samples: int
    start_s: float | None  # None where it follows straight on.
    rate_hz: float


def clock_of_bursts(
    bursts: tuple[Burst, ...], where: str, may_join: bool, notes: list[str]
) -> Clock:
    """Time zero is the first one's start. With `may_join`, starts that cannot be are ignored."""
    counts = np.array([burst.samples for burst in bursts])
    rates_hz = np.array([burst.rate_hz for burst in bursts])
    lengths_s = counts / rates_hz
    starts_s = np.zeros(len(bursts))
    for n, burst in enumerate(bursts[1:], start=1):
        follows_s = starts_s[n - 1] + lengths_s[n - 1]
        starts_s[n] = follows_s if burst.start_s is None else burst.start_s
    steps_s = np.diff(starts_s)
    if not 0 <= steps_s.min() <= steps_s.max() < _LONGEST_S:
        if may_join:
            notes.append(
                _("The start times in the file cannot be right, so its pieces were joined.")
            )
            return clock_of_bursts(
                tuple(b._replace(start_s=None) for b in bursts), where, False, notes
            )
        text = _(
            "{where}: the start time jumps back, or by years, at sample {number}. "
            "Give the sample rate to have the pieces joined."
        )
        wrong = int(np.argmax(~((steps_s >= 0) & (steps_s < _LONGEST_S))))
        raise NeedsOption(text.format(where=where, number=counts[: wrong + 1].sum() + 1), "rate_hz")
    pauses_s = steps_s - lengths_s[:-1]
    # No piece can begin before the last has ended, so overlaps show how far the stamps are off.
    unsure_s = 0.5 / rates_hz.max()
    if (overlap_s := -pauses_s.min()) > unsure_s:
        unsure_s = 2 * overlap_s
        text = _("Start times in the file are up to {ms:.3g} ms off. Shorter pauses were closed.")
        notes.append(text.format(ms=1000 * unsure_s))
    for n in range(1, len(bursts)):
        follows_s = starts_s[n - 1] + lengths_s[n - 1]
        starts_s[n] = max(starts_s[n], follows_s) if pauses_s[n - 1] > unsure_s else follows_s
    if np.ptp(rates_hz):
        notes.append(_("The rate changes within the file, so each sample keeps its own time."))
        pieces = zip(starts_s, counts, rates_hz, strict=True)
        times_s = np.concatenate([start + np.arange(count) / hz for start, count, hz in pieces])
        return Clock(float(rates_hz[counts.argmax()]), times_s=times_s)
    skipped = np.rint(starts_s * rates_hz).astype(np.int64) - (counts.cumsum() - counts)
    if not skipped.any():
        return Clock(bursts[0].rate_hz)
    return Clock(bursts[0].rate_hz, np.arange(counts.sum()) + skipped.repeat(counts))
