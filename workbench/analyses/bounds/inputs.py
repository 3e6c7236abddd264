"""Which columns of a dataset describe a case."""

import re
from collections.abc import Collection, Sequence

import numpy as np

from workbench.analyses.tables.roles import bookkeeping_columns
from workbench.errors import InputError
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset
from workbench.models.tables.roles.clues import cell_codes
from workbench.wording import quoted

_IDENTIFIER_NAME = re.compile(r"(?i:(^|[\W_])(id|uuid|guid|identifier|serial)($|[\W_]))|[a-z](Id|ID)$")
_FEWEST_TO_TELL = 10


def input_columns(table: Dataset, chosen: Sequence[str], answers: Collection[Column]) -> tuple[list[Column], list[str]]:
    """The `chosen` columns or, if none are, all but identifiers and predictions; never the `answers`. Also notes."""
    named = dict.fromkeys(table.column(name, "columns") for name in chosen or table.names)
    bookkeeping = () if chosen else bookkeeping_columns(table)
    columns = [column for column in named if column not in answers and column.name not in bookkeeping]
    if not columns:
        raise InputError("No input column is left once the answers are set aside. Choose other columns.", "columns")
    notes = []
    for what, test in () if chosen else (("predictions", _is_prediction), ("identifiers", _is_identifier)):
        if 0 < len(unwanted := list(filter(test, columns))) < len(columns):
            columns = [column for column in columns if column not in unwanted]
            names = quoted(column.name for column in unwanted)
            notes.append(f"Left out as {what}: {names}. To count them, choose the input columns yourself.")
    return columns, notes


def _is_prediction(column: Column) -> bool:
    return column.trained_on is not None


def _is_identifier(column: Column) -> bool:
    """Named as one and mostly distinct; or wholly distinct, being one-word labels or a run of whole numbers."""
    if column.limits is not None:
        return False
    present, named = column.values[~column.is_missing()], bool(_IDENTIFIER_NAME.search(column.name))
    if column.kind == "date" or len(present) < (1 if named else _FEWEST_TO_TELL):
        return False
    if column.kind == "number":
        if (present != present.round()).any():
            return False
        looks_like_one = np.ptp(present) < 2 * len(present) or (np.diff(present) > 0).all()
    else:
        looks_like_one = not any(" " in (column.cell(row) or "") for row in range(min(200, len(column))))
    distinct = np.count_nonzero(np.bincount(cell_codes(column)[0].astype(np.int64) + 1)[1:])
    return bool(distinct > len(present) / 2 if named else distinct == len(present) and looks_like_one)
