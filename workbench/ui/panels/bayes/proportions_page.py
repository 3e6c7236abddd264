"""Counts and a prior, both typed as tables."""

from workbench.analyses.bayes.proportions import PROPORTIONS
from workbench.analyses.tables.typed_cells import Cells
from workbench.ui.panels.bayes.outcome_page import OutcomePage
from workbench.ui.widgets.editable_table import EditableTable
from workbench.ui.workspace import Workspace


class ProportionsPage(OutcomePage):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Proportions", PROPORTIONS)
        self.counts, self.prior = EditableTable("Counts", "group", "outcome"), EditableTable("Prior", locked=1)
        self.counts.edited.connect(lambda step, headings, rows: self.change(step, {"counts": (headings, *rows)}))
        self.prior.edited.connect(self._on_prior_edited)
        self.form.add_field("counts", self.counts)
        self.form.add_field("prior_counts", self.prior)
        self.refreshed.connect(self._show_tables)

    def _on_prior_edited(self, step: str, headings: object, rows: Cells) -> None:
        self.change(step, {"prior_counts": {**self.options()["prior_counts"], **{row[0]: row[1] for row in rows}}})

    def _show_tables(self) -> None:
        options = self.options()
        headings, *rows = options["counts"]
        self.counts.show_cells(headings, rows)
        counted = self.result.values if self.result and self.result.settings["source"] == "dataset" else {}
        outcomes = headings[1:] if options["source"] == "typed" else counted.get("outcomes", ())
        self.prior.show_cells(
            ("Outcome", "Cases"), [(name, options["prior_counts"].get(name, "1")) for name in outcomes]
        )
        self.offer_outcomes(
            outcomes, usual=outcomes.index(counted["outcome"]) if counted.get("outcome") in outcomes else 0
        )
