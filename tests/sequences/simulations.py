"""Seeded sequences of independent states, in which a Markov chain should find no memory."""

import numpy as np

from tests.support.rates import Rate
from workbench.analyses.sequences.markov import MARKOV, ChainInputs, ChainSettings
from workbench.engine.progress import Progress
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset

NOISE = {
    "2 states, 40 steps": lambda random: random.permutation(np.arange(40) % 2),
    "5 states with gaps": lambda random: np.where(random.random(600) < 0.2, -1, random.integers(5, size=600)),
    "60 states, most of them rare": lambda random: np.minimum(random.geometric(0.1, 800) - 1, 59),
}


def order_of(codes):
    column = Column.of_categories("event", codes, [f"e{state}" for state in range(codes.max() + 1)])
    table = Dataset("events", (Column.of_numbers("step", np.arange(len(codes))), column))
    return MARKOV(ChainInputs(table), ChainSettings(column="event", time="step"), Progress()).values["order"]


def false_memories(name, runs):
    return float(np.mean([order_of(NOISE[name](np.random.default_rng(seed))) > 0 for seed in range(runs)]))


def rates(runs=400):
    for name in NOISE:
        yield Rate(f"a Markov order above 0 in noise: {name}", 0.05, false_memories(name, runs), runs, most=0.05)
