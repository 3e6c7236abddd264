"""A scenario as settings. This is the one place where evidence is read from text, or written as text."""

import math
import re
from collections.abc import Iterable, Mapping
from typing import assert_never

import numpy as np

from workbench.analyses.settings import Settings, option
from workbench.arrays import Floats
from workbench.errors import InputError
from workbench.models.matching import match_names
from workbench.models.networks.definitions.linear_gaussian import LARGEST
from workbench.models.networks.discrete_form import tabular
from workbench.models.networks.findings import (
    AtValue,
    Finding,
    InState,
    Intervention,
    Likelihood,
    NumberFinding,
    OverTime,
    StateFinding,
    WithinLimits,
)
from workbench.models.networks.network import Network
from workbench.models.networks.node import Node
from workbench.models.networks.scenario import Scenario
from workbench.models.tables.intervals import shortest
from workbench.models.temporal.form import at_step
from workbench.models.temporal.nodes import repeats
from workbench.typed_numbers import typed_number
from workbench.wording import counted, listed

_LIMIT = re.compile(r"([<>≤≥])=?(.*)")
_RANGE = re.compile(r"(.*?\d)\s*(?:\.\.|to|[-–—])\s*(.+)")


class EvidenceSettings(Settings):
    evidence: dict[str, str] = option(
        {},
        "Evidence",
        "A state that has been observed; for a number node a value, a limit or a range: 1.5, <0.5, >8 or 1..2.",
        metavar="NODE=STATE",
        in_form=False,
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
        "A state or value that a node is set to, whatever its parents are.",
        flag="do",
        metavar="NODE=STATE",
        in_form=False,
    )


def read_scenario(network: Network, settings: EvidenceSettings) -> Scenario:
    """Several things said of one node multiply. Findings at steps are refused, as `tabular` refuses their nodes."""
    if not settings.evidence.keys() <= network.index.keys():
        for node in filter(repeats, network.nodes):
            tabular(network, node)
    findings: dict[str, Finding] = _chosen(network, settings.evidence, "is observed in")
    for given, weights_of in ((settings.ruled_out, _all_but), (settings.likelihoods, _weights)):
        for name, text in given.items():
            node = network.find(name)
            weights = weights_of(node, text)
            if isinstance(earlier := findings.get(node.name), StateFinding):
                weights *= earlier.likelihood(node)
            if not weights.any():
                raise InputError(f"The evidence rules out every state of “{node.name}”. Leave at least one.")
            findings[node.name] = Likelihood(tuple(weights.tolist()))
    chosen = _chosen(network, settings.interventions, "is set to")
    return Scenario(findings, {name: as_intervention(network[name], setting) for name, setting in chosen.items()})


def number_finding(node: Node, text: str) -> NumberFinding:
    """Reads `1.5`, `<0.5`, `>8`, and `1..2` or `1 to 2`."""
    text = text.strip().removeprefix("=").strip()
    try:
        finding = _number_finding(text)
    except ValueError:
        raise InputError(
            f"“{node.name}” is a number node, and “{text[:40]}” is not a value, a limit or a range. Type one such as "
            "1.5, <0.5, >8 or 1..2."
        ) from None
    if isinstance(finding, WithinLimits) and finding.lower > finding.upper:
        raise InputError(f"The range “{text}” for “{node.name}” runs backwards. Put the lower number first.")
    if not finding.fits(node):
        raise InputError(f"“{node.name}” is on a log scale, so it is always above 0. It cannot be “{text}”.")
    return finding


def finding_text(finding: NumberFinding | InState) -> str:
    """As it is read back, to the last digit."""
    match finding:
        case InState(state):
            return state
        case AtValue(value):
            return shortest(value)
        case WithinLimits(lower, upper):
            if math.isinf(lower):
                return f"<{shortest(upper)}"
            return f">{shortest(lower)}" if math.isinf(upper) else f"{shortest(lower)}..{shortest(upper)}"
        case _:
            assert_never(finding)


def as_intervention(node: Node, finding: Finding) -> Intervention:
    if not isinstance(finding, Intervention):
        raise InputError(f"“{node.name}” can be set to one value only, not to a limit or a range. Type one number.")
    return finding


def evidence_options(scenario: Scenario) -> dict[str, dict[str, str]]:
    """A scenario as the values of `EvidenceSettings`."""
    evidence = {}
    likelihoods = {}
    for name, finding in scenario.findings.items():
        match finding:
            case InState() | AtValue() | WithinLimits():
                evidence[name] = finding_text(finding)
            case OverTime(seen):
                evidence |= {at_step(name, step): state for step, state in seen}
            case Likelihood(weights):
                likelihoods[name] = weights_text(weights)
            case _:
                assert_never(finding)
    interventions = {name: finding_text(setting) for name, setting in scenario.interventions.items()}
    return {"evidence": evidence, "likelihoods": likelihoods, "interventions": interventions}


def weights_text(weights: Iterable[float]) -> str:
    """A value for `EvidenceSettings.likelihoods`."""
    return ",".join(repr(float(weight)) for weight in weights)


def _chosen(network: Network, given: Mapping[str, str], verb: str) -> dict[str, Finding]:
    chosen: dict[str, Finding] = {}
    for name, text in given.items():
        node = network.find(name)
        finding = number_finding(node, text) if node.is_number else InState(node.states[node.state_index(text)])
        if chosen.setdefault(node.name, finding) != finding:
            raise InputError(f"“{node.name}” {verb} two different states. Keep one.")
    return chosen


def _number_finding(text: str) -> NumberFinding:
    if limit := _LIMIT.fullmatch(text):
        value = _finite(limit[2])
        return WithinLimits(-math.inf, value) if limit[1] in "<≤" else WithinLimits(value, math.inf)
    ends = _RANGE.fullmatch(text)
    lower, upper = map(_finite, ends.groups() if ends else (text, text))
    return AtValue(lower) if lower == upper else WithinLimits(lower, upper)


def _finite(text: str) -> float:
    value = float(typed_number(text))
    if not abs(value) < math.sqrt(LARGEST):
        raise ValueError(text)
    return value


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
