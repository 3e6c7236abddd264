"""The Bayesian Interchange Format, as bnlearn, JavaBayes and aGrUM write it."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from workbench.engine.progress import Progress
from workbench.formats.files import plain_name
from workbench.formats.networks import NetworkFile, xmlbif
from workbench.formats.networks.builder import NetworkBuilder, unsupported
from workbench.formats.networks.export import Dialect, Export
from workbench.formats.networks.labelled_rows import block_lines, read_block, set_tables, statement
from workbench.formats.networks.names import disguised, identifier
from workbench.formats.networks.tokens import Tokens
from workbench.formats.text import read_text
from workbench.models.networks.discrete_form import full_table
from workbench.models.networks.document import NetworkDocument

_KEYWORDS = re.compile(r"^(?:network|variable|probability|property|type|discrete|table|default)$")
_STARTS_A_ROW = re.compile(r"(?:table|default)(?=[\deE])")
"""pgmpy takes the `defaulted` of a table's heading for a default row with the number `ed`."""
_STARTS_A_BLOCK = re.compile("variable|probability")
_WHOLE_NUMBER = re.compile("-?[0-9]+")


def _node_name(name: str) -> str:
    """None of aGrUM, bnlearn and pgmpy reads JavaBayes' quoted names, and bnlearn drops a node with a dot."""
    return disguised(disguised(identifier(name), _KEYWORDS), _STARTS_A_ROW)


def _state_name(name: str) -> str:
    return name if _WHOLE_NUMBER.fullmatch(name) else disguised(identifier(name, also=".-"), _KEYWORDS)


def _network_name(name: str) -> str:
    return disguised(_node_name(name), _STARTS_A_BLOCK)


_DIALECT = Dialect(
    "BIF",
    frozenset({"position"}),
    node_name=_node_name,
    state_name=_state_name,
    network_name=_network_name,
    compared=str.lower,
)


def read(path: Path, progress: Progress) -> NetworkFile:
    text = read_text(path, progress)
    if re.match(r"\s*<", text.content):
        # Weka and JavaBayes give this extension to XMLBIF too.
        return xmlbif.read(path, progress)
    tokens = Tokens(text.content, "{}();,|", progress)
    builder = NetworkBuilder(plain_name(path), text.remarks)
    blocks = []
    while tokens.next:
        if tokens.accept("network"):
            builder.call_it(" ".join(tokens.names_until("{")))
            tokens.skip_block()
        elif tokens.accept("variable"):
            _variable(tokens, builder)
        elif tokens.accept("probability"):
            blocks.append(read_block(tokens))
        else:
            raise tokens.unexpected("“network”, “variable” or “probability”")
    set_tables(builder, blocks, tokens.at)
    return builder.build(text.content)


def _variable(tokens: Tokens, builder: NetworkBuilder) -> None:
    position, name, states, properties = tokens.position, tokens.name(), [], []
    tokens.expect("{")
    while not tokens.accept("}"):
        if tokens.accept("type"):
            states = read_states(tokens, name, position)
        else:
            tokens.expect("property")
            properties.append(" ".join(statement(tokens)))
    with tokens.at(position):
        builder.add_node(name, states)
    for text in properties:
        builder.add_property(name, text)


def read_states(tokens: Tokens, name: str, position: int) -> list[str]:
    """From `discrete [ 2 ] { yes, no };`, as DSC has it too."""
    if not tokens.next.lower().startswith("discrete"):
        raise tokens.error(str(unsupported(name, tokens.next.lower())))
    if not (count := re.fullmatch(r"discrete\[(\d+)]", "".join(tokens.names_until("{", "=")).rstrip("=").lower())):
        raise tokens.error(f"“{name}” needs a type such as “discrete [ 2 ] {{ yes, no }}”", position)
    states = tokens.names_until("}")
    tokens.accept(";")
    if count[1].lstrip("0") != str(len(states)):
        raise tokens.error(f"“{name}” declares {count[1][:20]} states but lists {len(states)}", position)
    return states


def write(content: NetworkFile, file: BinaryIO, path: Path, progress: Progress) -> tuple[str, ...]:
    export = Export(content.document, _DIALECT)
    return export.write(file, _lines(export.document), "// {}", progress)


def _lines(document: NetworkDocument) -> Iterator[str]:
    network = document.network
    yield f"network {network.name} {{\n}}"
    for node in network.nodes:
        yield f"variable {node.name} {{"
        yield f"  type discrete [ {len(node.states)} ] {{ {', '.join(node.states)} }};"
        if point := document.drawing.positions.get(node.name):
            # JavaBayes puts this in quotes, which aGrUM refuses.
            yield f"  property position = ({point[0]:.0f}, {point[1]:.0f});"
        yield "}"
    for node in network.nodes:
        labels = [network[parent].states for parent in node.parent_names]
        yield from block_lines(full_table(network, node), (node.name, *node.parent_names), labels, "")
