"""A table of categories and numbers, as a mixture takes it."""

import math
from dataclasses import dataclass, replace

import numpy as np

from workbench.arrays import Floats, Integers
from workbench.engine.gaussian.cells import Cells


@dataclass(frozen=True, eq=False)
class MixedRows:
    """`codes` has shape (categories, rows), with -1 for missing. Either it or `cells` may have no columns.

    Each row stands for its `weights` cases, and a case is `worth` that share of an independent one. `floors` are the
    numbers' least variances: those of their rounding. `log_jacobians` are taken off each row's log-likelihood, to give
    it in the units that the columns came in.
    """

    codes: Integers
    sizes: tuple[int, ...]
    cells: Cells
    weights: Floats
    floors: Floats
    log_jacobians: Floats
    worth: float = 1.0

    def __len__(self) -> int:
        return len(self.weights)

    @property
    def numbers(self) -> int:
        return len(self.cells.columns)

    @property
    def cases(self) -> float:
        return float(self.weights.sum())

    def take(self, rows: Integers) -> "MixedRows":
        return replace(
            self,
            codes=self.codes[:, rows],
            cells=self.cells.take(rows),
            weights=self.weights[rows],
            log_jacobians=self.log_jacobians[rows],
        )

    def one_row_a_case(self, most: int) -> "MixedRows":
        """All the cases if they are whole and no more than `most`, and otherwise a sample of them."""
        is_whole = not (self.weights % 1).any()
        size = min(most, math.ceil(self.cases) if is_whole else max(math.ceil(self.cases), len(self)))
        # One case from each of so many equal stretches. Even steps could fall in with a table's rhythm.
        places = (np.arange(size) + np.random.default_rng(0).random(size)) * (self.cases / size)
        rows = np.minimum(np.searchsorted(self.weights.cumsum(), places, side="right"), len(self) - 1)
        weights = np.full(size, min(1.0, self.cases / size))
        worth = min(1.0, self.worth * self.cases / weights.sum())
        return replace(self.take(rows), weights=weights, worth=worth)

    def bic(self, log_likelihood: float, parameters: int) -> float:
        return self.worth * log_likelihood - parameters * math.log(max(2, self.worth * self.cases)) / 2
