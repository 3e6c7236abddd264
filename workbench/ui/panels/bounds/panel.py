"""Four questions about how far an error rate can be trusted."""

from collections.abc import Mapping
from typing import Any

from workbench.analyses.bounds.choice import CHOICE
from workbench.analyses.bounds.choice_settings import MEASURES
from workbench.analyses.bounds.held_out import HELD_OUT
from workbench.analyses.bounds.planning import PLAN
from workbench.analyses.bounds.predictions import likely_columns
from workbench.analyses.bounds.unseen import UNSEEN
from workbench.models.tables.dataset import Dataset
from workbench.ui.panels.bounds.proper_test import proper_test_offer
from workbench.ui.widgets.analysis_page import AnalysisPage
from workbench.ui.widgets.analysis_panel import AnalysisPanel
from workbench.ui.widgets.editable_table import WIDE_SIDEBAR, EditableTable
from workbench.ui.widgets.suggesting_page import SuggestingPage
from workbench.ui.workspace import Workspace


class _TestSetPage(SuggestingPage):
    deciding = ("truth", "prediction")

    def suggest(self, table: Dataset, options: Mapping[str, Any]) -> Mapping[str, Any]:
        return likely_columns(table)


class _PlanPage(AnalysisPage):
    """Until they are changed here, the expected error, confidence and models are those of the user's test set."""

    def __init__(self, workspace: Workspace, test: AnalysisPage) -> None:
        self._test = test
        super().__init__(workspace, PLAN.name, "Plan a sample", PLAN, live=True)

    def options(self) -> dict[str, Any]:
        return {**super().options(), **{k: v for k, v in self._carried().items() if k not in self.saved.options}}

    def edit(self, **options: Any) -> None:
        shown = self.options()
        super().edit(**{name: value for name, value in options.items() if value != shown[name]})

    def _carried(self) -> dict[str, Any]:
        """The counts that the tab starts with are made up, so they are not carried over."""
        test = self._test.result
        if test is None or not self._test.saved.options or not test.values.get("trials"):
            return {}
        error = float(f"{test.values['errors'] / test.values['trials']:.3g}")
        alike = {name: test.settings[name] for name in ("confidence", "models", "delta")}
        # No errors in a test do not show that there are none to expect.
        return {**alike, "expected": error or None}


class BoundsPanel(AnalysisPanel):
    def __init__(self, workspace: Workspace) -> None:
        self.held_out = _TestSetPage(workspace, HELD_OUT.name, "Test set", HELD_OUT, live=True)
        self.unseen = AnalysisPage(workspace, UNSEEN.name, "Unseen cases", UNSEEN, live=True)
        self.choice = AnalysisPage(workspace, CHOICE.name, "Choose a model", CHOICE, live=True)
        self.plan = _PlanPage(workspace, self.held_out)
        pages = (self.held_out, self.unseen, self.choice, self.plan)
        super().__init__(workspace, "bounds", "Bounds", {page.title: page for page in pages})

        self.unseen.form.keep_apart("columns", ("target",))
        for name in ("columns", "predictions"):
            self.choice.form.keep_apart(name, ("truth",))
        self.classes = EditableTable("Classes", "class")
        self.classes.edited.connect(lambda step, _, rows: self.choice.change(step, {"classes": rows}))
        self.choice.form.add_field("classes", self.classes)
        self.choice.sidebar.setFixedWidth(WIDE_SIDEBAR)
        self.choice.refreshed.connect(self._show_classes)
        for scoring in (self.held_out, self.choice):
            scoring.view.extras.addWidget(proper_test_offer(scoring))

    def _show_classes(self) -> None:
        options = self.choice.options()
        self.classes.show_cells(("Class", "Errors", MEASURES[options["measure"]], "Prior"), options["classes"])
