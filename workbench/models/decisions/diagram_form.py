"""Compiles a diagram and its evidence for the solver, and a solved diagram into a plain network."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from workbench.arrays import Floats
from workbench.engine.decisions.diagram import Diagram
from workbench.engine.decisions.solving import Strategy
from workbench.engine.networks.structure import Structure, normalised
from workbench.errors import InputError
from workbench.models.decisions.definitions import Decision, Memory, Utility
from workbench.models.decisions.nodes import decision_order, is_decision
from workbench.models.networks.definitions.table import Table
from workbench.models.networks.discrete_form import full_table, refuse_lags
from workbench.models.networks.domains import States
from workbench.models.networks.findings import StateFinding
from workbench.models.networks.network import Network
from workbench.models.networks.node import Node, same_step
from workbench.models.networks.scenario import Scenario

_ALL = slice(None)


class TooEarlyError(InputError):
    """Something is said to be known that an open decision has yet to affect."""


@dataclass(frozen=True, eq=False)
class DiagramForm:
    """The first variables of `diagram` are the network's nodes. Those `settled` in a state have the size 1.

    `order` has all the decisions, and `is_ordered` says whether arcs settle it.
    """

    network: Network
    diagram: Diagram
    settled: Mapping[int, int]
    order: tuple[int, ...]
    is_ordered: bool

    @cached_property
    def affected(self) -> Mapping[int, int]:
        """Each variable that an open decision affects, with the first such decision."""
        children = Structure(self.diagram.sizes, self.diagram.parents).children
        found: dict[int, int] = {}
        for decision in self.diagram.decisions:
            waiting = [decision]
            while waiting:
                if (node := waiting.pop()) not in found:
                    found[node] = decision
                    waiting += children[node]
        return found

    def cut(self, place: int, table: Floats) -> Floats:
        """A node's whole table as the diagram has it."""
        return _cut(
            table, [self.network.index[name] for name in self.network.nodes[place].parent_names], place, self.settled
        )

    def solved(self, strategy: Strategy) -> Network:
        """Each policy becomes a table, and each utility a gamble between its `extremes` that is worth as much."""
        network = self.network
        changed = []
        for place, node in enumerate(network.nodes):
            if isinstance(node.definition, Utility):
                high, low = extremes(node.definition)
                wins = (np.maximum(node.definition.amounts, low) - low) / (high - low or 1)
                table = Table(np.concatenate([wins, 1 - wins], axis=-1))
                changed.append(replace(node, domain=States(("high", "low")), definition=table))
            elif is_decision(node):
                policy = strategy.policies.get(place)
                choices = self.settled.get(place, -1) if policy is None else policy.choices
                table = Table(normalised(np.equal.outer(choices, np.arange(len(node.states))).astype(float)))
                parents = same_step(network.names[seen] for seen in (policy.given if policy else ()))
                changed.append(replace(node, parents=parents, definition=table))
        return network.with_nodes(changed)


def extremes(utility: Utility) -> tuple[float, float]:
    """The highest and the lowest amount that is not forbidden."""
    allowed = utility.amounts[np.isfinite(utility.amounts)]
    return (float(allowed.max()), float(allowed.min())) if allowed.size else (0.0, 0.0)


def whole_table(network: Network, node: Node) -> Floats:
    """Of a chance or utility node."""
    if isinstance(node.definition, Utility):
        refuse_lags(network, node)
        return node.definition.amounts
    return full_table(network, node)


def diagram_form(network: Network, scenario: Scenario, memory: Memory) -> DiagramForm:
    """A finding on a decision fixes it, or rules options out. Refuses one that an open decision affects."""
    index = network.index
    nodes = network.nodes
    tables = {place: whole_table(network, node) for place, node in enumerate(nodes) if not is_decision(node)}
    sizes = [tables[place].shape[-1] if place in tables else len(node.states) for place, node in enumerate(nodes)]
    parents = [tuple([index[parent.name] for parent in node.parents]) for node in nodes]
    utilities = {place for place, node in enumerate(nodes) if isinstance(node.definition, Utility)}
    settled = {place: 0 for place, size in enumerate(sizes) if size == 1 and place not in utilities}
    for name in scenario.nodes:
        place = index[name]
        known = scenario.known(name)
        assert isinstance(known, StateFinding)
        weights = known.likelihood(nodes[place])
        if np.count_nonzero(weights) == 1:
            settled[place] = int(weights.argmax())
            continue
        if isinstance(nodes[place].definition, Decision):
            weights = _ruled_out(name, weights)
            utilities.add(len(sizes))
        tables[len(sizes)] = weights[:, None]
        sizes.append(1)
        parents.append((place,))
    order, is_ordered = decision_order(network)
    remembered: tuple[int, ...] = ()
    for place in order:
        refuse_lags(network, nodes[place])
        if memory == "full":
            parents[place] = tuple(dict.fromkeys((*parents[place], *remembered)))
            remembered = parents[place] if place in settled else ()
    for place in {*settled.keys() & order, *map(index.__getitem__, scenario.interventions)}:
        parents[place] = ()
        tables[place] = np.ones(sizes[place])
    for place in range(len(sizes)) if settled else ():
        if place in tables:
            tables[place] = _cut(tables[place], list(parents[place]), place, settled)
        parents[place] = tuple([parent for parent in parents[place] if parent not in settled])
        sizes[place] = 1 if place in settled else sizes[place]
    still_open = tuple([place for place in order if place not in settled])
    diagram = Diagram(tuple(sizes), tuple(parents), tables, still_open, frozenset(utilities), memory == "full")
    form = DiagramForm(network, diagram, settled, tuple(order), is_ordered)
    for name in scenario.findings:
        if not is_decision(network[name]):
            refuse_if_affected(form, name, "observed")
    return form


def refuse_if_affected(form: DiagramForm, name: str, verb: str) -> None:
    if (decision := form.affected.get(form.network.index[name])) is not None:
        first = form.network.names[decision]
        raise TooEarlyError(
            f"“{name}” cannot be {verb} yet: it depends on the decision “{first}”, which is still open. Choose an "
            f"option of “{first}” first."
        )


def _ruled_out(name: str, weights: Floats) -> Floats:
    if np.ptp(weights[weights > 0]):
        raise InputError(f"“{name}” is a decision, so it takes no likelihood. Choose an option, or rule some out.")
    return np.where(weights > 0, 0.0, -np.inf)


def _cut(table: Floats, parents: list[int], place: int, settled: Mapping[int, int]) -> Floats:
    own = slice(settled[place], settled[place] + 1) if place in settled else _ALL
    return table[(*[settled.get(parent, _ALL) for parent in parents], own)]
