from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication, QDialogButtonBox, QFileDialog, QLineEdit


def test_a_typed_path_opens_with_one_click(user, file):
    path, popups = file("a,b\n1,2\n3,4"), []

    def type_and_click():
        dialog = user.window.findChild(QFileDialog)
        user.fill(dialog.findChild(QLineEdit, "fileNameEdit"), str(path))
        user.qtbot.wait(500)
        # A real click would go to a popup, and only close it.
        popups.append(QApplication.activePopupWidget())
        user.click(dialog.findChild(QDialogButtonBox).button(QDialogButtonBox.StandardButton.Open))

    QApplication.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
    QTimer.singleShot(0, lambda: QTimer.singleShot(100, type_and_click))
    user.menu("File", "Open…")
    user.settle()
    assert popups == [None] and [table.rows for table in user.state.items.values()] == [2]
