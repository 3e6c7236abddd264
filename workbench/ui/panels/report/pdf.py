"""A report on numbered pages."""

from pathlib import Path
from typing import BinaryIO

from PySide6.QtCore import QBuffer, QLocale, QMarginsF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QPageSize, QPainter, QPdfWriter, QTextCursor, QTextDocument, QTextFormat

from workbench.engine.progress import Progress
from workbench.formats.report import PAGE_WIDTH, ReportPages
from workbench.ui.panels.report.documents import ReportDocument
from workbench.ui.theme import font

_MARGIN, _FOOTER = 72, 28
_LEAST_BELOW_HEADING, _LEAST_BELOW_CAPTION = 170, 100


def _keep_headings_with_what_follows(document: QTextDocument, progress: Progress) -> None:
    height, block = document.pageSize().height(), document.begin()
    while block.isValid():
        look = block.blockFormat()
        if (level := look.headingLevel()) > 1:
            progress.check()
            room = height - document.documentLayout().blockBoundingRect(block).top() % height
            if room < (_LEAST_BELOW_HEADING if level == 2 else _LEAST_BELOW_CAPTION):
                look.setPageBreakPolicy(QTextFormat.PageBreakFlag.PageBreak_AlwaysBefore)
                QTextCursor(block).setBlockFormat(look)
        block = block.next()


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
    document = ReportDocument(pages, PAGE_WIDTH)
    document.setPageSize(QSizeF(PAGE_WIDTH, height))
    _keep_headings_with_what_follows(document, progress)
    count = document.pageCount()
    with QPainter(writer) as painter:
        painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
        for page in range(count):
            progress.report(page / count)
            if page:
                writer.newPage()
            painter.resetTransform()
            painter.scale(scale, scale)
            painter.translate(_MARGIN, _MARGIN)
            painter.setFont(font(11))
            painter.setPen(QColor("#5f6b7e"))
            foot = Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignBottom
            painter.drawText(QRectF(0, height, PAGE_WIDTH, _FOOTER), foot, f"{page + 1} of {count}")
            painter.translate(0, -page * height)
            document.drawContents(painter, QRectF(0, page * height, PAGE_WIDTH, height))
    file.write(content.data().data())
    return ()
