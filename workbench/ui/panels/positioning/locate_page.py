"""The page that fits a survey and locates scans. Until a run on these tables has ended, it shows the survey."""

from functools import partial

from PySide6.QtWidgets import QMenu

from workbench.analyses.inputs import revisions
from workbench.analyses.positioning.layout import LAYOUT, Layout, Mapped
from workbench.analyses.positioning.locate import LOCATE, Locations
from workbench.analyses.positioning.roles import guess_inputs
from workbench.analyses.positioning.settings import ReadingSettings
from workbench.engine.positioning.propagation import Propagation
from workbench.errors import InputError
from workbench.examples.positioning import LOCATE_KEY
from workbench.formats.positioning.geojson import POSITIONS
from workbench.models.positioning.site_map import Signals
from workbench.models.result import Result
from workbench.models.tables.dataset import Dataset
from workbench.ui.panels.positioning.ids_dialog import IdsDialog
from workbench.ui.panels.positioning.map_box import MapBox
from workbench.ui.panels.positioning.plans import Plans
from workbench.ui.panels.positioning.scene import LAYERS
from workbench.ui.widgets.analysis_page import AnalysisPage
from workbench.ui.widgets.controls import button, literal, menu_button
from workbench.ui.widgets.file_dialogs import export_model
from workbench.ui.widgets.follower import Follower
from workbench.ui.widgets.moving_fit import MovingFit
from workbench.ui.widgets.panel import empty_state
from workbench.ui.workspace import Workspace

_PURPOSE = (
    "Open a survey of signal strengths at known positions, and the scans that you want located. "
    "A table of transmitters helps, but is not needed."
)


class LocatePage(AnalysisPage[Locations]):
    def __init__(self, workspace: Workspace) -> None:
        opener = button("Open tables…", lambda: workspace.open_requested.emit("data"), "primary")
        placeholder = empty_state(workspace, "Locate devices by signal strength", _PURPOSE, "positioning", opener)
        super().__init__(workspace, LOCATE_KEY, "Locate", LOCATE, monitored=True, placeholder=placeholder)
        self.survey_layout = Follower[Result[Layout]](
            workspace.jobs, "positioning layout", "Reading the survey", self.refresh
        )
        self.plans = Plans(self, workspace)
        self.map = MapBox(self, "signal", tuple(LAYERS), plan_of=self.plans.picture)
        self.add_menu = QMenu(self)
        self.add_menu.setStyleSheet("QMenu { menu-scrollable: 1; }")
        self.add_menu.aboutToShow.connect(self._offer_unplaced)
        self.map.add_tool(menu_button("Floor plan", "floor-plan", self.plans.menu))
        self.map.add_tool(menu_button("Add a transmitter", "access-point-plus", self.add_menu))
        self.view.extras.addWidget(self.map)
        self.match_button = button("Match ids…", self._match_ids, tip="Pairs the other tables' ids with the survey's.")
        self.controls.insertWidget(len(self.sources), self.match_button)
        self.plans.decoded.connect(self.refresh)
        MovingFit(self, lambda inputs, settings: self._signals_under, self.map.show_passing)

    def run(self, watch: bool = False) -> None:
        # Only the propagation model is fitted by EM, and it needs transmitters with positions.
        self.monitored = self.items()["transmitters"] is not None or bool(self.options()["placed"])
        super().run(watch)
        if self.is_running:
            self.refresh()

    def refresh(self) -> None:
        self.show_options()
        self._update_layout()
        layout = self.survey_layout.answer
        is_of_other_tables = self.result is None or (layout is not None and layout.inputs != self.result.inputs)
        self.previewed = layout if is_of_other_tables or self.is_running else None
        super().refresh()
        # A table that was only the default may have nothing to do with positioning.
        if self.survey_layout.error and self.key in self.workspace.state.pages:
            self.show_problem(self.survey_layout.error)
        shown = self.view.result.outputs_as(Mapped) if self.view.result else None
        site = shown.map if shown else None
        newest = layout.outputs.map if layout else None
        is_same_site = site is not None and newest is not None and (site.ids, site.frame) == (newest.ids, newest.frame)
        if site is not None:
            self.plans.frame = site.frame
        self.map.show_site(site, newest.transmitters if newest and is_same_site else None)
        matches = layout.outputs.matches if layout else {}
        unmatched = sum(match is None and name not in self.options()["same"] for name, match in matches.items())
        self.match_button.setVisible(bool(matches))
        self.match_button.setText(f"Match ids ({unmatched:,} unmatched)…" if unmatched else "Match ids…")

    def fill_export_menu(self, menu: QMenu) -> None:
        if self.result is not None:
            table = self.result.outputs.positions
            export = partial(export_model, self, self.workspace, POSITIONS, table, table.name)
            menu.addAction("Positions, as CSV or GeoJSON…", export)
        menu.addAction("Plot: Map…", self.map.view.export)
        super().fill_export_menu(menu)

    def item_id(self, name: str) -> str:
        """Until the user chooses, the tables' columns and names suggest which is which."""
        guess = None if self.saved.items else guess_inputs(self.workspace.state.of_kind(Dataset))
        return guess.get(name, "") if guess and "survey" in guess else super().item_id(name)

    def _update_layout(self) -> None:
        try:
            inputs, chosen = self.inputs(), self.settings().model_dump()
        except (InputError, LookupError):
            self.survey_layout.clear()
            return
        settings = ReadingSettings.parse({name: chosen[name] for name in ReadingSettings.options()})
        self.survey_layout.ask((revisions(inputs), settings), partial(LAYOUT, inputs, settings))

    def _signals_under(self, model: Propagation) -> Signals | None:
        site = self.map.site
        return None if site is None else Signals(site.area, model.levels(site.transmitters, site.area.points))

    def _match_ids(self) -> None:
        if layout := self.survey_layout.answer:
            IdsDialog(self, layout.outputs.matches, layout.outputs.map.ids).open()

    def _offer_unplaced(self) -> None:
        self.add_menu.clear()
        if (scene := self.map.view.shown) is not None:
            placed = set(scene.site.transmitters.placed.tolist())
            for index, name in enumerate(scene.site.ids):
                if index not in placed:
                    self.add_menu.addAction(literal(name), partial(self.map.view.begin_placing, name))
        if self.add_menu.isEmpty():
            self.add_menu.addAction("Every transmitter in the survey is on the map").setEnabled(False)
