"""What a row's response says of a gap among its predictors, and the draw of a number that heeds it."""

from dataclasses import dataclass

import numpy as np

from workbench.arrays import Floats, Integers
from workbench.engine.parallel import spans
from workbench.engine.regression.gaps.covariates import Covariate, Scale
from workbench.engine.regression.gaps.outcome import Outcome

# In sds: the step of a finite difference. It shapes only proposals, so its error does not reach the draws.
_NUDGE = 1e-5
_CELLS_AT_A_TIME = 100_000
# A lattice has this many points on each side of the prior's mean, and its step in prior sds is drawn from this range.
_LATTICE = 16
_LATTICE_STEPS = (0.25, 0.4)


@dataclass(frozen=True, eq=False)
class Pull:
    """What the responses of `rows` say of one predictor's gaps, whose terms times `slopes` are added to the `rest`.

    Each row has a gap of its own, unless `owners` gives its gap among those of subjects. A subject's rows share their
    noise, so each then counts for only its subject's `worth`.
    """

    outcome: Outcome
    covariate: Covariate
    rows: Integers
    slopes: Floats
    rest: Floats
    sigma: float
    owners: Integers | None = None
    worth: Floats | None = None

    @property
    def count(self) -> int:
        """Of the gaps that it bears on."""
        return len(self.rows if self.worth is None else self.worth)

    def fitted(self, values: Floats) -> Floats:
        """(candidates, rows) for (candidates, gaps)."""
        values = values if self.owners is None else values[:, self.owners]
        terms = self.covariate.basis(values.ravel()).reshape(len(self.slopes), *values.shape)
        return self.rest + np.einsum("tr,tcr->cr", self.slopes, terms)

    def log_likelihoods(self, values: Floats) -> Floats:
        """For (candidates, gaps)."""
        found = np.empty(values.shape)
        for start, stop in spans(len(values), _CELLS_AT_A_TIME // max(1, len(self.rows))):
            fitted = self.fitted(values[start:stop])
            rows = self.outcome.derivatives(np.tile(self.rows, len(fitted)), fitted.ravel(), self.sigma)
            found[start:stop] = self._by_gap(rows.log_likelihood.reshape(fitted.shape))
        return found

    def derivatives(self, values: Floats, step: float) -> Floats:
        """Each gap's log-likelihood, gradient and curvature at `values[0]`, which a `step` takes to `values[1]`."""
        fitted, nudged = self.fitted(values)
        gradients = (nudged - fitted) / (step * self.sigma)
        rows = self.outcome.derivatives(self.rows, fitted, self.sigma)
        return self._by_gap(np.array([rows.log_likelihood, rows.pull * gradients, rows.curvature * gradients**2]))

    def _by_gap(self, by_row: Floats) -> Floats:
        if self.owners is None or self.worth is None:
            return by_row
        return np.array([np.bincount(self.owners, numbers, self.count) for numbers in by_row]) * self.worth


@dataclass(frozen=True, eq=False)
class Posterior:
    """Of the scores in a number's gaps, whose prior is normal with these `means` and `variance`."""

    pull: Pull
    scale: Scale
    means: Floats
    variance: float

    def moved(self, scores: Floats, from_prior: Floats, random: np.random.Generator) -> Floats:
        """Two Metropolis steps. The first is to a draw `from_prior`.

        The second is from the normal that Newton's method fits, which for a straight line is the posterior itself.
        """
        is_straight = len(self.pull.slopes) == 1 and (self.scale.origin is None or self.pull.covariate.is_positive)
        if not is_straight:
            scores = self._on_a_lattice(scores, random)
        here = self._around(scores)
        there = self._around(from_prior)
        here = np.where(there[1] - here[1] > -random.exponential(size=len(scores)), there, here)
        scores, log_likelihoods, centres, precisions = here
        proposed = centres + random.normal(size=len(scores)) / np.sqrt(precisions)
        _, *there_parts = self._around(proposed)
        gain = self._balance(proposed, scores, *there_parts)
        gain -= self._balance(scores, proposed, log_likelihoods, centres, precisions)
        return np.where(gain > -random.exponential(size=len(scores)), proposed, scores)

    def _on_a_lattice(self, scores: Floats, random: np.random.Generator) -> Floats:
        """A Gibbs step among evenly spaced points through the present one, for a curve's far side or other branch."""
        step = np.sqrt(self.variance) * random.uniform(*_LATTICE_STEPS)
        places, offsets = np.divmod(scores - self.means, step)
        distances = offsets + step * np.arange(-_LATTICE, _LATTICE)[:, None]
        log_odds = self.pull.log_likelihoods(self.scale.values(self.means + distances))
        log_odds += random.gumbel(size=distances.shape) - distances**2 / (2 * self.variance)
        drawn = self.means + offsets + step * (log_odds.argmax(axis=0) - _LATTICE)
        return np.where((places >= -_LATTICE) & (places < _LATTICE), drawn, scores)

    def _around(self, scores: Floats) -> Floats:
        """The scores, their log-likelihoods, and the centres and precisions of the normals that fit there."""
        values = self.scale.values(np.array([scores, scores + _NUDGE]))
        log_likelihoods, gradients, curvatures = self.pull.derivatives(values, _NUDGE)
        precisions = 1 / self.variance + np.maximum(curvatures, 0)
        centres = scores + (gradients + (self.means - scores) / self.variance) / precisions
        return np.array([scores, log_likelihoods, centres, precisions])

    def _balance(
        self, start: Floats, end: Floats, log_likelihoods: Floats, centres: Floats, precisions: Floats
    ) -> Floats:
        """ln of the posterior at `start`, times the chance of proposing `end` from there."""
        squares = (start - self.means) ** 2 / self.variance + precisions * (end - centres) ** 2
        return log_likelihoods + (np.log(precisions) - squares) / 2
