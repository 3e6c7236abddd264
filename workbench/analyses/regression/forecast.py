"""What a fitted regression expects of a new reading, in the response's own units."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from workbench.analyses.regression.coefficients import interval_headings
from workbench.arrays import Floats
from workbench.engine.regression.noise import NORMAL, Noise, noise_of
from workbench.models.regression.model import RegressionModel, on_scale

# Keeps a share from rounding to 1, which has no finite quantile.
_LEAST_TAIL = 1e-15


@dataclass(frozen=True, eq=False)
class Forecast:
    """The noise is widened by the uncertainty of the fit, as Student's t widens the normal.

    Without censoring or dependence the interval is the exact one of least squares. Those cost degrees of freedom as
    they blur σ.
    """

    model: RegressionModel
    confidence: float

    def answers(self, design: Floats, exceeds: float | None) -> dict[str, Floats]:
        """For each row of `design`: the median, the ends of the interval, and any chance of exceeding a limit."""
        scene = self.model.scene
        centre = design @ self.model.coefficients
        sigmas = self.model.sigmas(design)
        variances = self.model.variances(design) / self._noise.variance
        spread = np.sqrt(sigmas**2 * self._shortfall + variances)
        median = centre + sigmas * self._noise.quantile(0.5)
        answers = {"Median": scene.in_original_units(median)}
        for heading, side in zip(interval_headings(self.confidence), (-1, 1), strict=True):
            answers[heading] = scene.in_original_units(median + spread * self._reach(side * self._t))
        if exceeds is not None and scene.distribution is not None:
            headings = (f"Survival past {exceeds:.15g}", "Survival from", "Survival to")
            answers |= dict(zip(headings, self.survival(design, np.array(exceeds)), strict=True))
        elif exceeds is not None:
            limit = on_scale(np.array(exceeds), scene.logged)
            answers[f"Chance above {exceeds:.15g}"] = special.stdtr(self._freedom, (centre - limit) / spread)
        return answers

    def survival(self, design: Floats, times: Floats) -> tuple[Floats, Floats, Floats]:
        """The share of such rows that outlast `times`, and the ends of its interval."""
        offsets = np.log(np.maximum(times, 1e-300)) - design @ self.model.coefficients
        margins = self._t * np.sqrt(self.model.variances(design, offsets))
        sigmas = self.model.sigmas(design)
        share, low, high = (self._noise.survival((offsets + shift) / sigmas) for shift in (0, margins, -margins))
        return share, np.where(times > 0, low, 1), high

    def _reach(self, score: float) -> float:
        """How far from its median the noise is as rare as this normal score."""
        if self._noise is NORMAL:
            return score
        share = np.clip(special.ndtr(score), _LEAST_TAIL, 1 - _LEAST_TAIL)
        return float(self._noise.quantile(share) - self._noise.quantile(0.5))

    @cached_property
    def _noise(self) -> Noise:
        return noise_of(self.model.scene.distribution)

    @cached_property
    def _shortfall(self) -> float:
        """σ² falls short of the noise's by as much as the fitted values have followed the noise."""
        followed = self.model.variances(self.model.scene.shown_design()).mean()
        return float(1 + followed / self._noise.variance / self.model.sigma**2)

    @cached_property
    def _freedom(self) -> float:
        unspent = 1 - len(self.model.coefficients) / self.model.scene.rows
        freedom = unspent * self._noise.log_sigma_variance / self.model.covariance[-1, -1]
        if self.model.spread is not None:
            freedom = max(freedom, unspent * self.model.scene.rows / 2) / (len(self.model.spread.knots) - 1)
        return max(1.0, float(freedom))

    @cached_property
    def _t(self) -> float:
        return float(special.stdtrit(self._freedom, (1 + self.confidence) / 2))
