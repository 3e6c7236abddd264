"""Edits a figure that is already in the report."""

from PySide6.QtCore import QSize
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QWidget

from workbench.errors import InputError
from workbench.formats.report_layout import NumberedFigure
from workbench.models.figures.style import FigureStyle
from workbench.models.report import Block, Illustration
from workbench.ui.widgets.figure_dialog import FigureDialog
from workbench.ui.widgets.illustrator import illustration_of, plot_image
from workbench.ui.workspace import Workspace


def edit_figure(parent: QWidget, workspace: Workspace, block: Block, picture: Illustration) -> None:
    excerpt, figure = block.excerpt, picture.figure
    assert excerpt is not None

    def draw(style: FigureStyle) -> QImage:
        if figure is None:
            image = QImage.fromData(picture.png.tobytes())
            image.setDevicePixelRatio(image.width() / NumberedFigure(0, "", picture, style.pixels).size()[0])
            return image
        return plot_image(workspace, figure, style, excerpt.view)

    def apply(style: FigureStyle) -> None:
        report = workspace.state.report
        if (now := report.block(block.id)) is None or now.excerpt is not excerpt:
            raise InputError("The block has been refreshed meanwhile. Cancel, and edit its new figure.")
        redrawn = picture
        if figure is not None:
            redrawn = illustration_of(picture.title, draw(style), figure, picture.is_diagnostic)
        edited = report.edited(block.id, excerpt=excerpt.restyled(picture, redrawn, style))
        workspace.project.apply("Edit figure", workspace.state.with_report(edited))

    size = QSize(*NumberedFigure(0, "", picture, None).size())
    FigureDialog(parent, picture.title, figure, excerpt.style_of(picture), size, draw, apply).open()
