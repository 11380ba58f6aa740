"""A stretch of an imported file, as a recording that starts at zero."""

import math
from copy import copy
from dataclasses import replace
from datetime import timedelta

from acquisition.formats.description import shift_events
from acquisition.formats.opened import OpenedFile
from resources.messages import UserError, _


def cut(whole: OpenedFile, start_s: float | None, end_s: float | None) -> OpenedFile:
    """The result shares the samples of `whole`, but has a description of its own to change."""
    old = whole.metadata
    metadata = old.model_copy(update={"notes": list(old.notes), "files": {}})
    if not start_s and not end_s:
        part = copy(whole)
        part.metadata = metadata
        return part
    groups = [g.part(g.row_at(start_s or 0.0), g.row_at(end_s or math.inf)) for g in whole.groups]
    if not (starts_s := [group.start_s for group in groups if group.samples.count]):
        raise UserError(
            _("{file} has no samples in the chosen stretch. It lasts {seconds:g} s.").format(
                file=whole.path.name, seconds=old.duration_s
            )
        )
    if end_s and end_s > old.duration_s + 1e-6:
        metadata.notes.append(
            _("The file ends at {seconds:g} s, before the chosen end.").format(
                seconds=old.duration_s
            )
        )
    zero_s = min(starts_s) if start_s else 0.0
    groups = [replace(g, start_s=max(round(g.start_s - zero_s, 12), 0.0)) for g in groups]
    metadata.started_at = old.started_at and old.started_at + timedelta(seconds=zero_s)
    part = OpenedFile(whole.path, metadata, groups)
    shift_events(metadata, zero_s)
    return part
