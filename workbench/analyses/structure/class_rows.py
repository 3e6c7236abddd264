"""A table as a mixture takes it, and a mixture as a network."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from workbench.analyses.networks.fit_numbers import rounding_variance
from workbench.analyses.networks.fitted_nodes import fitted_nodes, rows_behind
from workbench.analyses.tables.number_variables import Number, log_jacobians
from workbench.analyses.tables.variables import Variables
from workbench.arrays import Floats, Integers
from workbench.engine.structure.mixtures.model import Mixture
from workbench.engine.structure.mixtures.rows import MixedRows
from workbench.models.networks.definitions.linear_gaussian import LinearGaussian
from workbench.models.networks.domains import Real
from workbench.models.networks.fit_record import FitRecord, FittedCases
from workbench.models.networks.network import Network
from workbench.models.networks.node import Node, same_step
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset
from workbench.models.tables.number_columns import cells_of, is_measured, scale_for


def mixture_scale(column: Column) -> Real | None:
    """A column too skewed for one bell curve stays a number, since it may be far-off classes that skew it."""
    return scale_for(column) or (Real() if is_measured(column) else None)


def mixed_rows(variables: Variables, weights: Floats, worth: float = 1.0) -> MixedRows:
    return rows_of(variables.codes, variables.sizes, variables.numbers, weights, worth)


def rows_of(
    codes: Integers, sizes: tuple[int, ...], numbers: Sequence[Number], weights: Floats, worth: float = 1.0
) -> MixedRows:
    cells = cells_of(numbers)
    floors = np.array([rounding_variance(column, scale.logarithmic) for column, scale in numbers])
    jacobians = log_jacobians([number.scale for number in numbers], cells, len(weights))
    return MixedRows(codes, sizes, cells, weights, floors, jacobians, worth)


def class_network(
    table: Dataset,
    variables: Variables,
    hidden: Node,
    mixture: Mixture,
    counts: Floats,
    weights: Floats,
    subjects: Integers | None,
) -> Network:
    """The class, the categories and then the numbers, with what intervals need. `counts` are laid out as the tables."""
    form = mixture.form
    nodes = fitted_nodes((hidden, *variables.columns), form.structure, mixture.tables, counts, np.zeros_like(counts))
    nodes += _number_nodes(variables, hidden.name, mixture, counts[: form.classes])
    network = Network(f"{table.name} classes", nodes, rows_behind(table.row_ids(), variables.every_column))
    codes = np.pad(variables.codes, ((1, form.numbers), (0, 0)), constant_values=-1)
    columns = tuple(replace(number.column, typed=None) for number in variables.numbers)
    cases = FittedCases(table.revision, codes, weights, subjects, columns)
    # A variable of one state stands in for each number.
    free = np.arange(len(counts) + form.numbers) < len(counts)
    fixed = np.zeros(form.numbers, dtype=np.bool_) if form.numbers else None
    return replace(network, fit_record=FitRecord(nodes, free, cases=cases, fixed=fixed))


def _number_nodes(variables: Variables, hidden: str, mixture: Mixture, cases: Floats) -> tuple[Node, ...]:
    equations = mixture.form.equations
    names = [number.column.name for number in variables.numbers]
    nodes = []
    for place, number in enumerate(variables.numbers):
        parents = same_step([hidden, *(names[parent] for parent in equations.numeric_parents[place])])
        definition = LinearGaussian(equations.rows(mixture.equations, place).copy(), cases, np.zeros(len(cases)))
        nodes.append(Node(names[place], number.scale, parents, definition))
    return tuple(nodes)
