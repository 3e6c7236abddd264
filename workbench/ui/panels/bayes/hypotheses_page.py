"""A table of hypotheses, and a button for each thing that can be observed."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QGridLayout, QSizePolicy

from workbench.analyses.bayes.hypotheses import ADD_THEM, UPDATE
from workbench.analyses.bayes.hypothesis_table import (
    FIXED_HEADINGS,
    SCALE_THEM,
    Hypotheses,
    cells_of,
    holds_hypotheses,
    starter_cells,
)
from workbench.analyses.tables.typed_cells import Cells
from workbench.models.tables.dataset import Dataset
from workbench.ui.panels.bayes.outcome_page import OutcomePage
from workbench.ui.widgets.controls import boxed, button, column, empty_layout, literal, row
from workbench.ui.widgets.editable_table import EditableTable
from workbench.ui.workspace import Workspace

_BUTTONS_ABREAST = 3


class HypothesesPage(OutcomePage):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Hypotheses", UPDATE)
        self.table = EditableTable("Hypotheses", "hypothesis", "outcome", fixed=len(FIXED_HEADINGS))
        self.table.edited.connect(self._on_table_edited)
        self._scale = button(
            "Scale to 1", self._scale_to_one, tip="Makes the priors, and each row's chances, sum to 1."
        )
        self.form.add_field("hypotheses", self.table)
        self.form.insert_below("hypotheses", self._scale)
        self._take = button("", self._take_hypotheses, "link", "Replaces the hypotheses with those of this table.")
        self._take.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.form.insert_below("hypotheses", self._take)
        self._start = button(
            "Start from this column's outcomes", self._start_over, tip="Replaces the hypotheses with a set to edit."
        )
        self.form.insert_below("column", self._start)
        self._outcomes: Sequence[str] = ()
        self._outcome_buttons = QGridLayout()
        self._take_back = button("Take back the last", lambda: self._observe("Take back", self._observed[:-1]), "link")
        self._clear = button("Clear", lambda: self._observe("Clear observations", ()), "link")
        self._clicking = boxed(column(self._outcome_buttons, row(self._take_back, self._clear, None), spacing=4))
        self.form.insert_below("observed", self._clicking)
        self.refreshed.connect(self._show_controls)

    @property
    def _observed(self) -> tuple[str, ...]:
        return tuple(self.options()["observed"])

    def _observe(self, step: str, observed: Sequence[str]) -> None:
        self.change(step, {"observed": observed})

    def _add(self, outcome: str) -> None:
        self._observe(f"Observe “{outcome}”", (*self._observed, outcome))

    def _on_table_edited(self, step: str, headings: tuple[str, ...], rows: Cells) -> None:
        """Observations follow an outcome that is renamed."""
        before = self.table.headings
        renamed = dict(zip(before, headings, strict=True)) if step.startswith("Rename") else {}
        observed, outcome = tuple(renamed.get(name, name) for name in self._observed), self.options()["outcome"]
        self.change(
            step, {"hypotheses": (headings, *rows), "observed": observed, "outcome": renamed.get(outcome, outcome)}
        )

    def _scale_to_one(self) -> None:
        model = Hypotheses.typed(self.options()["hypotheses"]).scaled()
        rows = (
            (name, *(f"{value:.7g}" for value in (prior, *chances)))
            for name, prior, chances in zip(model.names, model.priors, model.chances, strict=True)
        )
        self.change("Scale to 1", {"hypotheses": (self.table.headings, *rows)})

    def _table_of_hypotheses(self) -> Dataset | None:
        return next(filter(holds_hypotheses, reversed(self.workspace.state.of_kind(Dataset).values())), None)

    def _take_hypotheses(self) -> None:
        if table := self._table_of_hypotheses():
            cells = cells_of(table)
            observed = self._observed if set(self._observed) <= set(cells[0]) else ()
            self.change("Take hypotheses", {"hypotheses": cells, "observed": observed})

    def _start_over(self) -> None:
        _, outcomes = self.items()["table"].column(self.options()["column"]).categories()
        self.change("Start from a column", {"hypotheses": starter_cells(outcomes), "observed": ()})
        self.form.fields["column"].control.setFocus()

    def _show_controls(self) -> None:
        options = self.options()
        headings, *rows = options["hypotheses"]
        self.table.show_cells(headings, rows)
        self.offer_outcomes(outcomes := headings[len(FIXED_HEADINGS) :], usual=-1)
        self._scale.setVisible(self.form.fields["hypotheses"].problem.text().endswith(SCALE_THEM))
        self._start.setVisible(self.form.fields["column"].problem.text().endswith(ADD_THEM))
        table = self._table_of_hypotheses()
        self._take.setText(literal(f"Take them from “{table.name}”") if table else "")
        self._take.setVisible(table is not None)
        self._clicking.setVisible(options["source"] == "typed")
        for link in (self._take_back, self._clear):
            link.setEnabled(bool(self._observed))
        if outcomes != self._outcomes:
            self._outcomes = outcomes
            empty_layout(self._outcome_buttons)
            for place, name in enumerate(outcomes):
                made = button(f"+ {name}", partial(self._add, name), "primary", f"Observes “{name}” once more.")
                made.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
                self._outcome_buttons.addWidget(made, *divmod(place, _BUTTONS_ABREAST))
