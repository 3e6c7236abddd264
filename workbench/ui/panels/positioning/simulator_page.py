"""The page on which transmitters are arranged and the accuracy to expect follows."""

from itertools import count

import numpy as np
from PySide6.QtWidgets import QMenu

from workbench.analyses.positioning.layout import Mapped
from workbench.analyses.positioning.simulate import SIMULATE, SimulatorSettings
from workbench.errors import InputError
from workbench.examples.positioning import SIMULATOR_KEY, drive
from workbench.projects.state import ProjectState
from workbench.ui.jobs import Job
from workbench.ui.panels.positioning.map_box import MapBox
from workbench.ui.panels.positioning.placing import keep_placed
from workbench.ui.widgets.analysis_page import AnalysisPage
from workbench.ui.widgets.controls import action, button, tool_button
from workbench.ui.workspace import Workspace

_ADVICE = "Drag a transmitter by its dot, or turn it by its tip."


class SimulatorPage(AnalysisPage[Mapped]):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, SIMULATOR_KEY, "Simulate", SIMULATE, live=True)
        self.map = MapBox(self, "error", ("transmitters", "names"), advice=_ADVICE)
        self.add_button = tool_button(action(self, "Add a transmitter", self._add, icon_name="access-point-plus"))
        self.map.add_tool(self.add_button)
        keep_placed(self, self.map.view, np.pi / 2)
        tip = "Adds a simulated survey, drive and transmitter table to the project, ready to be located."
        self.controls.addWidget(button("Survey this network", self._survey, tip=tip))

    def refresh(self) -> None:
        super().refresh()
        self.map.show_site(self.outputs.map if self.outputs else None)

    def fill_export_menu(self, menu: QMenu) -> None:
        menu.addAction("Plot: Map…", self.map.view.export)
        super().fill_export_menu(menu)

    def _add(self) -> None:
        names = (f"Added {number}" for number in count(1))
        self.map.view.begin_placing(next(name for name in names if name not in self.options()["placed"]))

    def _survey(self) -> None:
        def add(built: ProjectState) -> None:
            self.workspace.project.apply("Survey the simulated network", self.workspace.state.joined(built))

        try:
            settings = SimulatorSettings.parse(self.settings().model_dump())
        except InputError as error:
            self.show_problem(error)
        else:
            self.workspace.jobs.start(Job("simulated survey", "Simulating a survey", lambda _: drive(settings), add))
