"""Changes to a network's graph and states. Each keeps the probabilities wherever they still mean something."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from workbench.arrays import Floats
from workbench.engine.networks import noisy_max
from workbench.engine.networks.orientation import Arc as Arc
from workbench.engine.networks.orientation import equivalent_orientation, tangled_with
from workbench.engine.networks.structure import normalised as normalised
from workbench.errors import InputError
from workbench.models.networks.network import Kind, Network, Node, checked_shape, is_certain, table_shape

StatePlan = Sequence[tuple[str, int | None]]
"""The new states in order, each with the index that it had before, or None if it is new."""
_ABSENT = ("no", "false", "absent", "none", "off", "0")
HUGE_TABLE = 10_000
"""Entries past which nobody could fill a table in, and little data could fit it."""


def add_nodes(network: Network, nodes: Iterable[Node]) -> Network:
    return replace(network, nodes=(*network.nodes, *nodes))


def remove_nodes(network: Network, names: Collection[str]) -> Network:
    kept = (_without_parents(network, node, names) for node in network.nodes if node.name not in names)
    return replace(network, nodes=tuple(kept))


def rename_nodes(network: Network, new_names: Mapping[str, str]) -> Network:
    def renamed(node: Node) -> Node:
        name, *parents = (new_names.get(name, name) for name in (node.name, *node.parents))
        unchanged = name == node.name and tuple(parents) == node.parents
        return node if unchanged else replace(node, name=name, parents=tuple(parents))

    undecided = tuple((new_names.get(a, a), new_names.get(b, b)) for a, b in network.undecided_arcs)
    return replace(network, nodes=tuple(map(renamed, network.nodes)), undecided_arcs=undecided)


def entries_with_arcs(network: Network, arcs: Iterable[Arc]) -> dict[str, int]:
    """How many entries each child's table would have with these arcs added."""
    sizes: dict[str, list[int]] = {}
    for parent, name in arcs:
        sizes.setdefault(name, network.parent_sizes(network[name])).append(len(network[parent].states))
    return {
        name: math.prod(table_shape(network[name].kind, parent_sizes, len(network[name].states)))
        for name, parent_sizes in sizes.items()
    }


def add_arcs(network: Network, arcs: Iterable[Arc]) -> Network:
    """A new parent has no effect at first, so no belief changes."""
    changed: dict[str, Node] = {}
    for parent, name in arcs:
        child = changed.get(name, network[name])
        if parent in child.parents:
            raise InputError(f"There is already an arc from “{parent}” to “{name}”.")
        added, states = len(network[parent].states), len(child.states)
        shape = checked_shape(name, child.kind, [*network.parent_sizes(child), added], states)
        if child.kind == "noisy":
            table = np.vstack([child.table[:-1], noisy_max.no_effect(added, states), child.table[-1]])
        else:
            table = np.broadcast_to(child.table[..., None, :], shape).copy()
        changed[name] = replace(child, parents=(*child.parents, parent), table=table, cases=None)
    return network.with_nodes(changed.values())


def remove_arcs(network: Network, arcs: Collection[Arc]) -> Network:
    return network.with_nodes(
        _without_parents(network, network[name], {parent for parent, child in arcs if child == name})
        for name in {child for _, child in arcs}
    )


def _without_parents(network: Network, node: Node, names: Collection[str]) -> Node:
    """Averages over the parents that go, weighted by the cases behind the rows where there are any.

    A noisy node's leak takes on their average effect.
    """
    axes = tuple(axis for axis, parent in enumerate(node.parents) if parent in names)
    if not axes:
        return node
    parents = tuple(parent for parent in node.parents if parent not in names)
    weighted = node.table * (1.0 if node.cases is None else np.nan_to_num(node.cases[..., None], nan=1.0) + 1e-9)
    if node.kind != "noisy":
        node = node.recounted(lambda counts: np.asarray(counts.sum(axis=axes)))
        return _rewritten(node, parents, normalised(weighted.sum(axis=axes)), node.cases)
    sizes = network.parent_sizes(node)
    kept = np.repeat([parent not in names for parent in node.parents] + [True], [*sizes, 1])
    table, causes = node.table[kept], noisy_max.by_cause(weighted, sizes)
    for axis in axes:
        table[-1] = noisy_max.strongest(table[-1], normalised(causes[axis].sum(axis=0)))
    return replace(node.recounted(lambda counts: counts[kept]), parents=parents, table=table)


def _rewritten(node: Node, parents: tuple[str, ...], table: Floats, cases: Floats | None = None) -> Node:
    """With a full table. A deterministic node stays so only while every row is certain."""
    kind: Kind = "deterministic" if node.kind == "deterministic" and is_certain(table) else "table"
    return replace(node, parents=parents, table=table, cases=cases, kind=kind)


def reverse_arc(network: Network, arc: Arc) -> Network:
    """Exact, by Bayes' rule, when both ends have full tables and the same other parents; otherwise the dependence is
    lost."""
    parent, child = network[arc[0]], network[arc[1]]
    if not reverses_exactly(network, arc):
        return add_arcs(remove_arcs(network, [arc]), [(child.name, parent.name)])
    axes = [child.parents.index(name) for name in (*parent.parents, parent.name)]
    joint = (parent.table[..., None] * child.table.transpose([*axes, len(axes)])).swapaxes(-1, -2)
    zeros_fixed = parent.zeros_fixed and child.zeros_fixed
    return network.with_nodes(
        replace(_rewritten(node, parents, normalised(table)), zeros_fixed=zeros_fixed)
        for node, parents, table in (
            (child, parent.parents, joint.sum(-1)),
            (parent, (*parent.parents, child.name), joint),
        )
    )


def reverses_exactly(network: Network, arc: Arc) -> bool:
    parent, child = network[arc[0]], network[arc[1]]
    return set(child.parents) == {parent.name, *parent.parents} and "noisy" not in (parent.kind, child.kind)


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


def set_kind(network: Network, name: str, kind: Kind) -> Network:
    """Exact where the new kind can say the same; otherwise the nearest that it can."""
    node = network[name]
    return network if kind == node.kind else network.with_nodes([of_kind(network, node, kind)])


def absent_last(node: Node) -> StatePlan | None:
    """The order that a noisy node needs, if a state whose name means absent is not yet the last.

    States that rose from it are reversed, so that they run from the strongest.
    """
    plan = [(state, index) for index, state in enumerate(node.states)]
    absent = [entry for entry in plan if entry[0].strip().lower() in _ABSENT]
    if not absent or plan[-1] in absent:
        return None
    return plan[::-1] if absent[0] == plan[0] else [*(entry for entry in plan if entry != absent[0]), absent[0]]


def as_tables(network: Network) -> Network:
    """The same distribution with no noisy node."""
    noisy = [of_kind(network, node, "table") for node in network.nodes if node.kind == "noisy"]
    return network.with_nodes(noisy) if noisy else network


def of_kind(network: Network, node: Node, kind: Kind) -> Node:
    sizes, table = network.parent_sizes(node), node.table
    checked_shape(node.name, kind, sizes, len(node.states))
    if node.kind == "noisy":
        table = noisy_max.full_table(table, sizes)
    if kind == "noisy":
        table = noisy_max.nearest_rows(table)
    elif kind == "deterministic":
        table = _most_probable(table)
    return replace(node, kind=kind, table=table, cases=None)


def _most_probable(table: Floats) -> Floats:
    return (np.arange(table.shape[-1]) == table.argmax(axis=-1, keepdims=True)).astype(float)


def set_states(network: Network, name: str, plan: StatePlan) -> Network:
    """A new state gets probability 0 (an equal share in an untouched table) and uniform rows in the children.

    In a noisy child it has no effect, and in a deterministic one it leads to the child's first state.
    """
    node = network[name]
    states = Node.uniform(name, [state for state, _ in plan]).states
    sources = [old or 0 for _, old in plan]
    added = np.array([old is None for _, old in plan])
    checked_shape(name, node.kind, network.parent_sizes(node), len(plan))
    table = node.table[..., sources]
    if np.ptp(node.table) > 1e-12:
        table[..., added] = 0
    if node.kind == "noisy":
        table[:-1][~noisy_max.has_effect(node.table[:-1])] = noisy_max.no_effect(1, len(plan))
    table = _most_probable(table) if node.kind == "deterministic" else normalised(table)
    zeros_fixed = node.zeros_fixed and not (added.any() and node.table.all())
    intervals = node.intervals and tuple((np.nan, np.nan) if old is None else node.intervals[old] for _, old in plan)
    children = (_with_parent_states(network, child, name, plan) for child in network.nodes if name in child.parents)
    return network.with_nodes(
        [replace(node, states=states, table=table, zeros_fixed=zeros_fixed, intervals=intervals), *children]
    )


def _with_parent_states(network: Network, child: Node, parent: str, plan: StatePlan) -> Node:
    axis, sizes, states = child.parents.index(parent), network.parent_sizes(child), len(child.states)
    checked_shape(child.name, child.kind, [*sizes[:axis], len(plan), *sizes[axis + 1 :]], states)
    sources, new_row = [old for _, old in plan], np.full(states, 1 / states)
    if child.kind == "noisy":
        first, after = sum(sizes[:axis]), sum(sizes[: axis + 1])
        own = [None if old is None else first + old for old in sources]
        axis, sources, new_row = (
            0,
            [*range(first), *own, *range(after, len(child.table))],
            noisy_max.no_effect(1, states),
        )
    elif child.kind == "deterministic":
        new_row = _most_probable(new_row)

    def rearranged(values: Floats, new: Floats | float) -> Floats:
        values = values.take([old or 0 for old in sources], axis)
        np.moveaxis(values, axis, 0)[[old is None for old in sources]] = new
        return values

    return replace(child.recounted(lambda counts: rearranged(counts, 0.0)), table=rearranged(child.table, new_row))
