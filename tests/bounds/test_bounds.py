import itertools
import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from workbench.engine.bounds import coverage, tails
from workbench.engine.bounds.planning import errors_affordable, trials_needed
from workbench.engine.bounds.rademacher import Feature, best_stump, column_suprema, stump_suprema
from workbench.engine.progress import Progress

# Table 3.1 of T. Roos, Statistical and Information-Theoretic Methods for Data Analysis (2007): n, r, bound.
PUBLISHED = [
    (4177, 0, 0.0383), (32562, 25, 0.0959), (798, 8, 0.3149), (1000, 34, 0.5112), (569, 0, 0.1057), (699, 236, 1.0),
    (690, 0, 0.0958), (542, 0, 0.1084), (506, 0, 0.1123), (2385, 441, 0.9865), (1332, 0, 0.0685), (20000, 1332, 0.6503),
    (2000, 4, 0.1563), (6598, 17, 0.1671), (5473, 80, 0.3509), (527, 0, 0.1099), (5000, 0, 0.0350),
]  # fmt: skip
deltas = st.sampled_from([0.5, 0.05, 1e-12])


def test_ten_errors_in_thirty():
    assert tails.binomial_upper(10, 30, 0.05) == pytest.approx(0.499439, abs=5e-7)


@given(st.integers(1, 60), st.floats(0, 1), deltas)
def test_bounds_are_ordered_and_the_exact_ones_leave_delta_in_the_tail(trials, share, delta):
    errors = round(share * trials)
    lower, upper = tails.binomial_lower(errors, trials, delta), tails.binomial_upper(errors, trials, delta)

    def chance(counts, rate):
        rate = Fraction(rate)
        return float(sum(math.comb(trials, k) * rate**k * (1 - rate) ** (trials - k) for k in counts))

    assert lower == 0 if errors == 0 else chance(range(errors, trials + 1), lower) == pytest.approx(delta, 1e-9, 0)
    assert upper == 1 if errors == trials else chance(range(errors + 1), upper) == pytest.approx(delta, 1e-2, 0)
    ladder = [
        tails.hoeffding_lower(errors, trials, delta), tails.chernoff_lower(errors, trials, delta), lower,
        upper, tails.chernoff_upper(errors, trials, delta), tails.hoeffding_upper(errors, trials, delta),
    ]  # fmt: skip
    assert (np.diff(ladder) > -1e-14).all()


@pytest.mark.parametrize("errors", [0, 1, 999, 1000])
def test_a_billion_cases_match_the_poisson_limit(errors):
    expected = stats.gamma.isf(1e-12, errors + 1) / 1e9
    assert tails.binomial_upper(errors, 10**9, 1e-12) == pytest.approx(expected, rel=1e-6, abs=0)


def test_a_long_code_does_not_underflow():
    cost = 10_000 * math.log(2)
    rate = tails.binomial_upper(100, 10**5, 0.05, cost)
    log_tail = np.logaddexp.reduce(stats.binom.logpmf(np.arange(101), 10**5, rate))
    assert log_tail == pytest.approx(math.log(0.05) - cost, abs=1e-3)


@given(st.integers(0, 40), st.integers(1, 40))
def test_the_sign_test_is_exact(wins, losses):
    assert tails.sign_test(wins, losses) == pytest.approx(stats.binomtest(wins, wins + losses).pvalue)


@given(st.integers(0, 30), st.floats(0.001, 0.9), deltas)
def test_a_plan_is_the_smallest_test_that_certifies(errors, level, delta):
    trials = trials_needed(errors, level, delta)
    assert tails.binomial_upper(errors, trials, delta) <= level * (1 + 1e-12)
    assert (errors_affordable(trials, level, delta), errors_affordable(trials - 1, level, delta)) == (
        errors,
        errors - 1,
    )


@pytest.mark.parametrize(("rows", "repetitions", "bound"), PUBLISHED)
def test_published_repetition_bounds(rows, repetitions, bound):
    assert coverage.repetition_bound(rows, repetitions, 0.05) == pytest.approx(bound, abs=1e-4)


@given(st.integers(1, 150), st.integers(0, 12), deltas)
def test_the_repetition_bound_solves_its_whole_sum(rows, repetitions, delta):
    r = min(repetitions, rows - 1)
    f = [1 if k < r else min(1, math.comb(k, r) * math.perm(rows, k - r) / rows ** (k - r)) for k in range(rows + 1)]
    bound = coverage.repetition_bound(rows, r, delta)
    total = stats.binom.pmf(np.arange(rows + 1), rows, bound) @ f
    assert total >= delta * 0.999 if bound == 1 else total == pytest.approx(delta, rel=1e-4, abs=0)


def test_the_repetition_bound_at_a_billion_is_the_birthday_limit():
    assert coverage.repetition_bound(10**9, 0, 1e-12) == pytest.approx(math.sqrt(2 * math.log(1e12) / 1e9), rel=1e-3)


def test_rows_are_told_apart_beyond_64_bits():
    codes = np.random.default_rng(0).integers(-1, 2, (40, 90))[np.arange(100) % 40]
    codes[0, -1] = 2
    expected = np.unique(codes, axis=0, return_counts=True)[1]
    assert sorted(coverage.occurrences(((column, 3) for column in codes.T), 100)) == sorted(expected)


def every_stump(codes, ordered):
    for level, missing, sign in itertools.product(range(-1, 4), (1, -1), (1, -1)):
        yield np.where(codes < 0, missing, sign * np.where(codes <= level if ordered else codes == level, 1, -1))


@given(st.lists(st.tuples(st.integers(-1, 3), st.booleans()), min_size=1, max_size=12), st.booleans())
def test_the_best_stump_is_the_best_of_all(cases, ordered):
    codes, positive = map(np.array, zip(*cases, strict=True))
    fewest = min(((answers > 0) != positive).sum() for answers in every_stump(codes, ordered))
    assert best_stump(Feature(codes, 4, ordered), positive).errors == fewest


def test_estimated_complexity_matches_the_mean_over_all_signs():
    codes = np.array([0, 1, 1, 2, 3, -1, 3, 0, 2, 2])
    answers = np.array(list(every_stump(codes, True)))
    exact = (np.array(list(itertools.product((1, -1), repeat=10))) @ answers.T).max(axis=1).mean() / 10
    assert stump_suprema([Feature(codes, 4, True)], 10, 20_000, 0, Progress()).mean() == pytest.approx(exact, abs=0.006)
    assert column_suprema(answers > 0, 20_000, 1, Progress()).mean() == pytest.approx(exact, abs=0.006)
