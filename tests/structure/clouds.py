"""Simulated tables of numbers: single clouds of many shapes, and planted classes. Each has shape (rows, columns)."""

import numpy as np
from scipy import stats

from tests.support.rates import Rate
from workbench.analyses.structure.cluster import CLUSTER, ClusterSettings
from workbench.analyses.tables.inputs import TableInputs
from workbench.analyses.tables.roles import overridden
from workbench.engine.progress import Progress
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


def classes_found(table, **options):
    return CLUSTER(TableInputs(table), ClusterSettings(**options), Progress()).values["classes"]


def with_noise_categories(table, random):
    codes = [random.integers(0, size, table.rows) for size in (2, 4)]
    more = [Column.of_categories(f"c{place}", each, "abcd"[: each.max() + 1]) for place, each in enumerate(codes)]
    return Dataset(table.name, (*table.columns, *more))


def repeated_subjects(random):
    subjects = np.repeat(np.arange(40), 10)
    table = as_table(correlated(random, 40, 3)[subjects] + random.normal(0, 0.1, (400, 3)))
    table = Dataset(table.name, (*table.columns, Column.of_numbers("patient", subjects)))
    return overridden(table, "subject", "patient", "subject")


SINGLE = {
    **{name: lambda random, cloud=cloud: as_table(cloud(random, 500, 4)) for name, cloud in ONE_CLOUD.items()},
    "skewed, 60 rows": lambda random: as_table(ONE_CLOUD["skewed"](random, 60, 2)),
    "skewed, 20% missing": lambda random: as_table(ONE_CLOUD["skewed"](random, 500, 3), random, 0.2),
    "skewed, beside categories": lambda random: with_noise_categories(SINGLE["skewed"](random), random),
    "correlated, 100 x 30": lambda random: as_table(correlated(random, 100, 30)),
    "correlated, 300 x 80": lambda random: as_table(correlated(random, 300, 80)),
    "40 subjects of 10 rows": repeated_subjects,
}
FALSE_CLASS_CHANCE = 0.05


def class_rates(runs):
    most = FALSE_CLASS_CHANCE + 3 * np.sqrt(FALSE_CLASS_CHANCE * (1 - FALSE_CLASS_CHANCE) / runs)
    for name, world in SINGLE.items():
        split = np.mean([classes_found(world(np.random.default_rng(seed))) > 1 for seed in range(runs)])
        yield Rate(f"classes in one cloud: {name}", FALSE_CLASS_CHANCE, float(split), runs, most=most)
    for name, apart in (("normal noise", 4), ("skewed", 6)):
        tables = (planted(np.random.default_rng(seed), 500, 3, 3, apart, ONE_CLOUD[name])[0] for seed in range(runs))
        found = np.mean([classes_found(as_table(table)) == 3 for table in tables])
        yield Rate(f"three classes of {name}, {apart} sd apart, are found", 0.9, float(found), runs, least=0.8)
