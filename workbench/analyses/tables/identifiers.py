"""Tells a column that only names its rows from one that describes them."""

import re

import numpy as np

from workbench.models.tables.column import Column
from workbench.models.tables.roles.clues import cell_codes, group_sizes, holds_whole_numbers, present_numbers
from workbench.models.tables.roles.keys import is_named_as_individual

_IDENTIFIER_NAME = re.compile(
    r"((^|[\W_])(id|no|nr|number|code|key|uuid|guid|identifier|serial|accession|barcode|ref)|(?-i:[a-z]I[dD]))\.?$",
    re.IGNORECASE,
)
_FEWEST_ROWS_TO_JUDGE = 12
_MOSTLY_DISTINCT = 0.8
_ROWS_LOOKED_AT = 20_000


def is_identifier(column: Column) -> bool:
    """Labels that hardly repeat; or whole numbers that are named as ids, number the rows, or only rise or fall."""
    count = len(column) - column.missing
    if count < _FEWEST_ROWS_TO_JUDGE or column.kind == "date":
        return False
    if column.kind == "category":
        return len(column.states) > _MOSTLY_DISTINCT * count < len(group_sizes(column.stored))
    if column.kind == "text":
        first = column.take(np.arange(min(len(column), _ROWS_LOOKED_AT)))
        is_one_word = not any(" " in (first.cell(row) or "").strip() for row in range(min(len(first), 200)))
        is_distinct = cell_codes(first)[1] == len(first) - first.missing
        return is_distinct and (is_one_word or is_named_as_individual(column.name))
    if not holds_whole_numbers(column):
        return False
    present = present_numbers(column)
    if _IDENTIFIER_NAME.search(column.name) or is_named_as_individual(column.name):
        return len(np.unique(present)) >= _MOSTLY_DISTINCT * count
    steps = np.diff(present)
    # Numbers given out in order tell which batch a row came in, and so often its class.
    if (steps > 0).all() or (steps < 0).all():
        return True
    return count <= float(np.ptp(present)) + 1 <= 1.5 * count and len(np.unique(present)) == count
