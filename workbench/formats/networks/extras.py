"""What a format has no place for, kept as JSON in one comment that other programs pass over.

The comment never holds probabilities, so it cannot contradict the file's own.
"""

import json
import re
from dataclasses import replace
from typing import Annotated, Any, Literal, assert_never

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from workbench.errors import InputError
from workbench.formats.networks.ranked_extras import ranked_again
from workbench.formats.networks.spelled_out import without_chains
from workbench.models.decisions.definitions import Memory
from workbench.models.decisions.nodes import is_decision, with_memory
from workbench.models.networks.definitions.noisy_max import NoisyMax
from workbench.models.networks.definitions.rule import Rule
from workbench.models.networks.definitions.table import Table
from workbench.models.networks.diagnostic_parts import DiagnosticPart, Fault, Observable
from workbench.models.networks.discrete_form import Tabular, tabular
from workbench.models.networks.document import Drawing, NetworkDocument, Note
from workbench.models.networks.domains import Real, States
from workbench.models.networks.network import Network
from workbench.models.networks.node import Node
from workbench.models.networks.scenario import Scenario
from workbench.models.networks.submodels import Submodel
from workbench.models.tables.row_set import RowSet

_MARK = "inference-workbench extras: "
_MISTAKEN_FOR_SYNTAX = re.compile(r"[=(/]|(?<=-)-|(?<=node) ")
"""XML forbids `--` in a comment, and pgmpy looks for nodes and tables inside NET's comments too."""
_Coordinate = Annotated[float, Field(gt=-1e7, lt=1e7)]
_RowId = Annotated[int, Field(ge=-(2**63), lt=2**63)]
Kind = Literal["table", "deterministic", "noisy"]


def kind_of(definition: Tabular) -> Kind:
    """Its name in the comment, and among what a dialect holds."""
    match definition:
        case Table():
            return "table"
        case Rule():
            return "deterministic"
        case NoisyMax():
            return "noisy"
        case _:
            assert_never(definition)


class NodeExtras(BaseModel):
    """`states` and `intervals` go by the states' names in the file. `helpers` spell out a noisy node's chain."""

    model_config = ConfigDict(defer_build=True)

    name: str = ""
    states: dict[str, str] = {}
    title: str = ""
    description: str = ""
    position: tuple[_Coordinate, _Coordinate] | None = None
    colour: Annotated[str, Field(pattern="^(#[0-9a-fA-F]{6})?$")] = ""
    intervals: dict[str, tuple[float, float]] = {}
    kind: Kind = "table"
    helpers: list[str] = []
    ranked: dict[str, Any] = {}
    locked: bool = False
    zeros_fixed: bool = True
    logarithmic: bool = False
    undecided_parents: list[str] = []
    faulty: list[str] = []
    cost: float | None = None


class Extras(BaseModel):
    """Nodes go by their names in the file. `trained_on` has the ranges of a `RowSet`."""

    model_config = ConfigDict(defer_build=True)

    nodes: dict[str, NodeExtras] = {}
    order: list[str] = []
    name: str = ""
    about: str = ""
    memory: Memory | None = None
    notes: list[tuple[str, _Coordinate, _Coordinate]] = []
    submodels: list[Submodel] = []
    open_submodels: list[str] = []
    """Of those that the format itself holds."""
    trained_on: list[tuple[_RowId, _RowId]] = []

    def comment(self) -> str:
        """One line that is safe in every format's comments; empty if there is nothing to keep."""
        kept = self.model_dump(exclude_defaults=True)
        return _MARK + _MISTAKEN_FOR_SYNTAX.sub(_escaped, json.dumps(kept)) if kept else ""


def _escaped(character: re.Match[str]) -> str:
    return f"\\u{ord(character[0]):04x}"


def _extras_in(comments: str) -> Extras | None:
    found = re.compile(_MARK + r"(\{.*)").match(comments, max(0, comments.rfind(_MARK)))
    return Extras.model_validate(json.loads(found[1])) if found else None


def original_names(comments: str) -> dict[str, str]:
    """Of the nodes that had to be respelt, by their names in the file."""
    try:
        return {name: extra.name for name, extra in (_extras_in(comments) or Extras()).nodes.items() if extra.name}
    except (ValueError, RecursionError):
        return {}


def restored(document: NetworkDocument, comments: str) -> tuple[NetworkDocument, tuple[str, ...]]:
    """The document as it was before it was written, and any warning."""
    try:
        extras = _extras_in(comments)
        return document if extras is None else _with_extras(document, extras), ()
    except (ValueError, LookupError, RecursionError, InputError):
        return document, ("The comment that this program left in the file no longer fits it, and was passed over.",)


def _with_extras(document: NetworkDocument, extras: Extras) -> NetworkDocument:
    network, drawing = document.network, document.drawing
    kept = {name: extra for name, extra in extras.nodes.items() if name in network.index}
    if chains := {name: extra.helpers for name, extra in kept.items() if extra.helpers}:
        network = without_chains(network, chains)
    network = network.with_nodes(_node(network, network[name], extra) for name, extra in kept.items())
    if extras.memory:
        network = with_memory(network, extras.memory)
    rank = {name: index for index, name in enumerate(extras.order)}
    network = replace(
        network,
        name=extras.name or network.name,
        nodes=tuple(sorted(network.nodes, key=lambda node: rank.get(node.name, len(rank)))),
        undecided_arcs=tuple((parent, name) for name, extra in kept.items() for parent in extra.undecided_parents),
        description=extras.about or network.description,
        trained_on=RowSet(*np.array(extras.trained_on, dtype=np.int64).T) if extras.trained_on else None,
    )
    drawing = Drawing(
        {**{name: extra.position for name, extra in kept.items() if extra.position}, **drawing.positions},
        {**{name: extra.colour for name, extra in kept.items() if extra.colour}, **drawing.colours},
        (*drawing.notes, *(Note(text, (x, y)) for text, x, y in extras.notes)),
        tuple(replace(each, folded=each.name not in extras.open_submodels) for each in drawing.submodels)
        or tuple(extras.submodels),
    )
    drawing.nesting.check({*network.names, *drawing.nesting.homes})
    evidence = {
        name: kept[name].states.get(state, state) if name in kept else state
        for name, state in document.scenario.observed_states.items()
    }
    document = NetworkDocument(network, drawing.within(network), Scenario.observing(evidence))
    return document.with_names({name: extra.name for name, extra in kept.items() if extra.name})


def _node(network: Network, node: Node, extra: NodeExtras) -> Node:
    diagnostic = _diagnostic(node, extra)
    if node.is_number:
        node = replace(node, domain=Real(extra.logarithmic or node.scale.logarithmic))
    elif node.states_if_any:
        states = tuple(extra.states.get(state, state) for state in node.states)
        intervals = tuple(extra.intervals[state] for state in node.states) if extra.intervals else node.intervals
        if not is_decision(node):
            definition = replace(_definition(network, node, extra.kind), zeros_fixed=extra.zeros_fixed)
            node = replace(node, definition=definition)
        node = replace(node, domain=States(states, intervals))
        node = ranked_again(network, node, extra.ranked)
    return replace(
        node,
        title=extra.title if extra.name else extra.title or node.title,
        description=extra.description or node.description,
        locked=extra.locked,
        diagnostic=diagnostic,
    )


def _diagnostic(node: Node, extra: NodeExtras) -> DiagnosticPart | None:
    if extra.faulty:
        return Fault(tuple(map(node.states.index, extra.faulty)))
    return node.diagnostic if extra.cost is None else Observable(extra.cost)


def _definition(network: Network, node: Node, kind: Kind) -> Tabular:
    """A table goes back to the kind that it was written from, if that still gives the same numbers."""
    written = tabular(network, node)
    if not isinstance(written, Table):
        return written
    match kind:
        case "table":
            return written
        case "deterministic":
            return Rule.if_certain(written)
        case "noisy":
            family = network.family(node)
            NoisyMax.checked_shape(node.name, family.parent_sizes, family.size)
            noisy = NoisyMax.nearest(written.probabilities)
            return noisy if np.allclose(noisy.full_table(family), written.probabilities, 1e-10, 1e-15) else written
        case _:
            assert_never(kind)
