"""The page on which a regression is set up and fitted."""

import time
from collections.abc import Mapping
from typing import Any

from workbench.analyses.regression.clues import likely_response
from workbench.analyses.regression.fit import REGRESS, RegressionInputs, passing_result
from workbench.engine.regression.censored import Estimate
from workbench.models.result import Result
from workbench.models.tables.dataset import Dataset
from workbench.ui.panels.regression.terms_editor import TermsEditor, terms_that_apply
from workbench.ui.widgets.analysis_page import Source
from workbench.ui.widgets.controls import button
from workbench.ui.widgets.panel import empty_state
from workbench.ui.widgets.suggesting_page import SuggestingPage
from workbench.ui.workspace import Workspace

_BLINK_SECONDS = 0.7
_PLOT_HEIGHT = 330
_PURPOSE = (
    "Rounded readings, and those known only to lie beyond a limit, bias an ordinary regression. Open a table, choose "
    "its response and predictors, and press Run."
)


class FitPage(SuggestingPage):
    deciding = ("response", "lower", "upper")

    def __init__(self, workspace: Workspace) -> None:
        open_table = button("Open a table…", lambda: workspace.open_requested.emit("data"))
        placeholder = empty_state(workspace, "Fit a line to incomplete readings", _PURPOSE, "regression", open_table)
        super().__init__(
            workspace, "regression", "Regression", REGRESS, [Source("table", "Table")], RegressionInputs,
            monitored=True, placeholder=placeholder,
        )  # fmt: skip
        self.terms = TermsEditor(lambda **options: self.change("Change terms", options))
        self.form.keep_apart("predictors", self.deciding)
        self.form.insert_below("predictors", self.terms)
        self.view.least_plot_height = _PLOT_HEIGHT
        self._advised: Result | None = None
        workspace.previewed.connect(self._show_iteration)

    def suggest(self, table: Dataset) -> Mapping[str, Any]:
        return likely_response(table)

    def options(self) -> dict[str, Any]:
        options = super().options()
        response = ("lower", "upper") if options["given_as"] == "interval" else ("response",)
        options["predictors"] = tuple(name for name in options["predictors"] if name not in map(options.get, response))
        return {**options, **terms_that_apply(options, self._predictors(options))}

    def refresh(self) -> None:
        super().refresh()
        options = self.options()
        self.terms.show_terms(self._predictors(options), options)
        shown = self.view.result
        if shown is not self._advised and shown is not None:
            offers = {
                "suggests_swap": ("Swap them", self._swap),
                "suggests_groups": ("Group them", self._group_repeats),
            }
            if ways_out := dict(offer for key, offer in offers.items() if shown.outputs.get(key)):
                self.view.warnings.say("\n".join(shown.warnings), "warning", ways_out)
        self._advised = shown

    def _predictors(self, options: dict[str, Any]) -> dict[str, str]:
        """The kind of each ticked column of the present table."""
        columns = getattr(self.item_for("table"), "columns", ())
        return {column.name: column.kind for column in columns if column.name in options["predictors"]}

    def _swap(self) -> None:
        fitted = self.result.settings if self.result else self.options()
        self.change("Swap the ends", {"lower": fitted["upper"], "upper": fitted["lower"]})
        self.run()

    def _group_repeats(self) -> None:
        self.change("Group rows", {"group": None, "group_repeats": True})
        self.run()

    def _show_iteration(self, key: str, estimate: Estimate | None) -> None:
        if key != self.key:
            return
        if estimate is not None and not self._over_in_a_blink():
            self.preview(passing_result(estimate))
        elif self.previewed is not None:
            self.preview(None)

    def _over_in_a_blink(self) -> bool:
        """Drawing the iterations of a quick fit at full speed would only flicker, and hold the fit up."""
        job = self.workspace.jobs.running.get(self.key)
        if job is None or job.progress.watched or job.progress.paused:
            return False
        return time.monotonic() - job.began < _BLINK_SECONDS
