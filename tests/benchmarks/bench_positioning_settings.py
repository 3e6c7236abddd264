"""Auto's chief settings, chosen on five of the real sites and judged on the sixth, for each in turn."""

from contextlib import ExitStack
from functools import cache
from itertools import product
from unittest.mock import patch

import numpy as np

from tests.benchmarks.bench_positioning import SETS, nearest_neighbours, tables
from workbench.analyses.positioning.locate import LOCATE
from workbench.analyses.positioning.settings import LocateInputs, LocateSettings
from workbench.engine.progress import Progress

# The settings of the fit, and then those of locating.
FOR_ACCURACY = (
    {
        "fingerprints._EXPONENTS": ((1.0, 1.5, 2.7), (1.5, 2.7)),
        "auto_fit._PRIOR_WIDTH_IN_ERRORS": (0.5, 0.8),
        "auto_fit._DRIFT_DB": (1.0, 2.0),
    },
    # A share of 1 suits these sites, whose scans often repeat a spot, but costs simulated scans from all over 5 to 8%.
    {"twins._TWIN_SHARE": (0.6, 0.8)},
)
FOR_CIRCLES = (
    {"trial._AIM": (0.90, 0.92), "auto._OWN_MISFIT_POWER": (0.0, 0.5)},
    {"adapting._WIDENING_POWER": (0.0, 1.0, 1.5)},
)
MIDDLE_OF_TARGET = 0.91
read = cache(tables)


def choices(grid):
    return [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]


def run_with(chosen, inputs):
    with ExitStack() as patches:
        for name, value in chosen.items():
            patches.enter_context(patch(f"workbench.engine.positioning.{name}", value))
        return LOCATE(inputs, LocateSettings(compare=False), Progress())


def trials(of_fit, of_locating):
    """Each combination of settings, and its gain and coverage (combinations, sites, 2)."""
    combinations = [{**first, **second} for first in choices(of_fit) for second in choices(of_locating)]
    figures = []
    for name in SETS:
        survey, scans, transmitters = read(name)
        for first in choices(of_fit):
            site = run_with(first, LocateInputs(survey, transmitters=transmitters)).outputs.site
            for second in choices(of_locating):
                values = run_with({**first, **second}, LocateInputs(scans=scans, site=site)).values
                figures.append((1 - values["mean_error"] / nearest_neighbours(name), values["coverage_90"]))
    return combinations, np.reshape(figures, (len(SETS), len(combinations), 2)).transpose(1, 0, 2)


def left_out(what, combinations, figures, losses, target):
    """`figures` and `losses` are (combinations, sites)."""
    judged = []
    for index, name in enumerate(SETS):
        best = np.delete(losses, index, axis=1).mean(axis=1).argmin()
        judged.append(figures[best, index])
        yield f"{name}, left out: {what}", f"{judged[-1]:.1%} with {tuple(combinations[best].values())}", target
    yield f"Mean {what} of the sites left out", f"{np.mean(judged):.1%}", ""
    means = figures.mean(axis=1)
    yield f"Mean {what}, over the settings tried", f"{means.min():.1%} to {means.max():.1%}", ""
    yield f"Best {what} on all six", str(combinations[losses.mean(axis=1).argmin()]), ""


def run():
    combinations, figures = trials(*FOR_ACCURACY)
    yield from left_out("gain", combinations, figures[..., 0], -figures[..., 0], "8%, and 15% on average")
    combinations, figures = trials(*FOR_CIRCLES)
    misses = np.square(figures[..., 1] - MIDDLE_OF_TARGET)
    yield from left_out("coverage", combinations, figures[..., 1], misses, "87-95%")
