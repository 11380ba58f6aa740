"""The verdicts that were stored with a session, under its traces."""

from pathlib import Path

from acquisition.sessions.verdicts import StoredVerdicts, read_verdicts, stretches
from configs.class_order import ClassOrder
from gui.background import Reader
from gui.plots.verdict_strip import VerdictStrip
from gui.review.chart import ReviewChart
from gui.theme import theme
from resources.messages import _
from resources.vocabulary import shown_verdict


class StoredVerdictStrip(VerdictStrip):
    """A click puts the cursors round that stretch."""

    def __init__(self, chart: ReviewChart) -> None:
        super().__init__(chart)
        self.reader = Reader(self)
        self.reader.done.connect(self._show_stored)
        self.chosen.connect(lambda stretch: chart.put_cursors(stretch.start_s, stretch.end_s))

    def open(self, session: Path) -> None:
        self.reader.start(lambda progress: [(one, _title(one)) for one in read_verdicts(session)])

    def let_go(self) -> None:
        self.reader.cancel()
        self.show_rows([])

    def _show_stored(self, titled: list[tuple[StoredVerdicts, str]]) -> None:
        for stored, _title in titled:
            theme.adopt(stored.order or ClassOrder())
        self.show_rows([(title, stretches(stored.windows)) for stored, title in titled])


def _title(stored: StoredVerdicts) -> str:
    from analysis.live.stored import judge_stored

    title = _("{name}, version {number}").format(name=stored.name, number=stored.version)
    title = title if stored.version else stored.name
    return (
        f"{shown_verdict(whole.verdict, whole.unchecked)} · {title}"
        if (whole := judge_stored(stored))
        else title
    )
