"""The table of a ranked node. Ordered states cut the scale from 0 to 1 into equal parts, and stand at their middles."""

from collections.abc import Sequence
from functools import reduce
from typing import Literal, TypeAlias

import numpy as np

from workbench.arrays import Floats
from workbench.engine.networks.structure import normalised

Blend: TypeAlias = Literal["mean", "min", "max"]


def levels(size: int) -> Floats:
    return (np.arange(size) + 0.5) / size


def blended(parent_sizes: Sequence[int], weights: Floats, blend: Blend) -> Floats:
    """The level that the node tends to, of shape (parent 1, …, parent n). A negative weight reverses its parent."""
    if not weights.any():
        return np.full(parent_sizes, 0.5)
    shares = np.abs(weights) / np.abs(weights).max()
    scales = [levels(size)[:: -1 if weight < 0 else 1] for size, weight in zip(parent_sizes, weights, strict=True)]
    parents = list(zip(shares, np.ix_(*scales), strict=True))
    match blend:
        case "mean":
            return np.asarray(sum(share * level for share, level in parents) / shares.sum())
        case "min":
            return reduce(np.minimum, (1 - share * (1 - level) for share, level in parents))
        case "max":
            return reduce(np.maximum, (share * level for share, level in parents))


def rows_around(centres: Floats, spread: float, size: int) -> Floats:
    """For each centre, the share of each state in a normal distribution that is cut off at 0 and 1."""
    from scipy.special import ndtr

    edges = (np.arange(size + 1) / size - centres[..., None]) / spread
    lower = edges[..., :-1]
    upper = edges[..., 1:]
    # From the nearer tail, or a far state's small chance would be lost in rounding.
    return normalised(np.where(lower > 0, ndtr(-lower) - ndtr(-upper), ndtr(upper) - ndtr(lower)))


def trends(table: Floats) -> tuple[Floats, float]:
    """The slope of a table's mean level along each parent, and the standard deviation within its rows."""
    own = levels(table.shape[-1])
    means = table @ own
    slopes = []
    for axis, size in enumerate(means.shape):
        offsets = levels(size) - 0.5
        along = np.moveaxis(means, axis, 0).reshape(size, -1).mean(axis=1)
        slopes.append(along @ offsets / (offsets @ offsets) if size > 1 else 0.0)
    variance = np.mean(table @ own**2 - means**2)
    return np.array(slopes), float(np.sqrt(np.maximum(variance, 0)))
