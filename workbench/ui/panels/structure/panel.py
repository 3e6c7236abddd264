"""The Structure panel."""

from PySide6.QtWidgets import QWidget

from workbench.ui.panels.structure.classes_page import ClassesPage
from workbench.ui.panels.structure.review_page import ReviewPage
from workbench.ui.panels.structure.search_page import SearchPage
from workbench.ui.panels.structure.time_page import TimePage
from workbench.ui.widgets.analysis_panel import AnalysisPanel
from workbench.ui.widgets.controls import button
from workbench.ui.widgets.panel import empty_state
from workbench.ui.workspace import Workspace


class StructurePanel(AnalysisPanel):
    def __init__(self, workspace: Workspace) -> None:
        def empty(headline: str, purpose: str, wanted: str = "table", panel: str = "data") -> QWidget:
            opener = button(f"Open a {wanted}…", lambda: workspace.open_requested.emit(panel))
            return empty_state(workspace, headline, purpose, "structure", opener)

        self.search = SearchPage(
            workspace, empty("Learn a network from a table", "Finds which columns depend on which, using every row.")
        )
        purpose = "Choose a network that you drew or opened, and a table. Run shows which arcs to add or remove."
        self.review = ReviewPage(workspace, empty("Review a network", purpose, "network", "network"))
        self.classes = ClassesPage(
            workspace, empty("Find hidden classes", "Choose a table and press Run to group the rows that are alike.")
        )
        purpose = "Choose a table with a row for each subject and time. Run finds what follows from the step before."
        self.over_time = TimePage(workspace, empty("Learn a network over time", purpose))
        pages = {"Arcs": self.search, "Review": self.review, "Classes": self.classes, "Over time": self.over_time}
        super().__init__(workspace, "structure", "Structure", pages)
