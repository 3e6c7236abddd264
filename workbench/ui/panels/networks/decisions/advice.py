"""The pane beside a diagram: the best choice, and under it the policy, outcomes, information and flip points."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QWidget

from workbench.analyses.decisions.decide import DECIDE, DecideInputs, DecideSettings
from workbench.analyses.networks.evidence import evidence_options
from workbench.formats.tables import TABLES
from workbench.models.decisions.nodes import MEMORY_IN_WORDS, is_decision, is_diagram, memory_of, with_memory
from workbench.models.networks.document import NetworkDocument
from workbench.models.result import Result, Table
from workbench.ui.panels.networks.decisions.accounts import account
from workbench.ui.panels.networks.editing import Editing
from workbench.ui.widgets.controls import Choice, as_tooltip, boxed, column, label, literal, row, scrolling, tab_bar
from workbench.ui.widgets.file_dialogs import export_model
from workbench.ui.widgets.follower import Follower
from workbench.ui.widgets.notice import Notice
from workbench.ui.widgets.plot import Plot
from workbench.ui.widgets.result_buttons import ResultButtons

_TABS = {
    "Policy": ("Policy", "What to do in each case that matters."),
    "Outcomes": ("Outcomes", "How the total utility may turn out."),
    "Knowing": ("Worth knowing first", "The most that it would be worth to know a node before deciding."),
    "Flips": ("Flip points", "How far one number can move before the best choice changes."),
}


class AdvicePane(QWidget):
    """Only what the tab on view needs is worked out. Flip points are those of the selected node, or else of all."""

    def __init__(self, editing: Editing) -> None:
        super().__init__()
        self._editing = editing
        self._selected: str | None = None
        workspace = editing.workspace
        self._follower = Follower[Result](workspace.jobs, "network advice", "Weighing the options", self._show)
        self.headline = label(role="strong", wrap=True)
        self.headline.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.headline.setMinimumWidth(1)
        self.memory = Choice("Memory", {memory: f"{memory.capitalize()} memory" for memory in MEMORY_IN_WORDS})
        conventions = (f"{memory.capitalize()}: {words}." for memory, words in MEMORY_IN_WORDS.items())
        self.memory.setToolTip(as_tooltip("\n".join(conventions)))
        self.memory.setMinimumContentsLength(14)
        self.memory.activated.connect(self._change_memory)
        self.buttons = ResultButtons(workspace, lambda: self.result, self._fill_export, compact=True)
        self.notice = Notice()
        self.tabs = tab_bar("Advice", _TABS)
        for place, (_, tip) in enumerate(_TABS.values()):
            self.tabs.setTabToolTip(place, as_tooltip(tip))
        self.tabs.currentChanged.connect(lambda: self.follow(self._editing.document, self._selected))
        self.caption = label(role="muted", wrap=True)
        self.plot = Plot(workspace, 190)
        self.plot.setMaximumHeight(300)
        self._lines = column(spacing=0)
        self.lines: QWidget = QWidget()
        self._lines.addWidget(self.lines)
        body = scrolling(boxed(column(self.caption, self.plot, self._lines, None, margins=(0, 0, 4, 0), spacing=6)))
        heading = row(self.memory, None, self.buttons)
        column(self.headline, heading, self.notice, self.tabs, body, margins=(12, 10, 8, 4), spacing=6, on=self)
        self.setFixedWidth(340)

    @property
    def result(self) -> Result | None:
        return None if self._editing.document.drafts else self._follower.current

    def follow(self, document: NetworkDocument, selected: str | None) -> None:
        network = document.network
        self._selected = selected
        self.setVisible(is_diagram(network))
        if self.isHidden():
            if self._follower.request is not None:
                self._follower.clear()
            return
        self.memory.choose(memory_of(network))
        self.memory.setEnabled(any(map(is_decision, network.nodes)))
        has_numbers = selected in network.index and selected is not None and not is_decision(network[selected])
        flips: dict[str, Any] = {"flips": (selected,)} if has_numbers else {"all_flips": True}
        wanted = ({}, {"outcomes": True}, {"all_information": True}, flips)[self.tabs.currentIndex()]
        settings = DecideSettings.parse({**evidence_options(document.scenario), **wanted, "memory": memory_of(network)})
        if self._follower.ask((network.revision, settings), partial(DECIDE, DecideInputs(network), settings)):
            self.lines.setEnabled(False)
        self.buttons.refresh()

    def _show(self) -> None:
        result = self._follower.current
        error = self._follower.error if self._follower.is_current else None
        if result is None and self._follower.is_busy:
            return
        self.headline.setText(result.headline if result else str(error or "The advice was cancelled."))
        self.notice.warn(result.warnings if result else ())
        title, _ = _TABS[self.tabs.tabText(self.tabs.currentIndex())]
        table = next((table for table in result.tables if table.title == title), None) if result else None
        caption, lines = account(result, table) if result and table else ("", QWidget())
        self.caption.setText(caption)
        self._lines.replaceWidget(self.lines, lines)
        self.lines.hide()
        self.lines.deleteLater()
        self.lines = lines
        self.plot.setVisible(bool(result and result.figures))
        if result and result.figures:
            self.plot.show_figure(replace(result.figures[0], title=""))
        self.buttons.refresh()

    def _change_memory(self) -> None:
        memory = next(memory for memory in MEMORY_IN_WORDS if memory == self.memory.key)
        if memory != memory_of(self._editing.document.network):
            self._editing.change_network("Change the memory", partial(with_memory, memory=memory))

    def _fill_export(self, menu: QMenu) -> None:
        if (result := self.result) is not None:
            for figure in result.figures:
                menu.addAction(f"Plot: {literal(figure.title)}…", self.plot.export)
            for table in result.tables:
                menu.addAction(f"Table: {literal(table.title)}…", partial(self._export, table))

    def _export(self, table: Table) -> None:
        export_model(self, self._editing.workspace, TABLES, table.as_dataset(), table.title)
