"""Qt with no display, in light colours, and widgets as pictures for the page."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from PySide6.QtCore import QBuffer, QEvent, Qt
from PySide6.QtGui import QFont, QFontDatabase, QFontMetrics, QImage
from PySide6.QtWidgets import QApplication, QGridLayout, QWidget

from gui.reports.document import Figure
from gui.theme import theme
from resources.messages import UserError, _

WIDTH_PX = 800
# Simplified Chinese is named, or a system with all of Noto would draw the Japanese forms.
FAMILIES = [
    "Segoe UI",
    "Noto Sans",
    "DejaVu Sans",
    "Microsoft YaHei",
    "Noto Sans CJK SC",
    "WenQuanYi Micro Hei",
    "SimSun",
    "Segoe UI Symbol",
]
_WINDOWS_FONTS = Path(os.environ.get("WINDIR", "C:/Windows")) / "Fonts"
_WINDOWS_COLLECTIONS = ("msyh.ttc", "msyhbd.ttc", "simsun.ttc")
_SHARPNESS = 2


@contextmanager
def on_paper() -> Iterator[None]:
    if QApplication.instance() is None:
        _start_qt()
    if not QFontMetrics(paper_font()).inFontUcs4(ord("A")):
        raise UserError(
            _("This computer has no fonts. Install some, such as fonts-dejavu-core on Debian.")
        )
    before = theme.name, theme.is_large
    theme.apply("light")
    try:
        yield
    finally:
        if before[0]:
            theme.apply(*before)


def figure(widget: QWidget, height_px: int, caption: str) -> Figure:
    """The widget at the width of the page. It is used up."""
    lay_out(widget, height_px)
    content = QBuffer()
    image = widget.grab().toImage().convertToFormat(QImage.Format.Format_RGB32)
    image.save(content, "PNG", 60)  # type: ignore[call-overload]
    widget.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    return Figure(bytes(content.data().data()), height_px / WIDTH_PX, caption)


def lay_out(widget: QWidget, height_px: int) -> None:
    widget.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    widget.setFixedSize(WIDTH_PX, height_px)
    widget.show()
    QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)


def grid(plots: Sequence[QWidget], columns: int = 1, legend: QWidget | None = None) -> QWidget:
    sheet = QWidget()
    layout = QGridLayout(sheet)
    layout.setContentsMargins(4, 4, 4, 4)
    for index, plot in enumerate(plots):
        layout.addWidget(plot, *divmod(index, columns))
        layout.setRowStretch(index // columns, 1)
    if legend is not None:
        layout.addWidget(legend, layout.rowCount(), 0, 1, columns)
    return sheet


def paper_font() -> QFont:
    font = QFont()
    font.setFamilies(FAMILIES)
    return font


def lacking_glyphs(text: str) -> str:
    """The characters that no font of this computer can draw."""
    metrics = QFontMetrics(paper_font())
    wanted = (letter for letter in sorted(set(text)) if letter > "~" and letter.isprintable())
    return "".join(letter for letter in wanted if not metrics.inFontUcs4(ord(letter)))


def _start_qt() -> None:
    os.environ.update(QT_QPA_PLATFORM="offscreen", QT_SCALE_FACTOR=str(_SHARPNESS))
    os.environ.pop("QT_QPA_PLATFORMTHEME", None)  # A desktop's own would look for the display.
    # Offscreen on Windows, Qt knows only the fonts of a folder that it is told of.
    if sys.platform == "win32":
        os.environ["QT_QPA_FONTDIR"] = str(_WINDOWS_FONTS)
    QApplication(["Rigwatch"]).setFont(paper_font())
    add_font_collections()


def add_font_collections() -> None:
    """Offscreen on Windows, Qt passes over these files, which hold the Chinese fonts."""
    for name in _WINDOWS_COLLECTIONS if sys.platform == "win32" else ():
        QFontDatabase.addApplicationFont(str(_WINDOWS_FONTS / name))
