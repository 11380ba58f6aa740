"""Judging the windows of a recording that is still growing."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from acquisition.sessions.recording import Recording
from analysis.engines.bearing.channels import speed_reach_s
from analysis.engines.bearing.windows import Run
from analysis.results import WindowVerdict

if TYPE_CHECKING:
    from analysis.engines.bearing.model import BearingModel


@dataclass
class BearingFollower:
    model: BearingModel
    run: Run

    def __post_init__(self) -> None:
        streams, wiring = self.run.recording.metadata.streams, self.run.wiring
        self.window_s = self.run.framing.window_s
        self.back_s = streams[wiring.vibration.stream].gap_limit_s
        self._ahead_s = {wiring.vibration.stream: self.back_s}
        if wiring.speed is not None:
            reach_s = speed_reach_s(streams[wiring.speed.stream])
            self._ahead_s[wiring.speed.stream] = reach_s
            self.back_s = max(self.back_s, reach_s)
        self.back_s = max(self.back_s, self.run.others.back_s)

    def count(self, duration_s: float) -> int:
        return self.run.count_in(duration_s)

    def needed_s(self, recording: Recording, number: int) -> dict[int, float]:
        end_s = (number + 1) * self.window_s
        own = {stream: end_s + ahead_s for stream, ahead_s in self._ahead_s.items()}
        return self.run.others.needed_s(end_s) | own

    def verdicts(self, recording: Recording, numbers: range) -> list[WindowVerdict]:
        pieces = replace(self.run, recording=recording).pieces(np.array(numbers))
        return self.model.verdicts([window for piece in pieces for window in piece], numbers.start)
