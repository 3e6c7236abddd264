"""Noisy nodes as chains of ordinary ones, for formats that have none, and back again."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from workbench.models.networks.network import Network, Node


def with_chains(network: Network, helpers: Mapping[str, Sequence[str]]) -> Network:
    """The chains through which the engine sees these noisy nodes, as nodes: two `helpers` for each parent."""
    structure, tables, names = network.structure, network.flat_tables(), dict(enumerate(network.names))
    unused = {network.index[name]: iter(given) for name, given in helpers.items()}
    for variable in range(len(network.nodes), len(structure.sizes)):
        if (owner := int(network.owners[variable])) in unused:
            names[variable] = next(unused[owner])
    nodes = list(network.nodes)
    for variable, name in names.items():
        if (owner := int(network.owners[variable])) in unused:
            parents, table = tuple(names[p] for p in structure.parents[variable]), structure.table(tables, variable)
            if variable == owner:
                nodes[owner] = replace(nodes[owner], parents=parents, table=table, kind="table", cases=None)
            else:
                nodes.append(Node(name, nodes[owner].states, parents, table))
    return replace(network, nodes=tuple(nodes))


def without_chains(network: Network, helpers: Mapping[str, Sequence[str]]) -> Network:
    """Raises ValueError or LookupError if the chains are no longer as `with_chains` made them."""
    noisy = {}
    for name, given in helpers.items():
        draws = [network[helper] for helper in given[: len(given) // 2 + 1]]
        parents = tuple(draw.parents[0] for draw in draws[:-1])
        if len(given) != 2 * len(parents):
            raise ValueError(f"the chain of {name} is incomplete")
        noisy[name] = replace(network[name], kind="noisy", parents=parents, table=np.vstack([d.rows for d in draws]))
    gone = {helper for given in helpers.values() for helper in given}
    compact = replace(network, nodes=tuple(noisy.get(n.name, n) for n in network.nodes if n.name not in gone))
    for node in with_chains(compact, helpers).nodes:
        if node.parents != network[node.name].parents or not np.array_equal(node.table, network[node.name].table):
            raise ValueError(f"{node.name} has been changed")
    return compact
