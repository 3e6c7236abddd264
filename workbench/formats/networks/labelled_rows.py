"""Tables given row by row, each under its parents' states, as in BIF, DSC and the older XMLBIF."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from itertools import product

import numpy as np

from workbench.arrays import Floats
from workbench.errors import InputError
from workbench.formats.networks.builder import NetworkBuilder, shaped, unsupported
from workbench.formats.networks.tokens import Tokens, unquote

Blame = Callable[[int], AbstractContextManager[None]]


@dataclass
class Block:
    """Each entry is its place in the file, `table`, `default` or row labels, and its numbers.

    `function` names a rule, such as noisy-MAX, by which the file expects rows that it lacks to be worked out.
    """

    place: int
    name: str
    parents: list[str]
    entries: list[tuple[int, str | list[str], Floats]] = field(default_factory=list)
    function: str = ""


def read_block(tokens: Tokens) -> Block:
    """From just after the word `probability`."""
    tokens.expect("(")
    block = Block(tokens.position, tokens.name(), tokens.names_until(")", ",|"))
    tokens.expect("{")
    while not tokens.accept("}"):
        place, keyword = tokens.position, tokens.next.lower()
        key: str | list[str] = "table"
        if keyword in ("property", "function"):
            words = [word for word in statement(tokens) if word not in ("property", ":", "=")]
            block.function = " ".join(words[1:]) if words[:1] == ["function"] else block.function
            continue
        if keyword in ("(", "table", "default"):
            tokens.take()
            key = tokens.names_until(")") if keyword == "(" else keyword
            tokens.accept(":")
        elif block.parents or keyword[:1] not in tuple("0123456789.+-"):
            raise tokens.unexpected("a row of probabilities")
        block.entries.append((place, key, tokens.numbers()))
        tokens.expect(";")
    return block


def statement(tokens: Tokens) -> list[str]:
    """The words up to a semicolon."""
    words = []
    while not tokens.accept(";"):
        words.append(unquote(tokens.take()))
    return words


def set_tables(builder: NetworkBuilder, blocks: Sequence[Block], at: Blame, by_index: bool = False) -> None:
    shapes = []
    for block in blocks:
        with at(block.place):
            shapes.append(builder.shape(block.name, block.parents))
    if any(block.function for block in blocks):
        # Damage is the more useful thing to report.
        builder.check_tables_among({block.name for block in blocks})
    for block, shape in zip(blocks, shapes, strict=True):
        table = _filled(builder, block, shape, at, by_index)
        with at(block.place):
            if block.function and np.isnan(table).any():
                raise unsupported(block.name, f"function {block.function}")
            builder.set_table(block.name, block.parents, table)


def _filled(builder: NetworkBuilder, block: Block, shape: tuple[int, ...], at: Blame, by_index: bool) -> Floats:
    indices = [
        {str(index) if by_index else state: index for index, state in enumerate(builder.node(parent).states)}
        for parent in block.parents
    ]
    table, default = np.full(shape, np.nan), None

    def enter(labels: list[str], numbers: Floats) -> None:
        try:
            row = table[tuple(index[label] for index, label in zip(indices, labels, strict=True))]
        except (KeyError, ValueError):
            raise InputError(f"({', '.join(labels)}) are not states of ({', '.join(block.parents)}).") from None
        numbers = shaped(block.name, numbers, shape[-1:])
        if not math.isnan(row[0]) and (row != numbers).any():
            twice = f"The row ({', '.join(labels)}) of “{block.name}” is given twice."
            builder.warnings.append(f"{twice} The last one is used.")
        row[:] = numbers

    for place, key, numbers in block.entries:
        with at(place):
            if isinstance(key, list):
                enter(key, numbers)
            elif key == "table":
                table[...] = shaped(block.name, numbers, shape, child_slowest=True)
            else:
                default = shaped(block.name, numbers, shape[-1:])
    return table if default is None else np.where(np.isnan(table), default, table)


def block_lines(table: Floats, family: Sequence[str], labels: Sequence[Sequence[str]], mark: str) -> Iterator[str]:
    """`family` is the node and its parents as they are to be written, and `labels` the parents' states."""
    given = " | " + ", ".join(family[1:]) if labels else ""
    yield f"probability ( {family[0]}{given} ) {{"
    for states, row in zip(product(*labels), table.reshape(-1, table.shape[-1]), strict=True):
        key = f"({', '.join(states)}){mark} " if labels else "" if mark else "table "
        yield f"  {key}{', '.join(map(repr, row.tolist()))};"
    yield "}"
