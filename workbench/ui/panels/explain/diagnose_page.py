"""The faults beside the tests. A click on a test's result enters it."""

from collections.abc import Collection
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QMenu, QWidget

from workbench.analyses.explain.diagnose import DIAGNOSE, DiagnoseSettings
from workbench.formats.tables import TABLES
from workbench.models.networks.diagnosis_edits import usual_fault, with_parts
from workbench.models.networks.diagnostic_parts import Fault
from workbench.models.networks.document import NetworkDocument
from workbench.models.networks.findings import InState
from workbench.models.networks.network import Network
from workbench.models.result import Result
from workbench.ui.panels.explain.page import ExplainPage
from workbench.ui.panels.explain.ranked_list import Ranked, RankedList
from workbench.ui.widgets.controls import boxed, column, label, literal, row
from workbench.ui.widgets.file_dialogs import export_model
from workbench.ui.widgets.node_list import NodeList, full_name
from workbench.ui.workspace import Workspace
from workbench.wording import number, percent

_TWO_ABREAST_WIDTH = 640
_TYPE_A_VALUE = "Type its value…"


class DiagnosePage(ExplainPage):
    """The ticked faults are marked in the network itself, as they are from the canvas."""

    def __init__(self, workspace: Workspace, placeholder: QWidget) -> None:
        super().__init__(workspace, DIAGNOSE, placeholder)
        self.marked = NodeList(DiagnoseSettings.options()["faults"], self._mark_faults)
        self.form.add_field("faults", self.marked.widget)
        self.faults = RankedList("Faults, likeliest first")
        self.tests = RankedList("Tests, best for their cost first")
        self.tests.answered.connect(self._enter)
        faults = column(label("Faults: now, and before the findings", "strong", wrap=True), self.faults)
        tests = column(label("Tests: click a result to enter it", "strong", wrap=True), self.tests)
        both = self._both = row(spacing=16)
        both.addLayout(faults, 1)
        both.addLayout(tests, 1)
        self._lists = boxed(both)
        self.view.extras.addWidget(self._lists)
        self._whole: Result | None = None
        self._sentence = Result("")

    def resizeEvent(self, event: QResizeEvent) -> None:
        ways = QBoxLayout.Direction
        self._both.setDirection(ways.LeftToRight if self.width() >= _TWO_ABREAST_WIDTH else ways.TopToBottom)

    def shown_part(self, result: Result) -> Result:
        """The lists stand for the plots and tables, and the evidence is in the sidebar."""
        if result is not self._whole:
            self._whole = result
            self._sentence = replace(result, detail="", figures=(), tables=())
        return self._sentence

    def fill_export_menu(self, menu: QMenu) -> None:
        for table in self.result.tables if self.result else ():
            export = partial(export_model, self, self.workspace, TABLES, table.as_dataset(), table.title)
            menu.addAction(f"Table: {literal(table.title)}…", export)

    def refresh(self) -> None:
        super().refresh()
        shown = self._shown()
        result = self.result
        self._lists.setVisible(result is not None)
        if shown is not None and result is not None and self.is_current():
            network = shown[1].network
            self.faults.show_rows([_fault_row(network, fault) for fault in result.values["faults"]])
            self.tests.show_rows(_test_rows(network, result.values["tests"], result.values["entropy"]))

    def _show_choices(self, key: str, document: NetworkDocument) -> None:
        super()._show_choices(key, document)
        nodes = [node for node in document.network.nodes if node.states_if_any]
        self.marked.show(nodes, [node.name for node in nodes if node.faulty_states])

    def _mark_faults(self, names: Collection[str]) -> None:
        if (shown := self._shown()) is None:
            return
        key, document = shown
        changes = [
            (node.name, usual_fault(node) if node.name in names else None)
            for node in document.network.nodes
            if (node.name in names) != isinstance(node.diagnostic, Fault)
        ]
        marked = document.with_network(with_parts(document.network, changes))
        self.workspace.project.apply("Mark faults", self.workspace.state.with_item(key, marked))

    def _enter(self, name: str, answer: str) -> None:
        shown = self._shown()
        if shown is None or name not in shown[1].network.index:
            return
        node = shown[1].network[name]
        if node.is_number:
            self.foldable.set_folded(False)
            self.evidence.field.setText(f"{full_name(node)} = ")
            self.evidence.field.setFocus()
        elif answer in node.states:
            self._observe(name, InState(answer))


def _fault_row(network: Network, fault: dict[str, Any]) -> Ranked:
    name = f"{network[fault['node']].label} = {fault['state']}"
    now, before = percent(fault["probability"]), percent(fault["prior"])
    figure = now if now == before else f"{now}, was {before}"
    return Ranked(fault["node"], name, figure, fault["probability"], fault["prior"])


def _test_rows(network: Network, tests: list[dict[str, Any]], doubt: float) -> list[Ranked]:
    most = max((test["information"] for test in tests), default=0) or 1
    has_costs = any(test["cost"] != 1 for test in tests)
    return [
        Ranked(
            test["node"],
            network[test["node"]].label,
            f"tells {percent(test['information'] / (doubt or 1))}" + f", costs {number(test['cost'])}" * has_costs,
            test["information"] / most,
            answers=tuple(state for state, chance in test["results"].items() if chance) or (_TYPE_A_VALUE,),
        )
        for test in tests
    ]
