"""Where submodels lie in a drawing, and how their neighbours make room when one opens."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace

import numpy as np

from workbench import limits
from workbench.arrays import Floats
from workbench.engine.graph_layout import layered_layout
from workbench.errors import InputError
from workbench.models.networks import layout
from workbench.models.networks.document import NetworkDocument, Point
from workbench.models.networks.submodels import NO_ROOM, Nesting, Submodel, box_key, submodel_of

_BOX_HEIGHT = 76
_FRAME_MARGINS = np.array([[-24, -56], [24, 24]])
"""From its contents to a frame's corners. The top holds its name."""
_CLEARANCE = 36
_FEW = 12
_RIBBON = 4
"""The width over the height past which no name could be read with all of it in view."""


def middle(points: Collection[Point]) -> Floats:
    """Where the box of nodes at these positions lies."""
    return np.asarray((np.min(list(points), axis=0) + np.max(list(points), axis=0)) // 2, dtype=float)


class Floor:
    """A drawing while it is being rearranged. Its items are nodes and submodels, which go by their keys.

    Bounds have shape (2, 2): the top left corner and the bottom right one.
    """

    def __init__(self, document: NetworkDocument) -> None:
        self._document = document
        self.nesting = document.drawing.nesting
        self.positions = dict(document.drawing.positions)
        self._notes = document.drawing.notes
        self._sizes = dict(zip(document.network.names, layout.card_sizes(document.network.nodes), strict=True))

    def finished(self) -> NetworkDocument:
        drawing = self._document.drawing
        drawing = replace(drawing, positions=self.positions, notes=self._notes, submodels=self.nesting.submodels)
        return replace(self._document, drawing=drawing)

    def items_in(self, name: str) -> list[str]:
        nodes = self.nesting.by_name[name].nodes if name else (n for n in self._sizes if n not in self.nesting.homes)
        return [*nodes, *(box_key(each.name) for each in self.nesting.submodels if each.inside == name)]

    def centre(self, key: str) -> Floats:
        if submodel_of(key) is None:
            return np.array(self.positions[key], dtype=float)
        return middle([self.positions[name] for name in self.nesting.nodes_of(key)])

    def bounds(self, key: str, as_folded: bool = False) -> Floats:
        name = submodel_of(key)
        if name is None:
            size = self._sizes[key]
        elif as_folded or self.nesting.by_name[name].folded:
            size = np.array([layout.title_width(name) + 24, _BOX_HEIGHT])
        else:
            inner = self._bounds_of(self.items_in(name))
            return np.array([inner[:, 0].min(axis=0), inner[:, 1].max(axis=0)]) + _FRAME_MARGINS
        return self.centre(key) + np.outer([-0.5, 0.5], size)

    def shift(self, key: str, step: Floats) -> None:
        across, down = step.tolist()
        for name in self.nesting.nodes_of(key):
            x, y = self.positions[name]
            self.positions[name] = (x + across, y + down)

    def change(self, name: str, change: Callable[[Submodel], Submodel]) -> None:
        self.nesting = Nesting(tuple(change(each) if each.name == name else each for each in self.nesting.submodels))

    def open(self, name: str) -> None:
        self.change(name, lambda submodel: replace(submodel, folded=False, room=NO_ROOM))
        self.make_room(name)

    def fold(self, name: str) -> None:
        """Its neighbours move back, unless they have been rearranged so that they would then collide."""
        submodel = self.nesting.by_name[name]
        self.change(name, lambda submodel: replace(submodel, folded=True, room=NO_ROOM))
        if any(submodel.room):
            before = dict(self.positions), self._notes
            collisions = self._collisions(submodel.inside)
            self._push(name, -np.array(submodel.room))
            if self._collisions(submodel.inside) > collisions:
                self.positions, self._notes = before
        self.make_room(name)

    def make_room(self, name: str) -> None:
        """Everything on one side moves equally, so that the drawing keeps its shape and nothing comes to overlap."""
        key = box_key(name)
        own = self.bounds(key)
        centre = self.centre(key)
        room = np.zeros(4)
        for other in self._neighbours(name):
            bounds = self.bounds(other)
            is_beyond = self.centre(other) >= centre
            depths = np.where(is_beyond, own[1] - bounds[0], bounds[1] - own[0])
            if depths.min() > 0:
                axis = int(depths.argmin())
                side = axis + 2 * is_beyond[axis]
                room[side] = max(room[side], np.ceil(depths[axis]) + _CLEARANCE)
        self._push(name, room)
        self.change(name, lambda submodel: replace(submodel, room=tuple((room + submodel.room).tolist())))
        if outer := self.nesting.by_name[name].inside:
            self.make_room(outer)

    def spread(self, name: str) -> None:
        """Moves a submodel's items apart until none overlap. If that fails or leaves a ribbon, lays them out afresh."""
        items = self.items_in(name)
        bounds = np.array([self.bounds(key, as_folded=True) for key in items])
        centres = bounds.mean(axis=1)
        factor = layout.spread_needed(centres, bounds[:, 1] - bounds[:, 0])
        across, down = bounds[:, 1].max(axis=0) - bounds[:, 0].min(axis=0)
        if factor is None or (factor > 1 and len(items) > _FEW and across > _RIBBON * down):
            self.lay_out(name)
        elif factor > 1:
            self._place(name, (centres * factor).round() - centres)
            if not name:
                self._move_notes(lambda position: position * factor)

    def lay_out(self, name: str) -> None:
        items = self.items_in(name)
        places = {node: place for place, key in enumerate(items) for node in self.nesting.nodes_of(key)}
        ends = ((places.get(parent), places.get(child)) for parent, child in self._document.network.arcs)
        arcs: dict[frozenset[int], tuple[int, int]] = {}
        for tail, head in ends:
            if tail is not None and head is not None and tail != head:
                arcs.setdefault(frozenset((tail, head)), (tail, head))
        bounds = self._bounds_of(items)
        centres = layered_layout(bounds[:, 1] - bounds[:, 0], list(arcs.values()))
        self._place(name, (centres - bounds.mean(axis=1)).round())

    def _place(self, name: str, steps: Floats) -> None:
        """Shifts each of a submodel's items, while the submodel as a whole stays where it is."""
        before = self.centre(box_key(name)) if name else None
        for key, step in zip(self.items_in(name), steps, strict=True):
            self.shift(key, step)
        if before is not None:
            self.shift(box_key(name), before - self.centre(box_key(name)))

    def _bounds_of(self, keys: Collection[str]) -> Floats:
        return np.array([self.bounds(key) for key in keys])

    def _neighbours(self, name: str) -> list[str]:
        return [key for key in self.items_in(self.nesting.by_name[name].inside) if key != box_key(name)]

    def _push(self, name: str, room: Floats) -> None:
        centre = self.centre(box_key(name))

        def step(position: Floats) -> Floats:
            return np.where(position >= centre, room[2:], -room[:2])

        for key in self._neighbours(name):
            self.shift(key, step(self.centre(key)))
        if not self.nesting.by_name[name].inside:
            self._move_notes(lambda position: position + step(position))

    def _move_notes(self, move: Callable[[Floats], Floats]) -> None:
        self._notes = tuple(
            replace(note, position=tuple(move(np.array(note.position, dtype=float)).tolist())) for note in self._notes
        )

    def _collisions(self, name: str) -> int:
        bounds = self._bounds_of(self.items_in(name))
        return sum(int(((low < bounds[:, 1]) & (high > bounds[:, 0])).all(axis=1).sum()) for low, high in bounds)


def _innermost_first(document: NetworkDocument) -> list[str]:
    return [*(submodel.name for submodel in reversed(document.drawing.submodels)), ""]


def folded(document: NetworkDocument, names: Collection[str]) -> NetworkDocument:
    floor = Floor(document)
    for submodel in reversed(document.drawing.submodels):
        if submodel.name in names and not submodel.folded:
            floor.fold(submodel.name)
    return floor.finished()


def opened(document: NetworkDocument, names: Collection[str]) -> NetworkDocument:
    floor = Floor(document)
    for submodel in document.drawing.submodels:
        if submodel.name in names and submodel.folded:
            floor.open(submodel.name)
    return floor.finished()


def spread_out(document: NetworkDocument) -> NetworkDocument:
    """For the submodels of another program's drawing, whose nodes are smaller than cards."""
    floor = Floor(document)
    is_placed = len(floor.positions) == len(document.network.nodes)
    floor.positions = dict.fromkeys(document.network.names, (0.0, 0.0)) | floor.positions
    for name in _innermost_first(document):
        floor.spread(name) if name or is_placed else floor.lay_out(name)
    return floor.finished()


def automatic_positions(document: NetworkDocument) -> Mapping[str, Point]:
    """Each submodel is laid out by itself, and then takes its place as one large node."""
    if not document.drawing.submodels:
        return layout.automatic_positions(document.network)
    floor = Floor(document)
    for name in _innermost_first(document):
        floor.lay_out(name)
    return floor.positions


def laid_out(document: NetworkDocument, positions: Mapping[str, Point]) -> NetworkDocument:
    submodels = tuple(replace(submodel, room=NO_ROOM) for submodel in document.drawing.submodels)
    return layout.laid_out(with_submodels(document, submodels), positions)


def with_submodels(document: NetworkDocument, submodels: tuple[Submodel, ...]) -> NetworkDocument:
    return replace(document, drawing=replace(document.drawing, submodels=submodels))


def check_name(document: NetworkDocument, name: str) -> None:
    if not name:
        raise InputError("A submodel needs a name.")
    if name in document.drawing.nesting.by_name:
        raise InputError(f"There is already a submodel “{name}”. Choose another name.")


def grouped(document: NetworkDocument, keys: Collection[str], name: str) -> NetworkDocument:
    """A new, folded submodel, in the innermost one that holds all of these nodes and boxes."""
    check_name(document, name)
    nesting = document.drawing.nesting
    shared = [level[0].name for level in zip(*map(nesting.around, keys), strict=False) if len(set(level)) == 1]
    added = Submodel(name, inside=shared[-1] if shared else "")
    return moved_into(with_submodels(document, (*nesting.submodels, added)), keys, name)


def moved_into(document: NetworkDocument, keys: Collection[str], name: str) -> NetworkDocument:
    """In a folded submodel they go below what it holds. Otherwise they stay where they are."""
    floor = Floor(document)
    submodel = floor.nesting.by_name[name]
    if submodel.folded and floor.nesting.contents[name]:
        held = np.array([floor.bounds(key) for key in floor.items_in(name)])
        coming = np.array([floor.bounds(key) for key in keys])
        corner = np.array([held[:, 0, 0].min(), held[:, 1, 1].max() + _CLEARANCE])
        centre = floor.centre(box_key(name))
        for key in keys:
            floor.shift(key, (corner - coming[:, 0].min(axis=0)).round())
        floor.nesting = Nesting(floor.nesting.with_home(keys, name))
        floor.shift(box_key(name), centre - floor.centre(box_key(name)))
    else:
        floor.nesting = Nesting(floor.nesting.with_home(keys, name))
    limits.NESTING.check(max(len(floor.nesting.around(node)) for node in floor.nesting.homes), "the submodels")
    floor.make_room(name)
    return floor.finished()


def taken_out(document: NetworkDocument, keys: Collection[str]) -> NetworkDocument:
    """Each goes to the level above, and out of the way of the frame that it has left."""
    floor = Floor(document)
    for name in reversed(dict.fromkeys(filter(None, map(floor.nesting.home_of, keys)))):
        leaving = [key for key in keys if document.drawing.nesting.home_of(key) == name]
        floor.nesting = Nesting(floor.nesting.with_home(leaving, floor.nesting.by_name[name].inside))
        if name in floor.nesting.by_name:
            floor.make_room(name)
    return floor.finished()


def dissolved(document: NetworkDocument, names: Collection[str]) -> NetworkDocument:
    for name in names:
        document = opened(document, [name])
        document = taken_out(document, Floor(document).items_in(name))
    return document
