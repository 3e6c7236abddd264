"""Learns arcs within and between the steps of repeated records."""

from PySide6.QtWidgets import QWidget

from workbench.analyses.temporal.structure import TIME_STRUCTURE, LearnedOverTime
from workbench.projects.pages import LEARN_OVER_TIME
from workbench.ui.widgets.learning_page import LearningPage
from workbench.ui.workspace import Workspace


class TimePage(LearningPage[LearnedOverTime]):
    def __init__(self, workspace: Workspace, placeholder: QWidget) -> None:
        super().__init__(workspace, LEARN_OVER_TIME.key, "Structure over time", TIME_STRUCTURE, placeholder=placeholder)
        self.open_button = self.offer_network(lambda learned: learned.network)
