"""A Markov chain at the limit of 1,000 states."""

import numpy as np

from workbench.analyses.sequences.markov import MARKOV, ChainInputs, ChainSettings
from workbench.engine.progress import Progress
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset

STATES = 1_000


def run():
    random = np.random.default_rng(0)
    for steps, missing in ((100_000, 0.0), (20_000, 0.01), (50_000, 0.05)):
        codes = np.cumsum(random.integers(1, 11, steps) ** 3) % STATES
        codes[random.random(steps) < missing] = -1
        pages = Column.of_categories("page", codes, [f"p{state}" for state in range(STATES)])
        table = Dataset("clicks", (Column.of_numbers("step", np.arange(steps)), pages))
        result = MARKOV(ChainInputs(table), ChainSettings(column="page", time="step"), Progress())
        measured = f"{result.seconds:.1f} s, {result.values['iterations']} iterations"
        yield f"{STATES:,} states, {steps:,} steps, {missing:.0%} missing", measured, ""
