"""The simulated network of the thesis: 64 directed transmitters on 5 x 5 km."""

import numpy as np

from workbench.analyses.positioning.locate import LOCATE
from workbench.analyses.positioning.settings import LocateInputs, LocateSettings
from workbench.analyses.positioning.simulate import SimulatorSettings, simulated_tables
from workbench.engine.progress import Progress
from workbench.projects.pages import PageId, PageState
from workbench.projects.state import ProjectState, new_id

LOCATE_KEY, SIMULATOR_KEY, PLAN_KEY = "positioning", "positioning simulator", "positioning plan"
SITE_PLAN_KEY = "positioning site plan"


def drive(settings: SimulatorSettings | None = None) -> ProjectState:
    """A survey, a drive and their transmitters, ready to be located."""
    state, items = ProjectState(), {"ids": ""}
    for source, table in simulated_tables(settings or SimulatorSettings()).items():
        items[source] = new_id()
        state = state.with_item(items[source], table)
    without_plans = state.with_page(PLAN_KEY, PageState())
    return without_plans.handed_over(PageId("positioning", LOCATE_KEY), items, {"track": "track"})


def site_to_improve() -> ProjectState:
    """A fitted site whose eastern half was surveyed only thinly."""
    tables = simulated_tables(SimulatorSettings(count=25, side=3000))
    survey = tables["survey"]
    kept = (survey.column("x").values < 1500) | (np.arange(survey.rows) % 5 == 0)
    inputs = LocateInputs(survey.take(np.flatnonzero(kept)), transmitters=tables["transmitters"])
    site = LOCATE(inputs, LocateSettings(compare=False), Progress()).outputs.site
    assert site is not None
    key = new_id()
    state = ProjectState().with_item(key, site.renamed("simulated site")).with_page(PLAN_KEY, PageState())
    return state.with_page(SITE_PLAN_KEY, PageState()).handed_over(PageId("positioning", SITE_PLAN_KEY), {"site": key})


def planner() -> ProjectState:
    return ProjectState().with_page(SIMULATOR_KEY, PageState()).handed_over(PageId("positioning", SIMULATOR_KEY))
