"""A network's graph by index, and the layout of all its tables in one flat array."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from graphlib import TopologicalSorter
from itertools import accumulate

import numpy as np

from workbench.arrays import Array, Floats, Integers


@dataclass(frozen=True)
class Structure:
    """Node i has `sizes[i]` states. Its table has the shape (parent 1, …, parent n, node), in C order."""

    sizes: tuple[int, ...]
    parents: tuple[tuple[int, ...], ...]

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash((self.sizes, self.parents))

    def family(self, node: int) -> tuple[int, ...]:
        return (*self.parents[node], node)

    def shape(self, node: int) -> tuple[int, ...]:
        return tuple(self.sizes[member] for member in self.family(node))

    def strides(self, variables: Sequence[int]) -> dict[int, int]:
        """Each variable's stride in a C-order table over `variables`."""
        strides, stride = {}, 1
        for variable in reversed(variables):
            strides[variable] = stride
            stride *= self.sizes[variable]
        return strides

    @cached_property
    def offsets(self) -> Integers:
        """Where each node's table starts in the flat array, then the array's length."""
        return np.cumsum([0, *(math.prod(self.shape(node)) for node in range(len(self.sizes)))])

    @cached_property
    def topological_order(self) -> tuple[int, ...]:
        return tuple(TopologicalSorter(dict(enumerate(self.parents))).static_order())

    @cached_property
    def children(self) -> tuple[tuple[int, ...], ...]:
        children: list[list[int]] = [[] for _ in self.sizes]
        for node, parents in enumerate(self.parents):
            for parent in parents:
                children[parent].append(node)
        return tuple(map(tuple, children))

    @cached_property
    def state_offsets(self) -> list[int]:
        """Where each node starts in an array with one number for every state, then that array's length."""
        return list(accumulate(self.sizes, initial=0))

    def ancestral(self, nodes: Iterable[int]) -> list[int]:
        """These nodes and all their ancestors, in order."""
        found, waiting = set[int](), list(nodes)
        while waiting:
            if (node := waiting.pop()) not in found:
                found.add(node)
                waiting += self.parents[node]
        return sorted(found)

    def part(self, nodes: Sequence[int]) -> "Structure":
        """Of an ancestral set of nodes, numbered afresh."""
        index = {node: position for position, node in enumerate(nodes)}
        parents = tuple(tuple(index[parent] for parent in self.parents[node]) for node in nodes)
        return Structure(tuple(self.sizes[node] for node in nodes), parents)

    def table(self, flat: Array, node: int) -> Array:
        """A view of one node's part of a flat array."""
        return flat[self.offsets[node] : self.offsets[node + 1]].reshape(self.shape(node))

    def per_entry(self, per_node: Array) -> Array:
        return np.repeat(per_node, np.diff(self.offsets), axis=-1)

    def row_totals(self, flat: Floats) -> Floats:
        """For each entry, the sum of the table row that it lies in. `flat` may be a stack of flat arrays."""
        starts, widths = self._rows
        return np.repeat(np.add.reduceat(flat, starts, axis=-1), widths, axis=-1)

    def state_totals(self, flat: Floats) -> Floats:
        """For each state of each node, the sum over the rows of its table."""
        return np.bincount(self.state_of_entry, flat, self.state_offsets[-1]).astype(float)

    @cached_property
    def state_of_entry(self) -> Integers:
        """The state that each flat entry is about, numbered as by `state_offsets`."""
        places = np.arange(self.offsets[-1]) - self.per_entry(self.offsets[:-1])
        return self.per_entry(np.array(self.state_offsets[:-1])) + places % self.per_entry(np.array(self.sizes))

    @cached_property
    def _rows(self) -> tuple[Integers, Integers]:
        sizes = np.array(self.sizes, dtype=np.int64)
        widths = np.repeat(sizes, np.diff(self.offsets) // sizes)
        return np.cumsum(widths) - widths, widths


def normalised(rows: Floats) -> Floats:
    """Each row scaled to sum to 1; an all-zero row becomes uniform."""
    totals = rows.sum(axis=-1, keepdims=True)
    return np.divide(rows, totals, out=np.full(rows.shape, 1 / rows.shape[-1]), where=totals > 0)
