"""Anything that can paint itself, saved as PNG, SVG or PDF."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QBuffer, QMarginsF, QPoint, QRect, QRectF, QSize
from PySide6.QtGui import QImage, QImageWriter, QPageSize, QPaintDevice, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QWidget

from workbench.formats.files import extension, writing
from workbench.models.figures.style import PIXELS_PER_CM
from workbench.models.report import View
from workbench.models.result import Result
from workbench.ui.theme import colour, on_paper
from workbench.ui.widgets.file_dialogs import ask_file_to_save
from workbench.ui.workspace import Workspace

Paint = Callable[[QPainter, QRectF], None]
_FILTERS = {"PNG image": (".png",), "SVG drawing": (".svg",), "PDF document": (".pdf",)}
_MOST_PIXELS_ACROSS = 12_000
_SHARPNESS = 3.0
"""An image's pixels for each logical one, which makes 312 to the inch on paper."""
_PIXELS_PER_INCH = 2.54 * PIXELS_PER_CM


@dataclass(frozen=True)
class Picture:
    """`paint` fills an area of `size` logical pixels."""

    title: str
    size: QSize
    paint: Paint


Drawings = Callable[[Workspace, Result, Mapping[str, Any], View], Sequence[Picture]]
"""Draws a result for the report, given the project's items by the names of its inputs.

Its panel need not exist: what the user chose there comes in the `View`.
"""


def export_picture(parent: QWidget, workspace: Workspace, name: str, size: QSize, paint: Paint) -> None:
    if path := ask_file_to_save(parent, workspace, "Export picture", name, _FILTERS):
        content = _ENCODERS[extension(path)](Picture(name, size, paint))
        with writing(path) as file:
            file.write(content)
        workspace.notified.emit(f"Exported {path.name}.", "info")


def _paint_on(device: QPaintDevice, picture: Picture) -> None:
    """In light colours whatever the theme, since it is bound for a page."""
    area = QRectF(0, 0, picture.size.width(), picture.size.height())
    with on_paper(), QPainter(device) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.fillRect(area, colour("surface"))
        picture.paint(painter, area)


def _buffer() -> QBuffer:
    content = QBuffer()
    content.open(QBuffer.OpenModeFlag.WriteOnly)
    return content


def as_image(picture: Picture, most_pixels_across: int = _MOST_PIXELS_ACROSS) -> QImage:
    size = picture.size.expandedTo(QSize(1, 1))
    scale = min(_SHARPNESS, most_pixels_across / max(size.width(), size.height()))
    image = QImage((size * scale).expandedTo(QSize(1, 1)), QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(scale)
    _paint_on(image, picture)
    # Set afterwards, since text that is measured in points would follow it.
    image.setDotsPerMeterX(round(100 * PIXELS_PER_CM * scale))
    image.setDotsPerMeterY(image.dotsPerMeterX())
    return image


def as_png(image: QImage) -> bytes:
    QImageWriter(content := _buffer(), b"png").write(image)
    return bytes(content.data().data())


def _as_svg(picture: Picture) -> bytes:
    drawing = QSvgGenerator()
    drawing.setOutputDevice(content := _buffer())
    drawing.setSize(picture.size)
    drawing.setViewBox(QRect(QPoint(), picture.size))
    drawing.setResolution(round(_PIXELS_PER_INCH))
    _paint_on(drawing, picture)
    return bytes(content.data().data())


def _as_pdf(picture: Picture) -> bytes:
    document = QPdfWriter(content := _buffer())
    document.setResolution(round(_PIXELS_PER_INCH))
    points = picture.size.toSizeF() * (72 / document.resolution())
    document.setPageSize(QPageSize(points, QPageSize.Unit.Point, "", QPageSize.SizeMatchPolicy.ExactMatch))
    document.setPageMargins(QMarginsF())
    _paint_on(document, picture)
    return bytes(content.data().data())


_ENCODERS = {".png": lambda picture: as_png(as_image(picture)), ".svg": _as_svg, ".pdf": _as_pdf}
