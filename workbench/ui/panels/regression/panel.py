"""Fits a censored regression, checks its residuals and predicts from it, and sums up a column by group."""

from workbench.ui.panels.regression.fit_page import FitPage, PoolPage
from workbench.ui.panels.regression.gaps_page import GapsPage
from workbench.ui.panels.regression.model_pages import PredictPage, ResidualsPage
from workbench.ui.panels.regression.summary_page import SummaryPage
from workbench.ui.widgets.analysis_panel import AnalysisPanel
from workbench.ui.workspace import Workspace


class RegressionPanel(AnalysisPanel):
    def __init__(self, workspace: Workspace) -> None:
        fit = FitPage(workspace)
        pages = {
            "Fit": fit,
            "Residuals": ResidualsPage(fit),
            "Predict": PredictPage(fit),
            "Summarise": SummaryPage(workspace),
            "Gaps": GapsPage(fit),
            "Pool": PoolPage(workspace),
        }
        super().__init__(workspace, "regression", "Regression", pages)
