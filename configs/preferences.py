"""What the window remembers from one start to the next, and where users' data lives."""

import json
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path

from platformdirs import user_documents_path
from pydantic import BaseModel, Field, ValidationError

from resources.home import chosen_home, settings_folder


def data_folder() -> Path:
    return chosen_home() or user_documents_path() / "Rigwatch"


def models_folder() -> Path:
    return data_folder() / "Models"


def preferences_file() -> Path:
    return settings_folder() / "preferences.json"


def rigs_folder() -> Path:
    return data_folder() / "Rigs"


def schemes_folder() -> Path:
    return data_folder() / "Schemes"


def unsaved_rig_file() -> Path:
    return preferences_file().with_name("unsaved-rig.toml")


class LiveView(BaseModel):
    span_s: float | None = Field(None, ge=0.01, le=600)
    hidden_channels: list[str] = Field(default_factory=list)
    displays: str = ""


class Preferences(BaseModel):
    theme: str = "dark"
    rig: str = "combine-sim"
    rig_is_modified: bool = False
    rig_files: list[str] = Field(default_factory=list)
    library: Path = Field(default_factory=lambda: data_folder() / "Sessions")
    last_folder: str = Field(default_factory=lambda: str(chosen_home() or user_documents_path()))
    campaign: str = ""  # The run list that Record follows.
    campaign_from: int = 1  # Its next run is the first owed from this one on.
    campaign_rig: str = ""
    cab_mode: bool = False
    is_welcomed: bool = False
    live_views: dict[str, LiveView] = Field(default_factory=dict)  # By the rig's name.
    geometry: str = ""
    is_damaged: bool = Field(False, exclude=True)  # The file must be kept before it is replaced.

    @classmethod
    def load(cls) -> Preferences:
        """One value that cannot be read costs no other."""
        try:
            values = dict(json.loads(preferences_file().read_bytes()))
        except FileNotFoundError, NotADirectoryError:
            return cls()
        except OSError, ValueError, TypeError, RecursionError:
            return cls(is_damaged=True)
        valid = {}
        for key in values.keys() & cls.model_fields.keys():
            with suppress(ValidationError):
                cls.model_validate({key: values[key]})
                valid[key] = values[key]
        # A strange key may be one that is no longer used, or a slip for one that is absent.
        absent = cls.model_fields.keys() - valid.keys()
        is_damaged = any(
            get_close_matches(str(key), absent, cutoff=0.8) for key in values.keys() - valid.keys()
        )
        return cls.model_validate(valid | {"is_damaged": is_damaged})
