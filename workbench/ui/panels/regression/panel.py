"""Fits a censored regression, checks its residuals and predicts from it, and sums up a column by group."""

from workbench.projects.questions import PREDICT, Question
from workbench.ui.panels.regression.fit_page import FitPage, PoolPage
from workbench.ui.panels.regression.gaps_page import GapsPage
from workbench.ui.panels.regression.model_pages import PredictPage, ResidualsPage
from workbench.ui.panels.regression.summary_page import SummaryPage
from workbench.ui.widgets.analysis_panel import AnalysisPanel
from workbench.ui.workspace import Workspace


class RegressionPanel(AnalysisPanel):
    def __init__(self, workspace: Workspace) -> None:
        fit = self._fit = FitPage(workspace)
        self._predict, self._goes_on_to_predict = PredictPage(fit), False
        pages = {
            "Fit": fit,
            "Residuals": ResidualsPage(fit),
            "Predict": self._predict,
            "Summarise": SummaryPage(workspace),
            "Gaps": GapsPage(fit),
            "Pool": PoolPage(workspace),
        }
        super().__init__(workspace, "regression", "Regression", pages)
        fit.refreshed.connect(self._predict_once_fitted)

    def answer(self, question: Question) -> None:
        super().answer(question)
        self._goes_on_to_predict = question.caption == PREDICT

    def _predict_once_fitted(self) -> None:
        """A fit that fails, or has a question of its own, stays on view."""
        if self._goes_on_to_predict and not self._fit.is_running:
            self._goes_on_to_predict = False
            if self._fit.is_current():
                self.workspace.project.amend(self.workspace.state.handed_over(self.id_of(self._predict)))
