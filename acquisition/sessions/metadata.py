"""`session.json`: everything about a session but its samples."""

import json
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from acquisition.sessions.atomic import replace_file
from acquisition.sessions.streams import Channel, Stream
from resources.messages import UserError, _

FORMAT_VERSION = 1
FILE_NAME = "session.json"
KEEP_TAG = "keep"
COLUMN_ORIGIN = "column: "  # Then the name of the channel that a label was taken from.


class Label(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    label: str
    start_s: float
    end_s: float
    # Or "plan" in a simulated trial, "feed rate", "markers", "column: NAME" or "model: NAME".
    origin: str = "operator"


class Correction(BaseModel):
    """A channel's true value is its stored value times `scale`, plus `offset`."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    channel: str
    scale: float = 1.0
    offset: float = 0.0
    unit: str = ""
    stored_unit: str = ""


class Gap(BaseModel):
    model_config = ConfigDict(frozen=True)

    channel: str
    start_s: float
    end_s: float


class Marker(BaseModel):
    model_config = ConfigDict(frozen=True)

    time_s: float
    text: str


class AlarmEvent(BaseModel):
    model_config = ConfigDict(frozen=True)

    channel: str
    severity: Literal["warning", "critical"]
    text: str
    start_s: float
    end_s: float | None = None  # None if it was still on.
    acknowledged_s: float | None = None


class Metadata(BaseModel):
    format_version: int = FORMAT_VERSION
    name: str
    origin: Literal["recorded", "replayed", "generated", "imported"]
    simulated: bool = False
    started_at: datetime | None = None  # Without a zone where an imported file gave none.
    stored_at: datetime = Field(default_factory=lambda: datetime.now().astimezone())
    duration_s: float = Field(0.0, ge=0, allow_inf_nan=False)
    closed: bool = False  # Stays false if the writer died or its disk failed.
    streams: list[Stream]
    tags: dict[str, str] = Field(default_factory=dict)
    # The tags with which derived channels were stored. Where `tags` differ, readers recalculate.
    formula_tags: dict[str, str] = Field(default_factory=dict)
    labels: list[Label] = Field(default_factory=list)
    last_label_open: bool = False  # The last label runs to wherever the samples end.
    proposals: list[Label] = Field(default_factory=list)  # They count only once they are labels.
    corrections: list[Correction] = Field(default_factory=list)
    gaps: list[Gap] = Field(default_factory=list)
    markers: list[Marker] = Field(default_factory=list)
    alarms: list[AlarmEvent] = Field(default_factory=list)
    clipped: dict[str, int] = Field(default_factory=dict)  # Samples at a channel's limits.
    notes: list[str] = Field(default_factory=list)  # Such as columns that an import left out.
    files: dict[str, int] = Field(default_factory=dict)  # Sample files, and their sizes in bytes.
    rig: dict[str, Any] | None = None
    source_file: str | None = None
    lineage: list[str] = Field(default_factory=list)  # The recordings that its samples came from.

    @property
    def bearing(self) -> str:
        """The type or geometry that its rig named, if any."""
        return str((self.rig or {}).get("bearing", ""))

    @property
    def is_set_aside(self) -> bool:
        return sets_aside(self.tags)

    @property
    def channels(self) -> list[Channel]:
        return [channel for stream in self.streams for channel in stream.channels]


def sets_aside(tags: dict[str, str]) -> bool:
    """The operator chose to repeat this run, so it is neither learnt nor counted."""
    return tags.get(KEEP_TAG, "").strip().casefold() == "no"


def parse_metadata(text: bytes | str, folder: Path) -> Metadata:
    damaged = UserError(_("{file} is damaged.").format(file=folder / FILE_NAME))
    try:
        values = json.loads(text)
        version = int(values["format_version"])
    except ValueError, KeyError, TypeError, OverflowError, RecursionError:
        raise damaged from None
    if version > FORMAT_VERSION:
        raise NewerFormat(
            _("{name} was stored by a newer Rigwatch. Update Rigwatch to open it.").format(
                name=folder.name
            )
        )
    try:
        return Metadata.model_validate(values)
    except ValidationError:
        raise damaged from None


def save_metadata(folder: Path, metadata: Metadata) -> None:
    replace_file(folder / FILE_NAME, metadata.model_dump_json(indent=1).encode())


class NewerFormat(UserError):
    pass
