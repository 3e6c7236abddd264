"""What is known about a case: observations, states ruled out, likelihoods and interventions."""

import math
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from workbench.analyses.settings import Settings, option
from workbench.arrays import Floats
from workbench.engine.networks.exact.propagation import Propagator, conflicting_findings
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.models.matching import match_names
from workbench.models.networks.network import Network, Node
from workbench.wording import counted, listed, number


class EvidenceSettings(Settings):
    evidence: dict[str, str] = option(
        {}, "Evidence", "A state that has been observed.", metavar="NODE=STATE", in_form=False
    )
    ruled_out: dict[str, str] = option(
        {},
        "Ruled out",
        "States that a node is known not to be in.",
        flag="not",
        metavar="NODE=STATE[,STATE]",
        in_form=False,
    )
    likelihoods: dict[str, str] = option(
        {}, "Likelihoods", "How probable an uncertain observation is under each state of a node, in order.",
        flag="likelihood", metavar="NODE=0.8,0.2", in_form=False,
    )  # fmt: skip
    interventions: dict[str, str] = option(
        {},
        "Interventions",
        "A state that a node is set to, whatever its parents are.",
        flag="do",
        metavar="NODE=STATE",
        in_form=False,
    )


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
    """What the engine runs, by node index. In the flat `tables`, a node that is set ignores its parents."""

    network: Network
    tables: Floats
    findings: dict[int, Floats]
    interventions: dict[int, int]

    @property
    def described(self) -> dict[int, str]:
        nodes = self.network.nodes
        return {index: _description(nodes[index], likelihood) for index, likelihood in self.findings.items()}

    @property
    def labelled(self) -> dict[int, str]:
        """Like `described`, with each node's title in place of its name."""
        nodes = self.network.nodes
        return {at: nodes[at].label + text.removeprefix(nodes[at].name) for at, text in self.described.items()}

    def in_words(self) -> str:
        """A sentence that names the evidence, if there is any."""
        nodes = self.network.nodes
        settled = (f"{nodes[at].label} set to {nodes[at].states[state]}" for at, state in self.interventions.items())
        given = listed([*self.labelled.values(), *settled], 12)
        return given and f"Given {given}."


def pose(network: Network, settings: EvidenceSettings, tables: Floats | None = None) -> Query:
    """`tables`, flat, stand in for the network's own."""
    findings: dict[int, Floats] = {}
    for index, state in _chosen_states(network, settings.evidence, "is observed in").items():
        findings[index] = np.zeros(len(network.nodes[index].states))
        findings[index][state] = 1
    for given, weights_of in ((settings.ruled_out, _all_but), (settings.likelihoods, _weights)):
        for name, text in given.items():
            node = network.find(name)
            index = network.index[node.name]
            findings[index] = findings.get(index, 1.0) * weights_of(node, text)
            if not findings[index].any():
                raise InputError(f"The evidence rules out every state of “{node.name}”. Leave at least one.")

    tables = network.flat_tables() if tables is None else tables
    interventions = _chosen_states(network, settings.interventions, "is set to")
    if interventions:
        if arcs := undecided_for(network, [network.names[index] for index in interventions]):
            raise UndecidedArcsError(arcs)
        tables = tables.copy()
        for index, state in interventions.items():
            network.structure.table(tables, index)[...] = np.arange(network.structure.sizes[index]) == state
    return Query(network, tables, findings, interventions)


def undecided_for(network: Network, names: Collection[str]) -> list[tuple[str, str]]:
    """The undecided arcs on which setting these nodes depends. Only the nodes' own parents matter."""
    return [(parent, child) for parent, child in network.undecided_arcs if parent in names or child in names]


def impossible(network: Network, query: Query, propagator: Propagator, progress: Progress) -> ImpossibleEvidenceError:
    return blame(query, conflicting_findings(propagator, query.tables, query.findings, progress))


def blame(query: Query, conflict: Iterable[int]) -> ImpossibleEvidenceError:
    nodes, described = query.network.nodes, query.described
    settings = [f"{nodes[i].name} set to {nodes[i].states[state]}" for i, state in query.interventions.items()]
    return ImpossibleEvidenceError({nodes[index].name: described[index] for index in conflict}, settings)


def weights_text(weights: Iterable[float]) -> str:
    """A value for `EvidenceSettings.likelihoods`."""
    return ",".join(repr(float(weight)) for weight in weights)


def _chosen_states(network: Network, given: Mapping[str, str], verb: str) -> dict[int, int]:
    states: dict[int, int] = {}
    for name, text in given.items():
        node = network.find(name)
        state = node.state_index(text)
        if states.setdefault(network.index[node.name], state) != state:
            raise InputError(f"“{node.name}” {verb} two different states. Keep one.")
    return states


def _all_but(node: Node, text: str) -> Floats:
    likelihood = np.ones(len(node.states))
    states = [text] if match_names([text], node.states) else text.split(",")
    likelihood[[node.state_index(state) for state in states]] = 0
    return likelihood


def _weights(node: Node, text: str) -> Floats:
    try:
        weights = [float(word) for word in text.replace(",", " ").split()]
    except ValueError:
        weights = []
    if len(weights) != len(node.states) or not all(0 <= weight < math.inf for weight in weights):
        raise InputError(
            f"The likelihood of “{node.name}” needs {counted(len(node.states), 'number')} of 0 or more, such as 0.8, "
            f"one for each of {listed(node.states, 12)}. It has “{text}”.",
            "likelihoods",
        )
    # Only the ratios matter to the beliefs, and a likelihood is never above 1.
    return np.array(weights) / max(1.0, *weights)


def _description(node: Node, likelihood: Floats) -> str:
    kept = [state for state, weight in zip(node.states, likelihood, strict=True) if weight > 0]
    if len(kept) == 1:
        return f"{node.name} = {kept[0]}"
    if len(kept) < len(node.states) and np.ptp(likelihood[likelihood > 0]) == 0:
        return f"{node.name} ≠ {', '.join(state for state in node.states if state not in kept)}"
    return f"{node.name} weighted {' : '.join(number(weight, 3) for weight in likelihood)}"
