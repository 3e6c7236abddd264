"""The Fit dialog: which table, how it lines up with the network, and the options."""

from collections.abc import Mapping
from typing import Any

from PySide6.QtWidgets import QWidget

from workbench.analyses.networks.fit import FitSettings
from workbench.analyses.sequences.timeline import OrderSettings
from workbench.errors import InputError
from workbench.models.decisions.nodes import chance_part
from workbench.models.tables.dataset import Dataset
from workbench.models.temporal.nodes import is_temporal
from workbench.projects.fits import fit_key
from workbench.projects.splits import for_learning, part_of
from workbench.ui.panels.networks.column_nodes import name_when_drawn_from
from workbench.ui.panels.networks.editing import Editing
from workbench.ui.panels.networks.fitting import start_fit
from workbench.ui.widgets.column_matcher import ColumnMatcher
from workbench.ui.widgets.controls import Choice, boxed, column, label, row, scrolling
from workbench.ui.widgets.dialog import Dialog
from workbench.ui.widgets.option_form import Field, OptionForm
from workbench.ui.widgets.set_aside import ask_about_test_table

_ASSUMPTION = (
    "Gaps are assumed to be missing at random. If a gap itself tells you something, tick its column under "
    "“Missing is a state in”."
)


class FitDialog(Dialog):
    def __init__(self, parent: QWidget, editing: Editing) -> None:
        super().__init__(parent, f"Fit {editing.document.name} to data", "Fit")
        self._editing, self._network, workspace = editing, chance_part(editing.document.network), editing.workspace
        self._tables = workspace.state.of_kind(Dataset)
        saved = workspace.state.page(fit_key(editing.key))

        self.form = OptionForm(FitSettings)
        self.matcher = ColumnMatcher(workspace.jobs, self._network, for_a_fit=True)
        self.table = Choice("Data", {key: table.name for key, table in self._tables.items()})
        self.table.choose(saved.items["table"] if saved.items.get("table") in self._tables else self._best_table())
        self.table.activated.connect(
            lambda: self._take_table(
                {**self.form.values(), "weight": None, "time": None, "sequence": None, "missing_as_state": ()}
            )
        )
        options = scrolling(
            boxed(column(Field("Data", self.table), self.form, None, margins=(0, 0, 14, 0), spacing=12))
        )
        options.setFixedWidth(264)
        self.fill(row(options, column(self.matcher, label(_ASSUMPTION, "caption", wrap=True)), spacing=6))
        self.resize(880, 560)
        self.matcher.ready.connect(self.confirm.setEnabled)
        self.matcher.ready.connect(self.notice.clear)
        self.matcher.failed.connect(self.show_problem)
        self.finished.connect(self.matcher.stop)
        self.form.edited.connect(self._hide_what_cannot_apply)
        self._take_table(saved.options)

    def commit(self) -> None:
        self._editing.document.finished_network()
        unordered = {} if is_temporal(self._network) else OrderSettings().model_dump()
        settings = self.form.settings(**self.matcher.choices(), **unordered)
        start_fit(self._editing, self.table.key, settings.model_dump(mode="json"))

    def accept(self) -> None:
        if part_of(self._tables[self.table.key]) == "test":
            ask_about_test_table(self.notice, self._tables, self.table.key, self._switch_to, super().accept)
        else:
            super().accept()

    def _switch_to(self, key: str) -> None:
        self.table.choose(key)
        self.notice.clear()
        self._take_table({**self.form.values(), **self.matcher.choices()})

    def show_problem(self, error: InputError) -> None:
        self.notice.say("" if self.form.blame(error) else str(error))

    def _best_table(self) -> str:
        nodes = set(self._network.names)
        on_view = self._editing.workspace.state.view.get("data")

        def merit(key: str) -> tuple[int, bool, bool]:
            """Among tables that match equally well, the one that the network was drawn from comes first."""
            table = self._tables[key]
            return len(nodes & set(table.names)), self._network.name == name_when_drawn_from(table), key == on_view

        best = max(reversed(self._tables), key=merit)
        return for_learning(self._tables, best)

    def _take_table(self, options: Mapping[str, Any]) -> None:
        table = self._tables[self.table.key]
        self.form.offer_columns({"table": table})
        self.form.set_values(options)
        self._hide_what_cannot_apply()
        self.matcher.take(table, options)

    def _hide_what_cannot_apply(self) -> None:
        network = self._network
        if not any(network[name].intervals for arc in network.arcs for name in arc):
            self.form.fields["recut"].hide()
        for name in ("weight",) if is_temporal(network) else OrderSettings.model_fields:
            self.form.fields[name].hide()
