"""The page on which a fitted site's expected error follows the transmitters that are added or switched off."""

from collections.abc import Mapping
from functools import partial
from itertools import count
from typing import Any

import numpy as np
from PySide6.QtWidgets import QMenu

from workbench.analyses.inputs import Source
from workbench.analyses.positioning.locate import LOCATE
from workbench.analyses.positioning.plan import PLAN, Plan
from workbench.analyses.positioning.stations import placement
from workbench.arrays import Floats
from workbench.examples.positioning import LOCATE_KEY, SITE_PLAN_KEY
from workbench.formats.positioning.geojson import POSITIONS
from workbench.projects.pages import PageId
from workbench.projects.state import Item
from workbench.ui.panels.positioning.map_box import MapBox
from workbench.ui.panels.positioning.plans import Plans
from workbench.ui.widgets.analysis_page import AnalysisPage
from workbench.ui.widgets.controls import button, drop_down_button, label, literal
from workbench.ui.widgets.file_dialogs import export_model
from workbench.ui.widgets.panel import empty_state
from workbench.ui.workspace import Workspace

_JUST_FITTED = "just fitted"
_LAYERS = ("plan", "survey", "transmitters", "names", "suggested")
_PURPOSE = (
    "Fit a survey in Locate, or open a saved site. You then see the error to expect everywhere, where to survey "
    "next, and what a transmitter more or less would change."
)
_ADVICE = "Drag a new transmitter to move it. Select any and press Delete to remove it, or to switch it off and on."


class PlanPage(AnalysisPage[Plan]):
    def __init__(self, workspace: Workspace) -> None:
        to_locate = button("Go to Locate", lambda: workspace.hand_over(PageId("positioning", LOCATE_KEY)), "primary")
        placeholder = empty_state(workspace, "Plan on your own site", _PURPOSE, "positioning", to_locate)
        super().__init__(workspace, SITE_PLAN_KEY, "Plan", PLAN, live=True, placeholder=placeholder)
        self.plans = Plans(self, workspace)
        self.map = MapBox(self, "error", _LAYERS, self.plans.picture)
        self.off_menu = QMenu(self)
        self.off_menu.setStyleSheet("QMenu { menu-scrollable: 1; }")
        self.off_menu.aboutToShow.connect(self._offer_switches)
        self._add = button("Add a transmitter", self._begin_adding, tip="Then click the map where it would hang.")
        self._switch = drop_down_button("Switch off", self.off_menu)
        self._reset = button("Back to the site as it is", self._start_again)
        for widget in (self._add, self._switch, self._reset, label(_ADVICE, "muted", wrap=True)):
            self.controls.addWidget(widget)
        self.map.view.moved.connect(self._put)
        self.map.view.restored.connect(self._remove)
        self.plans.decoded.connect(self.refresh)

    def refresh(self) -> None:
        super().refresh()
        has_site = self.item_for("site") is not None
        site = self.outputs.map if self.outputs and has_site else None
        if not has_site:
            self.show_placeholder()
        if site is not None:
            self.plans.frame = site.frame
        self.map.show_site(site)
        self._add.setEnabled(site is not None)
        self._switch.setEnabled(site is not None)
        self._reset.setEnabled(bool(self.options()["added"] or self.options()["off"]))

    def fill_export_menu(self, menu: QMenu) -> None:
        if self.outputs is not None:
            table = self.outputs.suggestions
            export = partial(export_model, self, self.workspace, POSITIONS, table, table.name)
            menu.addAction("Suggested points, as CSV or GeoJSON…", export)
        menu.addAction("Plot: Map…", self.map.view.export)
        super().fill_export_menu(menu)

    def _available(self, source: Source) -> Mapping[str, Item]:
        """Also the site that Locate has just fitted, which need not be saved first."""
        saved = super()._available(source)
        located = LOCATE.own(self.workspace.state.results.get(LOCATE_KEY))
        site = located.outputs.site if located else None
        if site is None or any(item.revision == site.revision for item in saved.values()):
            return saved
        return {**saved, _JUST_FITTED: site}

    def item_for(self, name: str) -> Any:
        return self._available(self.sources[name]).get(self.item_id(name))

    def _begin_adding(self) -> None:
        assert self.map.site is not None
        taken = {name.casefold() for name in (*self.map.site.ids, *self.options()["added"])}
        names = (f"New {number}" for number in count(1))
        self.map.view.begin_placing(next(name for name in names if name.casefold() not in taken))

    def _put(self, name: str, point: Floats) -> None:
        scene = self.map.view.shown
        assert scene is not None
        place = placement(scene.site.frame, point, np.nan)
        if scene.site.floors:
            place += f",{scene.site.floors[scene.floor]}"
        self.change(f"Place “{name}”", {"added": {**self.options()["added"], name: place}})

    def _remove(self, name: str) -> None:
        added = self.options()["added"]
        off = self.options()["off"]
        if name in added:
            self.change(f"Remove “{name}”", {"added": {key: added[key] for key in added if key != name}})
        elif name in off:
            self.change(f"Switch on “{name}”", {"off": tuple(other for other in off if other != name)})
        else:
            self.change(f"Switch off “{name}”", {"off": (*off, name)})

    def _start_again(self) -> None:
        self.change("Undo the plan", {"added": {}, "off": ()})

    def _offer_switches(self) -> None:
        self.off_menu.clear()
        site = self.item_for("site")
        for name in site.ids if site else ():
            entry = self.off_menu.addAction(literal(name))
            entry.setCheckable(True)
            entry.setChecked(name in self.options()["off"])
            entry.triggered.connect(lambda _=False, name=name: self._remove(name))
