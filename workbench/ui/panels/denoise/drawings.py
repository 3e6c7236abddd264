"""A denoised image's pixels, for the screen and for the report."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QImage, QPainter

from workbench.analyses.denoise.denoise import Denoised
from workbench.arrays import Array
from workbench.models.denoise.recording import Recording
from workbench.models.report import View
from workbench.models.result import Result
from workbench.ui.theme import colour, font
from workbench.ui.widgets.picture_export import Picture
from workbench.ui.workspace import Workspace

Shades = Callable[[tuple[slice, ...]], Array]
"""The brightness from 0 to 255 of a part of the planes."""
_REMOVED_SDS = 3
_CAPTIONS = ("Before", "After", "Removed (amplified)")
_SIDE, _GAP, _CAPTION_HEIGHT, _PIXELS_ACROSS = 232, 12, 22, 464


def shades_of(result: Result[Denoised]) -> tuple[Shades, Shades, Shades]:
    """The image before, after, and what was removed."""
    before, after = result.outputs.before, result.outputs.after
    step = max(1, max(before.planes.shape) // 300)
    sample = after.planes[:, ::step, ::step]
    sample = sample[np.isfinite(sample)]
    extremes = float(sample.min(initial=np.inf)), float(sample.max(initial=-np.inf))
    low, high = (0.0, 255.0) if before.depth == "uint8" else extremes
    gain = 127 / _REMOVED_SDS / (result.values["noise_sd"] or 1)

    def shades(image: Recording) -> Shades:
        return lambda part: (image.planes[part].astype(np.float32) - low) * (255 / ((high - low) or 1))

    return (
        shades(before),
        shades(after),
        lambda part: 128 + (before.planes[part].astype(np.float32) - after.planes[part]) * gain,
    )


def as_image(shades: Array) -> QImage:
    _, height, width = shades.shape
    pixels = np.empty((height, width, 3), np.uint8)
    np.moveaxis(pixels, -1, 0)[...] = np.fmin(np.fmax(shades if len(shades) == 3 else shades[:1], 0), 255)
    return QImage(pixels.data, width, height, 3 * width, QImage.Format.Format_RGB888).copy()


def before_and_after(
    workspace: Workspace, result: Result[Denoised], items: Mapping[str, Any], view: View
) -> list[Picture]:
    """The whole image and, since shrinking hides noise, the part on view or its middle. A signal has its plots."""
    if not (before := result.outputs.before).is_image:
        return []
    sides, reach = before.planes.shape[1:], _SIDE // 4
    step = max(1, max(sides) // _PIXELS_ACROSS)
    parts: dict[str, tuple[slice, ...]] = {"whole image": np.s_[:3, ::step, ::step]}
    left, right, bottom, top = (max(0, round(end)) for end in view.zooms.get("image", (0, 0, 0, 0)))
    if top < min(bottom, sides[0]) and left < min(right, sides[1]):
        step = max(1, max(bottom - top, right - left) // _PIXELS_ACROSS)
        parts["part, enlarged"] = np.s_[:3, top:bottom:step, left:right:step]
    elif min(sides) > 4 * reach:
        rows, columns = (slice(side // 2 - reach, side // 2 + reach) for side in sides)
        parts["middle, enlarged"] = np.s_[:3, rows, columns]
    return [_abreast(title, [as_image(shades(part)) for shades in shades_of(result)]) for title, part in parts.items()]


def _abreast(title: str, images: list[QImage]) -> Picture:
    size = images[0].size().scaled(_SIDE, 2 * _SIDE, Qt.AspectRatioMode.KeepAspectRatio).expandedTo(QSize(1, 1))

    def paint(painter: QPainter, area: QRectF) -> None:
        painter.setFont(font(12))
        painter.setPen(colour("text"))
        for place, (caption, image) in enumerate(zip(_CAPTIONS, images, strict=True)):
            left = place * (_SIDE + _GAP)
            painter.drawText(left, _CAPTION_HEIGHT - 7, caption if place else f"{caption} ({title})")
            painter.drawImage(QRectF(left, _CAPTION_HEIGHT, size.width(), size.height()), image)

    return Picture(f"Before and after ({title})", QSize(3 * _SIDE + 2 * _GAP, _CAPTION_HEIGHT + size.height()), paint)
