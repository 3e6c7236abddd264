"""The Classify panel: compare classifiers, then apply a saved one."""

from workbench.analyses.classify.associations import ASSOCIATIONS
from workbench.analyses.classify.predict import PREDICT
from workbench.projects.pages import ASSOCIATED_COLUMNS
from workbench.projects.questions import Question
from workbench.ui.panels.classify.class_choice import ClassChoice
from workbench.ui.panels.classify.compare_page import ComparePage
from workbench.ui.widgets.analysis_page import AnalysisPage
from workbench.ui.widgets.analysis_panel import AnalysisPanel
from workbench.ui.widgets.controls import button
from workbench.ui.widgets.learning_page import LearningPage
from workbench.ui.widgets.panel import empty_state
from workbench.ui.workspace import Workspace


class ClassifyPanel(AnalysisPanel):
    def __init__(self, workspace: Workspace) -> None:
        opener = button("Open a table…", lambda: workspace.open_requested.emit("data"))
        purpose = "Choose a table and a target, and press Run for a leaderboard of classifiers. Cells may be missing."
        self.compare = ComparePage(workspace, empty_state(workspace, "Predict a column", purpose, "classify", opener))
        purpose = "A classifier that you train under Compare can classify any table with its columns."
        self._keep = button("Use the one just trained", self.compare.keep, "primary", "Keeps it in the project.")
        self._train = button("Train one", lambda: self.tabs.setCurrentIndex(0))
        empty = empty_state(workspace, "Apply a classifier", purpose, "classify", self._keep, self._train)
        self.apply = LearningPage(
            workspace,
            "classify/apply",
            "Apply classifier",
            PREDICT,
            live=True,
            placeholder=empty,
        )
        self.apply.view.put_tables_first()
        self.positive = ClassChoice(self.apply, self._classes)
        tip = "Adds each row's class, and its probability of each, to the table."
        self.add_button = self.apply.offer_columns("Add predictions to the table", tip, lambda made: made.table)
        self.apply.form.fold.setChecked(True)
        self.apply.refreshed.connect(self._on_applied)
        purpose = "Choose a table and a target, and press Run to rank the columns that go with it."
        empty = empty_state(workspace, "Find what drives a category", purpose, "classify")
        drivers = AnalysisPage(workspace, ASSOCIATED_COLUMNS.key, "Rank the columns", ASSOCIATIONS, placeholder=empty)
        for name in ("ignore", "include"):
            drivers.form.keep_apart(name, ("target",))
        pages: dict[str, AnalysisPage] = {"Compare": self.compare, "Apply": self.apply, "What drives it": drivers}
        super().__init__(workspace, "classify", "Classify", pages)

    def refresh(self) -> None:
        """A classifier that the navigator or a button asks for is handed over to the Apply page."""
        if asked := self.asked_item:
            self.workspace.project.amend(
                self.workspace.state.handed_over(self.id_of(self.apply), {"classifier": asked})
            )
        else:
            super().refresh()

    def answer(self, question: Question) -> None:
        self.compare.sections.setCurrentIndex(0)
        super().answer(question)

    def _classes(self) -> tuple[str, ...]:
        classifier = self.apply.items()["classifier"]
        return classifier.classes if classifier else ()

    def _on_applied(self) -> None:
        self._keep.setVisible(self.compare.result is not None)
        self._train.setVisible(self.compare.result is None)
