"""Finds out how a result is being looked at."""

from functools import reduce
from typing import Protocol, runtime_checkable

from PySide6.QtWidgets import QWidget

from workbench.models.report import View


@runtime_checkable
class Viewer(Protocol):
    """A widget that shows a result in a way that the user can change without running it again."""

    def report_view(self) -> View: ...


def view_within(panel: QWidget) -> View:
    on_show = (widget for widget in (panel, *panel.findChildren(QWidget)) if widget.isVisibleTo(panel.window()))
    return reduce(View.joined, (widget.report_view() for widget in on_show if isinstance(widget, Viewer)), View())
