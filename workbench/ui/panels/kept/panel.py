"""Shows kept results as they were, and compares those of one kind."""

from collections.abc import Callable

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem, QMenu, QStackedWidget

from workbench.projects.keeping import MOST_COMPARED, compared, of_its_kind, on_view, showing
from workbench.ui.panels.kept.side_by_side import SideBySide
from workbench.ui.widgets import keeping
from workbench.ui.widgets.controls import Choice, as_tooltip, boxed, button, column, drop_down_button, row, scrolling
from workbench.ui.widgets.foldable import Foldable
from workbench.ui.widgets.option_form import Field
from workbench.ui.widgets.panel import Panel, empty_state
from workbench.ui.widgets.result_buttons import copy_result
from workbench.ui.workspace import Workspace

_SIDEBAR_WIDTH = 232
_KEY = Qt.ItemDataRole.UserRole
_PURPOSE = "Press “Keep” above any result, and the next run will not replace it. Keep two to see them side by side."
_REOPEN_TIP = "Goes back to its own page, with its inputs and options."
_COPY_TIP = "Copies the sentences and the tables at full precision."
_DUPLICATE_TIP = "Makes a copy that you can reopen, change and keep in its place."
_OTHERS_TIP = f"Other kept results of the same analysis. Up to {MOST_COMPARED} stand side by side."


class KeptPanel(Panel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Kept results")
        self._named: object = None
        self.chosen, self.name, self.others = Choice("Result"), QLineEdit(), QListWidget()
        self.others.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.view, self.export_menu = SideBySide(workspace), QMenu(self)
        self._commands = (
            button("Copy", lambda: copy_result(self.view.whole), tip=_COPY_TIP),
            drop_down_button("Export…", self.export_menu),
            button("Reopen", self._on_chosen(keeping.open_again), "primary", _REOPEN_TIP),
        )
        self.fill_header(None, *self._commands)
        self._build_pages()

        self.export_menu.aboutToShow.connect(lambda: self.view.fill_export_menu(self.export_menu))
        self.chosen.activated.connect(lambda: workspace.project.amend(showing(workspace.state, self.chosen.key)))
        self.name.editingFinished.connect(self._rename)
        self.others.itemChanged.connect(self._tick)

    def refresh(self) -> None:
        state = self.workspace.state
        key, shown = on_view(state), compared(state)
        self._pages.setCurrentIndex(int(bool(key)))
        for command in self._commands:
            command.setEnabled(bool(key))
        self.view.show_kept([state.kept[other] for other in shown], state)
        if not key:
            return
        self.chosen.set_choices({other: kept.name for other, kept in state.kept.items()})
        self.chosen.choose(key)
        if self._named != (key, state.kept[key].name):
            self._named = (key, state.kept[key].name)
            self.name.setText(state.kept[key].name)
        self._list_others({other: state.kept[other].name for other in of_its_kind(state, key)}, shown)

    def _build_pages(self) -> None:
        duplicate = button("Duplicate", self._on_chosen(keeping.duplicate), tip=_DUPLICATE_TIP)
        self._others_field = Field("Compare with", self.others, _OTHERS_TIP)
        controls = column(
            Field("Result", self.chosen),
            Field("Name", self.name),
            row(duplicate, button("Remove", self._on_chosen(keeping.remove))),
            self._others_field,
            None,
            margins=16,
            spacing=12,
        )
        sidebar = boxed(column(scrolling(boxed(controls)), margins=(0, 0, 1, 0)), "sidebar")
        sidebar.setFixedWidth(_SIDEBAR_WIDTH)
        results = scrolling(self.view)
        self._pages = QStackedWidget()
        self._pages.addWidget(empty_state(self.workspace, "Keep results and compare them", _PURPOSE, "kept"))
        self._pages.addWidget(boxed(row(Foldable(sidebar), results, spacing=0)))
        column(self._pages, on=self)

    def _on_chosen(self, command: Callable[[Workspace, str], None]) -> Callable[[], None]:
        return lambda: command(self.workspace, on_view(self.workspace.state))

    def _entries(self) -> list[QListWidgetItem]:
        return [self.others.item(place) for place in range(self.others.count())]

    def _list_others(self, names: dict[str, str], shown: list[str]) -> None:
        self._others_field.setVisible(bool(names))
        with QSignalBlocker(self.others):
            if [(entry.data(_KEY), entry.text()) for entry in self._entries()] != list(names.items()):
                self.others.clear()
                for key, name in names.items():
                    entry = QListWidgetItem(name, self.others)
                    entry.setData(_KEY, key)
                    entry.setToolTip(as_tooltip(name))
            for entry in self._entries():
                is_shown = entry.data(_KEY) in shown
                entry.setCheckState(Qt.CheckState.Checked if is_shown else Qt.CheckState.Unchecked)
                flags = entry.flags() | Qt.ItemFlag.ItemIsEnabled
                entry.setFlags(flags if is_shown or len(shown) < MOST_COMPARED else flags ^ Qt.ItemFlag.ItemIsEnabled)

    def _tick(self) -> None:
        ticked = [entry.data(_KEY) for entry in self._entries() if entry.checkState() == Qt.CheckState.Checked]
        self.workspace.project.amend(showing(self.workspace.state, on_view(self.workspace.state), *ticked))

    def _rename(self) -> None:
        """A name that is empty or taken gives way to the one that the result then has."""
        if self.name.isModified():
            self._named = None
            keeping.rename(self.workspace, self.chosen.key, self.name.text().strip())
            self.refresh()
