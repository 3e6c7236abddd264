"""Drawing cases from a network."""

from collections.abc import Iterator

import numpy as np

from workbench.arrays import Floats, Integers
from workbench.engine.networks.structure import Structure
from workbench.engine.progress import Progress


def sample_cases(
    structure: Structure, tables: Floats, rows: int, missing: float, seed: int | np.random.Generator, progress: Progress
) -> Integers:
    """State indices of shape (nodes, rows), each blanked to -1 independently with probability `missing`."""
    random = np.random.default_rng(seed)
    codes = np.empty((len(structure.sizes), rows), dtype=np.int16)
    for done, _ in enumerate(draw_into(codes, structure, tables, random)):
        progress.report(done / len(codes))
    if missing:
        for column in codes:
            progress.check()
            column[random.random(rows) < missing] = -1
    return codes


def draw_into(
    codes: Integers, structure: Structure, tables: Floats, random: np.random.Generator
) -> Iterator[tuple[int, Integers]]:
    """Fills `codes` one node at a time, giving after each the node and the table row that each case used."""
    for node in structure.topological_order:
        size = structure.sizes[node]
        cumulative = structure.table(tables, node).reshape(-1, size).cumsum(axis=1)
        cumulative /= cumulative[:, -1:]
        table_rows = np.zeros(codes.shape[1], dtype=np.intp)
        for parent in structure.parents[node]:
            table_rows = table_rows * structure.sizes[parent] + codes[parent]
        draws = random.random(codes.shape[1])
        codes[node] = 0
        for threshold in cumulative.T[:-1]:
            codes[node] += draws >= threshold[table_rows]
        yield node, table_rows
