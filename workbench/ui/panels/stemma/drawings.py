"""The tree, for the report."""

from collections.abc import Mapping
from typing import Any

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QPainter

from workbench.analyses.stemma.trace import Traced
from workbench.engine.stemma.layout import layout
from workbench.models.report import View
from workbench.models.result import Result
from workbench.ui.panels.stemma.tree_canvas import TreeCanvas, node_sizes
from workbench.ui.theme import colour, font
from workbench.ui.widgets.picture_export import Picture
from workbench.ui.workspace import Workspace

_LEAST_WIDTH, _KEY_HEIGHT = 720, 18


def tree(workspace: Workspace, result: Result[Traced], items: Mapping[str, Any], view: View) -> list[Picture]:
    canvas, stemma, flagged = TreeCanvas(), result.outputs.stemma, result.values["contaminated"]
    if (centres := result.outputs.centres) is None:
        centres = layout(stemma.tree, stemma.root, node_sizes(stemma, flagged))
    canvas.show_stemma(stemma, centres, flagged)
    title = "Stemma"
    if view.is_of(result) and (readings := view.names.get("readings")):
        tints = {node: int(tint) for node, name in enumerate(stemma.names) for tint in view.numbers.get(name, ())}
        canvas.tint(tints, {})
        title += f", coloured by the readings {'; '.join(readings)}"
    drawn = canvas.picture(title)
    key = "Numbered dots are lost copies" + ", thin edges are unsure" * (stemma.support is not None)
    key += ", ⚑ marks two sources" * bool(flagged) + "."
    size = QSize(max(drawn.size.width(), _LEAST_WIDTH), drawn.size.height() + _KEY_HEIGHT)

    def paint(painter: QPainter, area: QRectF) -> None:
        painter.setFont(font(12))
        painter.setPen(colour("muted"))
        painter.drawText(area, Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignBottom, key)
        painter.translate((size.width() - drawn.size.width()) / 2, 0)
        drawn.paint(painter, area)
        canvas.paint_overlay(painter)

    return [Picture(drawn.title, size, paint)]
