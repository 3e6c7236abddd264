"""The one renderer of figures: wheel zooms, drag pans, a double click resets, and hovering reads values out."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from itertools import compress
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import (
    QContextMenuEvent,
    QFocusEvent,
    QHelpEvent,
    QImage,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication, QMenu, QSizePolicy, QToolTip

from workbench.models.figures.figure import Figure, Line, Points
from workbench.models.figures.style import PLAIN, FigureStyle, figure_key
from workbench.models.report import View
from workbench.models.result import Result
from workbench.ui.theme import colour, painting_in, theme
from workbench.ui.widgets import squaring
from workbench.ui.widgets.controls import as_tooltip, context_menu, literal
from workbench.ui.widgets.figure_dialog import FigureDialog
from workbench.ui.widgets.picture_export import Picture, as_image, export_picture
from workbench.ui.widgets.plot_layers import item_for
from workbench.ui.widgets.plot_parts import Caption, ValueAxis, on_axis, value_text
from workbench.ui.workspace import Workspace

_SNAP_PIXELS = 24
_MOST_LABELS = 60
_ON_PAPER, _SQUARE_ON_PAPER, _PAPER_MARGINS = QSize(656, 266), QSize(440, 400), QSize(12, 16)
_MOST_DRAWN_SYMBOLS = 10_000
_ZOOMS: dict[int, float] = {Qt.Key.Key_Plus: 0.8, Qt.Key.Key_Equal: 0.8, Qt.Key.Key_Minus: 1.25}
_PANS: dict[int, tuple[int, int]] = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, -1),
    Qt.Key.Key_Down: (0, 1),
}


class Plot(pg.GraphicsLayoutWidget):
    """`area` is the pyqtgraph PlotItem, for a panel that adds interactive items of its own.

    `figure` is as the analysis made it, and `looks` has the user's edits. Only the figure of a result can be edited.
    """

    redrawn = Signal()

    def __init__(self, workspace: Workspace, least_height: int = 200) -> None:
        self.figure: Figure | None = None
        self.looks, self._subject = PLAIN, ""
        self.is_titled, self.is_on_paper = True, False
        super().__init__()
        self._workspace, self._caption = workspace, Caption()
        self._axes = {side: ValueAxis(side) for side in ("left", "bottom")}
        self.layer_items: list[Any] = []
        self.ci.setContentsMargins(0, 0, squaring.RIGHT_MARGIN, 0)
        self.ci.setSpacing(4)
        self.ci.addItem(self._caption, 0, 0)
        self.area = self.ci.addPlot(1, 0, axisItems=self._axes, enableMenu=False)
        self.area.hideButtons()
        self._zoomed = False
        self.area.vb.sigResized.connect(self._keep_square)
        self.area.vb.sigRangeChangedManually.connect(self._note_zoom)
        self._axes["left"].setGrid(255)
        self._axes["left"].setZValue(-1000)
        self._least_height = least_height
        self.setMinimumHeight(least_height)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setBackground(colour("surface"))
        self._colours = theme().colours
        theme().changed.connect(self._redraw)
        workspace.changed.connect(self._follow_edits)

    def sizeHint(self) -> QSize:
        return QSize(300, self.minimumHeight())

    def set_least_height(self, height: int) -> None:
        """It takes more where its figure needs that."""
        self._least_height = height
        if self.figure is not None and self.figure.y.categories:
            # Room for every label, or the axis would leave out every second one.
            height = max(height, 110 + 18 * min(len(self.figure.y.categories), _MOST_LABELS))
        self.setMinimumHeight(max(height, squaring.LEAST_HEIGHT * squaring.is_square(self.figure)))

    def setMinimumHeight(self, height: int) -> None:
        """A size that was fixed for paper stands, however many labels there are."""
        if not self.is_on_paper:
            super().setMinimumHeight(height)

    def show_figure(self, figure: Figure, of: Result | None = None) -> None:
        """Keeps the user's zoom while the axes mean the same, so that a figure can move during a fit."""
        previous, self.figure = self.figure, figure
        if figure is not previous:
            if of is not None:
                self._subject, self.looks = self._workspace.state.subject_of(of), PLAIN
            self.looks = self._saved_looks()
            self._redraw()
            same_axes = previous is not None and (previous.x.title, previous.y.title) == (
                figure.x.title,
                figure.y.title,
            )
            if not (same_axes and self._zoomed):
                self.reset_zoom()

    def _saved_looks(self) -> FigureStyle:
        if self.figure is None or not self._subject:
            return self.looks
        return self._workspace.state.styles_of(self._subject).get(figure_key(self.figure), PLAIN)

    def _follow_edits(self) -> None:
        if (looks := self._saved_looks()) != self.looks:
            self.looks = looks
            self._redraw()

    def offer_editing(self, menu: QMenu, named: bool = False) -> None:
        if self.figure is not None and self._subject:
            name = literal(self.looks.title or self.figure.title)
            menu.addAction(f"Edit figure: {name}…" if named else "Edit figure…", self.edit)

    def edit(self) -> None:
        if (figure := self.figure) is None or not self._subject:
            return
        workspace, subject, view = self._workspace, self._subject, self.report_view()

        def draw(style: FigureStyle) -> QImage:
            with picture_on_paper(workspace, figure, style, view) as picture:
                return as_image(picture)

        def apply(style: FigureStyle) -> None:
            workspace.project.apply("Edit figure", workspace.state.with_style(figure_key(figure), subject, style))

        FigureDialog(self.window(), figure.title, figure, self.looks, _usual_size(figure), draw, apply).open()

    def reset_zoom(self) -> None:
        if self.figure is not None:
            for name, axis in (("x", self.figure.x), ("y", self.figure.y)):
                if axis.limits is None:
                    self.area.enableAutoRange(name)
                else:
                    self.area.setRange(
                        **{f"{name}Range": on_axis(axis, np.array(axis.limits))}, padding=0.02 if name == "x" else 0.06
                    )
            self._zoomed = False

    def report_view(self) -> View:
        if self.figure is None:
            return View()
        (left, right), (bottom, top) = self.area.vb.viewRange()
        # A plot that follows the zoom of another has had its x range set for it.
        ends = None if self.figure.x.limits is None else on_axis(self.figure.x, np.array(self.figure.x.limits))
        follows = not self.area.vb.autoRangeEnabled()[0] if ends is None else left > ends.min() or right < ends.max()
        zoom = (float(left), float(right), float(bottom), float(top))
        return View(zooms={self.figure.title: zoom} if self._zoomed or follows else {})

    def zoom_as_in(self, view: View) -> None:
        if self.figure is not None and (zoom := view.zooms.get(self.figure.title)):
            self.area.setRange(xRange=zoom[:2], yRange=zoom[2:], padding=0)

    def picture(self) -> Picture:
        """The plot as it is zoomed, in the colours that are current when it is painted."""

        def paint(painter: QPainter, area: QRectF) -> None:
            on_screen = self._colours
            self._mark_focus(False)
            self._draw_layers(painter.device().devicePixelRatioF())
            # An axis learns how wide its labels are only by being painted, and the layout follows an event later.
            for _ in range(2):
                self.grab()
                QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
            for item in self.layer_items:
                # On screen, symbols are stamped from small images, which would blur.
                if isinstance(item, pg.ScatterPlotItem) and len(item.data) <= _MOST_DRAWN_SYMBOLS:
                    item.setExportMode(True, {"antialias": True})
            self.scene().render(painter, area.adjusted(12, 8, 0, -8), self.sceneRect())
            with painting_in(on_screen):
                self._redraw()

        title = self.looks.title or (self.figure and self.figure.title) or "plot"
        return Picture(title, self.size() + _PAPER_MARGINS, paint)

    def export(self) -> None:
        if self.figure is not None:
            with self._picture_to_export(self.figure) as picture:
                export_picture(self, self._workspace, picture.title, picture.size, picture.paint)

    def _picture_to_export(self, figure: Figure) -> AbstractContextManager[Picture]:
        """A figure that cannot be edited may have a panel's own drawing on it, and so goes as it is on screen."""
        if not self._subject:
            return nullcontext(self.picture())
        return picture_on_paper(self._workspace, figure, self.looks, self.report_view())

    def read_out(self, position: QPointF) -> str:
        """The nearest drawn point if one is close to this scene position, or else the position itself."""
        figure, view = self.figure and self.looks.labelled(self.figure), self.area.vb
        if figure is None or not view.sceneBoundingRect().contains(position):
            return ""
        pointer, (pixel_x, pixel_y) = view.mapSceneToView(position), view.viewPixelSize()
        nearest, best = ("", pointer.x(), pointer.y()), float(_SNAP_PIXELS)
        for layer in compress(figure.layers, self.looks.shows(figure)):
            if isinstance(layer, Line | Points) and 0 < len(layer.x) <= 1_000_000:
                x, y = on_axis(figure.x, layer.x), on_axis(figure.y, layer.y)
                distances = np.nan_to_num(
                    np.hypot((x - pointer.x()) / pixel_x, (y - pointer.y()) / pixel_y), nan=np.inf
                )
                if distances[index := distances.argmin()] < best:
                    nearest, best = (layer.label, x[index], y[index]), distances[index]
        name, *place = nearest
        lines = (
            f"{axis.title or other}: {value_text(axis, at)}"
            for axis, other, at in zip((figure.x, figure.y), ("x", figure.title), place, strict=True)
        )
        return "\n".join(filter(None, [name, *lines]))

    def _redraw(self) -> None:
        self._draw_layers(self.devicePixelRatioF())

    def _draw_layers(self, pixel_ratio: float) -> None:
        self._colours = theme().colours
        self.setBackground(colour("surface"))
        if self.figure is None:
            return
        figure = self.looks.labelled(self.figure)
        self.setAccessibleName(figure.title)
        self.set_least_height(self._least_height)
        for item in self.layer_items:
            self.area.removeItem(item)
        self._axes["bottom"].describe(figure.x, pixel_ratio)
        self._axes["left"].describe(figure.y, pixel_ratio)
        self.area.invertX(figure.x.inverted)
        self.area.invertY(figure.y.inverted)
        self.area.setAspectLocked(figure.equal_axes and not squaring.is_square(figure))
        self._keep_square()
        self.layer_items = []
        for layer, is_shown in zip(figure.layers, self.looks.shows(figure), strict=True):
            item = item_for(layer, figure, pixel_ratio)
            item.setVisible(is_shown)
            self.area.addItem(item)
            self.layer_items.append(item)
            if getattr(item, "thins_out", False):
                item.setDownsampling(auto=True, method="peak")
                item.setClipToView(True)
        self._arrange_caption()
        self.redrawn.emit()

    def _keep_square(self) -> None:
        squaring.set_margins(self.ci, self.area.vb, self.figure)

    def _note_zoom(self) -> None:
        self._zoomed = True

    def _arrange_caption(self) -> None:
        if self.figure is not None:
            title = (self.looks.title or self.figure.title) * self.is_titled
            layers = list(compress(self.figure.layers, self.looks.shows(self.figure)))
            self._caption.arrange(title, layers, self.width() - 14)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._arrange_caption()

    def wheelEvent(self, event: QWheelEvent) -> None:
        """The wheel scrolls the page until the plot has been clicked."""
        if self.hasFocus() or event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            super().wheelEvent(event)
        else:
            event.ignore()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """+ and - zoom, the arrows pan a plot that is zoomed, Home resets, and Enter edits."""
        view, key = self.area.vb, event.key()
        if key in _ZOOMS:
            view.scaleBy([_ZOOMS[key] if free else 1 for free in view.mouseEnabled()])
            self._zoomed = True
        elif key in _PANS and self._zoomed:
            shift = QPointF(*_PANS[key]) * view.height() / 8
            view.translateBy(view.mapToView(shift) - view.mapToView(QPointF()))
        elif key == Qt.Key.Key_Home:
            self.reset_zoom()
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self._subject:
            self.edit()
        else:
            event.ignore()

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        self._mark_focus(event.reason() in (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason))

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self._mark_focus(False)

    def _mark_focus(self, marked: bool) -> None:
        self._caption.marked = marked
        self._caption.update()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.reset_zoom()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu = context_menu(self)
        menu.addAction("Reset zoom", self.reset_zoom)
        self.offer_editing(menu)
        menu.addAction("Export plot…", self.export)
        menu.popup(event.globalPos())

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            QToolTip.showText(event.globalPos(), as_tooltip(self.read_out(self.mapToScene(event.pos()))), self)
            return True
        return super().viewportEvent(event)


def _usual_size(figure: Figure) -> QSize:
    size = _SQUARE_ON_PAPER if figure.equal_axes else _ON_PAPER
    return size.expandedTo(QSize(0, 90 + 18 * min(len(figure.y.categories), _MOST_LABELS)))


@contextmanager
def picture_on_paper(
    workspace: Workspace, figure: Figure, style: FigureStyle, view: View, titled: bool = True
) -> Iterator[Picture]:
    """The figure at its size on paper, whatever room it has on screen."""
    plot = Plot(workspace)
    plot.looks, plot.is_titled, plot.is_on_paper = style, titled, True
    plot.show_figure(figure)
    plot.setFixedSize((QSize(*style.pixels) if style.pixels else _usual_size(figure)) - _PAPER_MARGINS)
    plot.zoom_as_in(view)
    try:
        yield plot.picture()
    finally:
        plot.deleteLater()
