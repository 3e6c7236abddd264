"""Loads or compiles the kernels of positioning."""

import numpy as np

from workbench.engine.positioning.closeness import closeness
from workbench.engine.positioning.evidence import Evidence
from workbench.engine.positioning.fingerprints import Fingerprints, Powing
from workbench.engine.positioning.grid import Grid, summarise
from workbench.engine.positioning.radio_map import RadioMap
from workbench.engine.positioning.shadowing import Levels, shadowed
from workbench.engine.positioning.survey import Survey
from workbench.engine.positioning.twins import with_twins
from workbench.engine.progress import Progress
from workbench.engine.regression import censored


def warm_up() -> None:
    censored.warm_up()
    halves = np.full((2, 2), 0.5, np.float32)
    grid = Grid(np.zeros(2), 1.0, np.ones((1, 1, 2), bool))
    survey = Survey(grid.points, halves)
    powing = Powing(0.0, 1.0)
    shadowed(halves, Levels(np.empty(0), halves, np.empty(0)), closeness(grid.points, grid.points, 1.0))
    neighbours = Fingerprints(survey, powing, 2).neighbours(halves, Progress())
    signals = RadioMap(halves, halves, halves, halves, np.ones(2, bool))
    cells = Evidence(signals, grid, powing, 1.0, 1.0).scores(halves, neighbours, survey)[0]
    with_twins(summarise(halves, grid, "median", cells), halves, halves[0], 1.0)
