"""What any analysis returns. Panels, commands and saved projects all use this one shape."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from workbench.checks import Checked, require
from workbench.engine.em_history import EmHistory
from workbench.models.figures.figure import Figure
from workbench.wording import number, percent

if TYPE_CHECKING:
    from workbench.models.tables.dataset import Dataset

Cell: TypeAlias = str | int | float | None
Style: TypeAlias = Literal["plain", "percent", "upper bound", "lower bound"]


@dataclass(frozen=True, eq=False)
class Table(Checked):
    """`styles` maps a heading to how its numbers are shown; `emphasised` is the row that the headline is about."""

    title: str
    headings: tuple[str, ...]
    rows: tuple[tuple[Cell, ...], ...]
    styles: Mapping[str, Style] = field(default_factory=dict)
    emphasised: int | None = None

    def check(self) -> None:
        require(set(map(len, self.rows)) <= {len(self.headings)}, "a row does not have a cell for each heading")

    def shown(self, row: int, column: int) -> str:
        """A cell with sensible digits. Bounds round outwards."""
        cell, style = self.rows[row][column], self.styles.get(self.headings[column], "plain")
        if cell is None or isinstance(cell, str):
            return cell or ""
        if style == "percent":
            return "" if math.isnan(cell) else percent(cell)
        if style != "plain" and cell and math.isfinite(cell):
            unit = 10.0 ** (math.floor(math.log10(abs(cell))) - 3)
            cell = (math.ceil if style == "upper bound" else math.floor)(round(cell / unit, 9)) * unit
        if isinstance(cell, int):
            return f"{cell:,}"
        return f"{cell:#.4g}" if 1e-4 <= abs(cell) < 999.9 and cell != round(cell) else number(cell)

    def is_numeric(self, column: int) -> bool:
        return any(isinstance(row[column], int | float) for row in self.rows[:100])

    def as_dataset(self) -> "Dataset":
        # Imported late, so that the window can start without the table library.
        from workbench.models.tables.column import Column
        from workbench.models.tables.dataset import Dataset

        def column(index: int) -> Column:
            cells: list[Any] = [row[index] for row in self.rows]
            if any(isinstance(cell, str) for cell in cells):
                return Column.of_text(self.headings[index], [None if cell is None else str(cell) for cell in cells])
            return Column.of_numbers(self.headings[index], cells)

        return Dataset(self.title, tuple(map(column, range(len(self.headings)))))


@dataclass(frozen=True, eq=False)
class Result:
    """`headline` is one plain sentence and `detail` the assumption that it rests on.

    `values` are the command's JSON keys. `outputs` are the models and arrays that the analysis made. The last four
    fields are filled in by `Analysis`: `inputs` maps each input to the revision that it had.
    """

    headline: str
    detail: str = ""
    figures: tuple[Figure, ...] = ()
    tables: tuple[Table, ...] = ()
    warnings: tuple[str, ...] = ()
    values: Mapping[str, Any] = field(default_factory=dict)
    outputs: Mapping[str, Any] = field(default_factory=dict)
    history: EmHistory | None = None
    analysis: str = ""
    settings: Mapping[str, Any] = field(default_factory=dict)
    inputs: Mapping[str, str] = field(default_factory=dict)
    seconds: float = 0.0
