"""Products of a few long columns, held as (terms, rows), without the copies and idle threads that BLAS would cost."""

import numpy as np

from workbench.arrays import Floats
from workbench.engine.kernel import summing_kernel
from workbench.engine.parallel import parallel_map, spans
from workbench.engine.progress import Progress

_BLOCK = 512


def pieces(columns: Floats) -> list[tuple[int, int]]:
    """Ranges of rows that each take some milliseconds, when the work grows with the square of the terms."""
    return spans(columns.shape[1], max(256, 32_768 // (1 + len(columns) // 50) ** 2))


@summing_kernel
def _add_products(columns: Floats, origin: Floats, weights: Floats, start: int, stop: int) -> Floats:
    terms = len(columns)
    sums, centred, weighted = np.zeros((terms, terms)), np.empty((terms, _BLOCK)), np.empty(_BLOCK)
    for first in range(start, stop, _BLOCK):
        size = min(_BLOCK, stop - first)
        block_weights = weights[first : first + size]
        for term in range(terms):
            column, own, centre = columns[term, first : first + size], centred[term], origin[term]
            for row in range(size):
                own[row] = column[row] - centre
                weighted[row] = own[row] * block_weights[row]
            for other in range(term + 1):
                total, theirs = 0.0, centred[other]
                for row in range(size):
                    total += weighted[row] * theirs[row]
                sums[term, other] += total
    return sums


def cross_products(columns: Floats, origin: Floats, weights: Floats, progress: Progress) -> Floats:
    """Σ over the rows of weight · (x - origin)(x - origin)ᵀ."""
    sums = sum(parallel_map(lambda span: _add_products(columns, origin, weights, *span), pieces(columns), progress))
    return sums + np.tril(sums, -1).T


@summing_kernel
def _transform(triangle: Floats, columns: Floats, origin: Floats, start: int, stop: int) -> None:
    total = np.empty(_BLOCK)
    for first in range(start, stop, _BLOCK):
        last = min(stop, first + _BLOCK)
        # The last term first, since each is made from those before it.
        for term in range(len(columns) - 1, -1, -1):
            total[:] = 0.0
            for other in range(term + 1):
                column, factor, centre = columns[other, first:last], triangle[term, other], origin[other]
                for row in range(last - first):
                    total[row] += factor * (column[row] - centre)
            target = columns[term, first:last]
            for row in range(last - first):
                target[row] = total[row]


def transform(triangle: Floats, columns: Floats, origin: Floats, progress: Progress) -> None:
    """Replaces each row x by triangle @ (x - origin), where `triangle` is lower triangular."""
    triangle = np.ascontiguousarray(triangle)
    parallel_map(lambda span: _transform(triangle, columns, origin, *span), pieces(columns), progress)


@summing_kernel
def combined(columns: Floats, slopes: Floats, start: int, stop: int) -> Floats:
    """slopes @ columns, for the rows from `start` to `stop`."""
    out = np.zeros(stop - start)
    for first in range(start, stop, _BLOCK):
        last = min(stop, first + _BLOCK)
        target = out[first - start : last - start]
        for term in range(len(columns)):
            column = columns[term, first:last]
            slope = slopes[term]
            for row in range(last - first):
                target[row] += slope * column[row]
    return out


@summing_kernel
def _dot(first: Floats, second: Floats) -> float:
    total = 0.0
    for index in range(len(first)):
        total += first[index] * second[index]
    return total


@summing_kernel
def summed_derivatives(columns: Floats, weights: Floats, derivatives: Floats, start: int, stop: int) -> Floats:
    """Adds up the `RowDerivatives` of the rows from `start` to `stop`, with respect to (slopes / σ, ln σ).

    Returns (terms + 2, terms + 1): the lower triangle of the observed information, then the gradient. The unused top
    right corner holds the log-likelihood.
    """
    terms = len(columns)
    sums = np.zeros((terms + 2, terms + 1))
    weighted = np.empty(_BLOCK)
    curved = np.empty(_BLOCK)
    for first in range(start, stop, _BLOCK):
        last = min(stop, first + _BLOCK)
        block_weights = weights[first:last]
        own = slice(first - start, last - start)
        curvature = derivatives[2, own]
        sums[0, terms] += _dot(block_weights, derivatives[0, own])
        sums[terms + 1, terms] += _dot(block_weights, derivatives[4, own])
        sums[terms, terms] += _dot(block_weights, derivatives[5, own])
        for term in range(terms):
            column = columns[term, first:last]
            for row in range(last - first):
                weighted[row] = column[row] * block_weights[row]
                curved[row] = weighted[row] * curvature[row]
            sums[terms + 1, term] += _dot(derivatives[1, own], weighted)
            sums[terms, term] += _dot(derivatives[3, own], weighted)
            for other in range(term + 1):
                sums[term, other] += _dot(columns[other, first:last], curved)
    return sums


@summing_kernel
def power_sums(column: Floats, values: Floats) -> tuple[float, float, float]:
    """Σ x·v, Σ x²·v and Σ x⁴."""
    linear = square = fourth = 0.0
    for row in range(len(column)):
        squared = column[row] * column[row]
        linear += column[row] * values[row]
        square += squared * values[row]
        fourth += squared * squared
    return linear, square, fourth
