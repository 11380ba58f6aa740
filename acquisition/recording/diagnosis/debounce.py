"""Waiting until a model has said the same for long enough to be acted on."""

from collections.abc import Iterable

from acquisition.sessions.verdicts import NO_DATA, SKIPPED


def verdict_key(verdict: str) -> str:
    """A verdict may be typed in any letter case. A skipped stretch has no data either."""
    key = " ".join(verdict.casefold().split())
    return NO_DATA if key in (SKIPPED, "no data") else key


class Debounce:
    """On after `windows` of the wanted verdicts in a row, and off after as many others."""

    def __init__(self, wanted: Iterable[str], windows: int) -> None:
        self._wanted, self._windows = {verdict_key(verdict) for verdict in wanted}, windows
        self.is_on = False
        self._against = 0

    def follow(self, verdict: str) -> bool:
        """Say whether this verdict has switched it."""
        is_wanted = verdict_key(verdict) in self._wanted
        if not is_wanted and verdict_key(verdict) in (NO_DATA, "unknown"):
            return False  # It proves neither a fault nor the end of one.
        self._against = 0 if is_wanted == self.is_on else self._against + 1
        if self._against < self._windows:
            return False
        self.is_on, self._against = is_wanted, 0
        return True
