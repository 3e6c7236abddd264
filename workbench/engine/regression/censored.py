"""y = design @ coefficients + noise, each y known only to lie in an interval, fitted on the EM driver."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from workbench.arrays import Floats
from workbench.engine.em import EmOptions, Pass, run_em
from workbench.engine.em_history import EmHistory
from workbench.engine.parallel import parallel_map
from workbench.engine.progress import Progress
from workbench.engine.regression.existence import check_maximum_exists
from workbench.engine.regression.noise import EXTREME_VALUE, NORMAL, Noise, RowDerivatives
from workbench.engine.regression.readings import NoUniqueFitError, Readings, prepare_readings
from workbench.engine.regression.tall_matrices import combined, cross_products, pieces, summed_derivatives

_PILOT_ROWS = 16_000
_PILOT_TERMS = 50
_PILOT_OPTIONS = EmOptions(max_iterations=12, tolerance=1e-2)
_RUNAWAY_SIGMA = 1e7
# Relative to the most in any direction. One with none gets a vast error, where a pseudo-inverse would give it none.
LEAST_INFORMATION = 1e-13
# In units of σ. Newton's method gains only about one unit a pass on a row far up an extreme-value tail.
_FARTHEST_START = 8.0


@dataclass(frozen=True, eq=False)
class Estimate:
    """`scene` is the caller's own: whatever a watcher needs in order to draw the estimate.

    `slopes` are the coefficients on the `Readings` of the fit, which keep their digits where terms lie far from zero.
    """

    coefficients: Floats
    sigma: float
    scene: object = None
    slopes: Floats | None = None


@dataclass(frozen=True, eq=False)
class _Retreat:
    """Where to go instead if `leap` scores below `log_likelihood`."""

    leap: Estimate
    log_likelihood: float
    plain_step: Estimate


class CensoredRegression:
    """A model for the EM driver.

    The E-step's moments also give the observed information. With `leaps`, a pass therefore proposes the point that EM
    is heading for (Louis's acceleration), and retreats to the plain EM step if that turns out to score lower. Only
    normal noise has an M-step in closed form. Any other always leaps, and retreats to try a shorter leap.
    """

    objective_name = "Log-likelihood"

    def __init__(
        self,
        readings: Readings,
        progress: Progress,
        leaps: bool = True,
        offset: float = 0.0,
        scene: object = None,
        noise: Noise = NORMAL,
    ) -> None:
        self._readings = readings
        self._progress = progress
        self._leaps = leaps or noise is not NORMAL
        self._offset = offset
        self._scene = scene
        self._noise = noise
        square = float(np.einsum("r,r,r", readings.weights, readings.stand_in, readings.stand_in))
        square /= readings.total_weight
        self._unit = np.sqrt(square) or 1.0
        unexplained = square - np.square(readings.naive_slopes).sum()
        self._naive_sigma = float(np.sqrt(max(unexplained, 1e-12 * self._unit**2)))
        self._retreat: _Retreat | None = None
        self._reach = 1.0
        self._pulls = np.empty((2, len(readings.lower)))
        self._pulls_at: Estimate | None = None

    def start(self, index: int, random: np.random.Generator) -> Estimate:
        """Least squares with each limit taken as a reading; later starts scatter around it."""
        data = self._readings
        start = self._pilot() if index == 0 and self._leaps else None
        if start is None:
            scatter = random.normal(size=len(data.columns) + 1) * (index > 0)
            slopes = data.naive_slopes + self._naive_sigma * scatter[1:]
            start = self._estimate(slopes, self._naive_sigma * np.exp(scatter[0] / 2))
        if self._noise is not EXTREME_VALUE:
            return start
        slopes = self._slopes(start)
        farthest = max(
            (data.lower[slice(*span)] - combined(data.columns, slopes, *span)).max() for span in pieces(data.columns)
        )
        return self._estimate(slopes, max(start.sigma, farthest / _FARTHEST_START))

    def one_pass(self, parameters: Estimate) -> Pass[Estimate]:
        log_likelihood, gradient, information = self._derivatives(parameters)
        if self._retreat is not None and self._retreat.leap is parameters:
            if log_likelihood >= self._retreat.log_likelihood - 1e-13 * (
                abs(log_likelihood) + self._readings.total_weight
            ):
                self._reach = min(1.0, 2 * self._reach)
            else:
                self._reach /= 4
                return self.one_pass(self._retreat.plain_step)
        if parameters.sigma > _RUNAWAY_SIGMA * self._unit:
            raise NoUniqueFitError(
                "σ grows without end (no finite maximum): with no measured values, and limits that say nothing about "
                "the spread, the readings fix no scale. Add rows with measured or binned values."
            )
        improved = self._plain_step(parameters, gradient) if self._noise is NORMAL else parameters
        if self._leaps and (leap := self._leap(parameters, gradient, information)) is not None:
            self._retreat, improved = _Retreat(leap, log_likelihood, improved), leap
        total = log_likelihood + self._offset
        return Pass(parameters, total, total, improved, information)

    def to_vector(self, parameters: Estimate) -> Floats:
        return np.append(self._slopes(parameters) / self._unit, np.log(parameters.sigma / self._unit))

    def from_vector(self, vector: Floats) -> Estimate | None:
        return (
            self._estimate(vector[:-1] * self._unit, np.exp(vector[-1]) * self._unit) if abs(vector[-1]) < 100 else None
        )

    def pulls(self, estimate: Estimate) -> Floats:
        """Each row's `pull` and `spread_pull`, which hold until the next pass."""
        if self._pulls_at is not estimate:
            self._derivatives(estimate)
        return self._pulls

    def _pilot(self) -> Estimate | None:
        """For many rows, the fit to a sample of them is a start that saves several passes."""
        data = self._readings
        if len(data.lower) < 6 * _PILOT_ROWS or len(data.columns) > _PILOT_TERMS:
            return None
        rows = np.sort(np.random.default_rng(0).integers(len(data.lower), size=_PILOT_ROWS))
        try:
            sample = prepare_readings(data.columns[:, rows].T, data.lower[rows], data.upper[rows], data.weights[rows])
            found = fit_readings(sample, _PILOT_OPTIONS, self._progress.inner(), noise=self._noise).estimate
        except NoUniqueFitError:
            return None
        return self._estimate(found.coefficients, found.sigma)

    def _slopes(self, estimate: Estimate) -> Floats:
        if estimate.slopes is not None:
            return estimate.slopes
        return np.linalg.inv(self._readings.basis) @ (estimate.coefficients - self._readings.shift)

    def _estimate(self, slopes: Floats, sigma: float) -> Estimate:
        return Estimate(self._readings.basis @ slopes + self._readings.shift, float(sigma), self._scene, slopes)

    def _derivatives(self, estimate: Estimate) -> tuple[float, Floats, Floats]:
        data, slopes = self._readings, self._slopes(estimate)

        def piece(span: tuple[int, int]) -> Floats:
            rows = slice(*span)
            fitted = combined(data.columns, slopes, *span)
            derivatives = self._noise.derivatives(data.lower[rows], data.upper[rows], fitted, estimate.sigma)
            named = RowDerivatives(*derivatives)
            self._pulls[0, rows] = named.pull
            self._pulls[1, rows] = named.spread_pull
            return summed_derivatives(data.columns, data.weights, derivatives, *span)

        self._pulls_at = estimate
        sums = np.sum(parallel_map(piece, pieces(data.columns), self._progress), axis=0)
        return float(sums[0, -1]), sums[-1], np.tril(sums[:-1]) + np.tril(sums[:-1], -1).T

    def _plain_step(self, estimate: Estimate, gradient: Floats) -> Estimate:
        """The M-step: least squares on the expected readings, with their variances added into σ²."""
        means = gradient / self._readings.total_weight
        variance_ratio = max(1 + means[-1] - np.square(means[:-1]).sum(), 1e-12)
        slopes = self._slopes(estimate) + estimate.sigma * means[:-1]
        return self._estimate(slopes, estimate.sigma * np.sqrt(variance_ratio))

    def _leap(self, estimate: Estimate, gradient: Floats, information: Floats) -> Estimate | None:
        """Newton's step in (slopes / σ, -1 / σ), where the log-likelihood is concave."""
        concave = information.copy()
        concave[-1] -= gradient
        concave[:-1, -1] = concave[-1, :-1]
        try:
            step = self._reach * np.linalg.solve(concave, gradient)
        except np.linalg.LinAlgError:
            return None
        step *= 0.75 / max(0.75, step[-1])
        sigma = estimate.sigma / (1 - step[-1])
        return self._estimate(self._slopes(estimate) + sigma * step[:-1], sigma) if 0 < sigma < np.inf else None


@dataclass(frozen=True, eq=False)
class CensoredFit:
    """`information` is the observed one, of (slopes / σ, ln σ). The pulls are as in `RowDerivatives`."""

    estimate: Estimate
    log_likelihood: float
    history: EmHistory
    readings: Readings
    information: Floats
    noise: Noise
    pulls: Floats
    spread_pulls: Floats

    @property
    def slopes(self) -> Floats:
        assert self.estimate.slopes is not None
        return self.estimate.slopes

    @property
    def r_squared(self) -> float:
        """The share of the variance that the terms after the intercept explain, had nothing been censored."""
        explained = float(np.square(self.slopes[1:]).sum())
        return explained / (explained + self.noise.variance * self.estimate.sigma**2)

    def fitted(self) -> Floats:
        """Measured from the same level as the `readings`."""
        return combined(self.readings.columns, self.slopes, 0, len(self.readings.lower))

    def curvatures(self) -> Floats:
        rows = self.noise.derivatives(self.readings.lower, self.readings.upper, self.fitted(), self.estimate.sigma)
        return RowDerivatives(*rows).curvature

    def inverse_information(self) -> Floats:
        sizes, axes = np.linalg.eigh(self.information)
        return axes / sizes.clip(LEAST_INFORMATION * sizes[-1]) @ axes.T

    def covariance(self) -> Floats:
        """Of (coefficients, ln σ), by maximum likelihood alone. `uncertainty_of` gives the one for intervals."""
        return self.carried(self.inverse_information(), self.readings.basis)

    def carried(self, covariance: Floats, basis: Floats) -> Floats:
        """A covariance of (slopes / σ, ln σ) as one of (basis @ slopes, ln σ)."""
        jacobian = np.eye(len(covariance))
        jacobian[:-1, :-1] = self.estimate.sigma * basis
        return jacobian @ covariance @ jacobian.T


def fit_censored(
    design: Floats,
    lower: Floats,
    upper: Floats,
    options: EmOptions,
    progress: Progress,
    weights: Floats | None = None,
    names: Sequence[str] = (),
    noise: Noise = NORMAL,
) -> CensoredFit:
    """The maximum-likelihood fit, or a `NoUniqueFitError` that explains with `names` why there is none.

    `design` is (rows, terms), with any intercept first. Open ends are ±inf, and `weights` are positive row counts.
    """
    readings = prepare_readings(design, lower, upper, weights, names, progress)
    return fit_readings(readings, options, progress, noise=noise)


def fit_readings(
    readings: Readings,
    options: EmOptions,
    progress: Progress,
    log_jacobian: float = 0.0,
    scene: object = None,
    noise: Noise = NORMAL,
) -> CensoredFit:
    """`log_jacobian` is added to every log-likelihood, for a response that was transformed."""
    check_maximum_exists(readings)
    model = CensoredRegression(readings, progress, options.accelerate, log_jacobian, scene, noise)
    fit = run_em(model, replace(options, accelerate=False), progress)
    information = np.asarray(fit.best.statistics)
    pulls, spread_pulls = model.pulls(fit.best.parameters)
    return CensoredFit(
        fit.best.parameters, fit.best.log_likelihood, fit.history, readings, information, noise, pulls, spread_pulls
    )


def fit_without_censored(readings: Readings, progress: Progress) -> Floats | None:
    """The biased coefficients: least squares on the rows that have both ends. None if those do not fix every term."""
    kept = readings.weights * readings.bounded
    products = cross_products(readings.columns, np.zeros(len(readings.columns)), kept, progress)
    if np.linalg.eigvalsh(products)[0] < 1e-12 * readings.total_weight:
        return None
    slopes = np.linalg.solve(products, np.einsum("tr,r->t", readings.columns, kept * readings.stand_in))
    return readings.basis @ slopes + readings.shift


def warm_up() -> None:
    readings = np.array([0.0, 1.0, 3.0])
    fit_censored(np.ones((3, 1)), readings, readings, EmOptions(), Progress())
