"""Rows of a hand-made table that are not cases: empty ones, repeated headers, and totals."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.arrays import Integers
from workbench.formats.tables.parsed import ImportOptions, Parsed, empty_rows, spellings
from workbench.models.tables import arrow
from workbench.models.tables.cells.kinds import interpret
from workbench.models.tables.cells.numbers import looks_like_number
from workbench.models.tables.cells.spelled import Conventions, flags
from workbench.wording import counted

_TOTAL = re.compile(r"(grand |sub)?(totals?|totale|sum|summe|gesamt|overall)\b.{0,12}", re.IGNORECASE)
_MOST_COLUMNS_COMPARED = 12


def drop_empty_rows(parsed: Parsed, options: ImportOptions) -> None:
    """Those at the end always go. Those between the others go unless they look like gaps in the data."""
    empty = empty_rows(parsed.columns) if parsed.rows else ()
    if not len(empty):
        return
    empty = np.asarray(empty)
    trailing = empty == np.arange(parsed.rows - len(empty), parsed.rows)
    inner = empty[~trailing]
    keep = options.empty_rows == "keep" if options.empty_rows else len(inner) > 0 and _are_gaps(parsed, empty)
    if len(inner):
        parsed.guessed["empty_rows"] = "keep" if keep else "skip"
        rows = f"{counted(len(inner), 'empty row')} ({'first ' * (len(inner) > 1)}at {parsed.place(inner[0])})"
        if not keep:
            parsed.notes.append(f"Passed over {rows}.")
        elif len(parsed.columns) > 1:
            parsed.notes.append(f"Kept {rows} as missing values.")
    if len(dropped := empty[trailing] if keep else empty):
        parsed.keep_rows(np.delete(np.arange(parsed.rows), dropped))


def _are_gaps(parsed: Parsed, empty: Integers) -> bool:
    """So they are if any cell may be missing, or among bare measurements, where a row's place is its time."""
    columns: list[pa.ChunkedArray] = parsed.columns
    if len(columns) == 1 or all(parsed.rows > cells.null_count > len(empty) for cells in columns):
        return True
    heads = [interpret("", cells[:1000].drop_null(), Conventions())[0] for cells in columns[:_MOST_COLUMNS_COMPARED]]
    if any(head.kind != "number" for head in heads):
        return False
    steps = np.diff(heads[0].stored)
    return not (len(steps) and (steps > 0).all() and (steps % 1 == 0).all())


def drop_repeated_headers(parsed: Parsed) -> None:
    """Files that were pasted end to end bring their headers along."""
    if len(parsed.columns) < 2 or parsed.guessed.get("header_row") == "0":
        return
    columns: list[pa.ChunkedArray] = parsed.columns
    # A column that is stored as a dictionary rules a repeat out at once.
    name, cells = max(zip(parsed.names, columns, strict=True), key=lambda pair: pa.types.is_dictionary(pair[1].type))
    if name and not pc.any(pc.equal(spellings(cells), arrow.string(name))).as_py():
        return
    rows = np.flatnonzero(flags(pc.is_in(columns[0], arrow.strings(parsed.names[:1]))))
    for name, cells in zip(parsed.names[1:], columns[1:], strict=True):
        if not len(rows):
            return
        found = cells.take(arrow.from_numpy(rows)).cast(pa.string()).fill_null(arrow.string(""))
        rows = rows[flags(pc.equal(found, arrow.string(name)))]
    if 0 < len(rows) < parsed.rows:
        parsed.notes.append(
            f"Left out {counted(len(rows), 'repeat')} of the header (first at {parsed.place(rows[0])})."
        )
        parsed.keep_rows(np.delete(np.arange(parsed.rows), rows))


def drop_totals_row(parsed: Parsed, given: Conventions) -> None:
    """The last row is one if its numbers are their columns' sums, and it says so or lacks its other cells."""
    if parsed.rows < 3:
        return
    columns: list[pa.ChunkedArray] = parsed.columns
    last = [(cells[-1].as_py() or "").strip() for cells in columns[:200]]
    label = next((cell for cell in last if _TOTAL.fullmatch(cell)), None)
    numbered = [index for index, cell in enumerate(last) if looks_like_number(cell)][:_MOST_COLUMNS_COMPARED]
    if not numbered or (label is None and (last[0] or columns[0].null_count > 1)):
        return
    summed = [_ends_in_sum(columns[index], given) for index in numbered]
    place = parsed.place(parsed.rows - 1).capitalize()
    if any(summed) if label else all(summed):
        parsed.questions.append(
            f"{place} holds the totals of the rows above, and was left out. If it is data, tick “Keep all rows”."
        )
        parsed.keep_rows(np.arange(parsed.rows - 1))
    elif label and columns[last.index(label)][-1000:].to_pylist().count(label) == 1:
        parsed.questions.append(f"{place} says “{label}” but is not the sum of the rows above, so it was kept.")


def _ends_in_sum(cells: pa.ChunkedArray, given: Conventions) -> bool:
    numbers = np.nan_to_num(interpret("", cells, given, "number")[0].stored, posinf=0, neginf=0)
    return bool(np.count_nonzero(numbers[:-1]) > 1 and np.isclose(numbers[:-1].sum(), numbers[-1], rtol=1e-3))
