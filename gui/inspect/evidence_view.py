"""Physical evidence as it is shown everywhere: the spectrum, the figures and the sentence."""

from PySide6.QtCore import QRectF, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QFontMetrics, QPainter, QPaintEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QBoxLayout,
    QComboBox,
    QSizePolicy,
    QSpinBox,
    QWidget,
)

from analysis.bearing_results import Evidence
from configs.bearings import catalogue
from gui import widgets, wording
from gui.plots.envelope_plot import PART_HUES, EnvelopePlot
from gui.plots.plot import with_unit
from gui.plots.text import write
from gui.tables import Column, Table
from gui.theme import font, theme
from resources.messages import _

_SHOWINGS = {
    "clear": _("Clear"),
    "faint": _("Faint"),
    "absent": _("Absent"),
    "unresolved": _("Cannot tell"),
    "shaft": _("Shaft order"),
    "mains": _("Mains hum"),
    "harmonic": _("Other knock"),
    "ripple": _("Ripple only"),
    "beat": _("Tones' beat"),
    "shared": _("Fits two parts"),
}
_TABLE_FROM_PX = 400  # In less height than this, the plot needs all the room.
_BESIDE_FROM_PX, _WORDS_PX = 800, 410
_LINE_PX = 22


class EvidenceView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.setProperty("role", "card")
        self.evidence: Evidence | None = None
        self.plot, self.figures, self.lines = EnvelopePlot(), _Figures(), Table()
        self.plot.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.plot.setMinimumHeight(90)
        self.lines.setSortingEnabled(False)
        self.lines.setFixedHeight(4 * _LINE_PX + 34)
        self.lines.hide()
        self.sentence = widgets.label(wrap=True)
        self.sentence.setContentsMargins(10, 0, 6, 3)
        self.sentence.setStyleSheet("font-size: 12px")
        self.sources = widgets.label(role="muted", wrap=True)
        self.sources.setContentsMargins(10, 0, 6, 3)
        self.sources.setStyleSheet("font-size: 11px")
        self._words = widgets.panel(
            widgets.column(self.figures, self.sentence, self.sources, self.lines, spacing=2)
        )
        self._parts = widgets.column(self.plot, self._words, spacing=2, margin=2)
        self._parts.setStretch(0, 1)
        self.setLayout(self._parts)
        columns = [
            Column(
                _("Defect"), lambda x: f"{x.symbol}  {x.title}", hue=lambda x: PART_HUES[x.part]
            ),
            Column(_("Hz"), lambda x: x.expected_hz, ".1f", meaning=_("Expected at this speed")),
            Column(_("dB"), lambda x: x.strength_db, ".0f", meaning=_("Above the noise")),
            Column(_("Shows"), lambda x: _SHOWINGS[x.showing]),
        ]
        self.lines.fill(columns, [], 0)
        self.lines.verticalHeader().setMinimumSectionSize(_LINE_PX)
        self.lines.verticalHeader().setDefaultSectionSize(_LINE_PX)

    def show_evidence(self, evidence: Evidence | None, remark: str = "") -> None:
        """Evidence that is not usable gives its reason in place of the plot."""
        usable = evidence if evidence and evidence.usable else None
        self.evidence = evidence
        self.plot.advice = evidence.sentence if evidence and not usable else ""
        if usable:
            self.plot.show_evidence(usable)
            self.plot.note = "  ·  ".join(filter(None, [self.plot.note, remark]))
        self.plot.redraw()
        self.figures.show_values(_figures(usable) if usable else {})
        self.sentence.setText(usable.sentence if usable else "")
        self.sources.setText(_sources(usable) if usable else "")
        self.sources.setVisible(bool(self.sources.text()))
        self.dim(False)
        self.lines.refill(usable.lines if usable else [])
        self._arrange()

    def dim(self, is_stale: bool) -> None:
        is_silent = bool(self.evidence and self.evidence.is_silent)
        self.figures.setEnabled(not (is_stale or is_silent))
        widgets.set_tone(self.sentence, "idle" if is_stale else "warning" if is_silent else "")

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _arrange(self) -> None:
        is_wide, ways = self.width() >= _BESIDE_FROM_PX, QBoxLayout.Direction
        self._parts.setDirection(ways.LeftToRight if is_wide else ways.TopToBottom)
        self._parts.setAlignment(self._words, Qt.AlignmentFlag.AlignTop)
        self._words.setMinimumWidth(_WORDS_PX * is_wide)
        least_px = _TABLE_FROM_PX // 2 + 20 if is_wide else _TABLE_FROM_PX
        self.lines.setVisible(bool(self.lines.rows) and self.height() >= least_px)


class BearingBox(widgets.ComboBox):
    """A name from the catalogue, or typed geometry."""

    entered = Signal()

    def __init__(self) -> None:
        super().__init__(6)
        self.setEditable(True)
        self.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self.setCompleter(None)  # type: ignore[arg-type]
        self.addItems(list(catalogue()))
        self.setCurrentIndex(-1)
        self.setAccessibleName(_("Bearing"))
        tip = _(
            "Choose the bearing, or type its number of balls, their diameter and the pitch "
            "diameter in mm, and any contact angle: 9, 7.94, 39.04"
        )
        self.setToolTip(widgets.tooltip(tip))
        field = self.lineEdit()
        assert field is not None
        field.setPlaceholderText(_("Bearing…"))
        field.editingFinished.connect(self.entered)
        self.activated.connect(self.entered)


class SpeedBox(QSpinBox):
    def __init__(self) -> None:
        super().__init__(maximum=200_000, suffix=" " + _("rpm"))
        self.setKeyboardTracking(False)
        self.setSpecialValueText(_("Auto rpm"))
        self.setButtonSymbols(QAbstractSpinBox.ButtonSymbols.NoButtons)
        self.setAccessibleName(_("Shaft speed"))
        tip = _("The shaft's speed, kept as a tag of this run. 0 takes the tag away.")
        self.setToolTip(widgets.tooltip(tip))
        self.setFixedWidth(88)

    def show_rpm(self, rpm: int) -> None:
        """Without passing for something that the user typed."""
        with QSignalBlocker(self):
            self.setValue(min(rpm, self.maximum()))

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # A stray turn must not retag a run.


class _Figures(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.values: dict[str, str] = {}
        self.setFixedHeight(34)

    def show_values(self, values: dict[str, str]) -> None:
        self.values = values
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        small, large = QFontMetrics(font(11)), QFontMetrics(font(14, bold=True))
        needs = [
            max(small.horizontalAdvance(name), large.horizontalAdvance(value)) + 6
            for name, value in self.values.items()
        ]
        left, stretch = 10.0, min((self.width() - 10) / max(sum(needs), 1), 1.8)
        ink = theme.colours.text if self.isEnabled() else theme.colours.faint
        with QPainter(self) as painter:
            for need, (name, value) in zip(needs, self.values.items(), strict=True):
                width = need * stretch
                write(painter, QRectF(left, 0, width - 4, 14), name, 11, theme.colours.muted)
                write(painter, QRectF(left, 14, width - 4, 20), value, 14, ink)
                left += width


def _figures(evidence: Evidence) -> dict[str, str]:
    found = evidence.indicators
    assert found is not None
    name, velocity = _("Velocity RMS"), "–"
    if band_hz := found.velocity_band_hz:
        name = _("Velocity RMS, {low:g}–{high:.0f} Hz").format(low=band_hz[0], high=band_hz[1])
        mm_s = found.velocity_rms_mm_s
        velocity = _("Too short") if mm_s is None else f"{mm_s:.3g} mm/s"
    return {
        _("RMS"): with_unit(wording.reading(found.rms, found.rms * 10), evidence.unit),
        _("Crest factor"): f"{found.crest_factor:.1f}",
        _("Kurtosis"): f"{found.kurtosis:.1f}",
        name: velocity,
    }


def _sources(evidence: Evidence) -> str:
    said = []
    if evidence.rpm and evidence.speed_source:
        said.append(_("Speed: {source}.").format(source=evidence.speed_source))
    if evidence.bearing and evidence.bearing_source:
        text = _("Bearing {name}: {source}.")
        said.append(text.format(name=evidence.bearing, source=evidence.bearing_source))
    return " ".join(said)
