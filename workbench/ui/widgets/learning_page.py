"""A page that learns from a table or holds networks against one, and takes what it finds into the project."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtWidgets import QPushButton, QVBoxLayout

from workbench.analyses.tables.preparation.replay import with_results
from workbench.models.networks.document import NetworkDocument
from workbench.models.networks.layout import placed
from workbench.ui.widgets.analysis_page import AnalysisPage, Source
from workbench.ui.widgets.controls import boxed, button, column


class LearningPage(AnalysisPage):
    """Optional networks are offered one at a time, for as long as the project has another."""

    def next_step(self, text: str, run: Callable[[], object], is_ready: Callable[[], object], tip: str) -> QPushButton:
        """Adds a button above Run, where long options cannot push it out of view. It shows while it can be used."""
        made, sidebar = button(text, run, tip=tip), self.sidebar.layout()
        assert isinstance(sidebar, QVBoxLayout)
        holder = boxed(column(made, margins=(16, 6, 16, 14 if self._live else 0)))
        sidebar.insertWidget(sidebar.count() - 1, holder)
        self.refreshed.connect(lambda: holder.setVisible(bool(is_ready())))
        return made

    def has_output(self, key: str) -> bool:
        return self.result is not None and key in self.result.outputs

    def offer_network(self, is_ready: Callable[[], bool] = lambda: True) -> QPushButton:
        """For the output `network`."""

        def add() -> None:
            assert self.result is not None
            self.workspace.add_item("Add network", placed(NetworkDocument(self.result.outputs["network"])))

        tip = "Adds it to the project with its probabilities, to enter evidence, edit it or apply it to data."
        return self.next_step("Open as network", add, lambda: self.has_output("network") and is_ready(), tip)

    def offer_columns(self, text: str, tip: str) -> QPushButton:
        """For the output `columns`, which line up with the rows of the input `table`."""

        def is_ready() -> bool:
            table, result = self.items()["table"], self.result
            return bool(result and table and result.inputs["table"] == table.revision) and not self.is_running

        def add() -> None:
            assert self.result is not None
            workspace, key = self.workspace, self.pickers["table"].key
            table = with_results(self.items()["table"], self.result.outputs["columns"])
            # The new columns are no input to the analysis, so its result stays current.
            result = replace(self.result, inputs={**self.result.inputs, "table": table.revision})
            workspace.project.apply(text, workspace.state.with_item(key, table).with_result(self.key, result))
            workspace.show_item(key)

        return self.next_step(text, add, is_ready, tip)

    def _needs(self, source: Source) -> bool:
        if not (source.optional and source.kind is NetworkDocument) or self.item_id(source):
            return super()._needs(source)
        slots = [other for other in self.sources if other.kind is NetworkDocument]
        free = [other for other in slots if not self.item_id(other)]
        return source is free[0] and len(slots) - len(free) < len(self.workspace.state.of_kind(NetworkDocument))
