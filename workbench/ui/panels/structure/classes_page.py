"""Hidden classes: their profiles, and ways to take the memberships and the model further."""

from PySide6.QtWidgets import QWidget

from workbench.analyses.structure.cluster import CLUSTER, Frame, while_fitting
from workbench.analyses.tables.describe import TableInputs
from workbench.ui.widgets.analysis_page import Source
from workbench.ui.widgets.learning_page import LearningPage
from workbench.ui.workspace import Workspace


class ClassesPage(LearningPage):
    def __init__(self, workspace: Workspace, placeholder: QWidget) -> None:
        super().__init__(
            workspace, "structure/classes", "Find hidden classes", CLUSTER, [Source("table", "Data")], TableInputs,
            monitored=True, placeholder=placeholder,
        )  # fmt: skip
        tip = "Adds each row's likeliest class, and its probability of each, to the data."
        self.add_button = self.offer_columns("Add memberships to the data", tip)
        self.open_button = self.offer_network()
        workspace.previewed.connect(self._on_previewed)

    def _on_previewed(self, key: str, frame: Frame | None) -> None:
        if key == self.key:
            self.preview(None if frame is None else while_fitting(frame))
