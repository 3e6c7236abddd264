"""What a hidden Markov model says about a series: its states step by step, and what comes next."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from workbench.analyses.sequences.backtest import Backtests
from workbench.analyses.sequences.hmm_data import IMPOSSIBLE
from workbench.analyses.sequences.markov import stay_cells
from workbench.analyses.sequences.series import ForecastSettings, Series
from workbench.arrays import Floats, Integers
from workbench.engine.progress import Progress
from workbench.engine.sequences import stepwise
from workbench.engine.sequences.emissions import Categorical
from workbench.engine.sequences.hmm_forecast import ranges_ahead, states_ahead
from workbench.engine.sequences.smoother import Smoother
from workbench.errors import InputError
from workbench.models.figures.figure import Axis, Band, Figure, Layer, Line, Points
from workbench.models.figures.thinning import for_display
from workbench.models.result import Result, Table
from workbench.models.sequences.hidden_markov import HiddenMarkovModel
from workbench.models.sequences.hidden_markov_tables import emission_table, moves_table
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset
from workbench.wording import some_of

_MOST_PLOTTED_COLUMNS = 3
_SHAPES: tuple[Any, ...] = ("circle", "square", "up", "diamond", "down")


@dataclass(frozen=True, eq=False)
class _Forecast:
    """Rows are the next steps of each sequence in turn. `ranges` has each number column's mean, low and high."""

    horizon: int
    label: str
    states: Floats
    ranges: list[tuple[Floats, Floats, Floats]]


@dataclass(frozen=True)
class Decoded:
    states: Dataset
    forecast: Dataset | None


@dataclass(frozen=True, eq=False)
class Decoding:
    model: HiddenMarkovModel
    series: Series
    log_likelihood: float
    path_log_probability: float
    path: Integers
    beliefs: Floats

    @classmethod
    def of(cls, model: HiddenMarkovModel, series: Series, smoother: Smoother, progress: Progress) -> "Decoding":
        expected, beliefs = smoother.smoothed(model.hmm)
        if not np.isfinite(expected.log_likelihood):
            raise InputError(IMPOSSIBLE)
        path, score = stepwise.viterbi(model.hmm, smoother.data, progress)
        return cls(model, series, expected.log_likelihood, score + smoother.constant(model.hmm), path, beliefs)

    @cached_property
    def shares(self) -> Floats:
        return self.beliefs.mean(axis=1)

    def ending(self) -> str:
        if len(self.series.timeline.firsts) > 1:
            return f"The commonest is “{self.model.states[self.shares.argmax()]}”."
        return f"It most likely ends in “{self.model.states[self.beliefs[:, -1].argmax()]}”."

    def glance(self, headline: str) -> Result:
        """The plots and tables alone."""
        return Result(headline, figures=tuple(self._figures(None)), tables=self._tables(), values=self._diagram())

    def result(
        self, settings: ForecastSettings, backtests: Backtests, progress: Progress, *more_figures: Figure
    ) -> Result[Decoded]:
        """Everything but the words."""
        model, forecast = self.model, self._forecast(settings, progress)
        figures, full_figures = for_display([*self._figures(forecast), *more_figures, *backtests.figures()])
        made = [Column.of_categories("State", self.path, model.states), *self._chance_columns(self.beliefs)]
        states = self.series.dataset("states", made, model.trained_on)
        ahead = None
        if forecast is not None:
            ahead = self.series.forecast_dataset(forecast.horizon, self._forecast_columns(forecast))
        values = {
            "log_likelihood": self.log_likelihood,
            **self._diagram(),
            "start": model.hmm.start,
            **vars(model.hmm.emission),
            **({"categories": model.categories} if model.categories else {}),
            "path": self.path,
            "path_log_probability": self.path_log_probability,
            "backtest": backtests.as_values(),
        }
        return Result(
            "",
            figures=figures,
            tables=(*self._tables(), *self.series.forecast_tables(ahead), *backtests.tables()),
            values=values,
            outputs=Decoded(states, ahead),
            full_figures=full_figures,
        )

    def _diagram(self) -> dict[str, Any]:
        return {"states": self.model.states, "transitions": self.model.hmm.transitions}

    def _tables(self) -> tuple[Table, Table]:
        emissions, extra = emission_table(self.model), ("Share of steps", "Typical stay (steps)")
        parts = zip(emissions.rows, self.shares.tolist(), stay_cells(self.model.hmm.transitions), strict=True)
        rows = tuple((row[0], share, stay, *row[1:]) for row, share, stay in parts)
        headings = ("State", *extra, *emissions.headings[1:])
        return Table("The states", headings, rows, {**emissions.styles, extra[0]: "percent"}), moves_table(self.model)

    def _forecast(self, settings: ForecastSettings, progress: Progress) -> _Forecast | None:
        if not (horizon := settings.horizon(self.series.timeline)):
            return None
        emission = self.model.hmm.emission
        ahead = states_ahead(self.beliefs[:, self.series.timeline.lasts].T, self.model.hmm.transitions, horizon)
        ranges = (
            [] if isinstance(emission, Categorical) else ranges_ahead(emission, ahead, settings.confidence, progress)
        )
        return _Forecast(horizon, f"{100 * settings.confidence:g}%", ahead, ranges)

    def _chance_columns(self, chances: Floats) -> list[Column]:
        return [Column.of_numbers(f"P({state})", row) for state, row in zip(self.model.states, chances, strict=True)]

    def _forecast_columns(self, forecast: _Forecast) -> list[Column]:
        emission, columns = self.model.hmm.emission, []
        for index, name in enumerate(self.series.names):
            if isinstance(emission, Categorical):
                labels, chances = self.model.categories[index], forecast.states @ emission.probabilities[:, index]
                columns.append(Column.of_categories(name, chances.argmax(axis=1), labels))
                columns += map(Column.of_numbers, (f"P({name} = {label})" for label in labels), chances.T.copy())
            else:
                names = (name, f"{name} low {forecast.label}", f"{name} high {forecast.label}")
                columns += map(Column.of_numbers, names, forecast.ranges[index])
        return [*columns, *self._chance_columns(forecast.states.T.copy())]

    def _figures(self, forecast: _Forecast | None) -> list[Figure]:
        series, horizon = self.series, forecast.horizon if forecast else 0
        axis, ahead, figures = series.x_axis(horizon), series.x_ahead(horizon), []
        some = some_of(_MOST_PLOTTED_COLUMNS, len(series.names), "the first {} of {} columns are plotted")
        for index, name in enumerate(series.names[:_MOST_PLOTTED_COLUMNS]):
            layers = self._coloured(series.values[index])
            if forecast is not None and forecast.ranges:
                mean, low, high = (part[-horizon:] for part in forecast.ranges[index])
                layers.append(Band(ahead, low, high, f"Forecast, {forecast.label}", "muted"))
                layers.append(Line(ahead, mean, colour="muted", dashed=True))
            y = Axis(name, categories=series.categories[index] if series.categories else ())
            figures.append(Figure(f"{name} by likeliest state{some}", axis, y, tuple(layers)))
        lines = [
            Line(series.x, row, name, state, width=1.5)
            for state, (name, row) in enumerate(zip(self.model.states, self.beliefs, strict=True))
        ]
        if forecast is not None:
            lines += [Line(ahead, row[-horizon:], "", state, True) for state, row in enumerate(forecast.states.T)]
        chance = Axis("Probability", style="percent", limits=(0, 1))
        return [*figures, Figure("State probabilities", axis, chance, tuple(lines))]

    def _coloured(self, values: Floats) -> list[Layer]:
        x, size = self.series.x, 7 if len(values) <= 400 else 5
        layers: list[Layer] = [] if self.series.categories else [Line(x, values, colour="faint", width=1)]
        path = np.where(np.isnan(values), -1, self.path)
        for state, name in enumerate(self.model.states):
            steps = np.flatnonzero(path == state)
            layers.append(Points(x[steps], values[steps], name, state, _SHAPES[state % len(_SHAPES)], size))
        return layers
