"""How much each kind of evidence counts: the weights under which held-out places are most probable."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import nnls

from workbench.arrays import Array, Floats
from workbench.engine.parallel import parallel_map
from workbench.engine.positioning.grid import normalised
from workbench.engine.progress import Progress

_NEWTON_STEPS = 8
_SETTLED_NATS = 2e-3
_LEAST_PRIOR_SD = 0.1


def fit_weights(pieces: Sequence[Array], usual: Floats, places: int, progress: Progress) -> Floats:
    """Non-negative weights for `pieces` of scores (scans, kinds, cells), whose last cell is the true one.

    They stay near the `usual` ones when there are few `places`. The loss is convex, and each Newton
    step minimises its quadratic model within the bounds.
    """
    if not (count := sum(map(len, pieces))):
        return usual
    prior_precision = 1 / (places * np.square(usual + _LEAST_PRIOR_SD))

    def expand(weights: Floats) -> tuple[float, Floats, Floats]:
        def part(scores: Array) -> tuple[float, Array, Array]:
            chances = normalised(weights.astype(np.float32) @ scores)
            own = scores - scores @ chances[..., None]
            hessian = (own * chances[:, None]) @ own.transpose(0, 2, 1)
            return -np.log(chances[:, -1]).sum(), -own[..., -1].sum(axis=0), hessian.sum(axis=0)

        parts = parallel_map(part, pieces, progress)
        loss, gradient, hessian = (np.sum(terms, axis=0, dtype=float) / count for terms in zip(*parts, strict=True))
        gap = weights - usual
        return loss + prior_precision @ gap**2 / 2, gradient + prior_precision * gap, hessian + np.diag(prior_precision)

    weights = usual / 2
    loss, gradient, hessian = expand(weights)
    for _ in range(_NEWTON_STEPS):
        step = _bounded_step(weights, gradient, hessian)
        if -gradient @ step < _SETTLED_NATS:
            break
        while (trial := expand(weights + step))[0] > loss and np.abs(step).max() > 1e-3:
            step /= 3
        weights = weights + step
        loss, gradient, hessian = trial
    return weights


def _bounded_step(weights: Floats, gradient: Floats, hessian: Floats) -> Floats:
    root = np.linalg.cholesky(hessian + 1e-6 * np.diag(np.diag(hessian))).T
    return nnls(root, root @ weights - np.linalg.solve(root.T, gradient))[0] - weights
