"""The learned graph, for a report."""

from collections.abc import Mapping
from typing import Any

from workbench.analyses.structure.search import Learned
from workbench.models.report import View
from workbench.models.result import Result
from workbench.ui.panels.structure.canvas import KEY, Sketch, StructureCanvas
from workbench.ui.widgets.picture_export import Picture
from workbench.ui.workspace import Workspace


def learned_graph(workspace: Workspace, result: Result[Learned], items: Mapping[str, Any], view: View) -> list[Picture]:
    canvas = StructureCanvas()
    canvas.show_sketch(Sketch.of(result))
    if view.places.keys() == set(canvas.graph.names):
        canvas.move_nodes(view.places)
    return [canvas.picture(f"The learned graph. {KEY}")]
