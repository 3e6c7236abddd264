"""Seeded worlds for number nodes: how often their intervals, ranges and pooled imputations hold the truth."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.stats import t

from tests.support.mixed_networks import fit, number_node, sample, with_limit
from tests.support.nodes import chance_node
from tests.support.random_networks import infer
from tests.support.rates import Rate
from workbench.analyses.explain.intervals import INTERVALS, IntervalSettings
from workbench.analyses.impute.apply_network import IMPUTE, ImputeInputs, ImputeSettings
from workbench.analyses.networks.infer import NetworkInputs
from workbench.analyses.tables.roles import overridden
from workbench.engine.progress import Progress
from workbench.models.networks.network import Network
from workbench.models.tables.column import Column

TRUTH = Network(
    "truth",
    (
        chance_node("G", ("a", "b"), (), [0.35, 0.65]),
        number_node("X", ["G"], [[0, 1], [1, 1.5]]),
        number_node("Y", ["G", "X"], [[1, 1, 1], [0, 1, 0.6]]),
    ),
)
QUESTIONS = ({}, {"X": "2"}, {"Y": "<0", "G": "a"})
DRAWS = 59
"""The third lowest and third highest of these bound 90%."""


def whole(table, random):
    return table


def gaps_by_the_response(table, random):
    is_lost = random.random((2, table.rows)) < np.where(table.column("Y").values > 1, 0.6, 0.1)
    return replace(table, columns=(*map(Column.with_gaps, table.columns[:2], is_lost), table.columns[2]))


def limits(table, random):
    return with_limit(table, "Y", 0.0)


def repeated_subjects(table, random, visits=5):
    subjects = np.arange(table.rows) // visits
    table = table.take(np.where(random.random(table.rows) < 0.7, subjects * visits, np.arange(table.rows)))
    table = replace(table, columns=(*table.columns, Column.of_numbers("subject", subjects)))
    return overridden(table, "subject", "subject", "group")


@dataclass(frozen=True)
class World:
    rows: int
    record: object = whole

    def table(self, seed):
        return self.record(sample(TRUTH, self.rows, seed=seed), np.random.default_rng([seed, 1]))


WORLDS = {
    "complete rows": World(300),
    "25 rows": World(25),
    "gaps that depend on the response": World(300, gaps_by_the_response),
    "such gaps, 50 rows": World(50, gaps_by_the_response),
    "a detection limit": World(200, limits),
    "40 repeated subjects": World(200, repeated_subjects),
}


def interval_coverage(world, runs):
    truths = [infer(TRUTH, evidence=evidence).outputs.beliefs for evidence in QUESTIONS]
    held = []
    for seed in range(runs):
        fitted = fit(TRUTH, world.table(seed)).outputs.network
        for evidence, truth in zip(QUESTIONS, truths, strict=True):
            found = INTERVALS(
                NetworkInputs(fitted), IntervalSettings(evidence=evidence, draws=DRAWS), Progress()
            ).outputs
            held += [low <= truth.numbers[name].mean <= high for name, (low, high) in found.means.items()]
            low, high = found.limits["G"]["a"]
            held += [] if "G" in evidence else [low <= truth.posteriors["G"]["a"] <= high]
    return np.mean(held)


def range_coverage(world, runs):
    """Of new cases by the 90% range on a card."""
    new = sample(TRUTH, 5000, seed=10**6).column("Y").values
    beliefs = (
        infer(fit(TRUTH, world.table(seed)).outputs.network).outputs.beliefs.numbers["Y"] for seed in range(runs)
    )
    return np.mean([(new >= belief.lower_90) & (new <= belief.upper_90) for belief in beliefs])


def pooled_coverage(world, runs, count=10):
    """Of the mean of X, by Rubin's rules."""
    held = []
    for seed in range(runs):
        table = world.table(seed)
        inputs = ImputeInputs(fit(TRUTH, table).outputs.network, table)
        drawn = IMPUTE(inputs, ImputeSettings(imputations=count, seed=seed), Progress()).outputs.table
        values = drawn.column("X").values.reshape(count, -1)
        between = (1 + 1 / count) * values.mean(axis=1).var(ddof=1)
        total = values.var(axis=1, ddof=1).mean() / table.rows + between
        freedom = 1 / ((between / total) ** 2 / (count - 1) + 1 / (table.rows * (1 - between / total)))
        held.append(abs(values.mean() - 0.65) < t.ppf(0.975, freedom) * np.sqrt(total))
    return np.mean(held)


def rates(runs=100):
    for name, world in WORLDS.items():
        yield Rate(f"Intervals with number nodes: {name}", 0.9, interval_coverage(world, runs), runs, 0.86, 0.96)
    for name in ("25 rows", "gaps that depend on the response", "a detection limit"):
        yield Rate(f"A number's range: {name}", 0.9, range_coverage(WORLDS[name], runs), runs, 0.87, 0.93)
    for name in ("gaps that depend on the response", "such gaps, 50 rows"):
        yield Rate(
            f"Pooled imputations from a network: {name}", 0.95, pooled_coverage(WORLDS[name], 3 * runs), 3 * runs, 0.92
        )
