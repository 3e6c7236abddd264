"""Regression that keeps the rows that lack a predictor, in CPU time."""

import time

import numpy as np

from tests.regression import gap_worlds, worlds


def wide(random, rows, predictors=15):
    columns = random.normal(size=(predictors, rows)) + random.normal(size=rows)
    y = columns[0] + random.normal(size=rows)
    columns[random.random(columns.shape) < 0.2] = np.nan
    return {**{f"x{place}": values for place, values in enumerate(columns)}, "y": y}, {}, {}


def timed(world, rows):
    columns, options, _ = world(np.random.default_rng(0), rows)
    began = time.process_time()
    result = worlds.regress(columns, **options)
    return f"{time.process_time() - began:.2f} s, {result.values['imputations']} imputations"


def run():
    timed(gap_worlds.lifetimes, 100)
    for name in ("plain", "categorical", "curved", "lifetimes", "several"):
        yield f"500 rows, {name}", timed(getattr(gap_worlds, name), 500), "0.4 s"
    for rows in (10_000, 100_000):
        yield f"{rows:,} rows, 15 predictors with 20% missing", timed(wide, rows), ""
