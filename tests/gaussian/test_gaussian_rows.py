"""The compiled E-step for numbers with gaps and limits, against row-by-row algebra and rejection sampling."""

import numpy as np
import pytest
from scipy.special import logsumexp
from scipy.stats import multivariate_normal

from workbench.engine.gaussian import blocks
from workbench.engine.gaussian.cells import Cells, recording_step
from workbench.engine.gaussian.gaussians import Gaussians
from workbench.engine.gaussian.mixture import MixtureRows
from workbench.engine.progress import Progress

NAN = np.nan
INF = np.inf


def random_components(random, components, columns):
    factors = random.normal(size=(components, columns, columns + 2))
    return random.normal(size=(components, columns)), factors @ factors.swapaxes(1, 2) / columns


def conditioned(row, mean, covariance):
    known = ~np.isnan(row)
    gain = covariance[:, known] @ np.linalg.inv(covariance[np.ix_(known, known)])
    density = (
        multivariate_normal.logpdf(row[known], mean[known], covariance[np.ix_(known, known)]) if known.any() else 0
    )
    return density, mean + gain @ (row - mean)[known], covariance - gain @ covariance[known]


@pytest.mark.parametrize(("components", "columns", "missing"), [(1, 1, 0.3), (1, 6, 0.4), (3, 4, 0.3), (2, 3, 0.0)])
def test_the_e_step_agrees_with_conditioning_each_row(components, columns, missing, monkeypatch):
    monkeypatch.setattr(blocks, "_COST_OF_A_BLOCK", 1500)
    random = np.random.default_rng(columns)
    means, covariances = random_components(random, components, columns)
    table = np.where(random.random((300, columns)) < missing, NAN, random.normal(size=(300, columns)))
    weights = random.exponential(size=300)
    log_priors = np.log(random.dirichlet(np.ones(components), 300).T)

    each = [[conditioned(row, *component) for row in table] for component in zip(means, covariances, strict=True)]
    densities, filled, spreads = (np.array([[row[part] for row in rows] for rows in each]) for part in range(3))
    totals = logsumexp(densities + log_priors, axis=0)
    shares = np.exp(densities + log_priors - totals)
    counts = shares * weights
    centres = np.einsum("kr,krc->kc", counts, filled) / counts.sum(axis=1)[:, None]
    apart = filled - centres[:, None]
    scatters = np.einsum("kr,krij->kij", counts, spreads + apart[..., None] * apart[:, :, None])

    rows = MixtureRows(Cells(list(table.T)), components, Progress())
    found = rows.expectation(Gaussians.of(means, covariances), log_priors, weights, with_shares=True)
    assert found.log_likelihood == pytest.approx(totals @ weights, rel=1e-11)
    np.testing.assert_allclose(found.shares, shares, atol=1e-10)
    np.testing.assert_allclose(found.moments.means, centres, atol=1e-10)
    np.testing.assert_allclose(found.moments.scatters, scatters, atol=1e-8)
    whole = rows.completion(Gaussians.of(means, covariances), log_priors)
    mean = np.einsum("kr,krc->cr", shares, filled)
    square = np.einsum("kr,krc->cr", shares, filled**2 + np.einsum("krcc->krc", spreads))
    np.testing.assert_allclose(whole.means, mean, atol=1e-10)
    np.testing.assert_allclose(whole.variances, square - mean**2, atol=1e-9)


@pytest.mark.parametrize(
    ("lower", "upper"),
    [
        ([-INF, -INF, -INF], [0.1, INF, INF]),
        ([-INF, -0.4, -INF], [0.3, 0.9, INF]),
        ([-0.5, -INF, -0.2], [INF, 0.5, INF]),
    ],
)
def test_limits_agree_with_rejection_sampling(lower, upper):
    random = np.random.default_rng(5)
    means, covariances = random_components(random, 2, 4)
    means *= 0.3
    covariances *= 0.3
    row = np.array([NAN, NAN, NAN, 0.2])
    kept = []
    likelihood = 0
    for component in zip(means, covariances, strict=True):
        density, mean, covariance = conditioned(row, *component)
        cases = random.multivariate_normal(mean, covariance, int(800_000 * np.exp(density)))
        kept.append(cases[((cases[:, :3] > lower) & (cases[:, :3] < upper)).all(axis=1)])
        likelihood += len(kept[-1]) / 800_000 / 2
    cases = np.vstack(kept)

    # Rows of other patterns lie among them, so that padding is at work.
    table = np.tile([row, [NAN, 0.1, 0.1, 0.1], [NAN, NAN, NAN, NAN]], (4000, 1))
    limits = {at: (np.tile([lower[at], -INF, -INF], 4000), np.tile([upper[at], 1, INF], 4000)) for at in range(3)}
    rows = MixtureRows(Cells(list(table.T), limits), 2, Progress())
    model = (Gaussians.of(means, covariances), np.log([0.5, 0.5]))
    whole = rows.completion(*model)
    assert whole.log_likelihoods[0] == pytest.approx(np.log(likelihood), abs=0.01)
    np.testing.assert_allclose(whole.means[:, 0], cases.mean(axis=0), atol=0.01)
    np.testing.assert_allclose(whole.variances[:, 0], cases.var(axis=0), atol=0.01)
    raised = rows.completion(*model, np.ones(4, dtype=bool))
    np.testing.assert_allclose(raised.means[:, 0], np.exp(cases).mean(axis=0), rtol=0.01)
    np.testing.assert_allclose(raised.variances[:, 0], np.exp(cases).var(axis=0), rtol=0.08, atol=1e-9)
    moments = rows.expectation(*model, np.tile([1.0, 0, 0], 4000)).moments
    squares = moments.scatters + np.einsum("k,ki,kj->kij", moments.weights, moments.means, moments.means)
    np.testing.assert_allclose(squares.sum(axis=0) / 4000, cases.T @ cases / len(cases), atol=0.01)

    drawn = rows.draw(*model, random)[1][:, ::3].T
    assert ((drawn[:, :3] >= lower) & (drawn[:, :3] <= upper)).all() and (drawn[:, 3] == 0.2).all()
    np.testing.assert_allclose(drawn.mean(axis=0), cases.mean(axis=0), atol=0.04)
    np.testing.assert_allclose(np.cov(drawn.T), np.cov(cases.T), atol=0.04)


def test_a_limit_far_out_in_the_tail_loses_nothing():
    cells = Cells([np.array([NAN])], {0: (np.array([40.0]), np.array([INF]))})
    rows = MixtureRows(cells, 1, Progress())
    model = (Gaussians.of(np.zeros((1, 1)), np.ones((1, 1, 1))), np.zeros(1))
    whole = rows.completion(*model)
    assert whole.log_likelihoods[0] == pytest.approx(-804.6084420137538)
    assert whole.means[0, 0] == pytest.approx(40.02496885)
    assert 40 < rows.draw(*model, np.random.default_rng(0))[1][0, 0] < 40.5


@pytest.mark.parametrize(
    ("values", "step"), [([3750, 3800, 3225, NAN], 25), ([39.1, 40.3, 36], 0.1), ([np.pi, 1], 0), ([500, 500], 1)]
)
def test_the_recording_step_is_found(values, step):
    assert recording_step(np.array(values, dtype=float)) == pytest.approx(step)
