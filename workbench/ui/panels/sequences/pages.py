"""The pages that fit a model to a series, and the one that puts a hidden Markov model to work."""

from collections.abc import Mapping
from functools import partial
from typing import Any, ClassVar

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu, QWidget

from workbench.analyses.analysis import Analysis
from workbench.analyses.sequences.hmm_drift import NotRegimesError
from workbench.analyses.sequences.hmm_fit import HMM, HmmPreview, Regimes
from workbench.analyses.sequences.hmm_use import USE_HMM
from workbench.analyses.sequences.kalman import KALMAN, KalmanPreview
from workbench.analyses.sequences.markov import MARKOV, ChainPreview
from workbench.analyses.tables.time_columns import measured_names
from workbench.formats.sequences.hidden_markov import HIDDEN_MARKOV_MODELS
from workbench.models.result import Made
from workbench.models.sequences.hidden_markov import HiddenMarkovModel
from workbench.models.tables.dataset import Dataset
from workbench.ui.jobs import Job
from workbench.ui.panels.sequences.diagram import TransitionDiagram
from workbench.ui.panels.sequences.model_editor import ModelEditor
from workbench.ui.widgets.analysis_page import AnalysisPage
from workbench.ui.widgets.controls import button
from workbench.ui.widgets.file_dialogs import ask_files_to_open, export_model
from workbench.ui.widgets.moving_fit import MovingFit
from workbench.ui.widgets.panel import empty_state
from workbench.ui.widgets.suggesting_page import SuggestingPage
from workbench.ui.workspace import Workspace

NAME = "sequences"


class _FitPage(SuggestingPage[Made]):
    """If only one column of the `kinds` could be the series, it is chosen until the user says otherwise."""

    deciding: ClassVar[tuple[str, ...]] = ("columns",)
    heeded = ("time", "sequence")
    kinds: tuple[str, ...] = ("number", "category")

    def __init__(
        self, workspace: Workspace, title: str, analysis: Analysis[Any, Any, Made], texts: tuple[str, str]
    ) -> None:
        opener = button("Open a table…", lambda: workspace.open_requested.emit("data"), "primary")
        placeholder = empty_state(workspace, *texts, NAME, opener)
        super().__init__(workspace, analysis.name, title, analysis, monitored=True, placeholder=placeholder)

    def suggest(self, table: Dataset, options: Mapping[str, Any]) -> Mapping[str, Any]:
        found = [name for name in measured_names(table, self.kinds) if name not in map(options.get, self.heeded)]
        if len(found) != 1:
            return {}
        return {"column": found[0]} if "column" in self.deciding else {"columns": tuple(found)}


class HmmPage(_FitPage[Regimes]):
    kalman_requested = Signal()

    def __init__(self, workspace: Workspace) -> None:
        texts = "Find the regimes", "A hidden Markov model finds the states behind a series, and when it switched."
        super().__init__(workspace, "Fit hidden states", HMM, texts)
        MovingFit(self, HmmPreview)

    def show_problem(self, problem: Exception | None) -> None:
        if not isinstance(problem, NotRegimesError):
            super().show_problem(problem)
            return
        self.form.blame(None)
        answers = {"Use Kalman": self.kalman_requested.emit, "Find regimes anyway": self._allow_trend}
        self.view.notice.say(problem.finding, "warning", answers)
        self.result_side.setCurrentIndex(0)

    def _allow_trend(self) -> None:
        self.edit(allow_trend=True)
        self.run()

    def fill_export_menu(self, menu: QMenu) -> None:
        _offer_model(self, menu, self.outputs.model if self.outputs else None)
        super().fill_export_menu(menu)


class KalmanPage(_FitPage):
    kinds = ("number",)

    def __init__(self, workspace: Workspace) -> None:
        texts = "Forecast a series", "A Kalman model finds the trend and the season, fills gaps and looks ahead."
        super().__init__(workspace, "Fit a Kalman model", KALMAN, texts)
        MovingFit(self, KalmanPreview)


class ChainPage(_FitPage):
    deciding = ("column",)
    kinds = ("category",)

    def __init__(self, workspace: Workspace) -> None:
        texts = (
            "See what follows what",
            "A Markov chain gives the chance of each next state or event, and the long run.",
        )
        super().__init__(workspace, "Fit a Markov chain", MARKOV, texts)
        self.diagram = TransitionDiagram()
        self.view.extras.addWidget(self.diagram)
        MovingFit(self, ChainPreview)

    def refresh(self) -> None:
        super().refresh()
        self.diagram.setVisible(self.view.result is not None)
        self.diagram.show_result(self.view.result)

    def fill_export_menu(self, menu: QMenu) -> None:
        menu.addAction("Diagram…", lambda: self.diagram.export(self.workspace, "transitions"))
        super().fill_export_menu(menu)


class UsePage(AnalysisPage):
    """`begin` is the empty page's main button."""

    def __init__(self, workspace: Workspace, begin: QWidget) -> None:
        def opener() -> QWidget:
            return button("Open a model…", self._ask_for_model, tip="Opens one that was exported as JSON.")

        purpose = "Name and edit the states of a hidden Markov model, apply it to other data, or simulate from it."
        placeholder = empty_state(workspace, "Use a model", purpose, "", begin, opener())
        super().__init__(workspace, "hmm use", "Use the model", USE_HMM, live=True, placeholder=placeholder)
        self.controls.insertWidget(1, opener())
        self.editor = ModelEditor(self)
        self.view.extras.addWidget(self.editor)

    def fill_export_menu(self, menu: QMenu) -> None:
        _offer_model(self, menu, self.items()["model"])
        super().fill_export_menu(menu)

    def _ask_for_model(self) -> None:
        for path in ask_files_to_open(
            self, self.workspace, {"Hidden Markov model": list(HIDDEN_MARKOV_MODELS.readable)}
        ):
            add = partial(self.workspace.add_item, f"Open {path.name}", opened_from=path)
            self.workspace.jobs.start(
                Job(f"open/{path}", f"Opening {path.name}", partial(HIDDEN_MARKOV_MODELS.read, path), add)
            )


def _offer_model(page: AnalysisPage, menu: QMenu, model: HiddenMarkovModel | None) -> None:
    def export() -> None:
        if model:
            export_model(page, page.workspace, HIDDEN_MARKOV_MODELS, model, model.name)

    menu.addAction("Model as JSON…", export)
