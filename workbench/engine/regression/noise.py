"""The shapes that a regression's noise can have, each in its standard form."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import special

from workbench.arrays import Floats
from workbench.engine.regression.lifetime_noise import lifetime_derivatives
from workbench.engine.regression.truncated_normal import normal_derivatives


class RowDerivatives(NamedTuple):
    """Each row's log-likelihood and its derivatives by (fitted value / σ, ln σ).

    The pulls are first derivatives, and the others are second ones with their signs turned.
    """

    log_likelihood: Floats
    pull: Floats
    curvature: Floats
    cross: Floats
    spread_pull: Floats
    spread_curvature: Floats


@dataclass(frozen=True)
class Noise:
    """`log_sigma_variance` is that of the estimate of ln σ, times the number of rows, when none is censored."""

    variance: float
    log_sigma_variance: float
    survival: Callable[[Floats], Floats]
    quantile: Callable[[Floats | float], Floats]
    fill_derivatives: Callable[[Floats, Floats, Floats, float, Floats], None]

    def derivatives(self, lower: Floats, upper: Floats, fitted: Floats, sigma: float) -> Floats:
        """`RowDerivatives` as one array."""
        out = np.empty((len(RowDerivatives._fields), len(lower)))
        self.fill_derivatives(lower, upper, fitted, sigma, out)
        return out


def _extreme_survival(z: Floats) -> Floats:
    return np.exp(-np.exp(np.minimum(z, 700)))


def _extreme_quantile(share: Floats | float) -> Floats:
    return np.log(-np.log1p(-np.asarray(share)))


NORMAL = Noise(1.0, 0.5, lambda z: special.ndtr(-z), special.ndtri, normal_derivatives)
EXTREME_VALUE = Noise(
    math.pi**2 / 6, 6 / math.pi**2, _extreme_survival, _extreme_quantile, partial(lifetime_derivatives, False)
)
LOGISTIC = Noise(
    math.pi**2 / 3,
    9 / (3 + math.pi**2),
    lambda z: special.expit(-z),
    special.logit,
    partial(lifetime_derivatives, True),
)
LIFETIME_NOISES = {"weibull": EXTREME_VALUE, "lognormal": NORMAL, "loglogistic": LOGISTIC}
"""The noise of ln(time), by the distribution of the time itself."""


def noise_of(distribution: str | None) -> Noise:
    """None is an ordinary regression."""
    return NORMAL if distribution is None else LIFETIME_NOISES[distribution]
