"""Working out a table's roles, which opening it includes, and finding copied rows, which folds and bounds ask for."""

from functools import partial

import numpy as np

from tests.benchmarks.timing import chosen, marked, seconds
from workbench.analyses.tables.role_summary import RoleSummary
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset
from workbench.models.tables.roles.settling import with_roles

HEADINGS = ("Table of 20 columns", "Rows", "Roles (s)", "Subjects and copies (s)", "Found")
SECONDS_A_MILLION_ROWS = 0.25


def measurements(rows, random):
    return [Column.of_numbers(f"n{index}", random.normal(100, 30, rows).round(3)) for index in range(20)]


def labels(rows, random):
    return [Column.of_categories(f"c{index}", random.random(rows) < 0.1, "ab") for index in range(20)]


def visits(rows, random):
    return [
        Column.of_numbers("patient_id", np.arange(rows) // 5),
        Column.of_numbers("visit", np.arange(rows) % 5),
        Column.of_numbers("age", np.where(random.random(rows) < 0.02, 999, random.integers(18, 90, rows))),
        *measurements(rows, random)[3:],
    ]


def doubled(rows, random):
    return [column.take(np.arange(rows) // 2) for column in measurements(rows, random)]


TABLES = {maker.__name__: maker for maker in (measurements, labels, visits, doubled)}


def run():
    for name in chosen(TABLES):
        for rows in (100_000, 1_000_000):
            plain = Dataset(name, tuple(TABLES[name](rows, np.random.default_rng(0))))
            settling = seconds(partial(with_roles, plain), 3)
            table = with_roles(plain)
            grouping = seconds(partial(RoleSummary.of, table))
            shown = marked(f"{settling:.3f}", settling > SECONDS_A_MILLION_ROWS)
            yield name, f"{rows:,}", shown, f"{grouping:.3f}", RoleSummary.of(table).line()
