"""The leaderboard, with the picked classifier's curves and insides on tabs of their own."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtWidgets import QWidget

from workbench.analyses.classify.compare import CLASSIFY, Compared
from workbench.models.networks.document import Drawing, NetworkDocument
from workbench.models.networks.layout import placed
from workbench.models.result import Result
from workbench.projects.pages import COMPARE_CLASSIFIERS
from workbench.ui.panels.classify.class_choice import ClassChoice
from workbench.ui.widgets.controls import row, tab_bar
from workbench.ui.widgets.learning_page import LearningPage
from workbench.ui.workspace import Workspace

_SECTIONS = {
    "Leaderboard": ("Error of", "Leaderboard"),
    "Errors": ("ROC", "Calibration", "Confusion"),
    "Learning curve": ("Learning",),
    "Words": ("Most telling",),
    "Weights": ("Logistic",),
}
"""How the titles of each tab's plots and tables begin."""
_MOST_CLASSES_LISTED = 200


def _section(result: Result, starts: tuple[str, ...]) -> Result:
    figures = tuple(figure for figure in result.figures if figure.title.startswith(starts))
    tables = tuple(table for table in result.tables if table.title.startswith(starts))
    return replace(result, figures=figures, tables=tables)


class ComparePage(LearningPage[Compared]):
    def __init__(self, workspace: Workspace, placeholder: QWidget) -> None:
        super().__init__(workspace, COMPARE_CLASSIFIERS.key, "Train classifiers", CLASSIFY, placeholder=placeholder)
        self._divided: tuple[Result | None, list[Result]] = None, []
        self.sections = tab_bar("Parts of the result", _SECTIONS)
        self.sections.currentChanged.connect(lambda: self.refresh())
        self.view.extras.addLayout(row(self.sections, None))
        for name in list(self.sources)[1:]:
            self.form.insert_below("target", self._picker_fields[name])
        for name in ("text", "ignore", "include"):
            self.form.keep_apart(name, ("target",))
        self.positive = ClassChoice(self, self._classes)
        tip = "Keeps the classifier in the project, to use on any table."
        self.keep_button = self.next_step("Save and apply…", self.keep, lambda: self.outputs, tip)
        self.open_button = self.offer_network(lambda made: made.network)
        tip = "Opens a copy of your network, with probabilities that give the same predictions as the logistic model."
        self.tables_button = self.next_step(
            "Open your network, retrained", self._open_drawn, lambda: self.outputs and self.outputs.drawn, tip
        )
        self.refreshed.connect(self._show_sections)

    def shown_part(self, result: Result) -> Result:
        if result is not self._divided[0]:
            self._divided = result, [_section(result, starts) for starts in _SECTIONS.values()]
        return self._divided[1][self.sections.currentIndex()]

    def _classes(self) -> Sequence[str]:
        table, target = self.items()["table"], self.options()["target"]
        if table is None or target not in table.names:
            return ()
        if states := table.column(target).states:
            return states[:_MOST_CLASSES_LISTED]
        # Numbers as classes are known only once they have been read.
        classifier = self.result and self.result.outputs.classifier
        return classifier.classes if classifier and classifier.target == target else ()

    def _show_sections(self) -> None:
        if self.result is None:
            self._divided = None, []
        self.sections.setVisible(self.result is not None)
        for index, part in enumerate(self._divided[1]):
            if self.sections.isTabVisible(index) != bool(part.figures or part.tables):
                self.sections.setTabVisible(index, bool(part.figures or part.tables))

    def keep(self) -> None:
        assert self.result is not None
        classifier = self.result.outputs.classifier
        saved = [key for key, item in self.workspace.state.items.items() if item.revision == classifier.revision]
        self.workspace.show_item(saved[0]) if saved else self.workspace.add_item("Save classifier", classifier)

    def _open_drawn(self) -> None:
        assert self.result is not None
        items = self.items()
        for name, network in self.result.outputs.drawn.items():
            drawn = items[name] or NetworkDocument(network)
            document = NetworkDocument(drawn.network, Drawing(drawn.drawing.positions)).with_network(network)
            self.workspace.add_item("Add network", placed(document))
