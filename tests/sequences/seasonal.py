"""Seeded series with and without seasons, and the Kalman model's forecasts of them."""

import numpy as np

from workbench.analyses.sequences.kalman import KALMAN, KalmanInputs
from workbench.analyses.sequences.kalman_settings import KalmanSettings
from workbench.engine.progress import Progress
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset

YEAR = 12
STATSMODELS_ERRORS = {"air_passengers": 13.7, "co2": 0.36}
"""Mean absolute errors over the last year, which was held out."""


def seasonal(random, steps, period=YEAR):
    """A drifting level with a slope, a season of any shape, and noise."""
    level = np.cumsum(random.normal(random.normal(0, 0.2), random.uniform(0.1, 0.8), steps))
    return level + random.normal(0, 3, period)[np.arange(steps) % period] + random.normal(0, 1, steps)


def with_gaps(random, values, share=0.15):
    return np.where(random.random(len(values)) < share, np.nan, values)


def monthly(values):
    months = np.datetime64("1990-01") + np.arange(len(values))
    return Dataset("monthly", (Column.of_dates("month", months), Column.of_numbers("y", values)))


def undated(values):
    return Dataset("series", (Column.of_numbers("y", values),))


def kalman(table, **options):
    return KALMAN(KalmanInputs(table), KalmanSettings(**{"columns": ("y",), **options}), Progress())


def bands_held(runs, steps, is_log=False):
    """The share of the next year's values that lie within their 95% bands."""
    held = []
    for seed in range(runs):
        random = np.random.default_rng(seed)
        values = seasonal(random, steps + YEAR)
        values = 100 * np.exp(values / 20) if is_log else values
        forecast = kalman(monthly(with_gaps(random, values[:steps])), forecast=YEAR).outputs.forecast
        low, high = (forecast.column(f"y {end} 95%").values for end in ("low", "high"))
        held.append((low <= values[steps:]) & (values[steps:] <= high))
    return float(np.mean(held))


def false_seasons(runs, is_walk):
    draws = (np.random.default_rng(seed).normal(size=120) for seed in range(runs))
    results = (kalman(monthly(values.cumsum() if is_walk else values), forecast=0) for values in draws)
    return float(np.mean([result.values["period"] is not None for result in results]))
