"""The help window: the manual's pages, with back, forward and find."""

from PySide6.QtCore import QSize, QUrl, Signal
from PySide6.QtGui import QGuiApplication, QKeySequence, QTextCursor, QTextDocument
from PySide6.QtWidgets import QLineEdit, QWidget

from workbench.locations import manual_folder
from workbench.ui.shell.help.contents import Contents
from workbench.ui.shell.help.manual import FIRST_PAGE, linked_file, manual
from workbench.ui.shell.help.page_view import PageView
from workbench.ui.theme import follow_theme, theme
from workbench.ui.widgets.controls import action, boxed, column, label, row, tool_button
from workbench.ui.widgets.foldable import Foldable
from workbench.ui.widgets.notice import Notice

_KEYS = QKeySequence.StandardKey
_Place = tuple[str, int]
"""A page, and how far it is scrolled."""


class HelpWindow(QWidget):
    """It has no parent, so that it can go behind the main window and stay usable while a dialog is open."""

    file_requested = Signal(list)
    """A link to a file that comes with the manual, such as the tutorial's table."""

    def __init__(self, room: QSize) -> None:
        super().__init__()
        follow_theme(self)
        self.page = ""
        self._behind: list[_Place] = []
        self._ahead: list[_Place] = []
        self.view, self.contents, self.notice = PageView(), Contents(), Notice()
        self.find_field, self.found = QLineEdit(placeholderText="Find in the manual (Ctrl+F)"), label(role="caption")
        self.find_field.setAccessibleName("Find in the manual")
        self.find_field.setFixedWidth(240)

        self.back = action(self, "Back", lambda: self._retrace(self._behind, self._ahead), "Alt+Left", "arrow-left")
        self.forward = action(
            self, "Forward", lambda: self._retrace(self._ahead, self._behind), "Alt+Right", "arrow-right"
        )
        earlier = action(self, "Find the previous", lambda: self._find(-1), "Shift+F3", "chevron-up")
        later = action(self, "Find the next", lambda: self._find(1), "F3", "chevron-down")
        action(self, "Find", self._begin_finding, _KEYS.Find)
        action(self, "Close", self.close, "Esc")
        bar = row(
            tool_button(self.back), tool_button(self.forward), None, self.found, 6, self.find_field,
            tool_button(earlier), tool_button(later), margins=(12, 6, 12, 6), spacing=2,
        )  # fmt: skip
        page = column(boxed(bar, "header"), self.notice, self.view, spacing=0)
        row(Foldable(self.contents, "contents"), page, spacing=0, on=self)

        self.contents.chosen.connect(self.go_to)
        self.view.anchorClicked.connect(self._follow)
        self.find_field.textEdited.connect(self._find_as_typed)
        self.find_field.returnPressed.connect(later.trigger)
        theme().changed.connect(self._typeset_again)
        self.resize(QSize(1020, 820).boundedTo(room - QSize(60, 60)))

    def open(self, topic: str) -> None:
        self.showNormal() if self.isMinimized() else self.show()
        self.raise_()
        self.activateWindow()
        self.go_to(topic or FIRST_PAGE)
        self.view.setFocus()

    def go_to(self, topic: str) -> None:
        page, _, section = topic.partition("#")
        left = self._place
        self._show(page or self.page)
        self.view.scroll_to(section)
        if left[0] and left != self._place:
            self._behind.append(left)
            self._ahead.clear()
        self._offer_history()

    @property
    def _place(self) -> _Place:
        return self.page, self.view.verticalScrollBar().value()

    def _show(self, page: str) -> None:
        self.notice.clear()
        if page != self.page:
            self.view.show_markdown(manual()[page].markdown)
            self.page = page
            self.setWindowTitle(f"{manual()[page].title} - Help")
            self.contents.mark(page)

    def _return_to(self, place: _Place) -> None:
        self._show(place[0])
        self.view.scroll_to("")
        self.view.verticalScrollBar().setValue(place[1])

    def _retrace(self, source: list[_Place], other: list[_Place]) -> None:
        other.append(self._place)
        self._return_to(source.pop())
        self._offer_history()

    def _offer_history(self) -> None:
        self.back.setEnabled(bool(self._behind))
        self.forward.setEnabled(bool(self._ahead))

    def _typeset_again(self) -> None:
        place, self.page = self._place, ""
        self._return_to(place)

    def _follow(self, link: QUrl) -> None:
        address, page = link.toString(), linked_file(self.page, link.path())
        if link.isRelative() and page in manual():
            self.go_to(f"{page}#{link.fragment()}")
        elif address == link.fileName() and (table := manual_folder() / address).is_file():
            self.file_requested.emit([table])
        else:
            ways_on = {"Copy the address": lambda: QGuiApplication.clipboard().setText(address)}
            text = f"This link leads outside the manual, so it was not opened: {address}"
            self.notice.say(text, "info", {**ways_on, "Dismiss": self.notice.clear})

    def _begin_finding(self) -> None:
        self.find_field.setFocus()
        self.find_field.selectAll()

    def _find_as_typed(self) -> None:
        cursor = self.view.textCursor()
        cursor.setPosition(cursor.selectionStart())
        self.view.setTextCursor(cursor)
        self._find(1)

    def _find(self, direction: int) -> None:
        """Goes on through the other pages, and round to this one."""
        wanted, names = self.find_field.text(), list(manual())[::direction]
        flags = QTextDocument.FindFlag.FindBackward if direction < 0 else QTextDocument.FindFlag(0)
        self.found.setText("")
        if not wanted or self.view.find(wanted, flags):
            return
        after = names.index(self.page) + 1
        for name in names[after:] + names[:after]:
            if wanted.casefold() in " ".join(manual()[name].markdown.casefold().split()):
                self.go_to(name)
                self.view.moveCursor(
                    QTextCursor.MoveOperation.End if direction < 0 else QTextCursor.MoveOperation.Start
                )
                if self.view.find(wanted, flags):
                    return
        self.found.setText("Not in the manual")
