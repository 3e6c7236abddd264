"""What the user knows about the arcs beforehand."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from typing import TypeAlias

import numpy as np

from workbench.arrays import Flags, Integers

Parents: TypeAlias = tuple[int, ...]
Graph: TypeAlias = tuple[Parents, ...]
"""Each node's parents, in rising order."""


@dataclass(frozen=True, eq=False)
class Constraints:
    """`allowed[parent, child]` is False on the diagonal. `required` is acyclic, allowed and within `most_parents`."""

    allowed: Flags
    required: Graph
    most_parents: int

    @classmethod
    def none(cls, nodes: int) -> "Constraints":
        return cls(~np.eye(nodes, dtype=np.bool_), ((),) * nodes, nodes)

    def candidates(self, child: int, parents: Parents) -> Integers:
        """The nodes that may become one more parent."""
        free = self.allowed[:, child] & (len(parents) < self.most_parents)
        free[list(parents)] = False
        return free.nonzero()[0]


def arcs_of(graph: Graph) -> list[tuple[int, int]]:
    return [(parent, child) for child, parents in enumerate(graph) for parent in parents]


def with_families(graph: Graph, families: Mapping[int, Parents]) -> Graph:
    return tuple(families.get(child, parents) for child, parents in enumerate(graph))


def toggled(parents: Parents, *nodes: int) -> Parents:
    """With those of the nodes that it lacked, and without those that it had."""
    return tuple(sorted(set(parents) ^ set(nodes)))


def is_acyclic(graph: Graph) -> bool:
    try:
        TopologicalSorter(dict(enumerate(graph))).prepare()
    except CycleError:
        return False
    return True


def named(arcs: Iterable[tuple[int, int]], names: Sequence[str]) -> tuple[tuple[str, str], ...]:
    return tuple((names[parent], names[child]) for parent, child in arcs)


def members_of(bits: int) -> Parents:
    """The nodes of a set that is held as the bits of a number."""
    members = []
    while bits:
        members.append((bits & -bits).bit_length() - 1)
        bits &= bits - 1
    return tuple(members)
