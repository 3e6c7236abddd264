"""The two kinds of node that make a network an influence diagram."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Self, TypeAlias

import numpy as np

from workbench.arrays import Flags, Floats
from workbench.checks import Checked, require
from workbench.errors import InputError
from workbench.models.networks.definitions.probability_rows import check_table_size
from workbench.models.networks.domains import Payoff, StatePlan, States
from workbench.models.networks.family import Family, Member
from workbench.models.networks.sheet import Combinations, Listed, RowRule, Sheet
from workbench.typed_numbers import typed_amount

Memory: TypeAlias = Literal["full", "limited"]
FORBIDDEN = "forbidden"
_LARGEST = 1e100


class _Amount(RowRule):
    def parsed(self, text: str) -> float:
        if text.strip().lower() in (FORBIDDEN, "-inf"):
            return -math.inf
        try:
            value = typed_amount(text) if text.strip() else 0.0
        except ValueError:
            value = math.nan
        if not abs(value) < _LARGEST:
            raise InputError(f"“{text[:40]}” is not a utility. Type a number such as 200 or -70, or “{FORBIDDEN}”.")
        return value

    def shown(self, cell: float) -> str:
        return FORBIDDEN if cell == -math.inf else f"{cell + 0.0:,.12g}"

    def unfinished(self, cells: Floats) -> Flags:
        return np.asarray(np.isnan(cells).any(axis=1))

    def fault(self, row: Floats) -> str:
        return "is empty"

    def settled(self, cells: Floats) -> Floats:
        return np.where(np.isnan(cells), 0.0, cells)


_RULE = _Amount()


def _check_parents(family: Family) -> None:
    for parent in family.parents:
        if not isinstance(parent.domain, States):
            raise InputError(
                f"“{family.node.name}” can depend only on nodes with states, and “{parent.name}” has none. "
                + ("Utilities add up by themselves." if isinstance(parent.domain, Payoff) else "Cut it into ranges.")
            )


@dataclass(frozen=True, eq=False)
class Decision(Checked):
    """Its states are the options, and its parents are known when it is taken.

    With full `memory` it also knows the earlier decisions and what they knew. A diagram's decisions share theirs.
    """

    memory: Memory = "full"

    def check(self) -> None:
        require(self.memory in ("full", "limited"), "a decision's memory is neither full nor limited")

    def check_family(self, family: Family) -> None:
        require(isinstance(family.node.domain, States), "a decision has no options")
        _check_parents(family)

    def entry_count(self, family: Family) -> int:
        return 0

    def with_parent(self, family: Family, added: Member) -> Self:
        return self

    def without_parents(self, family: Family, axes: Sequence[int]) -> Self:
        return self

    def with_states(self, family: Family, plan: StatePlan) -> Self:
        return self

    def with_parent_states(self, family: Family, axis: int, plan: StatePlan) -> Self:
        return self

    def sheet(self, family: Family) -> Sheet:
        """It has no numbers to type."""
        return Sheet(
            f"Decision: {family.node.label}", Listed((), ()), family.node.states, np.empty((0, family.size)), _RULE
        )

    def with_cells(self, cells: Floats) -> Self:
        return self


@dataclass(frozen=True, eq=False)
class Utility(Checked):
    """`amounts` has the shape (parent 1, …, parent n, 1). One of -inf is forbidden: no strategy may risk it."""

    amounts: Floats

    def __post_init__(self) -> None:
        self.check()

    def check(self) -> None:
        are_usable = (np.abs(self.amounts) < _LARGEST) | (self.amounts == -np.inf)
        require(bool(are_usable.all()), "a utility is missing or too large")

    @staticmethod
    def checked_shape(family: Family) -> tuple[int, ...]:
        _check_parents(family)
        check_table_size(family.node.name, shape := (*family.parent_sizes, 1))
        return shape

    def check_family(self, family: Family) -> None:
        _check_parents(family)
        fits = isinstance(family.node.domain, Payoff) and self.amounts.shape == (*family.parent_sizes, 1)
        require(fits, f"the utilities of {family.node.name!r} do not fit its family")

    def entry_count(self, family: Family) -> int:
        return math.prod(len(parent.states) for parent in family.discrete_parents)

    def with_parent(self, family: Family, added: Member) -> "Utility":
        return Utility(np.broadcast_to(self.amounts[..., None], self.checked_shape(family.with_parent(added))).copy())

    def without_parents(self, family: Family, axes: Sequence[int]) -> "Utility":
        """Averages over what is not forbidden."""
        allowed = np.isfinite(self.amounts)
        counts = allowed.sum(axis=tuple(axes))
        totals = np.where(allowed, self.amounts, 0).sum(axis=tuple(axes))
        return Utility(np.where(counts > 0, totals / np.maximum(counts, 1), -np.inf))

    def with_states(self, family: Family, plan: StatePlan) -> Self:
        return self

    def with_parent_states(self, family: Family, axis: int, plan: StatePlan) -> "Utility":
        """A new state is worth 0."""
        check_table_size(family.node.name, (*self.amounts.shape[:axis], len(plan), *self.amounts.shape[axis + 1 :]))
        amounts = self.amounts.take([old or 0 for _, old in plan], axis)
        np.moveaxis(amounts, axis, 0)[[old is None for _, old in plan]] = 0
        return Utility(amounts)

    def sheet(self, family: Family) -> Sheet:
        labels = Combinations.of_parents(family)
        return Sheet(f"Utility: {family.node.label}", labels, ("Utility",), self.amounts.reshape(-1, 1), _RULE)

    def with_cells(self, cells: Floats) -> "Utility":
        return Utility(cells.reshape(self.amounts.shape))
