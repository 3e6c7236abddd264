"""Learning arcs: the graph grows on a canvas, on which the constraints are also set."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtWidgets import QMenu, QWidget

from workbench.analyses.structure.search import STRUCTURE, Learned
from workbench.analyses.tables.variables import earlier_results
from workbench.models.result import Result
from workbench.projects.pages import LEARN_STRUCTURE
from workbench.ui.panels.structure.canvas import KEY, Sketch, StructureCanvas
from workbench.ui.panels.structure.constraint_bar import ConstraintBar, arcs_in
from workbench.ui.widgets.controls import column, label
from workbench.ui.widgets.graph.view import Arc
from workbench.ui.widgets.learning_page import LearningPage
from workbench.ui.widgets.moving_fit import MovingFit
from workbench.ui.workspace import Workspace

_TABLE_HEIGHT = 180
_BEFORE = Result("Press Run to learn the arcs.", "First, if you like, say what you already know about them.")
_DURING = Result("Searching…", "Arcs appear as they raise the score.")
_HINT = "Drag from a column's rim to another to require an arc; Shift-click selects several."


class SearchPage(LearningPage[Learned]):
    def __init__(self, workspace: Workspace, placeholder: QWidget) -> None:
        super().__init__(
            workspace,
            LEARN_STRUCTURE.key,
            "Learn structure",
            STRUCTURE,
            monitored=True,
            placeholder=placeholder,
        )
        self._growing: Sequence[Arc] | None = None
        self.canvas, self._hint = StructureCanvas(), label(role="caption", wrap=True)
        self.constraints = ConstraintBar(self, self.canvas)
        self.delete_selection = self.constraints.clear_selection
        self.open_button = self.offer_network(lambda made: made.network if self.previewed is None else None)
        box = column(self.constraints, self.canvas, self._hint, spacing=6)
        box.setStretchFactor(self.canvas, 1)
        self.view.extras.addLayout(box)
        MovingFit(self, lambda inputs, settings: tuple, self._show_growing)
        workspace.jobs.changed.connect(self._follow_job)

    def refresh(self) -> None:
        table, result = self.items()["table"], self.result
        if self.is_running:
            self.previewed = _DURING
        else:
            fits = table is None or (result is not None and {*result.outputs.network.names} <= {*table.names})
            self.previewed = None if fits else _BEFORE
        super().refresh()
        for arcs in self.view.tables:
            arcs.grid.setFixedHeight(min(arcs.grid.maximumHeight(), _TABLE_HEIGHT))
        self._draw()

    def fill_export_menu(self, menu: QMenu) -> None:
        menu.addAction("Drawing: the graph…", lambda: self.canvas.export(self.workspace, "structure"))
        super().fill_export_menu(menu)

    def show_job(self) -> None:
        super().show_job()
        # The canvas is also where constraints are set, so it stays bright when they put the result out of date.
        self.view.set_dimmed(False)

    def _follow_job(self) -> None:
        if self.is_running != (self.previewed is _DURING):
            self.refresh()

    def _show_growing(self, arcs: Sequence[Arc] | None) -> None:
        self._growing = arcs
        self.refresh()

    def _draw(self) -> None:
        options, result = self.options(), self.result if self.previewed is None else None
        sketch = Sketch(self._likely_columns()) if result is None else Sketch.of(result)
        if self._growing is not None:
            sketch = Sketch(sketch.names, self._growing, sketch.layout_arcs)
        required, forbidden = (arcs_in(options[name], sketch.names) for name in ("require", "forbid"))
        self.canvas.show_sketch(replace(sketch, required=required, forbidden=forbidden, tiers=options["tiers"]))
        self._hint.setText(_HINT if result is None else f"{KEY} {_HINT}")
        self.constraints.refresh()

    def _likely_columns(self) -> tuple[str, ...]:
        """Spotting identifiers takes a pass over the data, which is left to the search."""
        if (table := self.items()["table"]) is None:
            return ()
        options = self.options()
        left_out = {*earlier_results(table)}.difference(options["include"]).union(options["ignore"])
        usable = (part.name for part in table.columns if part.kind in ("category", "number"))
        return tuple(name for name in usable if name not in left_out)
