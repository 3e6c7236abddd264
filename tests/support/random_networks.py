"""Small random networks, and their joint distribution by brute force."""

import json
from itertools import product

import numpy as np
import pytest

from tests.support.nodes import chance_node, table_of
from workbench.analyses.networks.infer import INFER, InferSettings, NetworkInputs
from workbench.engine.progress import Progress
from workbench.models.networks.definitions.noisy_max import NoisyMax
from workbench.models.networks.definitions.rule import Rule
from workbench.models.networks.definitions.table import Table
from workbench.models.networks.network import Network


def random_network(seed, nodes=6, kinds=(Table, Table, NoisyMax, Rule), states=(1, 2, 2, 3, 4), zeros=0.2):
    random, made = np.random.default_rng(seed), []
    for index in range(nodes):
        parents = [made[i] for i in random.permutation(index)[: random.integers(4)]]
        kind, size = random.choice(kinds), int(random.choice(states))
        sizes = [len(parent.states) for parent in parents]
        table = random.random(kind.shape(sizes, size))
        table *= (table == table.max(-1, keepdims=True)) | ((random.random(table.shape) > zeros) & (kind is not Rule))
        if kind is NoisyMax:
            table[-1] += 0.1
            table[np.cumsum(sizes, dtype=int) - 1] = np.eye(size)[-1]
        names = tuple(parent.name for parent in parents)
        table /= table.sum(-1, keepdims=True)
        made.append(chance_node(f"n{index}", tuple(f"s{i}" for i in range(size)), names, table, kind=kind))
    return Network("random", tuple(made[i] for i in random.permutation(nodes)))


def full_table(network, node):
    if not isinstance(node.definition, NoisyMax):
        return table_of(node)
    sizes = network.family(node).parent_sizes
    table, firsts = np.zeros((*sizes, len(node.states))), np.cumsum([0, *sizes])
    for states in product(*map(range, sizes)):
        causes = table_of(node)[firsts + np.array([*states, 0])]
        table[states] = -np.diff(causes[:, ::-1].cumsum(axis=1).prod(axis=0)[::-1], append=0)
    return table


def joint(network, tables=None):
    """One axis for each node. `tables` replaces the named nodes' tables."""
    operands = []
    for index, node in enumerate(network.nodes):
        table = full_table(network, node)
        family = [*(network.index[parent] for parent in node.parent_names), index]
        operands += [np.broadcast_to((tables or {}).get(node.name, table), table.shape), family]
    return np.einsum(*operands, range(len(network.nodes)))


def marginal(distribution, axes):
    return np.einsum(distribution, range(distribution.ndim), list(axes)) / distribution.sum()


def infer(network, **settings):
    return INFER(NetworkInputs(network), InferSettings(**settings), Progress())


def assert_answers(network, path, tolerance=1e-9):
    for case in json.loads(path.read_text(encoding="utf-8"))["cases"]:
        values = infer(network, evidence=case["evidence"]).values
        assert values["exact"]
        if np.isfinite(case["log_probability"]):
            assert values["log_probability"] == pytest.approx(case["log_probability"], abs=tolerance)
        for name, posterior in case["posteriors"].items():
            # Some of the answers for dbn_agrum.bif, which lacks rows, are NaN.
            if not np.isnan(list(posterior.values())).any():
                assert values["posteriors"][name] == pytest.approx(posterior, abs=tolerance), (path.name, name)
