"""Inputs that only repeat the label. A model would score perfectly on them, and learn nothing."""

from collections.abc import Iterable, Sequence

import numpy as np

from acquisition.sessions.metadata import Label
from acquisition.sessions.recording import Recording
from analysis.channels import Place, locate
from analysis.results import ExpectedChannel
from resources.messages import UserError
from resources.progress import Progress

_SAMPLES = 2000  # From the middle of each label, where a hand-drawn edge does not matter.
_STEADY_SHARE = 0.95


def repeats_label(pairs: Sequence[tuple[str, object]]) -> bool:
    """From each stretch's class and value: whether one follows from the other, and says as much."""
    distinct = set(pairs)
    classes, values = ({pair[k] for pair in distinct} for k in (0, 1))
    # A value that differs from run to run names its class too, but only as any serial number does.
    is_code = len(distinct) == len(values) <= len(pairs) / 2
    return min(len(values), len(classes)) > 1 and (len(distinct) == len(classes) or is_code)


def copied_channels(
    channels: list[ExpectedChannel],
    labelled: Iterable[tuple[Recording, list[Label]]],
    progress: Progress,
) -> list[str]:
    """No sensor holds one exact value throughout each label, so most are cleared by the first."""
    pairs: dict[int, list[tuple[str, object]]] = {row: [] for row in range(len(channels))}
    for recording, labels in labelled:
        progress(0)
        try:
            places = locate(channels, recording.metadata)
            for label in labels:
                blocks: dict[int, np.ndarray] = {}
                for row in list(pairs):
                    place = places[row]
                    if place.stream not in blocks:
                        blocks[place.stream] = _middle(recording, place, label)
                    values = blocks[place.stream][place.row]
                    if not len(values := values[~np.isnan(values)]):
                        continue
                    value = np.quantile(values, 0.5, method="lower")
                    pairs[row].append((label.label, float(value)))
                    if np.mean(values == value) < _STEADY_SHARE:
                        del pairs[row]
        except UserError, OSError:  # Reading that session will say what is wrong with it.
            continue
        if not pairs:
            break
    return [channels[row].name for row, own in pairs.items() if repeats_label(own)]


def _middle(recording: Recording, place: Place, label: Label) -> np.ndarray:
    middle_s = (label.start_s + label.end_s) / 2
    reach_s = min((label.end_s - label.start_s) / 4, _SAMPLES / 2 / place.rate_hz)
    return recording.read(place.stream, middle_s - reach_s, middle_s + reach_s).values
