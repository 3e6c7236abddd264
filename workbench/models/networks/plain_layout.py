"""A network as plain lists and numbers: the JSON layout, which files and the `fit` command share."""

from graphlib import TopologicalSorter
from typing import Any

from workbench.models.networks.discrete_form import full_table, refuse_lags
from workbench.models.networks.mixed_form import equations_of
from workbench.models.networks.network import Network
from workbench.models.networks.node import Node


def parents_first(network: Network) -> list[Node]:
    """In the network's own order, if that will do."""
    if all(network.index[parent] < network.index[child] for parent, child in network.arcs):
        return list(network.nodes)
    return [network[name] for name in TopologicalSorter(network.parents).static_order()]


def plain_nodes(network: Network) -> list[dict[str, Any]]:
    """`table` and `rows` have an entry for each configuration of the discrete `parents`, the last running fastest."""
    return [_plain(network, node) for node in parents_first(network)]


def _plain(network: Network, node: Node) -> dict[str, Any]:
    family = network.family(node)
    parents = [parent.name for parent in family.discrete_parents]
    if not node.is_number:
        table = full_table(network, node).reshape(-1, family.size).tolist()
        return {"id": node.name, "states": list(node.states), "parents": parents, "table": table}
    refuse_lags(network, node)
    rows = equations_of(node).rows.tolist()
    return {
        "id": node.name,
        "parents": parents,
        "numeric_parents": [parent.name for parent in family.numeric_parents],
        "rows": [{"intercept": row[0], "slopes": row[1:-1], "variance": row[-1]} for row in rows],
        **({"scale": "log"} if node.scale.logarithmic else {}),
    }
