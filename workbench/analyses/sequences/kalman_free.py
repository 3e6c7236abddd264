"""The Kalman model whose matrices are the user's own."""

from dataclasses import replace
from typing import Any

import numpy as np

from workbench.analyses.sequences.backtest import REFIT, Backtest, Trial
from workbench.analyses.sequences.estimate import Estimate
from workbench.analyses.sequences.kalman_design import design_for
from workbench.analyses.sequences.kalman_forms import TOO_SHORT
from workbench.analyses.sequences.kalman_report import LEARNED_HEADINGS, State, Tracks
from workbench.analyses.sequences.kalman_settings import KalmanSettings
from workbench.analyses.sequences.series import Series
from workbench.arrays import Integers
from workbench.engine.em import AllStartsFailedError, EmFit, run_em
from workbench.engine.progress import Progress
from workbench.engine.sequences.kalman import LinearGaussian, Moments, as_observed, forecast
from workbench.engine.sequences.kalman_learning import KalmanLearning
from workbench.engine.sequences.plausible import MOST_DOUBTFUL_VALUES
from workbench.errors import InputError
from workbench.models.result import Table
from workbench.wording import number, percent

_STARTS = 4
_MOST_STEPS_FOR_SEVERAL_STARTS = 5000
_STILL_UNKNOWN = 0.05
_MOST_DOUBTFUL_PARAMETERS = 20
_MOST_DOUBTFUL_STATES = 10
"""Past these, weighing other values of the parameters would take far longer than the fit."""


class FreeTracker:
    def __init__(self, series: Series, settings: KalmanSettings, progress: Progress, whole: Series) -> None:
        """The model is designed for the `whole` series, of which this may be the start."""
        self._series = series
        self._settings = settings
        self._progress = progress
        self._design = design_for(whole, settings)
        cells = np.add.reduceat((~np.isnan(whole.values)).sum(axis=0), whole.timeline.firsts)
        if np.maximum(0, cells - len(self._design.names)).sum() < 2:
            raise InputError(TOO_SHORT, "model")
        self._smoother = self._design.smoother(series, progress)

    def _learning(self, series: Series, first: LinearGaussian | None = None) -> KalmanLearning:
        design = self._design
        smoother = self._smoother if series is self._series else design.smoother(series, self._progress)
        constant = design.diffuse_constant(series)
        return KalmanLearning(smoother, design.state, design.observation, constant, self._settings.accelerate, first)

    def fit(self) -> EmFit[LinearGaussian]:
        starts = _STARTS if len(self._series.timeline) <= _MOST_STEPS_FOR_SEVERAL_STARTS else 1
        try:
            return run_em(self._learning(self._series), self._settings.em_options(starts), self._progress)
        except AllStartsFailedError:
            problem = "With these matrices the state grows beyond all bounds. Use smaller entries."
            raise InputError(problem, "transition") from None

    def _is_too_large(self, model: LinearGaussian) -> bool:
        parameters = len(self._learning(self._series).to_vector(model))
        return parameters > _MOST_DOUBTFUL_PARAMETERS or len(model.transition) > _MOST_DOUBTFUL_STATES

    def _others(self, model: LinearGaussian, series: Series) -> list[LinearGaussian]:
        if series.observed_steps > MOST_DOUBTFUL_VALUES or self._is_too_large(model):
            return []
        return self._learning(series).plausible_models(model)

    def tracks(self, model: LinearGaussian, horizon: int, with_doubt: bool = True) -> Tracks:
        smoother = self._smoother
        others = self._others(model, self._series) if with_doubt else []
        runs = []
        for own in (*others, model):
            log_likelihood = smoother.filter(own) + self._design.diffuse_constant(self._series)
            filtered = self._states()
            ahead = self._forecasts(own, self._series.timeline.lasts, horizon)
            smoother.smooth(own)
            runs.append((filtered, self._states(), as_observed(own, smoother.means, smoother.covariances), ahead))
        filtered_states, states, fitted, forecasts = (
            Estimate.of(kind[-1], kind[:-1], self._settings.confidence) for kind in zip(*runs, strict=True)
        )
        names = self._design.names
        return Tracks(
            self._by_column(fitted),
            [State(name, states[:, index], filtered_states[:, index]) for index, name in enumerate(names)],
            self._by_column(forecasts),
            smoother.surprises,
            log_likelihood,
            [False] * len(self._series.names),
        )

    def _states(self) -> Moments:
        """A variable is left empty where the data so far has said nothing about it."""
        variances = np.diagonal(self._smoother.covariances, axis1=1, axis2=2).copy()
        is_unknown = variances > _STILL_UNKNOWN * self._design.first_variances
        return Moments(np.where(is_unknown, np.nan, self._smoother.means), variances)

    def _forecasts(self, model: LinearGaussian, origins: Integers, horizon: int) -> Moments:
        """Follows the filter."""
        with np.errstate(over="ignore", invalid="ignore"):
            return forecast(model, self._smoother.means[origins], self._smoother.covariances[origins], horizon)

    def _by_column(self, estimate: Estimate) -> list[Estimate]:
        with_offsets = estimate.mapped(lambda values: values + self._design.offsets)
        return [with_offsets[:, column] for column in range(len(self._series.names))]

    def backtests(self, model: LinearGaussian, trial: Trial) -> list[Backtest | None]:
        series = self._series
        past = replace(series, values=trial.shown(series.values)) if trial.needs_refit else series
        if trial.needs_refit:
            try:
                model = run_em(self._learning(past, model), REFIT, self._progress.inner()).best.parameters
            except AllStartsFailedError:
                return []
        made = []
        for own in (model, *self._others(model, past)):
            self._smoother.filter(own)
            made.append(self._forecasts(own, trial.origins, trial.horizon))
        columns = self._by_column(Estimate.of(made[0], made[1:], self._settings.confidence))
        return [
            trial.scored(name, values, estimate.mapped(lambda cells: cells.reshape(trial.targets.shape)))
            for name, values, estimate in zip(series.names, series.values, columns, strict=True)
        ]

    def usual_horizon(self, model: LinearGaussian) -> float:
        return 0

    def headline(self, model: LinearGaussian, tracks: Tracks) -> str:
        design = self._design
        name = self._series.names[0]
        noise = number(model.observation_covariance[0, 0] ** 0.5, 3)
        learned = np.argwhere(design.state.learned).tolist()
        if len(learned) == 1 and learned[0][0] == learned[0][1] and 0 < (kept := model.transition[*learned[0]]) < 1:
            return f"Left alone, “{design.names[learned[0][0]]}” loses {percent(1 - kept)} of its value at each step."
        if len(self._series.timeline.firsts) > 1:
            return f"“{name}” is measured with noise of standard deviation {noise}."
        last = tracks.fitted[0]
        reach = number(last.high[-1] - last.mean[-1], 3)
        return f"Beneath noise of standard deviation {noise}, “{name}” now stands at {number(last.mean[-1])} ± {reach}."

    def method(self, model: LinearGaussian) -> str:
        sentences = ["Each column's mean was taken off first."] if self._design.offsets.any() else []
        if self._is_too_large(model):
            sentences.append("In so large a model, the bands take the learned values as exact.")
        return " ".join(sentences)

    def table(self, model: LinearGaussian) -> Table:
        design = self._design
        rows: list[tuple[str, float, float | None]] = []
        equations = (
            (design.observation, self._series.names, *model.matrices[1::2], "Observation", ""),
            (design.state, design.names, *model.matrices[::2], "State", "next "),
        )
        for equation, names, coefficients, covariance, kind, when in equations:
            for row, column in np.argwhere(equation.learned):
                weight = coefficients[row, column]
                rows.append((f"Weight of {design.names[column]} in {when}{names[row]}", weight, None))
            for block in equation.blocks:
                for row in block.rows:
                    rows.append((f"{kind} variance of {names[row]}", covariance[row, row], covariance[row, row] ** 0.5))
                    rows += [
                        (f"{kind} covariance of {names[other]} and {names[row]}", covariance[other, row], None)
                        for other in block.rows
                        if other < row
                    ]
        return Table("What was learned", LEARNED_HEADINGS, tuple(rows))

    def without_noise(self, model: LinearGaussian) -> list[str]:
        return [self._series.names[row] for row in self._design.observation.at_floor(model.observation_covariance)]

    def warnings(self, model: LinearGaussian) -> list[str]:
        if self._design.state.learned.any() and np.abs(np.linalg.eigvals(model.transition)).max() > 1.001:
            return ["The learned transition makes the state grow without bound, so distrust long forecasts."]
        return []

    def values(self, model: LinearGaussian) -> dict[str, Any]:
        return {**vars(model), "states": self._design.names, "offsets": self._design.offsets}

    def forms(self, model: LinearGaussian) -> list[dict[str, Any]]:
        form: dict[str, Any] = {"model": "free", "period": None, "periods": [], "slope": None, "scale": "linear"}
        return [form] * len(self._series.names)
