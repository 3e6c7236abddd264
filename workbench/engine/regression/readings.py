"""A regression's rows, recast so that arithmetic on them is well conditioned."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from workbench.arrays import Flags, Floats
from workbench.engine.progress import Progress
from workbench.engine.regression.tall_matrices import cross_products, transform
from workbench.errors import InputError
from workbench.wording import quoted

# The share of a term's variation that must be its own. Below it, rounding would decide the coefficient.
_LEAST_OWN_SHARE = 1e-13
# Cells that differ by less than this share of their size differ only by rounding.
_ROUNDING = 4 * float(np.finfo(float).eps)


class NoUniqueFitError(InputError):
    """The terms are collinear, or the likelihood has no finite maximum."""


@dataclass(frozen=True, eq=False)
class Readings:
    """`columns` (terms, rows) are orthonormal under the weights' mean, and the responses have `level` taken off.

    Slopes on these columns give the caller's coefficients as `basis @ slopes + shift`. `stand_in` is one value for
    each row: the middle of its interval, or its only limit. `means` are the terms' own, with 0 for the intercept.
    """

    columns: Floats
    lower: Floats
    upper: Floats
    stand_in: Floats
    bounded: Flags
    weights: Floats
    total_weight: float
    whitening: Floats
    shift: Floats
    names: tuple[str, ...]
    means: Floats

    @cached_property
    def basis(self) -> Floats:
        basis = self.whitening.T.copy()
        basis[0] -= self.whitening @ self.means
        return basis

    @cached_property
    def naive_slopes(self) -> Floats:
        """Least squares on the stand-ins."""
        return self.columns @ (self.weights * self.stand_in) / self.total_weight


def stand_in_values(lower: Floats, upper: Floats) -> Floats:
    """The middle of each interval, or its only finite end."""
    middles = lower + upper
    middles /= 2
    for end, open_side in ((upper, -np.inf), (lower, np.inf)):
        rows = np.flatnonzero(middles == open_side)
        middles[rows] = end[rows]
    return middles


def prepare_readings(
    design: Floats,
    lower: Floats,
    upper: Floats,
    weights: Floats | None = None,
    names: Sequence[str] = (),
    progress: Progress | None = None,
    overwrite: bool = False,
) -> Readings:
    """`design` is (rows, terms), with any intercept first. Each row needs lower ≤ upper and one finite end.

    With `overwrite`, the design and the ends are used up. On large tables, fresh memory costs as much as the fit.
    """
    rows, terms = design.shape
    names = tuple(names) or tuple(f"term {index + 1}" for index in range(terms))
    row_weights = np.ones(rows) if weights is None else np.array(weights, float)
    total = float(row_weights.sum())
    stand_in = stand_in_values(lower, upper)
    columns = np.array(design.T, float, order="C", copy=None if overwrite else True)
    means, shift = np.zeros((2, terms))
    if (columns[0] == 1).all():
        means = np.einsum("tr,r->t", columns, row_weights) / total
        means[0], shift[0] = 0, np.einsum("r,r", stand_in, row_weights) / total
    progress = progress or Progress()
    products = cross_products(columns, means, row_weights, progress) / total
    whitening = np.linalg.inv(_cholesky(products, means, names)).astype(float)
    transform(whitening, columns, means, progress)
    bounded = np.isfinite(lower) & np.isfinite(upper)
    lower, upper = (np.subtract(end, shift[0], out=end if overwrite else None) for end in (lower, upper))
    stand_in -= shift[0]
    return Readings(columns, lower, upper, stand_in, bounded, row_weights, total, whitening, shift, names, means)


def _cholesky(products: Floats, means: Floats, names: tuple[str, ...]) -> Floats:
    """The lower factor, built a term at a time so that the first redundant term can be named with its sources."""
    factor = np.zeros_like(products)
    for term, name in enumerate(names):
        own = products[term:, term] - factor[term:, :term] @ factor[term, :term]
        rounding = (_ROUNDING * means[term]) ** 2
        if own[0] > _LEAST_OWN_SHARE * products[term, term] + rounding:
            factor[term:, term] = own / np.sqrt(own[0])
            continue
        # What the intercept takes from a centred term is the error in its mean.
        variance = products[term, term] - (factor[term, 0] ** 2 if means[term] else 0)
        if variance <= _LEAST_OWN_SHARE * products[term, term] + rounding:
            raise NoUniqueFitError(
                f"“{name}” is the same in every row used, so it has no effect to estimate. Remove it."
            )
        shares = np.linalg.solve(factor[:term, :term].T, factor[term, :term]) * np.sqrt(products.diagonal()[:term])
        sources = [names[index] for index in np.flatnonzero(np.abs(shares) > 1e-6 * np.sqrt(products[term, term]))]
        raise NoUniqueFitError(
            f"“{name}” can be worked out from {quoted(sources)}, so their effects cannot be told apart "
            "(they are collinear). Remove one of them."
        )
    return factor
