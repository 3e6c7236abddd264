"""The drawing in GeNIe's part of an XDSL file: positions, colours, text boxes and submodels."""

from collections.abc import Callable
from dataclasses import replace
from xml.etree.ElementTree import Element

import numpy as np

from workbench.formats.networks.builder import NetworkBuilder, point_of
from workbench.formats.networks.names import free_name
from workbench.formats.networks.xml_tree import add
from workbench.models.networks.document import NetworkDocument, Note, Point
from workbench.models.networks.folding import middle
from workbench.models.networks.submodels import Submodel
from workbench.wording import unused_name

_PLAIN_COLOUR = "e5f6f7"
_INSET = 80
"""From the corner of a submodel's window to its nearest nodes."""


def text_of(element: Element, tag: str) -> str:
    return element.findtext(tag, "").replace("\\n", "\n")


def read_drawing(genie: Element, builder: NetworkBuilder) -> None:
    _read_level(genie, "", builder)
    for part in genie.iterfind("textbox"):
        if box := _box(part):
            builder.notes.append(Note(text_of(part, "caption"), box[:2]))


def _read_level(model: Element, name: str, builder: NetworkBuilder) -> list[str]:
    """Returns the nodes in it, at any depth."""
    nodes = []
    for part in model.iterfind("node"):
        node = part.get("id", "")
        if node not in builder.positions and (centre := _centre(part)):
            nodes.append(node)
            builder.positions[node] = centre
        for interior in part.iterfind("interior"):
            if interior.get("color", "").lower() != _PLAIN_COLOUR:
                builder.colour(node, interior.get("color", ""))
    if name:
        builder.submodels[name] = replace(builder.submodels[name], nodes=tuple(nodes))
    for part in model.iterfind("submodel"):
        nodes += _read_submodel(part, name, builder)
    return nodes


def _read_submodel(part: Element, inside: str, builder: NetworkBuilder) -> list[str]:
    """It has coordinates of its own, so its nodes are moved to lie round its box. Its text boxes describe it."""
    name = unused_name(text_of(part, "name").strip() or part.get("id") or "Submodel", builder.submodels)
    texts = [text_of(part, "comment"), *(text_of(box, "caption") for box in part.iterfind("textbox"))]
    description = "\n".join(filter(None, texts))
    builder.submodels[name] = Submodel(name, inside=inside, description=description)
    nodes = _read_level(part, name, builder)
    centre = _centre(part) or (0, 0)
    if nodes:
        across, down = (np.floor(centre) - middle([builder.positions[node] for node in nodes])).tolist()
        for node in nodes:
            x, y = builder.positions[node]
            builder.positions[node] = (x + across, y + down)
    elif description:
        builder.notes.append(Note(f"{name}\n{description}", centre))
    return nodes


def _box(part: Element) -> tuple[float, float, float, float] | None:
    words = part.findtext("position", "").split()
    first = point_of(words[:2])
    second = point_of(words[2:])
    return (*first, *second) if first and second else None


def _centre(part: Element) -> Point | None:
    box = _box(part)
    return box and ((box[0] + box[2]) / 2, (box[1] + box[3]) / 2)


def add_drawing(genie: Element, document: NetworkDocument, legal: Callable[[str], str]) -> None:
    drawing = document.drawing
    nesting = drawing.nesting
    levels = {"": genie}
    origins = {"": np.zeros(2)}
    taken = set(document.network.names)

    def add_item(tag: str, identity: str, home: str, label: str, centre: Point, tint: str, comment: str) -> Element:
        element = add(levels[home], tag, id=identity)
        _add_text(element, "name", label)
        add(element, "interior", color=tint.lstrip("#"))
        add(element, "outline", color="000080")
        left, top = (centre - origins[home] - (50, 25)).tolist()
        _add_box(element, (left, top), 100)
        _add_text(element, "comment", comment)
        return element

    def add_nodes(home: str) -> None:
        nodes = nesting.by_name[home].nodes if home else [n for n in document.network.names if n not in nesting.homes]
        for node in map(document.network.__getitem__, nodes):
            tint = drawing.colours.get(node.name, _PLAIN_COLOUR)
            add_item("node", node.name, home, node.label, drawing.positions[node.name], tint, node.description)

    _add_text(genie, "comment", document.network.description)
    add_nodes("")
    for submodel in drawing.submodels:
        name = submodel.name
        points = [drawing.positions[node] for node in nesting.contents[name]]
        x, y = middle(points).tolist()
        identity = free_name(name, legal, taken)
        levels[name] = add_item(
            "submodel", identity, submodel.inside, name, (x, y), _PLAIN_COLOUR, submodel.description
        )
        origins[name] = np.floor(np.min(points, axis=0)) - _INSET
        add_nodes(name)
    for note in drawing.notes:
        _add_text(box := add(genie, "textbox"), "caption", note.text or " ")
        _add_box(box, note.position, 240)


def _add_text(parent: Element, tag: str, text: str) -> None:
    if text:
        add(parent, tag, text.replace("\n", "\\n"))


def _add_box(parent: Element, corner: Point, width: int) -> None:
    add(parent, "font", color="000000", name="Arial", size="8")
    left = round(corner[0])
    top = round(corner[1])
    add(parent, "position", f"{left} {top} {left + width} {top + 50}")
