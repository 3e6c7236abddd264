"""Which arcs pass through a box that they do not touch, found by clipping every line against every box."""

import numpy as np


def crossings(centres, sizes, arcs, paths):
    """`paths` has the points of each arc. Gives (arc, box) pairs."""
    low, high = centres - sizes / 2, centres + sizes / 2
    found = []
    for arc, path in enumerate(paths):
        along = np.diff(path, axis=0)[:, None]
        along = np.where(along == 0, 1e-12, along)
        meets = np.stack([(low - path[:-1, None]) / along, (high - path[:-1, None]) / along])
        enters = np.maximum(meets.min(axis=0).max(axis=2), 0)
        leaves = np.minimum(meets.max(axis=0).min(axis=2), 1)
        found += [(arc, box) for box in np.flatnonzero((enters < leaves).any(axis=0)) if box not in arcs[arc]]
    return found


def routed_paths(centres, arcs, routes):
    bends = np.split(routes.points, routes.starts[1:-1])
    return [np.vstack([centres[tail], own, centres[head]]) for (tail, head), own in zip(arcs, bends, strict=True)]


def drawn_crossings(canvas):
    """On a canvas, as it is painted once its arcs have been routed."""
    graph = canvas.drawn(wait=True)
    return crossings(graph.centres, graph.sizes, graph.arcs, map(graph.path, range(len(graph.arcs))))
