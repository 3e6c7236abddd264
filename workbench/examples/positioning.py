"""The simulated network of the thesis: 64 directed transmitters on 5 x 5 km."""

from workbench.analyses.positioning.simulate import SimulatorSettings, simulated_tables
from workbench.projects.state import ProjectState, new_id

LOCATE_KEY, SIMULATOR_KEY, PLAN_KEY = "positioning", "positioning simulator", "positioning plan"
_PAGE = "positioning page"


def drive(settings: SimulatorSettings | None = None) -> ProjectState:
    """A survey, a drive and their transmitters, ready to be located."""
    state, items = ProjectState(), {"ids": ""}
    for source, table in simulated_tables(settings or SimulatorSettings()).items():
        items[source] = new_id()
        state = state.with_item(items[source], table)
    state = state.with_settings(LOCATE_KEY, {"items": items, "options": {"track": "track"}})
    return state.with_settings(PLAN_KEY, {}).with_view(_PAGE, LOCATE_KEY)


def planner() -> ProjectState:
    return ProjectState().with_settings(SIMULATOR_KEY, {}).with_view(_PAGE, SIMULATOR_KEY)
