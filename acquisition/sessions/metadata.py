"""`session.json`: everything about a session but its samples."""

import json
from datetime import datetime
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from acquisition.sessions.streams import Channel, Stream
from resources.messages import UserError, _

FORMAT_VERSION = 2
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
    restored: str = Field("", exclude=True)  # What to tell the user if this came from the copy.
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
    try:
        values = json.loads(text)
        if int(values["format_version"]) <= FORMAT_VERSION:
            return validated(values)
    except (ValueError, KeyError, TypeError, OverflowError, RecursionError) as error:
        place = _place_of(error)
        damaged = _('{file} is damaged at "{place}".') if place else _("{file} is damaged.")
        raise Damaged(damaged.format(file=Path(folder.name, FILE_NAME), place=place)) from None
    raise NewerFormat(
        _("{name} was stored by a newer Rigwatch. Update Rigwatch to open it.").format(
            name=folder.name
        )
    )


def validated(values: dict[str, Any]) -> Metadata:
    """A `ValueError` wherever a slip would otherwise drop something without a word."""
    if strange := values.keys() - _STORED:
        absent = _STORED - values.keys()
        for key in strange:  # One that is like none of ours is some script's own.
            if get_close_matches(key.casefold(), absent):
                raise _Slip(key)
        values = {key: value for key, value in values.items() if key in _STORED}
    for key in ("tags", "labels", "corrections"):
        if key not in values:
            raise _Slip(key)
    metadata = Metadata.model_validate(values, extra="forbid")
    for number, label in enumerate(metadata.labels):
        if label.end_s < label.start_s:
            raise _Slip(f"labels.{number}")
    for number, correction in enumerate(metadata.corrections):
        figures = (values["corrections"][number].get(key) for key in ("scale", "offset"))
        is_whole = correction.scale and not any(isinstance(x, bool | None) for x in figures)
        if not (is_whole and any(c.name == correction.channel for c in metadata.channels)):
            raise _Slip(f"corrections.{number}")
    return metadata


def _place_of(error: Exception) -> str:
    if isinstance(error, ValidationError):
        return ".".join(map(str, error.errors()[0]["loc"]))[:80]
    if isinstance(error, json.JSONDecodeError) and error.lineno > 1:
        return _("line {number}").format(number=error.lineno)
    return str(error)[:80] if isinstance(error, _Slip) else ""


_STORED = Metadata.model_fields.keys() - {"restored"}


class _Slip(ValueError):
    pass


class Damaged(UserError):
    pass


class NewerFormat(UserError):
    pass
