"""Microsoft's DSC, as bnlearn and MSBN write it."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from workbench.engine.progress import Progress
from workbench.formats.files import plain_name
from workbench.formats.networks import NetworkFile
from workbench.formats.networks.bif import read_states
from workbench.formats.networks.builder import NetworkBuilder
from workbench.formats.networks.export import Dialect, Export
from workbench.formats.networks.labelled_rows import block_lines, read_block, set_tables, statement
from workbench.formats.networks.names import disguised, identifier
from workbench.formats.networks.tokens import Tokens, quote
from workbench.formats.text import read_text
from workbench.models.networks.discrete_form import full_table
from workbench.models.networks.network import Network

_KEYWORDS = re.compile(r"probability|node(?=\s)|type(?=[\s:]*discrete)")
_NOT_IN_TEXT = re.compile(r'["\\{}]|/(?=/)|^\s*,')
"""bnlearn finds keywords, braces and comments inside quotation marks too."""


def _node_name(name: str) -> str:
    return disguised(identifier(name), _KEYWORDS)


def _text(text: str) -> str:
    return disguised(_NOT_IN_TEXT.sub("_", " ".join(text.split())), _KEYWORDS)


_DIALECT = Dialect("DSC", frozenset(), node_name=_node_name, state_name=_text, network_name=_text)


def read(path: Path, progress: Progress) -> NetworkFile:
    text = read_text(path, progress)
    tokens = Tokens(text.content, "{}();,|:=", progress)
    builder, blocks = NetworkBuilder(plain_name(path), text.remarks), []
    tokens.accept("belief")
    tokens.expect("network")
    if tokens.next.lower() not in ("{", "node"):
        builder.call_it(tokens.name())
    while tokens.next:
        if tokens.accept("node"):
            _node(tokens, builder)
        elif tokens.accept("probability"):
            blocks.append(read_block(tokens))
        elif tokens.accept("{") or (tokens.accept("properties") and tokens.accept("{")):
            tokens.skip_block()
        else:
            raise tokens.unexpected("“node” or “probability”")
    set_tables(builder, blocks, tokens.at, by_index=True)
    return builder.build(tokens.text)


def _node(tokens: Tokens, builder: NetworkBuilder) -> None:
    position, name, states, fields = tokens.position, tokens.name(), [], {}
    tokens.expect("{")
    while not tokens.accept("}"):
        key = tokens.name().lower()
        if not (tokens.accept(":") or tokens.accept("=") or tokens.accept("is")):
            raise tokens.unexpected("“:”")
        if key == "type":
            states = read_states(tokens, name, position)
        else:
            fields[key] = [word for word in statement(tokens) if word not in tuple("(,)")]
    with tokens.at(position):
        builder.add_node(name, states, title=" ".join(fields.get("name", ())))
    builder.place(name, fields.get("position", ()))


def write(content: NetworkFile, file: BinaryIO, path: Path, progress: Progress) -> tuple[str, ...]:
    export = Export(content.document, _DIALECT)
    return export.write(file, _lines(export.document.network), "// {}", progress)


def _lines(network: Network) -> Iterator[str]:
    yield f"belief network {quote(network.name)}"
    for node in network.nodes:
        yield f"node {node.name} {{"
        yield f"  type : discrete [ {len(node.states)} ] = {{ {', '.join(map(quote, node.states))} }};\n}}"
    for node in network.nodes:
        labels = [[str(state) for state in range(size)] for size in network.family(node).parent_sizes]
        yield from block_lines(full_table(network, node), (node.name, *node.parent_names), labels, " :")
