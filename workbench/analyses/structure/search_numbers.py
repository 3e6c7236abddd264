"""The number columns' side of a search for arcs: which stay numbers, and the network that holds them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from workbench.analyses.networks.binding import bind
from workbench.analyses.networks.fit_learning import Learned, learn
from workbench.analyses.networks.fit_settings import FitSettings
from workbench.analyses.networks.fitted_nodes import recorded_from
from workbench.analyses.structure.arc_rules import ArcRules, constraints_from
from workbench.analyses.tables.roles import Counts
from workbench.analyses.tables.variables import Variables
from workbench.engine.progress import Progress
from workbench.engine.structure.constraints import Constraints, Graph, arcs_of
from workbench.engine.structure.problem import Problem
from workbench.errors import InputError
from workbench.models.networks.definitions.linear_gaussian import LinearGaussian
from workbench.models.networks.definitions.table import Table
from workbench.models.networks.domains import States
from workbench.models.networks.network import Network
from workbench.models.networks.node import Node, same_step
from workbench.models.tables.dataset import Dataset
from workbench.wording import quoted

FORCED = "An arc between a category and a number always points to the number, which is no sign of cause."


def within_rules(
    variables: Variables, rules: ArcRules, may_cut: bool, counts: Counts | None
) -> tuple[Variables, Constraints]:
    """A number that could join a category only as its parent is cut into ranges, if it may be."""
    cut: list[str] = []
    while True:
        names = [column.name for column in variables.every_column]
        first = len(variables.columns)
        constraints = constraints_from(rules, names, (*variables.sizes, *[1] * len(variables.numbers)))
        above = {parent for parent, _ in arcs_of(constraints.required[:first]) if parent >= first}
        if above and not may_cut:
            numbers = quoted(names[node] for node in sorted(above))
            raise InputError(
                f"A number cannot be the parent of a category, as is required of {numbers}. "
                "Turn the arc round, or set Number columns to Automatic.",
                "require",
            )
        one_way = constraints.allowed[first:, :first] & ~constraints.allowed[:first, first:].T
        above.update((first + np.flatnonzero(one_way.any(axis=1) & may_cut)).tolist())
        if not above:
            note = f"Cut into ranges, since the constraints put them before a category: {quoted(cut)}."
            return replace(variables, notes=(*variables.notes, *[note] * bool(cut))), constraints
        cut += (names[node] for node in sorted(above))
        variables = variables.with_ranges(cut, counts)


def mixed_network(
    table: Dataset, variables: Variables, problem: Problem, graph: Graph, settings: FitSettings, progress: Progress
) -> Learned:
    """Fitted as Fit would, with its nodes in the table's order."""
    nodes = {
        name: _unfitted(variables, child, [problem.names[parent] for parent in graph[child]], graph[child])
        for child, name in enumerate(problem.names)
    }
    network = Network(f"{table.name} network", tuple(nodes[name] for name in variables.order))
    used = Dataset(table.name, variables.every_column)
    bindings = bind(network, used, {}, {}, progress)
    learned = learn(network, bindings, used, problem.row_weights, problem.subjects, settings, progress.inner())
    return replace(learned, network=recorded_from(learned.network, table))


def _unfitted(variables: Variables, child: int, parent_names: Sequence[str], parents: Sequence[int]) -> Node:
    first = len(variables.columns)
    shape = [len(variables.columns[parent].states) for parent in parents if parent < first]
    if child < first:
        column = variables.columns[child]
        table = Table(np.full((*shape, len(column.states)), 1 / len(column.states)))
        return Node(column.name, States(column.states, column.intervals), same_step(parent_names), table)
    column, scale = variables.numbers[child - first]
    equations = np.zeros((*shape, len(parents) - len(shape) + 2))
    equations[..., -1] = 1
    return Node(column.name, scale, same_step(parent_names), LinearGaussian(equations))
