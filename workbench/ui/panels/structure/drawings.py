"""The learned graph, for a report."""

from collections.abc import Mapping
from typing import Any

from workbench.analyses.structure.search import Learned
from workbench.models.result import Result
from workbench.ui.panels.structure.canvas import KEY, Sketch, StructureCanvas
from workbench.ui.widgets.picture_export import Picture
from workbench.ui.workspace import Workspace


def learned_graph(workspace: Workspace, result: Result[Learned], items: Mapping[str, Any]) -> list[Picture]:
    canvas = StructureCanvas()
    canvas.show_sketch(Sketch.of(result))
    return [canvas.picture(f"The learned graph. {KEY}")]
