"""What a user can tell the network about a case: findings, states ruled out, interventions and scenarios."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QMenu

from workbench.analyses.networks.evidence import as_intervention, finding_text, number_finding
from workbench.analyses.networks.query import undecided_for
from workbench.models.networks.edits import Arc, orient_arc
from workbench.models.networks.findings import InState, Intervention, Likelihood, NumberFinding
from workbench.models.networks.node import Node
from workbench.models.networks.scenario import Scenario
from workbench.ui.panels.networks.canvas_fields import ValueField
from workbench.ui.panels.networks.editing import Editing
from workbench.ui.panels.networks.evidence_dialogs import LikelihoodDialog, NumberDialog, ScenarioDialog
from workbench.ui.widgets.controls import literal
from workbench.ui.widgets.graph.view import GraphView


class EvidenceCommands:
    """Repeating what is already known of a state takes it back."""

    def __init__(self, editing: Editing, canvas: GraphView) -> None:
        self._editing = editing
        self._parent = canvas
        self.value_field = ValueField(canvas, editing.refused.emit)

    def is_known(self, name: str) -> bool:
        return name in self._editing.document.scenario.nodes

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
        if self._editing.document.scenario.interventions.get(name) == InState(state):
            self.observe(name, None)
        else:
            self._set(name, InState(state))

    def _set(self, name: str, setting: Intervention) -> None:
        if arcs := undecided_for(self._editing.document.network, [name]):
            question = f"What setting “{name}” does depends on an arc whose direction the data could not tell."
            self._editing.asked.emit(f"{question} Which is the cause?", self.orientations(arcs[0], (name, setting)))
        else:
            self._editing.change_scenario(f"Set “{name}”", lambda scenario: scenario.with_intervention(name, setting))

    def orientations(self, arc: Arc, then_set: tuple[str, Intervention] | None = None) -> dict[str, partial[None]]:
        """The two ways to settle an undecided arc, by their captions."""
        return {" → ".join(way): partial(self._orient, way, then_set) for way in (arc, (arc[1], arc[0]))}

    def clear(self) -> None:
        self._editing.change_scenario("Clear evidence", lambda _: Scenario())

    def ask_for_likelihood(self, name: str) -> None:
        LikelihoodDialog(self._parent, self._editing, self._editing.document.network[name]).open()

    def ask_for_steps(self, name: str) -> None:
        self._editing.timeline_requested.emit(name)

    def ask_for_number(self, name: str) -> None:
        """A number node takes it on its card. One that is set keeps being set."""
        document = self._editing.document
        if not document.network[name].is_number:
            NumberDialog(self._parent, self._editing, document.network[name]).open()
        elif name in document.scenario.interventions:
            self.ask_for_setting(name)
        else:
            self._ask(name, "such as 5, <5, >5 or 2..5", partial(self._observe_number, name))

    def ask_for_setting(self, name: str) -> None:
        self._ask(name, "the value to set it to", partial(self._set_number, name))

    def _ask(self, name: str, hint: str, take: Callable[[NumberFinding], None]) -> None:
        known = self._editing.document.scenario.known(name)

        def typed(text: str) -> None:
            network = self._editing.document.network
            if name in network.index and network[name].is_number:
                take(number_finding(network[name], text)) if text else self.observe(name, None)

        self.value_field.edit(name, finding_text(known) if isinstance(known, NumberFinding) else "", hint, typed)

    def _observe_number(self, name: str, finding: NumberFinding) -> None:
        if finding != self._editing.document.scenario.findings.get(name):
            self._editing.change_scenario(f"Observe “{name}”", lambda scenario: scenario.with_finding(name, finding))

    def _set_number(self, name: str, finding: NumberFinding) -> None:
        document = self._editing.document
        if finding != document.scenario.interventions.get(name):
            self._set(name, as_intervention(document.network[name], finding))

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

    def _orient(self, arc: Arc, then_set: tuple[str, Intervention] | None) -> None:
        if self._editing.change_network("Orient an arc", lambda network: orient_arc(network, arc)) and then_set:
            self._set(*then_set)

    def _recall(self, name: str) -> None:
        self._editing.change_scenario(f"Recall “{name}”", lambda _: self._editing.document.scenarios[name])

    def _forget(self, name: str) -> None:
        self._editing.apply("Delete a scenario", lambda document: document.with_saved_scenario(name, None))
