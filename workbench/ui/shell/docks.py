"""Each panel's dock, and their arrangement."""

from functools import partial

from PySide6.QtCore import QByteArray, QObject, QPoint, QRect, Qt, QTimer, Signal
from PySide6.QtWidgets import QApplication, QDockWidget, QMainWindow, QMenu, QWidget

from workbench.features import PanelEntry
from workbench.features.catalogue import PANELS
from workbench.lazy import resolve
from workbench.ui.widgets.controls import action, menu_button, row, set_icon, tool_button
from workbench.ui.widgets.panel import Panel
from workbench.ui.widgets.tab_order import order_tab_stops
from workbench.ui.workspace import Workspace

_MAIN, _SIDE = Qt.DockWidgetArea.LeftDockWidgetArea, Qt.DockWidgetArea.RightDockWidgetArea
_LEAST_SIDE_WIDTH, _SIDE_SHARE = 310, 0.23


class _Dock(QDockWidget):
    def focusNextPrevChild(self, forward: bool) -> bool:
        if self.isFloating():
            order_tab_stops(self)
        return super().focusNextPrevChild(forward)


class Docks(QObject):
    """Docks exist from the start, so that a saved layout can be restored; their panels are built on first use."""

    current_changed = Signal(str)
    help_requested = Signal(str)
    side_taken = Signal(int)
    """The width that panels beside the main one have, or are just about to take."""

    def __init__(self, window: QMainWindow, workspace: Workspace) -> None:
        super().__init__(window)
        self._window, self._workspace = window, workspace
        self._entries = {entry.name: entry for entry in PANELS}
        self._panels: dict[str, Panel] = {}
        self.docks = {entry.name: self._dock(entry) for entry in PANELS}
        self.current = "welcome"
        self._companion_of: dict[str, str] = {}
        window.setDockOptions(QMainWindow.DockOption.AllowNestedDocks | QMainWindow.DockOption.AllowTabbedDocks)
        self._arrange()

    def panel(self, name: str) -> Panel:
        if name not in self._panels:
            panel = self._panels[name] = resolve(self._entries[name].build)(self._workspace)
            panel.help_requested.connect(self.help_requested)
            self._add_header_buttons(panel, self._entries[name])
            self.docks[name].setTitleBarWidget(panel.header)
            self.docks[name].setWidget(panel)
            panel.show()
        return self._panels[name]

    @property
    def focused(self) -> str:
        """The panel that has the keyboard's focus, or else the main one."""
        focus = QApplication.focusWidget() or self._window.focusWidget()
        return next((name for name, dock in self.docks.items() if focus and dock.isAncestorOf(focus)), self.current)

    def help_topic(self, name: str) -> str:
        entry, tabs = self._entries[name], self.panel(name).page_tabs()
        return entry.pages[tabs.currentIndex()].help if entry.pages and tabs and tabs.isVisible() else entry.help

    def show(self, name: str, take_focus: bool = True) -> Panel:
        """Brings a panel to the front of its tab group. Its hidden fellows then cost nothing."""
        panel, dock = self.panel(name), self.docks[name]
        was_hidden = dock.isHidden()
        if not self._entries[name].at_side:
            # Before the panel shows, or the window would first grow to hold both.
            self._follow(name, only_hide=True)
        elif not dock.isFloating():
            self.side_taken.emit(self._side_width)
        dock.show()
        dock.raise_()
        for other in self._window.tabifiedDockWidgets(dock):
            other.hide()
        if not self._entries[name].at_side:
            self.current = name
            if take_focus or was_hidden:
                panel.setFocus()
            self.current_changed.emit(name)
            self._follow(name)
        else:
            self._companion_of.pop(name, None)
        if was_hidden:
            self.keep_side_width()
        return panel

    def show_beside(self, side: str, panel: str) -> None:
        """Shows a side panel for as long as `panel` is the one on view."""
        self.panel(side)
        if panel == self.current or self.docks[side].isFloating():
            self.show(side)
        self._companion_of[side] = panel
        self._follow(self.current)

    def move_beside(self, side: str, panel: str) -> None:
        """Like `show_beside`, unless the user has closed or pinned the side panel."""
        if side in self._companion_of:
            self._companion_of[side] = panel

    def keep_side_width(self) -> None:
        """Call as the window is resized, so that the main panel takes all of the change."""
        beside = (dock for dock in self._docked() if self._window.dockWidgetArea(dock) == _SIDE)
        self.side_taken.emit(self._side_width * any(beside))
        QTimer.singleShot(0, self, self._share_width)

    @property
    def _side_width(self) -> int:
        return max(_LEAST_SIDE_WIDTH, round(self._window.width() * _SIDE_SHARE))

    def _docked(self) -> list[QDockWidget]:
        return [dock for dock in self.docks.values() if not dock.isHidden() and not dock.isFloating()]

    def _follow(self, name: str, only_hide: bool = False) -> None:
        for side, panel in self._companion_of.items():
            if not self.docks[side].isFloating() and not (only_hide and panel == name):
                if panel == name:
                    self.side_taken.emit(self._side_width)
                self.docks[side].setVisible(panel == name)
                self.keep_side_width()

    def restore(self, layout: QByteArray) -> None:
        self._window.restoreState(layout)
        self.show(PANELS[0].name)
        for entry in PANELS:
            if entry.at_side:
                self.docks[entry.name].hide()
            elif not self.docks[entry.name].isHidden():
                self.panel(entry.name)
                self._frame_if_floating(self.docks[entry.name])

    def reset(self) -> None:
        self._companion_of.clear()
        self._arrange()
        self.show(self.current)

    def _arrange(self) -> None:
        first = self.docks[PANELS[0].name]
        for entry in PANELS:
            dock = self.docks[entry.name]
            dock.setFloating(False)
            self._window.addDockWidget(_SIDE if entry.at_side else _MAIN, dock)
            if dock is not first and not entry.at_side:
                self._window.tabifyDockWidget(first, dock)
        for dock in self.docks.values():
            dock.hide()

    def _dock(self, entry: PanelEntry) -> QDockWidget:
        dock = _Dock(entry.title, self._window)
        dock.setObjectName(entry.name)
        dock.setTitleBarWidget(QWidget())
        return dock

    def _share_width(self) -> None:
        """Left alone, Qt gives a side panel half of the window."""
        main, width = self.docks[self.current], self._side_width
        for entry in PANELS:
            side = self.docks[entry.name]
            if entry.at_side and side.isVisible() and not side.isFloating() and not main.isFloating():
                widths = [main.width() + side.width() - width, width]
                self._window.resizeDocks([main, side], widths, Qt.Orientation.Horizontal)

    def _split_off(self, name: str) -> None:
        self.side_taken.emit(self._side_width)
        self.docks[name].setFloating(False)
        self._window.addDockWidget(_SIDE, self.docks[name], Qt.Orientation.Horizontal)
        self._fill_main_area()

    def _float_or_dock(self, name: str) -> None:
        self.docks[name].setFloating(not self.docks[name].isFloating())
        if self.docks[name].isFloating():
            size = self._window.size() * 0.7
            self.docks[name].setGeometry(QRect(self._window.geometry().center() - QRect(QPoint(), size).center(), size))
            self._frame_if_floating(self.docks[name])
            self._fill_main_area()
        else:
            self.show(name)
            self.keep_side_width()

    def _frame_if_floating(self, dock: QDockWidget) -> None:
        """A dock with a header of its own would float with no frame at all."""
        if dock.isFloating():
            dock.setWindowFlags(Qt.WindowType.Window)
            dock.show()

    def _close(self, name: str) -> None:
        self.docks[name].close()
        self._companion_of.pop(name, None)
        self._fill_main_area()

    def _fill_main_area(self) -> None:
        if not any(self._window.dockWidgetArea(dock) == _MAIN for dock in self._docked()):
            self.show(PANELS[0].name)
        self.keep_side_width()

    def _add_header_buttons(self, panel: Panel, entry: PanelEntry) -> None:
        name = entry.name
        menu = QMenu(self.docks[name])
        menu.addAction("Float or dock", lambda: self._float_or_dock(name))
        menu.addAction("Split off to the right", lambda: self._split_off(name))
        menu.addAction("Close the panel", lambda: self._close(name))
        explain = action(panel, f"Help on {entry.title}", lambda: self.help_requested.emit(self.help_topic(name)))
        explain.setToolTip(f"{explain.text()} (F1)")
        set_icon(explain, "help-circle-outline", "muted")
        buttons = [tool_button(explain, 16), menu_button("Float, split off or close this panel", "dots-vertical", menu)]
        if entry.at_side:
            close = action(panel, f"Close the {entry.title}", partial(self._close, name))
            set_icon(close, "close", "muted")
            buttons.append(tool_button(close, 16))
        panel.header_row.addLayout(row(*buttons, spacing=0))
