"""Fits a Kalman model: the quantity behind noisy measurements, and where it is going."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from workbench.analyses.analysis import Analysis
from workbench.analyses.iterative import fit_values, fit_warnings
from workbench.analyses.outputs import Saved
from workbench.analyses.sequences.files import ForecastTable, Steps
from workbench.analyses.sequences.kalman_design import Design, design_for
from workbench.analyses.sequences.kalman_report import Tracking
from workbench.analyses.sequences.kalman_settings import KalmanSettings
from workbench.analyses.sequences.series import (
    PREVIEW_STEPS,
    Series,
    check_varies,
    chosen_columns,
    number_series,
)
from workbench.analyses.sequences.timeline import lay_out
from workbench.engine.em import AllStartsFailedError, run_em
from workbench.engine.progress import Progress
from workbench.engine.sequences.kalman import LinearGaussian, warm_up
from workbench.engine.sequences.kalman_learning import KalmanLearning
from workbench.errors import InputError
from workbench.models.figures.thinning import for_display
from workbench.models.result import Result, Table
from workbench.models.tables.dataset import Dataset
from workbench.wording import number, percent, quoted

_STARTS, _MOST_STEPS_FOR_SEVERAL_STARTS = 4, 5000


@dataclass(frozen=True)
class KalmanInputs:
    table: Steps


@dataclass(frozen=True)
class Smoothed:
    smoothed: Annotated[Dataset, Saved("Where to save the steps with their smoothed states.")]
    forecast: ForecastTable = None


def _prepared(inputs: KalmanInputs, settings: KalmanSettings) -> tuple[Series, Design]:
    columns = chosen_columns(inputs.table, settings.columns)
    series = number_series(lay_out(inputs.table, settings, columns), columns)
    check_varies(series)
    design = design_for(series, settings)
    cells = np.add.reduceat((~np.isnan(series.values)).sum(axis=0), series.timeline.firsts)
    if np.maximum(0, cells - len(design.names)).sum() < 2:
        raise InputError(
            "The sequences are too short to learn this model from. Use more steps or a simpler model.", "model"
        )
    return series, design


def run(inputs: KalmanInputs, settings: KalmanSettings, progress: Progress) -> Result[Smoothed]:
    series, design = _prepared(inputs, settings)
    smoother, constant = design.smoother(series, progress), design.diffuse_constant(series)
    learning = KalmanLearning(smoother, design.state, design.observation, constant, settings.accelerate)
    several = settings.model != "level" and len(series.timeline) <= _MOST_STEPS_FOR_SEVERAL_STARTS
    try:
        fit = run_em(learning, settings.em_options(_STARTS if several else 1), progress)
    except AllStartsFailedError:
        problem = "With these matrices the state grows beyond all bounds. Use smaller entries."
        raise InputError(problem, "transition") from None
    progress.report(None, "Smoothing")
    model = fit.best.parameters
    tracking = Tracking(model, design, series, smoother, settings)
    figures, full_figures = for_display(tracking.figures())
    centred = " Each column's mean was taken off first." * bool(design.offsets.any())
    return Result(
        _headline(model, design, series, tracking),
        f"Log-likelihood {fit.best.log_likelihood:,.4f} over {series.timeline.summary()}. {fit.history.verdict()}"
        f"{centred}{series.gaps_note()} The bands take the learned values as exact.",
        figures,
        (_learned_table(model, design, series), *tracking.outlier_tables()),
        (*series.timeline.warnings, *_warnings(model, design, series), *fit_warnings(fit.history)),
        {
            **fit_values(fit.history),
            **vars(model),
            "states": design.names,
            "offsets": design.offsets,
            "outlier_rows": series.timeline.row_of(tracking.outliers) + 1,
        },
        Smoothed(tracking.smoothed_table(), tracking.forecast_table()),
        fit.history,
        full_figures=full_figures,
    )


def _headline(model: LinearGaussian, design: Design, series: Series, tracking: Tracking) -> str:
    name, noise = series.names[0], number(model.observation_covariance[0, 0] ** 0.5, 3)
    learned = np.argwhere(design.state.learned).tolist()
    if len(learned) == 1 and learned[0][0] == learned[0][1] and 0 < (kept := model.transition[*learned[0]]) < 1:
        return f"Left alone, “{design.names[learned[0][0]]}” loses {percent(1 - kept)} of its value at each step."
    if len(series.timeline.firsts) > 1:
        return f"“{name}” is measured with noise of standard deviation {noise}."
    last = tracking.fitted[0]
    level, reach = number(last.mean[-1]), number(last.high[-1] - last.mean[-1], 3)
    return f"Beneath noise of standard deviation {noise}, “{name}” now stands at {level} ± {reach}."


def _learned_table(model: LinearGaussian, design: Design, series: Series) -> Table:
    rows: list[tuple[str, float, float | None]] = []
    equations = (
        (design.observation, series.names, *model.matrices[1::2], "Observation", ""),
        (design.state, design.names, *model.matrices[::2], "State", "next "),
    )
    for equation, names, coefficients, covariance, kind, when in equations:
        for row, column in np.argwhere(equation.learned):
            rows.append((f"Weight of {design.names[column]} in {when}{names[row]}", coefficients[row, column], None))
        for block in equation.blocks:
            for row in block.rows:
                rows.append((f"{kind} variance of {names[row]}", covariance[row, row], covariance[row, row] ** 0.5))
                rows += [
                    (f"{kind} covariance of {names[other]} and {names[row]}", covariance[other, row], None)
                    for other in block.rows
                    if other < row and block.shape is None
                ]
    return Table("What was learned", ("Quantity", "Value", "Standard deviation"), tuple(rows))


def _warnings(model: LinearGaussian, design: Design, series: Series) -> list[str]:
    warnings = []
    if names := quoted(series.names[row] for row in design.observation.at_floor(model.observation_covariance)):
        warnings.append(f"No measurement noise beyond rounding was found in {names}, so its variance is at its floor.")
    if design.state.learned.any() and np.abs(np.linalg.eigvals(model.transition)).max() > 1.001:
        warnings.append("The learned transition makes the state grow without bound, so distrust long forecasts.")
    return warnings


class KalmanPreview:
    """Shows any iteration's parameters on the first steps of the data."""

    def __init__(self, inputs: KalmanInputs, settings: KalmanSettings) -> None:
        series, self._design = _prepared(inputs, settings)
        self._series, self._is_cut = series.head(PREVIEW_STEPS), len(series.timeline) > PREVIEW_STEPS
        self._settings = settings.model_copy(update={"forecast": 0}) if self._is_cut else settings

    def __call__(self, model: LinearGaussian) -> Result:
        smoother = self._design.smoother(self._series, Progress())
        tracking = Tracking(model, self._design, self._series, smoother, self._settings)
        part = f", on the first {PREVIEW_STEPS:,} steps" * self._is_cut
        table = _learned_table(model, self._design, self._series)
        return Result(f"The model at this iteration{part}.", figures=tuple(tracking.figures()), tables=(table,))


KALMAN = Analysis("kalman", "Kalman model", run, warm_up)
