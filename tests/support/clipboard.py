import shlex

from PySide6.QtGui import QGuiApplication


def copied_words(user, panel):
    QGuiApplication.clipboard().clear()
    buttons = user.panel(panel).result_buttons
    buttons.export_menu.aboutToShow.emit()
    next(entry for entry in buttons.export_menu.actions() if entry.text() == "Copy as command").trigger()
    if not QGuiApplication.clipboard().text():
        user.press_button("Save and copy")
        user.settle()
    program, *words = shlex.split(QGuiApplication.clipboard().text())
    assert program == "workbench"
    return words
