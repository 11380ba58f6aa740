"""A report as numbered A4 pages."""

from collections.abc import Iterator

from PySide6.QtCore import QBuffer, QMarginsF, QPointF
from PySide6.QtGui import QPageSize, QPainter, QPdfWriter

from gui.reports.document import Document, Text, printable
from gui.reports.typesetting import INK, WIDTH, Strip, Words, strips
from resources.messages import _
from resources.progress import Progress

_LEFT, _TOP, _FOOT_TOP = 57, 52, 1070
HEIGHT = 1000
_LONGEST_RUNNING_TITLE = 44

Page = list[tuple[float, Strip]]  # Each strip with its distance from the top.


def pdf(document: Document, progress: Progress) -> bytes:
    pages = paginate(list(_strips(document, progress.part(0, 0.5))))
    content = QBuffer()
    content.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(content)
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF())
    writer.setResolution(96)
    writer.setTitle(printable(document.title))
    writer.setCreator("Rigwatch")
    with QPainter(writer) as painter:
        painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
        for index, page in enumerate(progress.part(0.5, 1).each(pages, _("Writing the pages"))):
            if index:
                writer.newPage()
            for top, strip in page:
                strip.paint(painter, QPointF(_LEFT, _TOP + top))
            _foot(document, index + 1, len(pages)).paint(painter, QPointF(_LEFT, _FOOT_TOP))
    return bytes(content.data().data())


def paginate(all_strips: list[Strip]) -> list[Page]:
    pages: list[Page] = [[]]
    top = 0.0
    for index, strip in enumerate(all_strips):
        needed, last = strip.space_above + strip.height, index
        while all_strips[last].keeps_next and last + 1 < len(all_strips):
            last += 1
            needed += all_strips[last].space_above + all_strips[last].height
        if needed > HEIGHT:  # They cannot be kept together anywhere.
            needed = strip.space_above + strip.height
        if pages[-1] and top + needed > HEIGHT:
            pages.append([(0.0, strip.header)] if strip.header else [])
            top = strip.header.height if strip.header else 0.0
        elif pages[-1]:
            top += strip.space_above
        pages[-1].append((top, strip))
        top += strip.height
    return pages


def _strips(document: Document, progress: Progress) -> Iterator[Strip]:
    yield Strip().write(Words(document.kind, WIDTH, 12, INK.accent, is_bold=True))
    yield Strip().write(Words(document.title[:300], WIDTH, 21, is_bold=True))
    yield from strips(Text(document.imprint, "muted"))
    if document.caution:
        yield from strips(Text(document.caution, "warning"))
    for index, block in enumerate(document.blocks):
        for strip in strips(block):
            progress(index / len(document.blocks), _("Setting the pages"))
            yield strip


def _foot(document: Document, page: int, pages: int) -> Strip:
    """A page that has come loose still says what it belongs to, and that it is simulated."""
    title = printable(document.title)
    if len(title) > _LONGEST_RUNNING_TITLE:
        title = title[:_LONGEST_RUNNING_TITLE] + "…"
    if document.data_sha256:
        title += "  ·  " + _("data {checksum}").format(checksum=document.data_sha256[:12])
    numbered = _("Page {page} of {pages}").format(page=page, pages=pages)
    strip = Strip(0.4)
    strip.fill(INK.border)
    strip.write(Words(title, WIDTH - 180, 9, INK.muted), top=4)
    strip.write(Words(numbered, 100, 9, INK.muted, is_right=True), WIDTH - 100, 4)
    if document.simulated:
        strip.write(Words(_("SIMULATED"), 80, 9, INK.orange, is_bold=True), WIDTH - 175, 4)
    return strip
