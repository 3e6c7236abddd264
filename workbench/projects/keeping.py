"""What is kept of a result, and which kept results are on view."""

from dataclasses import replace
from itertools import count

from workbench.analyses.listing import analysis_named
from workbench.models.kept import KeptResult
from workbench.models.result import Result
from workbench.projects.requests import request_of
from workbench.projects.state import ProjectState

MOST_COMPARED = 4
_TICKED = "kept beside"


def kept_from(result: Result, state: ProjectState) -> KeptResult:
    """Raises InputError if it is out of date. Outputs that no page files in the project cannot be saved."""
    is_filed = any(result is other for other in state.results.values())
    title, taken = analysis_named(result.analysis).title, {kept.name for kept in state.kept.values()}
    # Numbered from the first, which would otherwise read like its panel's entry in the navigator.
    name = next(name for number in count(1) if (name := f"{title} {number}") not in taken)
    return KeptResult(name, request_of(result, state), result if is_filed else result.with_outputs(None), is_filed)


def is_current(kept: KeptResult, state: ProjectState) -> bool:
    used = kept.request.all_items()
    return all(key in state.items and state.items[key].revision == revision for key, revision in used)


def replacing(state: ProjectState, old: str, new: str) -> ProjectState:
    """The new one takes the old one's name and place."""
    return state.without_kept(new).with_kept(old, replace(state.kept[new], name=state.kept[old].name))


def on_view(state: ProjectState) -> str:
    key = state.view.get("kept", "")
    return key if key in state.kept else next(reversed(list(state.kept)), "")


def of_its_kind(state: ProjectState, key: str) -> list[str]:
    analysis = state.kept[key].request.analysis
    return [other for other, kept in state.kept.items() if kept.request.analysis == analysis and other != key]


def compared(state: ProjectState) -> list[str]:
    """The one on view and those ticked beside it, in the order in which they were kept."""
    if not (key := on_view(state)):
        return []
    ticked = [other for other in of_its_kind(state, key) if other in state.view.get(_TICKED, "").split()]
    return [other for other in state.kept if other in (key, *ticked[: MOST_COMPARED - 1])]


def showing(state: ProjectState, key: str, *beside: str) -> ProjectState:
    return state.with_view("kept", key).with_view(_TICKED, " ".join(beside))
