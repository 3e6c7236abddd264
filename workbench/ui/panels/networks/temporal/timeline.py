"""The timeline: a row for each repeating node and a column for each step, with its finding or its likeliest state."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QModelIndex, QSignalBlocker, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QMenu, QSpinBox, QWidget

from workbench.models.networks.document import NetworkDocument
from workbench.models.networks.findings import OverTime
from workbench.models.networks.node import Node
from workbench.models.networks.scenario import Scenario
from workbench.models.temporal.drawings import steps_covered
from workbench.models.temporal.nodes import is_temporal, repeats
from workbench.ui.panels.networks.editing import Editing
from workbench.ui.panels.networks.kind import Shown
from workbench.ui.panels.networks.repeating_kind import last_seen, series_of
from workbench.ui.panels.networks.temporal.commands import TimeCommands
from workbench.ui.panels.networks.temporal.subject_dialog import STEPS_AHEAD
from workbench.ui.widgets.controls import (
    Choice,
    ElidedLabel,
    as_tooltip,
    boxed,
    button,
    column,
    context_menu,
    label,
    literal,
    row,
)
from workbench.ui.widgets.flow import Flow
from workbench.ui.widgets.grid import LEFT, Grid, GridModel
from workbench.wording import percent

_MOST_STEPS = 2_000
_COLUMN_WIDTH = 118
_ROW_HEIGHT = 22
_MOST_STATES_IN_A_TIP = 20
_OPENING_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space)
_USES = {"all": "Use all findings", "filter": "Use findings so far"}


class _Model(GridModel):
    def __init__(self) -> None:
        super().__init__()
        self.nodes: list[Node] = []
        self.seen: list[dict[int, str]] = []
        self._shown = Shown()

    def show(self, document: NetworkDocument, shown: Shown) -> None:
        nodes = list(filter(repeats, document.network.nodes))
        steps = min(steps_covered(document), _MOST_STEPS)
        last = last_seen(document.scenario)
        if is_reshaped := (len(nodes), steps) != (self.row_count, len(self.headings)):
            self.beginResetModel()
        self.nodes = nodes
        self.row_count = len(nodes)
        self.headings = [f"{'Step' if last is None or step <= last else 'Forecast'} {step:,}" for step in range(steps)]
        findings = (document.scenario.findings.get(node.name) for node in nodes)
        self.seen = [dict(finding.seen) if isinstance(finding, OverTime) else {} for finding in findings]
        self._shown = shown
        if is_reshaped:
            self.endResetModel()
        self.headerDataChanged.emit(Qt.Orientation.Vertical, 0, len(nodes) - 1)
        self.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, steps - 1)

    def _beliefs(self, row: int, step: int) -> dict[str, float]:
        node = self.nodes[row]
        series = series_of(node.name, self._shown)
        if series is None or step >= len(series) or series.shape[1] != len(node.states):
            return {}
        return dict(zip(node.states, series[step].tolist(), strict=True))

    def text(self, row: int, column: int) -> str:
        if column in self.seen[row]:
            return f"= {self.seen[row][column]}"
        if not (beliefs := self._beliefs(row, column)):
            return "–"
        state = max(beliefs, key=beliefs.__getitem__)
        return f"{percent(beliefs[state])} {state}"

    def colour_role(self, row: int, column: int) -> str | None:
        return "evidence" if column in self.seen[row] else "muted"

    def tip(self, row: int, column: int) -> str:
        beliefs = list(self._beliefs(row, column).items())[:_MOST_STATES_IN_A_TIP]
        lines = (f"{state}: {belief:.6g}" for state, belief in beliefs)
        return "\n".join([f"{self.nodes[row].label} at step {column:,}", *lines, "Click to observe a state."])

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation == Qt.Orientation.Vertical and role == Qt.ItemDataRole.DisplayRole and section < len(self.nodes):
            return self.nodes[section].label
        return super().headerData(section, orientation, role)


class _Grid(Grid):
    def __init__(self, model: _Model, editing: Editing) -> None:
        super().__init__(model, "Timeline")
        self._steps = model
        self._editing = editing
        self.menu: QMenu | None = None
        self.horizontalHeader().setDefaultSectionSize(_COLUMN_WIDTH)
        names = self.verticalHeader()
        names.setMinimumSectionSize(_ROW_HEIGHT)
        names.setDefaultSectionSize(_ROW_HEIGHT)
        names.setDefaultAlignment(LEFT)
        names.setMaximumWidth(2 * _COLUMN_WIDTH)
        names.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        names.show()
        self.clicked.connect(self._offer_states)

    def delete_selection(self) -> None:
        self._observe_selection(0)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _OPENING_KEYS and self.currentIndex().isValid():
            self._offer_states(self.currentIndex())
        elif event.text().isdecimal():
            self._observe_selection(int(event.text()))
        else:
            super().keyPressEvent(event)

    def _offer_states(self, index: QModelIndex) -> None:
        seen = self._steps.seen[index.row()].get(index.column())
        self.menu = context_menu(self)
        for number, state in enumerate(("Not seen", *self._steps.nodes[index.row()].states)):
            choice = self.menu.addAction(literal(state), partial(self._observe_selection, number))
            choice.setCheckable(True)
            choice.setChecked(state == seen if number else seen is None)
        self.menu.popup(self.viewport().mapToGlobal(self.visualRect(index).bottomLeft()))

    def _observe_selection(self, number: int) -> None:
        """Each selected cell gets its node's state of that number, from 1. With 0, it is cleared."""
        rows, steps = self.block() if self.selectionModel().hasSelection() else (range(0), range(0))

        def change(scenario: Scenario) -> Scenario:
            for node, seen in ((self._steps.nodes[place], self._steps.seen[place]) for place in rows):
                if number <= len(node.states):
                    changed = {step: state for step, state in seen.items() if step not in steps}
                    changed |= dict.fromkeys(steps, node.states[number - 1]) if number else {}
                    finding = OverTime(tuple(sorted(changed.items()))) if changed else None
                    scenario = scenario.with_finding(node.name, finding)
            return scenario

        if change(self._editing.document.scenario) != self._editing.document.scenario:
            self._editing.change_scenario("Observe on the timeline" if number else "Clear findings", change)


class Timeline(QWidget):
    def __init__(self, editing: Editing, commands: TimeCommands) -> None:
        super().__init__()
        self._editing = editing
        self._commands = commands
        self.model = _Model()
        self.grid = _Grid(self.model, editing)
        self.steps = QSpinBox(minimum=1, maximum=_MOST_STEPS)
        self.steps.setKeyboardTracking(False)
        self.steps.setAccessibleName("Steps")
        self.steps.valueChanged.connect(self._set_steps)
        self.uses = Choice("Findings that each step uses", _USES)
        self.uses.setMinimumContentsLength(15)
        self.uses.setToolTip(as_tooltip("All: with hindsight (smoothing). So far: as known at that step (filtering)."))
        self.uses.activated.connect(self._set_filter)
        self.subject = button("From a subject…", commands.subject.trigger, tip="Takes findings from a table's rows.")
        self.unroll = button("Unroll", commands.unroll.trigger, tip="Makes a plain network with every step spelt out.")
        title = ElidedLabel("Timeline", "strong")
        heading = Flow(
            boxed(row(label("Steps"), self.steps)), self.uses, self.subject, self.unroll, spacing=6, title=title
        )
        column(heading, self.grid, spacing=6, on=self)
        editing.forecast_requested.connect(self._show_forecast)

    def show_beliefs(self, document: NetworkDocument, shown: Shown) -> None:
        if not is_temporal(document.network):
            return
        self.model.show(document, shown)
        self.grid.viewport().update()
        if self.steps.value() != steps_covered(document):
            with QSignalBlocker(self.steps):
                self.steps.setValue(steps_covered(document))
        self.uses.choose("filter" if document.filtered else "all")
        self.subject.setEnabled(self._commands.subject.isEnabled())

    def go_to(self, name: str) -> None:
        names = [node.name for node in self.model.nodes]
        step = max(0, self.grid.currentIndex().column())
        self.grid.setCurrentIndex(self.model.index(names.index(name) if name in names else 0, step))
        self.grid.setFocus()

    def _show_forecast(self) -> None:
        if (last := last_seen(self._editing.document.scenario)) is not None:
            ahead = self.model.index(0, min(last + STEPS_AHEAD, len(self.model.headings) - 1))
            self.grid.scrollTo(ahead)

    def _set_steps(self, steps: int) -> None:
        self._editing.apply("Change the number of steps", lambda document: replace(document, steps=steps), "steps")

    def _set_filter(self) -> None:
        if (filtered := self.uses.key == "filter") != self._editing.document.filtered:
            self._editing.apply(_USES[self.uses.key], lambda document: replace(document, filtered=filtered))
