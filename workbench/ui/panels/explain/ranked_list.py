"""A ranking as a list of bars, whose rows may offer answers to click."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QPoint, QRect, QSize, QStringListModel, Qt, Signal
from PySide6.QtGui import QFontMetrics, QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from workbench.ui.theme import colour, font
from workbench.ui.widgets.controls import context_menu, literal
from workbench.ui.widgets.grid import LEFT, RIGHT, Index

_MARGIN = 8
_LINE = 22
_BAR = 5
_MORE = "…"


@dataclass(frozen=True)
class Ranked:
    """`length` and `mark` are shares of the bar's track."""

    key: str
    name: str
    figure: str
    length: float
    mark: float | None = None
    answers: tuple[str, ...] = ()


class RankedList(QListView):
    """A digit gives that answer of the current row, and Enter lists them all."""

    answered = Signal(str, str)
    """A row's key, and the answer."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.rows: Sequence[Ranked] = ()
        self._texts = QStringListModel(self)
        self.setModel(self._texts)
        self.setItemDelegate(_RowPainter(self))
        self.setAccessibleName(name)
        self.setUniformItemSizes(True)
        self.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def show_rows(self, rows: Sequence[Ranked]) -> None:
        if rows != self.rows:
            self.rows = rows
            self._texts.setStringList([f"{row.name}, {row.figure}" for row in rows])
            self.setCurrentIndex(self._texts.index(0))

    def answer_boxes(self, row: int) -> list[tuple[str, QRect]]:
        """Those that fit, and then one that stands for the rest."""
        whole = self.visualRect(self._texts.index(row)).adjusted(_MARGIN, 0, -_MARGIN, 0)
        metrics = QFontMetrics(font(12))
        boxes = []
        left = whole.left()
        answers = self.rows[row].answers
        for place, answer in enumerate(answers, 1):
            width = metrics.horizontalAdvance(answer) + 2 * _MARGIN
            fits = left + width + 2 * _LINE * (place < len(answers)) <= whole.right()
            box = QRect(left, whole.bottom() - _LINE - 4, width if fits else _LINE + _MARGIN, _LINE)
            boxes.append((answer if fits else _MORE, box))
            if not fits:
                break
            left = box.right() + 6
        return boxes

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        point = event.position().toPoint()
        row = self.indexAt(point).row()
        if row < 0 or event.button() != Qt.MouseButton.LeftButton:
            return
        clicked = next((answer for answer, box in self.answer_boxes(row) if box.contains(point)), None)
        if clicked in self.rows[row].answers:
            self.answered.emit(self.rows[row].key, clicked)
        elif clicked:
            self._list_answers(self.rows[row], point)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        index = self.currentIndex()
        answers = self.rows[index.row()].answers if index.isValid() else ()
        if event.text().isdecimal() and 0 < int(event.text()) <= len(answers):
            self.answered.emit(self.rows[index.row()].key, answers[int(event.text()) - 1])
        elif answers and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self._list_answers(self.rows[index.row()], self.visualRect(index).bottomLeft())
        else:
            super().keyPressEvent(event)

    def _list_answers(self, row: Ranked, point: QPoint) -> None:
        menu = context_menu(self)
        for answer in row.answers:
            menu.addAction(literal(answer), partial(self.answered.emit, row.key, answer))
        menu.popup(self.viewport().mapToGlobal(point))


class _RowPainter(QStyledItemDelegate):
    def __init__(self, owner: RankedList) -> None:
        super().__init__(owner)
        self._owner = owner

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(0, _LINE + _BAR + _MARGIN + (_LINE + 4) * bool(self._owner.rows[index.row()].answers))

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        row = self._owner.rows[index.row()]
        if option.state & QStyle.StateFlag.State_HasFocus:
            painter.fillRect(option.rect, colour("window"))
        line = QRect(option.rect.left() + _MARGIN, option.rect.top() + 2, option.rect.width() - 2 * _MARGIN, _LINE)
        painter.setFont(font(12))
        painter.setPen(colour("muted"))
        painter.drawText(line, RIGHT, row.figure)
        room = line.width() - painter.fontMetrics().horizontalAdvance(row.figure) - _MARGIN
        painter.setFont(font(bold=index.row() == 0))
        painter.setPen(colour("text"))
        painter.drawText(line, LEFT, painter.fontMetrics().elidedText(row.name, Qt.TextElideMode.ElideMiddle, room))
        track = QRect(line.left(), line.bottom(), line.width(), _BAR)
        painter.fillRect(track, colour("track"))
        painter.fillRect(track.left(), track.top(), round(row.length * track.width()), _BAR, colour("accent"))
        if row.mark is not None:
            mark = track.left() + round(row.mark * (track.width() - 2))
            painter.fillRect(mark, track.top() - 2, 2, _BAR + 4, colour("text"))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(font(12))
        for answer, box in self._owner.answer_boxes(index.row()):
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(colour("accent_soft"))
            painter.drawRoundedRect(box, 5, 5)
            painter.setPen(colour("text"))
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, answer)
