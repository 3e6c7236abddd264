"""Chooses the kind of the selected node."""

from workbench.models.networks.node import Node
from workbench.ui.panels.networks.chance_kinds import TABLE
from workbench.ui.panels.networks.decisions.kinds import DECISION, UTILITY
from workbench.ui.panels.networks.editing import Editing
from workbench.ui.panels.networks.kind import Kind
from workbench.ui.panels.networks.kinds import KINDS, kind_of
from workbench.ui.panels.networks.number_kind import NUMBER
from workbench.ui.panels.networks.repeating_kind import REPEATING
from workbench.ui.widgets.controls import Choice, as_tooltip

_BY_KEY = {definition.__name__: kind for definition, kind in KINDS.items()}


class KindChoice(Choice):
    def __init__(self, editing: Editing) -> None:
        super().__init__("Kind of node")
        self._editing = editing
        self._name = ""
        self.setToolTip(as_tooltip("\n".join(kind.help for kind in KINDS.values())))
        self.activated.connect(self._change)

    def show_node(self, node: Node) -> None:
        self._name = node.name
        self.setMinimumContentsLength(7 if node.is_number else 10)
        # A decision or a utility reaches the other kinds of chance node by way of a table.
        kinds = (TABLE, DECISION, UTILITY) if kind_of(node) in (DECISION, UTILITY) else KINDS.values()
        within_reach = (TABLE, REPEATING) if kind_of(node) is REPEATING else kinds
        offered = {key: kind for key, kind in _BY_KEY.items() if kind in within_reach and kind.is_offered_for(node)}
        self.set_choices({key: kind.caption(node) for key, kind in offered.items()})
        self.choose(type(node.definition).__name__)

    def _change(self) -> None:
        if not change_kind(self._editing, self._name, _BY_KEY[self.key]):
            self.show_node(self._editing.document.network[self._name])


def change_kind(editing: Editing, name: str, kind: Kind) -> bool:
    """One undoable step, unless it is refused; says which."""
    before = editing.document
    if kind is kind_of(before.network[name]):
        return True
    if not editing.apply("Change a node's kind", lambda document: kind.convert(document, name, editing.column_of)):
        return False
    if remarks := kind.remarks(before, editing.document, name):
        editing.informed.emit(" ".join(remarks))
    return True


def switch_numbers_and_ranges(editing: Editing, name: str) -> None:
    change_kind(editing, name, TABLE if editing.document.network[name].is_number else NUMBER)
