"""The format of the UAI inference competitions. It has no names: nodes and states are numbered from 0."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import numpy as np

from workbench import limits
from workbench.arrays import Floats
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.formats.files import plain_name
from workbench.formats.networks import NetworkFile
from workbench.formats.networks.builder import NetworkBuilder, shaped
from workbench.formats.networks.export import Dialect, Export
from workbench.formats.networks.tokens import Tokens
from workbench.formats.text import read_text
from workbench.models.networks.discrete_form import discrete_form
from workbench.models.networks.network import Network

_MOST_ROUNDING = 0.02
_AGRUM_SCOPE = re.compile(r"^(?:\d+ )*?(\d+)   # (.*)$", re.MULTILINE)
"""aGrUM does not sign its files, but it alone follows each scope with three spaces and the variable's name."""
_AGRUM_ORDER = (
    "The file is laid out as aGrUM writes it, so each table's first parent was taken to change fastest, as it does "
    "there. To read it by the UAI standard, delete the names after its “#” signs."
)
_DIALECT = Dialect("UAI", frozenset(), has_comments=False)


def read(path: Path, progress: Progress) -> NetworkFile:
    text = read_text(path, progress)
    tokens = Tokens(text.content, ";", progress, "#")
    builder = NetworkBuilder(plain_name(path), text.remarks)
    if tokens.next.upper() == "MARKOV":
        raise tokens.error("this is a Markov network, not a Bayesian network. Only BAYES files can be opened")
    if not tokens.accept("bayes"):
        raise tokens.unexpected("“BAYES”")
    agrum_names = dict(_AGRUM_SCOPE.findall(tokens.text)) if "#" in tokens.text else {}
    for node in range(_count(tokens, limits.NETWORK_NODES)):
        position, states = tokens.position, _count(tokens, limits.NODE_STATES)
        with tokens.at(position):
            builder.add_numbered_node(str(node), states, title=agrum_names.get(str(node), "").strip())
    families = [
        [str(_count(tokens, limits.NETWORK_NODES)) for _ in range(_count(tokens, limits.NETWORK_NODES))]
        for _ in range(_count(tokens, limits.NETWORK_NODES))
    ]
    children = [family[-1] for family in families if family]
    if len(set(children)) < len(families):
        raise tokens.error("this is not a Bayesian network: each function must end in a variable of its own")
    by_agrum = set(agrum_names) == set(children)
    if by_agrum and any(len(family) > 2 for family in families):
        builder.warnings.append(_AGRUM_ORDER)
    for *parents, name in families:
        if by_agrum:
            parents.reverse()
        position, numbers = tokens.position, tokens.so_many_numbers(_count(tokens, limits.NODE_ENTRIES))
        with tokens.at(position):
            builder.set_table(name, parents, _checked(name, shaped(name, numbers, builder.shape(name, parents))))
    if tokens.next:
        builder.warnings.append("What follows the last table in the file was left out.")
    return builder.build()


def _count(tokens: Tokens, limit: limits.Limit) -> int:
    if not (tokens.next.isascii() and tokens.next.isdecimal()):
        raise tokens.unexpected("a whole number")
    with tokens.at(tokens.position):
        limit.check(count := int(tokens.next.lstrip("0")[:18] or 0), f"the number {tokens.next[:20]}")
    tokens.take()
    return count


def _checked(name: str, table: Floats) -> Floats:
    """Scaling rows that are far from 1 would silently give another distribution than the file means."""
    with np.errstate(all="ignore"):
        totals = np.ravel(table.sum(axis=-1))
    if not abs(worst := totals[np.abs(totals - 1).argmax()] - 1) <= _MOST_ROUNDING:
        raise InputError(
            f"a row of variable {name} sums to {worst + 1:.6g}, so the tables are unnormalised and this is not a "
            "Bayesian network. Use a file with no evidence multiplied in."
        )
    return table


def write(content: NetworkFile, file: BinaryIO, path: Path, progress: Progress) -> tuple[str, ...]:
    export = Export(content.document, _DIALECT)
    network = export.document.network
    numbered = all(
        (node.name, *node.states) == tuple(map(str, (index, *range(len(node.states)))))
        for index, node in enumerate(network.nodes)
    )
    names = () if numbered else ("UAI has no names: nodes and states are numbered from 0, in their present order.",)
    return (*names, *export.write(file, _lines(network), "", progress))


def _lines(network: Network) -> Iterator[str]:
    form = discrete_form(network)
    structure = form.structure
    yield f"BAYES\n{len(network.nodes)}\n{' '.join(map(str, structure.sizes))}\n{len(network.nodes)}"
    for family in map(structure.family, range(len(network.nodes))):
        yield " ".join(map(str, (len(family), *family)))
    for definition in form.definitions:
        yield f"\n{definition.probabilities.size}"
        yield from (" ".join(map(repr, row.tolist())) for row in definition.rows)
