"""The page that asks what the last fit would say if its missing values were higher or lower."""

from collections.abc import Iterable
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSlider

from workbench.analyses.inputs import Source
from workbench.analyses.regression.tipping import MOST_SHIFT, TIPPING, TippingSettings
from workbench.analyses.settings import Settings
from workbench.projects.pages import PageId
from workbench.ui.panels.regression.fit_page import FitPage
from workbench.ui.widgets.analysis_page import AnalysisPage
from workbench.ui.widgets.controls import Choice, boxed, button, column, label
from workbench.ui.widgets.option_form import Field
from workbench.ui.widgets.panel import empty_state

_STEPS_IN_A_DEVIATION = 4
_PLOT_HEIGHT = 300
_PURPOSE = (
    "A fit takes missing values to be like those of similar rows. Run one on the Fit tab whose columns have gaps, and "
    "see here how far its conclusion would move if they were higher or lower."
)


class GapsPage(AnalysisPage):
    """Every other option is the Fit page's, so the form stays hidden."""

    def __init__(self, fit: FitPage) -> None:
        self._fit = fit
        go_back = button("Go to Fit", lambda: fit.workspace.hand_over(PageId("regression", fit.key)), "primary")
        placeholder = empty_state(fit.workspace, "No current fit with gaps", _PURPOSE, "regression", go_back)
        super().__init__(fit.workspace, "regression gaps", "Gaps", TIPPING, live=True, placeholder=placeholder)
        self.form.hide()
        self.view.least_plot_height = _PLOT_HEIGHT
        options = TippingSettings.options()
        self.column = Choice(options["column"].label)
        self.column.activated.connect(lambda: self.edit(column=self.column.key))
        self.effect = Choice("Effect of")
        self.effect.activated.connect(lambda: self.edit(plot_against=self.effect.key or None))
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setAccessibleName(options["shift"].label)
        self.slider.setRange(*(round(side * MOST_SHIFT * _STEPS_IN_A_DEVIATION) for side in (-1, 1)))
        self.slider.setPageStep(_STEPS_IN_A_DEVIATION)
        self.slider.valueChanged.connect(self._slide)
        self._caption = label(role="muted", wrap=True)
        self.shift = Field("Suppose that they are", boxed(column(self.slider, self._caption)), options["shift"].help)
        self.controls.addWidget(Field(options["column"].label, self.column, options["column"].help))
        self.controls.addWidget(self.shift)
        self.controls.addWidget(Field("Effect of", self.effect, "The predictor whose effect is followed."))

    def items(self) -> dict[str, Any]:
        return self._fit.items()

    def inputs(self) -> Any:
        if not self._gaps():
            raise LookupError("a fit with gaps")
        return super().inputs()

    def options(self) -> dict[str, Any]:
        own = super().options()
        fitted = self._fit.result.settings if self._fit.result else {}
        options = {**own, **{name: value for name, value in fitted.items() if name in own}}
        if own["column"] not in self._gaps():
            options["column"] = None
        if own["plot_against"] in options["predictors"]:
            options["plot_against"] = own["plot_against"]
        return options

    def settings(self) -> Settings:
        return TippingSettings.parse(self.options())

    def refresh(self) -> None:
        gaps = self._gaps()
        self.sidebar.setVisible(bool(gaps))
        if not gaps:
            self.view.show_result(None)
            self.show_placeholder()
            self.refreshed.emit()
            return
        options = self.options()
        self.column.set_choices({name: f"{name} ({count:,} missing)" for name, count in gaps.items()})
        self.column.choose(options["column"] or max(gaps, key=gaps.__getitem__))
        self.effect.set_choices({"": "The strongest", **{name: name for name in options["predictors"]}})
        self.effect.choose(options["plot_against"] or "")
        shift = options["shift"]
        self.slider.setValue(round(shift * _STEPS_IN_A_DEVIATION))
        unit = "standard deviation" if abs(shift) == 1 else "standard deviations"
        distance = f"{abs(shift):g} {unit} {'lower' if shift < 0 else 'higher'} than" if shift else "Just as"
        self._caption.setText(f"{distance} in similar rows")
        assert self._fit.outputs is not None
        predictors = self._fit.outputs.model.scene.terms.predictors
        self.shift.setVisible(not any(part.levels and part.name == self.column.key for part in predictors))
        super().refresh()

    def _picked_sources(self) -> Iterable[Source]:
        return ()

    def _gaps(self) -> dict[str, int]:
        result = self._fit.result
        if result is None or not result.settings.get("predictors") or not self._fit.is_current():
            return {}
        return dict(result.values.get("gaps") or {})

    def _slide(self, steps: int) -> None:
        if steps != round(self.options()["shift"] * _STEPS_IN_A_DEVIATION):
            self.edit(shift=steps / _STEPS_IN_A_DEVIATION)
