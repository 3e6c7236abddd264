"""A report on numbered pages. Each block is a document of its own, so that a page break moves only that block."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from PySide6.QtCore import QBuffer, QLocale, QMarginsF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QPageSize, QPainter, QPdfWriter, QTextBlockFormat, QTextCursor, QTextDocument

from workbench.engine.progress import Progress
from workbench.formats.report import PAGE_WIDTH, ReportPages
from workbench.ui.panels.report.documents import ReportDocument
from workbench.ui.theme import font

_MARGIN, _FOOTER, _BETWEEN_BLOCKS = 72, 28, 30
_LEAST_BELOW_HEADING, _LEAST_BELOW_CAPTION = 170, 100


def _opening_height(document: QTextDocument, height: int) -> float:
    """A heading and its sentence stay with the first picture, unless that would leave most of a page empty."""
    picture = document.find("\N{OBJECT REPLACEMENT CHARACTER}")
    bottom = 0.0 if picture.isNull() else document.documentLayout().blockBoundingRect(picture.block()).bottom()
    return bottom if _LEAST_BELOW_HEADING < bottom < 0.7 * height else _LEAST_BELOW_HEADING


def _paginate(document: QTextDocument, start: float, height: int) -> float:
    """Begins `start` pixels down the first page, keeps captions with their tables, and returns where it ends."""
    spacer, page = QTextBlockFormat(), QSizeF(PAGE_WIDTH, height)
    spacer.setLineHeight(max(start, 1), QTextBlockFormat.LineHeightTypes.FixedHeight.value)
    QTextCursor(document).insertBlock()
    QTextCursor(document).setBlockFormat(spacer)
    document.setPageSize(page)
    block, layout = document.begin(), document.documentLayout()
    while block.isValid():
        look = block.blockFormat()
        if look.headingLevel() > 2 and height - layout.blockBoundingRect(block).top() % height < _LEAST_BELOW_CAPTION:
            look.setPageBreakPolicy(QTextBlockFormat.PageBreakFlag.PageBreak_AlwaysBefore)
            QTextCursor(block).setBlockFormat(look)
            # Qt's partial layout after a new page break loses lines; this lays everything out again.
            document.setPageSize(page)
        block = block.next()
    return layout.blockBoundingRect(document.lastBlock()).bottom()


def _pieces(pages: ReportPages, height: int, progress: Progress) -> Iterator[tuple[int, QTextDocument, int]]:
    """In order: a page of the report, a document that appears on it, and which of that document's pages."""
    page, place = 0, 0.0
    for part in (replace(pages, blocks=()), *(replace(pages, title="", blocks=[block]) for block in pages.blocks)):
        progress.check()
        document = ReportDocument(part, PAGE_WIDTH)
        if height - place < _opening_height(document, height):
            page, place = page + 1, 0.0
        breaks, place = divmod(_paginate(document, place, height), height)
        yield from ((page + own, document, own) for own in range(int(breaks) + 1))
        page, place = page + int(breaks), place + _BETWEEN_BLOCKS


def write(pages: ReportPages, file: BinaryIO, path: Path, progress: Progress) -> tuple[str, ...]:
    content = QBuffer()
    content.open(QBuffer.OpenModeFlag.WriteOnly)
    is_american = QLocale().measurementSystem() == QLocale.MeasurementSystem.ImperialUSSystem
    writer = QPdfWriter(content)
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.Letter if is_american else QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF())
    writer.setTitle(pages.title)
    writer.setCreator("Inference Workbench")
    scale = writer.width() / (PAGE_WIDTH + 2 * _MARGIN)
    height = round(writer.height() / scale) - 2 * _MARGIN
    pieces = list(_pieces(pages, height, progress))
    count, begun = pieces[-1][0] + 1, -1
    with QPainter(writer) as painter:
        painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
        while pieces:
            page, document, own_page = pieces.pop(0)
            progress.report(page / count)
            if page > max(begun, 0):
                writer.newPage()
            painter.resetTransform()
            painter.scale(scale, scale)
            painter.translate(_MARGIN, _MARGIN)
            if page > begun:
                begun = page
                painter.setFont(font(11))
                painter.setPen(QColor("#5f6b7e"))
                foot = Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignBottom
                painter.drawText(QRectF(0, height, PAGE_WIDTH, _FOOTER), foot, f"{page + 1} of {count}")
            painter.translate(0, -own_page * height)
            document.drawContents(painter, QRectF(0, own_page * height, PAGE_WIDTH, height))
    file.write(content.data().data())
    return ()
