"""The size of a node's card, and where cards go on the canvas."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import assert_never

import numpy as np

from workbench.arrays import Floats
from workbench.engine.graph_layout import layered_layout
from workbench.models.decisions.definitions import Decision
from workbench.models.networks.definitions.repeating import Repeating
from workbench.models.networks.document import NetworkDocument, Point
from workbench.models.networks.domains import Payoff, Real, States
from workbench.models.networks.network import Network
from workbench.models.networks.node import Node

TITLE_HEIGHT, STATE_HEIGHT, PADDING, FIGURE_WIDTH = 28, 20, 10, 50
MOST_STATES_SHOWN = 12
NOTE_WIDTH = 260
_LEAST_BAR = 62
_LEAST_TIME_AXIS = 90
_MOST_SPREAD = 6
_SPREAD_FOR_GAPS = 1.15
_LINES_FOR_A_NUMBER = 3
_WIDTH_FOR_A_NUMBER = 188
_WIDER_FOR_OPTIONS = 36


def label_width(node: Node) -> float:
    """From the number of letters rather than the font, so that a drawing is the same on every computer."""
    return min(104, 12 + 7.0 * max(map(len, node.states[:MOST_STATES_SHOWN])))


def title_width(title: str) -> float:
    return max(168, min(240, 46 + 7.2 * len(title)))


def card_sizes(nodes: Sequence[Node]) -> Floats:
    def size(node: Node) -> tuple[float, float]:
        width = title_width(node.label)
        match node.domain:
            case States():
                width = max(width, 2 * PADDING + label_width(node) + _LEAST_BAR + FIGURE_WIDTH)
                width += _WIDER_FOR_OPTIONS * isinstance(node.definition, Decision)
                lines = min(len(node.states), MOST_STATES_SHOWN + 1)
                if isinstance(node.definition, Repeating):
                    width = max(width, 2 * PADDING + label_width(node) + _LEAST_TIME_AXIS + FIGURE_WIDTH)
                    lines += 1
            case Real():
                width = max(width, _WIDTH_FOR_A_NUMBER)
                lines = _LINES_FOR_A_NUMBER
            case Payoff():
                lines = 1
            case _:
                assert_never(node.domain)
        return 2 * round(width / 2), TITLE_HEIGHT + STATE_HEIGHT * lines + 8

    return np.array([size(node) for node in nodes], dtype=float).reshape(-1, 2)


def state_at(node: Node, y: float) -> int | None:
    """The state whose line is this far below the card's top."""
    line = int((y - TITLE_HEIGHT) // STATE_HEIGHT)
    return line if 0 <= line < min(len(node.states), MOST_STATES_SHOWN) else None


def automatic_positions(network: Network, names: Sequence[str] = ()) -> dict[str, Point]:
    """A layout of the named nodes alone, or else of all."""
    index = {name: place for place, name in enumerate(names or network.names)}
    arcs = [(index[parent], index[child]) for parent, child in network.arcs if parent in index and child in index]
    centres = layered_layout(card_sizes([network[name] for name in index]), arcs).tolist()
    return {name: (x, y) for name, (x, y) in zip(index, centres, strict=True)}


def laid_out(document: NetworkDocument, positions: Mapping[str, Point]) -> NetworkDocument:
    """With the nodes at wholly new positions, and the notes in a column to their left, where they hide nothing."""
    left, top = np.min(list(positions.values()), axis=0).tolist() if positions else (0, 0)
    notes, top = [], top - 40
    for note in document.drawing.notes:
        notes.append(replace(note, position=(left - NOTE_WIDTH - 160, top)))
        top += 36 + 17 * sum(1 + len(line) // 36 for line in note.text.splitlines())
    return replace(document, drawing=replace(document.drawing, notes=tuple(notes))).moved(positions)


def spread_needed(centres: Floats, sizes: Floats) -> float | None:
    """The factor on the centres that leaves gaps between the cards: 1 if none overlap, and None if it is too large."""
    spread = 1.0
    for index in range(1, len(centres)):
        needed = (sizes[:index] + sizes[index]) / 2 / np.maximum(np.abs(centres[:index] - centres[index]), 1e-9)
        spread = max(spread, needed.min(axis=1).max())
    if spread > _MOST_SPREAD:
        return None
    return float(spread * _SPREAD_FOR_GAPS) if spread > 1 else 1.0


def placed(document: NetworkDocument) -> NetworkDocument:
    """A newly opened network with every node placed. Another program's drawing is spread until no cards overlap.

    One with submodels has been spread by its reader, a submodel at a time.
    """
    network, positions = document.network, document.drawing.positions
    if len(positions) < len(network.nodes):
        unfolded = tuple(replace(submodel, folded=False) for submodel in document.drawing.submodels)
        document = replace(document, drawing=replace(document.drawing, submodels=unfolded))
        return laid_out(document, automatic_positions(network))
    if document.drawing.submodels:
        return document
    spread = spread_needed(np.array([positions[name] for name in network.names]), card_sizes(network.nodes))
    if spread is None:
        return laid_out(document, automatic_positions(network))
    if spread <= 1:
        return document

    def apart(point: Point) -> Point:
        return round(point[0] * spread), round(point[1] * spread)

    notes = tuple(replace(note, position=apart(note.position)) for note in document.drawing.notes)
    positions = {name: apart(point) for name, point in positions.items()}
    return replace(document, drawing=replace(document.drawing, positions=positions, notes=notes))


def free_places(document: NetworkDocument, nodes: Sequence[Node], around: Point) -> dict[str, Point]:
    """A grid for new nodes, centred on a point and moved down until it is clear of the other cards."""
    sizes = card_sizes(nodes)
    pitch, across = sizes.max(axis=0) + np.array([30, 44]), int(np.ceil(np.sqrt(len(nodes) * 0.9)))
    grid = np.array([(index % across, index // across) for index in range(len(nodes))]) * pitch
    extent = grid.max(axis=0) + pitch
    others = np.array([document.drawing.positions[name] for name in document.network.names]).reshape(-1, 2)
    reach, centre = (card_sizes(document.network.nodes) + extent) / 2, np.array(around, dtype=float)
    while (blocking := (np.abs(others - centre) < reach - 10).all(axis=1)).any():
        centre[1] = (others + reach)[blocking, 1].max()
    places = (grid - grid.max(axis=0) / 2 + centre).round().tolist()
    return {node.name: (x, y) for node, (x, y) in zip(nodes, places, strict=True)}
