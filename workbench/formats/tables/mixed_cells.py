"""Columns in which true numbers stand among text, as in a workbook. Only the text is open to a guess."""

from dataclasses import dataclass, replace

import pyarrow as pa
import pyarrow.compute as pc

from workbench.arrays import Flags, Integers
from workbench.models.tables import arrow
from workbench.models.tables.cells.kinds import interpret
from workbench.models.tables.cells.marks import without_marked_values
from workbench.models.tables.cells.spelled import Conventions, Remarks, blanked, flags
from workbench.models.tables.column import Column, Kind


@dataclass(frozen=True)
class TrueNumbers:
    """The cells in `rows` are numbers in the file itself, and are spelled in full with a decimal point."""

    rows: Flags
    unit: str = ""

    def take(self, rows: Integers) -> "TrueNumbers":
        return replace(self, rows=self.rows[rows])


def interpret_mixed(
    name: str, cells: pa.ChunkedArray, numbers: TrueNumbers | None, given: Conventions, kind: Kind | None
) -> tuple[Column, Remarks]:
    if numbers is None or not numbers.rows.any():
        column, remarks = interpret(name, cells, given, kind)
    else:
        column, remarks = _with_true_numbers(name, cells, numbers, given, kind)
    column, found = without_marked_values(column, given.missing or (), remarks.decimal)
    remarks.marks += found
    return column, remarks


def _with_true_numbers(
    name: str, cells: pa.ChunkedArray, numbers: TrueNumbers, given: Conventions, kind: Kind | None
) -> tuple[Column, Remarks]:
    """The numbers are respelled with the decimal mark that the text uses, so that one reading suits both."""
    of_text = Remarks()
    questions = []
    if numbers.rows.sum() + cells.null_count < len(cells):
        plain = cells.cast(pa.string())
        text = blanked(plain, numbers.rows)
        of_text = interpret(name, text.dictionary_encode(), given, "number")[1]
        questions = [question for question in of_text.questions if "decimal mark" in question]
        questions += _mixed_percentages(name, text, given)
        if of_text.decimal == "comma":
            respelled = pc.replace_substring(plain, ".", ",")
            cells = pc.if_else(arrow.from_numpy(numbers.rows), respelled, plain).dictionary_encode()
    column, remarks = interpret(name, cells, replace(given, decimal=of_text.decimal or "point"), kind)
    remarks.decimal = of_text.decimal
    if column.kind != "number":
        return column, remarks
    remarks.questions += questions
    return replace(column, unit=numbers.unit or column.unit), remarks


def _mixed_percentages(name: str, text: pa.ChunkedArray, given: Conventions) -> list[str]:
    if not (percentages := flags(pc.match_substring_regex(text, r"\d\s?%"))).any():
        return []
    row = int(percentages.argmax())
    return [
        f"In “{name}”, “{text[row].as_py()[:60]}” ({given.place(row)}) is text among true numbers. The text 5% is read "
        "as 5, but a spreadsheet's number shown as 5% is 0.05. Make them all numbers if they differ."
    ]
