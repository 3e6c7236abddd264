"""Forecasts the last part of a series from its past, and holds the result against simply repeating that past."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from workbench.analyses.sequences.estimate import Estimate
from workbench.analyses.sequences.series import Series
from workbench.arrays import Flags, Floats, Integers
from workbench.engine.em import EmOptions
from workbench.models.figures.figure import Axis, Figure, Line, Points
from workbench.models.result import Style, Table
from workbench.wording import counted, number, percent

TOO_SHORT = "The series is too short to test the forecast on."
REFIT = EmOptions(max_iterations=30, tolerance=1e-2)
"""Enough to learn again without the hidden steps, from the fit to all."""
_HIDDEN_SHARE = 1 / 3
_MOST_HIDDEN_STEPS = 1000
_MOST_ORIGINS = 40
_FEWEST_TO_LEARN_FROM = 6
_NEGLIGIBLE_SHARE = 0.02
"""So small a share of the steps cannot have shaped the parameters, which are then not learned again."""
_HEADINGS = ("Column", "Mean error", "Repeating the past", "What is repeated", "Bands held", "Forecasts")


@dataclass(frozen=True, eq=False)
class Trial:
    """Forecasts are made after each of the `origins`, by parameters that never saw the `hidden` steps.

    `targets` is (origins, horizon), and -1 past the end of a sequence. `firsts` are where the origins' sequences begin.
    """

    hidden: Flags
    origins: Integers
    targets: Integers
    firsts: Integers

    @classmethod
    def of(cls, series: Series, horizon: int) -> "Trial | None":
        """None without a forecast, or if too little would be left to learn from."""
        timeline = series.timeline
        lengths = timeline.lasts - timeline.firsts + 1
        counts = np.minimum(lengths * _HIDDEN_SHARE, _MOST_HIDDEN_STEPS).astype(np.intp)
        if not horizon or not counts.any():
            return None
        steps = np.repeat(timeline.lasts + 1 - counts.cumsum(), counts) + np.arange(counts.sum())
        hidden = np.zeros(len(timeline), dtype=bool)
        hidden[steps] = True
        if (~np.isnan(series.values) & ~hidden).sum(axis=1).min() < _FEWEST_TO_LEARN_FROM:
            return None
        origins = steps[np.linspace(0, len(steps) - 1, min(len(steps), _MOST_ORIGINS)).round().astype(np.intp)] - 1
        owners = np.searchsorted(timeline.lasts, origins)
        targets = origins[:, None] + np.arange(1, min(horizon, counts.max()) + 1)
        targets[targets > timeline.lasts[owners, None]] = -1
        return cls(hidden, origins, targets, timeline.firsts[owners])

    @property
    def horizon(self) -> int:
        return self.targets.shape[1]

    @property
    def needs_refit(self) -> bool:
        return bool(self.hidden.mean() > _NEGLIGIBLE_SHARE)

    def shown(self, values: Floats) -> Floats:
        """What may be learned from."""
        return np.where(self.hidden, np.nan, values)

    def scored(self, name: str, values: Floats, made: Estimate, period: float | None = None) -> "Backtest | None":
        """`made` is (origins, horizon). None if no forecast has a value to be held against."""
        truths = np.where(self.targets >= 0, values[self.targets], np.nan)
        naive = self._repeated(values, round(period or 1))
        naive = np.where(np.isnan(naive), self._repeated(values, 1), naive) if period else naive
        counts = ~np.isnan(truths + naive + made.mean)
        if not counts.any():
            return None
        leads = np.nonzero(counts)[1]
        truths = truths[counts]
        held = (made.low[counts] <= truths) & (truths <= made.high[counts])
        errors = (np.abs(guesses[counts] - truths) for guesses in (made.mean, naive))
        return Backtest(name, "season" if period else "value", len(self.origins), leads + 1, held, *errors)

    def _repeated(self, values: Floats, period: int) -> Floats:
        """For each target, the last value known at its origin that lies whole periods before it."""
        leads = np.arange(1, self.horizon + 1)
        sources = self.origins[:, None] - (-leads) % period
        firsts = np.broadcast_to(self.firsts[:, None], sources.shape)
        while (lacking := (sources >= firsts) & np.isnan(values[np.maximum(sources, 0)])).any():
            sources[lacking] -= period
        return np.where(sources >= firsts, values[np.maximum(sources, 0)], np.nan)


@dataclass(frozen=True, eq=False)
class Backtest:
    """For each forecast: how many steps ahead it was, whether its band held, and its and the naive one's errors."""

    name: str
    repeated: str
    origins: int
    leads: Integers
    held: Flags
    errors: Floats
    naive_errors: Floats

    def sentence(self, confidence: float) -> str:
        reach = f"up to {counted(self.leads.max(), 'step')} ahead" if self.leads.max() > 1 else "a step ahead"
        return (
            f"Tested on the latest values, forecasts {reach} erred by {number(self.errors.mean(), 3)} on average, "
            f"against {number(self.naive_errors.mean(), 3)} for repeating the last {self.repeated}; the "
            f"{100 * confidence:g}% bands held {percent(self.held.mean())} of the time."
        )

    def as_values(self) -> dict[str, Any]:
        return {
            "error": float(self.errors.mean()),
            "naive_error": float(self.naive_errors.mean()),
            "naive": f"last {self.repeated}",
            "coverage": float(self.held.mean()),
            "forecasts": len(self.held),
            "origins": self.origins,
            "horizon": int(self.leads.max()),
        }

    def figure(self) -> Figure:
        counts = np.bincount(self.leads)
        leads = np.flatnonzero(counts)
        own, naive = (np.bincount(self.leads, part)[leads] / counts[leads] for part in (self.errors, self.naive_errors))
        naive_label = f"Repeating the last {self.repeated}"
        layers = (
            (Line(leads, own, "This model", "accent"), Line(leads, naive, naive_label, "muted", dashed=True))
            if len(leads) > 1
            else (Points(leads, own, "This model", "accent"), Points(leads, naive, naive_label, "muted", "square"))
        )
        y = Axis("Mean error", limits=(0, 1.1 * float(max(own.max(), naive.max())) or 1))
        return Figure(f"Backtest of {self.name}", Axis("Steps ahead", style="whole"), y, layers)


@dataclass(frozen=True)
class Backtests:
    """Of each column that could be tested. The first one speaks for the result."""

    tests: Sequence[Backtest | None]
    horizon: int
    confidence: float

    @property
    def _made(self) -> list[Backtest]:
        return [test for test in self.tests if test]

    def sentence(self) -> str:
        if not self._made:
            return TOO_SHORT if self.horizon else ""
        first = self._made[0]
        sentence = first.sentence(self.confidence)
        return sentence if len(self.tests) == 1 else sentence.replace("values,", f"values of “{first.name}”,", 1)

    def as_values(self, column: int = 0) -> dict[str, Any] | None:
        test = self.tests[column] if self.tests else None
        return test.as_values() if test else None

    def figures(self) -> list[Figure]:
        return [test.figure() for test in self._made[:1]]

    def tables(self) -> list[Table]:
        keys = ("error", "naive_error", "naive", "coverage", "forecasts")
        rows = tuple((test.name, *map(test.as_values().get, keys)) for test in self._made)
        styles: dict[str, Style] = {"Bands held": "percent"}
        return [Table("Backtest", _HEADINGS, rows, styles)] if rows else []
