"""The map itself: it pans and zooms like any plot, and its transmitters can be dragged and turned."""

from dataclasses import replace
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter

from workbench.arrays import Floats
from workbench.engine.positioning.survey import Transmitters
from workbench.ui.panels.positioning.painting import Brushes, arrow_tips, pixels_of
from workbench.ui.panels.positioning.scene import Scene
from workbench.ui.widgets.plot import Plot
from workbench.ui.workspace import Workspace

_GRIP_PIXELS, _DRAG_PIXELS, _NUDGE_PIXELS = 9, 3, 8
_LEAST_HEIGHT = 160
_TURN = np.radians(15)
_NUDGES = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, 1), Qt.Key.Key_Down: (0, -1)}
_TURNS = {Qt.Key.Key_Comma: _TURN, Qt.Key.Key_Period: -_TURN}
_STEPS = {Qt.Key.Key_PageUp: -1, Qt.Key.Key_PageDown: 1}
_ZOOMS = {Qt.Key.Key_Plus: 0.8, Qt.Key.Key_Equal: 0.8, Qt.Key.Key_Minus: 1.25}


class _Canvas(pg.GraphicsObject):
    """Covers the plotting area, in its pixels."""

    def __init__(self, view: "MapView") -> None:
        super().__init__()
        self._view, self._box = view, view.area.vb
        self.setParentItem(self._box)
        self.setZValue(10)
        self._box.sigResized.connect(lambda: self.prepareGeometryChange())

    def boundingRect(self) -> QRectF:
        return self._box.rect()

    def paint(self, painter: QPainter, *_: Any) -> None:
        view = self._view
        if view.shown is not None and view.transmitters is not None:
            brushes = Brushes(painter, self._box.childTransform(), self._box.rect())
            view.shown.paint(brushes, view.transmitters, view.chosen)


class MapView(Plot):
    """`chosen` is the selected transmitter. While `placing` names one, the next click puts it on the map."""

    moved = Signal(str, object, float)
    """A transmitter's id, and its new position and direction."""
    restored = Signal(str)
    chose = Signal()
    scan_clicked = Signal(int)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, _LEAST_HEIGHT)
        self.shown: Scene | None = None
        self.transmitters: Transmitters | None = None
        self.chosen: int | None = None
        self.placing: str | None = None
        self._held: str | None = None
        self._pressed_at = QPointF()
        self._dragged = False
        self._canvas = _Canvas(self)
        self.area.getAxis("left").setGrid(False)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def show_scene(self, scene: Scene, transmitters: Transmitters) -> None:
        previous, self.shown = self.shown, scene
        if previous is not None and previous.site.ids != scene.site.ids[: len(previous.site.ids)]:
            self.chosen = None
        if not self._dragged:
            self.transmitters = transmitters
        old, new = self.figure, scene.figure()
        if (
            old is None
            or [layer.label for layer in old.layers] != [layer.label for layer in new.layers]
            or (old.title, old.x.limits) != (new.title, new.x.limits)
        ):
            self.show_figure(new)
        if old is None or (old.x.limits, old.y.limits) != (new.x.limits, new.y.limits):
            self.reset_zoom()
        self._canvas.update()

    def reset_zoom(self) -> None:
        super().reset_zoom()
        if self.figure is not None and self.figure.y.limits is not None:
            low, high = self.figure.y.limits
            above_the_bars = (low - 0.08 * (high - low), high)
            self.area.setRange(xRange=self.figure.x.limits, yRange=above_the_bars, padding=0.01)

    def begin_placing(self, name: str | None) -> None:
        self.placing = name
        self.viewport().setCursor(Qt.CursorShape.CrossCursor if name else Qt.CursorShape.ArrowCursor)
        self.setFocus()
        self.chose.emit()

    def pixel_of(self, point: Floats) -> QPointF:
        """Where a position in metres lies in the viewport."""
        return QPointF(self.mapFromScene(self.area.vb.mapViewToScene(QPointF(*point[:2]))))

    def read_out(self, position: QPointF) -> str:
        scene, box = self.shown, self.area.vb
        if scene is None or not box.sceneBoundingRect().contains(position):
            return ""
        point = np.array(box.mapSceneToView(position).toTuple())
        digits = 1 if scene.site.frame.centre is None else 5
        written = scene.site.frame.as_written(scene.site.frame.from_metres(point[None]))
        grip = self._grip(point)
        lines = [
            self._hint(*grip) if grip else "",
            ", ".join(f"{name} {values[0]:.{digits}f}" for name, values in written.items()),
            scene.shading.read_out(point) if scene.shading else "",
        ]
        return "\n".join(filter(None, lines))

    def _hint(self, index: int, grip: str) -> str:
        assert self.shown is not None
        name = self.shown.site.ids[index]
        return f"{name}: drag to {grip}" if self.shown.can_move(index) else name

    def _metres(self, event: QMouseEvent) -> Floats:
        return np.array(self.area.vb.mapSceneToView(self.mapToScene(event.position().toPoint())).toTuple())

    def _nearest(self, pixels: Floats, point: Floats) -> int | None:
        gaps = np.nan_to_num(np.hypot(*(pixels - pixels_of(point, self.area.vb.childTransform())).T), nan=np.inf)
        return int(gaps.argmin()) if gaps.min(initial=np.inf) <= _GRIP_PIXELS else None

    def _grip(self, point: Floats) -> tuple[int, str] | None:
        if self.shown is None or self.transmitters is None or "transmitters" not in self.shown.layers:
            return None
        dots = pixels_of(self.shown.on_this_floor(self.transmitters), self.area.vb.childTransform())
        index = self._nearest(np.vstack([dots, arrow_tips(dots, self.transmitters.directions)]), point)
        return None if index is None else (index % len(dots), "move" if index < len(dots) else "turn")

    def _can_move(self, index: int) -> bool:
        return self.shown is not None and self.shown.can_move(index)

    def _set(self, position: Floats, direction: float) -> None:
        assert self.transmitters is not None
        positions, directions = self.transmitters.positions.copy(), self.transmitters.directions.copy()
        positions[self.chosen], directions[self.chosen] = position, direction
        self.transmitters = replace(self.transmitters, positions=positions, directions=directions)
        self._canvas.update()

    def _announce(self) -> None:
        assert self.shown is not None and self.transmitters is not None and self.chosen is not None
        stations, index = self.transmitters, self.chosen
        self.moved.emit(self.shown.site.ids[index], stations.positions[index], stations.directions[index])

    def _choose(self, index: int | None) -> None:
        if index != self.chosen:
            self.chosen = index
            self.chose.emit()

    def _place(self, name: str, point: Floats) -> None:
        self.begin_placing(None)
        self.moved.emit(name, point, np.nan)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed_at, self._dragged = event.position(), False
        is_left = event.button() == Qt.MouseButton.LeftButton
        if is_left and not self.placing and (grip := self._grip(self._metres(event))):
            self._held = "turn" if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else grip[1]
            self._choose(grip[0])
        else:
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._held is None or self.transmitters is None or self.chosen is None:
            super().mouseMoveEvent(event)
        elif self._can_move(self.chosen) and (
            self._dragged or (event.position() - self._pressed_at).manhattanLength() > _DRAG_PIXELS
        ):
            self._dragged, point, position = True, self._metres(event), self.transmitters.positions[self.chosen]
            if self._held == "move":
                self._set(point, self.transmitters.directions[self.chosen])
            else:
                self._set(position, np.arctan2(*(point - position)[::-1]))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        held, dragged, self._held, self._dragged = self._held, self._dragged, None, False
        if held is None:
            super().mouseReleaseEvent(event)
            is_click = (event.position() - self._pressed_at).manhattanLength() <= _DRAG_PIXELS
            if is_click and event.button() == Qt.MouseButton.LeftButton:
                self._click(self._metres(event))
        elif dragged:
            self._announce()

    def _click(self, point: Floats) -> None:
        if self.placing:
            self._place(self.placing, point)
            return
        self._choose(None)
        if self.shown is not None and (located := self.shown.site.located) is not None:
            scans = self.shown.shown_scans
            points = np.vstack([located.estimates[scans], located.truth[scans]])
            if (index := self._nearest(pixels_of(points, self.area.vb.childTransform()), point)) is not None:
                self.scan_clicked.emit(int(scans[index % len(scans)]))

    def delete_selection(self) -> None:
        if (index := self.chosen) is not None and self.shown is not None:
            self._choose(None)
            self.restored.emit(self.shown.site.ids[index])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, box, stations, index = Qt.Key(event.key()), self.area.vb, self.transmitters, self.chosen
        nudge = np.array(_NUDGES.get(key, (0, 0))) * _NUDGE_PIXELS * box.viewPixelSize()[0]
        if self.shown is None or stations is None:
            event.ignore()
        elif key == Qt.Key.Key_Escape:
            self.chosen = None
            self.begin_placing(None)
        elif key == Qt.Key.Key_Return and self.placing:
            self._place(self.placing, np.mean(box.viewRange(), axis=1))
        elif key in _STEPS and len(placed := np.flatnonzero(np.isfinite(self.shown.on_this_floor(stations)[:, 0]))):
            self._choose(
                int(placed[0 if index is None else (np.searchsorted(placed, index) + _STEPS[key]) % len(placed)])
            )
        elif key in _ZOOMS or (key in _NUDGES and index is None):
            box.scaleBy((_ZOOMS[key],) * 2) if key in _ZOOMS else box.translateBy(tuple(5 * nudge))
            box.sigRangeChangedManually.emit([True, True])
        elif index is not None and self._can_move(index) and (key in _NUDGES or key in _TURNS):
            direction = stations.directions[index]
            turned = np.nan_to_num(direction, nan=np.pi / 2) + _TURNS[key] if key in _TURNS else direction
            self._set(stations.positions[index] + nudge, turned)
            self._announce()
        else:
            event.ignore()
