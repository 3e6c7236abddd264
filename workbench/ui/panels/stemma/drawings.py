"""The tree, for the report."""

from collections.abc import Mapping
from typing import Any

from workbench.engine.stemmata.layout import layout
from workbench.models.result import Result
from workbench.ui.panels.stemma.tree_canvas import TreeCanvas, node_sizes
from workbench.ui.widgets.picture_export import Picture
from workbench.ui.workspace import Workspace


def tree(workspace: Workspace, result: Result, items: Mapping[str, Any]) -> list[Picture]:
    canvas, stemma, flagged = TreeCanvas(), result.outputs["stemma"], result.values["contaminated"]
    if (centres := result.outputs.get("centres")) is None:
        centres = layout(stemma.tree, stemma.root, node_sizes(stemma, flagged))
    canvas.show_stemma(stemma, centres, flagged)
    key = "dots are lost copies" + ", thin edges are unsure" * (stemma.support is not None)
    return [canvas.picture(f"Stemma: {key}{', ⚑ marks two sources' * bool(flagged)}")]
