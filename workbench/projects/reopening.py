"""Puts the project back as it has to be for a result to be asked for again."""

from collections.abc import Collection

from workbench.analyses.listing import analysis_named
from workbench.analyses.networks.evidence import EvidenceSettings, read_scenario
from workbench.models.networks.document import NetworkDocument
from workbench.models.report import Request
from workbench.models.tables.dataset import Dataset
from workbench.projects.pages import PageId, PageState, explain_key
from workbench.projects.requests import items_of
from workbench.projects.state import ProjectState

_CHOSEN_NODES = ("target", "state", "joint")


def with_page_asking(state: ProjectState, request: Request, page: PageId, pickers: Collection[str]) -> ProjectState:
    """With the page on view, and the request's inputs and options chosen in it."""
    options = analysis_named(request.analysis).settings.parse(request.settings).model_dump()
    items = {name: request.items[name][0] if name in request.items else "" for name in pickers}
    return state.with_page(page.key, PageState(items, options)).handed_over(page)


def with_subject_on_view(state: ProjectState, request: Request, pickers: Collection[str]) -> ProjectState:
    """An input that has no picker is the table or the network on view, and evidence is entered in the network.

    Raises InputError if an input has been removed, or the network no longer has what was observed.
    """
    settings = analysis_named(request.analysis).settings.parse(request.settings)
    for name, item in items_of(request, state).items():
        key = request.items[name][0]
        if name not in pickers and isinstance(item, Dataset):
            state = state.with_view("data", key)
        elif name not in pickers and isinstance(item, NetworkDocument):
            state = state.with_view("network", key)
            if isinstance(settings, EvidenceSettings):
                state = state.with_item(key, item.with_scenario(read_scenario(item.network, settings)))
            if nodes := settings.model_dump(include=set(_CHOSEN_NODES)):
                state = state.with_choices(explain_key(key), options=nodes)
    return state
