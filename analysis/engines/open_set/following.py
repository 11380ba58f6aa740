"""Judging the windows of a recording that is still growing."""

from typing import TYPE_CHECKING

import numpy as np

from acquisition.sessions.metadata import Metadata
from acquisition.sessions.recording import Recording
from analysis.other_channels import OtherChannels
from analysis.results import WindowVerdict
from resources.progress import SILENT

if TYPE_CHECKING:
    from analysis.engines.open_set.model import OpenSetModel


class OpenSetFollower:
    def __init__(self, model: OpenSetModel, metadata: Metadata) -> None:
        self._model, self._measuring = model, model.description.measuring
        self._stream = self._measuring.framing.place_in(metadata).stream
        self.window_s = self._measuring.framing.window_s
        self._others = OtherChannels.of(self._measuring.others, metadata)
        self._ahead_s = metadata.streams[self._stream].gap_limit_s
        self.back_s = max(self._ahead_s, self._others.back_s)

    def count(self, duration_s: float) -> int:
        return len(self._measuring.framing.edges_s(duration_s)) - 1

    def needed_s(self, recording: Recording, number: int) -> dict[int, float]:
        end_s = (number + 1) * self.window_s
        return self._others.needed_s(end_s) | {self._stream: end_s + self._ahead_s}

    def verdicts(self, recording: Recording, numbers: range) -> list[WindowVerdict]:
        edges_s = np.arange(numbers.start, numbers.stop + 1) * self.window_s
        edges_s = np.minimum(edges_s, recording.metadata.duration_s)
        return self._model.windows(self._measuring.read(recording, SILENT, edges_s))
