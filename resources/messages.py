"""Text that users read: its translation, and the error that carries it."""

import gettext
from pathlib import Path

_translation = gettext.translation("rigwatch", Path(__file__).parent / "locale", fallback=True)
_ = _translation.gettext
ngettext = _translation.ngettext


class UserError(Exception):
    """A problem that the user can put right. Its text says what failed and what to do."""


def explain(error: BaseException) -> str:
    """Put any error into one message fit for a banner or a terminal."""
    if isinstance(error, UserError):
        return str(error)
    if isinstance(error, OSError):
        cause = error.strerror or str(error)
        return f"{error.filename}: {cause}" if error.filename else cause
    if isinstance(error, MemoryError):
        return _("The computer ran out of memory. Close other programs, or use less data.")
    return _("Unexpected error ({kind}): {error}").format(kind=type(error).__name__, error=error)
