"""A scenario as settings. This is the one place where evidence is read from text, or written as text."""

import math
from collections.abc import Iterable, Mapping
from typing import assert_never

import numpy as np

from workbench.analyses.settings import Settings, option
from workbench.arrays import Floats
from workbench.errors import InputError
from workbench.models.matching import match_names
from workbench.models.networks.findings import Finding, InState, Likelihood
from workbench.models.networks.network import Network
from workbench.models.networks.node import Node
from workbench.models.networks.scenario import Scenario
from workbench.wording import counted, listed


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


def read_scenario(network: Network, settings: EvidenceSettings) -> Scenario:
    """Several things said of one node multiply."""
    findings: dict[str, Finding] = dict(_chosen_states(network, settings.evidence, "is observed in"))
    for given, weights_of in ((settings.ruled_out, _all_but), (settings.likelihoods, _weights)):
        for name, text in given.items():
            node = network.find(name)
            weights = weights_of(node, text)
            if node.name in findings:
                weights *= findings[node.name].likelihood(node)
            if not weights.any():
                raise InputError(f"The evidence rules out every state of “{node.name}”. Leave at least one.")
            findings[node.name] = Likelihood(tuple(weights.tolist()))
    return Scenario(findings, _chosen_states(network, settings.interventions, "is set to"))


def evidence_options(scenario: Scenario) -> dict[str, dict[str, str]]:
    """A scenario as the values of `EvidenceSettings`."""
    evidence = {}
    likelihoods = {}
    for name, finding in scenario.findings.items():
        match finding:
            case InState(state):
                evidence[name] = state
            case Likelihood(weights):
                likelihoods[name] = weights_text(weights)
            case _:
                assert_never(finding)
    interventions = {name: setting.state for name, setting in scenario.interventions.items()}
    return {"evidence": evidence, "likelihoods": likelihoods, "interventions": interventions}


def weights_text(weights: Iterable[float]) -> str:
    """A value for `EvidenceSettings.likelihoods`."""
    return ",".join(repr(float(weight)) for weight in weights)


def _chosen_states(network: Network, given: Mapping[str, str], verb: str) -> dict[str, InState]:
    chosen: dict[str, InState] = {}
    for name, text in given.items():
        node = network.find(name)
        state = node.states[node.state_index(text)]
        if chosen.setdefault(node.name, InState(state)).state != state:
            raise InputError(f"“{node.name}” {verb} two different states. Keep one.")
    return chosen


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
    return Likelihood(tuple(weights)).likelihood(node)
