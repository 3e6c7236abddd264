"""A ranked node's weights, for the comment. Every format holds the node itself as a table."""

from dataclasses import asdict, replace
from typing import Any

import numpy as np
from pydantic import TypeAdapter

from workbench.models.networks.definitions.ranked import Ranked
from workbench.models.networks.discrete_form import full_table
from workbench.models.networks.network import Network
from workbench.models.networks.node import Node


def weights_of(node: Node) -> dict[str, Any]:
    return asdict(node.definition) if isinstance(node.definition, Ranked) else {}


def ranked_again(network: Network, node: Node, weights: dict[str, Any]) -> Node:
    """Only if the weights still give the table in the file."""
    if not weights:
        return node
    ranked = TypeAdapter(Ranked).validate_python(weights)
    family = network.family(node)
    if len(ranked.weights) != len(family.parents):
        return node
    agrees = np.allclose(ranked.as_table(family).probabilities, full_table(network, node), 1e-10, 1e-15)
    return replace(node, definition=ranked) if agrees else node
