"""What each open node would tell about a target."""

import numpy as np

from workbench.analyses.explain.case import Case
from workbench.analyses.networks.number_inference import solve
from workbench.analyses.networks.query import pose
from workbench.arrays import Floats
from workbench.engine.networks.explain.influence import information_in, mutual_information
from workbench.engine.progress import Progress
from workbench.models.networks.findings import InState

_NEGLIGIBLE = 1e-12


def information_about(case: Case, target: int, progress: Progress) -> Floats:
    """Each node's mutual information with the target given the evidence, in nats. Its own entry is its entropy."""
    information = mutual_information(case.infer, case.findings, target, progress)
    if not case.shapes:
        return information
    node = case.network.nodes[target]
    chances = case.beliefs.posteriors[target]
    possible = np.flatnonzero(chances > _NEGLIGIBLE)
    if len(possible) < 2:
        return information
    scenarios = (case.scenario.with_finding(node.name, InState(node.states[state])) for state in possible)
    given = [solve(pose(case.network, scenario), progress).shapes for scenario in scenarios]
    for name in case.shapes:
        information[case.network.index[name]] = information_in([shapes[name] for shapes in given], chances[possible])
    return information
