"""Diagrams for tests and benchmarks, and their answers by exhaustive search."""

import math
from itertools import product

import numpy as np

from tests.support.nodes import chance_node
from workbench.analyses.decisions.decide import DECIDE, DecideInputs, DecideSettings
from workbench.engine.progress import Progress
from workbench.models.decisions.definitions import Decision, Utility
from workbench.models.decisions.nodes import is_decision, is_utility
from workbench.models.networks.domains import Payoff, States
from workbench.models.networks.network import Network
from workbench.models.networks.node import Node, same_step


def decide(network, **options):
    return DECIDE(DecideInputs(network), DecideSettings.parse(options), Progress())


def decision(name, options, parents=(), memory="full"):
    return Node(name, States(tuple(options)), same_step(parents), Decision(memory))


def utility(name, parents, amounts):
    return Node(name, Payoff(), same_step(parents), Utility(np.array(amounts, dtype=float)[..., None]))


def pigs(months, random=None):
    """Lauritzen and Nilsson (2001), or the same graph with random tables."""

    def table(published):
        return published if random is None else random.dirichlet([0.6, 0.6], np.shape(published)[:-1])

    health = ("ill", "healthy")
    nodes = [chance_node("H1", health, (), table([0.1, 0.9]))]
    for month in range(1, months + 1):
        course = [[[0.5, 0.5], [0.9, 0.1]], [[0.1, 0.9], [0.2, 0.8]]]
        nodes += [
            chance_node(f"T{month}", ("positive", "negative"), [f"H{month}"], table([[0.8, 0.2], [0.1, 0.9]])),
            decision(f"D{month}", ("treat", "leave"), [f"T{month}"]),
            utility(f"C{month}", [f"D{month}"], [-100 if random is None else random.normal(0, 10), 0]),
            chance_node(f"H{month + 1}", health, [f"H{month}", f"D{month}"], table(course)),
        ]
    return Network("pigs", (*nodes, utility("Price", [f"H{months + 1}"], [300, 1000])))


def machine(stages, size):
    """Its wear is seen at each stage, and it is run, serviced or replaced."""
    wear = np.arange(size)
    states = list(map(str, wear))
    aims = np.stack([wear + 1, wear - 1, 0 * wear], axis=1).clip(0, size - 1)
    course = np.exp(-np.abs(wear - aims[..., None]))
    course /= course.sum(axis=-1, keepdims=True)
    pay = 100 * (1 - wear[:, None] / (size - 1)) - np.array([0, 10, 60])
    nodes = [chance_node("S0", states, (), np.full(size, 1 / size))]
    for stage in range(stages):
        now = [f"S{stage}", f"D{stage}"]
        nodes += [decision(now[1], ("run", "service", "replace"), now[:1]), utility(f"U{stage}", now, pay)]
        nodes += [chance_node(f"S{stage + 1}", states, now, course)] * (stage + 1 < stages)
    return Network("machine", tuple(nodes))


def random_diagram(random):
    """With zeros, ties, unordered decisions and at times a forbidden case."""
    nodes = []

    def some(most):
        return [nodes[at] for at in random.permutation(len(nodes))[: random.integers(most + 1)]]

    for place, decides in enumerate(random.permutation([True] * random.integers(1, 4) + [False] * 4)):
        parents = some(1 if decides else 3)
        names = [parent.name for parent in parents]
        if decides:
            nodes.append(decision(f"D{place}", "ab", names))
            continue
        size = 2 + (place == 0)
        table = random.dirichlet(np.ones(size), [len(parent.states) for parent in parents])
        table = np.where(table < 0.15, 0, table)
        nodes.append(chance_node(f"C{place}", "xyz"[:size], names, table / table.sum(-1, keepdims=True)))
    utilities = []
    for place in range(3):
        parents = some(3)
        amounts = random.integers(-9, 10, [len(parent.states) for parent in parents]).astype(float)
        amounts = np.where(random.random(amounts.shape) < 0.02, -np.inf, amounts)
        utilities.append(utility(f"U{place}", [parent.name for parent in parents], amounts))
    return Network("random", (*nodes, *utilities))


class Exhaustive:
    """Works on the table of all nodes at once. Parents must be listed first."""

    def __init__(self, network, evidence=(), told=()):
        self.network, self.evidence, self.told = network, dict(evidence), list(told)
        self.names = [node.name for node in network.nodes if not is_utility(node)]
        shape = [len(network[name].states) for name in self.names]
        self.grid = dict(zip(self.names, np.indices(shape), strict=True))
        self.weight, self.total = np.ones(shape), np.zeros(shape)
        for node in network.nodes:
            if is_utility(node):
                self.total = self.total + node.definition.amounts[(*self._at(node.parent_names), 0)]
            elif not is_decision(node):
                self.weight = self.weight * node.definition.probabilities[self._at([*node.parent_names, node.name])]
        for name, state in self.evidence.items():
            self.weight = self.weight * (self.grid[name] == network[name].states.index(state))
        self.open = [node for node in network.nodes if is_decision(node) and node.name not in self.evidence]

    def _at(self, names):
        return tuple(self.grid[name] for name in names)

    def _mass(self, weight):
        return np.where(weight > 0, self.total, 0) * weight

    def limited(self):
        """Tries every strategy."""
        policies = []
        for node in self.open:
            seen = list(dict.fromkeys([*node.parent_names, *self.told]))
            shape = [len(self.network[name].states) for name in seen]
            every = product(range(len(node.states)), repeat=math.prod(shape))
            policies.append([np.reshape(each, shape)[self._at(seen)] == self.grid[node.name] for each in every])
        weights = (math.prod(strategy, start=self.weight) for strategy in product(*policies))
        return max(self._mass(weight).sum() / weight.sum() for weight in weights)

    def full(self, order):
        """Sums over what is not yet seen and maximises over each decision, from the last to the first."""
        mass, weight = self._mass(self.weight), self.weight
        for rank in reversed(range(len(order))):
            if order[rank] in self.evidence:
                continue
            known = {name for earlier in order[: rank + 1] for name in (earlier, *self.network.parents[earlier])}
            unseen = tuple(axis for axis, name in enumerate(self.names) if name not in known | {*self.told})
            axis = self.names.index(order[rank])
            mass = mass.sum(unseen, keepdims=True).max(axis, keepdims=True)
            weight = weight.sum(unseen, keepdims=True).max(axis, keepdims=True)
        return mass.sum() / weight.sum()

    def following(self, policies):
        """The weight of each cell under the policies as the command lists them."""
        weight = self.weight
        for name, rows in policies.items():
            for row in rows:
                strays = self.grid[name] != self.network[name].states.index(row["choose"])
                weight = weight * ~(self.meets(row["given"]) & strays)
        return weight / weight.sum()

    def meets(self, given):
        cells = (self.grid[name] == self.network[name].states.index(state) for name, state in given.items())
        return math.prod(cells, start=np.ones(self.weight.shape)) > 0

    def expected(self, weight):
        return self._mass(weight).sum() / weight.sum()
