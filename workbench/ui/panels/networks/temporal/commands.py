"""What a user can do about time: make nodes repeat, join steps, take a subject's findings, and unroll."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtWidgets import QMenu

from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.models.networks.document import NetworkDocument
from workbench.models.networks.network import Network
from workbench.models.networks.node import Parent
from workbench.models.tables.dataset import Dataset
from workbench.models.temporal import nodes
from workbench.models.temporal.drawings import folded_document, unrolled_document
from workbench.models.temporal.slices import slices_of
from workbench.ui.jobs import Job
from workbench.ui.panels.networks.canvas import NetworkCanvas
from workbench.ui.panels.networks.editing import Editing
from workbench.ui.panels.networks.repeating_kind import repeating_remarks
from workbench.ui.panels.networks.temporal.subject_dialog import SubjectDialog
from workbench.ui.widgets.controls import action, literal


class TimeCommands:
    def __init__(self, editing: Editing, canvas: NetworkCanvas) -> None:
        self._editing = editing
        self._canvas = canvas
        self.repeat = action(canvas, "Repeat at every step", self._toggle_repeating, "Shift+T")
        self.repeat.setCheckable(True)
        self.join = action(canvas, "Arc from the step before", self._join_selection, "B")
        self.timeline = action(canvas, "Show the timeline", lambda: editing.timeline_requested.emit(""), "Shift+B")
        self.subject = action(canvas, "Take findings from a subject…", self._ask_for_subject)
        self.unroll = action(canvas, "Unroll into a new network", self._unroll)
        self.fold = action(canvas, "Fold numbered slices into repeating nodes", self._fold)
        canvas.lagged_arc_drawn.connect(self._draw)

    @property
    def _network(self) -> Network:
        return self._editing.document.network

    def update(self) -> None:
        selected = [self._canvas.document.network[name] for name in self._canvas.selected]
        is_temporal = nodes.is_temporal(self._network)
        for command in (self.repeat, self.join):
            command.setEnabled(bool(selected))
        self.repeat.setChecked(bool(selected) and all(map(nodes.repeats, selected)))
        self.subject.setEnabled(is_temporal and bool(self._editing.workspace.state.of_kind(Dataset)))
        self.timeline.setEnabled(is_temporal)
        self.unroll.setEnabled(is_temporal)

    def fill(self, menu: QMenu) -> None:
        menu.addActions([self.repeat, self.join])
        if self._canvas.selected and nodes.repeats(child := self._network[self._canvas.selected[-1]]):
            earlier = menu.addMenu("Depends on the step before of")
            offered = (Parent(node.name, 1) for node in self._network.nodes if nodes.repeats(node))
            for parent in dict.fromkeys([*offered, *(parent for parent in child.parents if parent.lag)]):
                caption = self._network[parent.name].label + f", {parent.lag} steps back" * (parent.lag > 1)
                choice = earlier.addAction(literal(caption), partial(self._toggle_arcs, [(parent, child.name)]))
                choice.setCheckable(True)
                choice.setChecked(parent in child.parents)
        menu.addSeparator()
        menu.addActions([self.timeline, self.subject, self.unroll])
        if slices_of(self._network):
            menu.addAction(self.fold)

    def _change(self, step: str, chosen: list[str], change: Callable[[Network], Network]) -> None:
        before = self._editing.document
        self._editing.change_network(step, change)
        if remarks := repeating_remarks(before, self._editing.document, chosen):
            self._editing.informed.emit(" ".join(remarks))
        self.update()

    def _toggle_repeating(self) -> None:
        names = self._canvas.selected
        if all(nodes.repeats(self._network[name]) for name in names):
            self._change("Stop repeating", names, partial(nodes.stop_repeating, names=names))
        else:
            self._change("Repeat at every step", names, partial(nodes.start_repeating, names=names))

    def _join_selection(self) -> None:
        """From the first selected node to the others; from a lone one to itself."""
        parent, *children = self._canvas.selected
        self._toggle_arcs([(Parent(parent, 1), child) for child in children or [parent]])

    def _draw(self, parent: str, child: str) -> None:
        if parent in self._network.index and child in self._network.index:
            self._toggle_arcs([(Parent(parent, 1), child)])

    def _toggle_arcs(self, arcs: Sequence[nodes.LaggedArc]) -> None:
        ends = [name for parent, child in arcs for name in (parent.name, child)]
        if new := [(parent, child) for parent, child in arcs if parent not in self._network[child].parents]:
            self._change("Draw an arc from the step before", ends, partial(nodes.add_lagged_arcs, arcs=new))
        else:
            self._change("Delete an arc from an earlier step", ends, partial(nodes.remove_lagged_arcs, arcs=arcs))

    def _ask_for_subject(self) -> None:
        SubjectDialog(self._canvas, self._editing).open()

    def _unroll(self) -> None:
        document = self._editing.document
        workspace = self._editing.workspace

        def work(progress: Progress) -> NetworkDocument | InputError:
            try:
                return unrolled_document(document)
            except InputError as error:
                return error

        def done(made: NetworkDocument | InputError) -> None:
            self._editing.refused.emit(str(made)) if isinstance(made, InputError) else workspace.add_item(
                "Unroll", made
            )

        workspace.jobs.start(Job("unroll", f"Unrolling “{document.name}”", work, done))

    def _fold(self) -> None:
        self._editing.apply("Fold slices", folded_document)
