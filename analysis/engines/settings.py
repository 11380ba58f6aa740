"""The settings that every engine has."""

import re
from collections.abc import Iterable
from typing import Any, Literal, get_args, get_origin

from pydantic import Field, ValidationInfo, field_validator

from acquisition.sessions.metadata import COLUMN_ORIGIN, Metadata
from configs.settings import Settings
from resources.messages import _

# These define the label or state it outright. Rules on them would say nothing about the machine.
_NOT_INPUTS = re.compile(r"(travel|ground) speed|feed rate|^(label|class|anomaly|change ?point)$")
# These say where and when the machine is, and nothing of how it does.
_WHEREABOUTS = re.compile(
    r"(.* )?(latitude|longitude|lat|lon|altitude|course|heading|satellites|hdop|utc|纬度|经度|海拔)"
    r"|((gps|gnss|fix) )?quality"
)


def default_channels(names: list[str], sessions: Iterable[Metadata] = ()) -> list[str]:
    """All but the position, and those that give the label away or that labels were taken from."""
    origins = {label.origin for metadata in sessions for label in metadata.labels}
    inputs = [
        name
        for name in names
        if not _NOT_INPUTS.search(key := name.lower().replace("_", " "))
        and not _WHEREABOUTS.fullmatch(key)
        and COLUMN_ORIGIN + name not in origins
    ]
    return inputs or list(names)


class EngineSettings(Settings):
    method: Literal["default", "paper"] = Field(
        "default",
        title=_("Method"),
        description=_('"paper" follows the published method; "default" improves on it.'),
    )
    channels: list[str] = Field(
        default=[],
        title=_("Channels"),
        description=_("The inputs. Empty means all but those that give the label away."),
    )
    levels: list[str] = Field(
        default=[],
        title=_("Order of classes"),
        description=_("The most severe first. Empty means as the rig or scheme lists them."),
    )
    healthy: str = Field(
        "",
        title=_("Healthy class"),
        description=_("Empty means the one that the rig or scheme names, or one called normal."),
    )
    seed: int = Field(
        0,
        ge=0,
        lt=2**32,
        title=_("Seed"),
        description=_("The same sessions, settings and seed give the same model."),
    )

    @field_validator("*", mode="before")
    @classmethod
    def _from_text(cls, value: Any, info: ValidationInfo) -> Any:
        if not isinstance(value, str) or info.field_name is None:
            return value
        kind = cls.model_fields[info.field_name].annotation
        if get_origin(kind) is list:
            return [part.strip() for part in value.split(";") if part.strip()]
        if type(None) in get_args(kind) and value.strip().lower() in ("", "auto", "automatic"):
            return None
        return value.strip()
