"""Changes that a fit may first make to the nodes' states: better cut points, and a state for missing values."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from workbench.analyses.networks.binding import Binding
from workbench.arrays import Integers
from workbench.engine.networks.structure import normalised
from workbench.engine.progress import Progress
from workbench.engine.tables.discretisation import family_cuts
from workbench.errors import InputError
from workbench.models.networks.definitions.linear_gaussian import LinearGaussian
from workbench.models.networks.definitions.repeating import Repeating
from workbench.models.networks.definitions.table import Table
from workbench.models.networks.domains import States
from workbench.models.networks.edits import set_states
from workbench.models.networks.network import Network
from workbench.models.networks.node import Node
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset
from workbench.models.tables.intervals import clear_of_limits, cut_column, numbers_to_cut
from workbench.models.temporal.nodes import repeating, repeats, tables_of
from workbench.wording import quoted

MISSING = "missing"
_STARTING_SHARE = 0.1


def with_rechosen_cuts(
    network: Network, bindings: Sequence[Binding], table: Dataset, locked: Collection[str], progress: Progress
) -> tuple[Network, list[str], list[str]]:
    """Each node in turn, against its relatives as they then stand. Also says what changed, and what could not."""
    codes = {binding.node.name: binding.state_codes() for binding in bindings if binding.column}
    codes = {name: states for name, states in codes.items() if not network[name].is_number}
    changes, warnings = [], []
    for binding in bindings:
        progress.check()
        node = network[binding.node.name]
        if node.intervals is None or not binding.column or (numbers := table.column(binding.column)).kind != "number":
            continue
        children = [child for child in network.nodes if node.name in child.parent_names]
        if not all(_is_free(other, locked) for other in (node, *children)):
            warnings.append(f"“{node.name}” kept its cut points, since a table that uses them is locked or special.")
        elif relatives := _relatives(node, children, codes):
            cut = cut_column(numbers, clear_of_limits(numbers, family_cuts(numbers_to_cut(numbers), relatives)))
            network, codes[node.name] = _with_intervals(network, node, cut, numbers), cut.values
            changes.append(f"“{node.name}” was cut against its family into {quoted(cut.states)}.")
    if not changes and not warnings:
        warnings.append("No cut points were rechosen: that needs a node of numbers with an observed neighbour.")
    return network, changes, warnings


def _is_free(node: Node, locked: Collection[str], kinds: tuple[type, ...] = (Table, LinearGaussian)) -> bool:
    """Whether a fit may reshape its table, which must be of one of these kinds."""
    return isinstance(node.definition, kinds) and not node.locked and node.name not in locked


def _relatives(
    node: Node, children: Sequence[Node], codes: dict[str, Integers]
) -> list[tuple[Integers, Sequence[Integers]]]:
    parents = [codes[name] for name in node.parent_names if name in codes]
    return [
        *((parent, parents[:index]) for index, parent in enumerate(parents)),
        *(
            (codes[child.name], [codes[name] for name in child.parent_names if name != node.name and name in codes])
            for child in children
            if child.name in codes
        ),
    ]


def _with_intervals(network: Network, node: Node, cut: Column, numbers: Column) -> Network:
    """A new state starts from the old one that held most of its rows. States without an interval stay."""
    assert node.intervals is not None and cut.intervals is not None
    old = np.maximum(node.states_of_numbers(numbers.stand_ins()), 0)
    plan = [
        (state, int(np.bincount(old[cut.values == code], minlength=1).argmax()))
        for code, state in enumerate(cut.states)
    ]
    others = [(node.states[code], code) for code, (low, _) in enumerate(node.intervals) if np.isnan(low)]
    network = set_states(network, node.name, [*plan, *others])
    intervals = (*cut.intervals, *(node.intervals[code] for _, code in others))
    recut = network[node.name]
    return network.with_nodes([replace(recut, domain=States(recut.states, intervals))])


def with_missing_states(
    network: Network, bindings: Sequence[Binding], columns: Collection[str], locked: Collection[str]
) -> tuple[Network, list[Binding]]:
    """The gaps of these columns count as the state `missing`, which their nodes get if they lack it."""
    if unused := set(columns).difference(binding.column for binding in bindings):
        raise InputError(f"No node is fed by {quoted(sorted(unused))}. Choose other columns.", "missing_as_state")
    for node in (binding.node for binding in bindings if binding.column in columns):
        if node.is_number:
            problem = f"“{node.name}” is a number node, so it has no states."
            raise InputError(f"{problem} Cut it into ranges, or untick its column.", "missing_as_state")
        if MISSING not in node.states:
            if not _is_free(node, locked, (Table, Repeating)):
                problem = f"The table of “{node.name}” is locked or special, so it cannot get a new state."
                raise InputError(f"{problem} Add the state “{MISSING}” by hand.", "missing_as_state")
            network = _with_missing_state(network, node)
    bindings = [replace(binding, node=network[binding.node.name]) for binding in bindings]
    return network, [_gaps_filled(binding) if binding.column in columns else binding for binding in bindings]


def _with_missing_state(network: Network, node: Node) -> Network:
    before = tables_of(network, node)
    network = set_states(network, node.name, [*((state, at) for at, state in enumerate(node.states)), (MISSING, None)])
    node = network[node.name]
    tables = []
    for (_, old), (parents, table) in zip(before, tables_of(network, node), strict=True):
        masses = table.probabilities.copy()
        masses[..., -1] = np.maximum(masses[..., -1], _STARTING_SHARE)
        tables.append((parents, replace(table, probabilities=normalised(masses), zeros_fixed=old.zeros_fixed)))
    return network.with_nodes([repeating(node, tables) if repeats(node) else replace(node, definition=tables[0][1])])


def _gaps_filled(binding: Binding) -> Binding:
    gaps, label = binding.codes < 0, "(empty)"
    return replace(
        binding,
        codes=np.where(gaps, np.int32(len(binding.labels)), binding.codes),
        labels=(*binding.labels, label),
        counts=np.append(binding.counts, gaps.sum()),
        states={**binding.states, label: MISSING},
    )
