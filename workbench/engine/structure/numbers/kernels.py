"""Least squares from cross-products, for many families of numbers at once.

`moments` have the shape (configurations, columns, columns), and their column 0 is the constant 1. Numbers are
standardised.
"""

import math

import numpy as np

from workbench.arrays import Floats, Integers
from workbench.engine.gaussian.gaussians import LOG_TWO_PI
from workbench.engine.kernel import inlined, kernel

_COLLINEAR = 1e-11
"""Of a column's sum of squares: with less than this left, it repeats the columns before it."""
_SPARE_CASES = 4
"""Beyond its coefficients, for a configuration's own equation to be believed."""


@kernel
def add_products(values: Floats, columns: Integers, configurations: Integers, weights: Floats, moments: Floats) -> None:
    """`values` has shape (columns, rows)."""
    width = len(columns)
    cells = np.empty(width)
    for row in range(len(weights)):
        if weights[row] > 0:
            configuration = configurations[row]
            for first in range(width):
                cells[first] = values[columns[first], row]
                weighted = weights[row] * cells[first]
                for second in range(first + 1):
                    moments[configuration, first, second] += weighted * cells[second]
    for configuration in range(len(moments)):
        for first in range(width):
            for second in range(first):
                moments[configuration, second, first] = moments[configuration, first, second]


@inlined
def _fit(cases: float, residual: float, squares: float, coefficients: int, floor: float, is_wary: bool) -> float:
    """One configuration's log-likelihood.

    If it `is_wary`, few cases pay Hurvich and Tsai's correction, and very few are held to the column's own normal.
    """
    if is_wary and cases < coefficients + _SPARE_CASES:
        return -(cases * LOG_TWO_PI + squares) / 2
    if cases <= coefficients:
        return -math.inf
    variance = max(residual / cases, floor)
    fit = -(cases * (LOG_TWO_PI + math.log(variance)) + max(residual, 0.0) / variance) / 2
    return fit - (coefficients + 1) * (coefficients + 2) / (cases - coefficients - 2) if is_wary else fit


@kernel
def fit_additions(moments: Floats, columns: Integers, child: int, floor: float, is_wary: bool, fits: Floats) -> None:
    """`columns` are the constant, the parents, the child at the place `child`, and then the candidates.

    Adds the family's log-likelihood to `fits[0]`, and that with each candidate to the later ones.
    """
    width = len(columns)
    roots = np.empty((child, width))
    for products in moments:
        for step in range(child):
            for other in range(step, width):
                roots[step, other] = products[columns[step], columns[other]]
            whole = roots[step, step]
            for earlier in range(step):
                for other in range(step, width):
                    roots[step, other] -= roots[earlier, step] * roots[earlier, other]
            scale = roots[step, step] ** -0.5 if roots[step, step] > _COLLINEAR * whole else 0.0
            for other in range(step, width):
                roots[step, other] *= scale
        residual = squares = products[columns[child], columns[child]]
        for step in range(child):
            residual -= roots[step, child] ** 2
        fits[0] += _fit(products[0, 0], residual, squares, child, floor, is_wary)
        for other in range(child + 1, width):
            own = whole = products[columns[other], columns[other]]
            shared = products[columns[child], columns[other]]
            for step in range(child):
                own -= roots[step, other] ** 2
                shared -= roots[step, other] * roots[step, child]
            left = residual - shared**2 / own if own > _COLLINEAR * whole else residual
            fits[other - child] += _fit(products[0, 0], left, squares, child + 1, floor, is_wary)


@inlined
def _take_out(before: Floats, column: int, whole: float, after: Floats) -> None:
    """What is left of the products once every column is regressed on this one."""
    share = 1 / before[column, column] if before[column, column] > _COLLINEAR * whole else 0.0
    for first in range(len(before)):
        slope = share * before[first, column]
        for second in range(len(before)):
            after[first, second] = before[first, second] - slope * before[column, second]


@kernel
def fit_subsets(moments: Floats, floors: Floats, is_wary: bool, fits: Floats) -> None:
    """Adds to `fits[set, child]` the log-likelihood with each set of the numbers, held as bits, as its parents."""
    numbers = len(floors)
    # A set less its lowest member was the last set of its size, so one matrix for each size is enough.
    left = np.empty((numbers + 1, numbers + 1, numbers + 1))
    for products in moments:
        _take_out(products, 0, products[0, 0], left[0])
        for members in range(len(fits)):
            size = lowest = 0
            for number in range(numbers, 0, -1):
                if members >> (number - 1) & 1:
                    size += 1
                    lowest = number
            if size:
                _take_out(left[size - 1], lowest, products[lowest, lowest], left[size])
            for child in range(1, numbers + 1):
                if not members >> (child - 1) & 1:
                    residual = left[size, child, child]
                    fits[members, child - 1] += _fit(
                        products[0, 0], residual, products[child, child], size + 1, floors[child - 1], is_wary
                    )
