"""The Kalman models in which each column is a level, a slope and seasons of its own."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.linalg import block_diag

from workbench import limits
from workbench.analyses.sequences.backtest import Backtest, Trial
from workbench.analyses.sequences.estimate import Estimate
from workbench.analyses.sequences.kalman_forms import chosen_forms, readings_of
from workbench.analyses.sequences.kalman_report import State, Tracks
from workbench.analyses.sequences.kalman_settings import KalmanSettings
from workbench.analyses.sequences.kalman_wording import (
    learned_table,
    part_names,
    structure_headline,
    structure_sentence,
)
from workbench.analyses.sequences.series import Series
from workbench.arrays import Floats, Integers
from workbench.engine.em import EmFit, run_em
from workbench.engine.parallel import parallel_map
from workbench.engine.progress import Progress
from workbench.engine.sequences.kalman import Moments
from workbench.engine.sequences.plausible import MOST_DOUBTFUL_VALUES
from workbench.engine.sequences.structural.filtering import DIFFUSE, Filter
from workbench.engine.sequences.structural.learning import Climber, StructuralLearning, expected_variances
from workbench.engine.sequences.structural.model import Form, Models, Structural
from workbench.engine.sequences.structural.readings import Readings
from workbench.models.result import Table
from workbench.wording import counted

_STARTS = 4
_MOST_STEPS_FOR_SEVERAL_STARTS = 5000
_MOST_LEARNING_CELLS = 2_000_000
"""Steps times states. A longer seasonal series has its variances learned from its last steps."""
_MOST_STATES_AS_MATRICES = 200
_STILL_UNKNOWN = 0.05 * DIFFUSE
_WIDTH_FOR_BANDS = 1e4
"""From a wider first state, the small variance of a slope at the first step would be lost in rounding."""
_MATRICES = ("transition", "observation", "state_covariance", "observation_covariance")


class StructuralTracker:
    def __init__(self, series: Series, settings: KalmanSettings, progress: Progress) -> None:
        self._series = series
        self._settings = settings
        self._progress = progress
        self._readings = readings_of(series)

    def fit(self) -> EmFit[Models]:
        settings = self._settings
        forms, firsts = chosen_forms(self._series, self._readings, settings, self._progress)
        parts = sum(2 + len(form.periods) + form.has_slope for form in forms)
        what = f"Smoothing {self._series.timeline.summary()}"
        limits.check_memory(8 * len(self._series.timeline) * (10 * parts + 6), what, "Use fewer rows or columns.")
        filters = [self._learning_filter(readings, form) for readings, form in zip(self._readings, forms, strict=True)]
        learning = StructuralLearning(filters, firsts, settings.accelerate, self._progress)
        is_doubtful = settings.model in ("trend", "velocity")
        starts = _STARTS if is_doubtful and len(self._series.timeline) <= _MOST_STEPS_FOR_SEVERAL_STARTS else 1
        return run_em(learning, replace(settings.em_options(starts), accelerate=False), self._progress)

    def _learning_filter(self, readings: Readings, form: Form) -> Filter:
        if form.periods:
            readings = readings.tail(_MOST_LEARNING_CELLS // form.layout.size)
        return Filter(readings.on_scale(form.is_log), form, self._progress)

    def tracks(self, models: Models, horizon: int, with_doubt: bool = True) -> Tracks:
        def track(column: int) -> _Column:
            made = _Column(self._readings[column], models[column], self._settings.confidence, self._progress)
            return made.tracked(self._series.names[column], self._series.timeline.lasts, horizon, with_doubt)

        columns = parallel_map(track, range(len(models)), self._progress)
        return Tracks(
            [column.fitted for column in columns],
            [state for column in columns for state in column.states],
            [column.ahead for column in columns],
            np.sum([column.surprises for column in columns], axis=0),
            sum(column.log_likelihood for column in columns),
            [model.form.is_log for model in models],
        )

    def backtests(self, models: Models, trial: Trial) -> list[Backtest | None]:
        def test(column: int) -> Backtest | None:
            model = models[column]
            readings = self._readings[column]
            learned = Filter(readings.on_scale(model.form.is_log), model.form, self._progress)
            if trial.needs_refit:
                past = Readings(trial.shown(readings.recorded), readings.opens)
                if not past.size:
                    return None
                learned = self._learning_filter(past, model.form)
                model = replace(model, variances=Climber(learned).roughly_best(model.variances).variances)
            made = _Column(readings, model, self._settings.confidence, self._progress, learned)
            period = next(iter(model.form.periods), None)
            return trial.scored(
                self._series.names[column], readings.recorded, made.forecasts(trial.origins, trial.horizon), period
            )

        return parallel_map(test, range(len(models)), self._progress)

    def usual_horizon(self, models: Models) -> float:
        return max((model.form.periods[0] for model in models if model.form.periods), default=0)

    def headline(self, models: Models, tracks: Tracks) -> str:
        return structure_headline(models[0], self._series, tracks)

    def method(self, models: Models) -> str:
        sentence = structure_sentence(models, self._series, self._settings)
        cells = [_MOST_LEARNING_CELLS // model.form.layout.size for model in models if model.form.periods]
        if cells and min(cells) < len(self._series.timeline):
            sentence += f" The variances were learned from the last {counted(min(cells), 'step')}."
        return sentence

    def table(self, models: Models) -> Table:
        return learned_table(models, self._series)

    def without_noise(self, models: Models) -> list[str]:
        """The columns whose noise is at its floor."""
        floors = (
            own.on_scale(model.form.is_log).noise_floor for own, model in zip(self._readings, models, strict=True)
        )
        triples = zip(self._series.names, models, floors, strict=True)
        return [name for name, model, floor in triples if model.variances[0] <= floor * (1 + 1e-6)]

    def warnings(self, models: Models) -> list[str]:
        return []

    def values(self, models: Models) -> dict[str, Any]:
        """The matrices of many seasonal columns would be vast, and nearly all zeros."""
        names = self._series.names
        states = [state for name, model in zip(names, models, strict=True) for state in _state_names(name, model.form)]
        matrices: dict[str, Floats | None] = dict.fromkeys(_MATRICES)
        if len(states) <= _MOST_STATES_AS_MATRICES:
            blocks = zip(*(model.as_matrices().matrices for model in models), strict=True)
            matrices = {key: block_diag(*own) for key, own in zip(_MATRICES, blocks, strict=True)}
        return {**matrices, "states": states, "offsets": np.zeros(len(names))}

    def forms(self, models: Models) -> list[dict[str, Any]]:
        return [_form_values(model.form) for model in models]


def _form_values(form: Form) -> dict[str, Any]:
    periods = [int(period) if period % 1 == 0 else period for period in form.periods]
    return {
        "model": "seasonal" if periods else form.trend,
        "period": next(iter(periods), None),
        "periods": periods,
        "slope": form.has_slope,
        "scale": "log" if form.is_log else "linear",
    }


def _state_names(name: str, form: Form) -> Sequence[str]:
    parts = part_names(form)
    layout = form.layout
    names = []
    for part, frequency, phase in zip(layout.parts, layout.frequencies, layout.phases, strict=True):
        wave = f" {'sin' if phase else 'cos'} {frequency:.4g}" if frequency else ""
        names.append(f"{name} {parts[part]}{wave}")
    return names


class _Column:
    """One column under its model. `learned` filters the values that the variances came from, if not all of them."""

    def __init__(
        self,
        readings: Readings,
        model: Structural,
        confidence: float,
        progress: Progress,
        learned: Filter | None = None,
    ) -> None:
        self._model = model
        self._confidence = confidence
        self._progress = progress
        is_whole = learned is not None and learned.readings.recorded is readings.recorded
        scaled = learned.readings if learned and is_whole else readings.on_scale(model.form.is_log)
        self._filter = Filter(scaled, model.form, progress)
        self._learned = learned or self._filter

    @cached_property
    def _others(self) -> list[Floats]:
        """A band's variance is all but linear in the model's, so their mean stands for all that the data allows."""
        if len(self._learned.readings.known) > MOST_DOUBTFUL_VALUES:
            return []
        return [expected_variances(self._learned, self._model.variances)]

    def forecasts(self, origins: Integers, horizon: int) -> Estimate:
        best, *others = (
            self._filter.forecasts(own, origins, horizon) for own in (self._model.variances, *self._others)
        )
        return self._in_own_units(Estimate.of(best, others, self._confidence))

    def _in_own_units(self, estimate: Estimate, is_share: bool = False) -> Estimate:
        return estimate.mapped(np.expm1 if is_share else np.exp) if self._model.form.is_log else estimate

    def tracked(self, name: str, lasts: Integers, horizon: int, with_doubt: bool) -> "_Column":
        if not with_doubt:
            self._others = []
        form = self._model.form
        best = self._filter.parts(self._model.variances)
        narrow = Filter(self._filter.readings, form, self._progress, width=_WIDTH_FOR_BANDS)
        others = [narrow.parts(own) for own in self._others or [self._model.variances] * form.has_slope]
        smoothed = Estimate.of(best.smoothed, [other.smoothed for other in others], self._confidence)
        filtered = Estimate.of(self._known(best.filtered), [other.filtered for other in others], self._confidence)
        self.states = []
        for part, title in enumerate(part_names(form)):
            is_share = form.is_log and part > 0
            estimates = (
                self._in_own_units(smoothed[:, part], is_share),
                self._in_own_units(filtered[:, part], is_share),
            )
            self.states.append(State(f"{name} {title}", *estimates, is_share, bool(form.periods)))
        self.fitted = self._in_own_units(smoothed[:, -1])
        self.ahead = self.forecasts(lasts, horizon).mapped(np.ravel) if horizon else None
        self.surprises = best.surprises
        self.log_likelihood = best.log_likelihood
        return self

    def _known(self, moments: Moments) -> Moments:
        """A part is left empty where the data so far has said nothing about it."""
        unknown = moments.variances > _STILL_UNKNOWN * self._filter.readings.size**2
        moments.means[unknown] = np.nan
        return moments
