"""What a Kalman model says about a series: its states with bands, the gaps filled, surprises and the forecast."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from workbench.analyses.sequences.kalman_design import Design
from workbench.analyses.sequences.kalman_settings import KalmanSettings
from workbench.analyses.sequences.series import Series
from workbench.arrays import Floats
from workbench.engine.sequences.kalman import KalmanSmoother, LinearGaussian, as_observed, forecast
from workbench.models.figures.figure import Axis, Band, Colour, Figure, Layer, Line, Points
from workbench.models.result import Table
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset
from workbench.models.tables.row_set import RowSet

_MOST_PLOTTED_COLUMNS, _MOST_PLOTTED_STATES, _MOST_LISTED_OUTLIERS = 3, 4, 100
_STILL_UNKNOWN = 0.05


@dataclass(frozen=True, eq=False)
class Estimate:
    mean: Floats
    low: Floats
    high: Floats

    def layers(self, x: Floats, label: str, colour: Colour, dashed: bool = False) -> list[Layer]:
        known = ~np.isnan(self.mean)
        steps = slice(known.argmax(), None) if known[known.argmax() :].all() else np.flatnonzero(known)
        band = Band(x[steps], self.low[steps], self.high[steps], colour=colour)
        return [band, Line(x, self.mean, label, colour, dashed)] if known.any() else []

    def columns(self, name: str, level: str) -> list[Column]:
        names = (name, f"{name} low {level}", f"{name} high {level}")
        return list(map(Column.of_numbers, names, (self.mean, self.low, self.high)))


class Tracking:
    """Runs the model over the series once."""

    def __init__(
        self, model: LinearGaussian, design: Design, series: Series, smoother: KalmanSmoother, settings: KalmanSettings
    ) -> None:
        self._design, self._series, self._level = design, series, f"{100 * settings.confidence:g}%"
        self._width, self._threshold = special.ndtri((1 + settings.confidence) / 2), settings.outlier_threshold
        smoother.filter(model)
        self.filtered, self._surprises = self._states(smoother), smoother.surprises
        smoother.smooth(model)
        self.smoothed = self._states(smoother)
        self.fitted = self._columns(*as_observed(model, smoother.means, smoother.covariances))
        lasts, self.horizon = series.timeline.lasts, settings.horizon(series.timeline)
        with np.errstate(over="ignore", invalid="ignore"):
            self.ahead = self._columns(
                *forecast(model, smoother.means[lasts], smoother.covariances[lasts], self.horizon)
            )
        cells = (~np.isnan(series.values)).sum(axis=0, dtype=np.int8)
        bars = special.chdtri(np.arange(1, len(series.names) + 1), 2 * special.ndtr(-self._threshold))
        self.outliers = np.flatnonzero(self._surprises > np.append(np.inf, bars)[cells])

    def _estimate(self, mean: Floats, variance: Floats) -> Estimate:
        reach = self._width * np.sqrt(np.maximum(variance, 0))
        return Estimate(mean, mean - reach, mean + reach)

    def _states(self, smoother: KalmanSmoother) -> list[Estimate]:
        """A variable is left empty where the data so far has said nothing about it."""
        estimates = []
        for index, prior in enumerate(self._design.first_variances):
            variance = smoother.covariances[:, index, index]
            mean = np.where(variance > _STILL_UNKNOWN * prior, np.nan, smoother.means[:, index])
            estimates.append(self._estimate(mean, variance))
        return estimates

    def _columns(self, means: Floats, variances: Floats) -> list[Estimate]:
        offsets = self._design.offsets
        return [self._estimate(means[:, index] + offsets[index], variances[:, index]) for index in range(len(offsets))]

    def figures(self) -> list[Figure]:
        series, figures = self._series, []
        x, axis = series.x, series.x_axis(self.horizon)
        for index, name in enumerate(series.names[:_MOST_PLOTTED_COLUMNS]):
            values, layers = series.values[index], self.fitted[index].layers(x, "Smoothed", "accent")
            seen = np.flatnonzero(~np.isnan(values)) if np.isnan(values).any() else slice(None)
            layers.insert(1, Points(x[seen], values[seen], "Measured", "muted", size=5))
            if self.horizon:
                last = Estimate(*(part[-self.horizon :] for part in vars(self.ahead[index]).values()))
                layers += last.layers(series.x_ahead(self.horizon), "Forecast", 2, dashed=True)
            if len(odd := self.outliers[~np.isnan(values[self.outliers])]):
                layers.append(Points(x[odd], values[odd], "Outlier", "bad", "diamond", 11))
            figures.append(Figure(f"{name}, with {self._level} bands", axis, Axis(name), tuple(layers)))
        for index, name in enumerate(self._design.names[:_MOST_PLOTTED_STATES]):
            layers = self.filtered[index].layers(x, "Filtered: from the past only", 1)
            layers += self.smoothed[index].layers(x, "Smoothed: from all data", "accent")
            figures.append(Figure(f"State: {name}", axis, Axis(name), tuple(layers)))
        return figures

    def smoothed_table(self) -> Dataset:
        series, made = self._series, []
        for name, values, fitted in zip(series.names, series.values, self.fitted, strict=True):
            made.append(Column.of_numbers(f"{name} filled", np.where(np.isnan(values), fitted.mean, values)))
        for name, smoothed, filtered in zip(self._design.names, self.smoothed, self.filtered, strict=True):
            made += [*smoothed.columns(name, self._level), *filtered.columns(f"{name} filtered", self._level)]
        flags = np.zeros(len(series.timeline), dtype=np.int8)
        flags[self.outliers] = 1
        made.append(Column.of_categories("Outlying", flags, ("no", "yes")))
        return series.dataset("smoothed", made, RowSet.of(series.row_ids()))

    def forecast_table(self) -> Dataset | None:
        if not self.horizon:
            return None
        ahead = zip(self._series.names, self.ahead, strict=True)
        columns = [column for name, estimate in ahead for column in estimate.columns(name, self._level)]
        return self._series.forecast_dataset(self.horizon, columns)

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
