"""Leads arcs round the boxes that stand in their way, by an A* search over the boxes' corners."""

import math
from typing import NamedTuple

import numpy as np

from workbench.arrays import Array, Floats, Integers
from workbench.engine.kernel import inlined, kernel

_WIDEST_MARGIN = 22.0
_SHARE_OF_A_GAP = 0.46
"""That each of the two boxes beside it may keep as its margin, so that an arc can always pass between them."""
_INNERMOST_LANE = 0.35
"""As a share of the margin."""
_GOLDEN = (math.sqrt(5) - 1) / 2
_HASTE = 1.25
"""The weight of the distance left. A route may be this much longer than the shortest, and is found far sooner."""
_BEND_COST = 12.0
_GRAZE = 1e-6
_ROUNDING = 2.0
"""A bend begins this many times its clearance before the corner. At 4 it would touch the box."""
_MOST_CELLS_A_SIDE = 1000


class Routes(NamedTuple):
    """Arc i runs from its tail's centre through `points[starts[i] : starts[i + 1]]` to its head's centre."""

    points: Floats
    starts: Integers


def route_arcs(centres: Floats, sizes: Floats, arcs: Integers) -> Routes:
    """No route enters a box other than its ends, unless boxes overlap so that there is no way round.

    Arcs from one node share a lane, and so run together. Those from different nodes keep different distances from a
    box, so that they do not seem to join there.
    """
    centres = np.ascontiguousarray(centres, dtype=float)
    halves = np.ascontiguousarray(sizes / 2, dtype=float)
    arcs = np.ascontiguousarray(arcs, dtype=np.int64)
    margins = np.full_like(halves, _WIDEST_MARGIN)
    _narrow_margins(centres, halves, margins)
    lanes = 1 - (1 - _INNERMOST_LANE) * (arcs[:, 0] * _GOLDEN % 1)
    origin, cell, rows, cell_starts, in_cells = _grid(centres, halves + margins)
    boxes = np.hstack([centres - origin, halves, margins])
    starts = np.zeros(len(arcs) + 1, dtype=np.int64)
    corners = np.zeros(0, dtype=np.int64)
    room = 32 * len(arcs)
    while len(corners) < room:
        corners = np.zeros(room, dtype=np.int64)
        work = np.zeros((4, 4 * len(boxes) + 2), dtype=np.int64)
        costs = np.zeros((2, work.shape[1]))
        _search(boxes, (cell, rows, cell_starts, in_cells), arcs, lanes, work, costs, corners, starts)
        room = int(starts[-1])
    owners, sides = np.divmod(corners[:room], 4)
    clearances = margins[owners] * np.repeat(lanes, np.diff(starts))[:, None]
    outwards = np.column_stack([sides % 2, sides // 2]) * 2 - 1
    sharp = Routes(centres[owners] + outwards * (halves[owners] + clearances), starts)
    return _rounded(sharp, centres[arcs], _ROUNDING * clearances.min(axis=1))


def warm_up() -> None:
    route_arcs(np.array([[0.0, 0.0], [0.0, 99.0]]), np.ones((2, 2)), np.array([[0, 1]]))


def _grid(centres: Floats, reaches: Floats) -> tuple[Floats, float, int, Integers, Integers]:
    """Lists each box in the square cells that lie within half a cell of it.

    A line that is sampled once a cell's length then meets every box that it crosses.
    """
    low = (centres - reaches).min(axis=0)
    extent = (centres + reaches).max(axis=0) - low
    cell = float(max(np.median(reaches), np.sqrt(extent.prod() / len(centres)) / 2, extent.max() / _MOST_CELLS_A_SIDE))
    origin = low - cell
    first = ((centres - reaches - origin) / cell - 0.5).astype(np.int64)
    spans = ((centres + reaches - origin) / cell + 0.5).astype(np.int64) - first + 1
    columns, rows = (first + spans).max(axis=0).tolist()
    counts = spans.prod(axis=1)
    owners = np.repeat(np.arange(len(centres)), counts)
    across, down = np.divmod(np.arange(counts.sum()) - (counts.cumsum() - counts)[owners], spans[owners, 1])
    cells = (first[owners, 0] + across) * rows + first[owners, 1] + down
    order = np.argsort(cells, kind="stable")
    return origin, cell, rows, np.searchsorted(cells[order], np.arange(columns * rows + 1)), owners[order]


def _rounded(sharp: Routes, ends: Floats, radii: Floats) -> Routes:
    """Each corner becomes three points of a curve."""
    corners = sharp.points
    is_bent = np.diff(sharp.starts) > 0
    before = np.roll(corners, 1, axis=0)
    before[sharp.starts[:-1][is_bent]] = ends[is_bent, 0]
    after = np.roll(corners, -1, axis=0)
    after[sharp.starts[1:][is_bent] - 1] = ends[is_bent, 1]

    def towards(others: Floats) -> Floats:
        lengths = np.maximum(np.hypot(*(others - corners).T), _GRAZE)
        return corners + (others - corners) * np.minimum(0.5, radii / lengths)[:, None]

    entries = towards(before)
    exits = towards(after)
    curves = np.stack([entries, (entries + 2 * corners + exits) / 4, exits], axis=1)
    return Routes(curves.reshape(-1, 2), 3 * sharp.starts)


@kernel
def _narrow_margins(centres: Floats, halves: Floats, margins: Floats) -> None:
    for one in range(len(centres)):
        for other in range(len(centres)):
            across = abs(centres[one, 0] - centres[other, 0]) - halves[one, 0] - halves[other, 0]
            down = abs(centres[one, 1] - centres[other, 1]) - halves[one, 1] - halves[other, 1]
            axis = 0 if across > down else 1
            margin = max(across, down) * _SHARE_OF_A_GAP
            if 0 < margin < margins[one, axis]:
                margins[one, axis] = margin


@inlined
def _place(boxes: Floats, point: int, lane: float, tail: int, head: int) -> tuple[float, float]:
    """Points are numbered four to a box, and then come the centres of the tail and of the head."""
    box = point // 4
    if box == len(boxes):
        box = head if point % 2 else tail
        return boxes[box, 0], boxes[box, 1]
    x = boxes[box, 0] + (point % 2 * 2 - 1) * (boxes[box, 2] + lane * boxes[box, 4])
    y = boxes[box, 1] + (point % 4 // 2 * 2 - 1) * (boxes[box, 3] + lane * boxes[box, 5])
    return x, y


@kernel
def _blocker(
    boxes: Floats, grid: tuple[float, int, Array, Array], lane: float, tail: int, head: int, start: int, end: int
) -> int:
    """An early box on the line between two points, or -1. Boxes that cover an end of the arc cannot be avoided."""
    cell, rows, cell_starts, in_cells = grid
    x, y = _place(boxes, start, lane, tail, head)
    end_x, end_y = _place(boxes, end, lane, tail, head)
    across = end_x - x
    down = end_y - y
    steps = int(math.sqrt(across * across + down * down) / cell) + 1
    for step in range(steps + 1):
        here = int((x + across * step / steps) / cell) * rows + int((y + down * step / steps) / cell)
        for entry in range(cell_starts[here], cell_starts[here + 1]):
            box = in_cells[entry]
            wide = boxes[box, 2] + lane * boxes[box, 4] - _GRAZE
            high = boxes[box, 3] + lane * boxes[box, 5] - _GRAZE
            off_x = boxes[box, 0] - x - across / 2
            off_y = boxes[box, 1] - y - down / 2
            if abs(off_x) >= wide + abs(across) / 2 or abs(off_y) >= high + abs(down) / 2:
                continue
            if abs(off_x * down - off_y * across) >= wide * abs(down) + high * abs(across):
                continue
            if abs(boxes[box, 0] - boxes[tail, 0]) < wide and abs(boxes[box, 1] - boxes[tail, 1]) < high:
                continue
            if abs(boxes[box, 0] - boxes[head, 0]) < wide and abs(boxes[box, 1] - boxes[head, 1]) < high:
                continue
            return box
    return -1


@kernel
def _search(
    boxes: Floats,
    grid: tuple[float, int, Array, Array],
    arcs: Integers,
    lanes: Floats,
    work: Integers,
    costs: Floats,
    corners: Integers,
    starts: Integers,
) -> None:
    """Fills in `starts`, and as many `corners` as there is room for.

    From each point it aims at the head, then at the corners of whatever is in the way, and so on.
    """
    source = 4 * len(boxes)
    target = source + 1
    previous, frontier, aims, last_blocked = work[0], work[1], work[2], work[3]
    travelled, promise = costs[0], costs[1]
    expansions = 0
    for arc in range(len(arcs)):
        tail, head = arcs[arc, 0], arcs[arc, 1]
        lane = lanes[arc]
        for point in range(len(travelled)):
            travelled[point] = math.inf
        travelled[source] = 0
        frontier[0] = source
        waiting = 1
        while waiting and travelled[target] == math.inf:
            best = 0
            for place in range(waiting):
                if promise[frontier[place]] < promise[frontier[best]]:
                    best = place
            point = frontier[best]
            waiting -= 1
            frontier[best] = frontier[waiting]
            expansions += 1
            x, y = _place(boxes, point, lane, tail, head)
            aims[0] = target
            aimed = 1
            while aimed:
                aimed -= 1
                aim = aims[aimed]
                aim_x, aim_y = _place(boxes, aim, lane, tail, head)
                cost = travelled[point] + math.sqrt((aim_x - x) ** 2 + (aim_y - y) ** 2) + _BEND_COST
                box = _blocker(boxes, grid, lane, tail, head, point, aim)
                if box >= 0 and last_blocked[box] != expansions:
                    last_blocked[box] = expansions
                    for side in range(4):
                        aims[aimed] = 4 * box + side
                        aimed += 1
                elif box < 0 and cost < travelled[aim]:
                    if travelled[aim] == math.inf:
                        frontier[waiting] = aim
                        waiting += 1
                    travelled[aim] = cost
                    previous[aim] = point
                    left = math.sqrt((aim_x - boxes[head, 0]) ** 2 + (aim_y - boxes[head, 1]) ** 2)
                    promise[aim] = cost + _HASTE * left
        # Back from the head, leaving out each corner that the line can pass without.
        kept = 0
        point = target if travelled[target] < math.inf else source
        while point != source:
            earlier = previous[point]
            while earlier != source and _blocker(boxes, grid, lane, tail, head, point, previous[earlier]) < 0:
                earlier = previous[earlier]
            point = earlier
            aims[kept] = point
            kept += point != source
        starts[arc + 1] = starts[arc] + kept
        if starts[arc + 1] <= len(corners):
            for place in range(kept):
                corners[starts[arc] + place] = aims[kept - 1 - place]
