"""Finds out what a result was computed from, and computes it again from the project as it now stands."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from workbench.analyses.listing import analysis_named
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.models.report import Request
from workbench.models.result import Result
from workbench.projects.fits import fit_behind, is_outdated, last_fit
from workbench.projects.state import ProjectState


class Outcome(NamedTuple):
    """`items` are what the result was computed from, by the names of its inputs."""

    request: Request
    result: Result
    items: Mapping[str, Any]


def _revision(model: object) -> str | None:
    return getattr(model, "revision", None)


def request_of(result: Result, state: ProjectState) -> Request:
    """An input that the result replaced, as a fit replaces its network, is followed to its successor."""
    ids = {item.revision: key for key, item in state.items.items()}
    items, earlier = {}, {}
    for name, revision in result.inputs.items():
        makers = [other for other in state.results.values() if _revision(other.named_outputs().get(name)) == revision]
        if key := ids.get(revision) or ids.get(_revision(result.named_outputs().get(name)) or ""):
            items[name] = (key, state.items[key].revision)
            if result.analysis != "fit" and (fit := fit_behind(key, state)):
                earlier[name] = fit
        elif makers and makers[0] is not result:
            earlier[name] = request_of(makers[0], state)
        else:
            raise InputError(f"This result is out of date: its {name} has changed. Run it again first.")
    return Request(result.analysis, result.settings, items, earlier)


def inputs_are_unchanged(result: Result, state: ProjectState) -> bool:
    try:
        request_of(result, state)
    except InputError:
        return False
    return True


def items_of(request: Request, state: ProjectState) -> dict[str, Any]:
    if gone := [name for name, (key, _) in request.items.items() if key not in state.items]:
        raise InputError(f"Its {gone[0]} is no longer in the project. Undo brings it back.")
    return {name: state.items[key] for name, (key, _) in request.items.items()}


def run_again(request: Request, state: ProjectState, progress: Progress) -> Outcome:
    """The outcome's request has the revisions that were used. The project is left as it is.

    A network whose data has changed since its fit is fitted again first, and a fit begins where it first began.
    """
    models = items_of(request, state)
    earlier = {name: maker for name, maker in request.earlier.items() if name not in request.items}
    for name, (key, _) in request.items.items():
        if request.analysis == "fit" and (result := last_fit(key, state)) and result.outputs.before:
            models[name] = result.outputs.before.renamed(models[name].name)
        elif request.analysis != "fit" and (fit := fit_behind(key, state)):
            earlier[name] = fit
    for name, maker in earlier.items():
        if name not in request.items or is_outdated(maker, state):
            earlier[name], made, _ = run_again(maker, state, progress)
            model = made.named_outputs()[name]
            models[name] = models[name].with_network(model) if name in models else model
    analysis = analysis_named(request.analysis)
    result = analysis(analysis.inputs_from(models), analysis.settings.parse(request.settings), progress)
    items = {name: (key, state.items[key].revision) for name, (key, _) in request.items.items()}
    return Outcome(Request(request.analysis, result.settings, items, earlier), result, models)
