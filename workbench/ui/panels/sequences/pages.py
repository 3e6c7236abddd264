"""The pages that fit a model to a series, and the one that puts a hidden Markov model to work."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QMenu, QWidget

from workbench.analyses.analysis import Analysis
from workbench.analyses.sequences.hmm_fit import HMM, HmmInputs, HmmPreview
from workbench.analyses.sequences.hmm_use import USE_HMM, UseInputs
from workbench.analyses.sequences.kalman import KALMAN, KalmanInputs, KalmanPreview
from workbench.analyses.sequences.markov import MARKOV, ChainInputs, ChainPreview
from workbench.analyses.tables.time_columns import measured_names
from workbench.formats.sequences.hidden_markov import read_model, write_model
from workbench.models.sequences.hidden_markov import HiddenMarkovModel
from workbench.models.tables.dataset import Dataset
from workbench.ui.jobs import Job
from workbench.ui.panels.sequences.diagram import TransitionDiagram
from workbench.ui.panels.sequences.model_editor import ModelEditor
from workbench.ui.widgets.analysis_page import AnalysisPage, Source
from workbench.ui.widgets.controls import button
from workbench.ui.widgets.file_dialogs import ask_file_to_save, ask_files_to_open, start_export
from workbench.ui.widgets.moving_fit import MovingFit
from workbench.ui.widgets.panel import empty_state
from workbench.ui.workspace import Workspace

NAME = "sequences"
_MODEL_FILES = {"Hidden Markov model": (".json",)}


class _FitPage(AnalysisPage):
    """If only one column of the `kinds` could be the series, it is chosen until the user says otherwise."""

    column_option = "columns"
    kinds: tuple[str, ...] = ("number", "category")

    def __init__(
        self, workspace: Workspace, title: str, analysis: Analysis[Any, Any], make_inputs: Callable[..., Any],
        texts: tuple[str, str], *sources: Source,
    ) -> None:  # fmt: skip
        opener = button("Open a table…", lambda: workspace.open_requested.emit("data"), "primary")
        super().__init__(
            workspace, analysis.name, title, analysis, [Source("table", "Data"), *sources], make_inputs,
            monitored=True, placeholder=empty_state(workspace, *texts, NAME, opener),
        )  # fmt: skip

    def options(self) -> dict[str, Any]:
        options, name = super().options(), self.column_option
        table, chosen = self.workspace.state.items.get(self.pickers["table"].key), options[name]
        names = {chosen} if name == "column" else set(chosen or ())
        if not isinstance(table, Dataset) or chosen in ((), []) or names & set(table.names):
            return options
        found = [own for own in measured_names(table, self.kinds) if own not in (options["time"], options["sequence"])]
        return {**options, name: found[0] if name == "column" else tuple(found)} if len(found) == 1 else options


class HmmPage(_FitPage):
    def __init__(self, workspace: Workspace) -> None:
        texts = "Find the regimes", "A hidden Markov model finds the states behind a series, and when it switched."
        adapted = Source("model", "Model to adapt", HiddenMarkovModel, needed_if={"begin": ("adapt",)})
        super().__init__(workspace, "Fit hidden states", HMM, HmmInputs, texts, adapted)
        MovingFit(self, HmmPreview)

    def fill_export_menu(self, menu: QMenu) -> None:
        _offer_model(self, menu, self.result.outputs["model"] if self.result else None)
        super().fill_export_menu(menu)


class KalmanPage(_FitPage):
    kinds = ("number",)

    def __init__(self, workspace: Workspace) -> None:
        texts = "Find the level beneath the noise", "A Kalman model smooths a series, fills its gaps and forecasts it."
        super().__init__(workspace, "Fit a Kalman model", KALMAN, KalmanInputs, texts)
        MovingFit(self, KalmanPreview)


class ChainPage(_FitPage):
    column_option = "column"
    kinds = ("category",)

    def __init__(self, workspace: Workspace) -> None:
        texts = (
            "See what follows what",
            "A Markov chain gives the chance of each next state or event, and the long run.",
        )
        super().__init__(workspace, "Fit a Markov chain", MARKOV, ChainInputs, texts)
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
        sources = Source("model", "Model", HiddenMarkovModel), Source("table", "Data", needed_if={"task": ("decode",)})
        placeholder = empty_state(workspace, "Use a model", purpose, "", begin, opener())
        super().__init__(workspace, "hmm use", "Use the model", USE_HMM, sources, UseInputs, True, False, placeholder)
        self.controls.insertWidget(1, opener())
        self.editor = ModelEditor(self)
        self.view.extras.addWidget(self.editor)

    def fill_export_menu(self, menu: QMenu) -> None:
        _offer_model(self, menu, self.items()["model"])
        super().fill_export_menu(menu)

    def _ask_for_model(self) -> None:
        for path in ask_files_to_open(self, self.workspace, _MODEL_FILES):
            add = partial(self.workspace.add_item, f"Open {path.name}", opened_from=path)
            self.workspace.jobs.start(Job(f"open/{path}", f"Opening {path.name}", partial(read_model, path), add))


def _offer_model(page: AnalysisPage, menu: QMenu, model: HiddenMarkovModel | None) -> None:
    def write(model: HiddenMarkovModel, path: Path) -> tuple[()]:
        write_model(model, path)
        return ()

    def export() -> None:
        if model and (path := ask_file_to_save(page, page.workspace, "Export model", model.name, _MODEL_FILES)):
            start_export(page.workspace, path, lambda _: write(model, path))

    menu.addAction("Model as JSON…", export)
