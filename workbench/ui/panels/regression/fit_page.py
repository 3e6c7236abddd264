"""The pages on which a regression is set up and fitted: to one table, or to a stack of imputations."""

from collections.abc import Mapping
from typing import Any

from PySide6.QtWidgets import QWidget

from workbench.analyses.analysis import Analysis
from workbench.analyses.regression.clues import likely_response
from workbench.analyses.regression.fit import REGRESS
from workbench.analyses.regression.fitting import Regressed, passing_result
from workbench.analyses.regression.pool import POOL
from workbench.models.result import Result
from workbench.models.tables.dataset import Dataset
from workbench.ui.panels.regression.readings_page import ReadingsPage
from workbench.ui.panels.regression.terms_editor import TermsEditor, terms_that_apply
from workbench.ui.widgets.controls import button
from workbench.ui.widgets.moving_fit import MovingFit
from workbench.ui.widgets.panel import empty_state
from workbench.ui.workspace import Workspace

_PLOT_HEIGHT = 330
_PURPOSE = (
    "Rounded readings, those beyond a limit, and lifetimes that have not ended bias an ordinary regression. Open a "
    "table, choose its response and predictors, and press Run."
)
_POOL_PURPOSE = (
    "For a table of several imputations, from Fill the gaps or another program: fits each, and pools the fits. Choose "
    "its response and press Run. A table that still has its gaps can go straight to the Fit tab."
)


class TermsPage(ReadingsPage[Regressed]):
    """A page with a response, predictors, and their shapes and interactions."""

    def __init__(
        self,
        workspace: Workspace,
        key: str,
        analysis: Analysis[Any, Any, Regressed],
        placeholder: QWidget,
        monitored: bool,
    ) -> None:
        super().__init__(workspace, key, analysis.title, analysis, monitored=monitored, placeholder=placeholder)
        self.terms = TermsEditor(lambda **options: self.change("Change terms", options))
        self.form.keep_apart("predictors", (*self.deciding, "event"))
        self.form.insert_below("predictors", self.terms)
        self.view.least_plot_height = _PLOT_HEIGHT
        self._advised: Result | None = None

    def suggest(self, table: Dataset, options: Mapping[str, Any]) -> Mapping[str, Any]:
        return likely_response(table)

    def options(self) -> dict[str, Any]:
        options = super().options()
        response = {"interval": ("lower", "upper"), "event": ("response", "event")}.get(
            options["given_as"], ("response",)
        )
        options["predictors"] = tuple(name for name in options["predictors"] if name not in map(options.get, response))
        return {**options, **terms_that_apply(options, self._predictors(options))}

    def refresh(self) -> None:
        super().refresh()
        options = self.options()
        self.terms.show_terms(self._predictors(options), options)
        shown = self.view.result
        made = None if shown is None or shown is self._advised else shown.outputs_as(Regressed)
        if shown is not None and made is not None and made.suggests_swap:
            self.view.warnings.say("\n".join(shown.warnings), "warning", {"Swap them": self._swap})
        self._advised = shown

    def _predictors(self, options: dict[str, Any]) -> dict[str, str]:
        """The kind of each ticked column of the present table."""
        columns = getattr(self.item_for("table"), "columns", ())
        return {column.name: column.kind for column in columns if column.name in options["predictors"]}

    def _swap(self) -> None:
        fitted = self.result.settings if self.result else self.options()
        self.change("Swap the ends", {"lower": fitted["upper"], "upper": fitted["lower"]})
        self.run()


class FitPage(TermsPage):
    def __init__(self, workspace: Workspace) -> None:
        open_table = button("Open a table…", lambda: workspace.open_requested.emit("data"))
        placeholder = empty_state(workspace, "Fit a line to incomplete readings", _PURPOSE, "regression", open_table)
        super().__init__(workspace, "regression", REGRESS, placeholder, monitored=True)
        MovingFit(self, lambda inputs, settings: passing_result)


class PoolPage(TermsPage):
    def __init__(self, workspace: Workspace) -> None:
        open_table = button("Open a table…", lambda: workspace.open_requested.emit("data"))
        placeholder = empty_state(workspace, "Pool a fit over imputations", _POOL_PURPOSE, "regression", open_table)
        super().__init__(workspace, "pool", POOL, placeholder, monitored=False)
