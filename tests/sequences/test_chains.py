from itertools import pairwise

import numpy as np
import pytest
from scipy.special import logsumexp
from scipy.stats import dirichlet_multinomial, multinomial

from tests.sequences.simulations import NOISE, false_memories, order_of
from workbench.engine.progress import Progress
from workbench.engine.sequences import memory
from workbench.engine.sequences.chains import ChainLearning


def test_a_long_cycle_has_order_one_and_a_doubled_one_order_two():
    assert order_of(np.arange(400) % 40) == 1
    assert order_of(np.arange(800) // 2 % 40) == 2


def test_many_pages_with_a_few_links_each_have_order_one():
    random = np.random.default_rng(0)
    links = random.integers(80, size=(80, 6))
    pages = [0]
    for choice in random.integers(6, size=1500):
        pages.append(links[pages[-1], choice])
    assert order_of(np.array(pages)) == 1


@pytest.mark.parametrize("name", NOISE)
def test_noise_seldom_has_a_memory(name):
    assert false_memories(name, 20) <= 0.05


def test_the_evidence_is_the_bayes_factor_of_the_counts():
    codes = np.random.default_rng(0).integers(3, size=60)
    counts = np.zeros((3, 3), dtype=int)
    np.add.at(counts, (codes[:-1], codes[1:]), 1)
    centre = counts.sum(axis=0) / counts.sum()
    totals = counts.sum(axis=1)
    leaning = [dirichlet_multinomial.logpmf(counts, strength * centre, totals).sum() for strength in memory._STRENGTHS]
    expected = logsumexp(leaning) - np.log(len(leaning)) - multinomial.logpmf(counts, totals, centre).sum()
    assert memory.histories(codes, np.arange(1, 60), 3, 1).evidence() == pytest.approx(expected)


@pytest.mark.parametrize("states", [3, 60])
def test_a_pass_over_gaps_of_any_length_equals_the_sum_over_their_steps(states):
    random = np.random.default_rng(0)
    codes = np.where(random.random(400) < 0.6, -1, np.arange(400) % states)
    codes[200:230] = -1
    transitions = random.dirichlet(np.ones(states), states)
    powers = [np.linalg.matrix_power(transitions, power) for power in range(60)]
    moves = np.zeros((states, states))
    log_likelihood = 0.0
    for first, last in pairwise(np.flatnonzero(codes >= 0)):
        reach = powers[last - first][codes[first], codes[last]]
        log_likelihood += np.log(reach)
        for step in range(first, last):
            moves += np.outer(powers[step - first][codes[first]], powers[last - step - 1][:, codes[last]]) / reach
    moves *= transitions
    done = ChainLearning(codes, np.arange(400) == 0, states, Progress()).one_pass(transitions)
    assert done.log_likelihood == pytest.approx(log_likelihood)
    assert done.improved == pytest.approx(moves / moves.sum(axis=1, keepdims=True))
