"""Collects what a reader finds, checks it, and makes the network."""

import math
import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from workbench import limits
from workbench.arrays import Floats
from workbench.errors import InputError
from workbench.formats.networks import NetworkFile
from workbench.formats.networks.extras import restored
from workbench.models.decisions.definitions import Decision, Memory
from workbench.models.networks.definition import Definition
from workbench.models.networks.definitions.linear_gaussian import LinearGaussian
from workbench.models.networks.definitions.noisy_max import NoisyMax
from workbench.models.networks.definitions.rule import Rule
from workbench.models.networks.definitions.table import Table
from workbench.models.networks.discrete_form import Tabular
from workbench.models.networks.document import Drawing, NetworkDocument, Note, Point
from workbench.models.networks.domains import Domain, Intervals, Payoff, Real, States
from workbench.models.networks.family import Family
from workbench.models.networks.folding import spread_out
from workbench.models.networks.network import Network
from workbench.models.networks.node import Node, same_step
from workbench.models.networks.scenario import Scenario
from workbench.models.networks.submodels import Submodel
from workbench.wording import counted, quoted

_ROUNDING_MISS = 1e-4
_UNDEFINED = Table.uniform(1)
"""What a node has between its declaration and its definition."""
_FARTHEST = 1e7
_POSITION = re.compile(r"position\s*=\s*\(([^(),]*),([^(),]*)\)\s*")
_DESCRIPTION = re.compile(r"(?:description|comment)\s*=\s*(.*)", re.DOTALL)
_UNSUPPORTED = {
    "continuous": ("a continuous node", "Continuous nodes in this format", "Cut it into intervals"),
    "equation": ("an equation node", "Equations", "Turn the equation into a table"),
    "temporal": ("a temporal node", "Temporal (dynamic) models", "Unroll the model"),
}


def unsupported(name: str, kind: str) -> InputError:
    other = (f"a node of the kind “{kind[:40]}”", "Such nodes", "Turn it into an ordinary chance node")
    what, family, way_out = _UNSUPPORTED.get(kind, other)
    return InputError(
        f"“{name}” is {what}. {family} cannot be opened yet. {way_out} in the program that made the file."
    )


def point_of(words: Sequence[str]) -> Point | None:
    """None for anything but two sensible numbers: a damaged position is no reason to refuse a network."""
    try:
        x, y = map(float, words)
    except ValueError:
        return None
    return (x, y) if abs(x) < _FARTHEST and abs(y) < _FARTHEST else None


class NetworkBuilder:
    def __init__(self, name: str, warnings: Sequence[str] = ()) -> None:
        self._name = name
        self.description = ""
        self.positions: dict[str, Point] = {}
        self.colours: dict[str, str] = {}
        self.notes: list[Note] = []
        self.submodels: dict[str, Submodel] = {}
        self.evidence: dict[str, str] = {}
        self.warnings = list(warnings)
        self._nodes: dict[str, Node] = {}
        self._defined: set[str] = set()
        self._uniform: dict[str, Sequence[str]] = {}
        self._states = self._entries = 0

    def call_it(self, name: str) -> None:
        """The file's own name stands unless this is a real one."""
        if name.strip().lower() not in ("", "unknown", "sub0", "unnamed"):
            self._name = name

    def add_node(self, name: str, states: Sequence[str], intervals: Intervals | None = None, **details: Any) -> None:
        """`details` are other fields of the node."""
        self._states += len(states)
        self._declare(name, States(tuple(states), intervals), details)

    def add_number(self, name: str, **details: Any) -> None:
        self._declare(name, Real(), details)

    def add_utility(self, name: str, **details: Any) -> None:
        self._declare(name, Payoff(), details)

    def set_decision(self, name: str, parents: Sequence[str], memory: Memory = "full") -> None:
        self.define(name, [self.node(parent).name for parent in parents], Decision(memory))

    def replace(self, node: Node) -> None:
        self._nodes[node.name] = node

    def _declare(self, name: str, domain: Domain, details: dict[str, Any]) -> None:
        if name in self._nodes:
            raise InputError(f"“{name}” is declared twice. Remove or rename one.")
        limits.NETWORK_NODES.check(len(self._nodes) + 1, "the network")
        limits.NETWORK_STATES.check(self._states, "the network")
        if details.get("title") == name:
            del details["title"]
        self._nodes[name] = Node(name, domain, (), _UNDEFINED, **details)

    def add_numbered_node(self, name: str, count: float, prefix: str = "", **details: Any) -> None:
        if not (count >= 1 and count % 1 == 0):
            raise InputError(f"“{name}” is said to have {count:g} states. Give it a whole number, 1 or more.")
        limits.NODE_STATES.check(int(count), f"“{name}”")
        self.add_node(name, [f"{prefix}{state}" for state in range(int(count))], **details)

    def add_property(self, name: str, text: str) -> None:
        """Takes what it knows from the free text that BIF and XMLBIF attach to a node."""
        if found := _POSITION.fullmatch(text):
            self.place(name, found.groups())
        elif found := _DESCRIPTION.fullmatch(text):
            self._nodes[name] = replace(self._nodes[name], description=found[1])

    def place(self, name: str, words: Sequence[str]) -> None:
        if point := point_of(words):
            self.positions[name] = point

    def colour(self, name: str, digits: str) -> None:
        if re.fullmatch(r"[0-9a-fA-F]{6}", digits):
            self.colours[name] = f"#{digits.lower()}"

    def node(self, name: str) -> Node:
        if name not in self._nodes:
            raise InputError(f"“{name}” is used but never declared. Declare it, or check its spelling.")
        return self._nodes[name]

    def shape(self, name: str, parents: Sequence[str], kind: type[Tabular] = Table) -> tuple[int, ...]:
        """Of the node's table. Call it once for each table, before making it: it counts towards the limits."""
        if self.node(name).is_number:
            raise InputError(f"“{name}” is a number node, so it needs an equation and not a table. Give it one.")
        if numbers := quoted(parent for parent in parents if self.node(parent).is_number):
            raise InputError(
                f"“{name}” has states, and so cannot depend on the number {numbers}. Reverse the arc, or cut the "
                "number into intervals, in the program that made the file."
            )
        sizes = [len(self.node(parent).states) for parent in parents]
        return self.counted_in(kind.checked_shape(name, sizes, len(self.node(name).states)))

    def counted_in(self, shape: tuple[int, ...]) -> tuple[int, ...]:
        self._entries += math.prod(shape)
        limits.NETWORK_ENTRIES.check(self._entries, "the network", "Give its nodes fewer parents.")
        return shape

    def number_family(self, name: str, parents: Sequence[str]) -> Family:
        if not self.node(name).is_number:
            raise InputError(f"“{name}” has states, so it needs a table and not an equation. Give it one.")
        family = Family(self.node(name), tuple(map(self.node, parents)))
        LinearGaussian.checked_shape(family)
        return family

    def set_equations(
        self, name: str, parents: Sequence[str], rows: Sequence[Sequence[float]], logarithmic: bool = False
    ) -> None:
        """Each row has the intercept, the slopes and the variance."""
        shape = self.counted_in(LinearGaussian.shape(self.number_family(name, parents)))
        if len(rows) != math.prod(shape[:-1]):
            raise InputError(f"“{name}” needs {counted(math.prod(shape[:-1]), 'equation')} but has {len(rows):,}.")
        try:
            self.define(name, parents, LinearGaussian(np.array(rows, dtype=float).reshape(shape)))
        except ValueError as error:
            raise InputError(f"in “{name}”, {error}. Correct it.") from None
        self._nodes[name] = replace(self._nodes[name], domain=Real(logarithmic))

    def set_numbers(self, name: str, parents: Sequence[str], numbers: Floats, child_slowest: bool = False) -> None:
        self.set_table(name, parents, shaped(name, numbers, self.shape(name, parents), child_slowest))

    def set_outcomes(self, name: str, parents: Sequence[str], outcomes: Sequence[int]) -> None:
        """A deterministic node, from its state in each row."""
        shape = self.shape(name, parents)
        if len(outcomes) != (rows := math.prod(shape[:-1])):
            raise InputError(f"“{name}” needs a state for each of {counted(rows, 'row')} but has {len(outcomes):,}.")
        table = np.array(outcomes)[:, None] == np.arange(shape[-1])
        self.set_table(name, parents, table.astype(float).reshape(shape), Rule)

    def set_uniform(self, name: str, parents: Sequence[str]) -> None:
        """For formats in which a table may be left unfilled."""
        self.shape(name, parents)
        self._uniform[name] = parents

    def set_table(self, name: str, parents: Sequence[str], table: Floats, kind: type[Tabular] = Table) -> None:
        """`table` has `shape`, with NaN in rows that the file lacks. Rows are scaled to sum to 1."""
        with np.errstate(all="ignore"):
            totals = np.asarray(table.sum(axis=-1))
        if not (table.min() >= 0 and np.abs(totals - 1).max() <= _ROUNDING_MISS):
            self._repair(name, parents, table, totals, kind)
        self.define(name, parents, kind(np.ascontiguousarray(table / totals[..., None])))

    def _repair(self, name: str, parents: Sequence[str], table: Floats, totals: Floats, kind: type[Tabular]) -> None:
        """Refuses broken rows, fills in lacking ones in place, and warns of those that will be scaled."""

        def row(where: np.ndarray) -> str:
            if kind is NoisyMax:
                return f"row {np.argmax(where) + 1} of “{name}”"
            place = np.unravel_index(np.argmax(where), totals.shape)
            labels = ", ".join(self.node(parent).states[state] for parent, state in zip(parents, place, strict=True))
            return f"the row ({labels}) of “{name}”" if parents else f"the table of “{name}”"

        if (broken := (table < 0).any(axis=-1) | (totals == 0) | np.isinf(totals)).any():
            raise InputError(f"{row(broken)} is not a set of probabilities. Use numbers from 0 to 1 that sum to 1.")
        if (lacking := np.isnan(totals)).all():
            raise InputError(f"the table of “{name}” holds no probabilities. Add them.")
        if lacking.any():
            more = f" and {counted(lacking.sum() - 1, 'more row')}" if lacking.sum() > 1 else ""
            self.warnings.append(f"Not in the file, so made uniform: {row(lacking)}{more}.")
            table[lacking], totals[lacking] = 1 / table.shape[-1], 1
        if (miss := np.abs(totals - 1)).max() > _ROUNDING_MISS:
            self.warnings.append(f"Scaled to sum to 1: {row(miss)} summed to {totals.flat[miss.argmax()]:.6g}.")

    def define(self, name: str, parents: Sequence[str], definition: Definition) -> None:
        if name in self._defined:
            self.warnings.append(f"“{name}” has more than one table in the file. The last one is used.")
        self._nodes[name] = replace(self._nodes[name], parents=same_step(parents), definition=definition)
        self._defined.add(name)

    def check_tables_among(self, names: Collection[str]) -> None:
        if lacking := [name for name in self._nodes if name not in names]:
            raise InputError(f"there is no probability table for {quoted(lacking)}. Add one to the file.")

    def build(self, comments: str = "") -> NetworkFile:
        """`comments` is any text in which to look for the comment that this program writes."""
        if not self._nodes:
            raise InputError("it declares no nodes. Check that it is a network file.")
        unfilled = [name for name in self._uniform if name not in self._defined]
        for name in unfilled:
            shape = [len(self.node(member).states) for member in (*self._uniform[name], name)]
            self.set_table(name, self._uniform[name], np.full(shape, 1 / shape[-1]))
        if names := quoted(name for name in unfilled if len(self._nodes[name].states) > 1):
            self.warnings.append(f"The file has no probabilities for {names}, so they were made uniform.")
        self.check_tables_among(self._defined)
        network = Network(self._name, tuple(self._nodes.values()), description=self.description)
        drawing = Drawing(self.positions, self.colours, tuple(self.notes), tuple(self.submodels.values())).within(
            network
        )
        document, remarks = restored(NetworkDocument(network, drawing, Scenario.observing(self.evidence)), comments)
        if self.submodels:
            document = spread_out(document)
        return NetworkFile(document, (*self.warnings, *remarks))


def shaped(name: str, numbers: Floats, shape: tuple[int, ...], child_slowest: bool = False) -> Floats:
    if len(numbers) != math.prod(shape):
        raise InputError(f"“{name}” needs {math.prod(shape):,} numbers here but has {len(numbers):,}.")
    return np.moveaxis(numbers.reshape(shape[-1], *shape[:-1]), 0, -1) if child_slowest else numbers.reshape(shape)
