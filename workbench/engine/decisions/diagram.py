"""An influence diagram by index."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from workbench.arrays import Floats


@dataclass(frozen=True, eq=False)
class Diagram:
    """Each of the `tables` has the shape (parent 1, …, parent n, node), and a decision has none.

    A node of size 1 is nobody's parent. Its table holds utilities if it is among the `utilities`, with -inf for what
    is forbidden, and otherwise the likelihood of a finding. `decisions` are in the order in which they are taken.
    With `full_memory`, each also knows the earlier ones and their parents.
    """

    sizes: tuple[int, ...]
    parents: tuple[tuple[int, ...], ...]
    tables: Mapping[int, Floats]
    decisions: tuple[int, ...]
    utilities: frozenset[int]
    full_memory: bool

    @property
    def findings(self) -> list[int]:
        return [node for node in self.tables if self.sizes[node] == 1 and node not in self.utilities]

    def knowing(self, node: int) -> "Diagram":
        """With every decision told of a node that none of them affects."""
        parents = list(self.parents)
        for decision in self.decisions:
            if self.sizes[node] > 1 and node not in parents[decision]:
                parents[decision] += (node,)
        return replace(self, parents=tuple(parents))
