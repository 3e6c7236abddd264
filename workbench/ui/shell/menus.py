"""The menu bar."""

import sys
from collections.abc import Callable, Sequence
from functools import partial
from importlib.metadata import version

from PySide6.QtCore import QObject, Qt, QUrl
from PySide6.QtGui import QAction, QActionGroup, QDesktopServices, QKeySequence
from PySide6.QtWidgets import QApplication, QMenu, QWidget

from workbench.features.catalogue import PANELS
from workbench.locations import state_folder
from workbench.ui.shell.example_groups import example_groups
from workbench.ui.shell.frame import WindowFrame
from workbench.ui.shell.help.manual import FIRST_PAGE
from workbench.ui.shell.recent import recent_files
from workbench.ui.theme import apply_theme
from workbench.ui.widgets.controls import Shortcut, action, button, literal, set_icon
from workbench.ui.widgets.result_buttons import ResultButtons

_KEYS = QKeySequence.StandardKey
_EDITING = (
    ("Cu&t", "cut", _KEYS.Cut),
    ("&Copy", "copy", _KEYS.Copy),
    ("&Paste", "paste", _KEYS.Paste),
    ("&Delete", "delete_selection", _KEYS.Delete),
    ("Select &all", "selectAll", _KEYS.SelectAll),
)
_ON_RESULTS = (
    ("Copy as co&mmand", ResultButtons.copy_as_command, "Ctrl+Shift+C"),
    ("Copy as P&ython", ResultButtons.copy_as_python, ""),
    ("Add to r&eport", ResultButtons.add_to_report, "Ctrl+Shift+R"),
)


class Menus(QObject):
    """The editing commands go to the nearest widget around the focus that has a method of that name."""

    def __init__(self, window: WindowFrame, open_search: Callable[[], None]) -> None:
        super().__init__(window)
        self._window, self._workspace = window, window.workspace
        self._open_search = open_search
        bar = window.menu_bar
        self.general, self.of_panels = [bar.addMenu(title) for title in ("&File", "&Edit", "&View")], list[QMenu]()
        for entry in PANELS:
            if entry.has_menu:
                menu = bar.addMenu(f"&{entry.title}")
                menu.aboutToShow.connect(partial(self._fill_panel_menu, menu, entry.name))
                self.of_panels.append(menu)
        self.general.append(bar.addMenu("&Help"))
        for fill, menu in zip((self._file, self._edit, self._view, self._help), self.general, strict=True):
            fill(menu)
        self.search_button = button("Search commands and help     Ctrl+K", self.search.trigger, "search")
        self.search_button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        set_icon(self.search_button, "magnify", "muted")
        bar.setCornerWidget(self.search_button)
        self._workspace.changed.connect(self._name_undo_and_redo)
        self._name_undo_and_redo()

    def _add(
        self, menu: QMenu, text: str, on_trigger: Callable[[], object], shortcut: Shortcut = "", words: str = ""
    ) -> QAction:
        """`words` lead the command search to it."""
        made = action(self._window, text, on_trigger, shortcut)
        made.setShortcutContext(Qt.ShortcutContext.WindowShortcut)
        made.setWhatsThis(words)
        menu.addAction(made)
        return made

    def _file(self, menu: QMenu) -> None:
        files = self._window.files
        self._add(menu, "&New project", files.new, _KEYS.New)
        self._add(menu, "&Open…", self._window.ask_to_open, _KEYS.Open, "import, load, file")
        recent = menu.addMenu("Open &recent")
        recent.aboutToShow.connect(partial(self._fill_recent, recent))
        self.examples = menu.addMenu("&Examples")
        for aim, examples in example_groups().items():
            group = self.examples.addMenu(aim)
            for example in examples:
                self._add(group, example.title, partial(self._window.open_example, example))
        menu.addSeparator()
        self._add(menu, "&Save project", files.save, _KEYS.Save)
        self._add(menu, "Save project &as…", partial(files.save, ask_where=True), "Ctrl+Shift+S")
        menu.addSeparator()
        self._add(menu, "&Quit", self._window.close, "Ctrl+Q", "exit, close")

    def _edit(self, menu: QMenu) -> None:
        self.undo = self._add(menu, "&Undo", self._workspace.project.undo, _KEYS.Undo)
        self.redo = self._add(menu, "&Redo", self._workspace.project.redo, _KEYS.Redo)
        self.redo.setShortcuts([QKeySequence("Ctrl+Shift+Z"), QKeySequence("Ctrl+Y")])
        menu.addSeparator()
        editing = {method: self._add(menu, text, partial(self._send, method), keys) for text, method, keys in _EDITING}
        if sys.platform == "darwin":
            # The key that a Mac labels "delete" is Backspace.
            editing["delete_selection"].setShortcuts([QKeySequence("Backspace"), QKeySequence("Del")])
        menu.addSeparator()
        on_results = [
            self._add(menu, text, partial(self._send_to_result, act), keys) for text, act, keys in _ON_RESULTS
        ]

        def enable(showing: bool) -> None:
            for command in on_results:
                command.setEnabled(not showing or self._result_buttons() is not None)
            for method, command in editing.items():
                command.setEnabled(not showing or self._receiver(method) is not None)

        menu.aboutToShow.connect(lambda: enable(True))
        menu.aboutToHide.connect(lambda: enable(False))

    def _view(self, menu: QMenu) -> None:
        self.panels: dict[str, QAction] = {}
        for number, entry in enumerate(PANELS):
            if number and entry.group != PANELS[number - 1].group:
                menu.addSeparator()
            show, keys = partial(self._window.show_panel, entry.name), f"Ctrl+{number}" if number < 10 else ""
            self.panels[entry.name] = self._add(menu, entry.title, show, keys)
        menu.addSeparator()
        self.themes = QActionGroup(self)
        for name, text in (("system", "Theme of the &system"), ("light", "&Light theme"), ("dark", "Dar&k theme")):
            choice = self.themes.addAction(
                self._add(menu, text, partial(self._choose_theme, name), words="mode, colours, appearance")
            )
            choice.setCheckable(True)
            choice.setChecked(name == self._workspace.preferences.value("theme", "system"))
        menu.addSeparator()
        self._add(menu, "&Reset layout", self._window.docks.reset)

    def _help(self, menu: QMenu) -> None:
        def about() -> None:
            text = f"Inference Workbench {version('inference-workbench')}. Your data stays on this computer."
            self._workspace.notified.emit(text, "info")

        window, docks = self._window, self._window.docks
        self._add(
            menu,
            "&Help on this panel",
            lambda: window.show_help(docks.help_topic(docks.focused)),
            "F1",
            "manual, documentation",
        )
        self._add(menu, "Five-minute &tutorial", partial(window.show_help, FIRST_PAGE), words="getting started, guide")
        self.search = self._add(menu, "&Search commands and help…", self._open_search, "Ctrl+K")
        self._add(menu, "&Examples", partial(window.show_panel, "welcome"))
        menu.addSeparator()
        self._add(menu, "Show the &log folder", lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(state_folder())))
        self._add(menu, "&About", about, words="version")

    def _choose_theme(self, name: str) -> None:
        self._workspace.preferences.setValue("theme", name)
        apply_theme(name)

    def _fill_recent(self, menu: QMenu) -> None:
        menu.clear()
        for path in recent_files(self._workspace):
            menu.addAction(literal(str(path)), partial(self._window.open_files, [path]))
        if menu.isEmpty():
            menu.addAction("Nothing yet").setEnabled(False)

    def _fill_panel_menu(self, menu: QMenu, name: str) -> None:
        """A command first shows its panel, so that it never acts on something out of sight."""

        def run(command: QAction) -> None:
            self._window.show_panel(name)
            command.trigger()

        def fill(menu: QMenu, entries: Sequence[QAction | None]) -> None:
            for entry in entries:
                if entry is None or entry.isSeparator():
                    menu.addSeparator()
                elif isinstance(inner := entry.menu(), QMenu):
                    inner.aboutToShow.emit()
                    fill(menu.addMenu(entry.text()), inner.actions())
                else:
                    keys = entry.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
                    # A stand-in, since the action's own shortcut would work all over the window once it is in a menu.
                    stand_in = menu.addAction(f"{entry.text()}\t{keys}", partial(run, entry))
                    stand_in.setEnabled(entry.isEnabled())
                    stand_in.setCheckable(entry.isCheckable())
                    stand_in.setChecked(entry.isChecked())

        panel = self._window.docks.panel(name)
        panel.refresh()
        for submenu in menu.findChildren(QMenu):
            submenu.setParent(None)
        menu.clear()
        fill(menu, panel.menu_actions())

    def _receiver(self, method: str) -> QWidget | None:
        widget: QWidget | None = QApplication.focusWidget() or self._window.focusWidget()
        while widget is not None and not hasattr(widget, method):
            widget = widget.parentWidget()
        return widget

    def _send(self, method: str) -> None:
        if (receiver := self._receiver(method)) is not None:
            getattr(receiver, method)()

    def _result_buttons(self) -> ResultButtons | None:
        docks = self._window.docks
        panel = docks.panel(docks.focused)
        return panel.header.findChild(ResultButtons) or panel.findChild(ResultButtons)

    def _send_to_result(self, act: Callable[[ResultButtons], None]) -> None:
        if (buttons := self._result_buttons()) is not None:
            act(buttons)

    def _name_undo_and_redo(self) -> None:
        project = self._workspace.project
        for command, verb, step in ((self.undo, "&Undo", project.undo_label), (self.redo, "&Redo", project.redo_label)):
            command.setText(f"{verb} {literal(step[:1].lower() + step[1:])}" if step else verb)
            command.setEnabled(step is not None)
