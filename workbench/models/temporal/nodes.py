"""Makes repeating nodes, takes them apart, and edits their arcs from earlier steps."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from workbench.errors import InputError
from workbench.models.networks.definitions.repeating import Repeating, Stage
from workbench.models.networks.definitions.table import Table
from workbench.models.networks.discrete_form import tabular
from workbench.models.networks.network import Network
from workbench.models.networks.node import Node, Parent

Given = tuple[tuple[Parent, ...], Table]
"""A table, after the parents that it runs over."""
LaggedArc = tuple[Parent, str]


def repeats(node: Node) -> bool:
    return isinstance(node.definition, Repeating)


def is_temporal(network: Network) -> bool:
    return any(map(repeats, network.nodes))


def lagged_arcs(network: Network) -> list[LaggedArc]:
    return [(parent, node.name) for node in network.nodes for parent in node.parents if parent.lag]


def tables_of(network: Network, node: Node) -> list[Given]:
    """One for each stage. Refuses a node that has no table of states."""
    if isinstance(node.definition, Repeating):
        return [(tuple([node.parents[axis] for axis in stage.axes]), stage.table) for stage in node.definition.stages]
    definition = tabular(network, node)
    if not isinstance(definition, Table):
        definition = Table(definition.full_table(network.family(node)), zeros_fixed=definition.zeros_fixed)
    return [(node.parents, definition)]


def repeating(node: Node, tables: Sequence[Given]) -> Node:
    """The node with these tables for its first steps, and the last of them from there on."""
    parents = tuple(dict.fromkeys(parent for given, _ in tables for parent in given))
    stages = []
    for given, table in tables:
        axes = [parents.index(parent) for parent in given]
        if axes != sorted(axes):
            order = [*map(axes.index, sorted(axes)), len(axes)]
            table = Table(table.probabilities.transpose(order).copy(), zeros_fixed=table.zeros_fixed)
        stages.append(Stage(tuple(sorted(axes)), table))
    return replace(node, parents=parents, definition=Repeating(tuple(stages)))


def with_descendants(network: Network, names: Iterable[str]) -> set[str]:
    found = set(names)
    while more := {node.name for node in network.nodes if not found.isdisjoint(node.parent_names)} - found:
        found |= more
    return found


def start_repeating(network: Network, names: Collection[str]) -> Network:
    """What depends on them changes with them, so it repeats too."""
    starting = with_descendants(network, [name for name in names if not repeats(network[name])])
    nodes = [node for node in network.nodes if node.name in starting and not repeats(node)]
    for node in nodes:
        if node.is_number:
            raise InputError(
                f"“{node.name}” is a number node, and only nodes with states can repeat. Cut it into ranges."
            )
    return network.with_nodes(repeating(node, tables_of(network, node)) for node in nodes)


def stop_repeating(network: Network, names: Collection[str]) -> Network:
    """They lose their arcs from and to other steps, and keep their first step's table."""
    network = remove_lagged_arcs(
        network, [(parent, child) for parent, child in lagged_arcs(network) if parent.name in names or child in names]
    )
    firsts = ((network[name], tables_of(network, network[name])[0]) for name in names if repeats(network[name]))
    return network.with_nodes(replace(node, parents=parents, definition=table) for node, (parents, table) in firsts)


def add_lagged_arcs(network: Network, arcs: Sequence[LaggedArc]) -> Network:
    """Both ends begin to repeat if they do not yet. A new parent has no effect at first."""
    network = start_repeating(network, {name for parent, child in arcs for name in (parent.name, child)})
    for parent, name in arcs:
        child = network[name]
        if parent in child.parents:
            raise InputError(f"“{name}” already depends on that earlier step of “{parent.name}”.")
        assert isinstance(child.definition, Repeating)
        definition = child.definition.with_parent(network.family(child), network[parent.name], parent.lag)
        network = network.with_nodes([replace(child, parents=(*child.parents, parent), definition=definition)])
    return network


def remove_lagged_arcs(network: Network, arcs: Collection[LaggedArc]) -> Network:
    def without(node: Node) -> Node:
        axes = [axis for axis, parent in enumerate(node.parents) if (parent, node.name) in arcs]
        parents = tuple(parent for axis, parent in enumerate(node.parents) if axis not in axes)
        return replace(node, parents=parents, definition=node.definition.without_parents(network.family(node), axes))

    return network.with_nodes(without(network[name]) for name in {child for _, child in arcs})
