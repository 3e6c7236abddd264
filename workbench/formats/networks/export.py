"""Makes a network fit a format, and says what had to give way."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import Any, BinaryIO

from workbench.arrays import Array, Floats
from workbench.engine.networks import noisy_max
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.formats.decisions.writing import check_held, memory_warning, other_memory
from workbench.formats.networks.cut_points import cuts_of
from workbench.formats.networks.extras import Extras, NodeExtras, kind_of
from workbench.formats.networks.names import Spelling, free_name, legal_names
from workbench.formats.networks.ranked_extras import weights_of
from workbench.formats.networks.spelled_out import with_chains
from workbench.models.decisions.nodes import is_decision, is_utility
from workbench.models.networks.definitions.noisy_max import NoisyMax
from workbench.models.networks.definitions.table import Table
from workbench.models.networks.diagnostic_parts import Observable
from workbench.models.networks.discrete_form import Tabular, refuse_lags, tabular
from workbench.models.networks.document import NetworkDocument
from workbench.models.networks.domains import States
from workbench.models.networks.edits import of_kind
from workbench.models.networks.family import Family
from workbench.models.networks.folding import opened
from workbench.models.networks.layout import automatic_positions
from workbench.models.networks.network import Network
from workbench.models.networks.node import Node
from workbench.models.networks.plain_layout import parents_first
from workbench.models.networks.scenario import Scenario
from workbench.models.tables.row_set import RowSet
from workbench.wording import listed, quoted

_LARGEST_TABLE_FOR_NOISY = 20_000
_SAVE = "Save the project to keep those"
_MOST_RANGES = 1000
"""The rows of a large random split would outweigh the network in its file."""
_NOUNS = {
    "ranked": "the weights of ranked nodes", "submodels": "submodels",
    "title": "titles", "description": "descriptions", "position": "positions", "colour": "colours",
    "intervals": "intervals", "kind": "kinds of node", "locked": "locks", "undecided_parents": "undecided arcs",
    "about": "the network's description", "notes": "notes", "faulty": "faults", "cost": "the costs of tests",
}  # fmt: skip


@dataclass(frozen=True)
class Dialect:
    """What a format `holds` beyond tables, and how it spells names and other `text`.

    Two nodes' names must still differ once they are `compared`.
    """

    title: str
    holds: frozenset[str]
    node_name: Spelling = str
    state_name: Spelling = str
    text: Spelling = str
    network_name: Spelling = str
    compared: Spelling = str
    parents_first: bool = False
    needs_positions: bool = False
    has_comments: bool = True


class Export:
    """`document` has only names and kinds of node that the format allows."""

    def __init__(self, document: NetworkDocument, dialect: Dialect) -> None:
        if document.drawing.submodels and "submodels" not in dialect.holds:
            # Folded, their nodes would lie on top of others.
            document = opened(document, document.drawing.nesting.by_name)
        self._dialect, self._original = dialect, document
        self._warnings: list[str] = []
        if not document.finished_network().nodes:
            raise InputError(f"“{document.name}” has no nodes. Add one first.")
        network, self._helpers = self._without_noisy_nodes(document.network)
        self._names = legal_names(network.names, dialect.node_name, dialect.compared)
        self._states = {node.name: legal_names(node.states_if_any, dialect.state_name) for node in network.nodes}
        network = network.with_nodes(map(self._respelled, network.nodes))
        network = replace(
            network, name=dialect.network_name(network.name), description=dialect.text(network.description)
        )
        observed = document.scenario.observed_states
        evidence = Scenario.observing({name: self._states[name][state] for name, state in observed.items()})
        self.document = NetworkDocument(network, document.drawing, evidence).with_names(self._names)
        self._arrange()

    def write(self, file: BinaryIO, lines: Iterable[str], comment: str, progress: Progress) -> tuple[str, ...]:
        """`comment` is the format's comment, with {} for its text, or nothing. Returns the warnings."""
        for line in lines:
            progress.check()
            file.write(f"{line}\n".encode(errors="replace"))
        if comment and self._dialect.has_comments and (text := self.comment()):
            file.write(f"{comment.format(text)}\n".encode())
        return (*self._warnings, *self._losses(self._extras))

    @property
    def names(self) -> dict[str, str]:
        """Each node's name in the file."""
        return self._names

    def comment(self) -> str:
        """What the format has no place for, for a writer that has to place it among its own lines."""
        return self._extras.comment()

    def _tabular(self, network: Network, node: Node) -> Tabular | None:
        """None for a node of another sort that the format holds as it is. Refuses one that it does not."""
        if is_decision(node) or is_utility(node):
            refuse_lags(network, node)
            check_held(node, self._dialect.title, self._dialect.holds)
            return None
        if not node.is_number:
            return tabular(network, node)
        refuse_lags(network, node)
        if "numbers" not in self._dialect.holds:
            raise InputError(
                f"“{node.name}” is a number node, which {self._dialect.title} cannot hold. Save as .xdsl, .net or "
                ".json, or cut it into ranges."
            )
        return None

    def _without_noisy_nodes(self, network: Network) -> tuple[Network, dict[str, list[str]]]:
        tables, helpers, taken = [], {}, set(network.names)
        for node in network.nodes:
            definition = self._tabular(network, node)
            if not isinstance(definition, NoisyMax):
                continue
            family = network.family(node)
            if "noisy" in self._dialect.holds and _has_off_states(definition, family):
                continue
            sizes = family.parent_sizes
            if not sizes or math.prod(sizes) * family.size <= _LARGEST_TABLE_FOR_NOISY:
                tables.append(of_kind(network, node, Table))
            else:
                wanted = (f"{node.name}_part{number + 1}" for number in range(2 * len(sizes)))
                helpers[node.name] = [free_name(name, str, taken) for name in wanted]
        network = network.with_nodes(tables)
        if helpers:
            self._warnings.append(
                f"As a table, {quoted(helpers)} would be huge, so other programs will see a chain of small helper "
                "nodes that gives the same beliefs."
            )
        return with_chains(network, helpers) if helpers else network, helpers

    def _respelled(self, node: Node) -> Node:
        text = self._dialect.text
        title = node.label if self._names[node.name] != node.name else node.title
        domain = States(tuple(self._states[node.name].values()), node.intervals) if node.states_if_any else node.domain
        return replace(node, domain=domain, title=text(title), description=text(node.description))

    def _arrange(self) -> None:
        network, drawing = self.document.network, self.document.drawing
        if self._dialect.needs_positions and len(drawing.positions) < len(network.nodes):
            left = max((x + 300 for x, _ in drawing.positions.values()), default=0)
            others = self.document.extract(set(network.names) - set(drawing.positions)).network
            places = automatic_positions(others)
            corner = [min(place[axis] for place in places.values()) - 120 for axis in (0, 1)]
            self.document = self.document.moved(
                {name: (x - corner[0] + left, y - corner[1]) for name, (x, y) in places.items()}
            )
        if self._dialect.parents_first:
            self.document = replace(self.document, network=replace(network, nodes=tuple(parents_first(network))))

    @cached_property
    def _extras(self) -> Extras:
        network, holds = self._original.network, self._dialect.holds
        nodes = {self._names[node.name]: self._node_extras(node) for node in network.nodes}
        submodels = list(self.document.drawing.submodels)
        return Extras(
            submodels=[] if "submodels" in holds else submodels,
            open_submodels=[each.name for each in submodels if not each.folded and "submodels" in holds],
            nodes={name: extra for name, extra in nodes.items() if extra.model_dump(exclude_defaults=True)},
            order=list(nodes) if tuple(nodes) != self.document.network.names[: len(nodes)] else [],
            memory=other_memory(network, holds),
            name="" if network.name == self.document.name else network.name,
            about=""
            if "about" in holds and network.description == self.document.network.description
            else network.description,
            notes=[] if "notes" in holds else [(note.text, *note.position) for note in self._original.drawing.notes],
            trained_on=_ranges(network.trained_on),
        )

    def _node_extras(self, node: Node) -> NodeExtras:
        drawing, holds, states = self._original.drawing, self._dialect.holds, self._states[node.name]
        written = self.document.network[self._names[node.name]]
        looks: dict[str, Any] = {
            "title": node.title, "description": node.description,
            "position": drawing.positions.get(node.name), "colour": drawing.colours.get(node.name, ""),
        }  # fmt: skip
        if (written.name, written.title) != (node.name, node.title):
            holds -= {"title"}
        if written.description != node.description:
            holds -= {"description"}
        intervals = () if "cuts" in holds and cuts_of(node) else node.intervals or ()
        undecided = self._original.network.undecided_arcs
        definition = self._tabular(self._original.network, node)
        kind = "table" if definition is None else kind_of(definition)
        is_held = kind in holds and kind_of(tabular(self.document.network, written)) == kind
        test = node.diagnostic if isinstance(node.diagnostic, Observable) else None
        return NodeExtras(
            **{key: value for key, value in looks.items() if key not in holds},
            name="" if written.name == node.name else node.name,
            states={new: old for old, new in states.items() if new != old},
            intervals=dict(zip(states.values(), intervals, strict=False)),
            kind="table" if is_held else kind,
            ranked=weights_of(node),
            helpers=[self._names[helper] for helper in self._helpers.get(node.name, ())],
            locked=node.locked,
            faulty=[] if "diagnostic" in holds else list(written.faulty_states),
            cost=None if test is None or ("diagnostic" in holds and test == Observable()) else test.cost,
            zeros_fixed=definition is None or definition.zeros_fixed,
            logarithmic=node.is_number and node.scale.logarithmic and "logarithmic" not in holds,
            undecided_parents=[self._names[parent] for parent, child in undecided if child == node.name],
        )

    def _losses(self, extras: Extras) -> Iterator[str]:
        title, document, nodes = self._dialect.title, self._original, extras.nodes
        changes = [(extra.name, name) for name, extra in nodes.items() if extra.name]
        changes += [(old, new) for extra in nodes.values() for new, old in extra.states.items()]
        if changes:
            examples = listed((f"“{old}” as “{new}”" for old, new in dict.fromkeys(changes)), 4)
            yield f"{title} restricts names, so other programs will see {examples}."
        if logged := quoted(name for name, extra in nodes.items() if extra.logarithmic):
            yield f"{title} has no log scale, so other programs will see the natural logarithms of {logged}."
        kept = {key for part in (extras, *nodes.values()) for key in part.model_dump(exclude_defaults=True)}
        if nouns := listed((noun for key, noun in _NOUNS.items() if key in kept - self._dialect.holds), 12):
            fate = "They are in a comment that only this program reads" if self._dialect.has_comments else _SAVE
            yield f"{title} has no place for {nouns}. {fate}."
        yield from memory_warning(document.network, title, self._dialect.holds)
        held = document.scenario.observed_states if "evidence" in self._dialect.holds else {}
        if len(held) < len(document.scenario.nodes) or document.scenarios:
            yield f"{title} does not hold the evidence and scenarios. {_SAVE}."


def _has_off_states(definition: NoisyMax, family: Family) -> bool:
    """GeNIe needs a parent or more, each with a state in which it has no effect."""
    causes = definition.by_cause(family)[:-1]
    return bool(causes) and not any(noisy_max.has_effect(cause).all() for cause in causes)


def numbers_text(numbers: Array) -> str:
    return " ".join(map(repr, numbers.ravel().tolist()))


def nested_rows(table: Floats, separator: str) -> Iterator[str]:
    """One row a line, inside one pair of parentheses for each parent, and then a semicolon."""
    shape = table.shape[:-1]
    rows = table.reshape(-1, table.shape[-1])
    for index, (states, row) in enumerate(zip(product(*map(range, shape)), rows, strict=True)):
        opened = next((depth for depth, state in enumerate(states[::-1]) if state), len(shape))
        closed = next((depth for depth in range(len(shape)) if states[~depth] < shape[~depth] - 1), len(shape))
        end = ";" if index == len(rows) - 1 else separator.strip()
        numbers = separator.join(map(repr, row.tolist()))
        yield f"\t\t{'(' * (opened + 1):>{len(shape) + 1}}{numbers}{')' * (closed + 1)}{end}"


def _ranges(rows: RowSet | None) -> list[tuple[int, int]]:
    if rows is None or len(rows.starts) > _MOST_RANGES:
        return []
    return list(zip(rows.starts.tolist(), rows.stops.tolist(), strict=True))
