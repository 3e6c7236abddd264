"""Makes Tab follow the order in which controls are read, whatever the order in which they were made."""

from collections.abc import Iterator
from itertools import pairwise

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QBoxLayout, QLayout, QWidget


def order_tab_stops(window: QWidget) -> None:
    """Call from the window's `focusNextPrevChild`, since controls come and go."""
    for earlier, later in pairwise(tab_stops(window)):
        QWidget.setTabOrder(earlier, later)


def tab_stops(parent: QWidget) -> Iterator[QWidget]:
    shown = [child for child in parent.children() if isinstance(child, QWidget) and child.isVisible()]
    by_place = sorted(shown, key=lambda child: (child.y(), child.x()))
    layout = parent.layout()
    for child in dict.fromkeys([*(_laid_out(layout) if isinstance(layout, QBoxLayout) else ()), *by_place]):
        if child.isVisible() and child.isEnabled() and not child.isWindow():
            if child.focusPolicy() & Qt.FocusPolicy.TabFocus and child.focusProxy() is None:
                yield child
            yield from tab_stops(child)


def _laid_out(layout: QLayout) -> Iterator[QWidget]:
    for item in filter(None, map(layout.itemAt, range(layout.count()))):
        if (widget := item.widget()) is not None:
            yield widget
        elif (inner := item.layout()) is not None:
            yield from _laid_out(inner)
