"""The simulated network of the thesis: 64 directed transmitters on 5 x 5 km."""

from workbench.analyses.positioning.simulate import SimulatorSettings, simulated_tables
from workbench.projects.pages import PageId, PageState
from workbench.projects.state import ProjectState, new_id

LOCATE_KEY, SIMULATOR_KEY, PLAN_KEY = "positioning", "positioning simulator", "positioning plan"


def drive(settings: SimulatorSettings | None = None) -> ProjectState:
    """A survey, a drive and their transmitters, ready to be located."""
    state, items = ProjectState(), {"ids": ""}
    for source, table in simulated_tables(settings or SimulatorSettings()).items():
        items[source] = new_id()
        state = state.with_item(items[source], table)
    without_plans = state.with_page(PLAN_KEY, PageState())
    return without_plans.handed_over(PageId("positioning", LOCATE_KEY), items, {"track": "track"})


def planner() -> ProjectState:
    return ProjectState().with_page(SIMULATOR_KEY, PageState()).handed_over(PageId("positioning", SIMULATOR_KEY))
