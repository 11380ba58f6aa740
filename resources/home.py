"""`RIGWATCH_HOME` keeps data, preferences and the log in one folder, such as on a USB disk."""

import os
from pathlib import Path


def chosen_home() -> Path | None:
    home = os.environ.get("RIGWATCH_HOME")
    return Path(home).absolute() if home else None
