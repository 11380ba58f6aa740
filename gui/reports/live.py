"""What models said while runs were recorded. It is shown as it was stored, never judged again."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from acquisition.sessions.verdicts import SKIPPED, StoredVerdicts, read_verdicts
from analysis.live.stored import judge_stored, order_of_stored
from analysis.results import WindowVerdict
from gui.reports.document import Block, Heading, Text, facts, listing
from gui.reports.verdicts import verdict_tables
from gui.theme import theme
from resources.messages import _
from resources.vocabulary import shown_verdict

# The windows of each verdict, by a model's name, version and checksum.
Tally = dict[tuple[str, int, str], Counter[str]]


def windows_of(stored: StoredVerdicts) -> list[WindowVerdict]:
    return [WindowVerdict(**dict(window)) for window in stored.windows]


def live_verdicts(models: list[StoredVerdicts]) -> Iterator[Block]:
    for stored in models:
        title = _("{name}, version {number}").format(name=stored.name, number=stored.version)
        yield Heading(title, is_minor=True)
        theme.adopt(order_of_stored(stored))
        whole = judge_stored(stored)
        said = (
            {_("Verdict"): shown_verdict(whole.verdict, whole.unchecked), _("Why"): whole.reason}
            if whole
            else {}
        )
        yield from facts(said | {_("Model checksum (SHA-256)"): stored.checksum})
        yield from verdict_tables(windows_of(stored)) or [Text(_("It gave no verdict."))]
        if any(window.verdict == SKIPPED for window in stored.windows):
            text = _("“{word}” means that the computer fell behind. No sample was lost by it.")
            yield Text(text.format(word=SKIPPED), "muted")


def tally(session: Path) -> Tally:
    found: Tally = defaultdict(Counter)
    for stored in read_verdicts(session):
        found[stored.name, stored.version, stored.checksum].update(w.label for w in stored.windows)
    return found


def live_summary(tallies: list[Tally]) -> list[Block]:
    windows: dict[tuple[str, int, str, str], list[int]] = defaultdict(list)
    for found in tallies:
        for model, counts in found.items():
            for verdict, count in counts.items():
                windows[*model, verdict].append(count)
    return listing(
        sorted(windows, key=lambda key: key[:3]),
        [_("Model"), _("Version"), _("Checksum"), _("Verdict"), _("Runs with it"), _("Windows")],
        lambda key: [
            key[0],
            str(key[1]),
            key[2][:12],
            key[3],
            f"{len(windows[key]):,}",
            f"{sum(windows[key]):,}",
        ],
        "<<<<>",
    )
