import csv
import shlex

from PySide6.QtGui import QGuiApplication

from tests.support.systems import IS_WINDOWS


def _split(line):
    """cmd's words double their quotes, as CSV's do."""
    return next(csv.reader([line], delimiter=" ")) if IS_WINDOWS else shlex.split(line)


def copied(user, panel, caption):
    QGuiApplication.clipboard().clear()
    buttons = user.panel(panel).result_buttons
    buttons.export_menu.aboutToShow.emit()
    next(entry for entry in buttons.export_menu.actions() if entry.text() == caption).trigger()
    if not QGuiApplication.clipboard().text():
        user.press_button("Save and copy")
        user.settle()
    return QGuiApplication.clipboard().text()


def copied_words(user, panel):
    program, *words = _split(copied(user, panel, "Copy as command"))
    assert program == "workbench"
    return words
