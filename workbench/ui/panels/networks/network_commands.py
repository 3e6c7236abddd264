"""What a user can do to the network as a whole, and the dialogs that open from the panel."""

from PySide6.QtWidgets import QWidget

from workbench.formats.networks import NETWORKS, NetworkFile
from workbench.models.networks.document import NetworkDocument
from workbench.models.networks.network import Network
from workbench.models.tables.dataset import Dataset
from workbench.ui.panels.networks.canvas import NetworkCanvas
from workbench.ui.panels.networks.details_dialog import DetailsDialog
from workbench.ui.panels.networks.editing import Editing
from workbench.ui.panels.networks.fit_dialog import FitDialog
from workbench.ui.panels.networks.sample_dialog import SampleDialog
from workbench.ui.panels.networks.states_dialog import StatesDialog
from workbench.ui.widgets.file_dialogs import export_model
from workbench.ui.widgets.notice import Notice


class NetworkCommands:
    def __init__(self, parent: QWidget, editing: Editing, canvas: NetworkCanvas, notice: Notice) -> None:
        self._parent = parent
        self._editing = editing
        self._workspace = editing.workspace
        self._canvas = canvas
        self._notice = notice

    def has_data(self) -> bool:
        return bool(self._workspace.state.of_kind(Dataset))

    def new_network(self) -> None:
        self._workspace.add_item("New network", NetworkDocument(Network("Network")))

    def edit_states(self) -> None:
        StatesDialog(self._parent, self._editing, self._canvas.selected[-1]).open()

    def edit_details(self) -> None:
        DetailsDialog(self._parent, self._editing, self._canvas.selected).open()

    def ask_to_fit(self) -> None:
        if self.has_data():
            FitDialog(self._parent, self._editing).open()
        else:
            ways_out = {
                "Open a table…": lambda: self._workspace.open_requested.emit("data"),
                "Dismiss": self._notice.clear,
            }
            self._notice.say("There is no data to fit to yet.", "info", ways_out)

    def ask_to_sample(self) -> None:
        SampleDialog(self._parent, self._editing).open()

    def export_network(self) -> None:
        document = self._editing.document
        export_model(self._parent, self._workspace, NETWORKS, NetworkFile(document), document.finished_network().name)
