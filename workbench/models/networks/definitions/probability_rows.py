"""What the definitions of a chance node with states share: rows of probabilities, and the cases behind them."""

import math
from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from workbench import limits
from workbench.arrays import Flags, Floats
from workbench.checks import Checked, require
from workbench.engine.networks.structure import normalised
from workbench.errors import InputError
from workbench.models.networks.domains import StatePlan
from workbench.models.networks.family import Family, Member
from workbench.models.networks.sheet import Combinations, Listed, RowRule, Sheet
from workbench.typed_numbers import typed_number
from workbench.wording import number

_ROW_SLACK = 1e-6
"""How far from 1 a row may sum: beyond any rounding, yet less than a slip in typing."""
_ROUNDING = 1e-9
"""How far below 0 arithmetic may leave a probability."""
_UNTOUCHED_SPREAD = 1e-12
REMAINDER_DECIMALS = 14
"""So that 1 - 0.7 reads 0.3."""
_LEAST_WEIGHT = 1e-9
"""Of a row with no cases behind it, so that rows which all have none are averaged evenly."""


def check_table_size(name: str, shape: Sequence[int]) -> None:
    """Call before allocating a table of this shape."""
    limits.NODE_PARENTS.check(len(shape) - 1, f"“{name}”", "Give it fewer parents.")
    limits.NODE_ENTRIES.check(math.prod(shape), f"“{name}”", "Give it fewer parents or states.")


class SumsToOne(RowRule):
    is_distribution = True

    def parsed(self, text: str) -> float:
        if not text.strip():
            return math.nan
        try:
            value = typed_number(text)
        except ValueError:
            raise InputError(f"“{text[:40]}” is not a number. Type a probability such as 0.25, 25% or 1/4.") from None
        if not 0 <= value < math.inf:
            raise InputError(f"{text} cannot be a probability. Type a number from 0 to 1, or counts to normalise.")
        return value

    def shown(self, cell: float) -> str:
        """Three decimals, or more where they would hide that an event is possible or uncertain."""
        if math.isnan(cell):
            return ""
        if cell in (0, 1):
            return f"{cell:.0f}"
        if cell < 0.001:
            return f"{cell:.2g}"
        decimals = min(12, 1 - math.floor(math.log10(1 - cell))) if 0.999 < cell < 1 else 3
        return f"{cell:.{decimals}f}"

    def unfinished(self, cells: Floats) -> Flags:
        return ~(_misses(cells) <= _ROW_SLACK)

    def fault(self, row: Floats) -> str:
        total = row.sum()
        return "has an empty cell" if math.isnan(total) else f"sums to {number(total, 6)}"

    def after_typing(self, row: Floats, column: int) -> Floats:
        """Of two states, the other takes the rest. Numbers above 1 are counts, and are left to be normalised."""
        if len(row) != 2 or math.isnan(row[column]) or (row > 1).any():
            return row
        return np.where(np.arange(2) == column, row, round(1 - row[column], REMAINDER_DECIMALS))

    def settled(self, cells: Floats) -> Floats:
        return np.where(self.unfinished(cells)[:, None], cells, normalised(cells))


def _misses(rows: Floats) -> Floats:
    return np.abs(rows @ np.ones(rows.shape[1]) - 1)


@dataclass(frozen=True, eq=False)
class ProbabilityRows(Checked):
    """The last axis of `probabilities` runs over the node's states, and each row sums to 1.

    `cases` has one count for each row from the last fit, NaN once the row is typed over. `seen` counts those of them
    in which the node and its parents were all observed; None means all. A zero is a statement that fits respect,
    unless `zeros_fixed` is off: then it only came from a fit or from a newly added state.
    """

    probabilities: Floats
    cases: Floats | None = None
    seen: Floats | None = None
    zeros_fixed: bool = True

    def __post_init__(self) -> None:
        self.check()

    def check(self) -> None:
        rows = self.rows
        are_chances = rows.min() >= -_ROUNDING and _misses(rows).max() <= _ROW_SLACK
        require(are_chances, "a row of a node is not a set of probabilities that sum to 1")
        for counts in (self.cases, self.seen):
            require(counts is None or counts.size == len(rows), "the cases of a node do not fit its rows")

    def check_family(self, family: Family) -> None:
        if self.probabilities.shape != self.shape(family.parent_sizes, family.size):
            raise ValueError(f"the table of {family.node.name!r} does not fit its family")

    @property
    def rows(self) -> Floats:
        return self.probabilities.reshape(-1, self.probabilities.shape[-1])

    @classmethod
    @abstractmethod
    def shape(cls, parent_sizes: Sequence[int], size: int) -> tuple[int, ...]:
        """Of `probabilities`, for a node of `size` states."""

    @classmethod
    def checked_shape(cls, name: str, parent_sizes: Sequence[int], size: int) -> tuple[int, ...]:
        """Refuses one that is over the limits."""
        shape = cls.shape(parent_sizes, size)
        check_table_size(name, shape)
        return shape

    def entry_count(self, family: Family) -> int:
        return math.prod(self.shape(family.parent_sizes, family.size))

    @classmethod
    @abstractmethod
    def nearest(cls, table: Floats) -> Self:
        """The one that comes closest to a full table."""

    @abstractmethod
    def full_table(self, family: Family) -> Floats:
        """Of shape (parent 1, …, parent n, states)."""

    @abstractmethod
    def rows_along(self, family: Family, axis: int) -> Floats:
        """Of shape (that parent's states, contexts, states): the rows that differ in one parent alone."""

    @abstractmethod
    def condition(self, family: Family, row: int) -> list[tuple[Member, str]]:
        """The parents that a row speaks of, each with its state."""

    def worded(self, condition: str) -> str:
        """A row's name, from its condition in words."""
        return condition

    def with_cells(self, cells: Floats) -> Self:
        probabilities = cells.reshape(self.probabilities.shape)
        cases = self.cases
        if cases is not None:
            typed_over = (cells != self.rows).any(axis=1)
            cases = np.where(typed_over.reshape(cases.shape), np.nan, cases)
        zeros_fixed = self.zeros_fixed or bool(cells.all())
        return replace(self, probabilities=probabilities, cases=cases, zeros_fixed=zeros_fixed)

    def with_states(self, family: Family, plan: StatePlan) -> Self:
        """A new state gets probability 0, or an equal share in an untouched table."""
        self.checked_shape(family.node.name, family.parent_sizes, len(plan))
        added = np.array([old is None for _, old in plan])
        masses = self.probabilities[..., [old or 0 for _, old in plan]]
        if np.ptp(self.probabilities) > _UNTOUCHED_SPREAD:
            masses[..., added] = 0
        zeros_fixed = self.zeros_fixed and not (added.any() and self.probabilities.all())
        return replace(self, probabilities=self._rows_from(masses), zeros_fixed=zeros_fixed)

    def _rows_from(self, masses: Floats) -> Floats:
        """Valid rows, from what is left of the present ones once the states have changed."""
        return normalised(masses)

    def _sheet(self, family: Family, labels: Combinations | Listed, rule: RowRule, is_counted: bool = True) -> Sheet:
        given = ", ".join(parent.label for parent in family.parents)
        title = f"P({family.node.label} | {given})" if given else f"P({family.node.label})"
        return Sheet(title, labels, family.node.states, self.rows, rule, is_counted, self.cases, self.seen)

    def _weighted(self) -> Floats:
        """Each row times the cases behind it, where there are any."""
        if self.cases is None:
            return self.probabilities
        return self.probabilities * (np.nan_to_num(self.cases[..., None], nan=1.0) + _LEAST_WEIGHT)

    def _recounted(self, change: Callable[[Floats], Floats]) -> tuple[Floats | None, Floats | None]:
        """`cases` and `seen` with the same change made to both, as when the rows are rearranged."""
        if self.cases is None:
            return None, None
        return change(self.cases), None if self.seen is None else change(self.seen)

    def _rearranged(self, axis: int, sources: Sequence[int | None], new_row: Floats) -> Self:
        """Each place along the axis takes the rows from its source, or `new_row` if it has none."""

        def rearranged(values: Floats, new: Floats | float) -> Floats:
            values = values.take([old or 0 for old in sources], axis)
            np.moveaxis(values, axis, 0)[[old is None for old in sources]] = new
            return values

        cases, seen = self._recounted(lambda counts: rearranged(counts, 0.0))
        return replace(self, probabilities=rearranged(self.probabilities, new_row), cases=cases, seen=seen)
