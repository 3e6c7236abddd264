"""Takes a kept result or a report's block back to the page that made it."""

from typing import NamedTuple

from workbench.errors import InputError
from workbench.features.catalogue import FEATURES
from workbench.models.report import Request
from workbench.models.result import Result
from workbench.projects.pages import PageId
from workbench.projects.reopening import with_page_asking, with_subject_on_view
from workbench.projects.requests import items_of
from workbench.ui.widgets.analysis_page import AnalysisPage
from workbench.ui.workspace import Workspace


class _Place(NamedTuple):
    request: Request
    id: PageId
    page: AnalysisPage


def reopen(workspace: Workspace, name: str, request: Request, result: Result | None = None) -> bool:
    """As one undoable step. Without a `result` that still holds, the analysis runs again. Tells whether it could."""
    try:
        _reopen(workspace, name, request, result)
    except InputError as error:
        workspace.notified.emit(f"“{name}” cannot be reopened. {error}", "warning")
        return False
    return True


def _reopen(workspace: Workspace, name: str, request: Request, result: Result | None) -> None:
    steps = [*(earlier for source, earlier in request.earlier.items() if source not in request.items), request]
    for step in steps:
        items_of(step, workspace.state)
    workspace.panel_requested.emit(_panel_of(request))
    places = [place for step in steps for place in _places(workspace, step)]
    state = with_subject_on_view(workspace.state, request, places[-1].page.sources if places else ())
    for place in places:
        state = with_page_asking(state, place.request, place.id, place.page.sources)
        workspace.jobs.cancel(place.page.key)
    if places and result is not None:
        state = state.with_result(places[-1].page.key, result)
    workspace.project.apply(f"Reopen “{name}”", state)
    for step, _, page in places:
        # A page may keep its choice of input somewhere of its own.
        for source in page.sources.keys() & step.items.keys():
            if page.item_id(source) != step.items[source][0]:
                page.pick(source, step.items[source][0])
    # Any later page is live, and follows the first.
    if outdated := [place.page for place in places if not place.page.is_current()]:
        outdated[0].run()


def _panel_of(request: Request) -> str:
    feature = next(feature for feature in FEATURES if request.analysis in (entry.name for entry in feature.analyses))
    return feature.panels[0].name


def _places(workspace: Workspace, request: Request) -> list[_Place]:
    """Empty for what the Data and Network panels work out by themselves."""
    window = workspace.parent()
    assert window is not None
    return [
        _Place(request, PageId(_panel_of(request), page.key), page)
        for page in window.findChildren(AnalysisPage)
        if page.analysis.name == request.analysis
    ]
