"""A scenario put to a network, in the engine's terms."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from workbench.arrays import Floats
from workbench.engine.networks.exact.propagation import Propagator, conflicting_findings
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.models.networks.discrete_form import DiscreteForm
from workbench.models.networks.findings import InState, StateFinding
from workbench.models.networks.mixed_form import MixedForm, mixed_form
from workbench.models.networks.network import Network
from workbench.models.networks.node import Node
from workbench.models.networks.scenario import Scenario
from workbench.wording import listed, number


class ImpossibleEvidenceError(InputError):
    """`conflict` describes each finding by its node."""

    def __init__(self, conflict: Mapping[str, str], interventions: Collection[str] = ()) -> None:
        problem = "cannot hold together" if len(conflict) > 1 else "has probability 0"
        given = f" with {listed(interventions)}" if interventions else ""
        super().__init__(
            f"Impossible evidence: {listed(conflict.values(), 20)} {problem}{given}. "
            f"Clear {'one of them' if len(conflict) > 1 else 'it'}, or change the tables."
        )
        self.nodes = tuple(conflict)


class UndecidedArcsError(InputError):
    def __init__(self, arcs: Collection[tuple[str, str]]) -> None:
        super().__init__(
            f"The effect of this intervention depends on the direction of {listed(f'{a} – {b}' for a, b in arcs)}, "
            "which the data could not tell. Choose the direction in the Network panel first.",
            "interventions",
        )
        self.arcs = tuple(arcs)


@dataclass(frozen=True, eq=False)
class Query:
    """What the engine runs, by node index. In the flat `tables`, a node that is set ignores its parents.

    `findings` and `interventions` are those on nodes with states. What is known of numbers stays in the `scenario`,
    and their flat `equations` are beside it.
    """

    network: Network
    scenario: Scenario
    mixed: MixedForm
    tables: Floats
    equations: Floats
    findings: dict[int, Floats]
    interventions: dict[int, int]

    @property
    def form(self) -> DiscreteForm:
        return self.mixed.discrete

    @property
    def described(self) -> dict[int, str]:
        """Every finding, by its node's name."""
        described = {}
        for name, finding in self.scenario.findings.items():
            index = self.network.index[name]
            node = replace(self.network[name], title="")
            described[index] = finding.in_words(node) if node.is_number else _description(node, self.findings[index])
        return described

    @property
    def labelled(self) -> dict[int, str]:
        """Like `described`, with each node's title in place of its name."""
        nodes = self.form.nodes
        return {at: nodes[at].label + text.removeprefix(nodes[at].name) for at, text in self.described.items()}

    def in_words(self) -> str:
        """A sentence that names the evidence, if there is any."""
        settled = self.scenario.with_only(()).lines(self.network)
        given = listed([*self.labelled.values(), *settled], 12)
        return given and f"Given {given}."

    def with_only(self, names: Collection[str]) -> "Query":
        """With the findings on these nodes alone."""
        findings = {index: seen for index, seen in self.findings.items() if self.network.names[index] in names}
        return replace(self, scenario=self.scenario.with_only(names), findings=findings)


def pose(network: Network, scenario: Scenario, parameters: Floats | None = None) -> Query:
    """`parameters`, flat as those of a `MixedForm`, stand in for the network's own."""
    mixed = mixed_form(network)
    index = network.index
    findings = {
        index[name]: finding.likelihood(network[name])
        for name, finding in scenario.findings.items()
        if isinstance(finding, StateFinding)
    }
    interventions = {
        index[name]: network[name].states.index(setting.state)
        for name, setting in scenario.interventions.items()
        if isinstance(setting, InState)
    }
    tables, equations = mixed.split(mixed.parameters if parameters is None else parameters)
    if scenario.interventions and (arcs := undecided_for(network, scenario.interventions)):
        raise UndecidedArcsError(arcs)
    if interventions:
        structure = mixed.discrete.structure
        tables = tables.copy()
        for node, state in interventions.items():
            structure.table(tables, node)[...] = np.arange(structure.sizes[node]) == state
    return Query(network, scenario, mixed, tables, equations, findings, interventions)


def undecided_for(network: Network, names: Collection[str]) -> list[tuple[str, str]]:
    """The undecided arcs on which setting these nodes depends. Only the nodes' own parents matter."""
    return [(parent, child) for parent, child in network.undecided_arcs if parent in names or child in names]


def impossible(query: Query, propagator: Propagator, progress: Progress) -> ImpossibleEvidenceError:
    return blame(query, conflicting_findings(propagator, query.tables, query.findings, progress))


def blame(query: Query, conflict: Iterable[int]) -> ImpossibleEvidenceError:
    nodes = query.form.nodes
    described = query.described
    settings = [f"{name} set to {setting.text}" for name, setting in query.scenario.interventions.items()]
    return ImpossibleEvidenceError({nodes[index].name: described[index] for index in conflict}, settings)


def _description(node: Node, likelihood: Floats) -> str:
    kept = [state for state, weight in zip(node.states, likelihood, strict=True) if weight > 0]
    if len(kept) == 1:
        return f"{node.name} = {kept[0]}"
    if len(kept) < len(node.states) and np.ptp(likelihood[likelihood > 0]) == 0:
        return f"{node.name} ≠ {', '.join(state for state in node.states if state not in kept)}"
    return f"{node.name} weighted {' : '.join(number(weight, 3) for weight in likelihood)}"
