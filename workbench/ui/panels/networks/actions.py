"""The Network panel's commands as actions: their names, keys and icons, and when each applies."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QWidget

from workbench.models.networks.arrangement import Direction
from workbench.ui.panels.networks.diagnosis_dialog import DiagnosisDialog
from workbench.ui.panels.networks.kind_choice import switch_numbers_and_ranges
from workbench.ui.panels.networks.onward import Onward
from workbench.ui.panels.networks.parts import Parts
from workbench.ui.widgets.controls import Shortcut, action, set_icon

_ALIGNMENTS: dict[str, tuple[Direction, int]] = {
    "Align left": (0, -1), "Align centres": (0, 0), "Align right": (0, 1),
    "Align tops": (1, -1), "Align middles": (1, 0), "Align bottoms": (1, 1),
}  # fmt: skip
_OVERLAYS = {
    "intervals": "90% intervals on fitted beliefs",
    "strengths": "Arc thickness by strength of influence",
    "separated": "Fade nodes that tell nothing about the selection",
    "nodes": "List of nodes and beliefs",
    "overview": "Overview map",
    "table": "Probability table",
}


class NetworkActions:
    def __init__(self, parts: Parts) -> None:
        self._parts = parts
        workspace = parts.editing.workspace
        canvas = parts.canvas
        commands = parts.graph
        evidence = parts.evidence
        arranging = parts.arranging
        onward = Onward(parts.editing, canvas)
        self._conditions: dict[QAction, Callable[[], object]] = {}

        def add(
            text: str, run: Callable[[], object], keys: Shortcut = "", icon: str = "",
            needs: Callable[[], object] = lambda: canvas.graph.names, owner: QWidget = parts.panel,
        ) -> QAction:  # fmt: skip
            made = action(owner, text, run, keys, icon)
            self._conditions[made] = needs
            return made

        def always() -> bool:
            return True

        def selection() -> object:
            return canvas.selected

        def several(count: int) -> Callable[[], bool]:
            return lambda: len(canvas.selected) >= count

        def has_evidence() -> object:
            return canvas.document.scenario.nodes

        def has_states() -> object:
            return canvas.selected and canvas.document.network[canvas.selected[-1]].states_if_any

        def stands_for_numbers() -> object:
            node = canvas.document.network[canvas.selected[-1]] if canvas.selected else None
            return node and (node.is_number or node.intervals)

        def on_selected(run: Callable[[str], object]) -> Callable[[], object]:
            return lambda: run(canvas.selected[-1])

        project = workspace.project
        self.undo = add("Undo", project.undo, icon="undo", needs=lambda: project.undo_label)
        self.redo = add("Redo", project.redo, icon="redo", needs=lambda: project.redo_label)
        self.new = add("New network", parts.network.new_network, needs=always)
        self.open = add("Open a network…", lambda: workspace.open_requested.emit("network"), needs=always)
        self.add_node = add("Add a node", commands.add_node, "N", "plus-box-outline", always, canvas)
        self.add_decision = add("Add a decision", commands.add_decision, "Shift+D", "square-outline", always, canvas)
        self.add_utility = add("Add a utility", commands.add_utility, "Shift+U", "hexagon-outline", always, canvas)
        self.rename = add("Rename", on_selected(parts.name_field.edit), "F2", "", selection, canvas)
        self.states = add("States…", parts.network.edit_states, "S", "", has_states, canvas)
        self.table = add("Edit the table", parts.focus_editor, "T", "", selection, canvas)
        self.join = add("Draw arcs to the others", commands.join_selection, "A", "", selection, canvas)
        self.reverse = add("Reverse the arc", commands.reverse_arc, "R", "", commands.has_arcs_selected, canvas)
        self.remove_arcs = add(
            "Delete the arcs", commands.remove_arcs, "Shift+A", "", commands.has_arcs_selected, canvas
        )
        self.lay_out = add("Lay out automatically", arranging.lay_out, "Ctrl+L", "sitemap-outline")
        self.zoom_to_fit = add("Zoom to fit", canvas.zoom_to_fit, "F", "fit-to-screen-outline", owner=canvas)
        self.zoom_in = add("Zoom in", partial(canvas.zoom_by, 1.25), QKeySequence.StandardKey.ZoomIn)
        self.zoom_out = add("Zoom out", partial(canvas.zoom_by, 0.8), QKeySequence.StandardKey.ZoomOut)
        self.find = add("Find a node", parts.find_field.appear, QKeySequence.StandardKey.Find, "magnify")
        self.clear = add("Clear evidence", evidence.clear, "Ctrl+E", "eraser", has_evidence)
        self.columns = add(
            "Show the data's columns", parts.toggle_columns, "", "table-column-plus-after", parts.network.has_data
        )
        self.fit = add("Fit to data…", parts.network.ask_to_fit, "Ctrl+R")
        self.sample = add("Sample a table…", parts.network.ask_to_sample)
        self.export = add("Export the network…", parts.network.export_network)
        self.export_picture = add("Export the drawing…", lambda: canvas.export(workspace, canvas.document.name))
        self.learn = add("Learn structure…", onward.learn, needs=always)
        self.review = add("Suggest arcs…", onward.review)
        self.apply = add("Apply to data…", onward.apply)
        self.validate = add("Test on data…", onward.validate)
        self.diagnose = add("Diagnose", onward.diagnose)
        self.mark = add("Mark as a fault or a test…", self._mark, "M", "", selection, canvas)
        self.explain = add("Explain the beliefs", onward.explain)
        self.details = add("Title, description and colour…", parts.network.edit_details, "D", owner=canvas)
        self.add_note = add("Add a note…", parts.notes.add, "Shift+N", owner=canvas)
        self.focus = add(
            "Focus on the neighbourhood", arranging.toggle_focus, "G", "image-filter-center-focus",
            lambda: canvas.selected or canvas.focused, canvas,
        )  # fmt: skip
        self.weigh = add("Uncertain evidence…", on_selected(evidence.ask_for_likelihood), "L", "", has_states, canvas)
        self.number = add(
            "Observe a number…", on_selected(evidence.ask_for_number), "=", "", stands_for_numbers, canvas
        )
        switch_numbers = on_selected(partial(switch_numbers_and_ranges, parts.editing))
        self.ranges = add("Switch between numbers and ranges", switch_numbers, "U", "", stands_for_numbers, canvas)
        self.save_scenario = add("Save the evidence as a scenario…", evidence.ask_to_save, needs=has_evidence)
        self.compare = add("Compare scenarios", onward.compare_scenarios)
        self.arrange = [
            *(add(text, partial(arranging.align, *how), needs=several(2)) for text, how in _ALIGNMENTS.items()),
            add("Distribute across", partial(arranging.distribute, 0), needs=several(3)),
            add("Distribute down", partial(arranging.distribute, 1), needs=several(3)),
        ]
        self.shown = {name: add(text, partial(parts.overlays.toggle, name)) for name, text in _OVERLAYS.items()}
        for switch in (self.focus, *self.shown.values()):
            switch.setCheckable(True)
        self.shown["nodes"].setShortcut("Ctrl+B")
        self.shown["nodes"].setToolTip("List of nodes and beliefs (Ctrl+B)")
        set_icon(self.shown["nodes"], "format-list-bulleted")
        for digit in range(10):
            add(f"Observe state {digit}", partial(self._observe, digit), str(digit), "", selection, canvas)

    def update(self) -> None:
        for command, condition in self._conditions.items():
            command.setEnabled(bool(condition()))
        for name, switch in self.shown.items():
            switch.setChecked(self._parts.overlays.is_on(name))
        self._parts.submodels.update()
        self._parts.time.update()
        self.focus.setChecked(self._parts.canvas.focused is not None)

    def _mark(self) -> None:
        DiagnosisDialog(self._parts.panel, self._parts.editing, self._parts.canvas.selected).open()

    def _observe(self, digit: int) -> None:
        node = self._parts.canvas.document.network[self._parts.canvas.selected[-1]]
        if digit <= len(node.states_if_any):
            self._parts.evidence.observe(node.name, node.states[digit - 1] if digit else None)
