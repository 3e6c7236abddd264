"""Whether whole numbers act as codes: what another column does at one says nothing of what it does at the next."""

import numpy as np
from scipy.special import xlogy

from workbench.arrays import Floats, Integers

# Neighbouring codes differ as much as any two, which gives 1. A straight trend over seven values gives 0.11.
_LEAST_ROUGHNESS = 0.5


def acts_as_codes(values: Integers, ranges: Integers, other: Integers) -> bool:
    """`values` are ranks, and `ranges` the states that they would be cut into. All are -1 where missing.

    The values must predict `other` better by BIC than the ranges do, and than nothing does, and jump as they do so.
    """
    known = (values >= 0) & (other >= 0)
    if not known.any():
        return False
    by_value = _counts(values[known], other[known])
    rivals = (_counts(ranges[known], other[known]), by_value.sum(axis=0, keepdims=True))
    return _bic(by_value) > max(map(_bic, rivals)) and _roughness(by_value) > _LEAST_ROUGHNESS


def _counts(rows: Integers, columns: Integers) -> Floats:
    """Without the rows and columns that are empty."""
    width = int(columns.max()) + 1
    counts = np.bincount(rows.astype(np.intp) * width + columns, minlength=(int(rows.max()) + 1) * width)
    table = counts.reshape(-1, width).astype(float)
    return table[table.any(axis=1)][:, table.any(axis=0)]


def _bic(counts: Floats) -> float:
    log_likelihood = xlogy(counts, counts / counts.sum(axis=1, keepdims=True)).sum()
    parameters = len(counts) * (counts.shape[1] - 1)
    return float(log_likelihood - parameters * np.log(counts.sum()) / 2)


def _roughness(counts: Floats) -> float:
    """Von Neumann's ratio, halved: the chi-squared distance between neighbouring rows over that between any two."""
    sizes = counts.sum(axis=1)
    profiles = counts / sizes[:, None] / np.sqrt(counts.sum(axis=0))
    distances = np.square(profiles[:, None] - profiles).sum(axis=2)
    weights = np.outer(sizes, sizes) / np.add.outer(sizes, sizes)
    np.fill_diagonal(weights, 0)
    neighbours = np.average(np.diagonal(distances, 1), weights=np.diagonal(weights, 1))
    return float(neighbours / np.average(distances, weights=weights))
