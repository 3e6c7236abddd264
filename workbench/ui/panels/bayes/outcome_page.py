"""What both pages share: room for a table, an optional table of data, and a choice of the outcome to look at."""

from collections.abc import Sequence

from workbench.analyses.analysis import AnyAnalysis
from workbench.ui.widgets.analysis_page import AnalysisPage
from workbench.ui.widgets.controls import Choice
from workbench.ui.widgets.editable_table import WIDE_SIDEBAR
from workbench.ui.workspace import Workspace


class OutcomePage(AnalysisPage):
    def __init__(self, workspace: Workspace, title: str, analysis: AnyAnalysis) -> None:
        super().__init__(workspace, analysis.name, title, analysis, live=True)
        self.sidebar.setFixedWidth(WIDE_SIDEBAR)
        self.outcome = Choice("Outcome")
        self.outcome.activated.connect(lambda: self.edit(outcome=self.outcome.key))
        self.form.add_field("outcome", self.outcome)

    def offer_outcomes(self, outcomes: Sequence[str], usual: int) -> None:
        self.outcome.set_choices({name: name for name in outcomes})
        self.form.fields["outcome"].setVisible(bool(outcomes))
        if outcomes:
            self.outcome.choose(chosen if (chosen := self.options()["outcome"]) in outcomes else outcomes[usual])
