"""The list of a table's steps, and the commands that add, edit and remove them."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from workbench.analyses.tables.preparation.replay import OPERATIONS, recipe_of, replay, summary
from workbench.analyses.tables.preparation.revising import sharing_step, with_step_replaced
from workbench.engine.progress import Progress
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset, Step
from workbench.ui.jobs import Job
from workbench.ui.panels.tables.cuts_dialog import CutsDialog
from workbench.ui.panels.tables.filter_dialog import FilterDialog
from workbench.ui.panels.tables.formula_dialog import FormulaDialog
from workbench.ui.panels.tables.states_dialog import StatesDialog
from workbench.ui.panels.tables.step_dialog import StepDialog, StepPlace
from workbench.ui.widgets.controls import action, as_tooltip, column, label, row, tool_button
from workbench.ui.widgets.table_changes import change_tables
from workbench.ui.workspace import Workspace
from workbench.wording import unused_name

_DIALOGS = {"compute": FormulaDialog, "filter": FilterDialog, "discretise": CutsDialog, "states": StatesDialog}


class StepsView(QWidget):
    def __init__(self, workspace: Workspace, reload: Callable[[bool], None]) -> None:
        super().__init__()
        self._workspace, self._key, self._table = workspace, "", Dataset("", ())
        self.list, self.report = QListWidget(), label(role="caption", wrap=True)
        self.list.setWordWrap(True)
        self.list.setAccessibleName("Steps")
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.activated.connect(self._edit)
        self.list.currentRowChanged.connect(self._show_choice)
        self._reload = reload
        self.reload = action(self, "Reload the file and replay the steps", lambda: reload(False), "F5", "refresh")
        self.reload.setShortcutContext(Qt.ShortcutContext.WindowShortcut)
        self.edit = action(self, "Edit step", self._edit, "F2", "pencil-outline")
        self.remove = action(self, "Remove step", self.delete_selection, "", "close")
        tools = row(
            label("Steps", "caption"), None, *map(tool_button, (self.reload, self.edit, self.remove)), spacing=0
        )
        column(tools, self.list, self.report, spacing=4, on=self)

    def show_dataset(self, key: str, table: Dataset) -> None:
        self._key, self._table, recipe = key, table, recipe_of(table)
        self.list.clear()
        source = QListWidgetItem(f"Open {Path(recipe.path).name}" if recipe.path else "The table as it came", self.list)
        source.setToolTip(as_tooltip(recipe.path or ""))
        for number, step in enumerate(recipe.steps, 1):
            QListWidgetItem(f"{number}. {summary(step)}", self.list).setToolTip(as_tooltip(step.report))
        self.list.setCurrentRow(len(recipe.steps))
        self.reload.setEnabled(recipe.path is not None)

    def add(self, kind: str, chosen: list[Column]) -> None:
        """Opens the step's dialog, filled in with the chosen columns where they suit it."""
        declared = OPERATIONS[kind].options()
        presets: dict[str, dict[str, Any]] = {
            "compute": {"name": unused_name("New column", self._table.names)},
            "split": {"steady": True},
        }
        options = presets.get(kind, {})
        if kind == "missing-state":
            chosen = [part for part in chosen if part.missing]
        for name in ("column", "columns"):
            if name in declared:
                kinds = declared[name].shown.columns
                suitable = [part.name for part in chosen if not kinds or part.kind in kinds]
                others = (part.name for part in self._table.columns if not kinds or part.kind in kinds)
                options[name] = suitable if name == "columns" else next(iter(suitable), None) or next(others, None)
        self._open(StepPlace(self._key, self._table, self._table), Step(kind, options))

    def delete_selection(self) -> None:
        if (index := self.list.currentRow() - 1) < 0:
            return
        tables = {self._key: self._table}
        if recipe_of(self._table).steps[index].kind != "split":
            tables |= sharing_step(self._workspace.state.of_kind(Dataset), self._table, index)

        def work(progress: Progress) -> dict[str, Dataset]:
            return {key: with_step_replaced(table, index, None, progress) for key, table in tables.items()}

        change_tables(self._workspace, "Remove step", tables, work)

    def _edit(self) -> None:
        key, table, recipe, index = self._key, self._table, recipe_of(self._table), self.list.currentRow() - 1
        if not self.edit.isEnabled():
            return
        if index < 0:
            self._reload(True)
            return
        earlier = replace(recipe, steps=recipe.steps[:index])

        def show(before: Dataset) -> None:
            self._open(StepPlace(key, table, before, index), recipe.steps[index])

        self._workspace.jobs.start(
            Job("data/edit", "Going back", lambda progress: replay(table.name, earlier, progress), show)
        )

    def _open(self, place: StepPlace, step: Step) -> None:
        _DIALOGS.get(step.kind, StepDialog)(self, self._workspace, place, step).open()

    def _show_choice(self, place: int) -> None:
        recipe = recipe_of(self._table)
        is_step = 0 < place <= len(recipe.steps)
        self.remove.setEnabled(is_step)
        self.edit.setEnabled(recipe.steps[place - 1].kind in OPERATIONS if is_step else recipe.path is not None)
        self.edit.setText("Edit step" if is_step else "Import options")
        self.edit.setToolTip(self.edit.text())
        self.report.setText(recipe.steps[place - 1].report if is_step else "")
        self.report.setVisible(bool(self.report.text()))
