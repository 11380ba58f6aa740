"""Interval labels. They never overlap, so each moment has at most one."""

from acquisition.sessions.metadata import Label, Metadata
from resources.messages import UserError, _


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
    result = [
        new.model_copy(update={"label": new.label.strip(), "start_s": start_s, "end_s": end_s})
    ]
    for old in labels:
        if old.start_s < start_s:
            result.append(old.model_copy(update={"end_s": min(old.end_s, start_s)}))
        if old.end_s > end_s:
            result.append(old.model_copy(update={"start_s": max(old.start_s, end_s)}))
    return sorted(result, key=lambda label: label.start_s)


def settled_labels(metadata: Metadata) -> list[Label]:
    """The labels fitted to the session's duration, with one that was still open run to the end."""
    settled = []
    for label in metadata.labels:
        is_open = metadata.last_label_open and label is metadata.labels[-1]
        end_s = metadata.duration_s if is_open else min(label.end_s, metadata.duration_s)
        if end_s > label.start_s:
            settled.append(label.model_copy(update={"end_s": end_s}))
    return settled
