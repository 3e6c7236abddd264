"""Names for nodes that are too small to hold them, set as on a map: legible, and only as many as have room."""

from collections.abc import Sequence

import numpy as np

from workbench.arrays import Floats

LINE_HEIGHT = 14
_LEAST_WIDTH, _GAP = 44, 3


def room_for_names(centres: Floats, widths: Floats, order: Sequence[int]) -> Floats:
    """How wide each name may be, centred on its node, for none to overlap; 0 for a name that is left out.

    `centres` has shape (nodes, 2), in pixels. Names that come early in `order` are the last to be left out.
    """
    across, down = (np.abs(part[:, None] - part) for part in centres.T)
    across[(down >= LINE_HEIGHT) | np.eye(len(centres), dtype=bool)] = np.inf
    room = np.zeros(len(centres))

    def free(node: int, taken: Floats) -> float:
        return float((2 * (across[node] - _GAP) - taken)[room > 0].min(initial=np.inf))

    for node in order:
        if (least := min(widths[node], _LEAST_WIDTH)) <= free(node, room):
            room[node] = least
    # Each first takes its own half of the gaps beside it, and then whatever its neighbours have left.
    halves = np.where(room > 0, across, np.inf).min(axis=1, initial=np.inf) - _GAP
    for limits in (halves, widths):
        for node in order:
            if room[node]:
                room[node] = max(room[node], min(widths[node], limits[node], free(node, room)))
    return room
