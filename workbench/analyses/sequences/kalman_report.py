"""What a Kalman model says about a series: its states with bands, the gaps filled, surprises and the forecast."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from workbench.analyses.sequences.estimate import Estimate
from workbench.analyses.sequences.kalman_settings import KalmanSettings
from workbench.analyses.sequences.series import Series
from workbench.arrays import Floats
from workbench.models.figures.figure import Axis, Figure, Points, Rule
from workbench.models.result import Table
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset
from workbench.models.tables.row_set import RowSet
from workbench.wording import some_of

LEARNED_HEADINGS = ("Quantity", "Value", "Standard deviation")
_MOST_PLOTTED_COLUMNS = 3
_MOST_PLOTTED_STATES = 4
_MOST_LISTED_OUTLIERS = 100


@dataclass(frozen=True, eq=False)
class State:
    """One that `is_share` is relative to the level, as the slope and the season are on a log scale."""

    name: str
    smoothed: Estimate
    filtered: Estimate
    is_share: bool = False
    is_of_seasonal: bool = False


@dataclass(frozen=True, eq=False)
class Tracks:
    """What a model makes of a series. `fitted`, `ahead` and `are_log` are by column; `ahead` is by sequence, then step.

    `surprises` holds each step's squared innovation, in units of its covariance.
    """

    fitted: Sequence[Estimate]
    states: Sequence[State]
    ahead: Sequence[Estimate | None]
    surprises: Floats
    log_likelihood: float
    are_log: Sequence[bool]


class KalmanReport:
    def __init__(self, tracks: Tracks, series: Series, horizon: int, settings: KalmanSettings) -> None:
        self._tracks = tracks
        self._series = series
        self._horizon = horizon
        self._level = f"{100 * settings.confidence:g}%"
        self._threshold = settings.outlier_threshold
        self._surprises = tracks.surprises
        cells = (~np.isnan(series.values)).sum(axis=0, dtype=np.int8)
        bars = special.chdtri(np.arange(1, len(series.names) + 1), 2 * special.ndtr(-self._threshold))
        self.outliers = np.flatnonzero(self._surprises > np.append(np.inf, bars)[cells])

    def figures(self) -> list[Figure]:
        axis = self._series.x_axis(self._horizon)
        states = self._tracks.states[:_MOST_PLOTTED_STATES]
        columns = range(min(len(self._series.names), _MOST_PLOTTED_COLUMNS))
        figures = [self._column_figure(column, axis) for column in columns]
        figures += [self._state_figure(state, axis) for state in states]
        return [*figures, self._noise_figure(axis)] if states[0].is_of_seasonal else figures

    def _measured(self, values: Floats, label: str) -> Points:
        seen = np.flatnonzero(~np.isnan(values)) if np.isnan(values).any() else slice(None)
        return Points(self._series.x[seen], values[seen], label, "muted", size=5)

    def _column_figure(self, column: int, axis: Axis) -> Figure:
        series = self._series
        name = series.names[column]
        values = series.values[column]
        layers = self._tracks.fitted[column].layers(series.x, "Smoothed", "accent")
        layers.insert(1, self._measured(values, "Measured"))
        if self._horizon and (ahead := self._tracks.ahead[column]):
            layers += ahead[-self._horizon :].layers(series.x_ahead(self._horizon), "Forecast", 2, dashed=True)
        if len(odd := self.outliers[~np.isnan(values[self.outliers])]):
            layers.append(Points(series.x[odd], values[odd], "Outlier", "bad", "diamond", 11))
        some = some_of(_MOST_PLOTTED_COLUMNS, len(series.names), "the first {} of {} columns are plotted")
        return Figure(f"{name}, with {self._level} bands{some}", axis, Axis(name), tuple(layers))

    def _state_figure(self, state: State, axis: Axis) -> Figure:
        """Until a season has come round, the past alone cannot tell the parts apart, so only the smoothed are shown."""
        x = self._series.x
        if state.is_of_seasonal:
            layers = _in_percent(state.smoothed, state.is_share).layers(x, "", "accent")
        else:
            layers = _in_percent(state.filtered, state.is_share).layers(x, "Filtered: from the past only", 1)
            layers += _in_percent(state.smoothed, state.is_share).layers(x, "Smoothed: from all data", "accent")
        y = Axis("% of the level" if state.is_share else state.name)
        some = some_of(_MOST_PLOTTED_STATES, len(self._tracks.states), "the first {} of {} are plotted")
        return Figure(f"{'Part' if state.is_of_seasonal else 'State'}: {state.name}{some}", axis, y, tuple(layers))

    def _noise_figure(self, axis: Axis) -> Figure:
        name = f"{self._series.names[0]} noise"
        values = self._series.values[0]
        fitted = self._tracks.fitted[0].mean
        is_log = self._tracks.are_log[0]
        noise = 100 * (values / fitted - 1) if is_log else values - fitted
        y = Axis("% of the value" if is_log else name)
        return Figure(f"Part: {name}", axis, y, (Rule(0), self._measured(noise, "")))

    def smoothed_table(self) -> Dataset:
        series, made = self._series, []
        for name, values, fitted in zip(series.names, series.values, self._tracks.fitted, strict=True):
            made.append(Column.of_numbers(f"{name} filled", np.where(np.isnan(values), fitted.mean, values)))
        for state in self._tracks.states:
            made += state.smoothed.columns(state.name, self._level)
            made += state.filtered.columns(f"{state.name} filtered", self._level)
        flags = np.zeros(len(series.timeline), dtype=np.int8)
        flags[self.outliers] = 1
        made.append(Column.of_categories("Outlying", flags, ("no", "yes")))
        return series.dataset("smoothed", made, RowSet.of(series.row_ids()))

    def forecast_table(self) -> Dataset | None:
        if not self._horizon:
            return None
        ahead = zip(self._series.names, self._tracks.ahead, strict=True)
        columns = [column for name, estimate in ahead if estimate for column in estimate.columns(name, self._level)]
        return self._series.forecast_dataset(self._horizon, columns)

    def outlier_tables(self) -> list[Table]:
        series, timeline = self._series, self._series.timeline
        steps = self.outliers[np.argsort(-self._surprises[self.outliers])[:_MOST_LISTED_OUTLIERS]]
        keys = [
            column
            for column in (timeline.sequence, timeline.clock.column if timeline.clock else None)
            if column is not None
        ]
        rows = tuple(
            (row + 1, *(key.cell(row) for key in keys), *series.values[:, step].tolist(), self._surprises[step] ** 0.5)
            for step, row in zip(steps, timeline.row_of(steps).tolist(), strict=True)
        )
        title = f"Outliers: over {self._threshold:g} standard deviations from their forecast"
        title += f" (the largest {len(steps)} of {len(self.outliers):,})" * (len(steps) < len(self.outliers))
        headings = ("Data row", *(key.name for key in keys), *series.names, "Standard deviations")
        return [Table(title, headings, rows)] if rows else []


def _in_percent(estimate: Estimate, is_share: bool) -> Estimate:
    return estimate.mapped(lambda shares: 100 * shares) if is_share else estimate
