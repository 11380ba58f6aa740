"""The verdicts that were stored with a session, under its traces."""

from pathlib import Path

from acquisition.sessions.verdicts import Verdict, read_verdicts, stretches
from gui.background import Reader
from gui.plots.verdict_strip import VerdictStrip
from gui.review.chart import ReviewChart
from resources.messages import _


class StoredVerdictStrip(VerdictStrip):
    """A click puts the cursors round that stretch."""

    def __init__(self, chart: ReviewChart) -> None:
        super().__init__(chart)
        self.reader = Reader(self)
        self.reader.done.connect(self.show_rows)
        self.chosen.connect(lambda stretch: chart.put_cursors(stretch.start_s, stretch.end_s))

    def open(self, session: Path) -> None:
        self.reader.start(lambda progress: _rows(session))

    def let_go(self) -> None:
        self.reader.cancel()
        self.show_rows([])


def _rows(session: Path) -> list[tuple[str, list[Verdict]]]:
    title = _("{name}, version {number}")
    return [
        (
            title.format(name=stored.name, number=stored.version)
            if stored.version
            else stored.name,
            stretches(stored.windows),
        )
        for stored in read_verdicts(session)
    ]
