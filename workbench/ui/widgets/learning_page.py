"""A page that learns from a table or holds networks against one, and takes what it finds into the project."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from PySide6.QtWidgets import QPushButton, QVBoxLayout

from workbench.analyses.inputs import Source
from workbench.analyses.tables.preparation.replay import with_results
from workbench.models.networks.document import NetworkDocument
from workbench.models.networks.layout import placed
from workbench.models.networks.network import Network
from workbench.models.result import Made
from workbench.models.tables.column import Column
from workbench.ui.widgets.analysis_page import AnalysisPage
from workbench.ui.widgets.controls import boxed, button, column


class LearningPage(AnalysisPage[Made]):
    """Optional networks are offered one at a time, for as long as the project has another."""

    def next_step(self, text: str, run: Callable[[], object], is_ready: Callable[[], object], tip: str) -> QPushButton:
        """Adds a button above Run, where long options cannot push it out of view. It shows while it can be used."""
        made, sidebar = button(text, run, tip=tip), self.sidebar.layout()
        assert isinstance(sidebar, QVBoxLayout)
        holder = boxed(column(made, margins=(16, 6, 16, 14 if self._live else 0)))
        sidebar.insertWidget(sidebar.count() - 1, holder)
        self.refreshed.connect(lambda: holder.setVisible(bool(is_ready())))
        return made

    def offer_network(self, learned: Callable[[Made], Network | None]) -> QPushButton:
        """`learned` takes it from the outputs."""

        def network() -> Network | None:
            return None if self.outputs is None else learned(self.outputs)

        def add() -> None:
            if found := network():
                self.workspace.add_item("Add network", placed(NetworkDocument(found)))

        tip = "Adds it to the project with its probabilities, to enter evidence, edit it or apply it to data."
        return self.next_step("Open as network", add, network, tip)

    def offer_columns(self, text: str, tip: str, columns: Callable[[Made], Sequence[Column]]) -> QPushButton:
        """`columns` takes them from the outputs. They line up with the rows of the input `table`."""

        def is_ready() -> bool:
            table, result = self.items()["table"], self.result
            return bool(result and table and result.inputs["table"] == table.revision) and not self.is_running

        def add() -> None:
            assert self.result is not None
            workspace, key = self.workspace, self.pickers["table"].key
            table = with_results(self.items()["table"], columns(self.result.outputs))
            # The new columns are no input to the analysis, so its result stays current.
            result = replace(self.result, inputs={**self.result.inputs, "table": table.revision})
            workspace.project.apply(text, workspace.state.with_item(key, table).with_result(self.key, result))
            workspace.show_item(key)

        return self.next_step(text, add, is_ready, tip)

    def _needs(self, source: Source) -> bool:
        if not (source.optional and source.kind is Network) or self.item_id(source.name):
            return super()._needs(source)
        slots = [other for other in self.sources.values() if other.kind is Network]
        free = [other for other in slots if not self.item_id(other.name)]
        return source is free[0] and len(slots) - len(free) < len(self.workspace.state.of_kind(NetworkDocument))
