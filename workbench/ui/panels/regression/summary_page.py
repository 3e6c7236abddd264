"""The page that sums up one column by group."""

from collections.abc import Mapping
from typing import Any

from workbench.analyses.regression.clues import likely_response
from workbench.analyses.regression.summaries.summarise import SUMMARISE
from workbench.analyses.tables.identifiers import is_identifier
from workbench.analyses.tables.roles import bookkeeping_columns
from workbench.models.tables.dataset import Dataset
from workbench.ui.panels.regression.readings_page import ReadingsPage
from workbench.ui.widgets.controls import button
from workbench.ui.widgets.panel import empty_state
from workbench.ui.workspace import Workspace

_PLOT_HEIGHT = 300
_PURPOSE = (
    "Medians, means and a test between groups, for lifetimes, results such as <0.5, ordinary numbers and categories. "
    "Open a table and choose a column."
)


class SummaryPage(ReadingsPage):
    def __init__(self, workspace: Workspace) -> None:
        open_table = button("Open a table…", lambda: workspace.open_requested.emit("data"))
        placeholder = empty_state(workspace, "Sum up a column by group", _PURPOSE, "regression", open_table)
        super().__init__(workspace, "summarise", "Summary", SUMMARISE, live=True, placeholder=placeholder)
        self.view.least_plot_height = _PLOT_HEIGHT

    def suggest(self, table: Dataset, options: Mapping[str, Any]) -> Mapping[str, Any]:
        if likely := likely_response(table):
            return likely
        skipped = bookkeeping_columns(table)
        numbers = (column for column in table.columns if column.kind == "number" and column.name not in skipped)
        first = next((column for column in numbers if not is_identifier(column)), None)
        return {} if first is None else {"response": first.name}
