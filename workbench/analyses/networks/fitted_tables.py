"""A network's probabilities as a table that a report can print."""

from collections.abc import Iterator
from itertools import islice

from workbench.models.networks.discrete_form import tabular
from workbench.models.networks.network import Network
from workbench.models.networks.node import Node
from workbench.models.result import Cell, Table

_MOST_ROWS = 200


def probability_table(network: Network) -> Table:
    nodes = [node for node in network.nodes if not node.is_number]
    entries = (entry for node in nodes for entry in _entries(network, node))
    rows = tuple(islice(entries, _MOST_ROWS))
    total = sum(tabular(network, node).probabilities.size for node in nodes)
    title = "Probabilities" + f" (first {len(rows)} of {total:,}; export the network for all)" * (len(rows) < total)
    return Table(title, ("Node", "Given", "State", "Probability", "Cases behind it"), rows)


def _entries(network: Network, node: Node) -> Iterator[tuple[Cell, ...]]:
    definition = tabular(network, node)
    family = network.family(node)
    for row, chances in enumerate(definition.rows):
        condition = ", ".join(f"{parent.label} = {state}" for parent, state in definition.condition(family, row))
        cases = None if definition.cases is None else round(float(definition.cases.flat[row]), 1)
        for state, chance in zip(node.states, chances.tolist(), strict=True):
            yield node.label, definition.worded(condition), state, chance, cases
