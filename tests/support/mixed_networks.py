"""Networks with number nodes, and their answers by enumerating every discrete state."""

from dataclasses import replace
from itertools import product

import numpy as np
from scipy.special import logsumexp
from scipy.stats import multivariate_normal, norm

from tests.support.nodes import chance_node
from workbench.analyses.networks.fit import FIT, FitInputs, FitSettings
from workbench.analyses.networks.sample import SAMPLE, SampleInputs, SampleSettings
from workbench.engine.progress import Progress
from workbench.models.networks.definitions.linear_gaussian import LinearGaussian
from workbench.models.networks.domains import Real
from workbench.models.networks.network import Network
from workbench.models.networks.node import Node, same_step
from workbench.models.tables.censoring import Bounds
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset


def number_node(name, parents, equations, logarithmic=False):
    return Node(name, Real(logarithmic), same_step(parents), LinearGaussian(np.array(equations, dtype=float)))


def random_mixed_network(seed, discrete=3, numbers=4):
    """The nodes and each one's parents come in any order."""
    random = np.random.default_rng(seed)
    sizes = {}
    nodes = []
    for index in range(discrete):
        parents = [name for name in sizes if random.random() < 0.5]
        size = sizes[f"D{index}"] = int(random.integers(2, 4))
        table = random.dirichlet(np.full(size, 3), [sizes[parent] for parent in parents])
        nodes.append(chance_node(f"D{index}", [f"s{state}" for state in range(size)], parents, table))
    for index in range(numbers):
        parents = [nodes[at].name for at in random.permutation(len(nodes)) if random.random() < 0.4]
        shape = [sizes[parent] for parent in parents if parent in sizes]
        equations = random.normal(size=(*shape, len(parents) - len(shape) + 2))
        equations[..., -1] = random.uniform(0.2, 2, shape)
        nodes.append(number_node(f"X{index}", parents, equations))
    return Network("mixed", tuple(nodes[at] for at in random.permutation(len(nodes))))


def components(network):
    """The number nodes' names, and for each state of the others: that state, its chance, the mean and covariance."""
    numbers = [node.name for node in network.nodes if node.is_number]
    discrete = [node for node in network.nodes if not node.is_number]
    found = []
    for indices in product(*(range(len(node.states)) for node in discrete)):
        states = {node.name: index for node, index in zip(discrete, indices, strict=True)}
        rows = (
            node.definition.probabilities[tuple(map(states.get, (*node.parent_names, node.name)))] for node in discrete
        )
        slopes = np.zeros((len(numbers), len(numbers)))
        intercepts, variances = np.zeros((2, len(numbers)))
        for place, name in enumerate(numbers):
            parents = network[name].parent_names
            row = network[name].definition.equations[tuple(states[parent] for parent in parents if parent in states)]
            intercepts[place] = row[0]
            variances[place] = row[-1]
            slopes[place, [numbers.index(parent) for parent in parents if parent not in states]] = row[1:-1]
        total = np.linalg.inv(np.eye(len(numbers)) - slopes)
        found.append((states, np.prod(list(rows)), total @ intercepts, total * variances @ total.T))
    return numbers, found


def enumerated(network, states=None, values=None, limit=None):
    """ln p(evidence), the components that remain as (states, weight, means, covariance), and the numbers' names.

    `states` are indices. `limit` is (name, lower, upper), and weighs the components without changing their moments.
    """
    numbers, found = components(network)
    known = [numbers.index(name) for name in values or {}]
    observed = np.array(list((values or {}).values()))
    kept = []
    for own, chance, mean, covariance in found:
        if chance == 0 or any(own[name] != state for name, state in (states or {}).items()):
            continue
        log_weight = np.log(chance)
        if known:
            among = covariance[np.ix_(known, known)]
            log_weight += multivariate_normal.logpdf(observed, mean[known], among)
            gain = covariance[:, known] @ np.linalg.inv(among)
            mean = mean + gain @ (observed - mean[known])
            covariance = covariance - gain @ covariance[known]
        if limit:
            place = numbers.index(limit[0])
            log_weight += np.log(
                np.diff(norm.cdf(limit[1:], mean[place], np.sqrt(covariance[place, place])))[0] + 1e-300
            )
        kept.append((own, log_weight, mean, covariance))
    total = logsumexp([log_weight for _, log_weight, _, _ in kept])
    return total, [(own, np.exp(log_weight - total), *moments) for own, log_weight, *moments in kept], numbers


def fit(network, table, **settings):
    return FIT(FitInputs(network, table), FitSettings.parse(settings), Progress())


def sample(network, rows, missing=0.0, seed=0, without=()):
    table = SAMPLE(
        SampleInputs(network), SampleSettings(rows=rows, missing=missing, seed=seed), Progress()
    ).outputs.table
    return Dataset("cases", tuple(column for column in table.columns if column.name not in without))


def numbers(**columns):
    return Dataset("cases", tuple(Column.of_numbers(name, values) for name, values in columns.items()))


def with_limit(table, name, limit):
    def censored(column):
        below = Bounds.between(np.array([-np.inf]), np.array([limit]))
        return Column.of_bounds(name, Bounds.exactly(column.values).where(~(column.values < limit), below))

    return replace(
        table, columns=tuple(censored(column) if column.name == name else column for column in table.columns)
    )
