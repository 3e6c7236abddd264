"""Names for nodes that are too small to hold them, set as on a map: legible, and only as many as have room."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter

from workbench.arrays import Floats
from workbench.ui.theme import colour, font

LINE_HEIGHT = 14
"""Of a box that holds one line."""
_LEAST_WIDTH = 44
_GAP = 7
"""Between names: room for an arc to pass."""
_MOST_LINES = 3
_GIST_WIDTH = 7.5
"""Its usual width, in heights of the font."""
_WIDTH_STEP = 3
"""Text is fitted to widths in these steps, so that zooming seldom has to measure it again."""
_PIECES = re.compile(r"[^ _-]*[ _-]*")


class Gist(NamedTuple):
    """A line under a name. Its `figure` is never cut short, and a `share` is drawn as a bar behind it."""

    text: str
    figure: str = ""
    share: float = 0.0
    role: str = "accent"

    @property
    def ending(self) -> str:
        """The figure as it follows the text. A state such as 1 must not run into it."""
        return self.figure and f"{':' * self.text[-1:].isdigit()} {self.figure}"


def room_for_names(centres: Floats, boxes: Floats, widths: Floats, heights: Floats, order: Sequence[int]) -> Floats:
    """How wide each name may be, centred on its node, for none to overlap; 0 for a name that is left out.

    `centres` has shape (nodes, 2), in pixels. A name is never narrower than its node's width among `boxes`. Names
    that come early in `order` are the last to be left out.
    """
    across, down = (np.abs(part[:, None] - part) for part in centres.T)
    across[(down >= (heights[:, None] + heights) / 2 + 1) | np.eye(len(centres), dtype=bool)] = np.inf
    room = np.zeros(len(centres))

    def free(node: int, taken: Floats) -> float:
        return float((2 * (across[node] - _GAP) - taken)[room > 0].min(initial=np.inf))

    for node in order:
        least = max(boxes[node], min(widths[node], _LEAST_WIDTH))
        if least <= free(node, room) + 2 * _GAP * (least == boxes[node]):
            room[node] = least
    # Each first takes its own half of the gaps beside it, and then whatever its neighbours have left.
    halves = np.where(room > 0, across, np.inf).min(axis=1, initial=np.inf) - _GAP
    for limits in (halves, widths):
        for node in order:
            if room[node]:
                room[node] = max(room[node], min(widths[node], limits[node], free(node, room)))
    return room


def name_size(zoom: float) -> int:
    """Of the font, in pixels."""
    return min(12, max(10, round(6 + 11 * zoom)))


def lines_in(height: float, size: int) -> int:
    return max(1, int(height / (size + 1)))


@lru_cache(maxsize=16384)
def text_width(text: str, size: int, bold: bool = True) -> float:
    return QFontMetricsF(font(size, bold)).horizontalAdvance(text)


@lru_cache(maxsize=4096)
def _narrowest(name: str, size: int) -> float:
    """On two lines."""
    cuts = [piece.end() for piece in _PIECES.finditer(name[:100])]
    return min(max(text_width(name[:cut], size), text_width(name[cut:], size)) for cut in cuts)


def width_wanted(name: str, height: float, size: int, has_gist: bool) -> float:
    """Of a box of this height that shows the name whole. It does not follow the gist, or evidence would move arcs."""
    width = _narrowest(name, size) if lines_in(height, size) > 1 + has_gist else text_width(name, size)
    return max(width + 2 * _WIDTH_STEP + 2, _GIST_WIDTH * size * has_gist)


def paint_names(painter: QPainter, entries: Sequence[tuple[QRectF, str, Gist | None]], size: int) -> None:
    """Each in its box, in pixels. All the names come first, since changing the font for each would be slow."""
    pitch = size + 1
    names = []
    gists = []
    for box, name, gist in entries:
        width = box.width()
        height = box.height()
        room = (width - 3) // _WIDTH_STEP * _WIDTH_STEP
        lines = _wrapped(name, room, min(_MOST_LINES, max(1, lines_in(height, size) - (gist is not None))), size)
        middle = box.center().x()
        baseline = box.top() + (height - pitch * (len(lines) + (gist is not None))) / 2 + size - 1
        for line, length in lines:
            names.append((QPointF(middle - length / 2, baseline), line))
            baseline += pitch
        if gist is not None:
            line, length = _gist_line(gist.text, gist.ending, room, size)
            gists.append((QPointF(middle - length / 2, baseline), line))
            bar = QRectF(box.left() + 2, baseline - size + 2, (width - 4) * gist.share, size)
            painter.fillRect(bar, colour(gist.role, 0.22))
    painter.setPen(colour("text"))
    for texts, bold in ((names, True), (gists, False)):
        painter.setFont(font(size, bold))
        for place, line in texts:
            painter.drawText(place, line)


def _elided(text: str, width: float, size: int, bold: bool) -> str:
    """Names that end in a number are told apart by it, so they give way in the middle."""
    mode = Qt.TextElideMode.ElideMiddle if text[-1:].isdigit() else Qt.TextElideMode.ElideRight
    return QFontMetricsF(font(size, bold)).elidedText(text, mode, width)


@lru_cache(maxsize=16384)
def _wrapped(name: str, width: float, most: int, size: int) -> tuple[tuple[str, float], ...]:
    """Each line with its width. Names from files often have underscores for spaces, so lines break there too."""
    lines = [""]
    for piece in _PIECES.findall(name):
        if lines[-1] and len(lines) < most and text_width((lines[-1] + piece).strip(), size) > width:
            lines.append("")
        lines[-1] += piece
    shown = [_elided(line.strip(), width, size, True) for line in lines if line]
    return tuple((line, text_width(line, size)) for line in shown)


@lru_cache(maxsize=16384)
def _gist_line(text: str, ending: str, width: float, size: int) -> tuple[str, float]:
    line = (_elided(text, width - text_width(ending, size, False), size, False) + ending).strip()
    return line, text_width(line, size, False)
