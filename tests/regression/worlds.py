"""Seeded tables whose truth is known. In each, the slope of `x` is 1. A world gives its columns and its options."""

from functools import partial

import numpy as np
from scipy import signal

from workbench.analyses.regression.fit import REGRESS, RegressionInputs
from workbench.analyses.regression.settings import RegressionSettings
from workbench.engine.progress import Progress
from workbench.engine.regression.noise import LIFETIME_NOISES
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset

LIFETIME_SIGMA = 0.8


def as_dataset(columns):
    made = (
        values if isinstance(values, Column) else Column.of_numbers(name, values) for name, values in columns.items()
    )
    return Dataset("readings", tuple(made))


def regress(columns, **options):
    predictors = tuple(name for name in columns if name[0] in "xz")
    settings = RegressionSettings(**{"response": "y", "predictors": predictors, **options})
    return REGRESS(RegressionInputs(as_dataset(columns)), settings, Progress())


def carried_over(random, rows, carry):
    """An autoregression of variance 1, or with `carry` 1 a random walk."""
    steps = random.normal(size=rows)
    if carry < 1:
        steps[1:] *= np.sqrt(1 - carry**2)
    return signal.lfilter([1], [1, -carry], steps)


def independent(random, rows, others=0):
    x = random.normal(size=rows)
    columns = {"x": x, **{f"z{index}": random.normal(size=rows) for index in range(others)}}
    return {**columns, "y": x + random.normal(size=rows)}, {}


def censored(world, floor, random, **shape):
    columns, options = world(random, **shape)
    return columns, {**options, "floor": floor}


def fanning(random, rows):
    x = random.exponential(size=rows)
    return {"x": x, "y": x + x * random.normal(size=rows)}, {}


def slightly_uneven(random, rows):
    x = random.normal(size=rows)
    return {"x": x, "y": x + np.sqrt(1 + x**2 / 2) * random.normal(size=rows)}, {}


def noisy_minority(random, rows):
    x = random.permutation(rows) < rows // 5
    return {"x": x, "y": x + (1 + 2 * x) * random.normal(size=rows)}, {}


def grouped(random, groups, uneven=False, named=True):
    sizes = np.ceil(10 * random.lognormal(size=groups)).astype(int) if uneven else 10
    codes = np.arange(groups).repeat(sizes)
    x = random.normal(size=groups)[codes] + 0.3 * random.normal(size=len(codes))
    columns = {"x": x, "y": x + random.normal(size=groups)[codes] + 0.6 * random.normal(size=len(codes))}
    return ({**columns, "g": codes}, {"group": "g"}) if named else (columns, {})


def repeated_places(random, places):
    codes = random.permutation(np.arange(places).repeat(8))
    x = random.normal(size=places)[codes]
    return {"x": x, "y": x + random.normal(size=places)[codes] + 0.6 * random.normal(size=len(codes))}, {}


def series(random, rows, carry, trend=False, white=0.0):
    x = np.linspace(-2, 2, rows) if trend else carried_over(random, rows, carry)
    return {"x": x, "y": x + carried_over(random, rows, carry) + white * random.normal(size=rows)}, {}


def lifetimes(random, rows, distribution, watched=0.5):
    """`lived` is what no analyst has: each whole lifetime."""
    x = random.normal(size=rows)
    lived = np.exp(x + LIFETIME_SIGMA * LIFETIME_NOISES[distribution].quantile(random.random(rows)))
    limits = random.lognormal(watched, 1, rows)
    columns = {"x": x, "z": random.normal(size=rows), "y": np.minimum(lived, limits), "event": lived < limits}
    return {**columns, "lived": lived}, {"event": "event"}


SLOPES = {
    "6 rows": partial(independent, rows=6),
    "30 rows, 10 predictors": partial(independent, rows=30, others=9),
    "20 rows, half censored": partial(censored, independent, 0, rows=20, others=1),
    "60 rows, half censored": partial(censored, independent, 0, rows=60, others=1),
    "200 rows, 90% censored": partial(censored, independent, 1.8, rows=200),
    "spread in step with x, 30 rows": partial(fanning, rows=30),
    "spread in step with x, 200 rows": partial(fanning, rows=200),
    "spread in step with x, 200 rows, a third censored": partial(censored, fanning, 0.2, rows=200),
    "slightly unequal spread, 50 rows": partial(slightly_uneven, rows=50),
    "a fifth of 50 rows thrice as noisy": partial(noisy_minority, rows=50),
    "a fifth of 20 rows thrice as noisy": partial(noisy_minority, rows=20),
    "5 subjects": partial(grouped, groups=5),
    "20 subjects": partial(grouped, groups=20),
    "20 subjects of uneven size": partial(grouped, groups=20, uneven=True),
    "10 subjects, half censored": partial(censored, grouped, 0, groups=10),
    "30 batches that no column names": partial(grouped, groups=30, named=False),
    "30 places with repeated readings, shuffled": partial(repeated_places, places=30),
    "carry-over 0.6, 30 rows": partial(series, rows=30, carry=0.6),
    "carry-over 0.3, 100 rows": partial(series, rows=100, carry=0.3),
    "carry-over 0.9 under white noise, 200 rows": partial(series, rows=200, carry=0.9, white=1),
    "carry-over 0.8, 200 rows, half censored": partial(censored, series, 0, rows=200, carry=0.8),
    "a trend with carry-over 0.8, 100 rows": partial(series, rows=100, carry=0.8, trend=True),
    "a trend with carry-over 0.4, 30 rows": partial(series, rows=30, carry=0.4, trend=True),
    "random walks, 200 rows": partial(series, rows=200, carry=1),
    "Weibull lifetimes, 25 rows": partial(lifetimes, rows=25, distribution="weibull"),
    "log-normal lifetimes, 60 rows": partial(lifetimes, rows=60, distribution="lognormal"),
    "log-logistic lifetimes, 200 rows, 80% censored": partial(
        lifetimes, rows=200, distribution="loglogistic", watched=-1.7
    ),
}
