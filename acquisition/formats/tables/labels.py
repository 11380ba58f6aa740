"""A column called `label` that holds words, one for each sample."""

import numpy as np

from acquisition.formats.clock import Clock
from acquisition.formats.names import LABEL_NAME, TEXT_UNIT
from acquisition.formats.opened import OpenedFile, Signals
from acquisition.formats.sheets import inert
from acquisition.formats.tables.body import Body
from acquisition.formats.timing import Times, is_newest_first
from acquisition.sessions.labels import cleared, settled_labels
from acquisition.sessions.metadata import Label
from acquisition.sessions.streams import tidy

# A stream's labels, counted from its first sample. Its clock tells which stream it is.
StreamLabels = tuple[Clock, list[Label]]
_MAX_LABELS = 100_000


def label_columns(body: Body) -> list[int]:
    """Numbers that are not marked as text are a channel."""
    return [
        place
        for place, words in body.words.items()
        if LABEL_NAME.fullmatch(body.columns[place].name)
        and (body.columns[place].unit == TEXT_UNIT or place not in body.numeric)
        and np.count_nonzero(np.diff(words.rows())) < _MAX_LABELS
    ]


def read_labels(
    body: Body, place: int, group: Signals, rows: np.ndarray | slice, times: Times | None
) -> list[Label]:
    """`rows` picks those of the group, and `times` are theirs, in the file's order."""
    words = body.words[place]
    texts, codes = [_as_typed(text) for text in words.codes], words.rows()[rows]
    codes = codes[::-1] if times and is_newest_first(times) else codes
    starts = [0, *(np.flatnonzero(np.diff(codes)) + 1).tolist()]
    edges_s = [*map(group.offset_s, starts), _length_s(group)]
    return [
        Label(label=text, start_s=start_s, end_s=end_s)
        for row, start_s, end_s in zip(starts, edges_s, edges_s[1:], strict=False)
        if (text := texts[codes[row]]) and end_s > start_s
    ]


def add_labels(recording: OpenedFile, found: list[StreamLabels]) -> None:
    metadata = recording.metadata
    # Where streams overlap, the one with most samples tells the times best.
    for group in sorted(recording.groups, key=lambda group: group.samples.count):
        for own in (labels for clock, labels in found if clock is group.clock and labels):
            start_s = tidy(group.start_s)
            end_s = tidy(start_s + _length_s(group))
            metadata.labels = cleared(metadata.labels, start_s, end_s) + [
                Label(
                    label=x.label, start_s=tidy(start_s + x.start_s), end_s=tidy(start_s + x.end_s)
                )
                for x in own
            ]
    metadata.labels = _joined(settled_labels(metadata))


def _length_s(group: Signals) -> float:
    return group.offset_s(group.samples.count - 1) + 1 / group.clock.rate_hz


def _as_typed(text: str) -> str:
    return text[1:] if inert(text[1:]) == text else text


def _joined(labels: list[Label]) -> list[Label]:
    """A label that two streams share out between them is one again."""
    joined: list[Label] = []
    for label in sorted(labels, key=lambda label: label.start_s):
        if joined and (joined[-1].label, joined[-1].end_s) == (label.label, label.start_s):
            label = label.model_copy(update={"start_s": joined.pop().start_s})
        joined.append(label)
    return joined
