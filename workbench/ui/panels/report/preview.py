"""The report as it will be exported. Each block is laid out by itself, so that an edit costs one block."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QScrollArea, QWidget

from workbench.formats.report import Piece
from workbench.formats.report_layout import PAGE_WIDTH, Section
from workbench.ui.panels.report.documents import ReportDocument
from workbench.ui.theme import colour
from workbench.ui.widgets.controls import boxed, column, delayed

_PADDING, _GAP = 20, 12
_MOST_ROWS = 16


class Sheet(QWidget):
    """White in either theme, like the paper that it stands for."""

    clicked = Signal()
    double_clicked = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.document: ReportDocument | None = None
        self.drawn: object = None
        self.is_chosen = False

    def lay_out(self, section: Section, width: int) -> None:
        piece = Piece(sections=[section], methods=[section] if section.excerpt else [], most_rows=_MOST_ROWS)
        self.document = ReportDocument(piece, width, self.devicePixelRatioF())
        self.setFixedSize(width + 2 * _PADDING, round(self.document.size().height()) + 2 * _PADDING)
        self.setAccessibleName(section.block.heading)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(colour("accent"), 2) if self.is_chosen else QPen(colour("border")))
            painter.setBrush(Qt.GlobalColor.white)
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(1, 1, -1, -1), 6, 6)
            if self.document is not None:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
                painter.translate(_PADDING, _PADDING)
                self.document.drawContents(painter, QRectF(event.rect()).translated(-_PADDING, -_PADDING))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.clicked.emit()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.clicked.emit()
        self.double_clicked.emit()


class Preview(QScrollArea):
    block_clicked = Signal(str)
    block_double_clicked = Signal()

    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.sheets: dict[str, Sheet] = {}
        self._sections: Sequence[Section] = ()
        self._to_reveal = ""
        self._stack = column(None, margins=_GAP, spacing=_GAP)
        self.setWidget(boxed(self._stack, "canvas"))
        self.setAccessibleName("Preview of the report")
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self._timer = delayed(self, 1, self._lay_out_one)

    @property
    def is_laid_out(self) -> bool:
        return not self._timer.isActive()

    def show_sections(self, sections: Sequence[Section], chosen: str) -> None:
        self._sections, blocks = sections, [section.block for section in sections]
        for key in self.sheets.keys() - {block.id for block in blocks}:
            gone = self.sheets.pop(key)
            self._stack.removeWidget(gone)
            gone.hide()
            gone.deleteLater()
        for place, block in enumerate(blocks):
            sheet = self.sheets.get(block.id) or self._new_sheet(block.id)
            if self._stack.indexOf(sheet) != place:
                self._stack.removeWidget(sheet)
                self._stack.insertWidget(place, sheet, 0, Qt.AlignmentFlag.AlignHCenter)
            if sheet.is_chosen != (block.id == chosen):
                sheet.is_chosen = not sheet.is_chosen
                sheet.update()
        self._timer.start()

    def reveal(self, key: str) -> None:
        """Scrolls to a block, once those above it have their heights."""
        self._to_reveal = key
        self._timer.start()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._timer.start()

    def _new_sheet(self, key: str) -> Sheet:
        sheet = self.sheets[key] = Sheet()
        sheet.clicked.connect(lambda: self.block_clicked.emit(key))
        sheet.double_clicked.connect(self.block_double_clicked)
        return sheet

    def _lay_out_one(self) -> None:
        width = max(200, min(PAGE_WIDTH, self.viewport().width() - 2 * (_PADDING + _GAP)))
        for section in self._sections:
            sheet, wanted = self.sheets[section.block.id], (section, width)
            if sheet.drawn != wanted:
                sheet.drawn = wanted
                sheet.lay_out(*wanted)
                self._timer.start()
                return
        if (shown := self.sheets.get(self._to_reveal)) and (page := self.widget()):
            page.resize(page.width(), max(self._stack.sizeHint().height(), self.viewport().height()))
            self._stack.activate()
            self.verticalScrollBar().setValue(shown.y() - _GAP)
        self._to_reveal = ""
