"""The pages that work from the last fit: its residuals and its predictions."""

from typing import Any

from workbench.analyses.analysis import Analysis
from workbench.analyses.regression.predict import PREDICT, Predicted
from workbench.analyses.regression.residuals import CHECK_RESIDUALS
from workbench.models.regression.model import RegressionModel
from workbench.models.result import Made
from workbench.projects.pages import PageId
from workbench.ui.panels.regression.case_editor import CaseEditor, case_that_applies
from workbench.ui.panels.regression.fit_page import FitPage
from workbench.ui.widgets.analysis_page import AnalysisPage
from workbench.ui.widgets.controls import button
from workbench.ui.widgets.panel import empty_state


class _ModelPage(AnalysisPage[Made]):
    def __init__(self, fit: FitPage, title: str, analysis: Analysis[Any, Any, Made]) -> None:
        self._fit = fit
        purpose = "Choose a response and its predictors on the Fit tab, and press Run."
        go_back = button("Go to Fit", self._go_to_fit, "primary")
        placeholder = empty_state(fit.workspace, "No fit yet", purpose, "regression", go_back)
        super().__init__(
            fit.workspace, f"regression {title.lower()}", title, analysis, live=True, placeholder=placeholder
        )

    def items(self) -> dict[str, Any]:
        return {**super().items(), "model": self.model}

    def inputs(self) -> Any:
        if self.model is None:
            raise LookupError("the fit")
        return super().inputs()

    @property
    def model(self) -> RegressionModel | None:
        return None if self._fit.result is None else self._fit.result.outputs.model

    def refresh(self) -> None:
        self.sidebar.setVisible(self.model is not None and bool(self.form.fields))
        if self.model is None:
            self.show_placeholder()
            return
        super().refresh()
        if not self.view.notice.text and not self._fit.is_current():
            self.view.notice.say(
                "The fit behind this is out of date: its table or options have changed.",
                "info",
                {"Fit again": self._fit_again},
            )

    def _go_to_fit(self) -> None:
        self.workspace.hand_over(PageId("regression", self._fit.key))

    def _fit_again(self) -> None:
        self._go_to_fit()
        self._fit.run()


class ResidualsPage(_ModelPage):
    def __init__(self, fit: FitPage) -> None:
        super().__init__(fit, "Residuals", CHECK_RESIDUALS)


class PredictPage(_ModelPage[Predicted]):
    def __init__(self, fit: FitPage) -> None:
        super().__init__(fit, "Predict", PREDICT)
        self.case = CaseEditor(lambda case: self.edit(case=case))
        self.form.add_field("case", self.case)
        self.keep = button("Add to the project", self._keep, tip="Adds a copy of the table with prediction columns.")
        self.controls.addWidget(self.keep)

    def options(self) -> dict[str, Any]:
        options = super().options()
        return {**options, "case": case_that_applies(options["case"], self.model)}

    def refresh(self) -> None:
        super().refresh()
        options = self.options()
        if self.model is not None:
            self.case.show_case(self.model.scene.terms, options["case"])
        self.keep.setVisible(options["subject"] == "table")
        self.keep.setEnabled(self.is_current())

    def _keep(self) -> None:
        assert self.outputs is not None and self.outputs.table is not None
        self.workspace.add_item("Add predictions", self.outputs.table)
