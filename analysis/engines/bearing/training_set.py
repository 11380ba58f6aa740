"""A bounded, even sample of the labelled windows."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from acquisition.sessions.origins import runs_of
from analysis.channels import listed
from analysis.classes import covering_labels
from analysis.engines.bearing.specimens import identity_tag
from analysis.engines.bearing.windows import Run, Window
from analysis.engines.protocol import Example
from analysis.guard.training import Origin
from resources.messages import UserError, _
from resources.progress import Progress

_MAX_SAMPLES = 60_000_000
_MIN_WINDOWS = 2  # Of a class. One shows nothing of how the class varies.


@dataclass(frozen=True)
class TrainingSet:
    windows: list[Window]
    truths: np.ndarray  # Indices of classes.
    groups: np.ndarray  # Windows of one class in one run share a number.
    origins: list[tuple[Run, int]]  # The run, and the window's number in it.
    notes: list[str]

    @classmethod
    def of(
        cls, examples: list[Example], classes: list[str], most: int, progress: Progress
    ) -> TrainingSet:
        groups = [(e.signal, *group) for e in examples for group in _labelled(e, classes)]
        most = min(most, _MAX_SAMPLES // examples[0].signal.framing.length)
        sizes = np.array([len(numbers) for _run, _truth, numbers in groups], int)
        owners = np.array([truth for _run, truth, _numbers in groups], int)
        quotas = np.zeros(len(groups), int)
        totals = np.bincount(owners, sizes, len(classes)).astype(int)
        for truth, quota in enumerate(_shared_out(totals, max(most, 4 * len(classes)))):
            quotas[owners == truth] = _shared_out(sizes[owners == truth], quota)

        runs = runs_of(run.recording for run, _truth, _numbers in groups)
        windows, truths, members, origins = [], [], [], []
        problems: Counter[str] = Counter()
        spoilt: dict[str, None] = {}
        for index in progress.each(range(len(groups)), _("Reading windows")):
            run, truth, numbers = groups[index]
            numbers = numbers[np.linspace(0, len(numbers) - 1, quotas[index]).astype(int)]
            found = [window for piece in run.pieces(numbers) for window in piece]
            # A speed that reads zero throughout a labelled run is a tachometer left unplugged.
            turns = any(window.speeds is not None for window in found)
            for number, window in zip(numbers, found, strict=True):
                if problem := window.objection(needs_turning=turns):
                    problems[problem] += 1
                    spoilt[run.recording.path.name] = None
                    continue
                windows.append(window)
                truths.append(truth)
                members.append(runs[index] * len(classes) + truth)
                origins.append((run, int(number)))
        notes = []
        if problems:
            note = _("{count} windows were not learnt, in {names}. {reason}")
            reason = problems.most_common(1)[0][0]
            notes.append(
                note.format(count=problems.total(), names=listed([*spoilt]), reason=reason)
            )
        if lacking := [name for k, name in enumerate(classes) if truths.count(k) < _MIN_WINDOWS]:
            message = _("Each class needs {seconds:.2f} s of sound signal. These lack it: {names}.")
            seconds = _MIN_WINDOWS * examples[0].signal.framing.window_s
            raise UserError(
                " ".join([message.format(seconds=seconds, names=listed(lacking)), *notes])
            )
        return cls(
            windows, np.array(truths), np.unique(members, return_inverse=True)[1], origins, notes
        )

    def bearings(self) -> np.ndarray | None:
        """The physical bearing of each window, if a tag names it."""
        runs = [run.recording.metadata.tags for run, _number in self.origins]
        tag = identity_tag(runs)
        return None if tag is None else np.array([tags[tag].strip() for tags in runs])

    def origin(self, index: int) -> Origin:
        run, number = self.origins[index]
        window_s = run.framing.window_s
        return Origin(
            str(run.recording.path.absolute()), number * window_s, (number + 1) * window_s
        )

    def spread(self, count: int) -> np.ndarray:
        """The indices of about `count` windows, spread evenly over the classes and over each."""
        totals = np.bincount(self.truths)
        quotas = _shared_out(totals, max(count, len(totals)))
        return np.concatenate(
            [
                np.flatnonzero(self.truths == truth)[
                    ((np.arange(quota) + 0.5) * totals[truth] / quota).astype(int)
                ]
                for truth, quota in enumerate(quotas)
            ]
        )


def _labelled(example: Example, classes: list[str]) -> list[tuple[int, np.ndarray]]:
    """Each class in one run, with the numbers of the windows that lie wholly within it."""
    edges_s = np.arange(example.signal.count + 1) * example.signal.framing.window_s
    named = np.array([*(classes.index(label.label) for label in example.labels), -1])
    truths = named[covering_labels(example.labels, edges_s[:-1], edges_s[1:])]
    return [
        (int(truth), np.flatnonzero(truths == truth)) for truth in np.unique(truths[truths >= 0])
    ]


def _shared_out(sizes: np.ndarray, total: int) -> np.ndarray:
    """Equal shares of `total`, with what the small cannot take going to the large."""
    shares = np.zeros(len(sizes), int)
    for done, index in enumerate(np.argsort(sizes, kind="stable")):
        shares[index] = min(sizes[index], (total - shares.sum()) // (len(sizes) - done))
    return shares
