"""A report's blocks as strips that are never split: paragraphs, figures and rows of tables."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QImage, QPainter, QTextLayout, QTextOption

from gui.reports.document import Block, Figure, Heading, Headline, Table, Text, printable
from gui.reports.paper import paper_font
from resources.themes import THEMES

# All lengths are in 96ths of an inch.
WIDTH = 680
INK = THEMES["light"]
_WARNING_GROUND = "#fdf3e0"
_LEADING = 1.4
_PAD_X, _PAD_Y = 5, 2.5
_GUTTER = 10
_TABLE_SIZE = 10
_NAMES_WIDTH = 160
_MOST_CELL_LINES = 45  # Any row must fit on a page.


@dataclass(frozen=True, slots=True)
class Words:
    text: str
    width: float
    size: int = 11
    colour: str = INK.text
    is_bold: bool = False
    is_right: bool = False

    def layout(self) -> tuple[QTextLayout, float]:
        """The lines, and their height."""
        layout = QTextLayout(printable(self.text), _font(self.size, self.is_bold))
        option = QTextOption(Qt.AlignmentFlag.AlignRight) if self.is_right else QTextOption()
        option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        option.setUseDesignMetrics(True)
        layout.setTextOption(option)
        layout.beginLayout()
        count = 0
        while count < _MOST_CELL_LINES and (line := layout.createLine()).isValid():
            line.setLineWidth(self.width)
            # By the baseline, so that Chinese, whose fonts are taller, stands in line with Latin.
            line.setPosition(QPointF(0, (count * _LEADING + 1.05) * self.size - line.ascent()))
            count += 1
        layout.endLayout()
        return layout, max(count, 1) * _LEADING * self.size


@dataclass
class Strip:
    height: float = 0.0
    space_above: float = 0.0  # Dropped at the top of a page.
    keeps_next: bool = False
    header: Strip | None = None  # Repeated above it at the top of a page.
    fills: list[tuple[QRectF, str]] = field(default_factory=list)
    words: list[tuple[QPointF, QTextLayout, str]] = field(default_factory=list)
    picture: tuple[QRectF, bytes] | None = None

    def write(self, words: Words, left: float = 0, top: float = 0, below: float = 0) -> Strip:
        layout, height = words.layout()
        self.words.append((QPointF(left, top), layout, words.colour))
        self.height = max(self.height, top + height + below)
        return self

    def fill(self, colour: str, left: float = 0, width: float = WIDTH) -> None:
        self.fills.append((QRectF(left, 0, width, self.height), colour))

    def underline(self, colour: str, thickness: float) -> None:
        self.fills.append((QRectF(0, self.height - thickness, WIDTH, thickness), colour))

    def paint(self, painter: QPainter, corner: QPointF) -> None:
        for area, colour in self.fills:
            painter.fillRect(area.translated(corner), QColor(colour))
        if self.picture is not None:
            painter.drawImage(self.picture[0].translated(corner), QImage.fromData(self.picture[1]))
        for place, layout, colour in self.words:
            painter.setPen(QColor(colour))
            layout.draw(painter, corner + place)


def strips(block: Block) -> Iterator[Strip]:
    match block:
        case Heading(text, True):
            yield Strip(0, 12, keeps_next=True).write(Words(text, WIDTH, 12, is_bold=True))
        case Heading(text, False):
            strip = Strip(0, 20, True).write(Words(text, WIDTH, 15, is_bold=True), below=3)
            strip.underline(INK.accent, 1.2)
            yield strip
        case Text(text, "warning"):
            strip = Strip(0, 7).write(Words(text, WIDTH - 22), 12, 6, below=6)
            strip.fill(_WARNING_GROUND)
            strip.fill(INK.orange, width=3)
            yield strip
        case Text(text, "muted"):
            yield Strip(0, 5).write(Words(text, WIDTH, 10, INK.muted))
        case Text(text):
            yield Strip(0, 6).write(Words(text, WIDTH))
        case Figure(png, height_share, caption):
            area = QRectF(0, 0, WIDTH, WIDTH * height_share)
            strip = Strip(0, 9, picture=(area, png))
            yield strip.write(Words(caption, WIDTH, 10, INK.muted), top=area.height() + 3, below=3)
        case Headline(figures):
            yield _headline(figures)
        case Table():
            yield from _rows(block)


def _headline(figures: dict[str, str]) -> Strip:
    wanted = [
        max(_width(name, 10), _width(value, 15, True)) + 26 for name, value in figures.items()
    ]
    strip, left, tiles = Strip(0, 12), 0.0, []
    for (name, value), width in zip(figures.items(), _shared(wanted, WIDTH + 6), strict=True):
        strip.write(Words(name, width - 24, 10, INK.muted), left + 9, 6)
        strip.write(Words(value, width - 24, 15, is_bold=True), left + 9, 20, below=6)
        tiles.append((left, width - 6))
        left += width
    for tile in tiles:
        strip.fill(INK.window, *tile)
    return strip


def _rows(table: Table) -> Iterator[Strip]:
    widths = _column_widths(table) if table.headers else [_NAMES_WIDTH, WIDTH - _NAMES_WIDTH]

    def row(cells: Sequence[str], is_header: bool = False) -> Strip:
        strip, left = Strip(), 0.0
        for column, (cell, width) in enumerate(zip(cells, widths, strict=True)):
            colour = INK.text if table.headers or column else INK.muted
            room, is_right = width - 2 * _PAD_X, table.is_figure(column)
            words = Words(cell, room, _TABLE_SIZE, colour, is_header, is_right)
            strip.write(words, left + _PAD_X, _PAD_Y, below=_PAD_Y)
            left += width
        return strip

    header = row(table.headers, is_header=True) if table.headers else None
    if header is not None:
        header.space_above, header.keeps_next = 7, True
        header.fill(INK.window)
        yield header
    for index, cells in enumerate(table.rows):
        strip = row(cells)
        strip.underline(INK.border, 0.4)
        strip.header, strip.space_above = header, 0 if header or index else 6
        # No row stands alone at the foot or the top of a page.
        strip.keeps_next = index < len(table.rows) - 1 and index in (0, len(table.rows) - 2)
        yield strip


def _column_widths(table: Table) -> list[float]:
    least, most = [], []
    for header, *cells in zip(table.headers, *table.rows, strict=True):
        content = max((_width(cell, _TABLE_SIZE) for cell in set(cells)), default=0)
        word = max((_width(word, _TABLE_SIZE, True) for word in header.split()), default=0)
        least.append(max(content, word) + 2 * _PAD_X + 1)
        most.append(max(least[-1], _width(header, _TABLE_SIZE, True) + 2 * _PAD_X + 1))
    if table.is_figure(0) or not table.is_figure(len(most) - 1):
        # Figures stay close to the words that they belong with, and the last words get the rest.
        last = max(k for k in range(len(most)) if k == 0 or not table.is_figure(k))
        roomy = [width + _GUTTER for width in most]
        roomy[last] += WIDTH - sum(roomy)
        if roomy[last] >= min(most[last], WIDTH / 2) and sum(most) - most[last] < WIDTH / 2:
            return roomy
    return _shared(most if sum(most) <= WIDTH else least, WIDTH)  # Headers are the first to wrap.


def _shared(wanted: list[float], room: float) -> list[float]:
    """The narrow get what they want, and the wide share the rest."""
    if sum(wanted) <= room:
        return [width + (room - sum(wanted)) / len(wanted) for width in wanted]
    given = list(wanted)
    for done, index in enumerate(sorted(range(len(wanted)), key=wanted.__getitem__)):
        given[index] = min(wanted[index], room / (len(wanted) - done))
        room -= given[index]
    return given


def _width(text: str, size: int, is_bold: bool = False) -> float:
    return QFontMetricsF(_font(size, is_bold)).horizontalAdvance(printable(text))


@cache
def _font(size: int, is_bold: bool) -> QFont:
    font = paper_font()
    font.setPixelSize(size)
    font.setBold(is_bold)
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    return font
