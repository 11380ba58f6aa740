"""Interval labels. They never overlap, so each moment has at most one."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Sequence

from acquisition.sessions.metadata import Label, Metadata
from acquisition.sessions.streams import tidy
from resources.messages import UserError, _

EXCLUDE = "exclude"  # Nothing is learnt from, or scored on, a stretch with this label.


def with_label(labels: list[Label], new: Label, duration_s: float) -> list[Label]:
    """Lay `new` over `labels`, trimming or splitting those beneath it."""
    if not new.label.strip():
        raise UserError(_("A label needs a name."))
    start_s, end_s = max(new.start_s, 0.0), min(new.end_s, duration_s)
    if start_s >= end_s:
        raise UserError(
            _("A label must end after it starts, within the session's {seconds:g} s.").format(
                seconds=round(duration_s, 3)
            )
        )
    new = new.model_copy(update={"label": new.label.strip(), "start_s": start_s, "end_s": end_s})
    return sorted([new, *cleared(labels, start_s, end_s)], key=lambda label: label.start_s)


def cleared(labels: list[Label], start_s: float, end_s: float) -> list[Label]:
    """The labels with this stretch cut out of them."""
    result = []
    for old in labels:
        if old.end_s <= start_s or old.start_s >= end_s:
            result.append(old)
            continue
        if old.start_s < start_s:
            result.append(_between(old, old.start_s, start_s))
        if old.end_s > end_s:
            result.append(_between(old, end_s, old.end_s))
    return result


def within(labels: list[Label], start_s: float, end_s: float) -> list[Label]:
    """The parts of the labels that lie in this stretch."""
    return cleared(cleared(labels, -math.inf, start_s), end_s, math.inf)


def label_at(labels: Sequence[Label], time_s: float) -> Label | None:
    return next((label for label in labels if label.start_s <= time_s < label.end_s), None)


def moved(labels: list[Label], old: Label, by_s: float, duration_s: float) -> list[Label]:
    """Slide a label, as far as the session reaches. It covers whatever it lands on."""
    by_s = min(max(by_s, -old.start_s), duration_s - old.end_s)
    new = _between(old, tidy(old.start_s + by_s), tidy(old.end_s + by_s))
    return with_label([label for label in labels if label != old], new, duration_s)


def trimmed(
    labels: list[Label], old: Label, start_s: float, end_s: float, duration_s: float
) -> list[Label]:
    """Give a label new ends. A neighbour that touched it follows, so no hole opens between them."""
    others = []
    for label in labels:
        if label.end_s == old.start_s and old.start_s < start_s < old.end_s:
            others.append(_between(label, label.start_s, start_s))
        elif label.start_s == old.end_s and old.start_s < end_s < old.end_s:
            others.append(_between(label, end_s, label.end_s))
        elif label != old:
            others.append(label)
    return with_label(others, _between(old, start_s, end_s), duration_s)


def split(labels: list[Label], time_s: float) -> list[Label]:
    """The labels with the one across this moment cut in two."""
    return cleared(labels, time_s, time_s)


def accepted(labels: list[Label], proposals: list[Label]) -> list[Label]:
    """Lay proposals over the labels. What the operator has excluded stays excluded."""
    proposals = _uncovered(proposals, [x for x in labels if x.label.lower() == EXCLUDE])
    return sorted([*_uncovered(labels, proposals), *proposals], key=lambda label: label.start_s)


def on_a_sample(metadata: Metadata, time_s: float) -> float:
    """The nearest moment within the session at which its fastest clock took a sample."""
    clocked = [stream for stream in metadata.streams if not (stream.stamped or stream.is_tracked)]
    fastest = max(clocked, key=lambda stream: stream.rate_hz, default=None)
    if fastest and fastest.rate_hz >= max(stream.rate_hz for stream in metadata.streams):
        index = round((time_s - fastest.start_s) * fastest.rate_hz)
        time_s = fastest.start_s + index / fastest.rate_hz
    return min(max(tidy(time_s), 0.0), metadata.duration_s)


def settled_labels(metadata: Metadata) -> list[Label]:
    """The labels fitted to the session's duration, with one that was still open run to the end."""
    settled = []
    for label in metadata.labels:
        is_open = metadata.last_label_open and label is metadata.labels[-1]
        end_s = metadata.duration_s if is_open else min(label.end_s, metadata.duration_s)
        if end_s > label.start_s:
            settled.append(label.model_copy(update={"end_s": end_s}))
    return settled


def _between(label: Label, start_s: float, end_s: float) -> Label:
    return label.model_copy(update={"start_s": start_s, "end_s": end_s})


def _uncovered(labels: list[Label], covers: list[Label]) -> list[Label]:
    covers, result = sorted(covers, key=lambda cover: cover.start_s), []
    for label in labels:
        first = bisect_right(covers, label.start_s, key=lambda cover: cover.end_s)
        last = bisect_left(covers, label.end_s, key=lambda cover: cover.start_s)
        result.append(label)
        for cover in covers[first:last]:  # Each can touch only the last piece that is left.
            result[-1:] = cleared(result[-1:], cover.start_s, cover.end_s)
    return result
