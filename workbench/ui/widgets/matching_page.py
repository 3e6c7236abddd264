"""A page that takes a network to a table, and lets the user say which column and value is which."""

from typing import Any

from PySide6.QtWidgets import QPushButton

from workbench.models.networks.document import NetworkDocument
from workbench.models.result import Made
from workbench.models.tables.dataset import Dataset
from workbench.projects.fits import fit_key
from workbench.ui.widgets.column_matcher import ColumnMatcher, choices_that_apply
from workbench.ui.widgets.controls import button, column
from workbench.ui.widgets.dialog import Dialog
from workbench.ui.widgets.learning_page import LearningPage


class MatchingPage(LearningPage[Made]):
    """It has the inputs `network` and `table`, and its settings have `columns` and `values`."""

    def offer_matching(self) -> QPushButton:
        tip = "Chooses which column feeds each node, and which state an odd value stands for."
        made = button("Match columns…", lambda: _MatchDialog(self).open(), tip=tip)
        self.controls.insertWidget(2, made)
        self.refreshed.connect(lambda: made.setEnabled(all(map(self.item_id, ("network", "table")))))
        return made

    def options(self) -> dict[str, Any]:
        """Less the choices that belonged to another network or table. Columns start as they were matched for a fit."""
        options, state = super().options(), self.workspace.state
        network_id, table_id = map(self.item_id, ("network", "table"))
        if not (network_id and table_id):
            return options
        network, table = state.of_kind(NetworkDocument)[network_id].network, state.of_kind(Dataset)[table_id]
        fit = state.page(fit_key(network_id)).options
        matching = {name: {**fit.get(name, {}), **options[name]} for name in ("columns", "values")}
        return {**options, **choices_that_apply(network, table, matching)}


class _MatchDialog(Dialog):
    def __init__(self, page: MatchingPage) -> None:
        super().__init__(page, "Match columns to nodes", "Apply")
        self._page, items = page, page.items()
        self.matcher = ColumnMatcher(page.workspace.jobs, items["network"].network)
        self.matcher.ready.connect(self.confirm.setEnabled)
        self.matcher.failed.connect(self.show_problem)
        self.finished.connect(self.matcher.stop)
        self.fill(column(self.matcher))
        self.resize(620, 520)
        self.matcher.take(items["table"], page.options())

    def commit(self) -> None:
        self._page.edit(**self.matcher.choices())
