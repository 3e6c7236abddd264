"""Seeded worlds for the intervals on beliefs: a true network, a way to record its cases, and some questions."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from tests.support.nodes import chance_node
from tests.support.rates import Rate
from workbench.analyses.explain.intervals import INTERVALS, IntervalSettings
from workbench.analyses.networks.fit import FIT, FitInputs, FitSettings
from workbench.analyses.networks.infer import INFER, InferSettings, NetworkInputs
from workbench.analyses.tables.roles import overridden
from workbench.engine.networks.sampling import sample_cases
from workbench.engine.progress import Progress
from workbench.models.networks.definitions.noisy_max import NoisyMax
from workbench.models.networks.discrete_form import discrete_form
from workbench.models.networks.domains import States
from workbench.models.networks.network import Network
from workbench.models.networks.node import Node, same_step
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset

YES_NO = ("yes", "no")


def chance(name, parents, chances):
    chances = np.array(chances, dtype=float)
    return chance_node(name, YES_NO, parents, np.stack([chances, 1 - chances], axis=-1))


def clinic(random):
    def any_chances(*shape):
        return random.uniform(0.05, 0.95, shape)

    return (
        chance("a", (), random.uniform(0.25, 0.75)),
        chance("b", ("a",), any_chances(2)),
        chance("c", ("a", "b"), any_chances(2, 2)),
        chance("d", ("c",), any_chances(2)),
    )


def hidden_cause(random):
    signs = (chance(name, ("h",), [random.uniform(0.7, 0.9), random.uniform(0.1, 0.3)]) for name in "bcd")
    return chance("a", (), 0.5), chance("h", ("a",), [random.uniform(0.5, 0.7), random.uniform(0.2, 0.4)]), *signs


def noisy_effect(random):
    rows = [row for strength in random.uniform(0.2, 0.9, 3) for row in ([strength, 1 - strength], [0, 1])]
    effect = Node("d", States(YES_NO), same_step("abc"), NoisyMax(np.array([*rows, [0.1, 0.9]])))
    return *(chance(name, (), random.uniform(0.2, 0.5)) for name in "abc"), effect


def rare_failure(random):
    sites = chance_node("a", tuple(f"site {number}" for number in range(20)), (), np.full(20, 0.05))
    return sites, chance("d", ("a",), random.uniform(0.01, 0.04) * random.gamma(3, 1 / 3, 20))


def whole(codes, random):
    return codes, {}


def gaps_anywhere(codes, random):
    return np.where(random.random(codes.shape) < 0.35, -1, codes), {}


def gaps_by_another_column(codes, random):
    """The last column is always there, and decides how often the others are."""
    is_lost = random.random(codes[:-1].shape) < np.where(codes[-1] == 0, 0.7, 0.1)
    return np.vstack([np.where(is_lost, -1, codes[:-1]), codes[-1]]), {}


def counted(codes, random):
    kinds, counts = np.unique(gaps_by_another_column(codes, random)[0], axis=1, return_counts=True)
    return kinds, {"count": counts}


def repeated_subjects(codes, random, visits=8):
    """Most of a subject's visits repeat the first."""
    subjects = np.arange(codes.shape[1]) // visits
    codes = np.where(random.random(len(subjects)) < 0.7, codes[:, subjects * visits], codes)
    return np.where(random.random(codes.shape) < 0.15, -1, codes), {"subject": subjects}


@dataclass(frozen=True)
class World:
    nodes: Callable
    rows: int
    record: Callable = whole
    findings: tuple[dict, ...] = ({}, {"d": "yes"}, {"a": "no", "b": "yes"})


WORLDS = {
    "complete rows": World(clinic, 500),
    "25 rows": World(clinic, 25),
    "gaps anywhere": World(clinic, 500, gaps_anywhere),
    "gaps that depend on another column": World(clinic, 500, gaps_by_another_column),
    "such gaps, 50 rows": World(clinic, 50, gaps_by_another_column),
    "such gaps, as counts": World(clinic, 2000, counted),
    "a hidden node": World(hidden_cause, 2000),
    "a hidden node, 150 rows": World(hidden_cause, 150),
    "a hidden node and gaps": World(hidden_cause, 800, gaps_by_another_column),
    "a noisy node": World(noisy_effect, 500),
    "a noisy node, 60 rows with gaps": World(noisy_effect, 60, gaps_anywhere),
    "a rare event at 20 sites": World(rare_failure, 200, findings=({}, {"a": "site 0"})),
    "100 repeated subjects": World(clinic, 800, repeated_subjects),
    "20 repeated subjects": World(clinic, 160, repeated_subjects),
}


def fitted_in(world, seed):
    """The true network and the fitted one. A fit starts from the truth, which names a hidden node's states."""
    random = np.random.default_rng(seed)
    truth = Network("truth", tuple(world.nodes(random)))
    form = discrete_form(truth)
    codes = sample_cases(form.structure, form.tables, world.rows, 0.0, seed, Progress())[: len(truth.nodes)]
    codes, roles = world.record(codes, random)
    observed = (pair for pair in zip(truth.nodes, codes, strict=True) if pair[0].name != "h")
    columns = [Column.of_categories(node.name, states, node.states) for node, states in observed]
    columns += [Column.of_numbers(role, values) for role, values in roles.items()]
    table = Dataset("cases", tuple(columns))
    for role in roles:
        table = overridden(table, role, role, role)
    return truth, FIT(FitInputs(truth, table), FitSettings(starts=1), Progress()).outputs.network


def coverage(name, runs):
    """The share of true beliefs that their intervals hold. One that has no interval is not held."""
    world = WORLDS[name]
    held = []
    for seed in range(runs):
        truth, fitted = fitted_in(world, seed)
        for evidence in world.findings:
            right = INFER(NetworkInputs(truth), InferSettings(evidence=evidence), Progress()).values["posteriors"]
            found = INTERVALS(NetworkInputs(fitted), IntervalSettings(evidence=evidence, draws=200), Progress())
            for node in truth.nodes:
                if node.name not in evidence:
                    low, high = found.values["intervals"].get(node.name, {}).get(node.states[0], (1, 0))
                    held.append(low <= right[node.name][node.states[0]] <= high)
    return float(np.mean(held))


def rates(runs=300):
    for name in WORLDS:
        yield Rate(f"interval on a belief: {name}", 0.9, coverage(name, runs), runs, least=0.87, most=0.94)
