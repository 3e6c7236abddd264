"""What every explanation starts from: a network with its evidence entered, and the node that is asked about."""

import math
from collections.abc import Mapping

import numpy as np

from workbench.analyses.networks.evidence import EvidenceSettings, read_scenario
from workbench.analyses.networks.infer import limit_warnings
from workbench.analyses.networks.number_inference import solve
from workbench.analyses.networks.query import impossible, pose
from workbench.analyses.settings import option
from workbench.arrays import Floats
from workbench.engine.networks.exact.propagation import Beliefs, propagator_for
from workbench.engine.networks.numbers.shapes import Shape
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.models.networks.diagnosis_edits import usual_fault
from workbench.models.networks.findings import AtValue
from workbench.models.networks.network import Network


class TargetSettings(EvidenceSettings):
    target: str | None = option(None, "Target", "The node whose belief is explained.", metavar="NODE", in_form=False)


class TargetStateSettings(TargetSettings):
    state: str | None = option(
        None, "State", "The target's state to follow. By default, the one that the evidence raised most.", in_form=False
    )


class Case:
    """Refuses impossible evidence, and a network too large for exact inference.

    `structure`, `tables` and `findings` are the discrete problem. What is known of numbers is a part of it, in
    variables after those of the `form`; `shapes` are the beliefs about the numbers.
    """

    def __init__(self, network: Network, settings: EvidenceSettings, progress: Progress) -> None:
        self.network = network
        self._progress = progress
        self.scenario = read_scenario(network, settings)
        self.query = pose(network, self.scenario)
        self.form = self.query.form
        self.structure = self.form.structure
        self.tables = self.query.tables
        self.findings = self.query.findings
        self.shapes: Mapping[str, Shape] = {}
        self.warnings: tuple[str, ...] = ()
        solved = solve(self.query, progress) if self.query.mixed.numbers else None
        if solved is not None:
            self.structure = solved.factored.structure
            self.tables = solved.factored.tables
            self.findings = solved.factored.findings
            self.shapes = solved.shapes
            self.warnings = limit_warnings(solved.joint_limits)
        self.propagator = propagator_for(self.structure, progress)
        self.beliefs = self.infer(self.findings)
        if math.isinf(self.beliefs.log_probability):
            raise impossible(self.query, self.propagator, progress)
        self.log_probability = self.beliefs.log_probability if solved is None else solved.log_probability

    def infer(self, findings: Mapping[int, Floats]) -> Beliefs:
        """With number nodes, `findings` must include the case's own."""
        return self.propagator.beliefs(self.tables, findings, self._progress)

    def before_the_findings(self) -> Beliefs:
        return propagator_for(self.form.structure, self._progress).beliefs(self.query.tables, {}, self._progress)

    def open_nodes(self) -> list[int]:
        """Those with states that are neither observed outright nor set."""
        return [at for at, node in enumerate(self.network.nodes) if not (node.is_number or self.is_settled(at))]

    def is_settled(self, node: int) -> bool:
        """Observed outright, or set by an intervention."""
        if isinstance(self.scenario.known(self.network.names[node]), AtValue):
            return True
        return node in self.query.interventions or np.count_nonzero(self.findings.get(node, ())) == 1

    def given(self, detail: str) -> str:
        """The detail after a sentence that names the evidence, so that it can be read without the network."""
        return f"{self.query.in_words()} {detail}".strip()

    def label(self, node: int) -> str:
        return self.network.nodes[node].label

    def target(self, settings: TargetSettings) -> int:
        if settings.target is None:
            raise InputError("Choose a target: the node whose belief is to be explained.", "target")
        target = self.network.index[self.network.find(settings.target).name]
        if self.is_settled(target):
            problem = f"“{self.label(target)}” is itself observed or set, so there is nothing to explain."
            raise InputError(f"{problem} Choose another target, or clear it.", "target")
        return target

    def target_with_states(self, settings: TargetSettings) -> int:
        target = self.target(settings)
        if self.network.nodes[target].is_number:
            raise InputError(
                f"“{self.label(target)}” is a number node, and this explanation needs a target with states. Choose "
                "another target, or cut it into ranges.",
                "target",
            )
        return target

    def target_state(self, settings: TargetStateSettings) -> tuple[int, int, str]:
        """The target, its state, and the two in words."""
        target = self.target_with_states(settings)
        node = self.network.nodes[target]
        if settings.state is not None:
            state = node.state_index(settings.state)
        else:
            rises = (self.beliefs.posteriors[target] - self.before_the_findings().posteriors[target]).round(12)
            # With nothing raised, people ask about “yes” or the fault, wherever it is listed.
            state = int(rises.argmax()) if rises.any() else usual_fault(node).states[0]
        return target, state, f"{node.label} = {node.states[state]}"
