"""Anything that can paint itself, saved as PNG, SVG or PDF."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from PySide6.QtCore import QBuffer, QMarginsF, QRectF, QSize
from PySide6.QtGui import QImage, QImageWriter, QPageSize, QPaintDevice, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QWidget

from workbench.formats.files import extension, writing
from workbench.models.result import Result
from workbench.ui.theme import colour
from workbench.ui.widgets.file_dialogs import ask_file_to_save
from workbench.ui.workspace import Workspace

Paint = Callable[[QPainter, QRectF], None]
_FILTERS = {"PNG image": (".png",), "SVG drawing": (".svg",), "PDF document": (".pdf",)}
_MOST_PIXELS_ACROSS = 12_000


@dataclass(frozen=True)
class Picture:
    """`paint` fills an area of `size` logical pixels."""

    title: str
    size: QSize
    paint: Paint


Drawings = Callable[[Workspace, Result, Mapping[str, Any]], Sequence[Picture]]
"""Draws a result for the report, given the project's items by the names of its inputs. Its panel need not exist."""


def export_picture(parent: QWidget, workspace: Workspace, name: str, size: QSize, paint: Paint) -> None:
    if path := ask_file_to_save(parent, workspace, "Export picture", name, _FILTERS):
        save_picture(path, size, paint)
        workspace.notified.emit(f"Exported {path.name}.", "info")


def save_picture(path: Path, size: QSize, paint: Paint) -> None:
    content, area = QBuffer(), QRectF(0, 0, size.width(), size.height())
    content.open(QBuffer.OpenModeFlag.WriteOnly)

    def paint_on(device: QPaintDevice) -> None:
        with QPainter(device) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(area, colour("surface"))
            paint(painter, area)

    if extension(path) == ".svg":
        drawing = QSvgGenerator()
        drawing.setOutputDevice(content)
        drawing.setSize(size)
        drawing.setViewBox(area)
        drawing.setResolution(96)
        paint_on(drawing)
    elif extension(path) == ".pdf":
        document = QPdfWriter(content)
        document.setResolution(96)
        document.setPageSize(
            QPageSize(area.size() * 0.75, QPageSize.Unit.Point, "", QPageSize.SizeMatchPolicy.ExactMatch)
        )
        document.setPageMargins(QMarginsF())
        paint_on(document)
    else:
        scale = min(2.0, _MOST_PIXELS_ACROSS / max(size.width(), size.height()))
        image = QImage(size * scale, QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(scale)
        paint_on(image)
        QImageWriter(content, b"png").write(image)
    with writing(path) as file:
        file.write(content.data().data())
