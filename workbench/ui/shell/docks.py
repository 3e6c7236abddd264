"""Each panel's dock, and their arrangement."""

from functools import partial

from PySide6.QtCore import QByteArray, QObject, QPoint, QRect, QSize, Qt, Signal
from PySide6.QtWidgets import QApplication, QMainWindow, QMenu, QWidget
from shiboken6 import isValid

from workbench.features import PanelEntry
from workbench.features.catalogue import PANELS
from workbench.lazy import resolve
from workbench.ui.shell.dock import Dock
from workbench.ui.widgets.controls import action, delayed, menu_button, row, set_icon, tool_button
from workbench.ui.widgets.panel import USABLE_WIDTH, Panel
from workbench.ui.workspace import Workspace

_MAIN, _SIDE = Qt.DockWidgetArea.LeftDockWidgetArea, Qt.DockWidgetArea.RightDockWidgetArea
_LEAST_SIDE_WIDTH, _SIDE_SHARE = 310, 0.23
_FOLDED_NAVIGATOR = 50
_LEAST_PANEL = QSize(280, 160)


class Docks(QObject):
    """Docks exist from the start, so that a saved layout can be restored; their panels are built on first use."""

    current_changed = Signal(str)
    help_requested = Signal(str)
    width_needed = Signal(int, int)
    """How many panels are docked, less those at the side, and the width of those."""

    def __init__(self, window: QMainWindow, workspace: Workspace) -> None:
        super().__init__(window)
        self._window, self._workspace = window, workspace
        self._entries = {entry.name: entry for entry in PANELS}
        self._panels: dict[str, Panel] = {}
        self.docks = {entry.name: self._dock(entry) for entry in PANELS}
        self.current = "welcome"
        self._recent: list[str] = []
        self._companions: dict[str, set[str]] = {}
        self._columns: tuple[int, int] | None = None
        self._sharing = delayed(self, 0, self._share_width)
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._on_focus_moved)
        window.setDockOptions(QMainWindow.DockOption.AllowNestedDocks | QMainWindow.DockOption.AllowTabbedDocks)
        self._arrange()

    def panel(self, name: str) -> Panel:
        if name not in self._panels:
            panel = self._panels[name] = resolve(self._entries[name].build)(self._workspace)
            panel.help_requested.connect(self.help_requested)
            self._add_header_buttons(panel, self._entries[name])
            self.docks[name].setTitleBarWidget(panel.header)
            self.docks[name].setWidget(panel)
            panel.setMinimumSize(_LEAST_PANEL)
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
        """Brings a panel to the front of its tab group. Its hidden fellows then cost nothing.

        A side panel then stays, whatever else is on view.
        """
        panel, dock = self.panel(name), self.docks[name]
        was_hidden = dock.isHidden()
        dock.show()
        dock.raise_()
        for other in self._window.tabifiedDockWidgets(dock):
            other.hide()
        if self._entries[name].at_side:
            self._companions.pop(name, None)
            self._workspace.preferences.remove(f"closed/{name}")
        else:
            if take_focus or was_hidden:
                panel.setFocus()
            self._make_current(name)
        self._follow()
        return panel

    def show_beside(self, side: str, panel: str) -> bool:
        """Shows a side panel whenever `panel` is on view. False if the user has closed it."""
        if self._workspace.preferences.contains(f"closed/{side}"):
            return False
        self.panel(side)
        if side in self._companions or self.docks[side].isHidden():
            self._companions.setdefault(side, set()).add(panel)
        self._follow()
        return True

    def share_width(self) -> None:
        """Call as the window is resized, so that a side panel keeps to its share."""
        shown = self._docked()
        sides = sum(self._entries[name].at_side for name in shown)
        self.width_needed.emit(len(shown) - sides, sides * self._side_width)
        self._sharing.start()

    def split_off(self, name: str) -> None:
        """Gives a panel a column of its own, or, if there is no room for another, the last column."""
        dock = self.docks[name]
        dock.setFloating(False)
        columns = [other for other in self._docked() if other != name and self._is_split_off(other)]
        is_full = (len(columns) + 2) * USABLE_WIDTH + _LEAST_SIDE_WIDTH + _FOLDED_NAVIGATOR > self._window.width()
        if not self._entries[name].at_side and columns and is_full:
            self._put_away(columns[-1])
        # Side panels stay outermost.
        for moved in (name, *(entry.name for entry in PANELS if entry.at_side)):
            if not self.docks[moved].isFloating():
                self._window.addDockWidget(_SIDE, self.docks[moved], Qt.Orientation.Horizontal)
        self._columns = None
        self._fill_main_area()
        self.show(name)

    def float_or_dock(self, name: str) -> None:
        dock = self.docks[name]
        if dock.isFloating():
            self._send_home(name)
            self.show(name)
            return
        size = self._window.size() * 0.7
        if self._entries[name].at_side:
            size.setWidth(USABLE_WIDTH)
        dock.setFloating(True)
        dock.setGeometry(QRect(self._window.geometry().center() - QRect(QPoint(), size).center(), size))
        dock.frame()
        self._fill_main_area()

    def close(self, name: str) -> None:
        self.docks[name].hide()
        if self._entries[name].at_side:
            self._companions.pop(name, None)
            self._workspace.preferences.setValue(f"closed/{name}", True)
        elif name != PANELS[0].name:
            self._put_away(name)
        self._fill_main_area()
        if self.docks[self.current].isHidden():
            self.show(next(other for other in self._docked() if not self._entries[other].at_side))

    def restore(self, layout: QByteArray) -> None:
        self._window.restoreState(layout)
        for entry in PANELS:
            if entry.at_side:
                self.docks[entry.name].hide()
            elif not self.docks[entry.name].isHidden():
                self.panel(entry.name)
                self.docks[entry.name].frame()
        self.show(PANELS[0].name)

    def reset(self) -> None:
        """A side panel that is on view stays so."""
        sides = [entry.name for entry in PANELS if entry.at_side and self.docks[entry.name].isVisible()]
        current = self.current
        self._workspace.preferences.remove("closed")
        self._arrange()
        self.show(current)
        for side in sides:
            self.show_beside(side, current)

    @property
    def _side_width(self) -> int:
        mains = sum(not self._entries[name].at_side for name in self._docked())
        return max(_LEAST_SIDE_WIDTH, round(self._window.width() * _SIDE_SHARE) * (mains < 2))

    def _docked(self) -> list[str]:
        return [name for name, dock in self.docks.items() if not dock.isHidden() and not dock.isFloating()]

    def _is_split_off(self, name: str) -> bool:
        return not self._entries[name].at_side and self._window.dockWidgetArea(self.docks[name]) != _MAIN

    def _make_current(self, name: str) -> None:
        self.current = name
        self._recent = list(dict.fromkeys([name, *self._recent]))
        self.current_changed.emit(name)

    def _on_focus_moved(self) -> None:
        """Of several panels on view, the current one is that in which the user works."""
        # The focus also moves while the window is being destroyed.
        if not isValid(self._window):
            return
        name = self.focused
        mains = [entry.name for entry in PANELS if not entry.at_side and self.docks[entry.name].isVisible()]
        if name == self.current or name not in mains or self.current not in mains:
            return
        if self.docks[self.current] not in self._window.tabifiedDockWidgets(self.docks[name]):
            self._make_current(name)

    def _follow(self) -> None:
        for side, panels in self._companions.items():
            dock, wanted = self.docks[side], any(not self.docks[name].isHidden() for name in panels)
            if wanted or not dock.isFloating():
                dock.setVisible(wanted)
        self.share_width()

    def _arrange(self) -> None:
        for entry in PANELS:
            self.docks[entry.name].hide()
            self._send_home(entry.name)
        for dock in self.docks.values():
            dock.hide()

    def _put_away(self, name: str) -> None:
        self.docks[name].hide()
        self._send_home(name)
        self._recent = [other for other in self._recent if other != name]

    def _send_home(self, name: str) -> None:
        dock, first = self.docks[name], self.docks[PANELS[0].name]
        dock.setFloating(False)
        if self._entries[name].at_side:
            self._window.addDockWidget(_SIDE, dock, Qt.Orientation.Horizontal)
            return
        at_home = (other for other in self.docks.values() if self._window.dockWidgetArea(other) == _MAIN)
        fellow = next((other for other in (first, *at_home) if other is not dock and not other.isFloating()), None)
        self._window.addDockWidget(_MAIN, dock)
        if fellow is not None:
            self._window.tabifyDockWidget(fellow, dock)

    def _dock(self, entry: PanelEntry) -> Dock:
        dock = Dock(entry.title, self._window)
        dock.setObjectName(entry.name)
        dock.setTitleBarWidget(QWidget())
        dock.closed.connect(partial(self.close, entry.name))
        return dock

    def _share_width(self) -> None:
        """Left alone, Qt gives a side panel half of the window. The others keep the shares that the user gave them."""
        columns = [name for name in self._docked() if self.docks[name].height() > self._window.height() * 0.7]
        mains = [name for name in columns if not self._entries[name].at_side]
        sides = [name for name in columns if name not in mains]
        is_as_before = (len(mains), len(sides)) == self._columns
        self._columns = (len(mains), len(sides))
        if mains and len(columns) > 1:
            room = sum(self.docks[name].width() for name in columns) - self._side_width * len(sides)
            shares = [self.docks[name].width() if is_as_before else 1 for name in mains]
            widths = [room * share // sum(shares) for share in shares] + [self._side_width] * len(sides)
            self._window.resizeDocks([self.docks[name] for name in mains + sides], widths, Qt.Orientation.Horizontal)

    def _fill_main_area(self) -> None:
        """With the panel that was last on view there."""
        at_home = [name for name, dock in self.docks.items() if self._window.dockWidgetArea(dock) == _MAIN]
        at_home = [name for name in at_home if not self.docks[name].isFloating()]
        if not set(at_home) & set(self._docked()):
            self.show(next((name for name in (*self._recent, *at_home) if name in at_home), PANELS[0].name))
        self._follow()

    def _add_header_buttons(self, panel: Panel, entry: PanelEntry) -> None:
        name = entry.name
        menu = QMenu(self.docks[name])
        menu.addAction("Float or dock", lambda: self.float_or_dock(name))
        if entry is not PANELS[0]:
            menu.addAction("Split off to the right", lambda: self.split_off(name))
        menu.addAction("Close the panel", lambda: self.close(name))
        explain = action(panel, f"Help on {entry.title}", lambda: self.help_requested.emit(self.help_topic(name)))
        explain.setToolTip(f"{explain.text()} (F1)")
        set_icon(explain, "help-circle-outline", "muted")
        buttons = [tool_button(explain, 16), menu_button("Float, split off or close this panel", "dots-vertical", menu)]
        if entry.at_side:
            close = action(panel, f"Close the {entry.title}", partial(self.close, name))
            set_icon(close, "close", "muted")
            buttons.append(tool_button(close, 16))
        panel.header.buttons.addLayout(row(*buttons, spacing=0))
