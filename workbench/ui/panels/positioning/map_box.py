"""The map with its controls: what shades it, its layers, the floor, and the slider that steps through the scans."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QMenu, QSizePolicy, QSlider, QToolButton, QWidget

from workbench.analyses.positioning.evaluation import metres
from workbench.analyses.positioning.storeys import floor_title
from workbench.arrays import Integers
from workbench.engine.positioning.survey import Transmitters
from workbench.models.positioning.site_map import Located, Signals, SiteMap
from workbench.models.report import View
from workbench.ui.panels.positioning.map_view import MapView
from workbench.ui.panels.positioning.scene import LAYERS, PlacedPicture, Scene
from workbench.ui.panels.positioning.shading import Shading, shading_named
from workbench.ui.theme import theme
from workbench.ui.widgets.analysis_page import AnalysisPage
from workbench.ui.widgets.controls import (
    Choice,
    ElidedLabel,
    as_tooltip,
    boxed,
    column,
    label,
    menu_button,
    row,
    tool_button,
)

_SHADES = {
    "signal": "Predicted signal",
    "server": "Strongest transmitter",
    "error": "Where errors are large",
    "change": "Change in the error",
    "": "No shading",
}
_NAMED_TOOLS_WIDTH = 700
_MOST_SCANS_WITH_LINES = 250
"""More lines from true positions would hide the map, so they then wait to be asked for."""


class MapBox(QWidget):
    """It fills the result of `page`. `plan_of` gives a floor's picture by its name."""

    def __init__(
        self,
        page: AnalysisPage,
        shade: str,
        layers: tuple[str, ...],
        plan_of: Callable[[str], PlacedPicture | None] = lambda floor: None,
        advice: str = "",
    ) -> None:
        super().__init__()
        self._plan_of = plan_of
        self._advice = advice
        self.movable = True
        self.site: SiteMap | None = None
        self._transmitters: Transmitters | None = None
        self._passing: Signals | None = None
        self._wanted_shade = shade
        self._shading: tuple[object, Shading | None] = (None, None)
        self.view = MapView(page.workspace)
        self.shade, self.floor, self.track = Choice("Shading"), Choice("Floor"), Choice("Track")
        self.shade.setMinimumContentsLength(18)
        self.shade.setToolTip(as_tooltip("What colours the map. Click a transmitter to see its own signal."))
        menu = QMenu(self)
        self.layers = {key: menu.addAction(LAYERS[key]) for key in layers}
        for key, entry in self.layers.items():
            entry.setCheckable(True)
            entry.setChecked(key != "names")
            entry.toggled.connect(self._draw)
        self._lines_are_chosen = False
        if "errors" in self.layers:
            self.layers["errors"].triggered.connect(self._note_lines_chosen)
        self.slider, self.caption = QSlider(Qt.Orientation.Horizontal), ElidedLabel(role="muted")
        self.slider.setAccessibleName("Scan")
        self._hint = label(role="muted", wrap=True)
        self._tools, self._buttons = row(spacing=2), list[QToolButton]()
        self.figures = page.view.give_room_to(self)
        self.add_tool(tool_button(self.figures))
        self.add_tool(menu_button("Layers", "layers-outline", menu))
        self.slider.setToolTip("Steps through the scans.")
        self.caption.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        stepper = row(self.track, self.slider, self.caption)
        stepper.setStretchFactor(self.slider, 1)
        stepper.setStretchFactor(self.caption, 2)
        self._stepper = boxed(stepper)
        self.track.setFixedWidth(130)
        bar = row(self.shade, self.floor, None, self._tools)
        column(bar, self._hint, self.view, self._stepper, spacing=4, on=self).setStretchFactor(self.view, 1)

        self.shade.activated.connect(self._choose_shade)
        self.floor.activated.connect(self._draw)
        self.track.activated.connect(self._restart_slider)
        self.slider.valueChanged.connect(self._follow_scan)
        self.view.chose.connect(self._draw)
        self.view.scan_clicked.connect(lambda scan: self.slider.setValue(int(np.argmax(self._scans() == scan))))
        theme().changed.connect(self._draw)

    def add_tool(self, tool: QToolButton) -> None:
        tool.setText(tool.accessibleName())
        self._buttons.append(tool)
        self._tools.insertWidget(0, tool)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """The tools have their names beside them where there is room. The only way to the figures always has."""
        styles, needed = Qt.ToolButtonStyle, _NAMED_TOOLS_WIDTH + self.floor.isVisible() * self.floor.width()
        for tool in self._buttons:
            named = self.width() >= needed or tool.defaultAction() is self.figures
            tool.setToolButtonStyle(styles.ToolButtonTextBesideIcon if named else styles.ToolButtonIconOnly)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def show_site(self, site: SiteMap | None, transmitters: Transmitters | None = None) -> None:
        """`transmitters` replace the site's own, if they have moved since it was worked out."""
        self.setVisible(site is not None)
        if site is None:
            return
        if (site, transmitters) == (self.site, self._transmitters):
            if self.view.shown is None or self.view.shown.plan is not self._plan(site):
                self._draw()
            return
        previous, self.site, self._transmitters = self.site, site, transmitters
        self.floor.set_choices({str(index): floor_title(name) for index, name in enumerate(site.floors)})
        self.floor.setVisible(bool(site.floors))
        names = site.located.track_names if site.located else ()
        self.track.set_choices({**{str(index): name for index, name in enumerate(names)}, "": "All scans"})
        self.track.setVisible(len(names) > 1)
        self._stepper.setVisible(site.located is not None)
        if previous is None or previous.located is not site.located:
            self.track.setCurrentIndex(0 if len(names) > 1 else self.track.count() - 1)
            self._restart_slider()
        else:
            self._draw()

    def report_view(self) -> View:
        if (scene := self.view.shown) is None:
            return View()
        choices = {
            "shading": self.shade.key,
            "floor": scene.site.floors[scene.floor] if scene.site.floors else "",
            "transmitter": "" if self.view.chosen is None else scene.site.ids[self.view.chosen],
            "track": self.track.currentText() if self.track.key else "",
            "scan": str(self.slider.value()),
        }
        return View(choices=choices, names={"layers": tuple(sorted(scene.layers))})

    def show_passing(self, signals: Signals | None) -> None:
        """Shades the map with a fit in progress."""
        self._passing = signals
        self._draw()

    def _plan(self, site: SiteMap) -> PlacedPicture | None:
        return self._plan_of(site.floors[int(self.floor.key or 0)] if site.floors else "")

    def _scans(self) -> Integers:
        if self.site is None or (located := self.site.located) is None:
            return np.empty(0, int)
        return located.order[located.tracks[located.order] == int(self.track.key)] if self.track.key else located.order

    def _note_lines_chosen(self) -> None:
        self._lines_are_chosen = True

    def _restart_slider(self) -> None:
        if "errors" in self.layers and not self._lines_are_chosen:
            with QSignalBlocker(self.layers["errors"]):
                self.layers["errors"].setChecked(len(self._scans()) <= _MOST_SCANS_WITH_LINES)
        with QSignalBlocker(self.slider):
            self.slider.setRange(0, max(0, len(self._scans()) - 1))
            self.slider.setValue(0)
        self._follow_scan()

    def _follow_scan(self) -> None:
        if self.site is not None and (located := self.site.located) is not None and len(scans := self._scans()):
            scan = int(scans[self.slider.value()])
            self.caption.setText(_caption(located, scan, int(scans[0])))
            if self.site.floors and np.isfinite(floor := located.estimates[scan, 2]):
                self.floor.choose(str(int(floor)))
        self._draw()

    def _choose_shade(self) -> None:
        self._wanted_shade = self.shade.key
        if self.shade.key == "error":
            self.view.chosen = None
        self._draw()

    def _shading_of(self, site: SiteMap, floor: int) -> Shading | None:
        passing = self._passing if self._passing and len(self._passing.levels) == len(site.ids) else None
        signals = passing or site.signals
        offered = {"signal": signals, "server": signals, "error": site.errors, "": True}
        offered["change"] = site.outlook.changes if site.outlook else None
        self.shade.set_choices({key: text for key, text in _SHADES.items() if offered[key] is not None})
        shade = self._wanted_shade
        if (passing and shade != "server") or (shade == "error" and signals and self.view.chosen is not None):
            shade = "signal"
        shade = next(key for key in (shade, "error", "signal", "") if offered[key] is not None)
        self.shade.choose(shade)
        request = (site, signals, self.shade.key, floor, self.view.chosen, theme().colours)
        if request != self._shading[0]:
            self._shading = (request, shading_named(shade, site, signals, self.view.chosen, floor))
        return self._shading[1]

    def _draw(self) -> None:
        if (site := self.site) is None:
            return
        if self.view.chosen is not None and self.view.chosen >= len(site.ids):
            self.view.chosen = None
        floor, scans = int(self.floor.key or 0), self._scans()
        layers = frozenset(key for key, entry in self.layers.items() if entry.isChecked())
        scan = int(scans[self.slider.value()]) if len(scans) else None
        transmitters = self._transmitters or site.transmitters
        shown = replace(site, transmitters=transmitters)
        self.view.show_scene(
            Scene(shown, layers, floor, self._shading_of(site, floor), self._plan(site), scans, scan, self.movable),
            transmitters,
        )
        placing = self.view.placing
        self._hint.setText(f"Click the map to place “{placing}”. Esc cancels." if placing else self._advice)
        self._hint.setVisible(bool(self._hint.text()))


def _caption(located: Located, scan: int, first: int) -> str:
    name = f"{located.noun} {scan + 1:,}"
    if located.times is not None and located.tracks[scan] >= 0 and np.isfinite(located.times[[scan, first]]).all():
        name += f", at {located.times[scan] - located.times[first]:,.0f} s"
    if np.isnan(located.estimates[scan, 0]):
        return f"{name}: no position, as it heard nothing known."
    error = np.hypot(*(located.estimates[scan, :2] - located.truth[scan, :2]))
    missed = f"error {metres(error)}, " if np.isfinite(error) else ""
    if located.unlike is not None and located.unlike[scan]:
        return f"{name}: {missed}unlike anything surveyed"
    return f"{name}: {missed}90% within {metres(located.radii[scan])}"
