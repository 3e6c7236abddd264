"""Automatic placement of a directed graph in layers, arcs pointing down."""

import math
from collections.abc import Sequence

import numpy as np
from fast_sugiyama import from_edges

from workbench.arrays import Floats

_GAP_ACROSS = 28.0
_MOST_IN_A_ROW = 5
_THOROUGH_UP_TO = 300
_FEW, _WIDTH_TO_HEIGHT, _MOST_SPREAD = 12, 1.4, 1.5


def layered_layout(sizes: Floats, arcs: Sequence[tuple[int, int]], gap_down: float = 50.0) -> Floats:
    """Centres, shape (nodes, 2), for boxes of these sizes, none overlapping. Separate parts are packed side by side."""
    parts = []
    if arcs:
        thorough = len(arcs) <= _THOROUGH_UP_TO
        ranking = "minimize" if thorough else "original"
        for placed, *_ in from_edges(
            arcs, vertex_spacing=10, dummy_vertices=False, ranking_type=ranking, transpose=thorough
        ):
            nodes = np.array([node for node, _ in placed])
            parts.append((nodes, _spaced(np.array([place for _, place in placed]) / 10, sizes[nodes], gap_down)))
    joined = {node for arc in arcs for node in arc}
    parts += [(np.array([node]), sizes[[node]] / 2) for node in range(len(sizes)) if node not in joined]

    extents = [(centres + sizes[nodes] / 2).max(axis=0) + np.array([_GAP_ACROSS, gap_down]) for nodes, centres in parts]
    width = 1.3 * math.sqrt(sum(extent.prod() for extent in extents))
    layout, x, y, row_height = np.zeros((len(sizes), 2)), 0.0, 0.0, 0.0
    for (nodes, centres), extent in zip(parts, extents, strict=True):
        if x and x + extent[0] > max(width, extents[0][0]):
            x, y, row_height = 0.0, y + row_height, 0.0
        layout[nodes] = centres + np.array([x, y])
        x, row_height = x + extent[0], max(row_height, extent[1])
    if len(sizes) > _FEW and arcs:
        # Screens are wide. A tall drawing is spread sideways, which costs no zoom and gives its names room.
        across, down = np.ptp(layout, axis=0) + sizes.max(axis=0)
        layout[:, 0] *= np.clip(_WIDTH_TO_HEIGHT * down / across, 1, _MOST_SPREAD)
    return layout.round()


def _spaced(slots: Floats, sizes: Floats, gap_down: float) -> Floats:
    """Turns unit slots, with y pointing up, into centres from the origin. A very wide layer is folded into rows."""
    pitch = sizes[:, 0].max() + _GAP_ACROSS
    layers = [np.flatnonzero(slots[:, 1] == level) for level in np.unique(slots[:, 1])[::-1]]
    most = max(_MOST_IN_A_ROW, math.ceil((1.2 if len(slots) < 25 else 1.6) * math.sqrt(len(slots))))
    compact = np.ptp(slots[:, 0]) >= most
    centres, top = np.zeros_like(slots), 0.0
    for layer in layers:
        layer = layer[np.argsort(slots[layer, 0])]
        rows = math.ceil(len(layer) / most)
        for row in range(rows):
            nodes = layer[row::rows]
            # Rows are staggered like bricks, or the arcs that pass behind one would seem to come from it.
            stagger = (row % 2 - 0.5) / 2 if rows > 1 and len(layer) % rows == 0 else 0
            evenly = np.arange(len(nodes)) - (len(nodes) - 1) / 2 + stagger
            centres[nodes, 0] = pitch * (evenly if compact else slots[nodes, 0])
            centres[nodes, 1] = top + sizes[nodes, 1] / 2
            top += sizes[nodes, 1].max() + gap_down
    return centres - (centres - sizes / 2).min(axis=0)
