"""Printing what models say while a run is recorded, and what they said."""

from pathlib import Path
from typing import Any

from acquisition.sessions.verdicts import StoredVerdicts, Verdict, read_verdicts, stretches
from cli.console import print_table, warn
from resources.messages import _

_LISTED = 20


class Commentary:
    """A line each time that a model changes its verdict."""

    def __init__(self) -> None:
        self._last: dict[str, str] = {}

    def tell(self, model: str, window: Verdict) -> None:
        if self._last.get(model) != window.verdict:
            self._last[model] = window.verdict
            warn(f"{window.end_s:7.1f} s  {model}: {window.verdict}. {window.reason}")


def as_json(session: Path) -> list[dict[str, Any]]:
    return [stored.model_dump(mode="json") | _whole(stored) for stored in read_verdicts(session)]


def _whole(stored: StoredVerdicts) -> dict[str, Any]:
    from analysis.live.stored import judge_stored

    found = judge_stored(stored)
    return {key: value for key, value in vars(found).items() if key != "windows"} if found else {}


def print_stored(session: Path) -> None:
    for stored in read_verdicts(session):
        title = _("Live verdicts of {name}, version {version} (SHA-256 {checksum}):")
        if not stored.checksum:
            title = _("{name} was attached, but did not run:")
        print(title.format(name=stored.name, version=stored.version, checksum=stored.checksum[:12]))
        if whole := _whole(stored):
            print(_("The run as a whole: {verdict}. {reason}").format(**whole))
        joined = stretches(stored.windows)
        print_table(
            [_("Verdict"), _("First reason"), _("From (s)"), _("To (s)")],
            [(x.verdict, x.reason, x.start_s, x.end_s) for x in joined[:_LISTED]],
            left=2,
        )
        if (more := len(joined) - _LISTED) > 0:
            print(_("And {count} more; --json lists them.").format(count=more))
