"""The tree beside its collation: an edge lists its changes, and a variant colours the tree."""

from collections.abc import Callable
from dataclasses import replace
from typing import cast

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QCheckBox, QSplitter

from workbench.analyses.stemma.trace import Growing, Traced, rooted
from workbench.arrays import Floats, Integers
from workbench.engine.stemma import LOST
from workbench.engine.stemma.layout import layout
from workbench.models.result import Result
from workbench.models.stemma.collation import Collation
from workbench.ui.jobs import Job
from workbench.ui.panels.stemma.collation_view import CollationView, Ignored, ranks_in, reading_text
from workbench.ui.panels.stemma.tree_canvas import TreeCanvas, node_sizes
from workbench.ui.widgets.controls import ElidedLabel, boxed, button, column, row
from workbench.ui.widgets.graph.geometry import Graph
from workbench.ui.workspace import Workspace
from workbench.wording import counted

_LAYOUT_JOB = "stemma layout"
_SIDE_BY_SIDE_WIDTH = 1150
_KEY = "Numbered dots are lost copies, thin edges are unsure, ⚑ marks two sources."
_MOVING = "Shows the whole tree. After a click on it the wheel zooms, and dragging with Space held pans."
_HINT = "Click a row to colour the tree, or an edge to list its changes."


class Explorer(QSplitter):
    """The root and the places of dragged nodes belong to the result; `revise` files a changed one as an undo step."""

    def __init__(self, workspace: Workspace, revise: Callable[[str, Result], None]) -> None:
        super().__init__(Qt.Orientation.Vertical, childrenCollapsible=False)
        self._workspace, self._revise = workspace, revise
        self._collation: Collation | None = None
        self._result: Result[Growing] | None = None
        self._drawn: Result[Growing] | None = None
        self._ignored: Ignored = ()
        self._listed: object = None
        self.canvas, self.collation_view = TreeCanvas(), CollationView()
        self.tree_caption, self.caption = ElidedLabel(_KEY, "caption"), ElidedLabel(_HINT, "caption")
        self.root_button = button(
            "Root here", self._root, "link", "Select a node first; it becomes the ancestor of all."
        )
        self.unroot_button = button("Unroot", self._unroot, "link", "Draws the tree without a direction.")
        fit = button("Show all", self.canvas.zoom_to_fit, "link", _MOVING)
        self.only_variants = QCheckBox("Only variants")
        self.only_variants.setChecked(True)
        self.only_variants.setToolTip("Hides the rows on which all agree.")
        tools = row(self.tree_caption, None, self.root_button, self.unroot_button, fit)
        for heading, view in ((tools, self.canvas), (row(self.caption, None, self.only_variants), self.collation_view)):
            heading.addStrut(26)
            box = column(heading, view, spacing=2)
            box.setStretchFactor(view, 1)
            box.setContentsMargins(0, 0, 10, 0)
            self.addWidget(boxed(box))
        self.setSizes([3000, 2000])
        self.canvas.selection_changed.connect(self._list_places)
        self.canvas.nodes_moved.connect(self._move)
        self.only_variants.toggled.connect(lambda: self._list_places())
        self.collation_view.place_chosen.connect(self._colour_tree)

    def show_result(self, collation: Collation | None, ignored: Ignored, result: Result[Growing] | None) -> None:
        """`result`, if any, is of this collation. It may be a search's first look, which has only a tree."""
        self._collation, self._ignored, self._result = collation, ignored, result
        self.setVisible(collation is not None)
        self._draw()
        self._list_places()

    def resizeEvent(self, event: QResizeEvent) -> None:
        wanted = Qt.Orientation.Horizontal if self.width() >= _SIDE_BY_SIDE_WIDTH else Qt.Orientation.Vertical
        if wanted != self.orientation():
            self.setOrientation(wanted)
            self.setSizes([3000, 2000])
        super().resizeEvent(event)

    @property
    def _finished(self) -> Result[Traced] | None:
        """The result, if it is complete and is what the canvas shows."""
        result = self._result
        is_traced = result is not None and result is self._drawn and isinstance(result.outputs, Traced)
        return cast(Result[Traced], result) if is_traced else None

    def _draw(self) -> None:
        result = self._result
        if result is self._drawn or _LAYOUT_JOB in self._workspace.jobs.running:
            return
        if result is None:
            self._drawn = None
            self.canvas.show_graph(Graph())
            return
        stemma = result.outputs.stemma
        flagged = result.values.get("contaminated", ())
        sizes = node_sizes(stemma, flagged)

        def show(centres: Floats) -> None:
            is_new = self._drawn is None or self._drawn.outputs.stemma is not stemma
            self._drawn = result
            self.canvas.show_stemma(stemma, centres, flagged)
            if is_new:
                self.canvas.zoom_to_read(stemma.root)
            self._draw()
            self._list_places()

        if isinstance(result.outputs, Traced) and result.outputs.centres is not None:
            show(result.outputs.centres)
        else:
            self._workspace.jobs.start(Job(_LAYOUT_JOB, "", lambda _: layout(stemma.tree, stemma.root, sizes), show))

    def _chosen_edge(self) -> tuple[str, ...]:
        """A clicked edge or, for the keyboard, the one between two selected nodes."""
        nodes = tuple(self.canvas.selected)
        joined = [ends for ends in (nodes, nodes[::-1]) if ends in self.canvas.graph.arc_index]
        return next(iter([*self.canvas.selected_arcs, *joined]), ())

    def _list_places(self) -> None:
        collation, result = self._collation, self._finished
        self.root_button.setEnabled(result is not None and len(self.canvas.selected) == 1)
        self.unroot_button.setVisible(result is not None and result.outputs.stemma.root is not None)
        ends = self._chosen_edge() if result else ()
        self.only_variants.setEnabled(result is not None and not ends)
        wanted = (
            collation,
            self._ignored,
            result and result.outputs.stemma,
            ends,
            self.only_variants.isChecked(),
        )
        if collation is not None and wanted != self._listed:
            self._listed, changes, caption = wanted, [], _HINT
            places = result.outputs.places if result and (ends or wanted[-1]) else np.arange(len(collation.rows))
            if result and ends:
                readings = result.outputs.readings[[self.canvas.graph.index[name] for name in ends]]
                differing = np.flatnonzero(readings[0] != readings[1])
                changes = [self._readings_at(result, index, readings[:, index]) for index in differing.tolist()]
                places = places[differing]
                caption = f"{counted(len(places), 'reading changes', 'readings change')} between {' and '.join(ends)}."
            self.collation_view.show_places(collation, self._ignored, places, ends, changes)
            self.caption.setText(caption)
        self._colour_tree()

    def _carriers(self, result: Result[Traced], index: int) -> dict[int, int]:
        """For each reading at the result's `index`th place, a column of the collation that has it."""
        assert self._collation is not None
        columns, place = result.outputs.columns, result.outputs.places[index]
        known = np.flatnonzero(self._collation.rows[place, columns] != LOST)
        return dict(zip(result.outputs.readings[known, index].tolist(), columns[known].tolist(), strict=True))

    def _readings_at(self, result: Result[Traced], index: int, readings: Integers) -> tuple[str, str]:
        assert self._collation is not None
        carriers, place = self._carriers(result, index), result.outputs.places[index]
        one, other = (reading_text(self._collation, place, carriers[reading]) for reading in readings)
        return one, other

    def _colour_tree(self) -> None:
        collation, result, place = self._collation, self._finished, self.collation_view.place
        if collation is None or result is None or place is None or place not in result.outputs.places:
            self.canvas.tint({}, {})
            return
        index = int(np.searchsorted(result.outputs.places, place))
        ranks, carriers = ranks_in(collation, self._ignored, place), self._carriers(result, index)
        tints = {
            node: int(ranks[carriers[reading]])
            for node, reading in enumerate(result.outputs.readings[:, index].tolist())
        }
        lost = np.flatnonzero(ranks[result.outputs.columns] == LOST)
        key = {int(ranks[carrier]): reading_text(collation, place, carrier) for carrier in carriers.values()}
        self.canvas.tint({node: tint for node, tint in tints.items() if node not in lost}, key)

    def _root(self) -> None:
        if (result := self._finished) is not None:
            self._revise("Root the stemma", rooted(result, self.canvas.selected[0]))

    def _unroot(self) -> None:
        if (result := self._finished) is not None:
            self._revise("Unroot the stemma", rooted(result, None))

    def _move(self, places: dict[str, tuple[float, float]]) -> None:
        if (result := self._finished) is not None:
            centres = self.canvas.graph.centres.copy()
            centres[[self.canvas.graph.index[name] for name in places]] = list(places.values())
            self._revise("Move", replace(result, outputs=replace(result.outputs, centres=centres)))
