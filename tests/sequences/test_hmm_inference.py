from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special, stats

from workbench.engine.progress import Progress
from workbench.engine.sequences import stepwise
from workbench.engine.sequences.emissions import Categorical, FullGaussian, Gaussian, Poisson
from workbench.engine.sequences.hmm import Hmm, Observations
from workbench.engine.sequences.hmm_forecast import quantiles
from workbench.engine.sequences.hmm_learning import HmmLearning
from workbench.engine.sequences.scales import Scales
from workbench.engine.sequences.smoother import Smoother

FAMILIES = ["gaussian", "full", "poisson", "categorical"]


def random_hmm(random, family, states, zeros=False):
    means, roots = random.uniform(1, 6, (states, 2)), random.normal(size=(states, 2, 2))
    emission = {
        "gaussian": Gaussian(means, random.uniform(0.3, 2, (states, 2))),
        "full": FullGaussian(means, roots @ roots.mT + 0.3 * np.eye(2)),
        "poisson": Poisson(means),
        "categorical": Categorical(random.dirichlet(np.ones(3), (states, 2))),
    }[family]
    weights = random.random((states, states)) * (np.tri(states).T if zeros else 1) + np.eye(states)
    return Hmm(random.dirichlet(np.ones(states)), weights / weights.sum(axis=1, keepdims=True), emission)


def drawn(hmm, random, steps, breaks, gaps=0.3):
    opens = (random.random(steps) < breaks) | (np.arange(steps) == 0)
    values = hmm.emission.draw(stepwise.draw_path(hmm, opens, random), random)
    return Observations(np.ascontiguousarray(np.where(random.random(values.shape) < gaps, np.nan, values)), opens)


def log_density(emission, state, cells):
    seen = np.flatnonzero(~np.isnan(cells))
    if isinstance(emission, Categorical):
        return np.log(emission.probabilities[state, seen, cells[seen].astype(int)]).sum()
    if isinstance(emission, Poisson):
        return stats.poisson.logpmf(cells[seen], emission.means[state, seen]).sum()
    covariance = np.diag(emission.variances[state]) if isinstance(emission, Gaussian) else emission.covariances[state]
    mean = emission.means[state, seen]
    return stats.multivariate_normal.logpdf(cells[seen], mean, covariance[np.ix_(seen, seen)]) if len(seen) else 0.0


def every_path(hmm, data):
    paths = np.array(list(product(range(hmm.states), repeat=len(data))))
    densities = np.array([[log_density(hmm.emission, k, cells) for k in range(hmm.states)] for cells in data.values.T])
    chances = np.where(data.opens, hmm.start[paths], hmm.transitions[np.roll(paths, 1, axis=1), paths])
    with np.errstate(divide="ignore"):
        return paths, (np.log(chances) + densities[np.arange(len(data)), paths]).sum(axis=1)


def assert_matches_enumeration(hmm, data):
    paths, scores = every_path(hmm, data)
    weights, visits = special.softmax(scores), np.eye(hmm.states)[paths]
    smoother = Smoother(data, Progress())
    expected, beliefs = smoother.smoothed(hmm)
    assert expected.log_likelihood == pytest.approx(special.logsumexp(scores), rel=1e-11, abs=1e-11)
    np.testing.assert_allclose(beliefs, np.einsum("p,ptk->kt", weights, visits), atol=1e-9)
    moves = np.einsum("p,pti,ptj,t->ij", weights, visits[:, :-1], visits[:, 1:], 1.0 - data.opens[1:])
    np.testing.assert_allclose(expected.moves, moves, atol=1e-9)
    path, score = stepwise.viterbi(hmm, data, Progress())
    assert score + smoother.constant(hmm) == pytest.approx(scores.max())
    assert scores[(paths == path).all(axis=1)][0] == pytest.approx(scores.max())


@given(st.integers(0, 10**6), st.sampled_from(FAMILIES), st.integers(1, 3), st.integers(1, 6), st.booleans())
def test_forward_backward_and_viterbi_match_enumeration(seed, family, states, steps, zeros):
    random = np.random.default_rng(seed)
    hmm = random_hmm(random, family, states, zeros)
    assert_matches_enumeration(hmm, drawn(hmm, random, steps, 0.25))


def test_a_state_that_an_outlier_makes_vanishingly_unlikely_can_come_back():
    hmm = Hmm(np.eye(2)[0], np.array([[0.9, 0.1], [0, 1]]), Gaussian(np.array([[0.0], [60]]), np.ones((2, 1))))
    assert_matches_enumeration(hmm, Observations(np.array([[0.0, 60, 0, 0, 0, 60]]), np.arange(6) == 0))


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize(
    ("steps", "breaks", "gaps"), [(2048, 0, 0.3), (20_011, 0.1, 0.3), (3000, 1, 0), (5000, 0, 0.995)]
)
def test_stretches_side_by_side_match_one_step_at_a_time(family, steps, breaks, gaps, monkeypatch):
    random = np.random.default_rng(steps)
    hmm = random_hmm(random, family, 3)
    hmm = Hmm(hmm.start, 0.1 * hmm.transitions + 0.9 * np.eye(3), hmm.emission)
    data = drawn(hmm, random, steps, breaks, gaps)
    wanted, wanted_beliefs = stepwise.forward_backward(hmm, data, Progress())
    monkeypatch.delattr(stepwise, "forward_backward")
    smoother = Smoother(data, Progress())
    expected, beliefs = smoother.smoothed(hmm)
    assert expected.log_likelihood == pytest.approx(wanted.log_likelihood + smoother.constant(hmm), rel=1e-10)
    np.testing.assert_allclose(beliefs, wanted_beliefs, atol=1e-9)
    for part in ("firsts", "moves", "statistics"):
        np.testing.assert_allclose(getattr(expected, part), getattr(wanted, part), rtol=1e-8, atol=1e-7)


def test_a_chain_that_never_forgets_is_still_exact():
    hmm = Hmm(np.full(2, 0.5), np.eye(2) + 1e-20, Gaussian(np.array([[0.0], [1]]), np.ones((2, 1))))
    values = np.full((1, 30_000), np.nan)
    values[0, 0] = 2.5
    beliefs = Smoother(Observations(values, np.arange(30_000) == 0), Progress()).smoothed(hmm)[1]
    np.testing.assert_allclose(beliefs[1], special.expit(2))


@given(st.integers(0, 10**6), st.sampled_from(FAMILIES), st.booleans(), st.booleans())
def test_no_pass_lowers_the_objective(seed, family, by_best_path, adapting):
    random = np.random.default_rng(seed)
    data, hmm = drawn(random_hmm(random, family, 2), random, 80, 0.05), random_hmm(random, family, 2)
    scales = Scales(np.zeros(2), np.ones(2), np.full(2, 0.01))
    model = HmmLearning(
        Smoother(data, Progress()), scales, None, Progress(), by_best_path, hmm if adapting else None, 3
    )
    points = [model.one_pass(hmm)]
    for _ in range(5):
        points.append(model.one_pass(points[-1].improved))
    assert np.diff([point.objective for point in points]).min() > -1e-8


def test_forecast_intervals_are_the_mixture_quantiles():
    weights, means = np.array([[0.3, 0.7], [1, 0]]), np.array([[2.0], [9]])
    found = quantiles(Gaussian(means, np.array([[1.0], [4]])), 0, weights, 0.9, Progress())
    np.testing.assert_allclose((weights * stats.norm.cdf(found[:, None], [2, 9], [1, 2])).sum(axis=1), 0.9)
    below = stats.poisson.cdf(np.arange(40)[:, None], [2, 9]) @ weights.T
    for level in (0.025, 0.975):
        assert quantiles(Poisson(means), 0, weights, level, Progress()).tolist() == (below < level).sum(axis=0).tolist()
