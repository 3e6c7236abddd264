"""What is known of one case, or supposed about it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TypeVar

from workbench.models.networks.edits import StatePlan
from workbench.models.networks.network import Network
from workbench.wording import counted, listed, number

Value = TypeVar("Value")


@dataclass(frozen=True)
class Scenario:
    """A node is in at most one of these: observed, given a weight for each of its states, or set from outside."""

    evidence: Mapping[str, str] = field(default_factory=dict)
    likelihoods: Mapping[str, tuple[float, ...]] = field(default_factory=dict)
    interventions: Mapping[str, str] = field(default_factory=dict)

    @property
    def nodes(self) -> list[str]:
        return [*self.evidence, *self.likelihoods, *self.interventions]

    def summary(self) -> str:
        counts = {"finding": len(self.evidence) + len(self.likelihoods), "intervention": len(self.interventions)}
        return listed(counted(count, noun) for noun, count in counts.items() if count) or "no evidence"

    def lines(self, network: Network) -> list[str]:
        """What is known of each node, in words."""

        def weighted(name: str, weights: tuple[float, ...]) -> str:
            if len(set(weights) - {0}) > 1:
                return f"{network[name].label}: likelihood {' : '.join(number(weight, 3) for weight in weights)}"
            ruled_out = (state for state, weight in zip(network[name].states, weights, strict=True) if not weight)
            return f"{network[name].label} ≠ {listed(ruled_out, 4)}"

        return [
            *(f"{network[name].label} = {state}" for name, state in self.evidence.items()),
            *(weighted(name, weights) for name, weights in self.likelihoods.items()),
            *(f"{network[name].label} set to {state}" for name, state in self.interventions.items()),
        ]

    def with_finding(self, name: str, state: str | None) -> "Scenario":
        """None clears whatever was known of the node."""
        return Scenario(
            _with(self.evidence, name, state),
            _with(self.likelihoods, name, None),
            _with(self.interventions, name, None),
        )

    def with_likelihood(self, name: str, weights: tuple[float, ...]) -> "Scenario":
        """Equal weights say nothing, so they clear the node."""
        rest = self.with_finding(name, None)
        likelihoods = _with(rest.likelihoods, name, weights if len(set(weights)) > 1 else None)
        return Scenario(rest.evidence, likelihoods, rest.interventions)

    def with_intervention(self, name: str, state: str | None) -> "Scenario":
        rest = self.with_finding(name, None)
        return Scenario(rest.evidence, rest.likelihoods, _with(rest.interventions, name, state))

    def renamed(self, new_names: Mapping[str, str]) -> "Scenario":
        return Scenario(
            rekeyed(self.evidence, new_names),
            rekeyed(self.likelihoods, new_names),
            rekeyed(self.interventions, new_names),
        )

    def with_states(self, name: str, old_states: tuple[str, ...], plan: StatePlan) -> "Scenario":
        """Follows a node's states as they are renamed and reordered. A new state is as likely as the likeliest."""
        new_names = {old_states[old]: new for new, old in plan if old is not None}
        if (weights := self.likelihoods.get(name)) is not None:
            return self.with_likelihood(name, tuple(max(weights) if old is None else weights[old] for _, old in plan))
        if name in self.interventions:
            return self.with_intervention(name, new_names.get(self.interventions[name]))
        return self.with_finding(name, new_names.get(self.evidence.get(name, "")))

    def within(self, network: Network) -> "Scenario":
        """Less what the network no longer has."""

        def states(name: str) -> tuple[str, ...]:
            return network[name].states if name in network.index else ()

        return Scenario(
            {name: state for name, state in self.evidence.items() if state in states(name)},
            {name: weights for name, weights in self.likelihoods.items() if len(weights) == len(states(name))},
            {name: state for name, state in self.interventions.items() if state in states(name)},
        )


def rekeyed(by_node: Mapping[str, Value], new_names: Mapping[str, str]) -> dict[str, Value]:
    return {new_names.get(name, name): value for name, value in by_node.items()}


def _with(by_node: Mapping[str, Value], name: str, value: Value | None) -> dict[str, Value]:
    others = {other: kept for other, kept in by_node.items() if other != name}
    return others if value is None else {**others, name: value}
