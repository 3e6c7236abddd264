"""What a user can tell the network about a case: findings, states ruled out, interventions and scenarios."""

from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from workbench.analyses.networks.query import undecided_for
from workbench.models.networks.edits import Arc, orient_arc
from workbench.models.networks.findings import InState, Likelihood
from workbench.models.networks.node import Node
from workbench.models.networks.scenario import Scenario
from workbench.ui.panels.networks.editing import Editing
from workbench.ui.panels.networks.evidence_dialogs import LikelihoodDialog, NumberDialog, ScenarioDialog
from workbench.ui.widgets.controls import literal


class EvidenceCommands:
    """Repeating what is already known of a state takes it back."""

    def __init__(self, editing: Editing, parent: QWidget) -> None:
        self._editing, self._parent = editing, parent

    def observe(self, name: str, state: str | None) -> None:
        scenario = self._editing.document.scenario
        finding = None if state is None or state == scenario.settled_state(name) else InState(state)
        if finding is not None or name in scenario.nodes:
            label = f"Clear the finding on “{name}”" if finding is None else f"Observe “{name}”"
            self._editing.change_scenario(label, lambda scenario: scenario.with_finding(name, finding))

    def rule_out(self, name: str, state: str) -> None:
        states = self._editing.document.network[name].states
        weights = list(self._editing.document.scenario.weights(name) or (1.0,) * len(states))
        weights[states.index(state)] = 0.0 if weights[states.index(state)] else max(weights)
        if any(weights):
            finding = Likelihood.unless_equal(tuple(weights))
            self._editing.change_scenario(
                f"Rule out a state of “{name}”", lambda scenario: scenario.with_finding(name, finding)
            )
        else:
            self._editing.refused.emit(f"That would rule out every state of “{name}”. Allow another one first.")

    def intervene(self, name: str, state: str) -> None:
        document = self._editing.document
        setting = InState(state)
        if document.scenario.interventions.get(name) == setting:
            self.observe(name, None)
        elif arcs := undecided_for(document.network, [name]):
            question = f"What setting “{name}” does depends on an arc whose direction the data could not tell."
            self._editing.asked.emit(f"{question} Which is the cause?", self.orientations(arcs[0], (name, state)))
        else:
            self._editing.change_scenario(f"Set “{name}”", lambda scenario: scenario.with_intervention(name, setting))

    def orientations(self, arc: Arc, then_set: tuple[str, str] | None = None) -> dict[str, partial[None]]:
        """The two ways to settle an undecided arc, by their captions."""
        return {" → ".join(way): partial(self._orient, way, then_set) for way in (arc, (arc[1], arc[0]))}

    def clear(self) -> None:
        self._editing.change_scenario("Clear evidence", lambda _: Scenario())

    def ask_for_likelihood(self, name: str) -> None:
        LikelihoodDialog(self._parent, self._editing, self._editing.document.network[name]).open()

    def ask_for_number(self, name: str) -> None:
        NumberDialog(self._parent, self._editing, self._editing.document.network[name]).open()

    def ask_to_save(self) -> None:
        ScenarioDialog(self._parent, self._editing).open()

    def add_state_menus(self, menu: QMenu, node: Node) -> None:
        scenario = self._editing.document.scenario
        weights = zip(node.states, scenario.weights(node.name), strict=False)
        settled = [scenario.settled_state(node.name)]
        for title, command, ticked in (
            ("Observe", self.observe, settled if node.name in scenario.findings else []),
            ("Rule out", self.rule_out, [state for state, weight in weights if not weight]),
            ("Intervene: set to", self.intervene, settled if node.name in scenario.interventions else []),
        ):
            states = menu.addMenu(title)
            for state in node.states:
                choice = states.addAction(literal(state), partial(command, node.name, state))
                choice.setCheckable(True)
                choice.setChecked(state in ticked)

    def add_saved_scenarios(self, menu: QMenu) -> None:
        document = self._editing.document
        for name, scenario in document.scenarios.items():
            choice = menu.addAction(literal(name), partial(self._recall, name))
            choice.setCheckable(True)
            choice.setChecked(scenario == document.scenario)
        if document.scenarios:
            deleting = menu.addMenu("Delete")
            for name in document.scenarios:
                deleting.addAction(literal(name), partial(self._forget, name))

    def _orient(self, arc: Arc, then_set: tuple[str, str] | None) -> None:
        if self._editing.change_network("Orient an arc", lambda network: orient_arc(network, arc)) and then_set:
            self.intervene(*then_set)

    def _recall(self, name: str) -> None:
        self._editing.change_scenario(f"Recall “{name}”", lambda _: self._editing.document.scenarios[name])

    def _forget(self, name: str) -> None:
        self._editing.apply("Delete a scenario", lambda document: document.with_saved_scenario(name, None))
