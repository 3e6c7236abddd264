"""What any analysis returns. Panels, commands and saved projects all use this one shape."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, is_dataclass, replace
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeAlias, cast

from typing_extensions import TypeVar

from workbench.checks import Checked, require
from workbench.engine.em_history import EmHistory
from workbench.models.figures.figure import Figure
from workbench.wording import LEAST_P_SHOWN, number, percent

if TYPE_CHECKING:
    from workbench.models.tables.dataset import Dataset

Made = TypeVar("Made", covariant=True, default=object)
Kind = TypeVar("Kind")
_NO_OUTPUTS: Any = None
Cell: TypeAlias = str | int | float | None
Style: TypeAlias = Literal["plain", "percent", "p-value", "upper bound", "lower bound"]
_HEADINGS_OF_ROWS = ("Row", "Data row", "Commonest")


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

    @property
    def lists_rows(self) -> bool:
        """Whether it gives individual rows or their free text, as its first heading tells. Reports leave those out."""
        return bool(self.headings) and self.headings[0] in _HEADINGS_OF_ROWS

    def shown(self, row: int, column: int) -> str:
        """A cell with sensible digits. Bounds round outwards."""
        cell, style = self.rows[row][column], self.styles.get(self.headings[column], "plain")
        if cell is None or isinstance(cell, str):
            return cell or ""
        if style == "p-value" and cell < LEAST_P_SHOWN:
            return f"<{LEAST_P_SHOWN}"
        if style == "percent":
            return "" if math.isnan(cell) else percent(cell)
        if style in ("upper bound", "lower bound") and cell and math.isfinite(cell):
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
class Result(Generic[Made]):
    """`headline` is one plain sentence and `detail` the assumption that it rests on.

    `values` are the command's JSON keys. `outputs` is the analysis's own dataclass of the models and arrays that it
    made, or None. `full_figures` has every step of series so long that `figures` are thinned. `Analysis` fills in
    `analysis`, `settings`, `seconds` and `inputs`, which maps each input to the revision that it had.
    """

    headline: str
    detail: str = ""
    figures: tuple[Figure, ...] = ()
    tables: tuple[Table, ...] = ()
    warnings: tuple[str, ...] = ()
    values: Mapping[str, Any] = field(default_factory=dict)
    outputs: Made = _NO_OUTPUTS
    history: EmHistory | None = None
    analysis: str = ""
    settings: Mapping[str, Any] = field(default_factory=dict)
    inputs: Mapping[str, str] = field(default_factory=dict)
    seconds: float = 0.0
    full_figures: tuple[Figure, ...] = ()

    def named_outputs(self) -> dict[str, object]:
        """Those that were made, for code that serves any analysis."""
        if not is_dataclass(self.outputs):
            return {}
        outputs = {part.name: getattr(self.outputs, part.name) for part in fields(self.outputs)}
        return {name: output for name, output in outputs.items() if output is not None}

    def outputs_as(self, kind: type[Kind]) -> Kind | None:
        """None for a result of another sort, such as a preview."""
        return self.outputs if isinstance(self.outputs, kind) else None

    def with_outputs(self, outputs: Kind) -> "Result[Kind]":
        return replace(cast(Result[Kind], self), outputs=outputs)
