"""A number node: normal about a linear function of its numeric parents, for every state of its discrete ones."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from workbench import limits
from workbench.arrays import Flags, Floats
from workbench.checks import Checked, require
from workbench.errors import InputError
from workbench.models.networks.definitions.probability_rows import check_table_size
from workbench.models.networks.domains import Real, StatePlan
from workbench.models.networks.family import Family, Member
from workbench.models.networks.sheet import Combinations, RowRule, Sheet
from workbench.typed_numbers import typed_number
from workbench.wording import number

LARGEST = 1e100
"""Of any number in an equation or a finding, so that products of squares stay finite."""
_LEAST_WEIGHT = 1e-9
"""Of a row with no cases behind it, so that rows which all have none are averaged evenly."""
_SHOWN_DIGITS = 5


class _AnEquation(RowRule):
    def parsed(self, text: str) -> float:
        if not text.strip():
            return math.nan
        try:
            value = float(typed_number(text))
        except ValueError:
            value = math.nan
        if not abs(value) < math.sqrt(LARGEST):
            raise InputError(f"“{text[:40]}” is not a number that an equation can hold. Type one such as 2.5 or -0.04.")
        return value

    def shown(self, cell: float) -> str:
        return number(cell) if abs(cell) >= 1000 else number(cell + 0.0, _SHOWN_DIGITS)

    def unfinished(self, cells: Floats) -> Flags:
        return np.asarray(np.isnan(cells).any(axis=1))

    def fault(self, row: Floats) -> str:
        return "has an empty cell"

    def settled(self, cells: Floats) -> Floats:
        """An emptied cell is a term that is gone."""
        if (cells[:, -1] < 0).any():
            raise InputError("A standard deviation cannot be negative. Type 0 or more.")
        return np.nan_to_num(cells)


_RULE = _AnEquation()


@dataclass(frozen=True, eq=False)
class LinearGaussian(Checked):
    """`equations` has an axis for each discrete parent. The last axis holds the intercept, a slope for each numeric
    parent, and the variance. A node on a log scale enters every equation, its own too, as its logarithm.

    `cases` has one count for each row from the last fit, NaN once the row is typed over. `seen` counts those of them
    in which the node and its parents were all known.
    """

    equations: Floats
    cases: Floats | None = None
    seen: Floats | None = None

    @classmethod
    def normal(cls, mean: float, variance: float) -> Self:
        return cls(np.array([mean, variance], dtype=float))

    def __post_init__(self) -> None:
        self.check()

    def check(self) -> None:
        require(self.equations.ndim > 0 and self.equations.shape[-1] >= 2, "an equation lacks its variance")
        require(bool((np.abs(self.equations) <= LARGEST).all()), "an equation holds what is not a number")
        require(bool((self.equations[..., -1] >= 0).all()), "a variance is negative")
        for counts in (self.cases, self.seen):
            require(counts is None or counts.shape == self.equations.shape[:-1], "the cases do not fit the equations")

    def check_family(self, family: Family) -> None:
        if not isinstance(family.node.domain, Real) or self.equations.shape != self.shape(family):
            raise ValueError(f"the equations of {family.node.name!r} do not fit its family")

    @property
    def rows(self) -> Floats:
        return self.equations.reshape(-1, self.equations.shape[-1])

    @staticmethod
    def shape(family: Family) -> tuple[int, ...]:
        return (*(len(parent.states) for parent in family.discrete_parents), len(family.numeric_parents) + 2)

    @classmethod
    def checked_shape(cls, family: Family) -> tuple[int, ...]:
        """Refuses one that is over the limits."""
        limits.NODE_PARENTS.check(len(family.parents), f"“{family.node.name}”", "Give it fewer parents.")
        check_table_size(family.node.name, cls.shape(family))
        return cls.shape(family)

    def entry_count(self, family: Family) -> int:
        return math.prod(self.shape(family))

    def with_parent(self, family: Family, added: Member) -> Self:
        shape = self.checked_shape(family.with_parent(added))
        if isinstance(added.domain, Real):
            return type(self)(np.insert(self.equations, -1, 0.0, axis=-1))
        return type(self)(np.broadcast_to(self.equations[..., None, :], shape).copy())

    def without_parents(self, family: Family, axes: Sequence[int]) -> Self:
        """A numeric parent's term is dropped. Rows are merged into one with their mean and their spread."""
        places = [family.place_among_its_like(axis) for axis in axes]
        are_numbers = [isinstance(family.parents[axis].domain, Real) for axis in axes]
        slopes = [1 + place for place, is_number in zip(places, are_numbers, strict=True) if is_number]
        merged = tuple(place for place, is_number in zip(places, are_numbers, strict=True) if not is_number)
        equations = np.delete(self.equations, slopes, axis=-1)
        weights = self.row_weights()[..., None]
        weights = weights / weights.sum(axis=merged, keepdims=True)
        average = (weights * equations).sum(axis=merged, keepdims=True)
        average[..., -1:] += (weights * (equations - average)[..., :1] ** 2).sum(axis=merged, keepdims=True)
        return type(self)(average.squeeze(merged))

    def with_states(self, family: Family, plan: StatePlan) -> Self:
        raise InputError(f"“{family.node.name}” holds numbers and has no states. Cut it into ranges first.")

    def with_parent_states(self, family: Family, axis: int, plan: StatePlan) -> Self:
        """A new state gets the average equation."""
        place = family.place_among_its_like(axis)
        shape = list(self.equations.shape)
        shape[place] = len(plan)
        check_table_size(family.node.name, shape)

        def rearranged(values: Floats, new: Floats | float) -> Floats:
            values = values.take([old or 0 for _, old in plan], place)
            np.moveaxis(values, place, 0)[[old is None for _, old in plan]] = new
            return values

        cases, seen = (None if counts is None else rearranged(counts, 0.0) for counts in (self.cases, self.seen))
        return type(self)(rearranged(self.equations, self.without_parents(family, [axis]).equations), cases, seen)

    def sheet(self, family: Family) -> Sheet:
        parents = family.discrete_parents
        labels = Combinations(tuple(parent.label for parent in parents), tuple(parent.states for parent in parents))
        slopes = [f"× {term(parent)}" for parent in family.numeric_parents]
        headings = ("Intercept" if slopes else "Mean", *slopes, "Standard deviation")
        given = ", ".join(parent.label for parent in family.parents)
        title = f"{family.node.label} given {given}" if given else family.node.label
        return Sheet(title, labels, headings, as_cells(self.rows), _RULE, True, self.cases, self.seen)

    def with_cells(self, cells: Floats) -> Self:
        is_typed = cells != as_cells(self.rows)
        rows = np.where(is_typed, np.column_stack([cells[:, :-1], cells[:, -1] ** 2]), self.rows)
        cases = self.cases
        if cases is not None:
            cases = np.where(is_typed.any(axis=1).reshape(cases.shape), np.nan, cases)
        return replace(self, equations=rows.reshape(self.equations.shape), cases=cases)

    def row_weights(self) -> Floats:
        """The cases behind each row where there are any, and otherwise equal."""
        if self.cases is None:
            return np.ones(self.equations.shape[:-1])
        return np.asarray(np.nan_to_num(self.cases, nan=1.0) + _LEAST_WEIGHT)


def as_cells(rows: Floats) -> Floats:
    """People read and type standard deviations."""
    return np.column_stack([rows[:, :-1], np.sqrt(rows[:, -1])])


def term(member: Member) -> str:
    """A number as it enters an equation."""
    return f"ln {member.label}" if isinstance(member.domain, Real) and member.domain.logarithmic else member.label


def equation_text(family: Family, row: Floats) -> str:
    """Such as `ln Ozone = 0.26 − 0.062 × Wind ± 0.5`, from a row of a sheet's cells."""
    text = f"{term(family.node)} = {number(row[0] + 0.0)}"
    for slope, parent in zip(row[1:], family.numeric_parents, strict=False):
        text += f" {'−' if slope < 0 else '+'} {number(abs(slope))} × {term(parent)}"
    return f"{text} ± {number(row[-1])}"
