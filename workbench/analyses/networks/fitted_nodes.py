"""The nodes that a learned model's flat tables make, and the rows that shaped them."""

from collections.abc import Iterable, Sequence

import numpy as np

from workbench.arrays import Floats, Integers
from workbench.engine.networks.structure import Structure
from workbench.models.networks.network import Node
from workbench.models.tables.column import Column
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

    return tuple(
        Node(
            variable.name,
            variable.states,
            tuple(variables[parent].name for parent in structure.parents[index]),
            structure.table(tables, index).copy(),
            by_row(counts, index),
            seen=by_row(seen, index),
            zeros_fixed=False,
            intervals=variable.intervals,
        )
        for index, variable in enumerate(variables)
    )
