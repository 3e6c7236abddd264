"""What a hidden Markov model expects next."""

import numpy as np
from scipy import special

from workbench.arrays import Floats
from workbench.engine.progress import Progress
from workbench.engine.sequences.emissions import FullGaussian, Gaussian, Poisson

_HALVINGS = 45


def states_ahead(last: Floats, transitions: Floats, horizon: int) -> Floats:
    """From each sequence's last state probabilities to those of its next steps, shape (sequences × horizon, states)."""
    ahead = np.empty((len(last), horizon, len(transitions)))
    for step in range(horizon):
        last = ahead[:, step] = last @ transitions
    return ahead.reshape(-1, len(transitions))


def ranges_ahead(
    emission: Gaussian | FullGaussian | Poisson, weights: Floats, confidence: float, progress: Progress
) -> list[tuple[Floats, Floats, Floats]]:
    """Each column's mean, low and high, for each row of state `weights`."""
    tail = (1 - confidence) / 2
    ranges = []
    for column, means in enumerate(emission.means.T):
        low, high = (quantiles(emission, column, weights, level, progress) for level in (tail, 1 - tail))
        ranges.append((weights @ means, low, high))
    return ranges


def quantiles(
    emission: Gaussian | FullGaussian | Poisson, column: int, weights: Floats, level: float, progress: Progress
) -> Floats:
    """For each row of state `weights`, the least value at which their mixture's distribution reaches `level`."""
    means, counts = emission.means[:, column], isinstance(emission, Poisson)
    deviations = np.sqrt(means + 4 if isinstance(emission, Poisson) else emission.variances[:, column])
    low = np.full(len(weights), -1.0 if counts else (means - 9 * deviations).min())
    high = np.full(len(weights), (means + 9 * deviations).max())
    for _ in range(_HALVINGS + int(np.log2((high[0] - low[0]) / deviations.min()))):
        progress.check()
        middle = (low + high)[:, None] / 2
        if counts:
            below = np.where(middle < 0, 0, special.pdtr(np.floor(np.abs(middle)), means))
        else:
            below = special.ndtr((middle - means) / deviations)
        reached = (weights * below).sum(axis=1) >= level
        low, high = np.where(reached, low, middle[:, 0]), np.where(reached, middle[:, 0], high)
    return np.abs(np.round(high)) if counts else high
