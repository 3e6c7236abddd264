"""Hugin's NET, which SamIam, bnlearn and aGrUM write too."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import BinaryIO

import numpy as np

from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.formats.decisions.reading import set_utilities
from workbench.formats.files import plain_name
from workbench.formats.networks import NetworkFile
from workbench.formats.networks.builder import NetworkBuilder, unsupported
from workbench.formats.networks.cut_points import interval_names, intervals_between
from workbench.formats.networks.equations import normals_text, read_normals
from workbench.formats.networks.export import Dialect, Export, nested_rows
from workbench.formats.networks.fields import Fields, read_fields
from workbench.formats.networks.names import disguised, identifier, word
from workbench.formats.networks.tokens import Tokens, quote
from workbench.formats.temporal.clones import with_clones
from workbench.formats.text import read_text
from workbench.models.decisions.definitions import Utility
from workbench.models.decisions.nodes import is_decision, is_utility
from workbench.models.networks.discrete_form import full_table
from workbench.models.networks.document import NetworkDocument, Point

_OTHER_NODE = re.compile(
    r"^[ \t]*+(instance|(?:discrete\s+)?function)"
    r"\s++(?:node\s+)?([^\s{:(;=]++)\s*+[{:(]",
    re.MULTILINE,
)
_CLONE = re.compile(r"temporal (?:node )?([^\s:]+) ?: ?(\S+)", re.IGNORECASE)
_RESERVED = re.compile(
    r"^(?:net|class|discrete|continuous|decision|utility|function|instance|temporal|potential|data|experience)$|node$"
)
_KEYWORDS = re.compile(r"node(?=\s)|(?:potential|data|states)(?=\s*[=(])")
"""pgmpy and bnlearn find these inside quotation marks too, and bnlearn counts the braces there."""
_WITH_STATES = (["node"], ["discrete", "node"], ["decision"], ["discrete", "decision"])
_IN_TEXT = str.maketrans('"{}', "'()")


def _node_name(name: str) -> str:
    return disguised(identifier(name), _RESERVED)


def _state_name(name: str) -> str:
    """pgmpy splits a state at its spaces and commas, and bnlearn ends it at a parenthesis or a per cent sign."""
    return disguised(word(name, also=".-+<>=&':"), _KEYWORDS)


def _text(text: str) -> str:
    return disguised(text.translate(_IN_TEXT).replace("/*", "/ *"), _KEYWORDS)


_DIALECT = Dialect(
    "NET",
    frozenset({"title", "description", "position", "about", "numbers", "decisions", "limited memory"}),
    node_name=_node_name,
    state_name=_state_name,
    text=_text,
    network_name=_text,
    needs_positions=True,
)


def read(path: Path, progress: Progress) -> NetworkFile:
    text = read_text(path, progress)
    tokens = Tokens(text.content, "{}();,|=", progress, "%")
    # Looked for first, since the tables of such nodes are formulas that would only give a syntax error.
    if other := _OTHER_NODE.search(tokens.text):
        kind = "equation" if other[1].endswith("function") else other[1]
        raise tokens.error(str(unsupported(other[2], kind)), other.start(1))
    top = read_fields(tokens, "data", Fields(0, []))
    builder = NetworkBuilder(plain_name(path), text.remarks)
    blocks = [inner for block in top.blocks for inner in (block, *block.blocks)]
    kinds = {block.head[-1]: block.head[-2].lower() for block in blocks if block.kind != "potential" and block.head[1:]}
    clones: dict[str, str] = {}
    for block in sorted(blocks, key=lambda block: (block.kind == "potential", block.kind == "temporal")):
        with tokens.at(block.position):
            if block.kind in ("net", "class"):
                builder.call_it(block.text("name") or "".join(block.head[1:]))
                builder.description = block.text("hr_desc")
            elif block.kind == "potential" and len(block.head) > 1:
                _potential(block, builder, kinds.pop(block.head[1], ""))
            elif [word.lower() for word in block.head[:-1]] in _WITH_STATES:
                _node(block, builder)
            elif block.kind == "utility" and len(block.head) == 2:
                builder.add_utility(block.head[-1], title=block.text("label"), description=block.text("hr_desc"))
                builder.place(block.head[-1], block.words("position"))
            elif [word.lower() for word in block.head[:-1]] == ["continuous", "node"]:
                builder.add_number(block.head[-1], title=block.text("label"), description=block.text("hr_desc"))
                builder.place(block.head[-1], block.words("position"))
            elif block.kind == "temporal" and (clone := _CLONE.fullmatch(" ".join(block.head))):
                original = builder.node(clone[2])
                builder.add_node(clone[1], original.states, original.intervals, title=block.text("label"))
                builder.place(clone[1], block.words("position"))
                clones[clone[1]] = original.name
            elif len(block.head) > 1:
                raise unsupported(block.head[-1], " ".join(block.head[:-1]))
            else:
                raise InputError(f"expected “node” or “potential” and a name but found “{block.head[0][:40]}”.")
    for name in (name for name, kind in kinds.items() if kind == "decision"):
        builder.set_decision(name, (), "limited")
    builder.positions = _upside_down(builder.positions)
    opened = builder.build(tokens.text)
    return NetworkFile(with_clones(opened.document, clones), opened.warnings) if clones else opened


def _node(block: Fields, builder: NetworkBuilder) -> None:
    name, labels, subtype, intervals = block.head[-1], block.words("states"), block.text("subtype"), None
    implied = ["false", "true"] if subtype == "boolean" else block.words("state_values")
    if subtype == "interval":
        cuts = block.numbers("state_values").tolist()
        intervals, implied = intervals_between(name, cuts, len(labels)), interval_names(cuts)
    if len(implied) != len(labels):
        implied = [f"State {index + 1}" for index in range(len(labels))]
    states = [label if label.strip() else other for label, other in zip(labels, implied, strict=True)]
    builder.add_node(name, states, title=block.text("label"), description=block.text("hr_desc"), intervals=intervals)
    builder.place(name, block.words("position"))


def _potential(block: Fields, builder: NetworkBuilder, kind: str) -> None:
    name, *parents = block.head[1:]
    if kind == "decision":
        builder.set_decision(name, parents, "limited")
    elif kind == "utility" and (block.table is not None or not block.text("model_data")):
        set_utilities(builder, name, parents, block.table)
    elif block.formulas:
        read_normals(builder, name, parents, block.formulas)
    elif block.table is not None:
        builder.set_numbers(name, parents, block.table)
    elif block.text("model_data"):
        raise unsupported(name, "equation")
    else:
        builder.set_uniform(name, parents)


def _upside_down(positions: Mapping[str, Point]) -> dict[str, Point]:
    """Hugin's y grows upwards."""
    heights = [y for _, y in positions.values()]
    ends = min(heights, default=0) + max(heights, default=0)
    return {name: (x, ends - y) for name, (x, y) in positions.items()}


def write(content: NetworkFile, file: BinaryIO, path: Path, progress: Progress) -> tuple[str, ...]:
    export = Export(content.document, _DIALECT)
    return export.write(file, _lines(export.document), "% {}", progress)


def _lines(document: NetworkDocument) -> Iterator[str]:
    network, positions = document.network, _upside_down(document.drawing.positions)
    yield f"net\n{{\n    node_size = (80 40);\n    name = {quote(network.name)};"
    yield f"    HR_Desc = {quote(network.description)};\n}}"
    for node in network.nodes:
        x, y = positions[node.name]
        kind = "continuous node" if node.is_number else "node"
        kind = "decision" if is_decision(node) else "utility" if is_utility(node) else kind
        yield f"\n{kind} {node.name}\n{{\n    label = {quote(node.label)};\n    position = ({x:.0f} {y:.0f});"
        if node.description:
            yield f"    HR_Desc = {quote(node.description)};"
        yield f"    states = ({' '.join(map(quote, node.states))});\n}}" if node.states_if_any else "}"
    for node in network.nodes:
        parents = sorted(node.parent_names, key=lambda name: network[name].is_number)
        yield f"\npotential ({node.name}{' | ' if parents else ''}{' '.join(parents)})\n{{"
        if node.is_number:
            yield f"    data =\n\t\t{normals_text(network, node)};"
        elif isinstance(node.definition, Utility):
            yield "    data ="
            yield from nested_rows(np.atleast_1d(node.definition.amounts[..., 0]), " ")
        elif not is_decision(node):
            yield "    data ="
            yield from nested_rows(full_table(network, node), " ")
        yield "}"
