"""Takes a network back to the data: fills gaps, adds predictions and finds surprising rows."""

from collections.abc import Callable
from functools import partial
from typing import Any

from workbench.analyses.impute.apply_network import IMPUTE, Imputed, ImputeSettings
from workbench.models.networks.document import NetworkDocument
from workbench.models.tables.dataset import Dataset
from workbench.projects.pages import APPLY_TO_DATA, LEARN_STRUCTURE
from workbench.ui.panels.impute.validate_page import ValidatePage
from workbench.ui.widgets.analysis_panel import AnalysisPanel
from workbench.ui.widgets.controls import button
from workbench.ui.widgets.flow import Flow
from workbench.ui.widgets.matching_page import MatchingPage
from workbench.ui.widgets.node_list import NodeList
from workbench.ui.widgets.panel import empty_state
from workbench.ui.workspace import Workspace

_PURPOSE = (
    "Choose a network and a table, then Run. Each missing cell gets its most probable label or its mean number, and "
    "the rows that the network finds most surprising are listed."
)


class ImputePanel(AnalysisPanel):
    def __init__(self, workspace: Workspace) -> None:
        pages = {"Fill and predict": ImputePage(workspace), "Test on data": ValidatePage(workspace)}
        super().__init__(workspace, "impute", "Apply to data", pages)


class ImputePage(MatchingPage[Imputed]):
    def __init__(self, workspace: Workspace) -> None:
        self._open_table = button("Open a table…", lambda: workspace.open_requested.emit("data"))
        self._open_network = button("Open a network…", lambda: workspace.open_requested.emit("network"))
        self._learn = button(
            "Learn a network",
            partial(workspace.hand_over, LEARN_STRUCTURE),
            tip="Finds one from your table, under Structure.",
        )
        ways_in = self._open_table, self._learn, self._open_network
        placeholder = empty_state(workspace, "Apply a network to a table", _PURPOSE, "impute", *ways_in)
        super().__init__(workspace, APPLY_TO_DATA.key, "Apply a network to data", IMPUTE, placeholder=placeholder)
        self.match = self.offer_matching()
        self.nodes = NodeList(ImputeSettings.options()["posteriors"], lambda names: self.edit(posteriors=names))
        self.form.add_field("posteriors", self.nodes.widget)
        tip = "Adds a copy of the table, with its gaps filled and the new columns."
        add_table = button("Add the result as a dataset", partial(self._add, lambda made: made.table), "primary", tip)
        tip = "Adds a copy of the table with its oddest rows first."
        add_ranked = button("Add the rows ranked by surprise", partial(self._add, lambda made: made.ranked), tip=tip)
        self._adding = Flow(add_table, add_ranked)
        self.view.extras.addWidget(self._adding)

    def options(self) -> dict[str, Any]:
        options, document = (
            super().options(),
            self.workspace.state.of_kind(NetworkDocument).get(self.item_id("network")),
        )
        nodes = document.network.index if document else ()
        return {**options, "posteriors": tuple(name for name in options["posteriors"] if name in nodes)}

    def refresh(self) -> None:
        super().refresh()
        document, table = self.items().values()
        self.nodes.show(document.network.nodes if document else (), self.options()["posteriors"])
        self._open_table.setVisible(table is None)
        self._open_network.setVisible(document is None)
        self._learn.setVisible(document is None and table is not None)
        self._adding.setVisible(self.result is not None)
        self._adding.setEnabled(self.is_current())
        self.view.put_tables_first(self.result is not None and bool(self.result.settings.get("posteriors")))

    def _add(self, output: Callable[[Imputed], Dataset]) -> None:
        assert self.outputs is not None
        self.workspace.add_item("Add dataset", output(self.outputs))
