"""Says why the network believes what it does."""

from PySide6.QtWidgets import QWidget

from workbench.analyses.analysis import AnyAnalysis
from workbench.analyses.explain.arcs import ARCS
from workbench.analyses.explain.drivers import DRIVERS
from workbench.analyses.explain.findings import FINDINGS
from workbench.analyses.explain.joint import JOINT
from workbench.analyses.explain.most_probable import MOST_PROBABLE
from workbench.analyses.explain.next_observation import NEXT_OBSERVATION
from workbench.analyses.explain.scenarios import SCENARIOS
from workbench.analyses.explain.tornado import TORNADO
from workbench.ui.panels.explain.diagnose_page import DiagnosePage
from workbench.ui.panels.explain.page import ExplainPage
from workbench.ui.widgets.analysis_panel import AnalysisPanel
from workbench.ui.widgets.controls import button
from workbench.ui.widgets.panel import empty_state
from workbench.ui.workspace import Workspace

_PAGES: dict[str, AnyAnalysis] = {
    "Findings": FINDINGS, "Drivers": DRIVERS, "Most probable": MOST_PROBABLE, "What next": NEXT_OBSERVATION,
    "Sensitivity": TORNADO, "Joint table": JOINT, "Arcs": ARCS, "Scenarios": SCENARIOS,
}  # fmt: skip
_PURPOSE = "See which findings moved a belief, what to observe next, and which probabilities the answer hangs on."


class ExplainPanel(AnalysisPanel):
    def __init__(self, workspace: Workspace) -> None:
        def placeholder() -> QWidget:
            opening = button("Open a network…", lambda: workspace.open_requested.emit("network"))
            drawing = button("Draw one", lambda: workspace.panel_requested.emit("network"))
            return empty_state(workspace, "Explain a network's answer", _PURPOSE, "explain", opening, drawing)

        pages = {caption: ExplainPage(workspace, analysis, placeholder()) for caption, analysis in _PAGES.items()}
        pages["Diagnose"] = DiagnosePage(workspace, placeholder())
        super().__init__(workspace, "explain", "Explain", pages)
