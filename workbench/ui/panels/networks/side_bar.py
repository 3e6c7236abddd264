"""What stands beside the canvas of a large network: the list of its nodes, and the overview map."""

from collections.abc import Callable

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QWidget

from workbench.ui.jobs import JobRunner
from workbench.ui.panels.networks.belief_list import BeliefList
from workbench.ui.panels.networks.folding_canvas import FoldingCanvas
from workbench.ui.panels.networks.overlays import Overlays
from workbench.ui.panels.networks.overview import Overview
from workbench.ui.widgets.controls import column

_WIDEST = 460
_MAP_ALONE = 220


class SideBar(QWidget):
    def __init__(
        self, canvas: FoldingCanvas, overlays: Overlays, jobs: JobRunner, show_menu: Callable[[QPoint], None]
    ) -> None:
        super().__init__()
        self._overlays = overlays
        self.nodes = BeliefList(canvas, jobs, show_menu)
        self.overview = Overview(canvas)
        column(self.nodes, None, self.overview, margins=8, spacing=6, on=self).setStretchFactor(self.nodes, 1000)
        self.hide()

    def follow(self, previewing: bool) -> None:
        has_list = self._overlays.is_on("nodes")
        has_map = self._overlays.is_on("overview")
        self.nodes.setVisible(has_list)
        self.overview.setVisible(has_map)
        self.setMaximumWidth(_WIDEST if has_list else _MAP_ALONE)
        self.setVisible(has_list or has_map)
        self.nodes.previewing = previewing
        self.nodes.follow()
        self.overview.follow()
