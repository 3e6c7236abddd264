"""A noisy node: each parent acts alone, and the strongest effect wins."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from workbench.arrays import Floats
from workbench.engine.networks import noisy_max
from workbench.engine.networks.structure import normalised
from workbench.models.networks.definitions.probability_rows import (
    REMAINDER_DECIMALS,
    ProbabilityRows,
    SumsToOne,
    check_table_size,
)
from workbench.models.networks.domains import StatePlan
from workbench.models.networks.family import Family, Member
from workbench.models.networks.sheet import Listed, Sheet

_ABSENT = ("no", "false", "absent", "none", "off", "0")


class _OffTakesTheRest(SumsToOne):
    def after_typing(self, row: Floats, column: int) -> Floats:
        effects = row[:-1]
        if column < len(effects) and effects.sum() <= 1:
            return np.append(effects, round(1 - effects.sum(), REMAINDER_DECIMALS))
        return super().after_typing(row, column)


_RULE = _OffTakesTheRest()


@dataclass(frozen=True, eq=False)
class NoisyMax(ProbabilityRows):
    """`probabilities` has a row for each state of each parent and then one for the leak, as `noisy_max` describes."""

    @classmethod
    def shape(cls, parent_sizes: Sequence[int], size: int) -> tuple[int, ...]:
        return (sum(parent_sizes) + 1, size)

    @classmethod
    def checked_shape(cls, name: str, parent_sizes: Sequence[int], size: int) -> tuple[int, ...]:
        """The chain through which the engine sees it counts too."""
        shape = super().checked_shape(name, parent_sizes, size)
        check_table_size(name, (len(parent_sizes), size, size, size))
        return shape

    @classmethod
    def nearest(cls, table: Floats) -> Self:
        return cls(noisy_max.nearest_rows(table))

    def by_cause(self, family: Family) -> list[Floats]:
        """Each parent's rows, and last the leak's one row."""
        return noisy_max.by_cause(self.probabilities, family.parent_sizes)

    def full_table(self, family: Family) -> Floats:
        check_table_size(family.node.name, (*family.parent_sizes, family.size))
        return noisy_max.full_table(self.probabilities, family.parent_sizes)

    def rows_along(self, family: Family, axis: int) -> Floats:
        """The one context is that of the cause acting alone."""
        return self.by_cause(family)[axis][:, None]

    def condition(self, family: Family, row: int) -> list[tuple[Member, str]]:
        return _causes(family)[row : row + 1]

    def worded(self, condition: str) -> str:
        return f"{condition} alone" if condition else "leak"

    def with_parent(self, family: Family, added: Member) -> Self:
        self.checked_shape(family.node.name, family.with_parent(added).parent_sizes, family.size)
        no_effect = noisy_max.no_effect(len(added.states), family.size)
        probabilities = np.vstack([self.probabilities[:-1], no_effect, self.probabilities[-1]])
        return replace(self, probabilities=probabilities, cases=None, seen=None)

    def without_parents(self, family: Family, axes: Sequence[int]) -> Self:
        """The leak takes on their average effect."""
        sizes = family.parent_sizes
        kept = np.repeat([axis not in axes for axis in range(len(sizes) + 1)], [*sizes, 1])
        probabilities = self.probabilities[kept]
        causes = noisy_max.by_cause(self._weighted(), sizes)
        for axis in axes:
            probabilities[-1] = noisy_max.strongest(probabilities[-1], normalised(causes[axis].sum(axis=0)))
        cases, seen = self._recounted(lambda counts: counts[kept])
        return replace(self, probabilities=probabilities, cases=cases, seen=seen)

    def with_parent_states(self, family: Family, axis: int, plan: StatePlan) -> Self:
        """A new state has no effect."""
        sizes = family.parent_sizes
        first = sum(sizes[:axis])
        after = first + sizes[axis]
        sizes[axis] = len(plan)
        self.checked_shape(family.node.name, sizes, family.size)
        own = [None if old is None else first + old for _, old in plan]
        sources = [*range(first), *own, *range(after, len(self.probabilities))]
        return self._rearranged(0, sources, noisy_max.no_effect(1, family.size))

    def sheet(self, family: Family) -> Sheet:
        causes = [(parent.label, state) for parent, state in _causes(family)]
        labels = Listed(("Cause, acting alone", "In state"), (*causes, ("Leak: all other causes", "")))
        return self._sheet(family, labels, _RULE)

    def _rows_from(self, masses: Floats) -> Floats:
        """A cause that had no effect still has none, whichever state is now the last."""
        masses[:-1][~noisy_max.has_effect(self.probabilities[:-1])] = noisy_max.no_effect(1, masses.shape[-1])
        return normalised(masses)


def _causes(family: Family) -> list[tuple[Member, str]]:
    return [(parent, state) for parent in family.parents for state in parent.states]


def absent_last(states: Sequence[str]) -> StatePlan | None:
    """The order that a noisy node needs, if a state whose name means absent is not yet the last.

    States that rose from it are reversed, so that they run from the strongest.
    """
    plan = [(state, index) for index, state in enumerate(states)]
    absent = [entry for entry in plan if entry[0].strip().lower() in _ABSENT]
    if not absent or plan[-1] in absent:
        return None
    return plan[::-1] if absent[0] == plan[0] else [*(entry for entry in plan if entry != absent[0]), absent[0]]
