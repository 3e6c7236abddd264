"""A network's probabilities as a table that a report can print."""

import math
from collections.abc import Iterator
from itertools import islice

from workbench.models.networks.definitions.repeating import Repeating
from workbench.models.networks.discrete_form import tabular
from workbench.models.networks.network import Network
from workbench.models.networks.node import Node
from workbench.models.result import Cell, Table

_MOST_ROWS = 200


def probability_table(network: Network) -> Table:
    nodes = [node for node in network.nodes if not node.is_number]
    entries = (entry for node in nodes for entry in _entries(network, node))
    rows = tuple(islice(entries, _MOST_ROWS))
    total = sum(_size(network, node) for node in nodes)
    title = "Probabilities" + f" (first {len(rows)} of {total:,}; export the network for all)" * (len(rows) < total)
    return Table(title, ("Node", "Given", "State", "Probability", "Cases behind it"), rows)


def _size(network: Network, node: Node) -> int:
    is_repeating = isinstance(node.definition, Repeating)
    return (network.sheet(node.name).cells if is_repeating else tabular(network, node).probabilities).size


def _entries_by_step(network: Network, node: Node) -> Iterator[tuple[Cell, ...]]:
    sheet = network.sheet(node.name)
    for row, chances in enumerate(sheet.cells):
        labels = ((heading, sheet.labels.text(row, at)) for at, heading in enumerate(sheet.labels.headings))
        condition = ", ".join(f"{heading} = {label}" for heading, label in labels if label)
        cases = None if sheet.cases is None or math.isnan(sheet.cases[row]) else round(float(sheet.cases[row]), 1)
        for state, chance in zip(node.states, chances.tolist(), strict=True):
            yield node.label, condition, state, chance, cases


def _entries(network: Network, node: Node) -> Iterator[tuple[Cell, ...]]:
    if isinstance(node.definition, Repeating):
        yield from _entries_by_step(network, node)
        return
    definition = tabular(network, node)
    family = network.family(node)
    for row, chances in enumerate(definition.rows):
        condition = ", ".join(f"{parent.label} = {state}" for parent, state in definition.condition(family, row))
        cases = None if definition.cases is None else round(float(definition.cases.flat[row]), 1)
        for state, chance in zip(node.states, chances.tolist(), strict=True):
            yield node.label, definition.worded(condition), state, chance, cases
