"""Notes on the canvas: drag one to move it, and double-click it to change it."""

from dataclasses import replace

from PySide6.QtCore import QEvent, QObject, QPointF, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QPlainTextEdit

from workbench.errors import InputError
from workbench.models.networks.document import Note
from workbench.ui.panels.networks.canvas import NetworkCanvas
from workbench.ui.panels.networks.editing import Editing
from workbench.ui.panels.networks.note_shape import note_box
from workbench.ui.widgets.controls import button, row
from workbench.ui.widgets.dialog import Dialog


class Notes(QObject):
    def __init__(self, editing: Editing, canvas: NetworkCanvas) -> None:
        super().__init__(canvas)
        self._editing, self._canvas = editing, canvas
        self._dragged: tuple[int, QPointF] | None = None
        canvas.installEventFilter(self)

    def at(self, point: QPointF) -> int | None:
        """Cards lie on top of notes."""
        if self._canvas.graph.node_at(point, 4) is not None:
            return None
        return max(
            (index for index, note in enumerate(self._canvas.notes) if note_box(note).contains(point)), default=None
        )

    def add(self, point: QPointF | None = None) -> None:
        """Without a point, the note goes to the top left of the view, where cards seldom are."""
        point = self._canvas.to_surface(QPointF(16, 16)) if point is None else point
        count = len(self._editing.document.drawing.notes)
        NoteDialog(self._canvas, self._editing, count, Note("", (round(point.x()), round(point.y())))).open()

    def edit(self, index: int) -> None:
        NoteDialog(self._canvas, self._editing, index, self._editing.document.drawing.notes[index]).open()

    def delete(self, index: int) -> None:
        self._editing.apply("Delete a note", lambda document: document.with_note(index, None))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QMouseEvent) or not self._canvas.notes:
            return False
        point, kind = self._canvas.to_surface(event.position()), event.type()
        if self._dragged is not None:
            index, grip = self._dragged
            if kind == QEvent.Type.MouseMove:
                self._move(index, point - grip)
            else:
                self._dragged = None
            return True
        is_press = kind in (QEvent.Type.MouseButtonPress, QEvent.Type.MouseButtonDblClick)
        if not is_press or event.button() != Qt.MouseButton.LeftButton or (found := self.at(point)) is None:
            return False
        if kind == QEvent.Type.MouseButtonDblClick:
            self.edit(found)
        else:
            self._dragged = (found, point - QPointF(*self._canvas.notes[found].position))
        return True

    def _move(self, index: int, corner: QPointF) -> None:
        if index < len(self._canvas.notes):
            note = replace(self._canvas.notes[index], position=(round(corner.x()), round(corner.y())))
            self._editing.apply("Move a note", lambda document: document.with_note(index, note), merge=("note", index))


class NoteDialog(Dialog):
    def __init__(self, canvas: NetworkCanvas, editing: Editing, index: int, note: Note) -> None:
        super().__init__(canvas, "Note", "Apply")
        self._editing, self._index, self._note = editing, index, note
        self.text = QPlainTextEdit(note.text, tabChangesFocus=True)
        self.text.setAccessibleName("Note")
        self.fill(self.text, *([row(button("Delete this note", self._delete, "link"), None)] if note.text else []))
        self.resize(380, 240)

    def commit(self) -> None:
        if not (text := self.text.toPlainText().strip()):
            raise InputError("The note is empty. Type some text, or cancel.")
        note = replace(self._note, text=text)
        self._editing.apply("Write a note", lambda document: document.with_note(self._index, note))

    def _delete(self) -> None:
        self._editing.apply("Delete a note", lambda document: document.with_note(self._index, None))
        self.reject()
