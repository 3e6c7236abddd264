"""Number columns that a model takes as numbers, where it might have cut them into ranges."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from workbench.analyses.settings import option
from workbench.arrays import Floats
from workbench.engine.gaussian.cells import Cells
from workbench.models.networks.domains import Real
from workbench.models.tables.column import Column
from workbench.models.tables.number_columns import scale_for
from workbench.wording import quoted

NumbersAs: TypeAlias = Literal["auto", "gaussian", "ranges"]
ScaleOf: TypeAlias = Callable[[Column], Real | None]
"""Gives None for a column that is to be taken as states."""


class Number(NamedTuple):
    column: Column
    scale: Real


def numbers_option(help: str, **details: Any) -> Any:
    choices = {"auto": "Automatic", "gaussian": "All as numbers", "ranges": "Cut into ranges"}
    return option("auto", "Number columns", help, choices=choices, **details)


def in_ranges(column: Column) -> None:
    return None


def as_numbers(column: Column) -> Real | None:
    return Real() if column.kind == "number" else None


SCALE_OF: Mapping[NumbersAs, ScaleOf] = {"auto": scale_for, "gaussian": as_numbers, "ranges": in_ranges}


def log_jacobians(scales: Sequence[Real], cells: Cells, rows: int) -> Floats:
    """For each row, what a log density loses in going from the scales to the columns' own units."""
    logged = (values for scale, values in zip(scales, cells.columns, strict=True) if scale.logarithmic)
    return sum(map(np.nan_to_num, logged), np.zeros(rows))


def log_scale_names(numbers: Sequence[Number]) -> list[str]:
    return [number.column.name for number in numbers if number.scale.logarithmic]


def log_scale_sentence(numbers: Sequence[Number]) -> str:
    names = log_scale_names(numbers)
    return f"Taken on a log scale, being skewed: {quoted(names)}." if names else ""
