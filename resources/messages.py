"""Text that users read: its translation, and the error that carries it."""

import gettext
from pathlib import Path

from resources.language import SPOKEN
from resources.log import is_logging, log, log_file


def translation(language: str) -> gettext.NullTranslations:
    folder = Path(__file__).parent / "locale"
    return gettext.translation("rigwatch", folder, [language], fallback=True)


_translation = translation(SPOKEN)
_ = _translation.gettext
ngettext = _translation.ngettext


def sentence(text: str) -> str:
    """The text with one full stop, whichever language it was stored in."""
    return _("{sentence}.").format(sentence=text.rstrip(".。"))


class UserError(Exception):
    """A problem that the user can put right. Its text says what failed and what to do."""


def explain(error: BaseException) -> str:
    """Put any error into one message fit for a banner or a terminal, and log what is a fault."""
    if isinstance(error, UserError):
        return str(error)
    if isinstance(error, OSError):
        cause = error.strerror or str(error)
        return f"{error.filename}: {cause}" if error.filename else cause
    if isinstance(error, MemoryError):
        return _("The computer ran out of memory. Close other programs, or use less data.")
    text = _("Unexpected error ({kind}): {error}").format(kind=type(error).__name__, error=error)
    if not is_logging():
        return text
    log.error("Unexpected %s: %s", type(error).__name__, error, exc_info=error)
    return text + "\n" + _("The details are in {file}").format(file=log_file())
