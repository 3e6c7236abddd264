"""Seeded tables of numbers and categories for the search: with nothing to find, and with known arcs."""

import numpy as np

from workbench.analyses.tables.roles import overridden
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset

PLANTED = {frozenset(arc) for arc in (("c0", "c1"), ("c0", "x0"), ("x0", "x2"), ("x1", "x2"), ("x2", "x3"))}


def mixed_table(codes, numbers, random, missing=0.0, subjects=None):
    """`codes` and `numbers` have a row for each column."""

    def blanked(values, blank):
        return np.where(random.random(len(values)) < missing, blank, values)

    columns = [
        Column.of_categories(f"c{place}", blanked(values, -1), list("abcdefgh"[: values.max() + 1]))
        for place, values in enumerate(codes)
    ]
    columns += [Column.of_numbers(f"x{place}", blanked(values, np.nan)) for place, values in enumerate(numbers)]
    if subjects is None:
        return Dataset("cases", tuple(columns))
    table = Dataset("cases", (*columns, Column.of_numbers("subject", subjects)))
    return overridden(table, "subject", "subject", "subject")


def planted(random, rows, missing=0.0):
    group = random.integers(3, size=rows)
    kind = (group == 0) ^ (random.random(rows) < 0.15)
    numbers = random.normal(size=(5, rows))
    numbers[0] += group
    numbers[2] += 0.8 * numbers[0] - 0.8 * numbers[1]
    numbers[3] += 0.7 * numbers[2]
    return mixed_table([group, kind.astype(int)], numbers, random, missing)


def noise(random, rows=300, numbers=8, missing=0.0):
    return mixed_table(random.integers(3, size=(3, rows)), random.normal(size=(numbers, rows)), random, missing)


def by_subject(random):
    subjects = np.arange(450) // 15
    numbers = random.normal(size=(6, 30))[:, subjects] + random.normal(size=(6, 450)) * np.linspace(0, 2, 6)[:, None]
    return mixed_table(random.integers(2, size=(2, 30))[:, subjects], numbers, random, subjects=subjects)


def gaps_by_a_number(random):
    numbers = random.normal(size=(6, 400))
    numbers[1:][random.random((5, 400)) < np.where(numbers[0] > 0, 0.7, 0.1)] = np.nan
    return mixed_table([], numbers, random)


NUMBER_NOISE = {
    "25 numbers": lambda random: noise(random, numbers=25),
    "numbers in 25 rows": lambda random: noise(random, rows=25),
    "numbers, 40% missing": lambda random: noise(random, missing=0.4),
    "numbers with long tails": lambda random: mixed_table(
        random.integers(3, size=(4, 400)), random.standard_t(4, size=(6, 400)), random
    ),
    "numbers of repeated subjects": by_subject,
    "gaps that depend on a number": gaps_by_a_number,
}
