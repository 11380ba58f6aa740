"""How each column is used: its role, and its bins or limits. Editable, and stored as TOML."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, Self

import tomli_w
from pydantic import Field, field_validator, model_validator

from acquisition.sessions.atomic import replace_file
from acquisition.sessions.outputs import check_output
from configs.settings import Settings, read_toml, validate
from resources.messages import UserError, _

FORMAT_VERSION = 1
MAX_CUTS = 50

Role = Literal["condition", "outcome", "ignore"]


class Limits(Settings):
    """An indicator is normal from `low` to `high`, degrading beyond, and then failed."""

    failed_low: float | None = None
    low: float | None = None
    high: float | None = None
    failed_high: float | None = None

    @model_validator(mode="after")
    def _rise(self) -> Self:
        given = [limit for limit in self.model_dump().values() if limit is not None]
        if not given or given != sorted(given):
            raise ValueError(_("Give limits that rise from failed_low, low, high to failed_high"))
        return self


class Column(Settings):
    """What is None will be proposed. Limits go before cuts; with neither, each value is an item."""

    name: str = Field(min_length=1)
    unit: str = ""
    role: Role | None = None  # An outcome is never offered as a cause.
    cuts: list[float] | None = Field(None, max_length=MAX_CUTS)
    limits: Limits | None = None
    difference: tuple[str, str] | None = None  # Made from two columns: the first less the second.
    why: str = ""  # The reason for a proposed role.

    @field_validator("cuts")
    @classmethod
    def _in_order(cls, cuts: list[float] | None) -> list[float] | None:
        return cuts and sorted(set(cuts))

    @property
    def marks(self) -> list[float]:
        """Its limits, or else its cuts."""
        if self.limits:
            return [*self.limits.model_dump(exclude_none=True).values()]
        return self.cuts or []

    @property
    def sources(self) -> tuple[str, ...]:
        return self.difference or (self.name,)


class _File(Settings):
    format_version: int = FORMAT_VERSION
    columns: list[Column]


def read_columns(path: Path) -> list[Column]:
    values = read_toml(path)
    if isinstance(version := values.get("format_version"), int) and version > FORMAT_VERSION:
        message = _("{name} was made by a newer Rigwatch. Update Rigwatch to open it.")
        raise UserError(message.format(name=path.name))
    return validate(_File, values, path.name).columns


def check_columns_path(path: Path, inputs: Sequence[Path] = ()) -> None:
    check_output(path, inputs, "limits")
    if path.suffix.lower() != ".toml":
        raise UserError(_("{file}: end the name with .toml.").format(file=path.name))


def write_columns(path: Path, columns: Sequence[Column]) -> None:
    check_columns_path(path)
    described = [column.model_dump(exclude_defaults=True) for column in columns]
    text = tomli_w.dumps({"format_version": FORMAT_VERSION, "columns": described})
    path.parent.mkdir(parents=True, exist_ok=True)
    replace_file(path, text.encode())
