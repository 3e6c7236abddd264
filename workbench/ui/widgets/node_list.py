"""A tick-list of a network's nodes, for an option that holds their names."""

from collections.abc import Callable, Collection, Sequence

from workbench.analyses.settings import Option
from workbench.models.networks.node import Node
from workbench.ui.widgets.option_editors import editor_for


def full_name(node: Node) -> str:
    return node.name if node.label == node.name else f"{node.label} ({node.name})"


class NodeList:
    def __init__(self, option: Option, on_ticked: Callable[[tuple[str, ...]], None]) -> None:
        self._names: dict[str, str] = {}
        self._editor = editor_for(
            option, lambda: on_ticked(tuple(self._names[shown] for shown in self._editor.value()))
        )
        self.widget = self._editor.widget

    def show(self, nodes: Sequence[Node], ticked: Collection[str]) -> None:
        self._names = {full_name(node): node.name for node in nodes}
        self._editor.offer_columns(list(self._names))
        self._editor.show([shown for shown, name in self._names.items() if name in ticked])
