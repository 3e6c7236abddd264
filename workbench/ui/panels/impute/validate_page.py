"""Tests the network as it stands against a table."""

from typing import Any

from workbench.analyses.impute.validate import VALIDATE, ValidateSettings
from workbench.models.matching import match_names
from workbench.models.networks.node import Node
from workbench.projects.pages import TEST_ON_DATA
from workbench.ui.widgets.controls import Choice, button
from workbench.ui.widgets.matching_page import MatchingPage
from workbench.ui.widgets.node_list import NodeList
from workbench.ui.widgets.panel import empty_state
from workbench.ui.workspace import Workspace

_PURPOSE = "Choose a network, a table and what to predict, then Run. The network's tables are tested as they stand."


class ValidatePage(MatchingPage[object]):
    def __init__(self, workspace: Workspace) -> None:
        opening = button("Open a file…", lambda: workspace.open_requested.emit(""))
        placeholder = empty_state(workspace, "Test a network on data", _PURPOSE, "impute", opening)
        super().__init__(workspace, TEST_ON_DATA.key, "Test a network", VALIDATE, placeholder=placeholder)
        self.match = self.offer_matching()
        self.nodes = NodeList(ValidateSettings.options()["target"], lambda names: self.edit(target=names))
        self.form.add_field("target", self.nodes.widget)
        self.positive = Choice("Class to catch")
        self.positive.activated.connect(lambda: self.edit(positive=self.positive.key or None))
        self.form.add_field("positive", self.positive)

    def options(self) -> dict[str, Any]:
        """Less the choices that belonged to another network."""
        options = super().options()
        nodes = {node.name: node for node in self._nodes()}
        chosen = self._usual_target() if options["target"] is None else options["target"]
        target = tuple(name for name in chosen if name in nodes)
        is_a_state = bool(target) and options["positive"] in nodes[target[0]].states_if_any
        return {**options, "target": target, "positive": options["positive"] if is_a_state else None}

    def refresh(self) -> None:
        super().refresh()
        options = self.options()
        nodes = self._nodes()
        self.nodes.show(nodes, options["target"])
        states = next((node.states_if_any for node in nodes if node.name in options["target"][:1]), ())
        self.positive.set_choices({"": "The rarest", **{state: state for state in states}})
        self.positive.choose(options["positive"])

    def _nodes(self) -> tuple[Node, ...]:
        document = self.item_for("network")
        return document.network.nodes if document else ()

    def _usual_target(self) -> list[str]:
        """The faults that have a column, or else the node of the last column that has an arc."""
        table = self.item_for("table")
        nodes = {node.name: node for node in self._nodes()}
        matched = match_names(table.names, nodes) if table else {}
        faults = [name for name in matched.values() if nodes[name].faulty_states]
        joined = {name for node in nodes.values() if node.parents for name in (node.name, *node.parent_names)}
        in_order = [matched[name] for name in (table.names if table else ()) if name in matched]
        return faults or sorted(in_order, key=joined.__contains__)[-1:]
