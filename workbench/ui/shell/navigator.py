"""The list of panels and of the project's items."""

from collections.abc import Sequence

from PySide6.QtCore import QMimeData, QPoint, QSignalBlocker, QSize, Qt
from PySide6.QtGui import QDragMoveEvent, QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem, QWidget

from workbench.features.catalogue import PANELS, panel_for
from workbench.ui.shell.kept_entries import KeptEntries
from workbench.ui.theme import font, icon, theme
from workbench.ui.widgets.controls import action, as_tooltip, context_menu, row, set_role
from workbench.ui.widgets.dragging import COLUMNS_TYPE, dragged_columns
from workbench.ui.workspace import Workspace

_PANEL, _ITEM = Qt.ItemDataRole.UserRole, Qt.ItemDataRole.UserRole + 1
_KEPT = Qt.ItemDataRole.UserRole + 2
_CAPTION = Qt.ItemDataRole.AccessibleTextRole
_WIDE, _FOLDED = 188, 50


class Navigator(QListWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._kept = KeptEntries(workspace)
        self._current, self._folded = "", False
        self._listed: object = None
        set_role(self, "navigator")
        self.setAccessibleName("Panels and project items")
        self.setIconSize(QSize(18, 18))
        self.setFixedWidth(_WIDE)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setEditTriggers(QListWidget.EditTrigger.NoEditTriggers)
        self.setDragDropMode(QListWidget.DragDropMode.DragDrop)
        self.setDropIndicatorShown(False)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.customContextMenuRequested.connect(self._show_menu)
        self.itemClicked.connect(self._open)
        self.itemDoubleClicked.connect(self._on_double_click)
        action(self, "Rename", self._ask_for_name, "F2")
        workspace.changed.connect(self._refresh)
        theme().changed.connect(self._refresh)
        self._refresh()

    def set_current(self, panel: str) -> None:
        self._current = panel
        self._mark_current()

    def set_folded(self, folded: bool) -> None:
        """Every entry keeps its height and its identity, so that folding moves nothing from under the pointer."""
        if folded != self._folded:
            self._folded = folded
            self.setFixedWidth(_FOLDED if folded else _WIDE)
            policies = Qt.ScrollBarPolicy
            self.setVerticalScrollBarPolicy(policies.ScrollBarAlwaysOff if folded else policies.ScrollBarAsNeeded)
            self._caption_entries()

    def entry(self, key: str) -> QListWidgetItem:
        """By a panel's name or the id of an item or a kept result."""
        return next(entry for entry in self._entries() if key in map(entry.data, (_PANEL, _ITEM, _KEPT)))

    def delete_selection(self) -> None:
        if self.currentItem() is not None and (key := self.currentItem().data(_KEPT)):
            self._kept.remove(key)
        elif self.currentItem() is not None and (key := self.currentItem().data(_ITEM)):
            state = self._workspace.state
            self._workspace.project.apply(f"Remove “{state.items[key].name}”", state.without_item(key))
            removed = f"Removed “{state.items[key].name}”. Results that used it are out of date; Undo brings it back."
            self._workspace.notified.emit(removed, "info")

    def _entries(self) -> list[QListWidgetItem]:
        return [self.item(index) for index in range(self.count())]

    def _refresh(self) -> None:
        items, kept = self._workspace.state.items, self._kept.names()
        listed = ([(key, item.name) for key, item in items.items()], kept, theme().colours)
        if listed == self._listed:
            return
        self._listed, group = listed, ""
        with QSignalBlocker(self):
            self.clear()
            for panel in PANELS:
                if panel.group != group:
                    self._add_heading(group := panel.group)
                self._add(panel.title, panel.icon).setData(_PANEL, panel.name)
            for key, name in kept:
                self._add(name, "subdirectory-arrow-right").setData(_KEPT, key)
            if items:
                self._add_heading("In this project")
            for key, item in items.items():
                entry = self._add(item.name, panel_for(item).icon)
                entry.setData(_ITEM, key)
                entry.setFlags(entry.flags() | Qt.ItemFlag.ItemIsDragEnabled)
        self._caption_entries()
        self._mark_current()

    def _caption_entries(self) -> None:
        with QSignalBlocker(self):
            for entry in self._entries():
                entry.setText("" if self._folded else entry.data(_CAPTION))

    def _add(self, text: str, icon_name: str) -> QListWidgetItem:
        entry = QListWidgetItem(icon(icon_name, "muted"), "", self)
        entry.setFlags(Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable)
        entry.setToolTip(as_tooltip(text))
        entry.setData(_CAPTION, text)
        entry.setSizeHint(QSize(0, 26))
        return entry

    def _add_heading(self, text: str) -> None:
        entry = QListWidgetItem(self)
        entry.setData(_CAPTION, text.upper())
        entry.setFlags(Qt.ItemFlag.NoItemFlags)
        entry.setFont(font(11, bold=True))
        entry.setTextAlignment(Qt.AlignmentFlag.AlignBottom)
        entry.setSizeHint(QSize(0, 22))

    def _mark_current(self) -> None:
        chosen = self.currentItem()
        self.entry("kept").setHidden(not self._workspace.state.kept and self._current != "kept")
        if self._current and not (self.hasFocus() and chosen and (chosen.data(_ITEM) or chosen.data(_KEPT))):
            self.setCurrentItem(self.entry(self._current))

    def _open(self, entry: QListWidgetItem) -> None:
        if key := entry.data(_ITEM) or entry.data(_KEPT):
            (self._kept.show if entry.data(_KEPT) else self._workspace.show_item)(key)
            self.setFocus()
            self.setCurrentItem(self.entry(key))
        elif panel := entry.data(_PANEL):
            self._workspace.panel_requested.emit(panel)
            self._mark_current()

    def _on_double_click(self, entry: QListWidgetItem) -> None:
        if key := entry.data(_KEPT):
            self._kept.reopen(key)
        else:
            self._ask_for_name()

    def _ask_for_name(self) -> None:
        """In a field that pops up over the entry, since a folded navigator has no room for one."""
        entry = self.currentItem()
        if entry is None or not (key := entry.data(_ITEM) or entry.data(_KEPT)):
            return
        popup, field = QWidget(self, Qt.WindowType.Popup), QLineEdit(entry.data(_CAPTION))
        popup.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        row(field, on=popup)
        field.setAccessibleName("New name")
        field.setMinimumWidth(_WIDE)
        field.returnPressed.connect(popup.close)
        field.editingFinished.connect(lambda: self._rename(key, field.text().strip()))
        action(popup, "Cancel", field.clear, "Esc").triggered.connect(popup.close)
        popup.move(self.viewport().mapToGlobal(self.visualItemRect(entry).topLeft() + QPoint(24, 0)))
        popup.show()
        field.setFocus()
        field.selectAll()

    def _rename(self, key: str, name: str) -> None:
        state = self._workspace.state
        if key in state.kept:
            self._kept.rename(key, name)
            self.setCurrentItem(self.entry(key))
        elif name and key in state.items and name != state.items[key].name:
            self._workspace.project.apply("Rename", state.with_item(key, state.items[key].renamed(name)))
            self.setCurrentItem(self.entry(key))

    def _show_menu(self, position: QPoint) -> None:
        entry = self.itemAt(position)
        if entry is not None and (entry.data(_ITEM) or entry.data(_KEPT)):
            menu = context_menu(self)
            if key := entry.data(_KEPT):
                self._kept.fill_menu(menu, key)
            menu.addAction("Rename", self._ask_for_name)
            menu.addAction("Remove from the project", self.delete_selection)
            menu.popup(self.viewport().mapToGlobal(position))

    def focusOutEvent(self, event: QFocusEvent) -> None:
        """An entry that the arrow keys only passed over must not stay marked as the panel on view."""
        super().focusOutEvent(event)
        if event.reason() not in (Qt.FocusReason.PopupFocusReason, Qt.FocusReason.MenuBarFocusReason):
            self._mark_current()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        opens = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space)
        if opens and self.currentItem() is not None:
            self._open(self.currentItem())
        else:
            super().keyPressEvent(event)

    def mimeTypes(self) -> list[str]:
        return [COLUMNS_TYPE]

    def mimeData(self, entries: Sequence[QListWidgetItem]) -> QMimeData:
        key = entries[0].data(_ITEM)
        return dragged_columns(key, getattr(self._workspace.state.items[key], "names", ()))

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        """Dragging columns over a panel's entry brings that panel forward, to drop them in."""
        entry = self.itemAt(event.position().toPoint())
        if entry is not None and entry.data(_PANEL):
            self._workspace.panel_requested.emit(entry.data(_PANEL))
        event.ignore()
