"""A button that gives the table as much height as its rows need, and gives it back."""

from PySide6.QtWidgets import QSplitter, QTableView, QWidget

from workbench.ui.panels.networks.canvas import NetworkCanvas
from workbench.ui.widgets.controls import action, tool_button


class TableRoom:
    """The canvas and the editor are the two parts of the `splitter`."""

    def __init__(self, splitter: QSplitter, canvas: NetworkCanvas, editor: QWidget) -> None:
        self._splitter = splitter
        self._canvas = canvas
        self._editor = editor
        self._usual: list[int] = []
        self.switch = action(splitter, "Give the table room", self._toggle, "Ctrl+T", "arrow-expand-vertical")
        self.switch.setCheckable(True)
        self.button = tool_button(self.switch, 18)
        splitter.splitterMoved.connect(lambda: self.switch.setChecked(False))

    def _toggle(self) -> None:
        if not self.switch.isChecked():
            self._splitter.setSizes(self._usual)
            return
        self._usual = above, below = self._splitter.sizes()
        grids = filter(QTableView.isVisible, self._editor.findChildren(QTableView))
        lacking = max((grid.verticalHeader().length() - grid.viewport().height() for grid in grids), default=0)
        taken = min(above - 1, max(0, lacking))
        self._splitter.setSizes([above - taken, below + taken])
        for name in self._canvas.selected[-1:]:
            self._canvas.reveal(name)
