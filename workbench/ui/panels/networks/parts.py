"""The parts of the Network panel that its actions and menus work on."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtWidgets import QWidget

from workbench.models.result import Result
from workbench.ui.panels.networks.arranging import Arranging
from workbench.ui.panels.networks.canvas_fields import NameField
from workbench.ui.panels.networks.editing import Editing
from workbench.ui.panels.networks.evidence_commands import EvidenceCommands
from workbench.ui.panels.networks.find_field import FindField
from workbench.ui.panels.networks.folding_canvas import FoldingCanvas
from workbench.ui.panels.networks.graph_commands import GraphCommands
from workbench.ui.panels.networks.network_commands import NetworkCommands
from workbench.ui.panels.networks.notes import Notes
from workbench.ui.panels.networks.overlays import Overlays
from workbench.ui.panels.networks.pinned_strip import PinnedStrip
from workbench.ui.panels.networks.submodel_commands import SubmodelCommands
from workbench.ui.panels.networks.temporal.commands import TimeCommands


@dataclass(frozen=True, kw_only=True)
class Parts:
    panel: QWidget
    editing: Editing
    canvas: FoldingCanvas
    network: NetworkCommands
    graph: GraphCommands
    evidence: EvidenceCommands
    arranging: Arranging
    notes: Notes
    pinned: PinnedStrip
    submodels: SubmodelCommands
    time: TimeCommands
    overlays: Overlays
    name_field: NameField
    find_field: FindField
    toggle_columns: Callable[[], None]
    focus_editor: Callable[[], None]
    beliefs_result: Callable[[], Result | None]
