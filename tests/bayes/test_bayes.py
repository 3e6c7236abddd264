import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.special import betaln

from workbench.engine.bayes.hypotheses import first_impossible, update
from workbench.engine.bayes.proportions import Beta, credible_interval


@given(st.integers(0, 1000), st.integers(0, 30))
def test_updating_matches_bayes_rule_step_by_step(seed, count):
    random = np.random.default_rng(seed)
    priors, chances = random.dirichlet(np.ones(4)), random.dirichlet(np.ones(3), 4)
    observed = random.integers(0, 3, count)
    course = update(priors, chances, observed)
    for step in range(1, count + 1):
        likelihoods = chances[:, observed[:step]].prod(axis=1)
        joint = priors * likelihoods
        assert course.posteriors[step] == pytest.approx(joint / joint.sum())
        assert course.log_marginal[step] == pytest.approx(math.log(joint.sum()))
        assert course.bayes[step] == pytest.approx(joint @ chances / joint.sum())
        assert course.most_probable[step] == pytest.approx(chances[joint.argmax()])
        assert course.most_likely[step] == pytest.approx(chances[likelihoods.argmax()])


def test_a_long_run_counts_every_observation_and_does_not_underflow():
    observed = np.append(np.tile([0, 1], 50_000), 0)
    course = update(np.array([0.5, 0.5]), np.array([[0.25, 0.75], [0.75, 0.25]]), observed)
    assert course.posteriors[-1] == pytest.approx([0.25, 0.75])


def test_the_observation_that_rules_out_the_last_hypothesis_is_found():
    chances = np.array([[1, 0], [0, 1], [0.5, 0.5]])
    assert first_impossible(np.array([0.5, 0.5, 0]), chances, np.array([0, 0, 1, 0])) == 2
    assert first_impossible(np.array([0.5, 0.4, 0.1]), chances, np.array([0, 0, 1, 0])) is None


@given(*[st.integers(1, 300)] * 4)
def test_one_rate_exceeding_another_matches_the_finite_sum(a, b, c, d):
    terms = np.arange(a)
    exact = np.exp(betaln(c + terms, b + d) - np.log(b + terms) - betaln(1 + terms, b) - betaln(c, d)).sum()
    assert Beta(a, b).exceeds(Beta(c, d)) == pytest.approx(exact, abs=1e-8)


def test_beliefs_stay_right_at_a_billion_cases():
    limit = stats.gamma.ppf([0.025, 0.975], 1000) / 1e9
    assert credible_interval(1000, 1e9, 0.05) == pytest.approx(limit, rel=1e-5, abs=0)
    assert Beta(1000, 1e9).exceeds(Beta(1010, 1e9)) == pytest.approx(stats.beta.sf(0.5, 1000, 1010), abs=1e-5)
