"""Simulated tables of numbers: single clouds of many shapes, and planted classes. Each has shape (rows, columns)."""

import numpy as np
from scipy import stats

from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset


def correlated(random, rows, columns, correlation=0.6):
    shared = random.normal(size=(rows, 1))
    return np.sqrt(correlation) * shared + np.sqrt(1 - correlation) * random.normal(size=(rows, columns))


def with_margins(distribution):
    return lambda random, rows, columns: distribution.ppf(stats.norm.cdf(correlated(random, rows, columns)))


def long_tailed(random, rows, columns):
    return correlated(random, rows, columns) / np.sqrt(random.chisquare(3, (rows, 1)) / 3)


def bent(random, rows, columns):
    table = random.normal(size=(rows, columns))
    table[:, -1] = 0.5 * table[:, -1] + 0.7 * table[:, 0] ** 2
    return table


ONE_CLOUD = {
    "normal noise": lambda random, rows, columns: random.normal(size=(rows, columns)),
    "uniform noise": lambda random, rows, columns: random.random((rows, columns)),
    "exponential noise": lambda random, rows, columns: random.exponential(size=(rows, columns)),
    "correlated": correlated,
    "skewed": with_margins(stats.gamma(2, loc=-1)),
    "lognormal": with_margins(stats.lognorm(1)),
    "very skewed, about 0": with_margins(stats.lognorm(1, loc=-1)),
    "counts": with_margins(stats.poisson(4)),
    "ratings from 0 to 10": with_margins(stats.randint(0, 11)),
    "long-tailed": long_tailed,
    "bent": bent,
}


def planted(random, rows, columns, classes, apart, cloud=ONE_CLOUD["normal noise"], weights=None):
    """Neighbouring centres are `apart` standard deviations from each other, on a ring. Also gives each row's class."""
    kinds = random.choice(classes, rows, p=weights)
    table = cloud(random, rows, columns)
    table = (table - table.mean(axis=0)) / table.std(axis=0)
    if columns == 1:
        return table + apart * kinds[:, None], kinds
    radius = apart / (2 * np.sin(np.pi / classes))
    table[:, 0] += radius * np.cos(2 * np.pi * kinds / classes)
    table[:, 1] += radius * np.sin(2 * np.pi * kinds / classes)
    return table, kinds


def as_table(numbers, random=None, missing=0.0):
    if missing:
        numbers = np.where(random.random(numbers.shape) < missing, np.nan, numbers)
    columns = (Column.of_numbers(f"x{place}", values.round(4)) for place, values in enumerate(numbers.T))
    return Dataset("cloud", tuple(columns))
