"""The buttons that turn what a page found into items of the project."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtWidgets import QSizePolicy, QWidget

from workbench.analyses.sequences.hmm_fit import Regimes
from workbench.analyses.sequences.hmm_use import Applied
from workbench.analyses.sequences.kalman import Smoothed
from workbench.models.sequences.hidden_markov import HiddenMarkovModel
from workbench.models.tables.dataset import Dataset
from workbench.ui.widgets.analysis_page import AnalysisPage
from workbench.ui.widgets.controls import button, label, row

_TIPS = {
    "Decoded states": "Adds a dataset with each step's state and the probability of every state.",
    "Smoothed values": "Adds a dataset with the gaps filled, and each state with its bands.",
    "Forecast": "Adds the forecast of every sequence as a dataset.",
    "Simulated data": "Adds the simulated sequences as a dataset.",
    "Model": "Adds the model, to name its states, edit its tables, simulate, or decode another table.",
}


def _on_offer(outputs: object) -> Mapping[str, Dataset | HiddenMarkovModel | None]:
    """By the caption of the button."""
    match outputs:
        case Regimes():
            return {"Decoded states": outputs.states, "Forecast": outputs.forecast, "Model": outputs.model}
        case Applied():
            return {
                "Decoded states": outputs.states,
                "Forecast": outputs.forecast,
                "Simulated data": outputs.simulation,
            }
        case Smoothed():
            return {"Smoothed values": outputs.smoothed, "Forecast": outputs.forecast}
    return {}


class OutputButtons(QWidget):
    def __init__(self, page: AnalysisPage, keep_model: Callable[[HiddenMarkovModel], None]) -> None:
        super().__init__()
        self._page, self._keep_model = page, keep_model
        self._buttons = {text: button(text, partial(self._add, text), tip=tip) for text, tip in _TIPS.items()}
        caption = label("Add to project:", "muted", wrap=True)
        caption.setMinimumHeight(2 * caption.fontMetrics().lineSpacing() + 2)
        row(caption, *self._buttons.values(), None, spacing=6, on=self)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        page.refreshed.connect(self._refresh)

    def _offered(self) -> Mapping[str, Dataset | HiddenMarkovModel | None]:
        result = self._page.view.result
        return _on_offer(result and result.outputs)

    def _refresh(self) -> None:
        offered = self._offered()
        for text, control in self._buttons.items():
            control.setVisible(offered.get(text) is not None)
        self.setVisible(bool(offered))

    def _add(self, text: str) -> None:
        output = self._offered()[text]
        if isinstance(output, HiddenMarkovModel):
            self._keep_model(output)
        elif output is not None:
            self._page.workspace.add_item("Add dataset", output)
