"""Chooses the kind of the selected node."""

from workbench.models.networks.node import Node
from workbench.ui.panels.networks.editing import Editing
from workbench.ui.panels.networks.kinds import KINDS, kind_of
from workbench.ui.widgets.controls import Choice, as_tooltip

_BY_KEY = {definition.__name__: kind for definition, kind in KINDS.items()}


class KindChoice(Choice):
    def __init__(self, editing: Editing) -> None:
        super().__init__("Kind of node")
        self._editing = editing
        self._name = ""
        self.setMinimumContentsLength(10)
        self.setToolTip(as_tooltip("\n".join(kind.help for kind in KINDS.values())))
        self.activated.connect(self._change)

    def show_node(self, node: Node) -> None:
        self._name = node.name
        self.set_choices({key: kind.caption(node) for key, kind in _BY_KEY.items()})
        self.choose(type(node.definition).__name__)

    def _change(self) -> None:
        before = self._editing.document
        name = self._name
        kind = _BY_KEY[self.key]
        if kind is kind_of(before.network[name]):
            return
        if not self._editing.apply("Change a node's kind", lambda document: kind.convert(document, name)):
            self.show_node(before.network[name])
        elif remarks := kind.remarks(before, self._editing.document, name):
            self._editing.informed.emit(" ".join(remarks))
