"""A discrete Bayesian network: nodes, arcs and probability tables, without any drawing."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from typing import Literal

import numpy as np

from workbench import limits
from workbench.arrays import Array, Flags, Floats, Integers
from workbench.engine.graphs import directed_path
from workbench.engine.networks import noisy_max
from workbench.engine.networks.structure import Structure
from workbench.errors import InputError
from workbench.models.matching import match_names
from workbench.models.revision import Revised
from workbench.models.tables.row_set import RowSet
from workbench.wording import quoted

Kind = Literal["table", "deterministic", "noisy"]


@dataclass(frozen=True, eq=False)
class Node:
    """`table` has the shape (parent 1, …, parent n, states), and each row sums to 1.

    `cases` has one count for each row from the last fit, NaN once the row is typed over. `seen` counts those of
    them in which the node and its parents were all observed; None means all. Fits leave a `locked` table alone. A zero
    is a statement that fits respect, unless `zeros_fixed` is off: then it only came from a fit or from a newly added
    state. With `intervals`, state i stands for the numbers x with low <= x < high in `intervals[i]`.

    Each row of a deterministic node is certain of one state. A noisy node's `table` has one row for each state of each
    parent and then one for the leak, as `noisy_max` describes.
    """

    name: str
    states: tuple[str, ...]
    parents: tuple[str, ...]
    table: Floats
    cases: Floats | None = None
    locked: bool = False
    zeros_fixed: bool = True
    intervals: tuple[tuple[float, float], ...] | None = None
    kind: Kind = "table"
    title: str = ""
    description: str = ""
    seen: Floats | None = None

    @classmethod
    def uniform(cls, name: str, states: Sequence[str]) -> "Node":
        return cls(name, tuple(states), (), np.ones(len(states)) / max(1, len(states)))

    def __post_init__(self) -> None:
        if not self.name.strip():
            raise InputError("A node needs a name.")
        if not self.states or not all(state.strip() for state in self.states):
            raise InputError(f"“{self.name}” needs at least one state, and each state needs a name.")
        limits.NODE_STATES.check(len(self.states), f"“{self.name}”", "Merge some of its states.")
        for names, what in ((self.states, "state"), (self.parents, "parent")):
            if len(set(names)) < len(names):
                raise InputError(
                    f"“{self.name}” has the {what} {quoted(_repeated(names))} twice. Rename or remove one."
                )
        if self.kind == "deterministic" and not is_certain(self.table):
            raise InputError(
                f"“{self.name}” is deterministic, so each row must give one state 100%. Make it an ordinary node first."
            )

    @property
    def label(self) -> str:
        return self.title or self.name

    @property
    def rows(self) -> Floats:
        return self.table.reshape(-1, len(self.states))

    def recounted(self, change: Callable[[Floats], Floats]) -> "Node":
        """With the same change made to `cases` and `seen`, as when the table's rows are rearranged."""
        if self.cases is None:
            return replace(self, seen=None)
        return replace(self, cases=change(self.cases), seen=None if self.seen is None else change(self.seen))

    def states_of_numbers(self, numbers: Floats) -> Integers:
        """-1 for NaN, and for a number that no interval holds."""
        codes = np.full(len(numbers), -1, dtype=np.int16)
        for index, (low, high) in enumerate(self.intervals or ()):
            codes[(low <= numbers) & (numbers < high)] = index
        return codes

    def state_index(self, state: str) -> int:
        """Forgives case and spaces, and takes a number for the interval that holds it."""
        if state in self.states:
            return self.states.index(state)
        found = match_names([state], self.states).get(state)
        if found is None and self.intervals is not None:
            with suppress(ValueError):
                (index,) = self.states_of_numbers(np.array([float(state)]))
                found = self.states[index] if index >= 0 else None
        if found is None:
            raise InputError(f"“{self.name}” has no state “{state}”. Its states are {quoted(self.states, 12)}.")
        return self.states.index(found)


def is_certain(table: Floats) -> bool:
    return bool(((table == 0) | (table == 1)).all())


def table_shape(kind: Kind, parent_sizes: Sequence[int], states: int) -> tuple[int, ...]:
    return (sum(parent_sizes) + 1, states) if kind == "noisy" else (*parent_sizes, states)


def checked_shape(name: str, kind: Kind, parent_sizes: Sequence[int], states: int) -> tuple[int, ...]:
    """The shape of a node's table, refused if it, or a noisy node's chain, is over the limits."""
    check_table_size(name, shape := table_shape(kind, parent_sizes, states))
    if kind == "noisy":
        check_table_size(name, (len(parent_sizes), states, states, states))
    return shape


def check_table_size(name: str, shape: Sequence[int]) -> None:
    """Call before allocating a table of this shape."""
    limits.NODE_PARENTS.check(len(shape) - 1, f"“{name}”", "Give it fewer parents.")
    limits.NODE_ENTRIES.check(math.prod(shape), f"“{name}”", "Give it fewer parents or states.")


@dataclass(frozen=True, eq=False)
class Network(Revised):
    """`undecided_arcs` were learned from data that could not tell their direction; one that is removed is forgotten.

    The engine sees `structure`, whose first variables are the nodes. After them come, for each noisy node, a draw for
    each parent, the leak's draw, and a chain that finds the strongest draw and ends in the node itself.
    """

    nodes: tuple[Node, ...] = ()
    trained_on: RowSet | None = None
    undecided_arcs: tuple[tuple[str, str], ...] = ()
    description: str = ""

    def __post_init__(self) -> None:
        limits.NETWORK_NODES.check(len(self.nodes), f"“{self.name}”")
        if len(self.index) < len(self.nodes):
            raise InputError(f"There is already a node named {quoted(_repeated(self.names))}. Choose another name.")
        for node in self.nodes:
            if node.table.shape != table_shape(node.kind, self.parent_sizes(node), len(node.states)):
                raise ValueError(f"the table of {node.name!r} does not fit its family")
        try:
            TopologicalSorter(self.parents).prepare()
        except CycleError as error:
            raise InputError(f"The arcs form a cycle: {' → '.join(error.args[1])}. Remove one of them.") from None
        if self.undecided_arcs:
            arcs = set(self.arcs)
            object.__setattr__(self, "undecided_arcs", tuple(arc for arc in self.undecided_arcs if arc in arcs))

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(node.name for node in self.nodes)

    @cached_property
    def index(self) -> Mapping[str, int]:
        return {name: index for index, name in enumerate(self.names)}

    @cached_property
    def parents(self) -> Mapping[str, tuple[str, ...]]:
        return {node.name: node.parents for node in self.nodes}

    @cached_property
    def arcs(self) -> tuple[tuple[str, str], ...]:
        return tuple((parent, node.name) for node in self.nodes for parent in node.parents)

    @cached_property
    def _variables(self) -> list["_Variable"]:
        variables, helpers = [], list[_Variable]()
        for index, node in enumerate(self.nodes):
            parents = tuple(self.index[parent] for parent in node.parents)
            if node.kind != "noisy" or not parents:
                variables.append(_Variable(index, parents, node.table, node.kind == "deterministic"))
                continue
            first = len(self.nodes) + len(helpers)
            *causes, leak = noisy_max.by_cause(node.table, self.parent_sizes(node))
            helpers += [_Variable(index, (parent,), rows, False) for parent, rows in zip(parents, causes, strict=True)]
            helpers.append(_Variable(index, (), leak, False))
            step = noisy_max.chain_step(len(node.states))
            for draw in range(first, first + len(parents)):
                helpers.append(_Variable(index, (len(self.nodes) + len(helpers) - 1, draw), step, True))
            variables.append(helpers.pop())
        return variables + helpers

    @cached_property
    def structure(self) -> Structure:
        sizes = tuple(variable.table.shape[-1] for variable in self._variables)
        return Structure(sizes, tuple(variable.parents for variable in self._variables))

    @cached_property
    def owners(self) -> Integers:
        """The node that each of the structure's variables belongs to."""
        return np.array([variable.owner for variable in self._variables], dtype=np.intp)

    @cached_property
    def rigid(self) -> Flags:
        """The variables whose tables are logic rather than parameters."""
        return np.array([variable.rigid for variable in self._variables], dtype=np.bool_)

    def allowed_entries(self, keep_zeros: bool) -> Flags:
        """The flat entries that a fit may make positive. A noisy node's cause stays off in the states where it is off,
        unless it has no effect at all yet."""
        structure = self.structure
        fixed = np.array([node.zeros_fixed and keep_zeros for node in self.nodes])[self.owners]
        allowed = (self.flat_tables() > 0) | ~structure.per_entry(fixed | self.rigid)
        for index in range(len(self.nodes), len(self._variables)):
            if len(structure.parents[index]) == 1:
                rows = self._variables[index].table
                off = ~noisy_max.has_effect(rows)
                structure.table(allowed, index)[off] = off.all() or rows[off] > 0
        return allowed

    def __getitem__(self, name: str) -> Node:
        return self.nodes[self.index[name]]

    def find(self, name: str) -> Node:
        """Looks up a name that a person typed."""
        found = name if name in self.index else match_names([name], self.names).get(name)
        if found is None:
            raise InputError(f"“{self.name}” has no node “{name}”. Its nodes are {quoted(self.names, 12)}.")
        return self[found]

    def parent_sizes(self, node: Node) -> list[int]:
        return [len(self[parent].states) for parent in node.parents]

    def noisy_rows(self, name: str) -> list[tuple[str, str] | None]:
        """The parent and state of each row of a noisy node; None is the leak."""
        return [*((parent, state) for parent in self[name].parents for state in self[parent].states), None]

    def flat_tables(self) -> Floats:
        """The tables of all the structure's variables, read-only."""
        return self._flat_tables

    @cached_property
    def _flat_tables(self) -> Floats:
        if not self.nodes:
            raise InputError(f"“{self.name}” has no nodes. Add one first.")
        flat = np.concatenate([variable.table.ravel() for variable in self._variables])
        flat.flags.writeable = False
        return flat

    def table_in(self, flat: Array, name: str) -> Array:
        """The view of a flat array that corresponds to the node's `table`, for every kind of node."""
        node, variable = self[name], self.index[name]
        if node.kind == "noisy" and node.parents:
            variable = self.structure.parents[variable][1] - len(node.parents) + 1
        start = self.structure.offsets[variable]
        return flat[start : start + node.table.size].reshape(node.table.shape)

    def with_hidden_helpers(self, codes: Integers) -> Integers:
        """Case codes of shape (nodes, rows), with -1 added for the structure's other variables."""
        helpers = len(self._variables) - len(self.nodes)
        return np.pad(codes, ((0, helpers), (0, 0)), constant_values=-1) if helpers else codes

    def cycle_closed_by(self, parent: str, child: str) -> list[str] | None:
        """The path from `child` to `parent` that an arc from `parent` to `child` would close."""
        return directed_path(self.parents, child, parent)

    def with_nodes(self, changed: Iterable[Node]) -> "Network":
        """Replaces the nodes of the same names."""
        by_name = {node.name: node for node in changed}
        return replace(self, nodes=tuple(by_name.get(node.name, node) for node in self.nodes))


@dataclass(frozen=True, eq=False)
class _Variable:
    owner: int
    parents: tuple[int, ...]
    table: Floats
    rigid: bool


def _repeated(names: Iterable[str]) -> list[str]:
    return [name for name, count in Counter(names).items() if count > 1]
