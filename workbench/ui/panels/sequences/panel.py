"""The Sequences panel: a page for each kind of model, and one for putting a hidden Markov model to work."""

from workbench.models.sequences.hidden_markov import HiddenMarkovModel
from workbench.projects.state import new_id
from workbench.ui.panels.sequences.output_buttons import OutputButtons
from workbench.ui.panels.sequences.pages import NAME, ChainPage, HmmPage, KalmanPage, UsePage
from workbench.ui.widgets.analysis_panel import AnalysisPanel
from workbench.ui.widgets.controls import button
from workbench.ui.widgets.time_zoom import TimeZoom
from workbench.ui.workspace import Workspace


class SequencesPanel(AnalysisPanel):
    def __init__(self, workspace: Workspace) -> None:
        self._begin = button("", self._use_the_fit, "primary")
        self.hmm, self.kalman, self.chain = HmmPage(workspace), KalmanPage(workspace), ChainPage(workspace)
        self.use = UsePage(workspace, self._begin)
        pages = {"Hidden states": self.hmm, "Use a model": self.use, "Kalman": self.kalman, "Markov chain": self.chain}
        super().__init__(workspace, NAME, "Sequences", pages)
        for page in (self.hmm, self.use, self.kalman):
            TimeZoom(page)
            page.view.extras.insertWidget(0, OutputButtons(page, self._keep_model))
        self.hmm.kalman_requested.connect(self._fit_kalman_instead)

    def refresh(self) -> None:
        if asked := self.asked_item:
            self.workspace.project.amend(self.workspace.state.handed_over(self.id_of(self.use), {"model": asked}))
        self._begin.setText("Use the fitted model" if self.hmm.result else "Fit hidden states first")
        super().refresh()

    def _fit_kalman_instead(self) -> None:
        chosen = self.hmm.options()
        options = {name: chosen[name] for name in ("columns", "time", "sequence", "spacing", "forecast")}
        options |= {"model": "auto", "period": None, "scale": "auto"}
        self.workspace.hand_over(self.id_of(self.kalman), {"table": self.hmm.item_id("table")}, options)
        self.kalman.run()

    def _use_the_fit(self) -> None:
        if self.hmm.result is None:
            self.tabs.setCurrentIndex(self.pages.index(self.hmm))
        else:
            self._keep_model(self.hmm.result.outputs.model)

    def _keep_model(self, model: HiddenMarkovModel) -> None:
        """Opens it on the table that it was fitted to."""
        state, key, fit = self.workspace.state, new_id(), self.hmm.result
        assert fit is not None
        tables = (other for other, item in state.items.items() if item.revision == fit.inputs["table"])
        items = {"model": key, "table": next(tables, self.hmm.pickers["table"].key)}
        options = {name: fit.settings[name] for name in ("time", "sequence", "spacing", "forecast")}
        state = state.with_item(key, model).handed_over(
            self.id_of(self.use), items, {**options, "task": "decode", "columns": ()}
        )
        self.workspace.project.apply("Add model", state)
