"""The page that fits a survey and locates scans. Until a run on these tables has ended, it shows the survey."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtWidgets import QMenu

from workbench.analyses.inputs import Source, revisions
from workbench.analyses.positioning.layout import LAYOUT, Layout, Mapped
from workbench.analyses.positioning.locate import LOCATE, Locations
from workbench.analyses.positioning.roles import guess_inputs, guess_scans
from workbench.analyses.positioning.settings import LocateInputs, ReadingSettings
from workbench.analyses.settings import Settings
from workbench.engine.positioning.locator import SUMMARIES
from workbench.engine.positioning.propagation import Propagation
from workbench.engine.positioning.survey import Transmitters
from workbench.errors import InputError
from workbench.examples.positioning import LOCATE_KEY, SITE_PLAN_KEY
from workbench.formats.positioning.geojson import POSITIONS
from workbench.formats.positioning.sites import SITES
from workbench.models.positioning.fitted_site import FittedSite
from workbench.models.positioning.site_map import Signals, SiteMap
from workbench.models.result import Result
from workbench.models.tables.dataset import Dataset
from workbench.projects.pages import PageId
from workbench.projects.state import new_id
from workbench.ui.panels.positioning.ids_dialog import IdsDialog
from workbench.ui.panels.positioning.map_box import MapBox
from workbench.ui.panels.positioning.placing import keep_placed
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
        self._placed: tuple[Any, ...] = ()
        self.plans = Plans(self, workspace)
        self.map = MapBox(self, "error", tuple(key for key in LAYERS if key != "suggested"), self.plans.picture)
        keep_placed(self, self.map.view)
        self.add_menu = QMenu(self)
        self.add_menu.setStyleSheet("QMenu { menu-scrollable: 1; }")
        self.add_menu.aboutToShow.connect(self._offer_unplaced)
        self.map.add_tool(menu_button("Floor plan", "floor-plan", self.plans.menu))
        self.map.add_tool(menu_button("Add a transmitter", "access-point-plus", self.add_menu))
        tip = "Keeps the fit in the project, to locate more scans with it at once. Export saves it to a file."
        self.keep_button = button("Keep the fitted site", self._keep_site, tip=tip)
        self.controls.addWidget(self.keep_button)
        self.controls.insertWidget(0, self._picker_fields["site"])
        self.match_button = button("Match ids…", self._match_ids, tip="Pairs the other tables' ids with the survey's.")
        self.controls.insertWidget(len(self.sources), self.match_button)
        self.plans.decoded.connect(self.refresh)
        MovingFit(self, lambda inputs, settings: self._signals_under, self.map.show_passing)

    def run(self, watch: bool = False) -> None:
        # The monitor shows the propagation model's EM. It takes room from the map, so it opens only when wanted.
        has_model = self.items()["transmitters"] is not None or bool(self.options()["placed"])
        is_wanted = (
            watch or self.workspace.preferences.value("pace") == "watch" or self.options()["method"] in SUMMARIES
        )
        self.monitored = has_model and is_wanted and not self.item_id("site")
        super().run(watch)
        if self.is_running:
            self.refresh()

    def refresh(self) -> None:
        self.show_options()
        self._update_layout()
        layout = self.survey_layout.answer
        is_of_other_tables = self.result is None or (layout is not None and layout.inputs != self.result.inputs)
        has_first_look = self._first_look is not None and self._first_look[0] is self.workspace.jobs.running.get(
            self.key
        )
        self.previewed = layout if (is_of_other_tables or self.is_running) and not has_first_look else None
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
        self.map.movable = not self.item_id("site")
        self.map.show_site(site, self._as_placed(site, newest) if site and newest and is_same_site else None)
        self.keep_button.setVisible(self._new_site() is not None)
        matches = layout.outputs.matches if layout else {}
        unmatched = sum(match is None and name not in self.options()["same"] for name, match in matches.items())
        self.match_button.setVisible(bool(matches))
        self.match_button.setText(f"Match ids ({unmatched:,} unmatched)…" if unmatched else "Match ids…")

    def fill_export_menu(self, menu: QMenu) -> None:
        if self.result is not None:
            table = self.result.outputs.positions
            export = partial(export_model, self, self.workspace, POSITIONS, table, table.name)
            menu.addAction("Positions, as CSV or GeoJSON…", export)
            if (site := self.result.outputs.site) is not None:
                menu.addAction("Fitted site…", partial(export_model, self, self.workspace, SITES, site, site.name))
        menu.addAction("Plot: Map…", self.map.view.export)
        super().fill_export_menu(menu)

    def item_id(self, name: str) -> str:
        """Until the user chooses, the tables' columns and names suggest which is which."""
        guess = None if self.saved.items else guess_inputs(self.workspace.state.of_kind(Dataset))
        if guess and "survey" in guess:
            return guess.get(name, "")
        if name == "scans" and name not in self.saved.items and (site := self.item_for("site")) is not None:
            return guess_scans(self.workspace.state.of_kind(Dataset), site.ids, site.name)
        chosen = super().item_id(name)
        if name == "survey" and not chosen and not self.saved.items.get("site"):
            return next(reversed(list(self.workspace.state.of_kind(Dataset))), "")
        return chosen

    def inputs(self) -> LocateInputs:
        if not self.item_id("site") and not self.item_id("survey"):
            raise LookupError("Survey")
        return super().inputs()

    def settings(self) -> Settings:
        """A fitted site has its transmitters where they were."""
        settings = super().settings()
        return settings.model_copy(update={"placed": {}}) if self.item_id("site") else settings

    def show_options(self) -> None:
        super().show_options()
        self._picker_fields["site"].setVisible(bool(self.workspace.state.of_kind(FittedSite)))

    def _needs(self, source: Source) -> bool:
        return source.name not in ("survey", "transmitters") or not self.item_id("site")

    def _new_site(self) -> FittedSite | None:
        """The result's site, if the project does not hold it yet."""
        site = self.outputs.site if self.outputs and self.is_current() else None
        kept = {item.revision for item in self.workspace.state.items.values()}
        return None if site is None or site.revision in kept else site

    def _keep_site(self) -> None:
        if (site := self._new_site()) is not None:
            self.workspace.project.apply("Keep the fitted site", self.workspace.state.with_item(new_id(), site))

    def _as_placed(self, site: SiteMap, newest: SiteMap) -> Transmitters:
        """Where the transmitters are now, on the floors that a fit has found for them."""
        if self._placed[:2] != (site, newest):
            self._placed = (site, newest, replace(newest.transmitters, floors=site.transmitters.floors))
        return self._placed[2]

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
        self.add_menu.addAction("A new one, to see what it would change…", self._go_to_plan)
        if (scene := self.map.view.shown) is not None and self.map.movable:
            self.add_menu.addSeparator()
            placed = set(scene.site.transmitters.placed.tolist())
            for index, name in enumerate(scene.site.ids):
                if index not in placed:
                    self.add_menu.addAction(literal(name), partial(self.map.view.begin_placing, name))

    def _go_to_plan(self) -> None:
        self.workspace.hand_over(PageId("positioning", SITE_PLAN_KEY), {"site": self.item_id("site")})
