"""Finds, makes and converts the decision and utility nodes of a network."""

import heapq
from collections.abc import Sequence
from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from workbench.errors import InputError
from workbench.models.decisions.definitions import Decision, Memory, Utility
from workbench.models.networks.definitions.table import Table
from workbench.models.networks.domains import Payoff, States
from workbench.models.networks.network import Network
from workbench.models.networks.node import Node
from workbench.wording import quoted

MEMORY_IN_WORDS: dict[Memory, str] = {
    "full": "each decision knows the earlier ones and all that they knew",
    "limited": "each decision knows only the nodes with arcs into it",
}


def is_decision(node: Node) -> bool:
    return isinstance(node.definition, Decision)


def is_utility(node: Node) -> bool:
    return isinstance(node.definition, Utility)


def is_diagram(network: Network) -> bool:
    return any(isinstance(node.definition, Decision | Utility) for node in network.nodes)


def memory_of(network: Network) -> Memory:
    return next((node.definition.memory for node in network.nodes if isinstance(node.definition, Decision)), "full")


def with_memory(network: Network, memory: Memory) -> Network:
    return network.with_nodes(replace(node, definition=Decision(memory)) for node in network.nodes if is_decision(node))


def decision_node(name: str, options: Sequence[str], memory: Memory = "full") -> Node:
    return Node(name, States(tuple(options)), (), Decision(memory))


def utility_node(name: str) -> Node:
    return Node(name, Payoff(), (), Utility(np.zeros(1)))


def as_decision(network: Network, node: Node) -> Node:
    if node.is_number and _children(network, node):
        raise InputError(f"A decision has a few options, and “{node.name}” is a number. Cut it into ranges first.")
    domain = node.domain if node.states_if_any else States(("yes", "no"))
    return replace(node, domain=domain, definition=Decision(memory_of(network)), locked=False, diagnostic=None)


def as_utility(network: Network, node: Node) -> Node:
    if children := quoted(_children(network, node)):
        raise InputError(f"Nothing can depend on a utility. Remove the arcs from “{node.name}” to {children} first.")
    amounts = np.zeros(Utility.checked_shape(network.family(node)))
    return replace(node, domain=Payoff(), definition=Utility(amounts), locked=False, diagnostic=None)


def _children(network: Network, node: Node) -> list[str]:
    return [other.name for other in network.nodes if node.name in other.parent_names]


def as_chance(network: Network, node: Node) -> Node:
    """A decision or utility as a node whose states are all equally likely. Any other node stays as it is."""
    if not isinstance(node.definition, Decision | Utility):
        return node
    node = node if node.states_if_any else replace(node, domain=States(("yes", "no")))
    family = network.family(node)
    shape = Table.checked_shape(node.name, family.parent_sizes, family.size)
    return replace(node, definition=Table(np.full(shape, 1 / family.size)))


def decision_order(network: Network) -> tuple[list[int], bool]:
    """The decisions by index as they are taken, and whether arcs settle that. If not, the earlier listed goes first."""
    index = network.index
    nodes = network.nodes
    children: list[list[int]] = [[] for _ in nodes]
    for parent, name in network.arcs:
        children[index[parent]].append(index[name])
    lacking = [len(parents) for parents in network.parents.values()]
    decides = [isinstance(node.definition, Decision) for node in nodes]
    ready = sorted((decides[place], place) for place, count in enumerate(lacking) if not count)
    order = []
    is_settled = True
    while ready:
        _, place = heapq.heappop(ready)
        if decides[place]:
            order.append(place)
            is_settled &= not ready
        for child in children[place]:
            lacking[child] -= 1
            if not lacking[child]:
                heapq.heappush(ready, (decides[child], child))
    return order, is_settled


_chance_parts: WeakKeyDictionary[Network, Network | None] = WeakKeyDictionary()


def chance_part(network: Network) -> Network:
    """Without utilities, and with decisions as chance nodes. Made once; a plain network is its own."""
    if network not in _chance_parts:
        nodes = (as_chance(network, node) for node in network.nodes if not is_utility(node))
        _chance_parts[network] = replace(network, nodes=tuple(nodes)) if is_diagram(network) else None
    return _chance_parts[network] or network
