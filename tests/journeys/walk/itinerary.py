"""Where a walk's rounds begin, and what it has to have worked on by the end."""

from typing import NamedTuple

from workbench.features import Example
from workbench.features.catalogue import EXAMPLES, PANELS
from workbench.ui.panels.networks.kind_choice import KindChoice
from workbench.ui.panels.networks.kinds import KINDS

_BESIDES = ("submodel", "floating panel", "split panels", "kept results compared", "dialog: Edit figure")


class Stop(NamedTuple):
    """With an `example`, a round begins by opening it. `page` is the title of one of the panel's tabs."""

    panel: str
    page: str = ""
    example: Example | None = None


def every_panel(random):
    return random.sample([Stop(entry.name) for entry in PANELS[1:]], len(PANELS) - 1)


def every_example_and_page(random):
    """A panel's later pages are dealt out among its examples, which give them something to work on."""
    visits = []
    for entry in PANELS[1:]:
        own = [[Stop(entry.name, example=example)] for example in EXAMPLES if example.panel == entry.name]
        own = own or [[Stop(entry.name)]]
        for page in entry.pages[1:]:
            random.choice(own).append(Stop(entry.name, page.title))
        visits += own
    random.shuffle(visits)
    return [stop for visit in visits for stop in visit]


def places_to_cover():
    pages = [f"{entry.name}: {page.title}" for entry in PANELS for page in entry.pages]
    return [*(entry.name for entry in PANELS), *pages, *(f"node: {kind.__name__}" for kind in KINDS), *_BESIDES]


def places_on_view(window, dialog):
    docks, current = window.docks.docks, window.docks.current
    if dialog is not None:
        yield f"dialog: {dialog.windowTitle()}"
    on_view = [entry for entry in PANELS if docks[entry.name].isVisible()]
    yield from (entry.name for entry in on_view)
    if any(docks[entry.name].isFloating() for entry in on_view):
        yield "floating panel"
    if sum(not entry.at_side and not docks[entry.name].isFloating() for entry in on_view) > 1:
        yield "split panels"
    if not (panel := window.docks.panel(current)).isVisible():
        return
    if (tabs := panel.page_tabs()) is not None:
        yield f"{current}: {tabs.tabText(tabs.currentIndex())}"
    if current == "kept" and panel.view.shared.isVisible():
        yield "kept results compared"
    if current == "network" and panel.editing.document is not None:
        yield from (f"node: {choice.key}" for choice in panel.findChildren(KindChoice) if choice.isVisible())
        if panel.editing.document.drawing.submodels:
            yield "submodel"
