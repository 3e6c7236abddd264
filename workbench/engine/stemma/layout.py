"""Where to draw a tree's nodes."""

import numpy as np

from workbench.arrays import Floats
from workbench.engine.stemma.trees import Tree

_GAP, _GENERATION, _WIDENING = 8.0, 62.0, 1.5
_MOST_WIDTH, _BRANCH, _GAP_PER_HEIGHT = 1100.0, 44.0, 0.12
_RELAXATIONS, _SEPARATIONS = 60, 60


def _spans(tree: Tree, root: int, widths: Floats) -> tuple[Floats, Floats]:
    """Where each node's stretch of a line begins, and how long it is, if each child gets a part of its parent's."""
    order, parents = tree.hung_from(root)
    lengths, of_children = widths.copy(), np.zeros(tree.nodes + 1)
    for node in order[::-1]:
        lengths[node] = max(lengths[node], of_children[node])
        of_children[parents[node]] += lengths[node]
    starts, free = np.zeros(tree.nodes), np.zeros(tree.nodes + 1)
    for node in order:
        starts[node] = free[parents[node]]
        free[parents[node]] += lengths[node]
        free[node] = starts[node] + (lengths[node] - of_children[node]) / 2
    return starts, lengths


def is_crowded(tree: Tree, sizes: Floats) -> bool:
    """Whether the names are too many or too long to be read in a fan, or side by side."""
    return bool(sizes[: tree.witnesses, 0].sum() > _MOST_WIDTH)


def layout(tree: Tree, root: int | None, sizes: Floats) -> Floats:
    """Centres, shape (nodes, 2)."""
    if is_crowded(tree, sizes):
        return _sideways(tree, root, sizes)
    return _fanned(tree, sizes) if root is None else _by_generation(tree, root, sizes)


def _sideways(tree: Tree, root: int | None, sizes: Floats) -> Floats:
    """Names one below another, branching to the right of a root, or else to both sides of the centre."""
    top = tree.centre() if root is None else root
    (order, parents), (starts, lengths) = tree.hung_from(top), _spans(tree, top, sizes[:, 1] + _GAP / 2)
    sides, shifts, heights = np.ones(tree.nodes), np.zeros(tree.nodes), {1: 0.0, -1: 0.0}
    for branch in sorted(np.flatnonzero(parents == top), key=lambda node: -lengths[node]):
        side = -1 if root is None and heights[-1] < heights[1] else 1
        sides[branch], shifts[branch] = side, heights[side] - starts[branch]
        heights[side] += lengths[branch]
    centres = np.zeros((tree.nodes, 2))
    for node in order[1:]:
        if (parent := parents[node]) != top:
            sides[node], shifts[node] = sides[parent], shifts[parent]
        height = heights[int(sides[node])]
        gap = max(_BRANCH, _GAP_PER_HEIGHT * (height if parent == top else lengths[parent]))
        across = centres[parent, 0] + sides[node] * (gap + sizes[[parent, node], 0].mean())
        centres[node] = across, starts[node] + shifts[node] + (lengths[node] - height) / 2
    return centres


def _by_generation(tree: Tree, root: int, sizes: Floats) -> Floats:
    """One generation under another, with no crossing."""
    starts, lengths = _spans(tree, root, np.maximum(sizes[:, 0] + _GAP, _GENERATION))
    generations = tree.steps()[root]
    pitch = max(_GENERATION, min(2 * _GENERATION, lengths[root] / 3 / max(1, generations.max())))
    return np.column_stack([starts + lengths / 2, pitch * generations])


def _fanned(tree: Tree, sizes: Floats) -> Floats:
    """Fans out from the centre, relaxes towards distances along the tree, and then parts boxes that overlap."""
    steps, centre = tree.steps(), tree.centre()
    starts, lengths = _spans(tree, centre, np.ones(tree.nodes))
    places = steps[centre] * np.exp(2j * np.pi * (starts + lengths / 2) / lengths[centre])
    weights = 1 / np.maximum(steps, 1) ** 2
    for _ in range(_RELAXATIONS):
        offsets = places[:, None] - places
        wanted = places + steps * offsets / np.maximum(np.abs(offsets), 1e-9)
        places = (weights * wanted).sum(axis=1) / weights.sum(axis=1)
    places = places - places.mean()
    places *= np.exp(-0.5j * np.angle((places**2).sum()))
    unit = max(_GENERATION * 0.85, 1.1 * sizes[:, 0].mean())
    return _parted(np.column_stack([_WIDENING * places.real, places.imag]) * unit, sizes + _GAP)


def _parted(centres: Floats, sizes: Floats) -> Floats:
    needed = (sizes[:, None] + sizes) / 2
    for _ in range(_SEPARATIONS):
        offsets = centres[:, None] - centres
        overlaps = needed - np.abs(offsets)
        one, other = np.nonzero(np.triu((overlaps[..., 0] > 0.5) & (overlaps[..., 1] > 0.5), 1))
        if not len(one):
            break
        axis = overlaps[one, other].argmin(axis=1)
        push = np.copysign(overlaps[one, other, axis] / 2, offsets[one, other, axis])
        np.add.at(centres, (one, axis), push)
        np.add.at(centres, (other, axis), -push)
    return centres
