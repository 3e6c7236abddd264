"""One large view, with the figures that belong to it beside or beneath it on demand."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSplitter, QWidget

from workbench.ui.widgets.controls import action, scrolling

_BESIDE_FROM_WIDTH = 1000


class Stage(QSplitter):
    """`toggle` shows and hides the figures."""

    def __init__(self, main: QWidget, figures: QWidget) -> None:
        super().__init__(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=6)
        self._figures = scrolling(figures)
        self._figures.hide()
        self.addWidget(main)
        self.addWidget(self._figures)
        self.toggle = action(self, "Figures", lambda: None, icon_name="table-large")
        self.toggle.setToolTip("Shows the details, tables and plots.")
        self.toggle.setCheckable(True)
        self.toggle.toggled.connect(self._show_figures)

    def _show_figures(self, shown: bool) -> None:
        self._figures.setVisible(shown)
        self.setSizes([10_000, 10_000])

    def resizeEvent(self, event: QResizeEvent) -> None:
        beside = self.width() >= _BESIDE_FROM_WIDTH
        self.setOrientation(Qt.Orientation.Horizontal if beside else Qt.Orientation.Vertical)
        super().resizeEvent(event)
