"""The box that Ctrl+K opens: type, choose with the arrows, and press Enter."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QPoint, QRect, QSize, Qt
from PySide6.QtGui import QCloseEvent, QKeyEvent, QPainter
from PySide6.QtWidgets import (
    QFrame,
    QLayout,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
)

from workbench.engine.progress import Progress
from workbench.features.catalogue import PANELS
from workbench.lazy import resolve
from workbench.ui.jobs import Job
from workbench.ui.shell.frame import WindowFrame
from workbench.ui.shell.menus import Menus
from workbench.ui.shell.search import entries
from workbench.ui.shell.search.matching import Entry, Index
from workbench.ui.theme import colour, font, icon
from workbench.ui.widgets.controls import column, delayed, label, set_role

if TYPE_CHECKING:
    from PySide6.QtCore import QModelIndex, QPersistentModelIndex


_WIDTH, _ROW_HEIGHT, _ROWS, _MOST_FOUND = 640, 32, 11, 60
_MOVES = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)


class SearchPopup(QFrame):
    """It opens with what is at hand. The menus that need a panel to be built are added just afterwards."""

    def __init__(self, window: WindowFrame, menus: Menus) -> None:
        super().__init__(window, Qt.WindowType.Popup)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        set_role(self, "popup")
        self._window = window
        self._menus = menus
        self.found: list[Entry] = []
        self._places = list(entries.places(window, menus))
        self.pending = list(menus.of_panels)
        general = (entry for menu in menus.general for entry in entries.menu_commands(menus, menu))
        self._entries = [*self._places, *general, *entries.controls_on_view(window), *entries.contents(window)]
        self._index: Index | None = None

        self.field = QLineEdit(placeholderText="Search commands, panels, examples and help")
        self.field.setAccessibleName("Search")
        self.list, self.hint = QListWidget(), label(role="caption")
        self.list.setAccessibleName("Search results")
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.list.setItemDelegate(_Rows(self))
        column(self.field, self.list, self.hint, margins=10, on=self).setSizeConstraint(
            QLayout.SizeConstraint.SetFixedSize
        )
        self.field.setFixedWidth(_WIDTH - 20)
        self.field.textChanged.connect(lambda: self._list_matches())
        self.list.itemClicked.connect(self._run)
        self._list_matches()
        self.move(window.mapToGlobal(QPoint((window.width() - _WIDTH) // 2, 60)))
        self.show()
        self.field.setFocus()
        self._next_menu = delayed(self, 0, self._add_a_menu)
        window.workspace.jobs.start(Job("search", "", _import_panels_with_menus, lambda _: self._next_menu.start()))

    def closeEvent(self, event: QCloseEvent) -> None:
        self._window.workspace.jobs.cancel("search")
        self._next_menu.stop()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _MOVES:
            self.list.keyPressEvent(event)
            event.accept()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            while self.pending and not (self.found and self.found[0] in self._places):
                self._add_a_menu()
            self._run()
        else:
            super().keyPressEvent(event)

    def _add_a_menu(self) -> None:
        if self.pending:
            added = list(entries.menu_commands(self._menus, self.pending.pop()))
            self._entries, self._index = [*self._entries, *added], None
            self._list_matches(self.found[self.list.currentRow()] if self.list.currentRow() > 0 else None)
            self._next_menu.start()

    def _list_matches(self, chosen: Entry | None = None) -> None:
        if query := self.field.text().strip():
            self._index = self._index or Index(_distinct(self._entries))
            self.found = self._index.search(query)[:_MOST_FOUND]
        else:
            self.found = [entry for entry in self._places if entry.place == "Panel"]
        self.list.clear()
        for entry in self.found:
            QListWidgetItem(f"{entry.title}, {entry.place}", self.list).setSizeHint(QSize(0, _ROW_HEIGHT))
        self.list.setFixedHeight(min(len(self.found), _ROWS) * _ROW_HEIGHT)
        self.list.setCurrentRow(self.found.index(chosen) if chosen in self.found else 0)
        self.hint.setText(
            "↑ ↓ choose     Enter go     Esc close"
            if self.found
            else "Nothing matches. Try another word for what you want to do, such as “cluster” or “missing”."
        )

    def _run(self) -> None:
        if self.found:
            entry = self.found[self.list.currentRow()]
            if entry.enabled:
                self.close()
                entry.run()
            else:
                self.hint.setText(f"“{entry.title}” has nothing to act on. Open or select something for it first.")


def _import_panels_with_menus(progress: Progress) -> None:
    for panel in PANELS:
        if panel.has_menu:
            resolve(panel.build)


def _distinct(found: list[Entry]) -> list[Entry]:
    """A command that is both a button and in a menu is listed once, as the menu has it."""
    return list({(entry.title, entry.place.partition(" ▸")[0], entry.icon): entry for entry in found}.values())


class _Rows(QStyledItemDelegate):
    def __init__(self, popup: SearchPopup) -> None:
        super().__init__(popup)
        self._popup = popup

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: "QModelIndex | QPersistentModelIndex"
    ) -> None:
        entry, line = self._popup.found[index.row()], option.rect.adjusted(36, 0, -10, 0)
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(option.rect, colour("accent_soft"))
        icon(entry.icon, "muted").paint(painter, QRect(option.rect.x() + 9, option.rect.y() + 7, 18, 18))
        painter.setFont(font(12))
        painter.setPen(colour("muted"))
        painter.drawText(line, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, entry.keys)
        line.adjust(0, 0, -painter.fontMetrics().horizontalAdvance(entry.keys) - 12, 0)
        for text, pixels, role in ((entry.title, 13, "text" if entry.enabled else "muted"), (entry.place, 12, "muted")):
            painter.setFont(font(pixels))
            painter.setPen(colour(role))
            shown = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, line.width())
            painter.drawText(line, Qt.AlignmentFlag.AlignVCenter, shown)
            line.setLeft(line.left() + painter.fontMetrics().horizontalAdvance(shown) + 12)
