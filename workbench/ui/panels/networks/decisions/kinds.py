"""The decision and the utility as kinds of node."""

from collections.abc import Callable

from workbench.analyses.networks.preview import Preview
from workbench.models.decisions.nodes import as_decision, as_utility, is_decision, memory_of
from workbench.models.networks.document import NetworkDocument
from workbench.models.networks.network import Network
from workbench.models.networks.node import Node
from workbench.ui.panels.networks.decisions.cards import OptionsCard, UtilityCard, paint_hexagon, paint_rectangle
from workbench.ui.panels.networks.editing import Editing
from workbench.ui.panels.networks.kind import Kind
from workbench.ui.panels.networks.sheet_editor import SheetEditor
from workbench.ui.widgets.controls import boxed, column, label, row
from workbench.wording import quoted


class DecisionEditor:
    """A decision has no numbers. This says what it knows, which the arcs and the memory settle."""

    def __init__(self, editing: Editing, leave: Callable[[], None]) -> None:
        self._leave = leave
        self.title = ""
        self.knows = label(wrap=True)
        hint = "Draw an arc to it from whatever is known by then. Its options are its states."
        self.body = boxed(column(self.knows, label(hint, "muted", wrap=True), None, spacing=4))
        self.tools = boxed(row())

    def show_node(self, document: NetworkDocument, name: str, preview: Preview | None) -> None:
        network = document.network
        self.title = network.sheet(name).title
        seen = quoted((network[parent].label for parent in network.parents[name]), 12)
        remembers = memory_of(network) == "full" and sum(map(is_decision, network.nodes)) > 1
        past = " Any earlier decisions, and what they knew, are remembered." * remembers
        self.knows.setText((f"Taken knowing {seen}." if seen else "No arc tells it anything.") + past)

    def take_focus(self) -> None:
        self._leave()


def _converted(document: NetworkDocument, name: str, convert: Callable[[Network, Node], Node]) -> NetworkDocument:
    return document.with_network(document.network.with_nodes([convert(document.network, document.network[name])]))


DECISION = Kind(
    caption=lambda node: "Decision",
    help="Decision: you choose its state, knowing its parents.",
    card=OptionsCard(),
    editor=DecisionEditor,
    convert=lambda document, name, _: _converted(document, name, as_decision),
    outline=paint_rectangle,
    tint="#3b82f6",
)
UTILITY = Kind(
    caption=lambda node: "Utility",
    help="Utility: what each combination of its parents is worth. All utilities add up.",
    card=UtilityCard(),
    editor=SheetEditor,
    convert=lambda document, name, _: _converted(document, name, as_utility),
    outline=paint_hexagon,
    tint="#a855f7",
)
