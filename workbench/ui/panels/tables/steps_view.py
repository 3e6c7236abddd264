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
    def __init__(self, workspace: Workspace, reload: Callable[[bool, Callable[[], object]], None]) -> None:
        """`reload` is told whether to show the preview, and what to do afterwards."""
        super().__init__()
        self._workspace, self._key, self._table = workspace, "", Dataset("", ())
        self.list, self.report = QListWidget(), label(role="caption", wrap=True)
        self.list.setWordWrap(True)
        self.list.setAccessibleName("Steps")
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.activated.connect(self._edit)
        self.list.currentRowChanged.connect(self._show_choice)
        self._reload = reload
        self.reload = action(
            self, "Reload the file and replay the steps", lambda: reload(False, lambda: None), "F5", "refresh"
        )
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
        for number, step in enumerate(recipe.all_steps, 1):
            QListWidgetItem(f"{number}. {summary(step)}", self.list).setToolTip(as_tooltip(step.report))
        self.list.setCurrentRow(len(recipe.all_steps))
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
        if self.list.currentRow() < 1 or (index := self._step_at_hand(self.delete_selection)) is None:
            return
        tables = {self._key: self._table}
        if recipe_of(self._table).steps[index].kind != "split":
            tables |= sharing_step(self._workspace.state.of_kind(Dataset), self._table, index)

        def work(progress: Progress) -> dict[str, Dataset]:
            return {key: with_step_replaced(table, index, None, progress) for key, table in tables.items()}

        change_tables(self._workspace, "Remove step", tables, work)

    def _edit(self) -> None:
        key, table, recipe = self._key, self._table, recipe_of(self._table)
        if not self.edit.isEnabled():
            return
        if self.list.currentRow() < 1:
            self._reload(True, lambda: None)
            return
        if (index := self._step_at_hand(self._edit)) is None:
            return
        earlier = replace(recipe, steps=recipe.steps[:index])

        def show(before: Dataset) -> None:
            self._open(StepPlace(key, table, before, index), recipe.steps[index])

        self._workspace.jobs.start(
            Job("data/edit", "Going back", lambda progress: replay(table.name, earlier, progress), show)
        )

    def _step_at_hand(self, again: Callable[[], None]) -> int | None:
        """The chosen step's place in the recipe. For a withheld one, the file is read and `again` is called."""
        key = self._key
        place = self.list.currentRow()
        withheld = recipe_of(self._table).withheld
        index = place - 1 - (len(withheld.steps) if withheld else 0)

        def resume() -> None:
            if self._key == key and isinstance(table := self._workspace.state.items.get(key), Dataset):
                self.show_dataset(key, table)
                self.list.setCurrentRow(place)
                again()

        if index < 0:
            self._reload(False, resume)
        return None if index < 0 else index

    def _open(self, place: StepPlace, step: Step) -> None:
        _DIALOGS.get(step.kind, StepDialog)(self, self._workspace, place, step).open()

    def _show_choice(self, place: int) -> None:
        recipe = recipe_of(self._table)
        is_step = 0 < place <= len(recipe.all_steps)
        self.remove.setEnabled(is_step)
        self.edit.setEnabled(recipe.all_steps[place - 1].kind in OPERATIONS if is_step else recipe.path is not None)
        self.edit.setText("Edit step" if is_step else "Import options")
        self.edit.setToolTip(self.edit.text())
        self.report.setText(recipe.all_steps[place - 1].report if is_step else "")
        self.report.setVisible(bool(self.report.text()))
