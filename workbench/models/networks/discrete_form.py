"""Compiles a network for the discrete engines, and refuses by name a node that they cannot use."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeAlias, assert_never
from weakref import WeakKeyDictionary

import numpy as np

from workbench.arrays import Array, Flags, Floats, Integers
from workbench.engine.networks import noisy_max
from workbench.engine.networks.structure import Structure
from workbench.errors import InputError
from workbench.models.decisions.definitions import Decision, Utility
from workbench.models.networks.definitions.linear_gaussian import LinearGaussian
from workbench.models.networks.definitions.noisy_max import NoisyMax
from workbench.models.networks.definitions.probability_rows import check_table_size
from workbench.models.networks.definitions.ranked import Ranked
from workbench.models.networks.definitions.repeating import Repeating
from workbench.models.networks.definitions.rule import Rule
from workbench.models.networks.definitions.table import Table
from workbench.models.networks.network import Network
from workbench.models.networks.node import Node

Tabular: TypeAlias = Table | Rule | NoisyMax
"""The definitions that the discrete engines and the file formats take as they are."""


def refuse_lags(network: Network, node: Node) -> None:
    for parent in node.parents:
        if parent.lag and not isinstance(node.definition, Repeating):
            raise InputError(
                f"“{node.name}” in “{network.name}” depends on an earlier step of “{parent.name}”, and this needs a "
                "network without time. Remove that arc."
            )


def tabular(network: Network, node: Node) -> Tabular:
    """The node's definition as rows of probabilities. Whatever needs those gets them, or its refusal, here."""
    refuse_lags(network, node)
    match node.definition:
        case Table() | Rule() | NoisyMax():
            return node.definition
        case Ranked():
            return node.definition.as_table(network.family(node))
        case Repeating():
            raise InputError(
                f"“{node.name}” in “{network.name}” repeats over time, and this needs a network without time. Unroll "
                "it first. Among files, only .xdsl holds it as it is."
            )
        case LinearGaussian():
            raise InputError(
                f"“{node.name}” in “{network.name}” is a number node, and this needs nodes with states. Cut it into "
                "ranges in the Network panel."
            )
        case Decision() | Utility():
            raise InputError(
                f"“{node.name}” in “{network.name}” is a {type(node.definition).__name__.lower()} node, and this "
                "needs chance nodes only. Remove it from a copy of the network, or change its kind to Table."
            )
        case _:
            assert_never(node.definition)


def full_table(network: Network, node: Node) -> Floats:
    """Of shape (parent 1, …, parent n, states). Refuses one that would be over the limits."""
    return tabular(network, node).full_table(network.family(node))


class _Variable(NamedTuple):
    owner: int
    parents: tuple[int, ...]
    table: Floats
    rigid: bool


@dataclass(frozen=True, eq=False)
class DiscreteForm:
    """The first variables of `structure` are the `nodes`, whose rows of probabilities are their `definitions`.

    After them come, for each noisy node, a draw for each parent, the leak's draw, and a chain that finds the strongest
    draw and ends in the node itself. `tables` holds every variable's table, flat and read-only. `owners` gives the
    node that each variable belongs to, and `rigid` marks those whose tables are not parameters for a fit to change.
    A node's own rows begin with the table of the variable in `first_variables`.
    """

    nodes: Sequence[Node]
    index: Mapping[str, int]
    definitions: Sequence[Tabular]
    structure: Structure
    tables: Floats
    owners: Integers
    rigid: Flags
    first_variables: Sequence[int]

    @cached_property
    def states(self) -> Mapping[str, tuple[str, ...]]:
        """By node, in order."""
        return {node.name: node.states for node in self.nodes}

    @cached_property
    def graph(self) -> Structure:
        """Of the nodes alone, as if each had a full table."""
        parents = tuple(tuple(self.index[name] for name in node.parent_names) for node in self.nodes)
        return Structure(self.structure.sizes[: len(self.nodes)], parents)

    def check_full_tables(self) -> None:
        """Refuses a `graph` whose tables would be over the limits."""
        for place, node in enumerate(self.nodes):
            check_table_size(node.name, self.graph.shape(place))

    def table_in(self, flat: Array, name: str) -> Array:
        """The view of a flat array that corresponds to the probabilities of the node's definition."""
        place = self.index[name]
        probabilities = self.definitions[place].probabilities
        start = self.structure.offsets[self.first_variables[place]]
        return flat[start : start + probabilities.size].reshape(probabilities.shape)

    def allowed_entries(self, keep_zeros: bool) -> Flags:
        """The flat entries that a fit may make positive.

        A noisy node's cause stays off in the states where it is off, unless it has no effect at all yet.
        """
        structure = self.structure
        fixed = np.array([definition.zeros_fixed and keep_zeros for definition in self.definitions])[self.owners]
        allowed = (self.tables > 0) | ~structure.per_entry(fixed | self.rigid)
        for variable in range(len(self.nodes), len(structure.sizes)):
            if len(structure.parents[variable]) == 1:
                rows = structure.table(self.tables, variable)
                off = ~noisy_max.has_effect(rows)
                structure.table(allowed, variable)[off] = off.all() or rows[off] > 0
        return allowed

    def with_hidden_helpers(self, codes: Integers) -> Integers:
        """Case codes of shape (nodes, rows), with -1 added for the structure's other variables."""
        helpers = len(self.structure.sizes) - len(self.nodes)
        return np.pad(codes, ((0, helpers), (0, 0)), constant_values=-1) if helpers else codes


_compiled: WeakKeyDictionary[Network, DiscreteForm] = WeakKeyDictionary()
"""A form must not refer to its network, or neither would ever be freed."""


def discrete_form(network: Network) -> DiscreteForm:
    """Compiled once for each network, so that a click of evidence builds nothing."""
    form = _compiled.get(network)
    if form is None:
        form = _compiled[network] = _compile(network)
    return form


def _compile(network: Network) -> DiscreteForm:
    nodes = network.nodes
    if not nodes:
        raise InputError(f"“{network.name}” has no nodes. Add one first.")
    index = network.index
    definitions = [tabular(network, node) for node in nodes]
    variables: list[_Variable] = []
    helpers: list[_Variable] = []
    first_variables = list(range(len(nodes)))
    for place, (node, definition) in enumerate(zip(nodes, definitions, strict=True)):
        parents = tuple([index[parent.name] for parent in node.parents])
        if isinstance(definition, NoisyMax) and parents:
            first_variables[place] = len(nodes) + len(helpers)
            helpers += _chain(place, parents, definition.by_cause(network.family(node)), first_variables[place])
            variables.append(helpers.pop())
        else:
            is_learnable = isinstance(node.definition, (Table, NoisyMax))
            variables.append(_Variable(place, parents, definition.probabilities, not is_learnable))
    owners, all_parents, tables, rigid = zip(*variables, *helpers, strict=True)
    structure = Structure(tuple([table.shape[-1] for table in tables]), all_parents)
    flat = np.concatenate(tables, axis=None)
    flat.flags.writeable = False
    return DiscreteForm(nodes, index, definitions, structure, flat, np.array(owners), np.array(rigid), first_variables)


def _chain(owner: int, parents: Sequence[int], by_cause: Sequence[Floats], first: int) -> list[_Variable]:
    """A noisy node's variables, numbered from `first`. The last is the node itself."""
    *causes, leak = by_cause
    chain = [_Variable(owner, (parent,), rows, False) for parent, rows in zip(parents, causes, strict=True)]
    chain.append(_Variable(owner, (), leak, False))
    step = noisy_max.chain_step(leak.shape[-1])
    for draw in range(first, first + len(parents)):
        chain.append(_Variable(owner, (first + len(chain) - 1, draw), step, True))
    return chain
