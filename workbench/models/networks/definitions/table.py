"""A row of probabilities for every combination of the parents' states."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from workbench.arrays import Floats
from workbench.engine.networks.structure import normalised
from workbench.models.networks.definitions.probability_rows import ProbabilityRows, SumsToOne
from workbench.models.networks.domains import StatePlan
from workbench.models.networks.family import Family, Member
from workbench.models.networks.sheet import Combinations, Sheet

_RULE = SumsToOne()


@dataclass(frozen=True, eq=False)
class EveryCombination(ProbabilityRows):
    """`probabilities` has the shape (parent 1, …, parent n, states)."""

    @classmethod
    def shape(cls, parent_sizes: Sequence[int], size: int) -> tuple[int, ...]:
        return (*parent_sizes, size)

    def full_table(self, family: Family) -> Floats:
        return self.probabilities

    def rows_along(self, family: Family, axis: int) -> Floats:
        rows = np.moveaxis(self.probabilities, axis, 0)
        return rows.reshape(len(rows), -1, family.size)

    def condition(self, family: Family, row: int) -> list[tuple[Member, str]]:
        condition = []
        for parent in reversed(family.parents):
            row, state = divmod(row, len(parent.states))
            condition.append((parent, parent.states[state]))
        return condition[::-1]

    def with_parent(self, family: Family, added: Member) -> Self:
        shape = self.checked_shape(family.node.name, family.with_parent(added).parent_sizes, family.size)
        probabilities = np.broadcast_to(self.probabilities[..., None, :], shape).copy()
        return replace(self, probabilities=probabilities, cases=None, seen=None)

    def with_parent_states(self, family: Family, axis: int, plan: StatePlan) -> Self:
        """A new state gets the row that says least."""
        sizes = family.parent_sizes
        sizes[axis] = len(plan)
        self.checked_shape(family.node.name, sizes, family.size)
        return self._rearranged(axis, [old for _, old in plan], self._rows_from(np.ones(family.size)))

    def _averaged(self, axes: Sequence[int]) -> "Table":
        probabilities = normalised(self._weighted().sum(axis=tuple(axes)))
        cases, seen = self._recounted(lambda counts: np.asarray(counts.sum(axis=tuple(axes))))
        return Table(probabilities, cases, seen, self.zeros_fixed)


@dataclass(frozen=True, eq=False)
class Table(EveryCombination):
    @classmethod
    def uniform(cls, size: int) -> Self:
        return cls(np.full(size, 1 / size))

    @classmethod
    def nearest(cls, table: Floats) -> Self:
        return cls(table)

    def without_parents(self, family: Family, axes: Sequence[int]) -> "Table":
        """Averages over them, weighted by the cases behind the rows where there are any."""
        return self._averaged(axes)

    def sheet(self, family: Family) -> Sheet:
        return self._sheet(family, Combinations.of_parents(family), _RULE)
