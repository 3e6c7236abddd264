"""Chooses how a node's probabilities are given: as a full table, as independent causes, or as a rule."""

import numpy as np

from workbench.models.networks.edits import set_kind
from workbench.models.networks.network import Kind, Network, Node
from workbench.ui.panels.networks.editing import Editing
from workbench.ui.widgets.controls import Choice, as_tooltip

_KINDS: tuple[Kind, ...] = ("table", "noisy", "deterministic")
_HELP = (
    "Table: a row for every combination of the parents.\n"
    "Noisy: each parent acts alone and the strongest effect wins. States run from strongest to off.\n"
    "Deterministic: the parents decide the state."
)


class KindChoice(Choice):
    def __init__(self, editing: Editing) -> None:
        super().__init__("Kind of node")
        self._editing, self._name = editing, ""
        self.setMinimumContentsLength(10)
        self.setToolTip(as_tooltip(_HELP))
        self.activated.connect(self._change)

    def show_node(self, node: Node) -> None:
        self._name = node.name
        captions = ("Table", "Noisy-OR" if len(node.states) == 2 else "Noisy-MAX", "Deterministic")
        self.set_choices(dict(zip(_KINDS, captions, strict=True)))
        self.choose(node.kind)

    def _change(self, index: int) -> None:
        before, name, kind = self._editing.document, self._name, _KINDS[index]
        if kind == before.network[name].kind:
            return
        if not self._editing.apply("Change a node's kind", lambda document: document.with_kind(name, kind)):
            self.choose(before.network[name].kind)
        elif kind != "table":
            after, remarks = self._editing.document.network, []
            if kind == "noisy":
                before = before.with_absent_last(name)
                remarks.append(absent_state_remark(after[name]))
            if (moved := _largest_change(before.network, after, name)) > 1e-9:
                remarks.append(
                    f"“{name}” could not keep its probabilities exactly: the nearest differ by up to {moved:.2g}. "
                    "Undo brings them back."
                )
            if remarks:
                self._editing.informed.emit(" ".join(remarks))


def absent_state_remark(node: Node) -> str:
    return f"The last state of “{node.name}”, “{node.states[-1]}”, counts as absent: it holds when no cause acts."


def _largest_change(before: Network, after: Network, name: str) -> float:
    old, new = (set_kind(network, name, "table")[name].table for network in (before, after))
    return float(np.abs(old - new).max())
