"""The regression itself, as one step of the chain that imputes its predictors."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from workbench.arrays import Floats, Integers
from workbench.engine.em import EmOptions
from workbench.engine.progress import Progress
from workbench.engine.regression.censored import CensoredRegression, Estimate, fit_readings
from workbench.engine.regression.gaps.covariates import normal_draw
from workbench.engine.regression.noise import Noise, RowDerivatives
from workbench.engine.regression.readings import Readings, prepare_readings

_MOST_PASSES = 5
# In log-likelihood. Newton's next step then lands within a small share of a standard error of the maximum.
_CLOSE_ENOUGH = 1.0


@dataclass(frozen=True, eq=False)
class Outcome:
    """The two ends of the response in each of the first rows; any further rows have none.

    Each term is the product of the two `factors` (terms, 2), which count through 1 and the predictors' own terms.
    """

    lower: Floats
    upper: Floats
    noise: Noise
    factors: Integers
    names: Sequence[str] = ()

    def design(self, own_terms: Floats) -> Floats:
        """(terms, rows with a response)."""
        own_terms = own_terms[:, : len(self.lower)]
        products = self.factors[len(own_terms) :]
        return np.vstack([own_terms, own_terms[products[:, 0]] * own_terms[products[:, 1]]])

    def slopes_on(self, block: slice, coefficients: Floats, own_terms: Floats) -> Floats:
        """What multiplies each of one predictor's terms in these rows' fitted values, which are linear in them."""
        slopes = np.repeat(coefficients[block, None], own_terms.shape[1], axis=1)
        for term in range(len(own_terms), len(coefficients)):
            for own, other in (self.factors[term], self.factors[term, ::-1]):
                if block.start <= own < block.stop:
                    slopes[own - block.start] += coefficients[term] * own_terms[other]
        return slopes

    def derivatives(self, rows: Integers, fitted: Floats, sigma: float) -> RowDerivatives:
        return RowDerivatives(*self.noise.derivatives(self.lower[rows], self.upper[rows], fitted, sigma))

    def draw(
        self, design: Floats, weights: Floats, start: Estimate | None, random: np.random.Generator, progress: Progress
    ) -> tuple[Estimate, Estimate]:
        """The maximum, climbed to from `start`, and a draw from the posterior around it.

        That is exact for normal noise with nothing censored. Otherwise the rows count as the exact ones that would
        tell σ as well.
        """
        terms, rows = design.shape
        readings = prepare_readings(design.T, self.lower, self.upper, weights[:rows], self.names, progress)
        best, information = self._maximum(readings, start, progress)
        leaning, distance = normal_draw(information[:-1, :-1], -information[-1, :-1], random)
        worth = self.noise.log_sigma_variance * (information[-1, -1] + information[-1, :-1] @ leaning)
        freedom = max(2.0, min(rows, worth) * (1 - terms / rows))
        widening = np.sqrt((freedom + terms) / random.chisquare(freedom))
        move = best.sigma * (leaning * np.log(widening) + widening * distance)
        return best, Estimate(best.coefficients + readings.basis @ move, best.sigma * widening)

    def _maximum(self, readings: Readings, start: Estimate | None, progress: Progress) -> tuple[Estimate, Floats]:
        """With its information. From the last sweep's, a few of Newton's steps nearly always do."""
        if start is not None:
            model = CensoredRegression(readings, progress, noise=self.noise)
            done = model.one_pass(Estimate(start.coefficients, start.sigma))
            for _ in range(_MOST_PASSES):
                leap = done.improved
                last, done = done, model.one_pass(leap)
                if done.parameters is not leap:
                    break
                information = np.asarray(done.statistics)
                if done.log_likelihood - last.log_likelihood < _CLOSE_ENOUGH and information.diagonal().min() > 1:
                    return done.improved, information
        fit = fit_readings(readings, EmOptions(), progress, noise=self.noise)
        return fit.estimate, fit.information
