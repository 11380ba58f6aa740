"""`RIGWATCH_HOME` keeps data, preferences and the log in one folder, such as on a USB disk."""

import os
from pathlib import Path


def chosen_home() -> Path | None:
    home = os.environ.get("RIGWATCH_HOME")
    return Path(home).absolute() if home else None


def settings_folder() -> Path:
    from platformdirs import user_config_path

    return chosen_home() or user_config_path("Rigwatch", appauthor=False)
