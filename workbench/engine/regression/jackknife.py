"""Errors that hold whatever the noise's spread, and however alike the rows of a group are.

Each row or group is left out in turn, by one Newton step. For least squares that is exact: HC3 for rows, and CV3 for
groups (MacKinnon, Nielsen and Webb 2023).
"""

import numpy as np

from workbench.arrays import Floats, Integers
from workbench.engine.progress import Progress
from workbench.engine.regression.censored import LEAST_INFORMATION, CensoredFit

# A group with less leverage than this in all is adjusted as if it were one row, which errs high by under that share.
_SLIGHT_LEVERAGE = 0.005
_WHOLE_LEVERAGE = 1 - 1e-8


def jackknife(
    fit: CensoredFit, groups: Integers | None, spreads: Floats | float, progress: Progress
) -> tuple[Floats, Floats]:
    """The covariance of (slopes / σ, ln σ), and each coefficient's degrees of freedom.

    `groups` numbers each row's from 0 up. `spreads` are the rows' relative σ, as far as those are known.
    """
    sizes, axes = np.linalg.eigh(fit.information[:-1, :-1])
    root = axes * np.sqrt(sizes.clip(LEAST_INFORMATION * sizes[-1]))
    inverse_root = np.linalg.inv(root)
    white = inverse_root @ fit.readings.columns
    scores = _by_group(white * fit.pulls, groups)
    white *= np.sqrt(fit.curvatures())
    unseen = _leave_out(scores, white, groups, progress)

    moves = np.vstack([root @ scores, _by_group(fit.spread_pulls[None], groups)])
    count = moves.shape[1]
    products = moves @ moves.T * (1 if groups is None else (count - 1) / count)
    products[:-1, :-1] += root @ unseen @ root.T
    bread = fit.inverse_information()
    influences = fit.readings.basis @ inverse_root.T @ white * spreads
    return bread @ products @ bread, _freedom(influences, fit.pulls, groups)


def likeness(residuals: Floats, groups: Integers) -> float:
    """The correlation between two rows of one group, from 0 to 1."""
    sizes = np.bincount(groups)
    pairs = float((sizes * (sizes - 1)).sum())
    squares = float(residuals @ residuals)
    products = np.square(np.bincount(groups, residuals)).sum() - squares
    return float(np.clip(products / pairs / (squares / len(residuals)), 0, 1)) if pairs and squares else 0.0


def _by_group(values: Floats, groups: Integers | None) -> Floats:
    return values if groups is None else np.array([np.bincount(groups, row) for row in values])


def _leave_out(scores: Floats, white: Floats, groups: Integers | None, progress: Progress) -> Floats:
    """Turns each group's `scores` (terms, groups) into the move that leaving it out would cause.

    A direction that one group fixes alone leaves no residual to judge by. Returns the model's variance along those.
    """
    leverages = _by_group(np.einsum("tr,tr->r", white, white)[None], groups)[0]
    if groups is None:
        alone = leverages > _WHOLE_LEVERAGE
        scores /= np.where(alone, np.inf, 1 - leverages)
        return white[:, alone] @ white[:, alone].T
    slight = leverages < _SLIGHT_LEVERAGE
    scores /= np.where(slight, 1 - leverages, 1)
    unseen = np.zeros((len(white), len(white)))
    order = np.argsort(groups, kind="stable")
    edges = np.append(0, np.bincount(groups).cumsum())
    for group in np.flatnonzero(~slight):
        progress.check()
        own = white[:, order[edges[group] : edges[group + 1]]]
        directions, sizes, _ = np.linalg.svd(own, full_matrices=False)
        alone = sizes**2 > _WHOLE_LEVERAGE
        scores[:, group] = directions @ (scores[:, group] @ directions / np.where(alone, np.inf, 1 - sizes**2))
        unseen += directions[:, alone] @ directions[:, alone].T
    return unseen


def _freedom(influences: Floats, residuals: Floats, groups: Integers | None) -> Floats:
    """From the effective number of groups behind each coefficient (Carter, Schnepel and Steigerwald 2017)."""
    shares = _by_group(np.square(influences), groups)
    if groups is not None:
        alike = likeness(residuals, groups)
        shares = (1 - alike) * shares + alike * np.square(_by_group(influences, groups))
    shares /= np.maximum(shares.sum(axis=1, keepdims=True), np.finfo(float).tiny)
    count = shares.shape[1]
    effective = 1 / np.maximum(np.square(shares).sum(axis=1), 1 / count)
    return np.maximum(1.0, effective * (count - 1) / count)
