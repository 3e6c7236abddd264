"""The strip under the canvas: the selected node's own editor, below what every node has."""

from dataclasses import replace

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from workbench.analyses.networks.preview import Preview
from workbench.models.decisions.nodes import is_decision, is_utility
from workbench.models.networks.document import NetworkDocument
from workbench.models.temporal.nodes import is_temporal
from workbench.ui.panels.networks.editing import Editing
from workbench.ui.panels.networks.kind_choice import KindChoice, switch_numbers_and_ranges
from workbench.ui.panels.networks.kinds import KINDS, kind_of
from workbench.ui.widgets.controls import ElidedLabel, boxed, button, column, label
from workbench.ui.widgets.flow import Flow


class NodeEditor(QWidget):
    """`current` is the editor of the node that was last shown."""

    states_requested = Signal()
    left = Signal()
    """The user has asked to go back to the canvas."""

    def __init__(self, editing: Editing, timeline: QWidget) -> None:
        """The `timeline` stands here while no node of a temporal network is selected."""
        super().__init__()
        self._timeline = timeline
        self._editing = editing
        self._name = ""
        makers = dict.fromkeys(kind.editor for kind in KINDS.values())
        self._editors = {make: make(editing, self.left.emit) for make in makers}
        editors = self._editors.values()
        self.current = next(iter(editors))
        self.title = ElidedLabel(role="strong")
        self.kind = KindChoice(editing)
        self.states = button("States…", self.states_requested.emit, tip="Adds, renames, reorders and removes states.")
        tip = "Switches between the number itself and a few ranges of it (U)."
        self.switch = button("Use ranges", lambda: switch_numbers_and_ranges(editing, self._name), tip=tip)
        self.lock = button("Lock", self._toggle_lock, tip="Fitting leaves a locked table as it is.")
        self.lock.setCheckable(True)
        tools = (editor.tools for editor in editors)
        self.heading = Flow(*tools, self.kind, self.switch, self.states, self.lock, spacing=6, title=self.title)
        self._content = boxed(column(self.heading, *(editor.body for editor in editors), spacing=6))
        self._hint = label(role="muted", wrap=True)
        self._hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        column(self._content, self._hint, timeline, margins=(16, 7, 14, 4), on=self)
        self._content.hide()
        timeline.hide()

    def show_node(self, document: NetworkDocument, name: str | None, preview: Preview | None) -> None:
        if name is None:
            self._content.hide()
            self._hint.setVisible(not is_temporal(document.network))
            self._timeline.setVisible(is_temporal(document.network))
            return
        self._name = name
        node = document.network[name]
        self.current = self._editors[kind_of(node).editor]
        # The others go first: two at once would push the splitter up, and it would stay there.
        for editor in sorted(self._editors.values(), key=lambda editor: editor is self.current):
            editor.body.setVisible(editor is self.current)
            editor.tools.setVisible(editor is self.current)
        self._hint.hide()
        self._timeline.hide()
        self._content.show()
        self.current.show_node(document, name, preview if preview and name in preview.network.index else None)
        self.title.setText(self.current.title)
        self.kind.show_node(node)
        self.kind.setVisible(name not in document.drafts)
        self.states.setVisible(bool(node.states_if_any))
        self.switch.setText("Use ranges" if node.is_number else "Use numbers")
        self.switch.setVisible(bool(node.is_number or node.intervals) and name not in document.drafts)
        self.lock.setVisible(not (is_decision(node) or is_utility(node)))
        self.lock.setChecked(node.locked)

    def show_hint(self, bars_show: bool) -> None:
        bars = (
            "Click a state's bar to observe it." if bars_show else "Double-click one, or zoom in, to see the beliefs."
        )
        self._hint.setText(f"Select a node to see and edit its probabilities. {bars}")

    def _toggle_lock(self) -> None:
        node = self._editing.document.network[self._name]
        toggled = replace(node, locked=not node.locked)
        self._editing.change_network("Unlock" if node.locked else "Lock", lambda network: network.with_nodes([toggled]))
