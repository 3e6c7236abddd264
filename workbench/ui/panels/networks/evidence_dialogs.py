"""The evidence that has to be typed: a likelihood, a number, and a scenario's name."""

import math

from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget

from workbench.errors import InputError
from workbench.models.networks.findings import InState, Likelihood
from workbench.models.networks.node import Node
from workbench.typed_numbers import number_as_typed, typed_number
from workbench.ui.panels.networks.editing import Editing
from workbench.ui.widgets.controls import boxed, label, scrolling
from workbench.ui.widgets.dialog import Dialog
from workbench.ui.widgets.option_form import Field
from workbench.wording import quoted, unused_name


def _number(text: str) -> float:
    try:
        return float(typed_number(text))
    except ValueError:
        raise InputError(f"“{text[:40]}” is not a number. Type one such as 0.8 or 37.5.") from None


class LikelihoodDialog(Dialog):
    def __init__(self, parent: QWidget, editing: Editing, node: Node) -> None:
        super().__init__(parent, f"Uncertain evidence on {node.label}", "Apply")
        self._editing, self._node = editing, node
        weights = editing.document.scenario.weights(node.name) or (1.0,) * len(node.states)
        self.weights, form = [QLineEdit(number_as_typed(weight)) for weight in weights], QFormLayout()
        form.setContentsMargins(0, 0, 4, 0)
        for state, field in zip(node.states, self.weights, strict=True):
            field.setAccessibleName(state)
            form.addRow(label(state), field)
        help = (
            "How likely is what you saw, if the node were in each state? Only the ratios matter; 0 rules a state out."
        )
        self.fill(label(help, "muted", wrap=True), scrolling(boxed(form)))
        self.resize(400, min(520, 150 + 38 * len(weights)))
        self.weights[0].selectAll()
        self.weights[0].setFocus()

    def commit(self) -> None:
        weights = tuple(_number(field.text()) for field in self.weights)
        if not all(0 <= weight < math.inf for weight in weights) or not any(weights):
            raise InputError("Give each state a likelihood of 0 or more, and at least one state more than 0.")
        name = self._node.name
        finding = Likelihood.unless_equal(weights)
        self._editing.change_scenario(f"Weigh “{name}”", lambda scenario: scenario.with_finding(name, finding))


class NumberDialog(Dialog):
    def __init__(self, parent: QWidget, editing: Editing, node: Node) -> None:
        super().__init__(parent, f"Observe {node.label}", "Observe")
        self._editing, self._node = editing, node
        self.value = QLineEdit()
        self.fill(Field("Measured value", self.value), label("The range that holds it is observed.", "muted"))
        self.setMinimumWidth(340)

    def commit(self) -> None:
        node, value = self._node, _number(self.value.text())
        ranges = zip(node.states, node.intervals or (), strict=True)
        state = next((state for state, (low, high) in ranges if low <= value < high), None)
        if state is None:
            raise InputError(f"No state holds {value:g}. The states are {quoted(node.states, 12)}.")
        self._editing.change_scenario(
            f"Observe “{node.name}”", lambda scenario: scenario.with_finding(node.name, InState(state))
        )


class ScenarioDialog(Dialog):
    def __init__(self, parent: QWidget, editing: Editing) -> None:
        super().__init__(parent, "Save the evidence as a scenario", "Save")
        self._editing, document = editing, editing.document
        self.name = QLineEdit(unused_name("Scenario", document.scenarios))
        self.name.selectAll()
        help = f"It holds {document.scenario.summary()}. A scenario of the same name is replaced."
        self.fill(Field("Name", self.name), label(help, "muted", wrap=True))
        self.setMinimumWidth(380)

    def commit(self) -> None:
        if not (name := self.name.text().strip()):
            raise InputError("The scenario needs a name.")
        self._editing.apply("Save a scenario", lambda document: document.with_saved_scenario(name, document.scenario))
