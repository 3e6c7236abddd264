"""The beliefs of a diagram are those of the plain network that its best strategy makes."""

from dataclasses import replace

import numpy as np

from workbench.analyses.decisions.solved import Solved
from workbench.models.decisions.definitions import Utility
from workbench.models.decisions.diagram_form import extremes
from workbench.models.networks.beliefs import NetworkBeliefs, Prospects


def with_prospects(beliefs: NetworkBeliefs, solved: Solved) -> NetworkBeliefs:
    """`beliefs` are the solved network's, in which a utility's first state stands for its highest amount."""
    network = solved.network
    posteriors = dict(beliefs.posteriors)
    expected = {}
    for node in network.nodes:
        if isinstance(node.definition, Utility) and node.name in posteriors:
            expected[node.name] = float(np.dot(extremes(node.definition), list(posteriors.pop(node.name).values())))
    options = {}
    depends_on = {}
    for place, policy in solved.strategy.policies.items():
        node = network.nodes[place]
        worth = solved.options if node is solved.first and solved.options is not None else policy.always()
        options[node.name] = dict(zip(node.states, worth.tolist(), strict=True))
        if not policy.are_best[:, policy.chances > 0].all(axis=1).any():
            depends_on[node.name] = tuple(network.nodes[seen].label for seen in policy.given)
    prospects = Prospects(solved.strategy.expected_utility, options, depends_on, expected)
    return replace(beliefs, posteriors=posteriors, prospects=prospects)
