"""The numbers that parents are sought for, and what each family of them is charged."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from workbench.arrays import Flags, Floats, Integers
from workbench.engine.gaussian.cells import MISSING, Cells
from workbench.engine.networks.numbers.equation_prior import LEAST_VARIANCE_SHARE
from workbench.engine.structure.adjustments import Adjustments
from workbench.engine.structure.constraints import Constraints, Parents
from workbench.engine.structure.mixtures.rows import MixedRows
from workbench.engine.structure.problem import Problem

_ROWS_EXAMINED = 20_000


@dataclass(frozen=True, eq=False)
class NumberProblem:
    """`whole` has every node, and stands for a number by whether it is above its mean: enough to count related pairs.

    `cells` and `floors` are standardised, which takes `log_scale` off every graph's log-likelihood.
    """

    whole: Problem
    cells: Cells
    floors: Floats
    log_scale: float

    @classmethod
    def of(cls, categories: Problem, rows: MixedRows) -> "NumberProblem":
        """`categories` has the names, constraints and likenesses of all the nodes."""
        columns = []
        limits = {}
        halves = np.empty((rows.numbers, len(rows)), dtype=np.int16)
        variances = np.empty(rows.numbers)
        log_scale = float(rows.weights @ rows.log_jacobians)
        for number, values in enumerate(rows.cells.columns):
            rough = rows.cells.rough(number)
            is_missing = np.isnan(rough)
            known = rough[~is_missing]
            weights = rows.weights[~is_missing]
            cases = weights.sum() or 1.0
            mean = weights @ known / cases
            variances[number] = weights @ np.square(known - mean) / cases or 1.0
            sd = math.sqrt(variances[number])
            columns.append((values - mean) / sd)
            if number in rows.cells.limits:
                lower, upper = rows.cells.limits[number]
                limits[number] = ((lower - mean) / sd, (upper - mean) / sd)
                cases = rows.weights @ ~np.isnan(values)
            halves[number] = rough > mean
            halves[number, is_missing] = -1
            log_scale += cases * math.log(sd)
        whole = replace(categories, codes=np.vstack([rows.codes, halves]), sizes=rows.sizes + (2,) * rows.numbers)
        floors = np.maximum(rows.floors / variances, LEAST_VARIANCE_SHARE)
        return cls(whole, Cells(columns, limits), floors, log_scale)

    @cached_property
    def first(self) -> int:
        """The first number's node, and so the count of the categories."""
        return len(self.whole.sizes) - len(self.floors)

    @property
    def codes(self) -> Integers:
        return self.whole.codes[: self.first]

    @property
    def has_gaps(self) -> bool:
        return self.whole.has_gaps or bool(self.cells.limits)

    @property
    def adjustments(self) -> Adjustments | None:
        return self.whole.criterion.adjustments

    @cached_property
    def is_seen(self) -> Flags:
        """Of shape (nodes, rows). A limit counts."""
        return np.vstack([self.codes >= 0, self.cells.patterns() != MISSING])

    @cached_property
    def seen_share(self) -> float:
        return float(self.is_seen.mean())

    @cached_property
    def categories(self) -> Problem | None:
        whole = self.whole
        first = self.first
        rules = whole.constraints
        if not first:
            return None
        return replace(
            whole,
            names=whole.names[:first],
            codes=self.codes,
            sizes=whole.sizes[:first],
            constraints=Constraints(rules.allowed[:first, :first], rules.required[:first], rules.most_parents),
            likenesses=None if whole.likenesses is None else whole.likenesses[:first],
            other_nodes=len(self.floors),
        )

    @cached_property
    def constraints(self) -> Constraints:
        """With no parents for the categories."""
        rules = self.whole.constraints
        allowed = rules.allowed & (np.arange(len(rules.allowed)) >= self.first)
        return Constraints(allowed, ((),) * self.first + rules.required[self.first :], rules.most_parents)

    def configurations(self, parents: Parents) -> int:
        return math.prod(self.whole.sizes[parent] for parent in parents if parent < self.first)

    def charge(self, child: int, parents: Parents) -> float:
        """The family's penalty and its hurdles."""
        slopes = sum(parent >= self.first for parent in parents)
        likeness = max((self.likenesses[parent] for parent in parents), default=0.0)
        penalty = self.charges(child, self.configurations(parents), slopes, likeness)
        return float(penalty + sum(self.hurdles[child, parent] for parent in parents))

    def charges(
        self, child: int, configurations: Floats | float, slopes: Floats | float, likeness: Floats | float
    ) -> Floats | float:
        """The penalties of families. `likeness` is the highest among each one's parents."""
        penalty = self.whole.criterion.rule.penalty
        added = configurations * (slopes + 2) - 2
        if self.adjustments is None:
            return penalty * (2 + added)
        added = added + (configurations - 1) * self._excess_tails[child - self.first]
        return 2 * penalty + added * self.adjustments.penalty_of_a_parameter(child, likeness)

    @cached_property
    def likenesses(self) -> Floats:
        return np.zeros(len(self.whole.sizes)) if self.whole.likenesses is None else self.whole.likenesses

    @cached_property
    def hurdles(self) -> Floats:
        """By child and then parent."""
        nodes = len(self.whole.sizes)
        return np.zeros((nodes, nodes)) if self.adjustments is None else self.adjustments.hurdles.T.copy()

    @cached_property
    def _excess_tails(self) -> Floats:
        """Heavy tails make a column's spread differ between groups by chance, by this much more than a normal's."""
        step = 1 + self.cells.rows // _ROWS_EXAMINED
        weights = self.whole.row_weights[::step]
        excess = np.zeros(len(self.floors))
        for number, values in enumerate(self.cells.columns):
            is_known = ~np.isnan(values[::step]) & (weights > 0)
            if is_known.any():
                kurtosis = np.average(np.square(np.square(values[::step][is_known])), weights=weights[is_known])
                excess[number] = max(0.0, (kurtosis - 3) / 2)
        return excess
