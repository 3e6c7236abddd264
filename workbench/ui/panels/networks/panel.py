"""Draws a network, shows its beliefs, and fits it to data."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import QSplitter

from workbench.analyses.networks.fit import FIT
from workbench.analyses.networks.preview import Preview
from workbench.analyses.networks.query import ImpossibleEvidenceError
from workbench.arrays import Floats
from workbench.engine.networks.exact.propagation import propagator_for
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.features import Example
from workbench.formats.networks import NETWORKS, NetworkFile
from workbench.models.networks.beliefs import BeliefIntervals, NetworkBeliefs
from workbench.models.networks.document import NetworkDocument
from workbench.models.networks.layout import placed
from workbench.models.networks.mixed_form import mixed_form
from workbench.models.networks.network import Network
from workbench.models.report import View
from workbench.models.result import Result
from workbench.models.tables.dataset import Dataset
from workbench.models.temporal.nodes import is_temporal
from workbench.projects.fits import changed_table, fit_key
from workbench.ui.jobs import Job
from workbench.ui.panels.networks.actions import NetworkActions
from workbench.ui.panels.networks.arranging import Arranging
from workbench.ui.panels.networks.beliefs import Beliefs
from workbench.ui.panels.networks.canvas_fields import NameField
from workbench.ui.panels.networks.column_nodes import ColumnDrawer
from workbench.ui.panels.networks.decisions.advice import AdvicePane
from workbench.ui.panels.networks.editing import Editing
from workbench.ui.panels.networks.evidence_commands import EvidenceCommands
from workbench.ui.panels.networks.find_field import FindField
from workbench.ui.panels.networks.fitting import start_fit
from workbench.ui.panels.networks.folding_canvas import FoldingCanvas
from workbench.ui.panels.networks.graph_commands import GraphCommands
from workbench.ui.panels.networks.kind import Shown
from workbench.ui.panels.networks.menus import NetworkMenus
from workbench.ui.panels.networks.network_commands import NetworkCommands
from workbench.ui.panels.networks.node_editor import NodeEditor
from workbench.ui.panels.networks.notes import Notes
from workbench.ui.panels.networks.overlays import Overlays
from workbench.ui.panels.networks.parts import Parts
from workbench.ui.panels.networks.pinned_strip import PinnedStrip
from workbench.ui.panels.networks.side_bar import SideBar
from workbench.ui.panels.networks.status_line import StatusLine
from workbench.ui.panels.networks.submodel_commands import SubmodelCommands
from workbench.ui.panels.networks.table_room import TableRoom
from workbench.ui.panels.networks.temporal.commands import TimeCommands
from workbench.ui.panels.networks.temporal.timeline import Timeline
from workbench.ui.widgets.controls import boxed, button, column, row
from workbench.ui.widgets.foldable import Foldable
from workbench.ui.widgets.notice import Notice
from workbench.ui.widgets.panel import Panel, empty_state
from workbench.ui.widgets.result_buttons import ResultButtons
from workbench.ui.workspace import Workspace

_ROOM_TO_LEARN, _ROOM_TO_LIST = 980, 760
_MOST_NODES_AT_A_GLANCE = 25
_HINT = "Double-click to add a node, or drag columns here. Drag from a node's rim to another node to draw an arc."


class NetworkPanel(Panel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Network")
        self._shown_key: str | None = None
        self._previewed: tuple[str, Preview] | None = None
        self._columns_wanted: bool | None = None
        self._asked_about: Network | None = None
        self._make_parts()
        self.fit_button = button(
            "Fit to data…", self.network.ask_to_fit, "primary", "Learns the tables from a dataset (Ctrl+R)."
        )
        self.learn_button = button(
            "Learn structure…", self.controls.learn.trigger, tip="Finds the arcs from a dataset."
        )
        self.result_buttons = ResultButtons(
            workspace, self.beliefs_result, self.menus.fill_export, compact=True, always_export=True
        )
        self.fill_header(*self.menus.toolbar(), None, self.learn_button, self.fit_button, 4, self.result_buttons)

        opener = button("Open a network…", self.controls.open.trigger)
        self._ways_in = empty_state(workspace, "Draw a network", _HINT, "network", opener)
        # Lowered, so that a double click in the middle of the canvas meets no button.
        column(self.notice, 90, self._ways_in, None, margins=10, on=self.canvas).setStretchFactor(self._ways_in, 1000)
        splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        splitter.addWidget(boxed(row(self.drawer, column(self.canvas, self.status, self.pinned, spacing=0), spacing=0)))
        splitter.addWidget(self.editor)
        splitter.setStretchFactor(0, 1)
        splitter.setSizes([600, 194])
        self.table_room = TableRoom(splitter, self.canvas, self.editor)
        self.editor.heading.add(self.table_room.button)
        beside = QSplitter(childrenCollapsible=False)
        beside.addWidget(splitter)
        beside.addWidget(self.side_bar)
        beside.setStretchFactor(0, 2)
        beside.setStretchFactor(1, 1)
        beside.setSizes([720, 370])
        row(beside, Foldable(self.advice, "advice", at_right=True, least_beside=400), spacing=0, on=self)
        self.advice.hide()
        self.setFocusProxy(self.canvas)
        self.copy, self.paste = self.commands.copy, self.commands.paste
        self.delete_selection = self.commands.delete_selection

        self.editing.refused.connect(lambda message: self._say(message, "error"))
        self.editing.edited.connect(self.notice.clear)
        self.editing.asked.connect(self._ask)
        self.editing.timeline_requested.connect(self._show_timeline)
        self.editing.informed.connect(lambda message: self._say(message, "info"))
        self.commands.rename_requested.connect(self.name_field.edit)
        self.name_field.next_requested.connect(self.commands.add_node_beside)
        self.drawer.add_requested.connect(self.commands.add_columns)
        self.editor.left.connect(self.canvas.setFocus)
        self.editor.states_requested.connect(self.network.edit_states)
        self.canvas.view_changed.connect(lambda: self.editor.show_hint(self.canvas.shows_detail))
        self.canvas.selection_changed.connect(self._show_selection)
        self.status.about_to_resize.connect(self.canvas.hold)
        self.beliefs.changed.connect(self._show_beliefs)
        self.overlays.changed.connect(self._show_beliefs)
        self.canvas.focus_changed.connect(self._show_selection)
        workspace.previewed.connect(self._take_frame)

    def _make_parts(self) -> None:
        self.editing = Editing(self.workspace, self)
        self.beliefs = Beliefs(self.workspace, self)
        self.canvas = FoldingCanvas()
        self.evidence = EvidenceCommands(self.editing, self.canvas)
        self.overlays = Overlays(self.editing, self)
        self.commands = GraphCommands(self.editing, self.canvas, self.evidence)
        self.time = TimeCommands(self.editing, self.canvas)
        self.timeline = Timeline(self.editing, self.time)
        self.editor = NodeEditor(self.editing, self.timeline)
        self.advice = AdvicePane(self.editing)
        self.name_field = NameField(self.canvas, self.commands.rename)
        find_field = FindField(self.canvas)
        self.drawer = ColumnDrawer(self.workspace)
        self.notice = Notice()
        self.side_bar = SideBar(self.canvas, self.overlays, self.workspace.jobs, self._pop_up_menu)
        self.pinned = PinnedStrip(self.editing, self.canvas, self.evidence, self._pop_up_menu)
        self.network = NetworkCommands(self, self.editing, self.canvas, self.notice)
        self.status = StatusLine(self.evidence, self._retry, self.network.ask_to_fit)
        parts = Parts(
            panel=self,
            editing=self.editing,
            canvas=self.canvas,
            network=self.network,
            graph=self.commands,
            evidence=self.evidence,
            arranging=Arranging(self.editing, self.canvas),
            notes=Notes(self.editing, self.canvas),
            submodels=SubmodelCommands(self.editing, self.canvas),
            pinned=self.pinned,
            time=self.time,
            overlays=self.overlays,
            name_field=self.name_field,
            find_field=find_field,
            toggle_columns=self.toggle_columns,
            focus_editor=self.focus_editor,
            beliefs_result=self.beliefs_result,
        )
        self.controls = NetworkActions(parts)
        self.menus = NetworkMenus(parts, self.controls)

    def refresh(self) -> None:
        key, document = self.editing.key, self.editing.document
        self.title.setText(document.name)
        fit = self.workspace.state.results.get(fit_key(key))
        self.canvas.cards.hidden_nodes = fit.values["hidden"] if fit else ()
        self.canvas.show_document(document)
        if self._asked_about not in (None, document.network):
            self._say("", "info")
        if key != self._shown_key:
            self._take_up(key, document)
        self._ways_in.setVisible(not document.network.nodes and not document.drawing.notes)
        self.editor.setVisible(self.overlays.is_on("table"))
        self.drawer.setVisible(self._shows_columns(document))
        self.drawer.refresh(document.network.names)
        self.fit_button.setEnabled(bool(document.network.nodes))
        self.beliefs.follow(document, self._preview())
        self._show_selection()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.learn_button.setVisible(self.width() > _ROOM_TO_LEARN)
        if self.overlays.is_narrow != (self.width() < _ROOM_TO_LIST):
            self.overlays.is_narrow = not self.overlays.is_narrow
            self._refresh_if_visible()

    def open_file(self, path: Path) -> None:
        def read(progress: Progress) -> NetworkFile:
            opened = NETWORKS.read(path, progress)
            # Planned now, or the planning would compete with the first paintings of a large network and stall them.
            with suppress(InputError):
                propagator_for(mixed_form(opened.document.network).discrete.structure, progress)
            return NetworkFile(placed(opened.document), opened.warnings)

        def add(opened: NetworkFile) -> None:
            self.workspace.add_item("Open network", opened.document, opened_from=path)
            self._say(" ".join(opened.warnings[:5]), "warning")

        self.workspace.jobs.start(Job(f"open/{path}", f"Opening {path.name}", read, add))

    def start_example(self, example: Example) -> None:
        if not is_temporal(self.editing.document.network):
            self.canvas.select(self.canvas.graph.names[-1:])
        if table := self.workspace.state.page(fit_key(self.editing.key)).items.get("table"):
            start_fit(self.editing, table, {}, watch=True)

    def menu_actions(self) -> Sequence[QAction | None]:
        return self.menus.main()

    def cut(self) -> None:
        self.commands.copy()
        self.commands.delete_selection()

    def beliefs_result(self) -> Result | None:
        return self.beliefs.written_out(
            self.editing.document, self.overlays.intervals, self.overlays.prior_of_the_fit()
        )

    def report_view(self) -> View:
        strengths = self.overlays.strengths
        return View(
            places={name: (float(x), float(y)) for name, (x, y) in (self.canvas.focused or {}).items()},
            names={"faded": tuple(self.overlays.separated)},
            numbers={} if strengths is None else {"strengths": tuple(map(float, strengths))},
        )

    def toggle_columns(self) -> None:
        self._columns_wanted = not self.drawer.isVisible()
        self.refresh()

    def focus_editor(self) -> None:
        if not self.overlays.is_on("table"):
            self.overlays.toggle("table")
        self.editor.current.take_focus()

    def _show_timeline(self, name: str) -> None:
        if not self.overlays.is_on("table"):
            self.overlays.toggle("table")
        self.canvas.select()
        self.timeline.go_to(name)

    def _take_up(self, key: str, document: NetworkDocument) -> None:
        """Turns to another network, unless this is the blank one just given its first node."""
        if self._shown_key != "" or len(document.network.nodes) != 1:
            self.canvas.select()
            self.canvas.focus_on(None)
            self.canvas.zoom_to_fit() if document.network.nodes else self.canvas.look_at(QPointF(), 1.0)
        self._shown_key = key
        self.beliefs.forget()
        self.overlays.is_large = len(document.network.nodes) > _MOST_NODES_AT_A_GLANCE
        self._columns_wanted = False if document.network.arcs else None
        self.notice.clear()
        self._monitor_its_fit(fit_key(key))

    def _monitor_its_fit(self, fit: str) -> None:
        state = self.workspace.state
        if (other := state.view.get("fit of network", fit)) != fit and not self.workspace.is_fitting:
            state = state.with_view("monitor", fit) if state.view.get("monitor") == other else state
            self.workspace.project.amend(state.with_view("fit of network", fit))

    def _shows_columns(self, document: NetworkDocument) -> bool:
        """Unless the user has chosen, the drawer is open while a new network is built and has columns to add."""
        shown = self.workspace.state.shown("data", Dataset)
        if shown is None or self._columns_wanted is not None:
            return shown is not None and bool(self._columns_wanted)
        is_fitted = fit_key(self.editing.key) in self.workspace.state.pages
        return not is_fitted and not document.network.index.keys() >= set(shown[1].names)

    def _say(self, message: str, level: str) -> None:
        self._asked_about = None
        self.notice.say(message, level, {"Dismiss": self.notice.clear})

    def _ask(self, question: str, answers: Mapping[str, Callable[[], object]]) -> None:
        """The question lapses if the network changes. Its answers can be reached with Tab."""
        self._asked_about = self.editing.document.network
        self.notice.say(question, "warning", {**answers, "Cancel": self.notice.clear})

    def _take_frame(self, key: str, frame: Preview | Floats | None) -> None:
        """A running fit sends previews. A replay sends bare tables, which belong to the network that its fit made."""
        if isinstance(frame, Preview):
            self._previewed = (key, frame)
        elif frame is not None and (fit := FIT.own(self.workspace.state.results.get(key))):
            self._previewed = (key, Preview(fit.outputs.network, frame))
        else:
            self._previewed = None
        if self.isVisible():
            self.refresh()

    def _preview(self) -> Preview | None:
        """A preview applies only to the network that was fitted, as it was before or after that fit."""
        key, revision = fit_key(self.editing.key), self.editing.document.revision
        if self._previewed is None or self._previewed[0] != key:
            return None
        fit = FIT.own(self.workspace.state.results.get(key))
        applies = key in self.workspace.jobs.running or (fit is not None and fit.outputs.network.revision == revision)
        return self._previewed[1] if applies else None

    def _pop_up_menu(self, on_screen: QPoint) -> None:
        self.menus.pop_up(on_screen)

    def _retry(self) -> None:
        self.beliefs.follow(self.editing.document, self._preview(), again=True)

    def _show_selection(self) -> None:
        selected = self.canvas.selected
        self.editor.show_node(self.canvas.document, selected[-1] if selected else None, self._preview())
        self.advice.follow(self.editing.document, selected[-1] if selected else None)
        self.controls.update()
        self._show_beliefs()

    def _show_beliefs(self) -> None:
        beliefs = self.beliefs
        canvas = self.canvas
        previewing = self._preview() is not None
        are_exact = beliefs.found is not None and beliefs.found.exact
        self.overlays.follow(canvas.document, canvas.selected, are_exact and not (beliefs.busy or previewing))
        intervals = self.overlays.intervals or BeliefIntervals()
        shown = Shown(beliefs.found or NetworkBeliefs(), intervals, beliefs.stale, beliefs.before)
        conflicting = beliefs.error.nodes if isinstance(beliefs.error, ImpossibleEvidenceError) else ()
        canvas.cards.show_beliefs(shown, conflicting, self.overlays.separated)
        self.timeline.show_beliefs(canvas.document, shown)
        canvas.show_strengths(self.overlays.strengths)
        self.side_bar.follow(previewing)
        self.pinned.follow()
        remarks = self.overlays.remarks() + ["neighbourhood only (G shows all)"] * (canvas.focused is not None)
        changed = None if self.workspace.is_fitting else changed_table(self.editing.key, self.workspace.state)
        self.status.show_beliefs(canvas.document, beliefs, previewing, remarks, changed)
        self.result_buttons.refresh()
