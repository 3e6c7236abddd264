"""Gives all the selected nodes one of the usual lists of states."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QMenu

from workbench.models.networks.document import NetworkDocument
from workbench.models.networks.layout import placed
from workbench.models.networks.state_order import PRESETS, preset_plan
from workbench.ui.panels.networks.editing import Editing
from workbench.ui.widgets.controls import literal


def add_presets(menu: QMenu, editing: Editing, selected: Sequence[str]) -> None:
    """With several nodes selected, the states of the first are offered too."""
    network = editing.document.network
    names = [name for name in selected if network[name].states_if_any and not network[name].intervals]
    own = [network[names[0]].states] if len(names) > 1 and len(network[names[0]].states) > 1 else []
    for states in dict.fromkeys([*PRESETS, *own]):
        change = partial(_with_states, names=names, states=states)
        entry = menu.addAction(literal(", ".join(states)[:60]), partial(editing.apply, "Change states", change))
        entry.setEnabled(bool(names))


def _with_states(document: NetworkDocument, names: Sequence[str], states: Sequence[str]) -> NetworkDocument:
    """Cards that grow into each other are moved apart, unless the user had already let some overlap."""
    was_clear = placed(document) is document
    for name in names:
        document = document.with_states(name, preset_plan(document.network[name].states, states))
    return placed(document) if was_clear else document
