"""The drawer of columns beside the canvas."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from workbench.analyses.tables.identifiers import is_identifier
from workbench.models.tables.dataset import Dataset
from workbench.ui.widgets.column_list import ColumnList
from workbench.ui.widgets.controls import Choice, button, column, label, set_role
from workbench.ui.workspace import Workspace


def name_when_drawn_from(table: Dataset) -> str:
    return f"{table.name} network"


class ColumnDrawer(QWidget):
    add_requested = Signal(str, list)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.dataset, self.columns = Choice("Dataset"), ColumnList()
        self.dataset.activated.connect(
            lambda: workspace.project.amend(workspace.state.with_view("data", self.dataset.key))
        )
        self.columns.activated.connect(lambda: self.add_requested.emit(self.dataset.key, self.columns.selected_names()))
        self.add_all = button(
            "Add all", self._add_all, tip="Adds a node for every column that has none, but for identifiers."
        )
        column(
            label("Drag columns to the canvas", "caption"),
            self.dataset,
            self.columns,
            self.add_all,
            margins=10,
            on=self,
        )
        self.setFixedWidth(196)
        set_role(self, "sidebar")

    def refresh(self, nodes: Sequence[str]) -> None:
        state = self._workspace.state
        if shown := state.shown("data", Dataset):
            self.dataset.set_choices({key: table.name for key, table in state.of_kind(Dataset).items()})
            self.dataset.choose(shown[0])
            self.columns.show_dataset(*shown, used=set(nodes))

    def _add_all(self) -> None:
        table = self._workspace.state.of_kind(Dataset)[self.dataset.key]
        subject = table.roles.column_of("subject")
        names = [each.name for each in table.columns if each.name != subject and not is_identifier(each)]
        self.add_requested.emit(self.dataset.key, names)
