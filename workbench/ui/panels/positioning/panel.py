"""Locating scans from a survey, planning on the fitted site, and planning a network in the simulator."""

from functools import partial
from pathlib import Path

from workbench.formats.positioning.sites import SITES
from workbench.ui.jobs import Job
from workbench.ui.panels.positioning.locate_page import LocatePage
from workbench.ui.panels.positioning.plan_page import PlanPage
from workbench.ui.panels.positioning.simulator_page import SimulatorPage
from workbench.ui.widgets.analysis_panel import AnalysisPanel
from workbench.ui.workspace import Workspace


class PositioningPanel(AnalysisPanel):
    def __init__(self, workspace: Workspace) -> None:
        self.locate = LocatePage(workspace)
        self.plan = PlanPage(workspace)
        self.simulator = SimulatorPage(workspace)
        pages = {"Locate": self.locate, "Plan": self.plan, "Simulator": self.simulator}
        super().__init__(workspace, "positioning", "Positioning", pages)

    def open_file(self, path: Path) -> None:
        add = partial(self.workspace.add_item, f"Open {path.name}", opened_from=path)
        self.workspace.jobs.start(Job(f"open/{path}", f"Opening {path.name}", partial(SITES.read, path), add))

    def refresh(self) -> None:
        """A site that was just opened, or clicked in the navigator, becomes the input."""
        if not (asked := self.asked_item):
            super().refresh()
            return
        page = self.plan if self.page is self.plan else self.locate
        items = {"site": asked}
        if page is self.locate:
            items = {name: chosen for name in page.sources if (chosen := page.item_id(name))} | items
        self.workspace.project.amend(self.workspace.state.handed_over(self.id_of(page), items))
