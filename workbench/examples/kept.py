"""Two results of one kind, kept and side by side."""

from dataclasses import replace

from workbench.analyses.regression.fit import REGRESS
from workbench.engine.progress import Progress
from workbench.examples.regression import well_water
from workbench.projects.keeping import kept_from, showing
from workbench.projects.state import ProjectState, new_id


def two_regressions() -> ProjectState:
    state = well_water()
    (table,) = state.items.values()
    for name, predictors in (("Depth alone", ("depth (m)",)), ("Depth and land use", ("depth (m)", "land use"))):
        settings = REGRESS.settings.parse(
            {**state.page("regression").options, "predictors": predictors, "scale": "log"}
        )
        result = REGRESS(REGRESS.inputs_from({"table": table}), settings, Progress())
        state = state.with_result("regression", result)
        state = state.with_kept(new_id(), replace(kept_from(result, state), name=name))
    return showing(state, *state.kept)
