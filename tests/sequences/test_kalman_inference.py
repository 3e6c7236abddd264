import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import linalg, stats

from workbench.engine.progress import Progress
from workbench.engine.sequences.kalman import KalmanSmoother, LinearGaussian, forecast


def random_case(seed, size, columns, steps, singular=False):
    random = np.random.default_rng(seed)
    pushes, errors = random.normal(size=(size, 1 if singular else size)), random.normal(size=(columns, columns))
    model = LinearGaussian(
        random.normal(0, 0.6, (size, size)),
        random.normal(size=(columns, size)),
        pushes @ pushes.T,
        errors @ errors.T + 0.1 * np.eye(columns),
    )
    values = np.where(random.random((columns, steps)) < 0.3, np.nan, random.normal(size=(columns, steps)))
    opens = (random.random(steps) < 0.2) | (np.arange(steps) == 0)
    return model, values, opens, random.normal(size=(opens.sum(), size)), random.uniform(0.5, 3, size)


def dense_solve(model, values, opens, first_means, first_variances):
    """All states as one Gaussian vector, conditioned on the cells that are present."""
    steps, size = len(opens), len(first_variances)
    links = np.eye(steps * size) - np.kron(np.diag(1.0 - opens[1:], -1), model.transition)
    shifts = np.zeros((steps, size))
    shifts[opens] = first_means
    noises = linalg.block_diag(*(np.diag(first_variances) if first else model.state_covariance for first in opens))
    mean, prior = np.linalg.solve(links, shifts.ravel()), np.linalg.solve(links, np.linalg.solve(links, noises).T)
    seen = ~np.isnan(values.T.ravel())
    reading, cells = np.kron(np.eye(steps), model.observation)[seen], values.T.ravel()[seen]
    spread = reading @ prior @ reading.T + np.kron(np.eye(steps), model.observation_covariance)[np.ix_(seen, seen)]
    gain = np.linalg.solve(spread, reading @ prior).T
    covariance = (prior - gain @ reading @ prior).reshape(steps, size, steps, size)
    log_likelihood = stats.multivariate_normal.logpdf(cells, reading @ mean, spread) if seen.any() else 0.0
    means = (mean + gain @ (cells - reading @ mean)).reshape(steps, size)
    return log_likelihood, means, np.einsum("titj->tij", covariance)


@given(st.integers(0, 10**6), st.integers(1, 3), st.integers(1, 3), st.integers(1, 8), st.booleans())
def test_filter_and_smoother_match_a_dense_solve(seed, size, columns, steps, singular):
    model, values, opens, *prior = random_case(seed, size, columns, steps, singular)
    log_likelihood, means, covariances = dense_solve(model, values, opens, *prior)
    smoother = KalmanSmoother(values, opens, *prior, Progress())
    assert smoother.filter(model) == pytest.approx(log_likelihood, abs=1e-8)
    past_only = np.where(np.arange(steps) <= steps // 2, values, np.nan)
    filtered = dense_solve(model, past_only, opens, *prior)[1]
    np.testing.assert_allclose(smoother.means[steps // 2], filtered[steps // 2], atol=1e-8)
    smoother.smooth(model)
    np.testing.assert_allclose(smoother.means, means, atol=1e-6)
    np.testing.assert_allclose(smoother.covariances, covariances, atol=1e-6)


@pytest.mark.parametrize("seed", range(3))
def test_the_sums_are_the_gradient_of_the_likelihood(seed):
    model, *data = random_case(seed, 2, 2, 30)
    smoother = KalmanSmoother(*data, Progress())
    smoother.filter(model)
    moves, readings = smoother.smooth(model)
    slopes = (moves.pull, readings.pull, (moves.found - moves.usual) / 2, (readings.found - readings.usual) / 2)
    for index, slope in enumerate(slopes):
        nudges = np.zeros((4, 2, 2))
        nudges[index] = 1e-6 * np.array([[1, 2], [2 if index > 1 else -3, 0.5]])
        up, down = (smoother.filter(LinearGaussian(*(model.matrices + sign * nudges))) for sign in (1, -1))
        assert (up - down) / 2 == pytest.approx(np.vdot(slope, nudges[index]), rel=1e-4)


def test_a_forecast_is_the_smoother_over_a_trailing_gap():
    model, values, _, first_means, first_variances = random_case(5, 2, 2, 9)
    values[:, -3:] = np.nan
    _, means, covariances = dense_solve(model, values, np.arange(9) == 0, first_means[:1], first_variances)
    expected, variances = forecast(model, means[[5]], covariances[[5]], 3)
    np.testing.assert_allclose(expected, means[6:] @ model.observation.T)
    spread = model.observation @ covariances[6:] @ model.observation.T + model.observation_covariance
    np.testing.assert_allclose(variances, np.einsum("tii->ti", spread))
