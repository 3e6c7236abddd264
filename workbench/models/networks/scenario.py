"""What is known of one case, or supposed about it."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import TypeVar

from workbench.models.networks.domains import StatePlan
from workbench.models.networks.findings import Finding, InState, Intervention, Likelihood, OverTime, StateFinding
from workbench.models.networks.network import Network
from workbench.wording import counted, listed

Value = TypeVar("Value")


@dataclass(frozen=True)
class Scenario:
    """By node, what was seen and what is set from outside. Giving a node one of these takes its other away."""

    findings: Mapping[str, Finding] = field(default_factory=dict)
    interventions: Mapping[str, Intervention] = field(default_factory=dict)

    @classmethod
    def observing(cls, states: Mapping[str, str]) -> "Scenario":
        return cls({name: InState(state) for name, state in states.items()})

    @property
    def nodes(self) -> list[str]:
        return [*self.findings, *self.interventions]

    @property
    def observed_states(self) -> dict[str, str]:
        return {name: finding.state for name, finding in self.findings.items() if isinstance(finding, InState)}

    def known(self, name: str) -> Finding | None:
        """What the node is seen to be, or set to."""
        return self.findings.get(name) or self.interventions.get(name)

    def with_only(self, names: Collection[str]) -> "Scenario":
        """With the findings on these nodes alone, and all the interventions."""
        return Scenario({name: seen for name, seen in self.findings.items() if name in names}, self.interventions)

    def settled_state(self, name: str) -> str | None:
        """The state that the node is observed in or set to."""
        known = self.known(name)
        return known.state if isinstance(known, InState) else None

    def weights(self, name: str) -> tuple[float, ...]:
        """Those of the node's likelihood, if it has one."""
        finding = self.findings.get(name)
        return finding.weights if isinstance(finding, Likelihood) else ()

    def summary(self) -> str:
        findings = sum(len(one.seen) if isinstance(one, OverTime) else 1 for one in self.findings.values())
        counts = {"finding": findings, "intervention": len(self.interventions)}
        return listed(counted(count, noun) for noun, count in counts.items() if count) or "no evidence"

    def lines(self, network: Network) -> list[str]:
        """What is known of each of the `nodes`, in words."""
        return [
            *(finding.in_words(network[name]) for name, finding in self.findings.items()),
            *(f"{network[name].label} set to {setting.text}" for name, setting in self.interventions.items()),
        ]

    def with_finding(self, name: str, finding: Finding | None) -> "Scenario":
        """None clears whatever was known of the node."""
        return Scenario(_with(self.findings, name, finding), _with(self.interventions, name, None))

    def with_intervention(self, name: str, intervention: Intervention | None) -> "Scenario":
        return Scenario(_with(self.findings, name, None), _with(self.interventions, name, intervention))

    def renamed(self, new_names: Mapping[str, str]) -> "Scenario":
        return Scenario(rekeyed(self.findings, new_names), rekeyed(self.interventions, new_names))

    def with_states(self, name: str, old_states: tuple[str, ...], plan: StatePlan) -> "Scenario":
        """Follows a node's states as they are renamed and reordered."""
        if isinstance(finding := self.findings.get(name), StateFinding | OverTime):
            return self.with_finding(name, finding.following(old_states, plan))
        if isinstance(setting := self.interventions.get(name), InState):
            return self.with_intervention(name, setting.following(old_states, plan))
        return self

    def within(self, network: Network) -> "Scenario":
        """Less what the network no longer has."""

        def applies(name: str, known: Finding) -> bool:
            return name in network.index and known.fits(network[name])

        return Scenario(
            {name: finding for name, finding in self.findings.items() if applies(name, finding)},
            {name: setting for name, setting in self.interventions.items() if applies(name, setting)},
        )


def rekeyed(by_node: Mapping[str, Value], new_names: Mapping[str, str]) -> dict[str, Value]:
    return {new_names.get(name, name): value for name, value in by_node.items()}


def _with(by_node: Mapping[str, Value], name: str, value: Value | None) -> dict[str, Value]:
    others = {other: kept for other, kept in by_node.items() if other != name}
    return others if value is None else {**others, name: value}
