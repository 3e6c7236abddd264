"""Noisy nodes as chains of ordinary ones, for formats that have none, and back again."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from workbench.arrays import Floats
from workbench.models.networks.definitions.noisy_max import NoisyMax
from workbench.models.networks.definitions.table import Table
from workbench.models.networks.discrete_form import tabular
from workbench.models.networks.domains import States
from workbench.models.networks.mixed_form import mixed_form
from workbench.models.networks.network import Network
from workbench.models.networks.node import Node, same_step


def with_chains(network: Network, helpers: Mapping[str, Sequence[str]]) -> Network:
    """The chains through which the engine sees these noisy nodes, as nodes: two `helpers` for each parent."""
    form = mixed_form(network).discrete
    structure = form.structure
    names = dict(enumerate(network.names))
    unused = {network.index[name]: iter(given) for name, given in helpers.items()}
    for variable in range(len(network.nodes), len(structure.sizes)):
        if (owner := int(form.owners[variable])) in unused:
            names[variable] = next(unused[owner])
    nodes = list(network.nodes)
    for variable, name in names.items():
        if (owner := int(form.owners[variable])) in unused:
            parents = same_step(names[parent] for parent in structure.parents[variable])
            table = Table(structure.table(form.tables, variable))
            if variable == owner:
                nodes[owner] = replace(nodes[owner], parents=parents, definition=table)
            else:
                nodes.append(Node(name, States(nodes[owner].states), parents, table))
    return replace(network, nodes=tuple(nodes))


def without_chains(network: Network, helpers: Mapping[str, Sequence[str]]) -> Network:
    """Raises ValueError or LookupError if the chains are no longer as `with_chains` made them."""
    noisy = {}
    for name, given in helpers.items():
        draws = [network[helper] for helper in given[: len(given) // 2 + 1]]
        parents = tuple(draw.parents[0] for draw in draws[:-1])
        if len(given) != 2 * len(parents):
            raise ValueError(f"the chain of {name} is incomplete")
        rows = np.vstack([tabular(network, draw).rows for draw in draws])
        noisy[name] = replace(network[name], parents=parents, definition=NoisyMax(rows))
    gone = {helper for given in helpers.values() for helper in given}
    compact = replace(network, nodes=tuple(noisy.get(n.name, n) for n in network.nodes if n.name not in gone))
    again = with_chains(compact, helpers)
    for node in (node for node in again.nodes if not node.is_number):
        written = network[node.name]
        if node.parents != written.parents or not np.array_equal(_rows(again, node), _rows(network, written)):
            raise ValueError(f"{node.name} has been changed")
    return compact


def _rows(network: Network, node: Node) -> Floats:
    return tabular(network, node).probabilities
