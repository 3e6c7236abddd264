"""Makes Tab follow the order in which controls are read, whatever the order in which they were made."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QBoxLayout, QLayout, QWidget


def order_tab_stops(window: QWidget) -> None:
    """Call from the window's `focusNextPrevChild`, since controls come and go."""
    for earlier, later in pairwise(tab_stops(window)):
        QWidget.setTabOrder(earlier, later)


def tab_stops(parent: QWidget) -> Iterator[QWidget]:
    shown = [child for child in parent.children() if isinstance(child, QWidget) and child.isVisible()]
    layout = parent.layout()
    laid_out = _laid_out(layout, shown) if isinstance(layout, QBoxLayout) else []
    for child in dict.fromkeys([*laid_out, *sorted(shown, key=lambda child: (child.y(), child.x()))]):
        if child.isEnabled() and not child.isWindow():
            if child.focusPolicy() & Qt.FocusPolicy.TabFocus and child.focusProxy() is None:
                yield child
            yield from tab_stops(child)


def _laid_out(layout: QLayout, widgets: Sequence[QWidget]) -> list[QWidget]:
    """Not by `itemAt`: PySide keeps its answers after Qt has freed them, and crashes when the address is reused."""
    places = {layout.indexOf(widget): [widget] for widget in widgets}
    for inner in layout.children():
        if isinstance(inner, QLayout):
            places[layout.indexOf(inner)] = _laid_out(inner, widgets)
    return [widget for place in sorted(places) if place >= 0 for widget in places[place]]
