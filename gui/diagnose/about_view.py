"""What a model learnt from, what it needs, and what its training had to remark."""

from operator import itemgetter
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QScrollArea

from analysis.results import ModelCard
from analysis.shelf import absent_sessions
from gui import widgets, wording
from gui.diagnose.model_facts import (
    ABOUT_RANGES,
    NO_SCORE_OF_MINED,
    RANGE_TITLES,
    engine_title,
    range_rows,
)
from gui.shell import Shell
from gui.tables import Column, Table
from resources.messages import _
from resources.vocabulary import shown

_SHOWN_APART = ("channels", "levels", "healthy")


class AboutView(QScrollArea):
    def __init__(self, _shell: Shell) -> None:
        super().__init__(widgetResizable=True)
        self.text = widgets.label(wrap=True)
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.ranges, self._about_ranges = Table(), widgets.label(role="heading", wrap=True)
        parts = self.text, 6, self._about_ranges, self.ranges, widgets.STRETCH
        self.setWidget(widgets.panel(widgets.column(*parts, margin=10)))

    def show_model(self, path: Path, card: ModelCard) -> None:
        missing = _(
            "Training sessions that are not on this computer: {count:,}. The model diagnoses "
            "without them. They serve only to show their signals, and to make a new version."
        )
        absent = [missing.format(count=count)] if (count := len(absent_sessions(card))) else []
        self.text.setText("\n\n".join([*absent, *card.notes, *_facts(path, card)]))
        self._show_ranges(card)

    def _show_ranges(self, card: ModelCard) -> None:
        rows = range_rows(card)
        columns = [Column(title, itemgetter(k)) for k, title in enumerate(RANGE_TITLES)]
        self.ranges.fill(columns, rows, 0)
        self.ranges.setFixedHeight(
            self.ranges.horizontalHeader().sizeHint().height()
            + self.ranges.verticalHeader().length()
            + 4
        )
        self._about_ranges.setText(ABOUT_RANGES)
        self.ranges.setVisible(bool(rows))
        self._about_ranges.setVisible(bool(rows))


def _facts(path: Path, card: ModelCard) -> list[str]:
    engine = engine_title(card)
    if not card.sessions and not card.channels:
        return [
            _("{engine}, stored {time:%Y-%m-%d %H:%M}.").format(
                engine=engine, time=card.trained_at
            ),
            NO_SCORE_OF_MINED,
            _("Results: {names}").format(names=", ".join(map(shown, card.classes))),
            _("File: {path}").format(path=path),
        ]
    learnt = _("the tag “{name}”").format(name=card.target) if card.target else _("interval labels")
    channels = [
        f"{c.name} ({', '.join(filter(None, [c.unit, f'{c.rate_hz:g} Hz']))})"
        for c in card.channels
    ]
    settings = [
        f"{k} {v}"
        for k, v in card.settings.items()
        if v not in (None, [], "") and k not in _SHOWN_APART
    ]
    return [
        _("{engine}, trained {time:%Y-%m-%d %H:%M} on {sessions} to learn {what}.").format(
            engine=engine,
            time=card.trained_at,
            sessions=wording.sessions(len(card.sessions)),
            what=learnt,
        ),
        _("Classes: {names}").format(names=", ".join(map(shown, card.classes))),
        card.order.in_words(),
        _("It needs: {names}").format(names=", ".join(channels)),
        _("Settings: {names}").format(names=", ".join(settings)),
        _("File: {path}").format(path=path),
    ]
