"""Lines a table up with a network: which column feeds which node, and which value is which state."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from workbench.analyses.tables.roles import check_cells
from workbench.arrays import Integers
from workbench.engine.parallel import parallel_map
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.models.matching import match_names, pair_names
from workbench.models.networks.network import Network
from workbench.models.networks.node import Node
from workbench.models.tables.cells.kinds import retyped
from workbench.models.tables.cells.spelled import Conventions
from workbench.models.tables.column import Column, recoded
from workbench.models.tables.dataset import Dataset
from workbench.models.tables.intervals import only_state, states_within
from workbench.wording import counted, quoted

NONE = ""
"""In a user's choices: no column for the node, or no state for the value."""


@dataclass(frozen=True, eq=False)
class Binding:
    """One node's column, if it has one. `states` maps each value that occurs to a state, `NONE`, or None if unknown.

    `codes` index `labels`, which occur `counts` times. A number node has one label, for every cell that is not a gap.
    """

    node: Node
    column: str | None
    codes: Integers
    labels: Sequence[str]
    counts: Integers
    states: Mapping[str, str | None]

    @property
    def unmatched(self) -> list[str]:
        return [label for label, state in self.states.items() if state is None]

    def state_codes(self) -> Integers:
        """All -1 for a number node."""
        index = {state: position for position, state in enumerate(self.node.states_if_any)}
        return recoded(self.codes, [index.get(self.states.get(label) or NONE, -1) for label in self.labels])


def value_key(node: str, value: str) -> str:
    return f"{node}:{value}"


def bind(
    network: Network, table: Dataset, columns: Mapping[str, str], values: Mapping[str, str], progress: Progress
) -> list[Binding]:
    """Matches by name, except where the user chose: `columns` by node, and `values` by `value_key`."""
    chosen = {network.find(node).name: name and table.column(name, "columns").name for node, name in columns.items()}
    free = [name for name in table.names if name not in chosen.values()]
    names = {**pair_names([node for node in network.names if node not in chosen], free), **chosen}

    def bound(node: Node) -> Binding:
        if not names.get(node.name):
            return Binding(node, None, np.full(table.rows, -1, dtype=np.int8), (), np.zeros(0, dtype=np.int64), {})
        column = table.column(names[node.name])
        if node.is_number:
            gaps = -column.is_missing().astype(np.int8)
            return Binding(node, column.name, gaps, ("a number",), np.array([len(column) - column.missing]), {})
        codes, labels = _values(column, node)
        counts = np.bincount(codes.astype(np.intp) + 1, minlength=len(labels) + 1)[1:]
        present = [label for label, count in zip(labels, counts, strict=True) if count]
        matches = match_names(present, node.states)
        states = {label: matches.get(label) for label in present}
        for label in present if values else ():
            if (state := values.get(value_key(node.name, label))) is not None:
                states[label] = state and node.states[node.state_index(state)]
        return Binding(node, column.name, codes, labels, counts, states)

    return parallel_map(bound, network.nodes, progress)


def _values(column: Column, node: Node) -> tuple[Integers, tuple[str, ...]]:
    """A cell typed exactly as a state is that state, even if it was read as missing or merged with another."""
    if node.intervals is not None and column.kind == "number" and not _names_states(column, node):
        return _intervals(column, node)
    codes, labels = column.categories()
    if column.typed is None:
        return codes, labels
    exact = set(node.states).intersection(column.typed.unique().cast(pa.string()).to_pylist()).difference(labels)
    if not exact:
        return codes, labels
    typed_codes, spellings = column.spellings()
    added = {text: len(labels) + place for place, text in enumerate(sorted(exact))}
    revived = recoded(typed_codes, [added.get(text, -1) for text in spellings])
    return np.where(revived >= 0, revived, codes), (*labels, *added)


def _names_states(column: Column, node: Node) -> bool:
    """Whether the cells are the states' names rather than measurements, as when states are named 1, 2, 3."""
    if column.typed is None or len(column.typed[:1000].unique()) > len(node.states) + 1:
        return False
    return set(column.spellings()[1]) <= {"", *node.states}


def _intervals(column: Column, node: Node) -> tuple[Integers, tuple[str, ...]]:
    """Numbers go to the states whose intervals hold them. Those that none holds stand under one label.

    A limit that spans several states keeps its own label.
    """
    assert node.intervals is not None
    codes = node.states_of_numbers(column.stand_ins()).astype(np.int32)
    limits = np.flatnonzero(column.is_limit())
    within = states_within(column.take(limits).stated_bounds(), node.intervals)
    codes[limits] = only_state(within)
    codes[(codes < 0) & ~column.is_missing()] = len(node.states)
    spanning = limits[within.sum(axis=1) > 1]
    own_codes, own_labels = column.take(spanning).categories()
    codes[spanning] = own_codes.astype(np.int32) + len(node.states) + 1
    return codes, (*node.states, "numbers outside every interval", *own_labels)


def case_codes(bindings: Sequence[Binding], table: Dataset, progress: Progress) -> Integers:
    """State indices of shape (nodes, rows), -1 where missing. Refuses while any value has no state."""
    if not any(binding.column for binding in bindings):
        raise InputError(
            f"No column of “{table.name}” matches a node. The columns are {quoted(table.names)}; the nodes are "
            f"{quoted(binding.node.name for binding in bindings)}. Choose a column for each node.",
            "columns",
        )
    check_cells(table, (binding.column for binding in bindings))
    for binding in bindings:
        if binding.node.is_number and binding.column and binding.counts.any():
            _check_numbers(table.column(binding.column), binding.node)
        if unmatched := binding.unmatched:
            row = int(np.argmax(binding.codes == binding.labels.index(unmatched[0]))) + 1
            raise InputError(
                f"Column “{binding.column}” of “{table.name}” has {counted(len(unmatched), 'value')} that no state of "
                f"“{binding.node.name}” matches: {quoted(unmatched)} (see data row {row:,}). The states are "
                f"{quoted(binding.node.states)}. Map each value to a state, or to nothing to treat it as missing.",
                "values",
            )
    codes = np.empty((len(bindings), table.rows), dtype=np.int16)
    for index, binding in enumerate(bindings):
        progress.check()
        codes[index] = binding.state_codes()
    return codes


def _check_numbers(column: Column, node: Node) -> None:
    if column.kind != "number":
        are_words = retyped(column, "number", Conventions())[0].is_missing() & ~column.is_missing()
        cause = f"{column.first_cell(are_words)} is not one" if are_words.any() else f"“{column.name}” is not read so"
        raise InputError(
            f"“{node.name}” is a number node and needs numbers, but {cause}. Make the column numbers in the Data "
            "panel, or choose another.",
            "columns",
        )


def binding_warnings(bindings: Sequence[Binding]) -> list[str]:
    warnings = []
    for binding in bindings:
        if blanked := [label for label, state in binding.states.items() if state == NONE]:
            warnings.append(f"In column “{binding.column}”, treated as missing: {quoted(blanked)}.")
    return warnings
