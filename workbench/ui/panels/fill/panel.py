"""Fills a table's gaps as soon as it is shown, and says how good the guesses are."""

from PySide6.QtWidgets import QSizePolicy

from workbench.analyses.fill.fill import FILL, Filled
from workbench.formats.tables import TABLES
from workbench.projects.pages import FILL_THE_GAPS
from workbench.ui.widgets.analysis_page import AnalysisPage
from workbench.ui.widgets.analysis_panel import AnalysisPanel
from workbench.ui.widgets.controls import boxed, button, row
from workbench.ui.widgets.file_dialogs import export_model
from workbench.ui.widgets.panel import empty_state
from workbench.ui.workspace import Workspace

_PURPOSE = (
    "Each empty cell of a table gets a number or a label, guessed from the rest of its row. There is no model to "
    "build, and the guesses are tried on known cells first."
)


class FillPanel(AnalysisPanel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "fill", "Fill the gaps", {"Fill the gaps": FillPage(workspace)})


class FillPage(AnalysisPage[Filled]):
    def __init__(self, workspace: Workspace) -> None:
        self._open = button("Open a table…", lambda: workspace.open_requested.emit("data"), "primary")
        placeholder = empty_state(workspace, "Fill the gaps in a table", _PURPOSE, "fill", self._open)
        super().__init__(workspace, FILL_THE_GAPS.key, "Fill the gaps", FILL, live=True, placeholder=placeholder)
        tip = "Adds a copy of the table with its filled cells marked. The original stays as it is."
        add = button("Add the filled table", self._add, "primary", tip)
        self._ways_on = boxed(row(add, button("Export it…", self._export), None))
        self._ways_on.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.view.extras.addWidget(self._ways_on)

    def refresh(self) -> None:
        super().refresh()
        self._open.setVisible(self.item_for("table") is None)
        self._ways_on.setVisible(self.result is not None and bool(self.result.values["cells_filled"]))
        self._ways_on.setEnabled(self.is_current())

    def _add(self) -> None:
        assert self.outputs is not None
        # The page would otherwise turn to the newest table, which is the one being added.
        self.workspace.project.amend(self._with_choices_pinned(self.workspace.state))
        self.workspace.add_item("Add the filled table", self.outputs.table)

    def _export(self) -> None:
        assert self.outputs is not None
        export_model(self, self.workspace, TABLES, self.outputs.table, self.outputs.table.name)
