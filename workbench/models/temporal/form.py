"""Compiles a temporal network for its engine, or unrolls it for the others."""

from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np

from workbench import limits
from workbench.arrays import Floats
from workbench.engine.temporal.template import Lagged, Template, Timing
from workbench.errors import InputError
from workbench.models.networks.definitions.repeating import Repeating
from workbench.models.networks.definitions.table import Table
from workbench.models.networks.network import Network
from workbench.models.networks.node import Node, same_step
from workbench.models.temporal.nodes import repeats, tables_of, with_descendants


@dataclass(frozen=True, eq=False)
class TemporalForm:
    """`definitions` has each node's tables in turn, and `tables` the same as one flat array."""

    template: Template
    definitions: tuple[Table, ...]
    tables: Floats


_compiled: WeakKeyDictionary[Network, TemporalForm] = WeakKeyDictionary()


def temporal_form(network: Network) -> TemporalForm:
    if network not in _compiled:
        given = [tables_of(network, node) for node in network.nodes]
        index = network.index
        stages = tuple(
            tuple([tuple([Lagged(index[parent.name], parent.lag) for parent in parents]) for parents, _ in of_node])
            for of_node in given
        )
        template = Template(tuple([len(node.states) for node in network.nodes]), timings(network), stages)
        definitions = tuple([table for of_node in given for _, table in of_node])
        flat = np.concatenate([table.probabilities for table in definitions], axis=None)
        _compiled[network] = TemporalForm(template, definitions, flat)
    return _compiled[network]


def timings(network: Network) -> tuple[Timing, ...]:
    """A node that does not repeat, but depends on one that does, hangs on the last step."""
    repeating = {node.name for node in network.nodes if repeats(node)}
    final = with_descendants(network, repeating) - repeating
    for node in filter(repeats, network.nodes):
        for parent in node.parents:
            if parent.name in final or (parent.lag and parent.name not in repeating):
                raise InputError(
                    f"“{parent.name}” does not repeat, yet it stands between nodes or steps that do, as a parent of "
                    f"“{node.name}”. Make it repeat, or remove that arc."
                )
    return tuple(
        "repeating" if name in repeating else "final" if name in final else "constant" for name in network.names
    )


def with_tables(network: Network, tables: dict[int, Table]) -> Network:
    """With these in place of the form's `definitions` of the same numbers."""
    template = temporal_form(network).template

    def changed(node: Node, first: int) -> Node:
        if not isinstance(node.definition, Repeating):
            return replace(node, definition=tables.get(first, node.definition))
        stages = enumerate(node.definition.stages, first)
        return replace(
            node, definition=Repeating(tuple(replace(one, table=tables.get(at, one.table)) for at, one in stages))
        )

    return network.with_nodes(map(changed, network.nodes, template.first_tables))


def with_flat_tables(network: Network, flat: Floats) -> Network:
    """The network as a fit has it part-way through."""
    structure = temporal_form(network).template.tables
    return with_tables(network, {at: Table(structure.table(flat, at)) for at in range(len(structure.sizes))})


def at_step(name: str, step: int) -> str:
    return f"{name}@{step}"


def unrolled(network: Network, steps: int) -> Network:
    """A plain network with a copy of each repeating node for each step, named as `at_step` names it."""
    timing = dict(zip(network.names, timings(network), strict=True))
    repeating = [node for node in network.nodes if repeats(node)]
    count = len(network.nodes) + (steps - 1) * len(repeating)
    limits.NETWORK_NODES.check(count, f"Unrolled, “{network.name}”", "Use fewer steps.")

    def copy(node: Node, step: int) -> Node:
        name, title, parents, definition = node.name, node.title, node.parents, node.definition
        if isinstance(definition, Repeating):
            stage = definition.at(step)
            name = at_step(name, step)
            title = title and at_step(title, step)
            parents = tuple(parents[axis] for axis in stage.axes)
            definition = stage.table
        names = (at_step(one.name, step - one.lag) if timing[one.name] == "repeating" else one.name for one in parents)
        return replace(node, name=name, title=title, parents=same_step(names), definition=definition)

    nodes = (
        *(node for node in network.nodes if timing[node.name] == "constant"),
        *(copy(node, step) for step in range(steps) for node in repeating),
        *(copy(node, steps - 1) for node in network.nodes if timing[node.name] == "final"),
    )
    return Network(f"{network.name} unrolled", nodes, network.trained_on, description=network.description)
