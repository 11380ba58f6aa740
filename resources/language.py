"""Which language Rigwatch speaks: `RIGWATCH_LANGUAGE`, the remembered choice, or the system's."""

import os
import sys
from contextlib import suppress
from pathlib import Path

from resources.home import settings_folder

VARIABLE = "RIGWATCH_LANGUAGE"
ENGLISH, CHINESE = "en", "zh_CN"
# Each is named in itself, so that it can be found from any other.
LANGUAGES = {ENGLISH: "English", CHINESE: "简体中文（机器翻译, machine-translated）"}
_SPELLINGS = {"en": ENGLISH} | dict.fromkeys(["zh", "zh_cn", "zh_sg", "zh_hans"], CHINESE)
_SIMPLIFIED_ON_WINDOWS = (0x0004, 0x0804, 0x1004)


def known(name: str) -> str:
    """The language that a name such as zh-CN or en_GB.UTF-8 means, or "" if it is not spoken."""
    language, *rest = name.strip().lower().replace("-", "_").split(".")[0].split("_")
    return _SPELLINGS.get("_".join([language, *rest[:1]]), ENGLISH * (language == ENGLISH))


def system_language() -> str:
    if sys.platform == "win32":
        import ctypes

        is_chinese = ctypes.windll.kernel32.GetUserDefaultUILanguage() in _SIMPLIFIED_ON_WINDOWS
        return CHINESE if is_chinese else ENGLISH
    settings = map(os.environ.get, ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"))
    wishes = next(filter(None, settings), "").split(":")
    return next(filter(None, map(known, wishes)), ENGLISH)


def remembered() -> str:
    """The choice made in the window; "" follows the system."""
    with suppress(OSError, UnicodeError):
        return known(_choice_file().read_text("utf-8"))
    return ""


def remember(language: str) -> None:
    _choice_file().parent.mkdir(parents=True, exist_ok=True)
    _choice_file().write_text(language, "utf-8")


def _choice_file() -> Path:
    """Not among the preferences, whose reader is slow to import and itself has text."""
    return settings_folder() / "language.txt"


FORCED = known(os.environ.get(VARIABLE, ""))
SPOKEN = FORCED or remembered() or system_language()
os.environ[VARIABLE] = SPOKEN  # Processes started later speak it too, whatever is chosen meanwhile.
