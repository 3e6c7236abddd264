"""Hidden classes: their profiles, and ways to take the memberships and the model further."""

from functools import partial

from PySide6.QtWidgets import QWidget

from workbench.analyses.structure.class_frames import while_fitting
from workbench.analyses.structure.cluster import CLUSTER, Clustered
from workbench.projects.pages import FIND_CLASSES
from workbench.ui.widgets.learning_page import LearningPage
from workbench.ui.widgets.moving_fit import MovingFit
from workbench.ui.workspace import Workspace


class ClassesPage(LearningPage[Clustered]):
    def __init__(self, workspace: Workspace, placeholder: QWidget) -> None:
        super().__init__(
            workspace,
            FIND_CLASSES.key,
            "Find hidden classes",
            CLUSTER,
            monitored=True,
            placeholder=placeholder,
        )
        tip = "Adds each row's likeliest class, and its probability of each, to the data."
        self.add_button = self.offer_columns("Add memberships to the data", tip, lambda made: made.table)
        self.open_button = self.offer_network(lambda made: made.network)
        MovingFit(self, lambda inputs, settings: partial(while_fitting, inputs.table))
