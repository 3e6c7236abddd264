"""Random small networks, and their whole joint distribution to check answers against."""

import numpy as np

from tests.support.nodes import chance_node, table_of
from workbench.engine.networks.structure import normalised
from workbench.models.networks.definitions.noisy_max import NoisyMax
from workbench.models.networks.definitions.table import Table
from workbench.models.networks.edits import as_tables
from workbench.models.networks.network import Network


def random_network(random, zeros=True, noisy=True, least=2):
    nodes = []
    for index in range(random.integers(least, 7)):
        states = tuple("abc"[: random.choice([1, 2, 2, 2, 3, 3, 3]) if index else 2])
        parents = [nodes[at] for at in random.permutation(index)[: random.integers(4)]]
        sizes = [len(parent.states) for parent in parents]
        kind = NoisyMax if noisy and random.random() < 0.25 else Table
        shape = (sum(sizes) + 1, len(states)) if kind is NoisyMax else (*sizes, len(states))
        table = normalised((random.random(shape) + 0.05) * (random.random(shape) > 0.15 * zeros))
        nodes.append(chance_node(f"n{index}", states, tuple(parent.name for parent in parents), table, kind=kind))
    return Network("random", tuple(nodes[at] for at in random.permutation(len(nodes))))


def whole_joint(network, likelihoods=None, interventions=None):
    """P(every node, the evidence), one axis a node."""
    operands = []
    for index, node in enumerate(as_tables(network).nodes):
        if node.name in (interventions or {}):
            operands += [np.array(node.states) == interventions[node.name], [index]]
        else:
            operands += [table_of(node), [*(network.index[parent] for parent in node.parent_names), index]]
        operands += [np.asarray((likelihoods or {}).get(node.name, np.ones(len(node.states))), float), [index]]
    return np.einsum(*operands, list(range(len(network.nodes))))


def marginal(joint, *axes):
    return np.einsum(joint, list(range(joint.ndim)), list(axes)) / joint.sum()
