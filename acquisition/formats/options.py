"""What a user may say about a file that the file does not say itself."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from configs.settings import Settings
from resources.messages import UserError, _

NO_TIME_COLUMN = "none"
TimeUnit = Literal["ns", "us", "ms", "s", "min", "h", "d"]
_YIELDING = ("encoding", "date_order", "decimal", "time_column", "time_unit", "units", "started_at")


class ImportOptions(Settings):
    rate_hz: float | None = Field(default=None, ge=1e-9, le=1e12)
    encoding: str | None = None
    channels: list[str] = Field(default_factory=list)
    start_s: float | None = Field(default=None, ge=0)
    end_s: float | None = Field(default=None, gt=0)
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    decimal: Literal[".", ","] | None = None
    # A table's column of times: its name, its number from 1, or "none" if all are channels.
    time_column: str | None = Field(default=None, min_length=1)
    # What the numbers in that column count. It goes before any unit that the file states.
    time_unit: TimeUnit | None = None
    # New names and units, each by the channel's name in the file or its number from 1 among the
    # kept channels. A unit declares what the values are in, and converts nothing.
    names: dict[str, str] = Field(default_factory=dict)
    units: dict[str, str] = Field(default_factory=dict)
    # When the file's first sample was taken. It goes before any date that the file states.
    started_at: datetime | None = None
    # The fields above that were given for many files, and so yield to what a file states.
    shared: frozenset[str] = frozenset()

    def for_many(self) -> Self:
        given = frozenset(name for name in _YIELDING if getattr(self, name))
        return self.model_copy(update={"shared": given}) if given else self

    @field_validator("encoding")
    @classmethod
    def _is_known(cls, encoding: str | None) -> str | None:
        try:
            "a".encode(encoding or "utf-8")
        except LookupError, UnicodeError:
            raise ValueError(_("Name an encoding such as utf-8, gb18030 or cp1252")) from None
        return encoding

    @field_validator("started_at", mode="before")
    @classmethod
    def _is_no_count(cls, typed: object) -> object:
        """Pydantic would take 20250506 for seconds since 1970."""
        if isinstance(typed, str):
            try:
                return datetime.fromisoformat(typed.strip().replace("/", "-"))
            except ValueError:
                raise ValueError(_("Write it as 2025-05-06 08:00")) from None
        return typed

    @model_validator(mode="after")
    def _ends_after_start(self) -> Self:
        if self.end_s is not None and self.end_s <= (self.start_s or 0.0):
            raise ValueError(_("The end must come after the start"))
        return self


NO_OPTIONS = ImportOptions()


def kept_own(own: object, given: object) -> str:
    text = _("The file states {own}, so {given}, which was given for many files, was not used.")
    return text.format(own=f'"{own}"', given=f'"{given}"')


@dataclass(frozen=True)
class Item:
    """One session to be made."""

    path: Path
    options: ImportOptions
    tags: dict[str, str]
    name: str = ""  # Of the session, where the file's own name does not tell it from others.
    where_present: bool = False  # Its names and units are meant for many files, and may not apply.


class NeedsOption(UserError):
    """The file leaves something open, and the `ImportOptions` field `option` would settle it."""

    def __init__(self, message: str, option: str) -> None:
        super().__init__(message, option)  # Both, so that it can cross to another process.
        self.option = option

    def __str__(self) -> str:
        return str(self.args[0])
