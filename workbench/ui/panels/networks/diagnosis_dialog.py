"""Marks the selected nodes as faults, with their faulty states, or as tests, with their cost."""

from collections.abc import Sequence

from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from workbench.analyses.explain.diagnose import read_cost
from workbench.errors import InputError
from workbench.models.networks.diagnosis_edits import usual_fault, with_parts
from workbench.models.networks.diagnostic_parts import DiagnosticPart, Fault, Observable
from workbench.models.networks.node import Node
from workbench.ui.panels.networks.editing import Editing
from workbench.ui.widgets.controls import Choice, boxed, column, literal, scrolling
from workbench.ui.widgets.dialog import Dialog
from workbench.ui.widgets.option_form import Field
from workbench.wording import counted

_PARTS = {"fault": "A fault: something that may be wrong", "test": "A test: something to observe", "": "Neither"}


class DiagnosisDialog(Dialog):
    """Several nodes made faults at once each get their usual faulty states."""

    def __init__(self, parent: QWidget, editing: Editing, names: Sequence[str]) -> None:
        self._nodes = [editing.document.network[name] for name in names]
        node = self._nodes[-1]
        subject = node.label if len(names) == 1 else counted(len(names), "node")
        super().__init__(parent, f"{subject} in a diagnosis", "Apply")
        self._editing = editing
        test = node.diagnostic if isinstance(node.diagnostic, Observable) else None
        self.part = Choice("Part", _PARTS)
        self.part.choose("test" if test or not node.states_if_any else "fault")
        self.cost = QLineEdit(f"{(test or Observable()).cost:.15g}")
        self.states = [QCheckBox(literal(state)) for state in (node.states_if_any if len(names) == 1 else ())]
        for state in usual_fault(node).states if self.states else ():
            self.states[state].setChecked(True)
        self._cost_field = Field("Cost", self.cost, "In any one unit: money, minutes or risk.")
        self._states_field = Field("Faulty states", scrolling(boxed(column(*self.states, None))))
        self.fill(Field("Part", self.part), self._states_field, self._cost_field, None)
        self.part.currentIndexChanged.connect(self._show_fields)
        self._show_fields()
        self.setMinimumWidth(380)

    def commit(self) -> None:
        parts = [(node.name, self._part_of(node)) for node in self._nodes]
        self._editing.change_network("Mark faults and tests", lambda network: with_parts(network, parts))

    def _show_fields(self) -> None:
        self._cost_field.setVisible(self.part.key == "test")
        self._states_field.setVisible(self.part.key == "fault" and bool(self.states))

    def _part_of(self, node: Node) -> DiagnosticPart | None:
        if self.part.key != "fault":
            return read_cost(self.cost.text()) if self.part.key else None
        if not self.states:
            return usual_fault(node)
        if not (ticked := tuple(state for state, box in enumerate(self.states) if box.isChecked())):
            raise InputError("Tick at least one faulty state.")
        return Fault(ticked)
