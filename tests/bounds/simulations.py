"""Seeded worlds in which the truth is known. Each gives, for every run, (what was observed, its bound, the truth)."""

import math
from functools import cache, partial

import numpy as np

from tests.support.rates import Rate
from workbench.engine.bounds import complexity, coverage, tails
from workbench.engine.bounds.rademacher import Feature, column_suprema, stump_suprema
from workbench.engine.progress import Progress

DELTA = 0.1


def held_out(bound, rate, trials, models, random, runs):
    """The best-looking of several equally good models."""
    errors = random.binomial(trials, rate, (runs, models)).min(axis=1)
    return errors / trials, bound(errors, trials, DELTA, math.log(models)), rate


def from_below(bound, random, runs):
    errors = random.binomial(400, 0.5, runs)
    return -errors / 400, -bound(errors, 400, DELTA), -0.5


def realizable(random, runs):
    errors = random.binomial(200, 0.008, runs)
    return errors / 200, np.where(errors == 0, tails.realizable_upper(200, DELTA), 1), 0.008


def chosen_threshold(penalty, random, runs, trials=400):
    """The best threshold, facing either way, for labels that are pure noise."""
    signs = random.choice((-1, 1), (runs, trials))
    sums = np.pad(signs.cumsum(axis=1), ((0, 0), (1, 0)))
    observed = (1 - np.abs(2 * sums - sums[:, -1:]).max(axis=1) / trials) / 2
    return observed, observed + penalty(trials), 0.5


@cache
def threshold_complexity(trials, draws):
    return stump_suprema([Feature(np.arange(trials), trials, True)], trials, draws, 0, Progress()).mean()


def vc_penalty(trials):
    return complexity.rademacher_penalty(complexity.vc_complexity(2, trials), trials, DELTA)


def known_penalty(trials):
    return complexity.rademacher_penalty(threshold_complexity(trials, 5000), trials, DELTA)


def stump_penalty(trials):
    return complexity.estimated_penalty(threshold_complexity(trials, 50), trials, 50, DELTA)


def chosen_column(random, runs, trials=200):
    observed, bounds = np.zeros((2, runs))
    for run in range(runs):
        wrong = random.random((30, trials)) < 0.5
        observed[run], estimate = wrong.mean(axis=1).min(), column_suprema(wrong, 10, run, Progress()).mean()
        bounds[run] = observed[run] + complexity.estimated_penalty(estimate, trials, 10, DELTA)
    return observed, bounds, 0.5


def chosen_class(random, runs, trials=400):
    """Structural risk minimisation over the first 1, 4, 16 and 64 of equally good models."""
    sizes = 4 ** np.arange(4)
    errors = np.minimum.accumulate(random.binomial(trials, 0.4, (runs, 64)), axis=1)[:, sizes - 1]
    bounds = tails.binomial_upper(errors, trials, DELTA, np.log(4 * sizes))
    return errors[np.arange(runs), bounds.argmin(axis=1)] / trials, bounds.min(axis=1), 0.4


def pac_bayes(random, runs, trials=400):
    """The posterior is even over the best 4 of 64 equally good models."""
    observed = np.sort(random.binomial(trials, 0.4, (runs, 64)))[:, :4].mean(axis=1) / trials
    return observed, complexity.pac_bayes_upper(observed, trials, math.log(16), DELTA), 0.4


def _samples(random, runs, rows, inputs):
    for _ in range(runs):
        counts = np.unique(random.integers(0, inputs, rows), return_counts=True)[1]
        yield rows - len(counts), int((counts == 1).sum()), len(counts) / inputs


def covered(bound, rows, inputs, random, runs):
    samples = list(_samples(random, runs, rows, inputs))
    found = [(1 - once / rows, bound(rows, again, once), truth) for again, once, truth in samples]
    return tuple(np.array(found).T)


def unseen_error(random, runs, rows=2000, inputs=10_000, trials=2000, rate=0.3):
    """A model that knows its sample by heart and errs at `rate` elsewhere, the worst case for the guarantee."""
    found = []
    for again, once, share in _samples(random, runs, rows, inputs):
        errors = random.binomial(trials, rate * (1 - share))
        found.append((errors / trials, coverage.unseen_error_bound(rows, again, once, errors, trials, DELTA)[2]))
    return *np.array(found).T, rate


WORLDS = {
    "binomial": partial(held_out, tails.binomial_upper, 0.5, 400, 1),
    "Chernoff": partial(held_out, tails.chernoff_upper, 0.5, 400, 1),
    "Hoeffding": partial(held_out, tails.hoeffding_upper, 0.5, 400, 1),
    "binomial, lower": partial(from_below, tails.binomial_lower),
    "Chernoff, lower": partial(from_below, tails.chernoff_lower),
    "Hoeffding, lower": partial(from_below, tails.hoeffding_lower),
    "realizable": realizable,
    "Occam, 50 models": partial(held_out, tails.binomial_upper, 0.3, 400, 50),
    "structural risk minimisation": chosen_class,
    "VC": partial(chosen_threshold, vc_penalty),
    "Rademacher": partial(chosen_threshold, known_penalty),
    "Rademacher, stumps": partial(chosen_threshold, stump_penalty),
    "Rademacher, columns": chosen_column,
    "PAC-Bayes": pac_bayes,
    "repetition": partial(covered, lambda n, r, s: coverage.repetition_bound(n, r, DELTA), 15, 66),
    "singleton": partial(covered, lambda n, r, s: coverage.singleton_bound(n, s, DELTA), 300, 900),
    "Good-Turing": partial(covered, lambda n, r, s: coverage.good_turing_bound(n, s, DELTA), 12_000, 100_000),
    "better of two": partial(covered, lambda n, r, s: coverage.coverage_bound(n, r, s, DELTA), 300, 900),
    "error on unseen inputs": unseen_error,
}


def allowed_failures(runs):
    return DELTA + 4 * math.sqrt(DELTA * (1 - DELTA) / runs)


def failure_rates(name, runs):
    """How often the bound fails, and the largest tried share of its margin with which it would fail too often."""
    observed, bounds, truth = WORLDS[name](np.random.default_rng(0), runs)

    def failures(share):
        return float(np.mean(observed + share * (bounds - observed) < truth))

    shares = (0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.2, 0.1, 0.05, 0.02, 0.01, 0.002)
    return float(np.mean(bounds < truth)), next((s for s in shares if failures(s) > allowed_failures(runs)), 0)


def rates(runs=4000):
    for name in WORLDS:
        failures, caught_at = failure_rates(name, runs)
        remark = f"would fail at {caught_at:.1%} of its margin"
        yield Rate(f"{name} bound", 1 - DELTA, 1 - failures, runs, least=1 - allowed_failures(runs), remark=remark)
