"""The buttons that turn what a page found into items of the project."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QSizePolicy, QWidget

from workbench.models.sequences.hidden_markov import HiddenMarkovModel
from workbench.ui.widgets.analysis_page import AnalysisPage
from workbench.ui.widgets.controls import button, label, row

_OUTPUTS = {
    "states": ("Decoded states", "Adds a dataset with each step's state and the probability of every state."),
    "smoothed": ("Smoothed values", "Adds a dataset with the gaps filled, and each state with its bands."),
    "forecast": ("Forecast", "Adds the forecast of every sequence as a dataset."),
    "simulation": ("Simulated data", "Adds the simulated sequences as a dataset."),
    "model": ("Model", "Adds the model, to name its states, edit its tables, simulate, or decode another table."),
}


class OutputButtons(QWidget):
    def __init__(self, page: AnalysisPage, keep_model: Callable[[HiddenMarkovModel], None]) -> None:
        super().__init__()
        self._page, self._keep_model = page, keep_model
        self._buttons = {key: button(text, partial(self._add, key), tip=tip) for key, (text, tip) in _OUTPUTS.items()}
        caption = label("Add to project:", "muted", wrap=True)
        caption.setMinimumHeight(2 * caption.fontMetrics().lineSpacing() + 2)
        row(caption, *self._buttons.values(), None, spacing=6, on=self)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        page.refreshed.connect(self._refresh)

    def _refresh(self) -> None:
        outputs = self._page.view.result.outputs if self._page.view.result else {}
        for key, control in self._buttons.items():
            control.setVisible(key in outputs)
        self.setVisible(bool(outputs))

    def _add(self, key: str) -> None:
        assert self._page.view.result is not None
        output = self._page.view.result.outputs[key]
        if key == "model":
            self._keep_model(output)
        else:
            self._page.workspace.add_item("Add dataset", output)
