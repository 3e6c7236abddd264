"""Drives the real window with mouse and keyboard events."""

from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QContextMenuEvent, QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QDialog, QFileDialog, QListWidget, QMenu, QMessageBox

from workbench.ui.shell.application import create_window

LEFT = Qt.MouseButton.LeftButton
NO_KEY = Qt.KeyboardModifier.NoModifier


def _point(place):
    return place.toPoint() if isinstance(place, QPointF) else place


class User:
    """`answers` are the buttons to press in the next modal questions; an unexpected question fails the test."""

    def __init__(self, qtbot, monkeypatch):
        self.qtbot, self._monkeypatch = qtbot, monkeypatch
        self.answers, self.questions = [], []
        monkeypatch.setattr(QMessageBox, "exec", lambda box: self._answer(box))
        self.start()

    def start(self, size=(1280, 720)):
        self.window = create_window()
        self.window.resize(*size)
        self.window.show()
        self.qtbot.waitExposed(self.window)
        self.activate(self.window)
        self.workspace = self.window.workspace
        self.window.files.offer_recovery()

    def leave(self):
        """Closes the window without saving, and returns any other window that is still showing."""
        self.window.close_now()
        self.window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        return [widget for widget in QApplication.topLevelWidgets() if widget.isVisible()]

    def activate(self, window):
        window.activateWindow()
        self.qtbot.waitUntil(window.isActiveWindow)

    @property
    def state(self):
        return self.workspace.state

    def panel(self, name):
        return self.window.docks.panel(name)

    def go_to(self, name):
        """Clicks a panel, or a project item by its id, in the navigator."""
        navigator = self.window.navigator
        if navigator.entry(name).isHidden():
            self.window.menus.panels[name].trigger()
        navigator.scrollToItem(navigator.entry(name))
        self.click(navigator.viewport(), navigator.visualItemRect(navigator.entry(name)).center())
        return self.panel(self.window.docks.current if name in {*self.state.items, *self.state.kept} else name)

    def settle(self, seconds=150):
        """Waits until no job is running."""
        QApplication.processEvents()
        self.qtbot.waitUntil(lambda: not self.workspace.jobs.running, timeout=1000 * seconds)
        QApplication.processEvents()

    def wait_until(self, condition, seconds=120):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=1000 * seconds)

    def click(self, widget, place=None, modifier=NO_KEY):
        QApplication.processEvents()
        assert widget.isVisible() and widget.isEnabled(), f"{widget} cannot be clicked"
        QTest.mouseClick(widget, LEFT, modifier, QPoint() if place is None else _point(place))

    def double_click(self, widget, place):
        QTest.mouseDClick(widget, LEFT, NO_KEY, _point(place))

    def right_click(self, widget, place):
        """Sends the request for a context menu that the platform would."""
        point = _point(place)
        QApplication.sendEvent(
            widget, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, point, widget.mapToGlobal(point))
        )

    def click_entry(self, text):
        """Clicks an entry of the open menu, which may open a submenu."""
        menu = QApplication.activePopupWidget()
        entry = next(entry for entry in menu.actions() if entry.text() == text)
        assert entry.isEnabled(), text
        self.click(menu, menu.actionGeometry(entry).center())
        if entry.menu():
            self.wait_until(lambda: QApplication.activePopupWidget() is not menu, 5)

    def drag(self, widget, start, end, release=True):
        QTest.mousePress(widget, LEFT, NO_KEY, _point(start))
        QTest.mouseMove(widget, _point((start + end) / 2))
        QTest.mouseMove(widget, _point(end))
        if release:
            QTest.mouseRelease(widget, LEFT, NO_KEY, _point(end))

    def drop(self, widget, content, place):
        """Sends the events that a drop would cause, since the offscreen platform has no drag and drop."""
        for kind in (QDragEnterEvent, QDropEvent):
            QApplication.sendEvent(widget, kind(QPointF(place), Qt.DropAction.CopyAction, content, LEFT, NO_KEY))

    def click_cell(self, grid, row, column, modifier=NO_KEY):
        index = grid.model().index(row, column)
        grid.scrollTo(index)
        self.click(grid.viewport(), grid.visualRect(index).center(), modifier)

    def press_button(self, text, inside=None):
        QApplication.processEvents()
        buttons = (inside or self.window).findChildren(QAbstractButton)
        self.click(next(button for button in buttons if button.isVisible() and button.text() == text))

    def keys(self, *sequences):
        """Presses keys such as "Ctrl+Z" or "Return" on whatever has the focus."""
        for sequence in sequences:
            QTest.keySequence(QApplication.focusWidget() or self.window, QKeySequence(sequence))
            QApplication.processEvents()

    def type(self, text):
        for letter in text:
            QTest.keyClicks(QApplication.focusWidget(), letter)

    def fill(self, field, text):
        """Replaces the text of a line edit, or of an option form's field."""
        field = getattr(field, "control", field)
        self.click(field)
        field.selectAll()
        QTest.keyClicks(field, text) if text else QTest.keyClick(field, Qt.Key.Key_Backspace)

    def choose(self, box, text):
        """Picks an entry of a drop-down list, or of an option form's field, by the arrow keys."""
        box = getattr(box, "control", box)
        wanted = box.findText(text)
        assert wanted >= 0 and box.isVisible(), text
        for _ in range(abs(wanted - box.currentIndex())):
            QTest.keyClick(box, Qt.Key.Key_Down if wanted > box.currentIndex() else Qt.Key.Key_Up)

    def menu(self, title, entry):
        """Triggers a menu bar entry, by the start of its text."""
        menu = next(item for item in self.window.menu_bar.actions() if item.iconText() == title).menu()
        menu.aboutToShow.emit()
        entries = [*menu.actions(), *(item for inner in menu.findChildren(QMenu) for item in inner.actions())]
        found = next(item for item in entries if item.text().replace("&", "").startswith(entry))
        assert found.isEnabled(), entry
        menu.aboutToHide.emit()
        found.trigger()

    def tick(self, field, *names):
        """Toggles columns in an option form's list of columns."""
        (ticks,) = field.findChildren(QListWidget)
        for name in names:
            ticks.setCurrentItem(*ticks.findItems(name, Qt.MatchFlag.MatchExactly))
            QTest.keyClick(ticks, Qt.Key.Key_Space)

    def dialog(self):
        (dialog,) = (child for child in self.window.findChildren(QDialog) if child.isVisible())
        self.activate(dialog)
        return dialog

    def will_pick(self, *paths):
        """What the next file dialogs return."""
        self._monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_, **__: (list(map(str, paths)), ""))
        self._monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_, **__: (str(paths[0]), ""))

    def open(self, *paths):
        self.will_pick(*paths)
        self.menu("File", "Open…")
        self.settle()

    def open_example(self, title, full_speed=True):
        card = self.go_to("welcome").cards[title]
        self.click(card)
        self.wait_until(lambda: "example" not in self.workspace.jobs.running)
        if full_speed:
            if self.workspace.monitored is not None:
                self.workspace.monitored.progress.set_watched(False)
            self.settle()

    def save_and_reopen(self, path):
        """Saves, quits, starts the program again and opens the project."""
        self.will_pick(path)
        self.menu("File", "Save project as")
        self.settle()
        assert not self.workspace.project.modified
        self.leave()
        self.start()
        self.open(path)

    def _answer(self, box):
        self.questions.append(box.text())
        wanted = self.answers.pop(0)
        next(button for button in box.buttons() if button.text().replace("&", "") == wanted).click()
