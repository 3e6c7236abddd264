"""Unrolls or folds a network together with its drawing and findings."""

import numpy as np

from workbench.models.networks.document import Drawing, NetworkDocument, Point
from workbench.models.networks.findings import Finding, InState, OverTime
from workbench.models.networks.layout import card_sizes, placed
from workbench.models.networks.scenario import Scenario
from workbench.models.temporal.form import at_step, timings, unrolled
from workbench.models.temporal.nodes import repeats
from workbench.models.temporal.slices import folded

_BETWEEN_STEPS = 90


def steps_covered(document: NetworkDocument) -> int:
    """Those chosen, or more if the findings go on."""
    over_time = (finding for finding in document.scenario.findings.values() if isinstance(finding, OverTime))
    return max([document.steps or document.network.steps, *(finding.seen[-1][0] + 1 for finding in over_time)])


def unrolled_document(document: NetworkDocument) -> NetworkDocument:
    """The steps stand side by side, each drawn as the original is."""
    network = document.finished_network()
    steps = steps_covered(document)
    plain = unrolled(network, steps)
    centres = np.array([document.drawing.positions[name] for name in network.names])
    pitch = float(np.ptp(centres[:, 0]) + card_sizes(network.nodes)[:, 0].max()) + _BETWEEN_STEPS
    positions: dict[str, Point] = {}
    findings: dict[str, Finding] = {}
    for node, timing, (x, y) in zip(network.nodes, timings(network), centres.tolist(), strict=True):
        copies = {at_step(node.name, step): step for step in range(steps)}
        if not repeats(node):
            copies = {node.name: steps - 1 if timing == "final" else 0}
        positions |= {name: (x + step * pitch, y) for name, step in copies.items()}
        finding = document.scenario.findings.get(node.name)
        if isinstance(finding, OverTime):
            findings |= {at_step(node.name, step): InState(state) for step, state in finding.seen}
        elif finding is not None:
            findings |= dict.fromkeys(copies, finding)
    settings = {
        name: setting
        for node, setting in document.scenario.interventions.items()
        for name in ([at_step(node, step) for step in range(steps)] if repeats(network[node]) else [node])
    }
    return NetworkDocument(plain, Drawing(positions), Scenario(findings, settings))


def folded_document(document: NetworkDocument) -> NetworkDocument:
    return placed(document.with_network(folded(document.finished_network())))
