"""Keeps a plot's frame square, by leaving the rest of its room blank."""

import pyqtgraph as pg

from workbench.models.figures.figure import Figure

RIGHT_MARGIN = 14
LEAST_HEIGHT = 380


def is_square(figure: Figure | None) -> bool:
    """Whether both axes have one scale and one range, as for a ROC curve."""
    return (
        figure is not None and figure.equal_axes and figure.x.limits is not None and figure.x.limits == figure.y.limits
    )


def set_margins(layout: pg.GraphicsLayout, frame: pg.ViewBox, figure: Figure | None) -> None:
    """Call whenever the frame is resized, which it is again once the axes know how wide their labels are."""
    _, _, right, bottom = layout.layout.getContentsMargins()
    spare = (frame.width() + right - RIGHT_MARGIN) - (frame.height() + bottom) if is_square(figure) else 0
    wanted = RIGHT_MARGIN + max(spare, 0), max(-spare, 0)
    if abs(wanted[0] - right) + abs(wanted[1] - bottom) > 0.5:
        layout.layout.setContentsMargins(0, 0, *wanted)
