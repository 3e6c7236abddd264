"""Multiple imputations.

Each comes from the rows weighted afresh by a Bayesian bootstrap, so that the draws carry the doubt about the model.
A joint normal gives a first draw of every row's gaps together. Each column is then redrawn in turn from its regression
on the rest, with the residual or the value of a known cell whose prediction is near (Schenker and Taylor 1996).
"""

from collections.abc import Sequence

import numpy as np

from workbench.arrays import Floats, Integers
from workbench.engine.fill.coding import Code, coded_table
from workbench.engine.fill.donors import nearest_donors
from workbench.engine.fill.joint import ONE_CLASS, Normal, fit_normal, prior_cases, prior_for
from workbench.engine.fill.neighbours import leading_rows
from workbench.engine.fill.variables import Rows, Variable, believable
from workbench.engine.gaussian.mixture import MixtureRows
from workbench.engine.progress import Progress

_SWEEPS = 2
_NEAR_DONORS = 2
_CANDIDATES_FOR_A_RESIDUAL = 32
_CANDIDATES_FOR_A_VALUE = 400
_ROWS_THAT_HIDE_A_COEFFICIENT = 100
"""With so many rows for each coefficient, a row's pull on its own prediction is too slight to remove."""


class Imputer:
    def __init__(self, variables: Sequence[Variable], rows: Rows, progress: Progress) -> None:
        self._variables = variables
        self._rows = rows
        self._progress = progress
        self._leaders = [leading_rows(variable, rows.subjects) for variable in variables]
        cells, self._codes = coded_table(variables, rows)
        self._arranged = MixtureRows(cells, 1, progress)
        self._prior = prior_for(cells, rows.weights)
        start = Normal.standard(len(cells.columns))
        self._normal = fit_normal(self._arranged, rows.weights, self._prior, start, progress)

    def draw(self, random: np.random.Generator) -> list[Floats]:
        """Each variable's values, with none missing."""
        weights = self._bootstrap(random)
        normal = fit_normal(self._arranged, weights, self._prior, self._normal, self._progress)
        table = self._arranged.draw(normal.gaussians(), ONE_CLASS, random)[1]
        drawn = [
            variable.values.copy() if variable.labels else believable(variable, code.numbers(table[code.places]))
            for variable, code in zip(self._variables, self._codes, strict=True)
        ]
        chain = _Chain(table, weights, random)
        for _ in range(_SWEEPS):
            for variable, code, leaders, values in zip(self._variables, self._codes, self._leaders, drawn, strict=True):
                self._progress.check()
                if variable.is_gap.any():
                    chain.redraw(variable, code, leaders, values)
        return drawn

    def _bootstrap(self, random: np.random.Generator) -> Floats:
        weights, subjects = self._rows.weights, self._rows.subjects
        if subjects is None:
            drawn = random.gamma(weights)
        else:
            drawn = weights * random.exponential(size=subjects.max() + 1)[subjects]
        return drawn * (weights.sum() / drawn.sum())


class _Chain:
    """A completed table of shape (rows, coded columns and a constant), with its weighted cross-products."""

    def __init__(self, table: Floats, weights: Floats, random: np.random.Generator) -> None:
        self._table = np.ones((table.shape[1], len(table) + 1))
        self._table[:, :-1] = table.T
        self._weights = weights
        self._random = random
        self._products = (self._table.T * weights) @ self._table
        marks = np.floor(np.cumsum(weights) * (2 * len(weights) / weights.sum()) + random.random()).astype(np.int64)
        self._donors = random.permutation(np.repeat(np.arange(len(weights)), np.diff(marks, prepend=0)))

    def redraw(self, variable: Variable, code: Code, leaders: Integers | None, values: Floats) -> None:
        """Puts new draws in the gaps of `values`, and of the table."""
        gaps = np.flatnonzero(variable.is_gap)
        lacking = self._table[gaps]
        weighted = lacking.T * self._weights[gaps]
        products = self._products - weighted @ lacking
        predicted = self._predictions(variable, code, products)
        if variable.labels:
            values[gaps] = values[self._matches(variable, gaps, code.plain(predicted), _CANDIDATES_FOR_A_VALUE)]
        elif variable.support.is_lumpy:
            values[gaps] = values[self._matches(variable, gaps, predicted, _CANDIDATES_FOR_A_VALUE)]
        else:
            support = variable.support
            donors = self._matches(variable, gaps, predicted, _CANDIDATES_FOR_A_RESIDUAL)
            moved = code.numbers(predicted[:, gaps] + self._table[donors, code.places].T - predicted[:, donors])
            is_possible = (support.floor <= moved) & (moved <= support.ceiling)
            values[gaps] = np.where(is_possible, support.rounded(moved), values[donors])
        if leaders is not None:
            values[gaps] = values[leaders[gaps]]
        lacking[:, code.places] = self._table[gaps, code.places] = code.coded(values[gaps]).T
        weighted[code.places] = lacking[:, code.places].T * self._weights[gaps]
        self._products = products + weighted @ lacking

    def _predictions(self, variable: Variable, code: Code, products: Floats) -> Floats:
        """Of shape (places, rows). A known cell is predicted as if its row had not been fitted, as a gap's was not."""
        width = len(products)
        others = np.delete(np.arange(width), code.places)
        known = np.count_nonzero(~variable.is_gap)
        ridge = np.full(len(others), prior_cases(width - 1, max(products[-1, -1], 1.0)))
        ridge[-1] = 1e-6
        inverse = np.zeros((width, width))
        inverse[np.ix_(others, others)] = np.linalg.inv(products[np.ix_(others, others)] + np.diag(ridge))
        predicted = self._table @ (inverse @ products[:, code.places])
        if known < _ROWS_THAT_HIDE_A_COEFFICIENT * width:
            leverages = np.einsum("rc,rc->r", self._table @ inverse, self._table) * self._weights * ~variable.is_gap
            pulls = leverages / np.maximum(1 - leverages, 0.01)
            predicted -= pulls[:, None] * (self._table[:, code.places] - predicted)
        return np.ascontiguousarray(predicted.T)

    def _matches(self, variable: Variable, gaps: Integers, predicted: Floats, most: int) -> Integers:
        donors = self._donors[~variable.is_gap[self._donors]]
        if not len(donors):
            donors = self._random.permutation(np.flatnonzero(~variable.is_gap))
        known = len(variable.values) - len(gaps)
        candidates = max(1, min(most, known // _NEAR_DONORS, len(donors)))
        firsts = self._random.integers(len(donors), size=len(gaps))
        donors = np.concatenate([donors, donors[:candidates]])
        return donors[nearest_donors(predicted.take(gaps, axis=1), predicted.take(donors, axis=1), firsts, candidates)]
