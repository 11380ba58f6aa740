"""What an exported file says of its session besides the samples, and what an import takes back.

Names, units and times are left to the file's own columns, so that a file which was edited in
another program still imports as what it now holds.
"""

from contextlib import suppress
from datetime import datetime, timedelta
from typing import Literal

from pydantic import BaseModel, ValidationError

from acquisition.sessions.labels import settled_labels
from acquisition.sessions.metadata import Label, Marker, Metadata
from acquisition.sessions.origins import origin_from
from acquisition.sessions.streams import tidy

KEY = "rigwatch_export"  # The property, variable or sheet that holds it.


class Description(BaseModel):
    format_version: Literal[1] = 1
    name: str
    simulated: bool
    started_at: datetime | None  # Of time zero.
    first_s: float  # The time of the earliest sample, which an import makes zero.
    tags: dict[str, str]
    labels: list[Label]
    markers: list[Marker]
    lineage: list[str] = []


def restore(metadata: Metadata, text: object) -> None:
    """Give an imported recording the description in `text`, if that is one."""
    with suppress(ValidationError):
        found = Description.model_validate_json(text if isinstance(text, str | bytes) else "")
        zero_s = found.first_s
        metadata.simulated, metadata.tags = found.simulated, found.tags
        metadata.started_at = found.started_at and found.started_at + timedelta(seconds=zero_s)
        metadata.labels, metadata.markers = found.labels, found.markers
        shift_events(metadata, zero_s)
        metadata.lineage = [*metadata.lineage, *(found.lineage or _by_name(found))]


def _by_name(found: Description) -> list[str]:
    """Earlier exports have no lineage, but all those of one session give its name and start."""
    return [origin_from(found.name, found.started_at.isoformat())] if found.started_at else []


def shift_events(metadata: Metadata, zero_s: float) -> None:
    """Count labels and markers from `zero_s`, and keep those that fall within the recording."""
    metadata.labels = [
        label.model_copy(
            update={
                "start_s": max(tidy(label.start_s - zero_s), 0.0),
                "end_s": tidy(label.end_s - zero_s),
            }
        )
        for label in metadata.labels
    ]
    metadata.labels = settled_labels(metadata)
    metadata.markers = [
        marker.model_copy(update={"time_s": tidy(marker.time_s - zero_s)})
        for marker in metadata.markers
        if 0 <= marker.time_s - zero_s <= metadata.duration_s
    ]
