"""Lets Undo and Redo reach the project from a text field that has nothing of its own to undo or redo."""

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QLineEdit, QPlainTextEdit, QWidget

_KEYS = QKeySequence.StandardKey


class UndoKeys(QObject):
    """Qt's fields claim these keys always. Only fields are watched, since a filter on every event would be slow."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._watch)

    def _watch(self, old: QWidget | None, new: QWidget | None) -> None:
        if isinstance(new, QLineEdit | QPlainTextEdit):
            new.installEventFilter(self)

    def eventFilter(self, field: QObject, event: QEvent) -> bool:
        if event.type() != QEvent.Type.ShortcutOverride or not isinstance(event, QKeyEvent):
            return False
        assert isinstance(field, QLineEdit | QPlainTextEdit)
        history = field if isinstance(field, QLineEdit) else field.document()
        if event.matches(_KEYS.Undo):
            return not history.isUndoAvailable()
        return event.matches(_KEYS.Redo) and not history.isRedoAvailable()
