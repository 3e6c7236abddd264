"""Seeded tables with gaps in their predictors. A world gives its columns and options, and its true coefficients."""

from functools import partial

import numpy as np
from scipy import special

from tests.regression import worlds
from workbench.models.tables.column import Column


def hidden(random, values, by, strength=1.5, offset=-0.6):
    """Cells go missing more often as `by` rises: about 40% of them."""
    scores = (by - by.mean()) / by.std()
    return np.where(random.random(len(by)) < special.expit(offset + strength * scores), np.nan, values)


def plain(random, rows, slope=1.0, noise=1.0, **options):
    z = random.normal(size=rows)
    x = 0.5 * z + random.normal(size=rows)
    y = slope * x + 0.5 * z + noise * random.normal(size=rows)
    return {"x": hidden(random, x, y), "z": z, "y": y}, options, {"x": slope, "z": 0.5}


def several(random, rows):
    """Hardly a row is complete."""
    columns = random.normal(size=(6, rows)) + random.normal(size=rows)
    y = columns[0] + 0.5 * columns[1] + 1.5 * random.normal(size=rows)
    names = ["x", "z", "z2", "z3", "z4", "z5"]
    gappy = {name: hidden(random, values, y, 0.7, -1) for name, values in zip(names, columns, strict=True)}
    return {**gappy, "y": y}, {}, {"x": 1, "z": 0.5}


def skewed(random, rows):
    z = random.normal(size=rows)
    x = np.exp(0.3 * z + 0.7 * random.normal(size=rows))
    y = x + 0.5 * z + random.normal(size=rows)
    return {"x": hidden(random, x, y), "z": z, "y": y}, {}, {"x": 1, "z": 0.5}


def logged(random, rows):
    columns, _, _ = plain(random, rows)
    return {**columns, "x": np.exp(columns["x"])}, {"shapes": {"x": "log"}}, {"log(x)": 1}


def curved(random, rows):
    x = random.normal(size=rows)
    y = x + x**2 + random.normal(size=rows)
    return {"x": hidden(random, x, y, 1), "y": y}, {"shapes": {"x": "quadratic"}}, {"x": 1, "x^2": 1}


def interacting(random, rows):
    x, z = random.normal(size=(2, rows))
    y = x + z + x * z + random.normal(size=rows)
    columns = {"x": hidden(random, x, y, 1, -1), "z": hidden(random, z, y, 1, -1), "y": y}
    return columns, {"interactions": ("x:z",)}, {"x": 1, "x:z": 1}


def categorical(random, rows):
    codes = random.integers(3, size=rows)
    z = np.array([0, 1, -1])[codes] + random.normal(size=rows)
    y = np.array([0, 1, 2])[codes] + 0.5 * z + random.normal(size=rows)
    x = Column.of_categories("x", np.nan_to_num(hidden(random, codes, y), nan=-1), ("a", "b", "c"))
    return {"x": x, "z": z, "y": y}, {}, {"x=b": 1, "x=c": 2}


def lifetimes(random, rows):
    columns, options = worlds.lifetimes(random, rows, "weibull")
    return {**columns, "x": hidden(random, columns["x"], np.log(columns["y"]))}, options, {"x": 1}


def of_another(world, random, **shape):
    """Gaps at random in a world of `worlds`."""
    columns, options = world(random, **shape)
    return {**columns, "x": hidden(random, columns["x"], columns["y"], 0)}, options, {"x": 1}


def whole_subjects(random, groups):
    """A subject's one value is missing in all of its rows."""
    codes = np.arange(groups).repeat(6)
    x = random.normal(size=groups)
    y = x[codes] + random.normal(size=groups)[codes] + 0.6 * random.normal(size=len(codes))
    means = np.bincount(codes, y)
    return {"x": hidden(random, x, means, 1)[codes], "y": y, "g": codes}, {"group": "g"}, {"x": 1}


GAPS = {
    "200 rows": partial(plain, rows=200),
    "30 rows": partial(plain, rows=30),
    "2,000 rows": partial(plain, rows=2000),
    "no effect": partial(plain, rows=100, slope=0.0),
    "little noise": partial(plain, rows=200, noise=0.05),
    "a third censored": partial(plain, rows=200, floor=-0.7),
    "six incomplete predictors": partial(several, rows=200),
    "a skewed predictor": partial(skewed, rows=200),
    "a logarithm": partial(logged, rows=200),
    "a curve": partial(curved, rows=200),
    "an interaction": partial(interacting, rows=200),
    "a category": partial(categorical, rows=200),
    "Weibull lifetimes": partial(lifetimes, rows=200),
    "20 subjects": partial(of_another, worlds.grouped, groups=20),
    "40 subjects, missing whole": partial(whole_subjects, groups=40),
    "spread in step with x": partial(of_another, worlds.fanning, rows=200),
    "carry-over 0.8": partial(of_another, worlds.series, rows=100, carry=0.8),
}


def outcomes(name, runs, **more):
    """(runs, terms, 2): each estimate's error, and whether its interval held."""
    random = np.random.default_rng(0)
    found = []
    for run in range(runs):
        columns, options, truth = GAPS[name](random)
        values = worlds.regress(columns, seed=run, **options, **more).values
        ends = values["intervals"]
        found.append(
            [
                (values["coefficients"][term] - true, ends[term][0] <= true <= ends[term][1])
                for term, true in truth.items()
            ]
        )
    return np.array(found)
