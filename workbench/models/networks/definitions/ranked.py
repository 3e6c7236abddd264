"""A ranked node: ordered states that follow a weighted mean, minimum or maximum of ordered parents."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self, get_args

import numpy as np

from workbench.arrays import Flags, Floats
from workbench.checks import Checked, require
from workbench.engine.networks import ranked
from workbench.engine.networks.ranked import Blend
from workbench.errors import InputError
from workbench.models.networks.definitions.probability_rows import check_table_size
from workbench.models.networks.definitions.table import Table
from workbench.models.networks.domains import StatePlan
from workbench.models.networks.family import Family, Member
from workbench.models.networks.sheet import Listed, RowRule, Sheet
from workbench.models.networks.state_order import runs_downwards
from workbench.typed_numbers import typed_number
from workbench.wording import number

_LEAST_SPREAD = 0.01
_MOST_SPREAD = 10.0
"""On the scale from 0 to 1. Beyond these a row is already as good as certain, or uniform."""
_USUAL_SPREAD = 0.15
"""It leaves the middle of three states about three chances in four when every parent is at its middle."""
_NO_TREND = 1e-9


class _WeightsAndSpread(RowRule):
    def parsed(self, text: str) -> float:
        try:
            return typed_number(text)
        except ValueError:
            raise InputError(f"“{text[:40]}” is not a number. Type one such as 2 or 0.15.") from None

    def shown(self, cell: float) -> str:
        return number(cell)

    def unfinished(self, cells: Floats) -> Flags:
        return np.zeros(len(cells), dtype=bool)

    def fault(self, row: Floats) -> str:
        return ""

    def settled(self, cells: Floats) -> Floats:
        if not np.isfinite(cells).all():
            raise InputError("Each weight and the spread need a number. A weight of 0 gives a parent no effect.")
        if not _LEAST_SPREAD <= cells[-1, 0] <= _MOST_SPREAD:
            raise InputError(
                f"The spread runs from {_LEAST_SPREAD:g}, nearly certain, to {_MOST_SPREAD:g}, anything may happen. "
                f"Try {_USUAL_SPREAD:g}."
            )
        return cells


_RULE = _WeightsAndSpread()


@dataclass(frozen=True, eq=False)
class Ranked(Checked):
    """A positive weight means that more of its parent brings more of the node.

    `falls` says that the node's states are listed from most to least, as yes, no is, and `parents_fall` says so of
    each parent. Both are read from the names once and then kept, so that renaming a state changes no probability.
    """

    weights: tuple[float, ...]
    parents_fall: tuple[bool, ...]
    falls: bool = False
    blend: Blend = "mean"
    spread: float = _USUAL_SPREAD

    def __post_init__(self) -> None:
        self.check()

    def check(self) -> None:
        are_weights = len(self.weights) == len(self.parents_fall) and all(map(math.isfinite, self.weights))
        require(are_weights, "the weights of a ranked node are not one number for each parent")
        require(self.blend in get_args(Blend), "a ranked node follows neither a mean, a minimum nor a maximum")
        require(_LEAST_SPREAD <= self.spread <= _MOST_SPREAD, "the spread of a ranked node is out of range")

    def check_family(self, family: Family) -> None:
        if len(self.weights) != len(family.parents):
            raise ValueError(f"the weights of {family.node.name!r} do not fit its family")
        check_table_size(family.node.name, (*family.parent_sizes, family.size))

    @classmethod
    def resembling(cls, table: Floats, family: Family) -> Self:
        """With the table's trends, or with equal weights if it has none."""
        parents_fall = tuple(runs_downwards(parent.states) for parent in family.parents)
        even = cls((1.0,) * len(parents_fall), parents_fall, runs_downwards(family.node.states))
        slopes, spread = ranked.trends(table)
        steepest = np.abs(slopes).max(initial=0)
        if steepest < _NO_TREND:
            return even
        weights = (even._along_states() * slopes / steepest).round(2) + 0.0
        return replace(even, weights=tuple(weights.tolist()), spread=max(_LEAST_SPREAD, round(spread, 2)))

    def as_table(self, family: Family) -> Table:
        centres = ranked.blended(family.parent_sizes, self._along_states(), self._blend_along_states())
        return Table(ranked.rows_around(centres, self.spread, family.size))

    def entry_count(self, family: Family) -> int:
        return len(family.parents) + 1

    def with_parent(self, family: Family, added: Member) -> Self:
        parents_fall = (*self.parents_fall, runs_downwards(added.states))
        return replace(self, weights=(*self.weights, 0.0), parents_fall=parents_fall)

    def without_parents(self, family: Family, axes: Sequence[int]) -> "Ranked | Table":
        """With no parent left, it keeps its average row as a table."""
        kept = [axis for axis in range(len(self.weights)) if axis not in axes]
        if not kept:
            return self.as_table(family).without_parents(family, axes)
        weights = tuple(self.weights[axis] for axis in kept)
        return replace(self, weights=weights, parents_fall=tuple(self.parents_fall[axis] for axis in kept))

    def with_states(self, family: Family, plan: StatePlan) -> Self:
        return replace(self, falls=self.falls != _reverses(plan))

    def with_parent_states(self, family: Family, axis: int, plan: StatePlan) -> Self:
        parents_fall = list(self.parents_fall)
        parents_fall[axis] ^= _reverses(plan)
        return replace(self, parents_fall=tuple(parents_fall))

    def sheet(self, family: Family) -> Sheet:
        pushes = [(parent.label, self._push(family, axis)) for axis, parent in enumerate(family.parents)]
        labels = Listed(("Parent", "Effect"), (*pushes, ("Spread", "0.05 is sure, 0.3 vague")))
        cells = np.array([*self.weights, self.spread])[:, None]
        return Sheet(f"{family.node.label}, ranked", labels, ("Weight",), cells, _RULE)

    def with_cells(self, cells: Floats) -> Self:
        *weights, spread = cells[:, 0].tolist()
        return replace(self, weights=tuple(weights), spread=spread)

    def _along_states(self) -> Floats:
        """The weights, positive where a parent's later states bring the node's later states."""
        return np.where(np.array(self.parents_fall) != self.falls, -1, 1) * np.array(self.weights)

    def _blend_along_states(self) -> Blend:
        opposite: dict[Blend, Blend] = {"mean": "mean", "min": "max", "max": "min"}
        return opposite[self.blend] if self.falls else self.blend

    def _push(self, family: Family, axis: int) -> str:
        """Such as `yes → high`."""
        if not self.weights[axis]:
            return "none"
        most = 0 if self.parents_fall[axis] else -1
        reached = 0 if (self.weights[axis] < 0) != self.falls else -1
        return f"{family.parents[axis].states[most]} → {family.node.states[reached]}"


def _reverses(plan: StatePlan) -> bool:
    kept = [old for _, old in plan if old is not None]
    return len(kept) > 1 and all(first > second for first, second in pairwise(kept))
