"""Changes to a network's graph and states. Each keeps the probabilities wherever they still mean something."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

from workbench.arrays import Floats
from workbench.engine.networks.orientation import Arc as Arc
from workbench.engine.networks.orientation import equivalent_orientation, tangled_with
from workbench.engine.networks.structure import normalised
from workbench.errors import InputError
from workbench.models.networks.definitions.linear_gaussian import LinearGaussian
from workbench.models.networks.definitions.noisy_max import NoisyMax
from workbench.models.networks.definitions.ranked import Ranked
from workbench.models.networks.definitions.repeating import Repeating
from workbench.models.networks.definitions.rule import Rule
from workbench.models.networks.definitions.table import Table
from workbench.models.networks.discrete_form import Tabular, tabular
from workbench.models.networks.domains import StatePlan, States
from workbench.models.networks.family import Family
from workbench.models.networks.network import Network
from workbench.models.networks.node import Node, Parent
from workbench.models.networks.number_edits import absorbing, reversed_between_numbers

HUGE_TABLE = 10_000
"""Entries past which nobody could fill a table in, and little data could fit it."""


def add_nodes(network: Network, nodes: Iterable[Node]) -> Network:
    return replace(network, nodes=(*network.nodes, *nodes))


def remove_nodes(network: Network, names: Collection[str]) -> Network:
    kept = (
        _without_parents(network, node, [parent for parent in node.parents if parent.name in names])
        for node in network.nodes
        if node.name not in names
    )
    return replace(network, nodes=tuple(kept))


def rename_nodes(network: Network, new_names: Mapping[str, str]) -> Network:
    def new(name: str) -> str:
        return new_names.get(name, name)

    def renamed(node: Node) -> Node:
        if all(new(name) == name for name in (node.name, *node.parent_names)):
            return node
        parents = tuple(Parent(new(parent.name), parent.lag) for parent in node.parents)
        return replace(node, name=new(node.name), parents=parents)

    undecided = tuple((new(parent), new(child)) for parent, child in network.undecided_arcs)
    return replace(network, nodes=tuple(map(renamed, network.nodes)), undecided_arcs=undecided)


def entries_with_arcs(network: Network, arcs: Iterable[Arc]) -> dict[str, int]:
    """How many entries each child's definition would have with these arcs added."""
    families: dict[str, Family] = {}
    for parent, name in arcs:
        family = families.get(name) or network.family(network[name])
        families[name] = family.with_parent(network[parent])
    return {name: network[name].definition.entry_count(family) for name, family in families.items()}


def leads_from_number_to_states(network: Network, arc: Arc) -> bool:
    """Such an arc is outside the model."""
    with_states = Table | Rule | NoisyMax | Ranked | Repeating
    return network[arc[0]].is_number and isinstance(network[arc[1]].definition, with_states)


def add_arcs(network: Network, arcs: Iterable[Arc]) -> Network:
    """A new parent has no effect at first, so no belief changes."""
    changed: dict[str, Node] = {}
    for parent, name in arcs:
        child = changed.get(name, network[name])
        if Parent(parent) in child.parents:
            raise InputError(f"There is already an arc from “{parent}” to “{name}”.")
        if leads_from_number_to_states(network, (parent, name)):
            raise InputError(
                f"“{name}” has states, so it cannot depend on the number “{parent}”. Reverse the arc, or cut "
                f"“{parent}” into ranges."
            )
        definition = child.definition.with_parent(network.family(child), network[parent])
        changed[name] = replace(child, parents=(*child.parents, Parent(parent)), definition=definition)
    return network.with_nodes(changed.values())


def remove_arcs(network: Network, arcs: Collection[Arc]) -> Network:
    return network.with_nodes(
        _without_parents(network, network[name], {Parent(parent) for parent, child in arcs if child == name})
        for name in {child for _, child in arcs}
    )


def _without_parents(network: Network, node: Node, gone: Collection[Parent]) -> Node:
    axes = [axis for axis, parent in enumerate(node.parents) if parent in gone]
    if not axes:
        return node
    if isinstance(node.definition, LinearGaussian):
        node = absorbing(network, node, gone)
    parents = tuple(parent for parent in node.parents if parent not in gone)
    return replace(node, parents=parents, definition=node.definition.without_parents(network.family(node), axes))


def reverse_arc(network: Network, arc: Arc) -> Network:
    """Exact, by Bayes' rule, where `reverses_exactly`; otherwise the dependence is lost."""
    parent = network[arc[0]]
    child = network[arc[1]]
    if not reverses_exactly(network, arc):
        return add_arcs(remove_arcs(network, [arc]), [(child.name, parent.name)])
    if parent.is_number:
        return network.with_nodes(reversed_between_numbers(network, parent, child))
    cause = tabular(network, parent)
    effect = tabular(network, child)
    axes = [child.parents.index(member) for member in (*parent.parents, Parent(parent.name))]
    joint = (cause.probabilities[..., None] * effect.probabilities.transpose([*axes, len(axes)])).swapaxes(-1, -2)

    def rewritten(node: Node, parents: tuple[Parent, ...], masses: Floats) -> Node:
        table = Table(normalised(masses), zeros_fixed=cause.zeros_fixed and effect.zeros_fixed)
        was_rule = isinstance(node.definition, Rule)
        return replace(node, parents=parents, definition=Rule.if_certain(table) if was_rule else table)

    new_cause = rewritten(child, parent.parents, joint.sum(-1))
    new_effect = rewritten(parent, (*parent.parents, Parent(child.name)), joint)
    return network.with_nodes([new_cause, new_effect])


def reverses_exactly(network: Network, arc: Arc) -> bool:
    """Whether both ends have full tables, or both have equations, and the same other parents."""
    parent = network[arc[0]]
    child = network[arc[1]]
    have_full_tables = all(isinstance(node.definition, Table | Rule) for node in (parent, child))
    have_equations = all(isinstance(node.definition, LinearGaussian) for node in (parent, child))
    return (have_full_tables or have_equations) and set(child.parents) == {Parent(parent.name), *parent.parents}


def orient_arc(network: Network, arc: Arc) -> Network:
    """Settles an undecided arc in this direction, and with it the arcs that then have only one direction left.

    Other undecided arcs turn where they must for the network to keep its distribution.
    """
    free = [other for other in network.undecided_arcs if set(other) != set(arc)]
    nodes = tangled_with(network.parents, network.undecided_arcs, arc[0])
    if arc not in network.arcs:
        turning = equivalent_orientation(network.parents, nodes, free, (arc[1], arc[0])) or [(arc[1], arc[0])]
        free = [(b, a) if (a, b) in turning else (a, b) for a, b in free]
        while turning:
            turning.remove(turn := max(turning, key=lambda other: reverses_exactly(network, other)))
            network = reverse_arc(network, turn)
    undecided = (
        other for other in free if other[0] not in nodes or equivalent_orientation(network.parents, nodes, free, other)
    )
    return replace(network, undecided_arcs=tuple(undecided))


def set_kind(network: Network, name: str, kind: type[Tabular]) -> Network:
    node = network[name]
    return network if isinstance(node.definition, kind) else network.with_nodes([of_kind(network, node, kind)])


def of_kind(network: Network, node: Node, kind: type[Tabular]) -> Node:
    """Exact where the new kind can say the same; otherwise the nearest that it can."""
    family = network.family(node)
    old = tabular(network, node)
    kind.checked_shape(node.name, family.parent_sizes, family.size)
    return replace(node, definition=replace(kind.nearest(old.full_table(family)), zeros_fixed=old.zeros_fixed))


def as_tables(network: Network) -> Network:
    """The same distribution with no noisy node."""
    tables = [of_kind(network, node, Table) for node in network.nodes if isinstance(node.definition, NoisyMax)]
    return network.with_nodes(tables) if tables else network


def set_states(network: Network, name: str, plan: StatePlan) -> Network:
    """The probabilities follow their states, in the node and in its children."""
    old = network[name]
    diagnostic = old.diagnostic and old.diagnostic.following(plan)
    restated = replace(old, domain=States(old.states, old.intervals).following(plan), diagnostic=diagnostic)

    def followed(node: Node) -> Node:
        family = network.family(node)
        definition = node.definition
        # With lags, a node may be a parent more than once, and even its own.
        for axis, parent in enumerate(node.parents):
            if parent.name == name:
                definition = definition.with_parent_states(family, axis, plan)
                family = family.with_parent_at(axis, restated)
        if node.name == name:
            return replace(restated, definition=definition.with_states(family, plan))
        return replace(node, definition=definition)

    return network.with_nodes(followed(node) for node in network.nodes if name in (node.name, *node.parent_names))
