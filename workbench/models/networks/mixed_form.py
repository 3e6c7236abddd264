"""Compiles a network that may have number nodes: its discrete part, and its equations."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from graphlib import TopologicalSorter
from weakref import WeakKeyDictionary

import numpy as np

from workbench.arrays import Floats
from workbench.engine.networks.numbers.equations import Equations
from workbench.models.networks.definitions.linear_gaussian import LinearGaussian
from workbench.models.networks.discrete_form import DiscreteForm, discrete_form, refuse_lags
from workbench.models.networks.network import Network
from workbench.models.networks.node import Node


@dataclass(frozen=True, eq=False)
class MixedForm:
    """In `discrete`, a variable with one state and no arcs stands in for each number node, so indices still hold.

    `numbers` are those nodes, parents first, as `equations` counts them. `parameters` holds the flat tables and then
    the flat equations, read-only.
    """

    discrete: DiscreteForm
    numbers: Sequence[Node]
    equations: Equations
    parameters: Floats

    @cached_property
    def places(self) -> Mapping[str, int]:
        """Of each number node among the `numbers`."""
        return {node.name: place for place, node in enumerate(self.numbers)}

    def split(self, parameters: Floats) -> tuple[Floats, Floats]:
        """The tables and the equations. Without numbers the tables are the very array, which the engine recognises."""
        length = len(self.discrete.tables)
        return parameters[:length] if self.numbers else parameters, parameters[length:]


_compiled: WeakKeyDictionary[Network, MixedForm] = WeakKeyDictionary()


def mixed_form(network: Network) -> MixedForm:
    """Compiled once for each network."""
    form = _compiled.get(network)
    if form is None:
        form = _compiled[network] = _compile(network)
    return form


def equations_of(node: Node) -> LinearGaussian:
    """For a node that is known to be a number node."""
    assert isinstance(node.definition, LinearGaussian)
    return node.definition


def number_nodes(network: Network) -> list[Node]:
    """Parents first, and otherwise in the network's order."""
    nodes = {node.name: node for node in network.nodes if isinstance(node.definition, LinearGaussian)}
    parents = {name: [parent for parent in network.parents[name] if parent in nodes] for name in nodes}
    if all(network.index[parent] < network.index[name] for name, above in parents.items() for parent in above):
        return list(nodes.values())
    return [nodes[name] for name in TopologicalSorter(parents).static_order()]


def _compile(network: Network) -> MixedForm:
    numbers = number_nodes(network)
    for node in numbers:
        refuse_lags(network, node)
    stand_ins = [replace(Node.uniform(node.name, ["any"]), title=node.title, locked=True) for node in numbers]
    discrete = discrete_form(network.with_nodes(stand_ins) if numbers else network)
    places = {node.name: place for place, node in enumerate(numbers)}
    equations = Equations(
        discrete.structure.sizes,
        tuple(tuple(network.index[name] for name in node.parent_names if name not in places) for node in numbers),
        tuple(tuple(places[name] for name in node.parent_names if name in places) for node in numbers),
    )
    parameters = discrete.tables
    if numbers:
        parameters = np.concatenate([parameters, *(equations_of(node).equations for node in numbers)], axis=None)
        parameters.flags.writeable = False
    return MixedForm(discrete, numbers, equations, parameters)
