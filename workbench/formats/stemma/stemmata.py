"""Stemmata as Newick, as Graphviz DOT and as a list of edges."""

import re
from collections.abc import Iterable
from itertools import count, product
from pathlib import Path
from typing import BinaryIO

import numpy as np

from workbench import limits
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.formats.networks.tokens import Tokens, quote, unquote
from workbench.formats.stemma.nexus import QUOTED, unquoted, without_comments
from workbench.formats.stemma.table import read_cells
from workbench.formats.tables import delimited_writing
from workbench.formats.text import read_text
from workbench.models.result import Table
from workbench.models.stemma.stemma import Stemma

_NODES = limits.Limit(4 * limits.WITNESSES.most, "nodes of a stemma")
_EDGE_HEADINGS = {"from", "source", "parent", "exemplar", "node1", "ancestor"}
_ARROW = re.compile(r'("(?:[^"\\]|\\.)*+")|->|--')


def _stemma(edges: Iterable[tuple[str, str]]) -> Stemma:
    """Which nodes survive is settled when the stemma meets a collation."""
    nodes: dict[str, int] = {}
    pairs = [[nodes.setdefault(name, len(nodes)) for name in edge] for edge in edges]
    if not pairs:
        raise InputError("it has no edges. Check that it is a stemma.")
    _NODES.check(len(nodes), "the stemma")
    return Stemma(tuple(nodes), len(nodes), np.array(pairs))


def read_newick(path: Path, progress: Progress) -> Stemma:
    """An inner node's label is a name, unless it is a bare number, which is support."""
    tokens = re.findall(
        rf"{QUOTED}|:[^(),;]*|[(),;]|[^(),;:'\s][^(),;:]*", without_comments(read_text(path, progress).content)
    )
    numbers, names, edges = count(1), {}, []
    open_nodes: list[int] = []
    node, is_inner = 0, False
    for token in tokens[: tokens.index(";") if ";" in tokens else None]:
        if token in ",)" and not open_nodes:
            raise InputError("its brackets do not match. Check that it is a Newick tree.")
        if token == "(":
            open_nodes.append(node)
        if token in "(,":
            edges.append((open_nodes[-1], node := next(numbers)))
            is_inner = False
        elif token == ")":
            node, is_inner = open_nodes.pop(), True
        elif token[0] != ":" and not (is_inner and re.fullmatch(r"[\d./]+\s*", token)):
            names[node] = unquoted(token.strip())
    if open_nodes:
        raise InputError("its brackets do not match. The file may be cut short.")
    return _stemma((names.get(one, f"\t{one}"), names.get(other, f"\t{other}")) for one, other in edges)


def read_dot(path: Path, progress: Progress) -> Stemma:
    """A node goes by its label if no other has the same, or else by its id."""
    tokens = Tokens(
        _ARROW.sub(lambda match: match[1] or " > ", read_text(path, progress).content), "{}[];,=>", progress, "#"
    )
    edges: list[tuple[str, str]] = []
    labels: dict[str, str] = {}
    last: list[str] = []
    while tokens.next:
        if (token := tokens.take()) == "[":
            details = list(iter(tokens.take, "]"))
            if "label" in details[:-2] and len(last) == 1:
                labels[last[0]] = unquote(details[details.index("label") + 2])
        elif token == ">":
            group = list(iter(tokens.take, "}")) if tokens.accept("{") else [tokens.take()]
            heads = [unquote(name) for name in group if name not in ",;"]
            edges += product(last[-1:], heads)
            last = ["", *heads]
        else:
            last = [unquote(token)]
    shown = [labels.get(name, name) for name in {name for edge in edges for name in edge}]
    names = {name: label for name, label in labels.items() if shown.count(label) == 1}
    return _stemma((names.get(one, one), names.get(other, other)) for one, other in edges)


def read_edges(path: Path, progress: Progress) -> Stemma:
    cells = read_cells(path, progress)[0][:, :2].tolist()
    return _stemma((one, other) for one, other in cells[cells[0][0].lower() in _EDGE_HEADINGS :] if one and other)


def write_newick(stemma: Stemma, file: BinaryIO, path: Path, progress: Progress) -> tuple[str, ...]:
    order, parents = stemma.tree.hung_from(stemma.tree.centre() if stemma.root is None else stemma.root)
    under: dict[int, list[str]] = {}
    for node in order[::-1].tolist():
        name, children = stemma.names[node], under.pop(node, [])
        label = name if re.fullmatch(r"[A-Za-z][A-Za-z\d]*", name) else "'" + name.replace("'", "''") + "'"
        under.setdefault(int(parents[node]), []).append(f"({','.join(children[::-1])}){label}" if children else label)
    file.write(f"{under[-1][0]};\n".encode())
    return ()


def write_dot(stemma: Stemma, file: BinaryIO, path: Path, progress: Progress) -> tuple[str, ...]:
    """With the classes that Stemmaweb expects."""
    kind, link = ("graph", "--") if stemma.root is None else ("digraph", "->")
    lines = [
        f"{quote(name)} [class={'extant' if node < stemma.witnesses else 'hypothetical'}]"
        for node, name in enumerate(stemma.names)
    ]
    for edge, (one, other) in enumerate(stemma.named_edges):
        support = "" if stemma.support is None else f' [label="{stemma.support[edge]:.0%}"]'
        lines.append(f"{quote(one)} {link} {quote(other)}{support}")
    file.write("".join([f"{kind} stemma {{\n", *(f"  {line};\n" for line in lines), "}\n"]).encode())
    return ()


def write_edges(stemma: Stemma, file: BinaryIO, path: Path, progress: Progress) -> tuple[str, ...]:
    table = Table("edges", ("from", "to"), tuple(stemma.named_edges))
    return delimited_writing.write(table.as_dataset(), file, path, progress)
