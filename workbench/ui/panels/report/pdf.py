"""A report on numbered pages. Each block is a document of its own, so that a page break moves only that block."""

from pathlib import Path
from typing import BinaryIO, NamedTuple

from PySide6.QtCore import QBuffer, QEventLoop, QMarginsF, QRectF, QSizeF, Qt
from PySide6.QtGui import (
    QColor,
    QPageSize,
    QPainter,
    QPdfWriter,
    QTextBlock,
    QTextBlockFormat,
    QTextCursor,
    QTextDocument,
)

from workbench.engine.progress import Progress
from workbench.formats.report import Piece
from workbench.formats.report_layout import APPENDIX, PAGE_WIDTH, ReportPages, contents_of, sections_of
from workbench.ui.panels.report.documents import ReportDocument
from workbench.ui.theme import font

_MARGIN, _FOOTER, _BETWEEN_BLOCKS, _SPARE = 72, 28, 20, 12
_LEAST_BELOW_HEADING, _LEAST_BELOW_CAPTION = 170, 100
_MOST_LEFT_EMPTY = 0.5
_LEAST_SCALE = 0.75
_PICTURE = "\N{OBJECT REPLACEMENT CHARACTER}"


class _Placed(NamedTuple):
    """A page of the report, a document that appears on it, and which of that document's pages."""

    page: int
    document: QTextDocument
    own_page: int


def _is_picture(block: QTextBlock) -> bool:
    return block.text() == _PICTURE


def _opening_height(document: QTextDocument, height: int) -> float:
    """A heading and its sentence stay with the first figure, unless that would leave much of a page empty."""
    picture, layout = document.find(_PICTURE), document.documentLayout()
    if picture.isNull():
        return min(document.size().height(), _LEAST_BELOW_HEADING)
    top = layout.blockBoundingRect(picture.block()).top()
    bottom = layout.blockBoundingRect(picture.block().next()).bottom()
    return bottom if bottom < _MOST_LEFT_EMPTY * height else min(top, _LEAST_BELOW_HEADING)


def _shrink_to_fit(document: QTextDocument, room: float) -> None:
    """Makes the first figure a little smaller, if that saves leaving the rest of a page empty."""
    if (picture := document.find(_PICTURE)).isNull():
        return
    look = picture.charFormat().toImageFormat()
    excess = document.documentLayout().blockBoundingRect(picture.block().next()).bottom() + _SPARE - room
    if _LEAST_SCALE <= (scale := 1 - excess / look.height()) < 1:
        look.setWidth(look.width() * scale)
        look.setHeight(look.height() * scale)
        picture.setCharFormat(look)


def _needs_new_page(block: QTextBlock, document: QTextDocument, height: int) -> bool:
    """Whether a table would be parted from its caption, or a picture from the one below it."""
    layout = document.documentLayout()
    top = layout.blockBoundingRect(block).top()
    if _is_picture(block):
        return top // height < layout.blockBoundingRect(block.next()).bottom() // height and top % height > 1
    return block.blockFormat().headingLevel() > 2 and height - top % height < _LEAST_BELOW_CAPTION


def _paginate(document: QTextDocument, start: float, height: int) -> float:
    """Begins `start` pixels down the first page, and returns where it ends."""
    spacer, page = QTextBlockFormat(), QSizeF(PAGE_WIDTH, height)
    spacer.setLineHeight(max(start, 1), QTextBlockFormat.LineHeightTypes.FixedHeight.value)
    QTextCursor(document).insertBlock()
    QTextCursor(document).setBlockFormat(spacer)
    document.setPageSize(page)
    block = document.begin().next().next()
    while block.isValid():
        if _needs_new_page(block, document, height):
            look = block.blockFormat()
            look.setPageBreakPolicy(QTextBlockFormat.PageBreakFlag.PageBreak_AlwaysBefore)
            QTextCursor(block).setBlockFormat(look)
            # Qt's partial layout after a new page break loses lines; this lays everything out again.
            document.setPageSize(page)
        block = block.next()
    return document.documentLayout().blockBoundingRect(document.lastBlock()).bottom()


class _Flow:
    """Places documents one below another."""

    def __init__(self, height: int) -> None:
        self.placed: list[_Placed] = []
        self._height, self._page, self._place = height, 0, 0.0

    def add(self, piece: Piece, space_above: int) -> int:
        """Gives the number of the page on which it begins."""
        document, start = ReportDocument(piece, PAGE_WIDTH), self._place + space_above
        if not any(figure.chosen_size for section in piece.sections for figure in section.figures):
            _shrink_to_fit(document, self._height - start)
        if self._height - start < _opening_height(document, self._height) and self.placed:
            self._page, start = self._page + 1, 0.0
        first = self._page
        breaks, self._place = divmod(_paginate(document, start, self._height), self._height)
        self.placed += [_Placed(first + own, document, own) for own in range(int(breaks) + 1)]
        self._page += int(breaks)
        return first + 1


def _laid_out(pages: ReportPages, height: int, progress: Progress) -> list[_Placed]:
    sections = sections_of(pages)
    contents = contents_of(sections)
    methods = [section for section in sections if section.excerpt]
    flow, first_pages = _Flow(height), {}
    flow.add(Piece(pages.title, dict.fromkeys(contents, "0")), 0)
    for section in sections:
        progress.check()
        first_pages[section.heading] = flow.add(Piece(sections=[section]), _BETWEEN_BLOCKS)
    for section in methods:
        progress.check()
        if section is methods[0]:
            first_pages[APPENDIX] = flow.add(Piece(opens_appendix=True, methods=[section]), _BETWEEN_BLOCKS)
        else:
            flow.add(Piece(methods=[section]), 0)
    # The contents take the same room now that their pages are known.
    front = _Flow(height)
    front.add(Piece(pages.title, {heading: str(first_pages[heading]) for heading in contents}), 0)
    return [*front.placed, *flow.placed[len(front.placed) :]]


def write(pages: ReportPages, file: BinaryIO, path: Path, progress: Progress) -> tuple[str, ...]:
    # Laying out a long text starts timers. Making a loop, even one that never runs, lets a job's thread have them.
    QEventLoop()
    content = QBuffer()
    content.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(content)
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.Letter if pages.on_letter_paper else QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF())
    writer.setTitle(pages.title)
    writer.setCreator("Inference Workbench")
    scale = writer.width() / (PAGE_WIDTH + 2 * _MARGIN)
    height = round(writer.height() / scale) - 2 * _MARGIN
    pieces = _laid_out(pages, height, progress)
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
