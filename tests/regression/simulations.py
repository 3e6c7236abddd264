"""How often the intervals of regressions and summaries hold, and their claims are false, with default settings."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from tests.regression import gap_worlds, summary_worlds, worlds
from tests.regression.worlds import SLOPES, regress
from tests.support.rates import Rate
from workbench.analyses.regression.forecast import Forecast
from workbench.engine.regression.readings import NoUniqueFitError

LEAST = 0.93
# So few rows often show no sign of their unequal spread, and then get the errors of least squares.
_TOO_FAINT = ("slightly unequal spread, 50 rows", "a fifth of 20 rows thrice as noisy")


def fits(world, runs, **more):
    """Tables with no finite maximum are refused, and so state nothing."""
    random = np.random.default_rng(0)
    for _ in range(runs):
        columns, options = world(random)
        with suppress(NoUniqueFitError):
            yield regress(columns, **options, **more)


def holds(interval, truth):
    return interval[0] <= truth <= interval[1]


def slope_coverage(name, runs, **more):
    return np.mean([holds(result.values["intervals"]["x"], 1) for result in fits(SLOPES[name], runs, **more)])


def new_reading_coverage(world, fresh, runs, where=lambda x: x == x):
    """`fresh` is a world like `world`, from which the new readings come."""
    random = np.random.default_rng(1)
    held = []
    for result in fits(world, runs):
        model = result.outputs.model
        columns, _ = fresh(random)
        terms = model.scene.terms
        design = terms.design(terms.bases(columns), len(columns["x"]))
        _, low, high = Forecast(model, 0.95).answers(design, None).values()
        readings = columns.get("lived", columns["y"])
        held += ((low <= readings) & (readings <= high))[where(columns["x"])].tolist()
    return np.mean(held)


def lifetime_coverage(runs):
    """Of the hazard ratio, and of survival past time 1 where x and z are 0."""
    held = []
    for result in fits(SLOPES["Weibull lifetimes, 25 rows"], runs, distribution="weibull"):
        _, *interval = Forecast(result.outputs.model, 0.95).survival(np.array([[1.0, 0, 0]]), np.ones(1))
        hazard_ratio = np.exp(-1 / worlds.LIFETIME_SIGMA)
        held.append(
            [holds(result.values["hazard_ratio_intervals"]["x"], hazard_ratio), holds(np.ravel(interval), np.exp(-1))]
        )
    return np.mean(held, axis=0)


def unrelated(world, random):
    columns, options = world(random)
    return {**columns, "y": columns["y"] - columns["x"]}, options


def false_claims(name, runs):
    results = fits(partial(unrelated, SLOPES[name]), runs)
    return np.mean(["no clear change" not in result.headline for result in results])


_FANNING = SLOPES["spread in step with x, 200 rows"]
_WEIBULL = SLOPES["Weibull lifetimes, 25 rows"]
_SERIES = partial(worlds.series, rows=100, carry=0.8)
NEW_READINGS = {
    "6 rows": (SLOPES["6 rows"], SLOPES["6 rows"]),
    "20 rows, half censored": (SLOPES["20 rows, half censored"],) * 2,
    "5 subjects, for a new one": (SLOPES["5 subjects"],) * 2,
    "carry-over 0.8, 100 rows": (_SERIES, _SERIES),
    "spread in step with x, 30 rows": (SLOPES["spread in step with x, 30 rows"],) * 2,
    "Weibull lifetimes, 25 rows": (_WEIBULL, _WEIBULL),
    "log-normal lifetimes, 60 rows": (SLOPES["log-normal lifetimes, 60 rows"],) * 2,
}


def noisiest_readings_coverage(runs):
    return new_reading_coverage(_FANNING, _FANNING, runs, where=lambda x: x > 2)


def rates(runs=1000):
    def rate(what, simulated):
        return Rate(what, 0.95, simulated, runs, least=LEAST)

    for name in SLOPES:
        found = rate(f"slope: {name}", slope_coverage(name, runs))
        if name in _TOO_FAINT:
            found = replace(found, remark=f"{slope_coverage(name, runs, errors='robust'):.1%} with --errors robust")
        yield found
    for name, pair in NEW_READINGS.items():
        yield rate(f"new reading: {name}", new_reading_coverage(*pair, runs))
    yield rate("new reading: the noisiest seventh, spread in step with x", noisiest_readings_coverage(runs))
    for what, simulated in zip(("hazard ratio", "survival past a time"), lifetime_coverage(runs), strict=True):
        yield rate(f"{what}: Weibull lifetimes, 25 rows", simulated)
    for name in ("30 rows, 10 predictors", "random walks, 200 rows", "20 subjects"):
        yield Rate(f"a claim in noise: {name}", 0.05, false_claims(name, runs), runs, most=0.07)
    others = [result.values["errors"] != "classical" for result in fits(partial(worlds.independent, rows=100), runs)]
    yield Rate("other errors than least squares' where those are right", 0.05, np.mean(others), runs, most=0.08)
    for name in gap_worlds.GAPS:
        # Each run is dozens of fits.
        found = gap_worlds.outcomes(name, few := max(1, runs // 4), imputations=20)
        remark = f"bias {found[:, 0, 0].mean():+.3f}"
        yield Rate(f"slope with gaps: {name}", 0.95, found[:, :, 1].mean(), few, least=LEAST, remark=remark)
    for name in summary_worlds.COLUMNS:
        for what, simulated in zip(summary_worlds.STATED, summary_worlds.coverage(name, runs), strict=True):
            yield rate(f"{what}: {name}", simulated)
    yield rate("share: 20 rows", summary_worlds.share_coverage(summary_worlds.exact, 20, runs))
    yield rate("share: 12 subjects of 6 rows", summary_worlds.share_coverage(summary_worlds.subjects, 72, runs))
    for name in summary_worlds.ALIKE:
        yield Rate(
            f"a difference in noise: {name}", 0.05, summary_worlds.false_differences(name, runs), runs, most=0.07
        )
