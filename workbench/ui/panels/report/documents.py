"""A report laid out by Qt, for the preview and the PDF."""

from functools import lru_cache

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QFont, QImage, QTextDocument

from workbench.formats.report import Piece, as_html
from workbench.models.report import Illustration
from workbench.ui.theme import font


def _decoded(illustration: Illustration) -> QImage:
    return QImage.fromData(illustration.png.tobytes())


@lru_cache(maxsize=16)
def _on_screen(illustration: Illustration, pixels: int) -> QImage:
    """Cached, since every letter typed into a note lays its block out again."""
    return _decoded(illustration).scaledToWidth(pixels, Qt.TransformationMode.SmoothTransformation)


class ReportDocument(QTextDocument):
    """Given a `pixel_ratio`, pictures are scaled to the screen once, smoothly; otherwise they keep every pixel."""

    def __init__(self, piece: Piece, width: int, pixel_ratio: float | None = None) -> None:
        super().__init__()
        self._pictures: dict[str, tuple[Illustration, int]] = {}
        self._pixel_ratio = pixel_ratio
        self.setUndoRedoEnabled(False)
        plain = font()
        # A font's contextual minus signs and brackets have no characters in a PDF, and would be lost when copied.
        plain.setStyleStrategy(QFont.StyleStrategy.PreferNoShaping)
        self.setDefaultFont(plain)
        self.setDocumentMargin(0)
        self.setUseDesignMetrics(pixel_ratio is None)
        self.setHtml(as_html(piece, self._address, width))
        self.setTextWidth(width)

    def _address(self, illustration: Illustration, width: int) -> str:
        address = f"picture:{len(self._pictures)}"
        self._pictures[address] = (illustration, width)
        return address

    def loadResource(self, kind: int, name: QUrl | str) -> QImage:
        illustration, width = self._pictures[QUrl(name).toString()]
        ratio = self._pixel_ratio
        image = _decoded(illustration) if ratio is None else _on_screen(illustration, round(width * ratio))
        self.addResource(kind, name, image)
        return image
