"""Planning on the six real surveys: suggested points against random ones, and expected errors against real ones.

Only the surveys are used. A quarter of each one's places is set aside to judge by, another quarter in each draw.
The random points are a hard rival: they come from the same places as the scans, which the suggestions must guess.
"""

from dataclasses import replace

import numpy as np
from scipy.spatial.distance import cdist
from scipy.stats import spearmanr

from tests.benchmarks.bench_positioning import SETS, tables
from tests.benchmarks.timing import chosen
from workbench.analyses.positioning.locate import LOCATE
from workbench.analyses.positioning.plan import PLAN, PlanInputs, PlanSettings
from workbench.analyses.positioning.settings import LocateInputs, LocateSettings
from workbench.analyses.positioning.site import read_site
from workbench.engine.positioning.survey import divide, floors_apart
from workbench.engine.progress import Progress

DRAWS = 12
SETTINGS = LocateSettings(compare=False, adapt=False)


class Ground:
    """A real survey, of which any places can be visited."""

    def __init__(self, name):
        self.table, _, self.transmitters = tables(name)
        self.site = read_site(LocateInputs(self.table), SETTINGS, Progress())
        self.division = divide(self.site.survey, np.random.default_rng(0))

    def set_aside(self, seed, scans):
        random = np.random.default_rng(seed)
        folds = random.permutation(self.division.folds)[:2].tolist()
        self.open = np.flatnonzero(~np.isin(self.division.places.folds, folds))
        self.scans = self.table.take(self.site.used[self.division.sample(scans, random, folds)])

    def located(self, places, without=()):
        survey = self.table.take(self.site.used[np.isin(self.division.place_of_row, places)])
        survey = replace(survey, columns=tuple(column for column in survey.columns if column.name not in without))
        return LOCATE(LocateInputs(survey, self.scans, self.transmitters), SETTINGS, Progress())

    def nearest_unvisited(self, site, suggested, visited):
        """Readings exist only where the real survey went."""
        points = self.site.frame.to_metres(site.frame.from_metres(suggested))
        floors = [self.site.floors.index(site.floors[int(floor)]) if site.floors else 0 for floor in suggested[:, 2]]
        places = floors_apart(self.division.places.points)
        left = list(np.setdiff1d(self.open, visited))
        wanted = floors_apart(np.column_stack([points, floors]))
        return [left.pop(cdist([point], places[left]).argmin()) for point in wanted]


def planned(site, **options):
    return PLAN(PlanInputs(site), PlanSettings(**options), Progress())


def one_draw(ground, seed):
    """Mean errors with a fifth of the places (at most 60), with half as many more at random, and as suggested."""
    ground.set_aside(seed, 300)
    order = np.random.default_rng(seed).permutation(ground.open)
    count = min(60, len(order) // 5)
    first = ground.located(order[:count])
    site = first.outputs.site
    suggested = planned(site, points=count // 2).outputs.map.outlook.suggested
    added = ground.nearest_unvisited(site, suggested, order[:count])
    later = (ground.located(places) for places in (order[: count + len(added)], [*order[:count], *added]))
    return [result.values["mean_error"] for result in (first, *later)]


def forecasts(name, ground):
    ground.set_aside(0, 600)
    whole = ground.located(ground.open)
    site = whole.outputs.site
    plan = planned(site)
    scans = whole.outputs.map.located
    errors = np.hypot(*(scans.estimates - scans.truth)[:, :2].T)
    expected = plan.outputs.map.errors[site.locator.grid.nearest(scans.truth)]
    rank = spearmanr(expected, errors, nan_policy="omit").statistic
    yield f"{name}: rank correlation of expected and real errors", f"{rank:.2f}, in {plan.seconds:.2f} s", "above 0"
    off = site.ids[::2]
    forecast = planned(site, off=off, points=0).values["expected_error"] / plan.values["expected_error"] - 1
    real = ground.located(ground.open, off).values["mean_error"] / whole.values["mean_error"] - 1
    yield f"{name}: every other transmitter off, expected / real", f"{forecast:+.0%} / {real:+.0%}", ""


def run():
    gains = []
    for name in chosen(SETS):
        ground = Ground(name)
        draws = np.array([one_draw(ground, seed) for seed in range(100, 100 + DRAWS)])
        before, random, suggested = draws.mean(axis=0)
        standard_error = np.std(draws[:, 1] - draws[:, 2], ddof=1) / random / np.sqrt(DRAWS)
        gains.append(1 - suggested / random)
        figures = f"{before:.3g} / {random:.3g} / {suggested:.3g} m, {gains[-1]:.1%} ± {standard_error:.1%} better"
        yield f"{name}: before / with random points / with suggested ones", figures, "better than random"
        yield from forecasts(name, ground)
    yield "Mean gain of suggested over random points", f"{np.mean(gains):.1%}", "above 0"
