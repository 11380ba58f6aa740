"""The labelled windows that rules are learnt from."""

from dataclasses import dataclass

import numpy as np

from analysis.classes import covering_labels
from analysis.engines.protocol import Example
from analysis.engines.temporal_rules.frames import Frames, Framing
from analysis.engines.temporal_rules.liveness import Stillness
from resources.messages import UserError, _


@dataclass(frozen=True)
class TrainingSet:
    truths: np.ndarray  # Each window's class, as its place in the order of testing.
    still: Stillness
    figures: np.ndarray  # As the healthy range takes them.
    settled: np.ndarray  # Whether the machine had had time to follow the label.
    sessions: np.ndarray
    windows: np.ndarray  # Each window's number within its session.
    steps_before: (
        np.ndarray
    )  # How much of each frame is older than the machine's answer to its label.
    truths_before: np.ndarray  # The class of the label before, or -1.

    @classmethod
    def of(
        cls,
        examples: list[Example],
        levels: list[str],
        framing: Framing,
        step_s: float,
        settle_s: float,
    ) -> TrainingSet:
        """The windows that lie wholly within a label and have samples on every channel."""
        parts, stills, figures, window_s = [], [], [], framing.window * step_s
        for session, example in enumerate(examples):
            still = Stillness.of(example.signal, framing)
            starts_s = np.arange(framing.count(example.signal)) * window_s
            found = covering_labels(example.labels, starts_s, starts_s + window_s)
            windows = np.flatnonzero((found >= 0) & ~still.missing.any(axis=1))
            truths = np.array([levels.index(label.label) for label in example.labels])
            changes_s = np.array([label.start_s for label in example.labels])[found[windows]]
            settled = (changes_s == 0) | (starts_s[windows] >= changes_s + settle_s - 1e-6)
            answered = np.round((changes_s + settle_s / 2) / step_s).astype(int)
            older = np.where(
                changes_s > 0, answered - (windows + 1) * framing.window + framing.span, 0
            )
            before = covering_labels(example.labels, changes_s - window_s, changes_s)
            parts.append(
                [
                    truths[found[windows]],
                    settled,
                    np.full(len(windows), session),
                    windows,
                    older.clip(0, framing.span - framing.window),
                    np.append(truths, -1)[before],
                ]
            )
            stills.append(still[windows])
            figures.append(framing.figures(example.signal)[windows])
        truths, *columns = map(np.concatenate, zip(*parts, strict=True))
        if len(np.unique(truths)) < 2:
            message = _(
                "Fewer than two classes have a whole window of {seconds:g} s with samples on every "
                "channel. Make the labels longer, set a shorter window_s, or leave out empty "
                "channels."
            )
            raise UserError(message.format(seconds=window_s))
        return cls(truths, Stillness.join(stills), np.concatenate(figures), *columns)

    def sample(self, alive: np.ndarray, most: int, seed: int) -> np.ndarray:
        """At most about `most` live, settled windows. Small classes are the last to be thinned."""
        classes = []
        for level in np.unique(self.truths):
            members = self.truths == level
            choices = (members & alive & self.settled, members & alive, members)
            classes.append(np.flatnonzero(next(mask for mask in choices if mask.any())))
        random, chosen = np.random.default_rng(seed), []
        for rank, members in enumerate(sorted(classes, key=len)):
            share = max(most // (len(classes) - rank), 1)
            chosen.append(random.permutation(members)[:share])
            most -= len(chosen[-1])
        return np.sort(np.concatenate(chosen))

    def frames(self, examples: list[Example], framing: Framing, chosen: np.ndarray) -> Frames:
        sessions, starts = np.unique(self.sessions[chosen], return_index=True)
        by_session = zip(sessions, np.split(self.windows[chosen], starts[1:]), strict=True)
        return Frames(
            np.concatenate([framing.frames(examples[s].signal, w) for s, w in by_session])
        )
