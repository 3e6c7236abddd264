"""The network on view, and the one way in which the panel's parts change it."""

from collections.abc import Callable

from PySide6.QtCore import QObject, Signal

from workbench.errors import InputError
from workbench.models.matching import match_names
from workbench.models.networks.document import NetworkDocument
from workbench.models.networks.network import Network
from workbench.models.networks.scenario import Scenario
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset
from workbench.projects.fits import fit_key
from workbench.projects.state import new_id
from workbench.ui.workspace import Workspace

_BLANK = NetworkDocument(Network("Network"))


class Editing(QObject):
    """With no network in the project this shows a blank one, which the first edit adds."""

    refused = Signal(str)
    edited = Signal()
    informed = Signal(str)
    asked = Signal(str, object)
    """A question, and what to do for each answer."""
    timeline_requested = Signal(str)
    """The node to go to on it, if any."""
    forecast_requested = Signal()

    def __init__(self, workspace: Workspace, parent: QObject) -> None:
        super().__init__(parent)
        self.workspace = workspace

    @property
    def key(self) -> str:
        shown = self.workspace.state.shown("network", NetworkDocument)
        return shown[0] if shown else ""

    @property
    def document(self) -> NetworkDocument:
        shown = self.workspace.state.shown("network", NetworkDocument)
        return shown[1] if shown else _BLANK

    def column_of(self, name: str) -> Column | None:
        """A node's column: in the table that the network was fitted to, or else the one on view, or else any."""
        state = self.workspace.state
        tables = state.of_kind(Dataset)
        fit = state.page(fit_key(self.key))
        shown = state.shown("data", Dataset)
        wanted = fit.options.get("columns", {}).get(name, name)
        for key in (fit.items.get("table"), shown and shown[0], *tables):
            if key in tables and (found := match_names([wanted], tables[key].names).get(wanted)):
                return tables[key].column(found)
        return None

    def apply(self, label: str, change: Callable[[NetworkDocument], NetworkDocument], merge: object = None) -> bool:
        """One undoable step, unless the change is refused; says which."""
        try:
            document = change(self.document)
        except InputError as error:
            self.refused.emit(str(error))
            return False
        key = self.key or new_id()
        self.edited.emit()
        self.workspace.project.apply(
            label, self.workspace.state.with_item(key, document).with_view("network", key), merge
        )
        return True

    def change_network(self, label: str, change: Callable[[Network], Network]) -> bool:
        return self.apply(label, lambda document: document.with_network(change(document.network)))

    def change_scenario(self, label: str, change: Callable[[Scenario], Scenario]) -> bool:
        return self.apply(label, lambda document: document.with_scenario(change(document.scenario)))
