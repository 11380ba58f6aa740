"""One model's present verdict in large type, with its reason."""

from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from acquisition.recording.messages import ModelStatus
from acquisition.sessions.verdicts import NO_DATA, Verdict
from gui import widgets, wording
from gui.background import Reader
from gui.plots.text import CENTRE, RIGHT, write
from gui.plots.verdict_strip import verdict_colour
from gui.theme import font, theme, tint
from resources.messages import _
from resources.vocabulary import shown, shown_verdict

if TYPE_CHECKING:
    from analysis.open_set_results import BoundaryMap
    from gui.plots.boundary_plot import BoundaryPlot

_SMALLEST_PX = 16
_TALL_PX = 330  # A lower card has room only for the verdict and its reason.
_LINE_PX, _MOST_LINES = 24, 20


class _Headline(QWidget):
    """As large as its width allows. With no colour, it is not to be relied on."""

    def __init__(self) -> None:
        super().__init__()
        self.text, self.colour = "", ""

    def paintEvent(self, event: QPaintEvent) -> None:
        area, colours = QRectF(self.rect()), theme.colours
        room = area.adjusted(14, 0, -8, 0)
        sizes = range(round(0.7 * self.height()), _SMALLEST_PX, -2)
        fitting = (
            px
            for px in sizes
            if QFontMetrics(font(px, True)).horizontalAdvance(self.text) < room.width()
        )
        with QPainter(self) as painter:
            painter.fillRect(
                area, tint(self.colour, 0.2) if self.colour else QColor(colours.window)
            )
            painter.fillRect(QRectF(0, 0, 6, area.height()), QColor(self.colour or colours.border))
            ink = colours.text if self.colour else colours.faint
            write(painter, room, self.text, next(fitting, _SMALLEST_PX), ink, CENTRE)


class _Earlier(QWidget):
    """The latest changes of verdict, as many as there is room for."""

    def __init__(self) -> None:
        super().__init__()
        self.lines: list[tuple[Verdict, str]] = []

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, fitting = theme.colours, self.lines[: max(self.height() // _LINE_PX - 1, 0)]
        with QPainter(self) as painter:
            line = QRectF(0, 0, self.width(), _LINE_PX)
            write(painter, line, _("Changes of verdict") * bool(fitting), 11, colours.muted)
            for change, when in fitting:
                line.translate(0, _LINE_PX)
                painter.fillRect(QRectF(0, line.top() + 4, 4, 16), QColor(verdict_colour(change)))
                text = shown_verdict(change.verdict, change.unchecked)
                taken = write(painter, line, when, 12, colours.muted, RIGHT)
                write(
                    painter,
                    line.adjusted(12, 0, -taken - 6, 0),
                    text,
                    13,
                    colours.text,
                )


class VerdictCard(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.latest: Verdict | None = None
        self.map: BoundaryPlot | None = None
        self._mapped: Path | None = None
        self.title, self.flag = widgets.ShortLine("heading"), widgets.label(role="badge")
        self.title.setMinimumHeight(22)
        self.headline = _Headline()
        self.reason = widgets.label(wrap=True)
        # A longer reason must not move anything.
        self.reason.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.reason.setAlignment(Qt.AlignmentFlag.AlignTop | Qt.AlignmentFlag.AlignLeft)
        heading = widgets.row(self.title, self.flag)
        heading.setStretch(0, 1)
        self._column = widgets.column(heading, self.headline, self.reason, spacing=6, margin=8)
        self._column.setStretchFactor(self.reason, 2)
        self._earlier = _Earlier()
        self._column.addWidget(self._earlier, 5)
        self.setLayout(self._column)
        self._reader = Reader(self)
        self._reader.done.connect(self._show_map)

    def take(self, window: Verdict) -> None:
        if self.latest is None or window.end_s > self.latest.end_s:
            self.latest = window
            if self.map is not None:
                from analysis.results import WindowVerdict

                self.map.follow(WindowVerdict.model_validate(window.model_dump()))

    def show_earlier(self, stretches: list[Verdict], now_s: float) -> None:
        changes = [next(group) for _key, group in groupby(stretches[-60:], lambda s: s.label)]
        self._earlier.lines = [
            (
                change,
                _("{time} ago").format(time=wording.clock(max(now_s - change.start_s, 0))),
            )
            for change in changes[: -_MOST_LINES - 1 : -1]
        ]
        self._earlier.update()

    def show_state(self, status: ModelStatus, staleness: str) -> None:
        """`staleness` is a word for why the latest verdict is not the present one."""
        identity, latest = status.identity, self.latest
        version = _("{name}, version {number}").format(name=identity.name, number=identity.version)
        self.title.show_text(version if identity.version else identity.name)
        flag, colour = "", ""
        if identity.order:
            theme.adopt(identity.order)
        if status.state == "failed":
            text, reason, flag = shown(NO_DATA), status.problem, _("NOT RUNNING")
        elif status.state == "loading":
            text, reason = _("loading"), _("Recording does not wait for it.")
        elif latest is None:
            text = _("waiting")
            reason = _("Its first window takes {seconds:.2g} s.").format(seconds=status.window_s)
        else:
            flag = _("UNCHECKED") if latest.unchecked else _("BORDERLINE") * latest.singular
            text, flag = shown(latest.verdict), staleness or flag
            colour = "" if staleness or latest.verdict == NO_DATA else verdict_colour(latest)
            rule = _("Rule {number}:").format(number=latest.rule) if latest.rule else ""
            reason = f"{rule} {latest.reason}".strip()
        if (text, colour) != (self.headline.text, self.headline.colour):
            self.headline.text, self.headline.colour = text, colour
            self.headline.setAccessibleName(text)
            self.headline.update()
        self.flag.setText(flag)
        self.flag.setVisible(bool(flag))
        self.reason.setText(reason)
        self.reason.setToolTip(widgets.tooltip(reason))
        widgets.set_tone(self.reason, "idle" if staleness and latest else "")
        is_tall = self.height() >= _TALL_PX
        self.headline.setFixedHeight(62 if is_tall else 46)
        line_px = self.reason.fontMetrics().lineSpacing()
        self.reason.setContentsMargins(0, 0, 0, self.reason.height() % line_px)  # No half line.
        shows_map = self.map is not None and status.state == "watching"
        self._earlier.setVisible(is_tall and not shows_map)
        if self.map is not None:
            self.map.setVisible(is_tall and shows_map)
        if status.state == "watching" and status.file != self._mapped:
            self._mapped = file = status.file
            self._reader.start(lambda progress: _boundary_map(file))

    def _show_map(self, drawn: BoundaryMap | None) -> None:
        from gui.plots.boundary_plot import BoundaryPlot

        if drawn is not None and self.map is None:
            self.map = BoundaryPlot()
            self.map.left_px, self.map.right_px, self.map.has_x_title = 0, 0, False
            self.map.hide()
            self._column.addWidget(self.map, 5)
        if drawn is not None and self.map is not None:
            self.map.show_map(drawn)
            self.map.title, self.map.x_title = _("Among the trained states"), ""


def _boundary_map(model: Path) -> BoundaryMap | None:
    from analysis.model_store import read_card

    return read_card(model).exhibits.boundary_map
