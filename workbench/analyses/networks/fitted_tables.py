"""A network's probabilities as a table that a report can print."""

from collections.abc import Iterator
from itertools import islice, product

from workbench.models.networks.network import Network, Node
from workbench.models.result import Cell, Table

_MOST_ROWS = 200


def probability_table(network: Network) -> Table:
    entries = (entry for node in network.nodes for entry in _entries(network, node))
    rows, total = tuple(islice(entries, _MOST_ROWS)), sum(node.table.size for node in network.nodes)
    title = "Probabilities" + f" (first {len(rows)} of {total:,}; export the network for all)" * (len(rows) < total)
    return Table(title, ("Node", "Given", "State", "Probability", "Cases behind it"), rows)


def _entries(network: Network, node: Node) -> Iterator[tuple[Cell, ...]]:
    for row, (given, chances) in enumerate(zip(_conditions(network, node), node.rows, strict=True)):
        cases = None if node.cases is None else round(float(node.cases.flat[row]), 1)
        for state, chance in zip(node.states, chances.tolist(), strict=True):
            yield node.label, given, state, chance, cases


def _conditions(network: Network, node: Node) -> Iterator[str]:
    if node.kind == "noisy":
        causes = network.noisy_rows(node.name)
        return (f"{network[cause[0]].label} = {cause[1]} alone" if cause else "leak" for cause in causes)
    parents = map(network.__getitem__, node.parents)
    return map(", ".join, product(*([f"{parent.label} = {state}" for state in parent.states] for parent in parents)))
