"""Where a note lies on the canvas, and how it looks."""

from functools import lru_cache

from PySide6.QtCore import QRectF, QSizeF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter, QPen

from workbench.models.networks.document import Note
from workbench.models.networks.layout import NOTE_WIDTH
from workbench.ui.theme import colour, font

_TALLEST, _PADDING = 2000, 9
_FLAGS = Qt.TextFlag.TextWordWrap


def note_box(note: Note) -> QRectF:
    size = _text_size(note.text)
    return QRectF(*note.position, size.width() + 2 * _PADDING, size.height() + 2 * _PADDING)


def paint_note(painter: QPainter, note: Note) -> None:
    box = note_box(note)
    painter.setPen(QPen(colour("border"), 0))
    painter.setBrush(colour(5, 0.12))
    painter.drawRect(box)
    if painter.transform().m11() > 0.2:
        painter.setFont(font(12))
        painter.setPen(colour("text"))
        painter.drawText(box.adjusted(_PADDING, _PADDING, 2 - _PADDING, 0), _FLAGS, note.text)


@lru_cache(maxsize=1024)
def _text_size(text: str) -> QSizeF:
    room = QSizeF(NOTE_WIDTH, _TALLEST)
    return QFontMetricsF(font(12)).boundingRect(QRectF(0, 0, NOTE_WIDTH, _TALLEST), _FLAGS, text).size().boundedTo(room)
