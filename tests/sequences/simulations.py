"""Seeded sequences: noise, in which no memory or season should be found, and seasons, whose bands should hold."""

import numpy as np

from tests.sequences.seasonal import bands_held, false_seasons, undated
from tests.support.rates import Rate
from workbench.analyses.sequences.hmm_fit import HMM, HmmInputs
from workbench.analyses.sequences.hmm_settings import HmmSettings
from workbench.analyses.sequences.markov import MARKOV, ChainInputs, ChainSettings
from workbench.engine.progress import Progress
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset

NOISE = {
    "2 states, 40 steps": lambda random: random.permutation(np.arange(40) % 2),
    "5 states with gaps": lambda random: np.where(random.random(600) < 0.2, -1, random.integers(5, size=600)),
    "60 states, most of them rare": lambda random: np.minimum(random.geometric(0.1, 800) - 1, 59),
}
SKEWED = {
    "log-normal values": lambda random: random.lognormal(size=150),
    "overdispersed counts": lambda random: random.negative_binomial(2, 0.2, 150).astype(float),
}


def hidden_states(values, **options):
    return HMM(HmmInputs(undated(values)), HmmSettings(columns=("y",), **options), Progress())


def false_regimes(name, runs):
    results = (hidden_states(SKEWED[name](np.random.default_rng(seed)), forecast=0) for seed in range(runs))
    return float(np.mean([len(result.values["states"]) > 1 for result in results]))


def order_of(codes):
    column = Column.of_categories("event", codes, [f"e{state}" for state in range(codes.max() + 1)])
    table = Dataset("events", (Column.of_numbers("step", np.arange(len(codes))), column))
    return MARKOV(ChainInputs(table), ChainSettings(column="event", time="step"), Progress()).values["order"]


def false_memories(name, runs):
    return float(np.mean([order_of(NOISE[name](np.random.default_rng(seed))) > 0 for seed in range(runs)]))


def rates(runs=400):
    for name in NOISE:
        yield Rate(f"a Markov order above 0 in noise: {name}", 0.05, false_memories(name, runs), runs, most=0.05)
    for steps, is_log in ((36, False), (120, False), (120, True)):
        what = f"a year's forecast from {steps} months with 15% gaps{', growing by shares' * is_log}"
        yield Rate(what, 0.95, bands_held(runs // 2, steps, is_log), runs // 2, least=0.9)
    for name, is_walk in (("noise", False), ("a random walk", True)):
        yield Rate(f"a season in {name}", 0.01, false_seasons(runs // 2, is_walk), runs // 2, most=0.05)
    for name in SKEWED:
        yield Rate(f"regimes in independent {name}", 0.01, false_regimes(name, runs // 10), runs // 10, most=0.05)
