"""Seeded columns whose distribution is known, and how often their summaries hold."""

from functools import partial

import numpy as np
from scipy import integrate, stats

from tests.regression.worlds import as_dataset, carried_over
from workbench.analyses.regression.summaries.settings import SummarySettings
from workbench.analyses.regression.summaries.summarise import SUMMARISE
from workbench.analyses.tables.inputs import TableInputs
from workbench.engine.progress import Progress
from workbench.models.tables.censoring import Bounds
from workbench.models.tables.column import Column

WEIBULL = stats.weibull_min(1.5, scale=10)


def summarise(columns, **options):
    return SUMMARISE(TableInputs(as_dataset(columns)), SummarySettings(response="y", **options), Progress())


def between(lower, upper):
    return Column.of_bounds("y", Bounds.between(lower, upper))


def exact(random, truth, rows):
    return {"y": truth.rvs(rows, random_state=random)}, {}


def non_detects(random, truth, rows, shares=(0.3, 0.5)):
    y = truth.rvs(rows, random_state=random)
    limits = random.choice(truth.ppf(shares), rows)
    return {"y": between(np.where(y < limits, -np.inf, y), np.maximum(y, limits))}, {}


def lifetimes(random, truth, rows, watched=25):
    y = truth.rvs(rows, random_state=random)
    limits = random.uniform(0, watched, rows)
    return {"y": np.minimum(y, limits), "event": y < limits}, {"event": "event"}


def inspected(random, truth, rows):
    """Each is looked at about every third unit of time, on a schedule of its own."""
    y = truth.rvs(rows, random_state=random)
    phases = random.uniform(0, 3, rows)
    upper = phases + 3 * np.ceil((y - phases) / 3)
    return {"y": between((upper - 3).clip(0), upper)}, {}


def subjects(random, truth, rows, each=6):
    codes = np.arange(rows) // each
    scores = 0.8 * random.normal(size=rows)[codes] + 0.6 * random.normal(size=rows)
    return {"y": truth.ppf(stats.norm.cdf(scores)), "s": codes}, {"group": "s"}


def daily(random, truth, rows):
    dates = Column.of_dates("date", np.datetime64("2024-01-01") + np.arange(rows))
    return {"y": truth.ppf(stats.norm.cdf(carried_over(random, rows, 0.6))), "date": dates}, {}


COLUMNS = {
    "8 normal values": (exact, stats.norm(10, 2), 8),
    "15 log-normal values, σ = 1": (exact, stats.lognorm(1), 15),
    "500 log-normal values, σ = 1.5": (exact, stats.lognorm(1.5), 500),
    "10 log-normal results, σ = 1, 40% non-detects": (non_detects, stats.lognorm(1), 10),
    "25 log-normal results, σ = 1.5, 40% non-detects": (non_detects, stats.lognorm(1.5), 25),
    "60 log-normal results, σ = 2, 70% non-detects": (partial(non_detects, shares=(0.6, 0.8)), stats.lognorm(2), 60),
    "30 gamma results, 40% non-detects": (non_detects, stats.gamma(0.7), 30),
    "15 lifetimes": (lifetimes, WEIBULL, 15),
    "150 lifetimes, 60% censored": (partial(lifetimes, watched=14), WEIBULL, 150),
    "80 lifetimes between inspections": (inspected, WEIBULL, 80),
    "8 subjects of 6 rows": (subjects, stats.norm(10, 2), 48),
    "20 subjects of 6 log-normal rows": (subjects, stats.lognorm(1), 120),
    "200 days with carry-over 0.6": (daily, stats.norm(10, 2), 200),
}
STATED = ("median", "90% quantile", "mean", "upper limit of the mean")


def _holds(interval, truth):
    low, high = interval
    return (low is None or low <= truth) and (high is None or truth <= high)


def coverage(name, runs):
    """For each of `STATED`. A quantile's interval is where the curve's band holds its share, so this tests both."""
    world, truth, rows = COLUMNS[name]
    random = np.random.default_rng(0)
    held = []
    for _ in range(runs):
        columns, options = world(random, truth, rows)
        values = summarise(columns, **options).values
        found = values["groups"]["all"]
        mean = (
            truth.mean() if values["horizon"] is None else integrate.fixed_quad(truth.sf, 0, values["horizon"], n=20)[0]
        )
        held.append(
            [
                _holds(found["median_interval"], truth.median()),
                _holds(found["quantile_intervals"]["0.9"], truth.ppf(0.9)),
                _holds(found["mean_interval"], mean),
                _holds((None, found["mean_upper_limit"]), mean),
            ]
        )
    return np.mean(held, axis=0)


def _categories(random, truth, rows, world=exact):
    columns, options = world(random, truth, rows)
    return {**columns, "y": Column.of_categories("y", np.digitize(columns["y"], (-0.3, 1)), "abc")}, options


def _higher_limits_in_one_group(random, truth, rows):
    parts = [non_detects(random, truth, rows // 3, (share,))[0]["y"].bounds() for share in (0.7, 0.2, 0.2)]
    return {"y": Column.of_bounds("y", Bounds.stacked(parts))}, {}


ALIKE = {
    "18 normal values": (exact, stats.norm(), 18),
    "30 log-normal values": (exact, stats.lognorm(1.5), 30),
    "60 results, with higher limits in one group": (_higher_limits_in_one_group, stats.lognorm(1), 60),
    "60 lifetimes": (lifetimes, WEIBULL, 60),
    "60 lifetimes between inspections": (inspected, WEIBULL, 60),
    "12 subjects of 6 rows": (subjects, stats.norm(), 72),
    "210 days with carry-over 0.6": (daily, stats.norm(), 210),
    "24 categories": (_categories, stats.norm(), 24),
    "categories of 24 subjects": (partial(_categories, world=subjects), stats.norm(), 144),
}


def false_differences(name, runs):
    """Between the first third of the rows and the rest."""
    world, truth, rows = ALIKE[name]
    random = np.random.default_rng(0)
    claims = []
    for _ in range(runs):
        columns, options = world(random, truth, rows)
        result = summarise({**columns, "b": np.arange(rows) < rows // 3}, by="b", **options)
        claims.append(result.headline.startswith("There is a difference"))
    return np.mean(claims)


def share_coverage(world, rows, runs):
    random = np.random.default_rng(0)
    tables = (_categories(random, stats.norm(), rows, world) for _ in range(runs))
    found = (summarise(columns, **options).values["groups"]["all"]["share_intervals"] for columns, options in tables)
    return np.mean([_holds(each["c"], stats.norm.sf(1)) for each in found if "c" in each])
