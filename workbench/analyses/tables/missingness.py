"""Where a table's gaps are, what they depend on, and which columns tend to be missing together."""

import numpy as np

from workbench.analyses.analysis import Analysis
from workbench.analyses.settings import Settings
from workbench.analyses.tables.gap_causes import gap_causes
from workbench.analyses.tables.inputs import TableInputs
from workbench.analyses.tables.profile import short
from workbench.engine.progress import Progress
from workbench.models.figures.figure import Axis, Figure, Heatmap
from workbench.models.result import Cell, Result, Table
from workbench.models.tables.column import Column
from workbench.wording import counted, listed, percent

_BANDS = 600
_MOST_NAMED_COLUMNS = 18
_MOST_PATTERNS = 12


def missingness(inputs: TableInputs, settings: Settings, progress: Progress) -> Result:
    table = inputs.table
    gappy = [column for column in table.columns if column.missing]
    if not gappy:
        return Result(
            "No cell is missing.", "If a value such as -999 stands for a gap, choose Data > Mark a value as missing."
        )
    starts = np.unique(np.linspace(0, table.rows, _BANDS, endpoint=False).astype(np.int64))
    shares = np.empty((len(gappy), len(starts)))
    # Rows with the same gaps get the same sum of random keys; two patterns collide once in 2^64.
    keys = np.random.default_rng(0).integers(1, 2**64, len(gappy), dtype=np.uint64)
    patterns = np.zeros(table.rows, dtype=np.uint64)
    for index, column in enumerate(gappy):
        progress.report(index / len(gappy))
        gaps = column.is_missing()
        shares[index] = np.add.reduceat(gaps, starts, dtype=np.int64) / np.diff(starts, append=table.rows)
        patterns[gaps] += keys[index]
    cells, incomplete = sum(column.missing for column in gappy), int(np.count_nonzero(patterns))
    _, examples, counts = np.unique(patterns, return_index=True, return_counts=True)
    commonest = np.argsort(-counts, kind="stable")[:_MOST_PATTERNS]
    names = tuple(short(column.name, 24) for column in gappy) if len(gappy) <= _MOST_NAMED_COLUMNS else ()
    causes = gap_causes(table, progress)
    return Result(
        f"{counted(cells, 'cell is', 'cells are')} missing, in {percent(incomplete / table.rows)} of the rows.",
        f"The gaps lie in {len(gappy):,} of {counted(len(table.columns), 'column')}, "
        f"and the rows show {counted(len(counts), 'pattern')}. {causes.sentence}",
        (
            Figure(
                "Missing cells: the stronger the colour, the more",
                Axis("Row", style="whole", limits=(0.5, table.rows + 0.5)),
                Axis("" if names else "Columns with gaps, in order", style="whole", categories=names, inverted=True),
                (Heatmap(shares, (0.5, -0.5, table.rows, len(gappy)), colour="evidence"),),
            ),
        ),
        (
            *([causes.table] if causes.causes else []),
            Table(
                "Commonest patterns",
                ("Missing together", "Rows", "Share"),
                tuple(_pattern(gappy, int(examples[at]), int(counts[at]), table.rows) for at in commonest),
                {"Share": "percent"},
            ),
            Table(
                "Gaps in each column",
                ("Column", "Missing", "Share"),
                tuple((c.name, c.missing, c.missing / table.rows) for c in sorted(gappy, key=lambda c: -c.missing)),
                {"Share": "percent"},
            ),
        ),
        causes.notes,
        {"missing_cells": cells, "incomplete_rows": incomplete, "patterns": len(counts), "depends_on": causes.causes},
    )


def _pattern(gappy: list[Column], row: int, count: int, rows: int) -> tuple[Cell, ...]:
    return listed(column.name for column in gappy if column.cell(row) is None) or "Nothing", count, count / rows


MISSINGNESS = Analysis("missing cells", "Missing cells", missingness)
