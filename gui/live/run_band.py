"""Where on the live chart runs were recorded, and under which levels."""

from acquisition.recording.messages import RunStatus
from acquisition.sessions.metadata import Label
from resources.messages import _


def on_rig_timeline(run: RunStatus | None) -> list[Label]:
    """A run's labels, with its unlabelled stretches filled in, so that all of it shows."""
    if run is None:
        return []
    spans, reached_s = [], 0.0
    for label in [*run.labels, Label(label="", start_s=run.elapsed_s, end_s=run.elapsed_s)]:
        spans.append((_("not labelled"), reached_s, label.start_s))
        spans.append((label.label, label.start_s, label.end_s))
        reached_s = label.end_s
    return [
        Label(label=name, start_s=run.start_s + start_s, end_s=run.start_s + end_s)
        for name, start_s, end_s in spans
        if end_s > start_s + 1e-5
    ]
