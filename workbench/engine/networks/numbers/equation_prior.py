"""What a fit assumes about each equation before it starts: a floor for its variance, and a few imaginary cases.

The imaginary cases follow the pooled fit: one set of slopes and one variance for all configurations, each with its own
intercept, from the rows that show the family whole. So the prior depends on the data and the arcs alone, and a
configuration with no more rows than coefficients cannot fit them perfectly.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from workbench.arrays import Flags, Floats, Integers
from workbench.engine.gaussian.cells import Cells
from workbench.engine.networks.numbers.equations import Equations

LEAST_VARIANCE_SHARE = 1e-10
"""Of a number's whole variance. Below it, sums of squares are mostly rounding."""
_ROWS_EXAMINED = 50_000
_INTERCEPT_SHARE = 0.01
"""Of the prior's weight. Configurations may lie far apart, so an intercept is held only enough to have a value."""


@dataclass(frozen=True, eq=False)
class EquationBeliefs:
    """`flat` are the current equations. The other arrays are for each number.

    The prior is worth `strength` cases in each row, of the pooled fit or, if it `leans_on_current`, of `flat`.
    `floors` are the least variances. `means` and `variances` are the current ones, for numbers that have no data.
    """

    flat: Floats
    strength: float
    leans_on_current: bool
    start_from_current: bool
    locked: Flags
    floors: Floats
    means: Floats
    variances: Floats


class Sample(NamedTuple):
    """Evenly spaced rows, with limits in place of the numbers that they hide. `values` are less their `origins`."""

    values: Floats
    codes: Integers
    weights: Floats
    origins: Floats
    variances: Floats
    has_data: Flags

    @classmethod
    def of(cls, cells: Cells, codes: Integers, weights: Floats, beliefs: EquationBeliefs) -> "Sample":
        rows = np.flatnonzero(weights)
        step = 1 + len(rows) // _ROWS_EXAMINED
        origins = beliefs.means.copy()
        variances = beliefs.variances.copy()
        has_data = np.zeros(len(origins), dtype=np.bool_)
        values = np.empty((len(origins), len(rows[::step])))
        for number in range(len(origins)):
            column = cells.rough(number)
            is_known = ~np.isnan(column) & (weights > 0)
            if is_known.any():
                has_data[number] = True
                known = column[is_known]
                origins[number] = np.average(known, weights=weights[is_known])
                variances[number] = np.average(np.square(known - origins[number]), weights=weights[is_known])
            values[number] = column[rows[::step]] - origins[number]
        variances = np.maximum(variances, beliefs.floors)
        variances[variances <= 0] = 1
        return cls(values, codes[:, rows[::step]], step * weights[rows[::step]], origins, variances, has_data)


class _Pooled(NamedTuple):
    """`covariance` is that of the numeric parents. The last three are by row: its means, and its whole cases."""

    slopes: Floats
    variance: float
    covariance: Floats
    parent_means: Floats
    own_means: Floats
    cases: Floats


def prior_moments(
    equations: Equations, number: int, sample: Sample, hidden: Flags, beliefs: EquationBeliefs, centred: Floats
) -> Floats:
    """Of shape (rows, width, width). `centred` are the current rows, about the origins; `hidden` is by variable."""
    pooled = _pooled(equations, number, sample, hidden)
    rows, width = centred.shape
    strength = beliefs.strength
    if beliefs.leans_on_current or not sample.has_data[number]:
        coefficients = centred[:, :-1]
        squares = strength * centred[:, -1]
        held = strength
    else:
        intercepts = pooled.own_means - pooled.parent_means @ pooled.slopes
        coefficients = np.column_stack([intercepts, np.tile(pooled.slopes, (rows, 1))])
        between = np.average(np.square(intercepts), weights=pooled.cases) if pooled.cases.any() else 0.0
        # Each fitted coefficient hides one case's worth of the variance, which this gives back.
        spent = min(strength, 1) * np.minimum(pooled.cases, width - 1)
        classes = equations.configurations(parent for parent in equations.discrete_parents[number] if hidden[parent])
        # Hidden classes that share a column's range are each narrower than it.
        squares = (strength + spent) * (pooled.variance + between * (pooled.cases == 0)) / classes**2
        held = _INTERCEPT_SHARE * strength
    centres = np.column_stack([np.ones(rows), pooled.parent_means])
    design = held * centres[:, :, None] * centres[:, None, :]
    design[:, 1:, 1:] += strength * pooled.covariance
    moments = np.empty((rows, width, width))
    moments[:, :-1, :-1] = design
    moments[:, -1, :-1] = moments[:, :-1, -1] = np.einsum("rij,rj->ri", design, coefficients)
    moments[:, -1, -1] = (moments[:, -1, :-1] * coefficients).sum(axis=1) + squares
    return moments


def _pooled(equations: Equations, number: int, sample: Sample, hidden: Flags) -> _Pooled:
    """A parent that has no data is left out: its configurations share their means, or its slope is 0."""
    parents = list(equations.numeric_parents[number])
    scope = equations.discrete_parents[number]
    family = np.where(sample.has_data[[*parents, number], None], sample.values[[*parents, number]], 0.0)
    states = np.where(hidden[list(scope), None], 0, sample.codes[list(scope)])
    is_whole = ~np.isnan(family).any(axis=0) & (states >= 0).all(axis=0)
    family = family[:, is_whole]
    weights = sample.weights[is_whole]
    row_of_case = equations.row_of(number, scope, states[:, is_whole])
    rows = equations.shape(number)[0]
    cases = np.bincount(row_of_case, weights, rows).astype(float)
    sums = np.array([np.bincount(row_of_case, weights * values, rows) for values in family])
    means = np.divide(sums, cases, out=np.zeros(sums.shape), where=cases > 0)
    apart = family - means[:, row_of_case]
    scatter = (apart * weights) @ apart.T
    freedom = max(0.0, cases.sum() - np.count_nonzero(cases))
    spreads = sample.variances[[*parents, number]]
    if freedom < 2 * len(spreads):
        # Too few whole rows to go by: one more, in which the numbers are unrelated.
        scatter += np.diag(spreads)
        freedom = max(freedom, len(parents)) + 1
    scales = np.sqrt(spreads[:-1])
    among = scatter[:-1, :-1] / np.outer(scales, scales)
    slopes = np.linalg.lstsq(among, scatter[:-1, -1] / scales, rcond=LEAST_VARIANCE_SHARE)[0] / scales
    variance = max(0.0, scatter[-1, -1] - slopes @ scatter[:-1, -1]) / (freedom - len(parents))
    covariance = scatter[:-1, :-1] / freedom + np.diag(spreads[:-1] * ~sample.has_data[parents])
    every_state = np.indices([equations.sizes[parent] for parent in scope]).reshape(len(scope), rows)
    shared = equations.row_of(number, scope, every_state * ~hidden[list(scope), None])
    return _Pooled(slopes, variance, covariance, means[:-1, shared].T, means[-1, shared], cases[shared])
