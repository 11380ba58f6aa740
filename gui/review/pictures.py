"""Plots as images that say what they show."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QBuffer, QPoint, QRectF
from PySide6.QtGui import QColor, QImage, QPainter
from PySide6.QtWidgets import QWidget

from acquisition.sessions.atomic import replace_file
from acquisition.sessions.outputs import check_output
from gui.plots.text import write
from gui.theme import theme
from resources.messages import UserError, _

_SHARPNESS = 2
_LINE_PX, _MARGIN_PX = 20, 10
_FORMATS = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG"}


def picture_of(widget: QWidget, captions: Sequence[tuple[str, str]]) -> QImage:
    """The widget as it stands, under lines of text, each in its colour."""
    top_px = _MARGIN_PX + _LINE_PX * len(captions) + 4
    width, height = widget.width() + 2 * _MARGIN_PX, widget.height() + top_px + _MARGIN_PX
    image = QImage(width * _SHARPNESS, height * _SHARPNESS, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(_SHARPNESS)
    image.fill(QColor(theme.colours.window))
    with QPainter(image) as painter:
        for number, (text, colour) in enumerate(captions):
            line = QRectF(_MARGIN_PX, _MARGIN_PX + number * _LINE_PX, widget.width(), _LINE_PX)
            write(painter, line, text, 12 if number else 14, colour)
        widget.render(painter, QPoint(_MARGIN_PX, top_px))
    return image


def save_picture(image: QImage, path: Path) -> None:
    if path.suffix.lower() not in _FORMATS:
        raise UserError(_("End the image's name in .png or .jpg."))
    check_output(path)
    content = QBuffer()
    image.save(content, _FORMATS[path.suffix.lower()], 95)  # type: ignore[call-overload]
    replace_file(path, bytes(content.data().data()))
