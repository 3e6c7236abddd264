"""What is said and shown of a network applied to a table."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from workbench.analyses.impute.applied import Applied
from workbench.analyses.impute.imputed_columns import Filling
from workbench.analyses.networks.fit_states import MISSING
from workbench.arrays import Floats, Integers
from workbench.models.figures.figure import Axis, Bars, Figure
from workbench.models.result import Cell, Table
from workbench.models.tables.dataset import Dataset
from workbench.wording import counted, listed, percent, quoted

_RIGHT = "Expected to be right"


def filled_headline(table: Dataset, fillings: Sequence[Filling], fill: bool, oddest: int | None) -> str:
    if cells := sum(filling.cells for filling in fillings):
        start = f"Filled {counted(cells, 'cell')} of “{table.name}”"
        if not (labels := sum(len(filling.chances) for filling in fillings)):
            return f"{start} with numbers."
        right = percent(sum(filling.chances.sum() for filling in fillings) / labels)
        return f"{start}; expect {right}{'' if labels == cells else f' of the {labels:,} labels'} to be right."
    start = "No cell could be filled" if fillings else "There is nothing to fill" if fill else "Applied the network"
    return (
        f"{start}." if oddest is None else f"{start}; the most surprising row of “{table.name}” is data row {oddest:,}."
    )


def chance_histogram(chances: Floats) -> Figure:
    counts, edges = np.histogram(np.minimum(chances, 1), 20, (0, 1))
    axis = Axis("Probability of the filled value", style="percent", limits=(0, 1))
    bars = Bars(edges[1:] - 0.025, counts, thickness=0.045)
    return Figure("How sure the filled labels are", axis, Axis("Cells", style="whole"), (bars,))


def surprise_histogram(surprise: Floats) -> Figure:
    counts, edges = np.histogram(surprise[np.isfinite(surprise)], 30)
    bars = Bars((edges[1:] + edges[:-1]) / 2, counts, thickness=0.9 * float(edges[1] - edges[0]))
    return Figure(
        "How surprising the rows are", Axis("Surprise (higher is odder)"), Axis("Rows", style="whole"), (bars,)
    )


def filled_table(fillings: Sequence[Filling]) -> Table:
    filled = [filling for filling in fillings if filling.cells]
    columns: dict[str, list[Cell]] = {
        "Column": [each.column.name for each in filled],
        "Cells": [each.cells for each in filled],
        _RIGHT: [float(each.chances.mean()) if len(each.chances) else None for each in filled],
        "Expected error (sd)": [float(np.sqrt(np.mean(each.sds**2))) if len(each.sds) else None for each in filled],
    }
    columns = {heading: cells for heading, cells in columns.items() if any(cell is not None for cell in cells)}
    styles: dict[str, Any] = {_RIGHT: "percent"} if _RIGHT in columns else {}
    return Table("Filled cells", tuple(columns), tuple(zip(*columns.values(), strict=True)), styles)


def surprise_table(applied: Applied, surprise: Floats, oddest: list[int]) -> Table:
    """A label is as rare as its share of its column, and a number as the share that lies beyond it."""
    shares = np.full((len(applied.bindings), len(oddest)), np.nan)
    for node, states in enumerate(applied.codes):
        if (place := applied.place_of(node)) is None:
            counts = np.bincount(states + 1)
            own = states[oddest] + 1
            shares[node] = np.where(own > 0, counts[own] / max(1, counts[1:].sum()), np.nan)
        elif len(known := np.sort((values := applied.number_columns[place].stored)[~np.isnan(values)])):
            below = np.searchsorted(known, values[oddest], side="right")
            above = len(known) - np.searchsorted(known, values[oddest])
            shares[node] = np.where(np.isnan(values[oddest]), np.nan, 2 * np.minimum(below, above) / len(known))

    def cell(node: int, row: int) -> str:
        binding = applied.bindings[node]
        states = binding.node.states_if_any
        return f"{binding.column} = {states[applied.codes[node, row]] if states else applied.column_of(node).cell(row)}"

    def cells(row: int, of_row: Floats) -> str:
        rarest = np.argsort(of_row, kind="stable")[: np.count_nonzero(~np.isnan(of_row))]
        return listed((cell(node, row) for node in rarest.tolist()), 4)

    rows = tuple(
        (row + 1, "impossible" if np.isinf(surprise[row]) else float(surprise[row]), cells(row, of_row))
        for row, of_row in zip(oddest, shares.T, strict=True)
    )
    return Table("Most surprising rows", ("Data row", "Surprise", "Its cells, rarest first"), rows)


def applied_warnings(applied: Applied, impossible: Integers, unsolved: Integers) -> list[str]:
    bindings = applied.bindings
    gaps_count = applied.gaps_count
    warnings = []
    if len(unsolved):
        warnings.append(
            f"The gaps in {counted(len(unsolved), 'row')} (data {'row' if len(unsolved) == 1 else 'rows'} "
            f"{listed(unsolved)}) leave too many combinations of states open to be filled, and stay empty. Give the "
            "number nodes fewer discrete parents."
        )
    if hidden := quoted(binding.node.name for binding in bindings if not binding.column):
        warnings.append(f"Treated as unobserved, having no column: {hidden}.")
    if gaps_count:
        warnings.append(f"Gaps in {quoted(gaps_count)} count as the state “{MISSING}”, so they are not filled.")
    if len(impossible):
        warnings.append(
            f"Zeros in the tables make {counted(len(impossible), 'row')} impossible (data "
            f"{'row' if len(impossible) == 1 else 'rows'} {listed(impossible)}). Their gaps are left empty."
        )
    return warnings
