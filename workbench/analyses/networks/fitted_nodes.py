"""The nodes that a learned model's flat tables make, and the rows that shaped them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from workbench.arrays import Flags, Floats, Integers
from workbench.engine.networks.structure import Structure
from workbench.models.networks.definitions.table import Table
from workbench.models.networks.discrete_form import discrete_form
from workbench.models.networks.domains import States
from workbench.models.networks.fit_record import FitRecord, FittedCases
from workbench.models.networks.network import Network
from workbench.models.networks.node import Node, same_step
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset
from workbench.models.tables.row_set import RowSet


def rows_behind(row_ids: Integers, columns: Iterable[Column]) -> RowSet:
    """These rows, and any that shaped the columns themselves."""
    rows = RowSet.of(row_ids)
    for column in columns:
        rows = rows.union(column.trained_on)
    return rows


def fitted_nodes(
    variables: Sequence[Column | Node], structure: Structure, tables: Floats, counts: Floats | None = None,
    seen: Floats | None = None,
) -> tuple[Node, ...]:  # fmt: skip
    """`seen` is the part of the `counts` in which each family was observed whole."""

    def by_row(flat: Floats | None, index: int) -> Floats | None:
        return None if flat is None else np.asarray(structure.table(flat, index).sum(axis=-1))

    def fitted(index: int, variable: Column | Node) -> Node:
        probabilities = structure.table(tables, index).copy()
        table = Table(probabilities, by_row(counts, index), by_row(seen, index), zeros_fixed=False)
        parents = same_step(variables[parent].name for parent in structure.parents[index])
        return Node(variable.name, States(variable.states, variable.intervals), parents, table)

    return tuple(fitted(index, variable) for index, variable in enumerate(variables))


def with_record(
    network: Network,
    cases: FittedCases,
    counts: Floats | None,
    free: Flags | None = None,
    known_counts: Floats | None = None,
) -> Network:
    """The network with what its intervals need. `counts` are given if the tables were counted, with no need for EM."""
    if free is None:
        free = np.ones(len(discrete_form(network).tables), dtype=np.bool_)
    if counts is not None and cases.subjects is None:
        return replace(network, fit_record=FitRecord(network.nodes, free, known_counts, counts=counts))
    return replace(network, fit_record=FitRecord(network.nodes, free, known_counts, cases=cases))


def recorded_from(network: Network, table: Dataset) -> Network:
    """For a fit to a working copy of the table. A project saves the cases only while it holds this one."""
    record = network.fit_record
    if record is None or record.cases is None:
        return network
    return replace(network, fit_record=replace(record, cases=replace(record.cases, table_revision=table.revision)))
