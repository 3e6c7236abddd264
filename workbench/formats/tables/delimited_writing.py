"""Writes CSV and TSV: UTF-8, decimal points and ISO dates."""

from pathlib import Path
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.engine.parallel import parallel_map, spans
from workbench.engine.progress import Progress
from workbench.formats.files import extension
from workbench.formats.tables.passing_through import for_text
from workbench.models.tables import arrow
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset

FORMULA = r"\s*(?:[=@].|[+-].*[(|!]|[+-][A-Za-z]+\d|[+-]\d+[+*/])"
"""The start of text that a spreadsheet would run."""
_CELLS_WRITTEN_AT_ONCE = 1_000_000
_BLOCKS_AT_ONCE = 8
_EMPTY = arrow.string("")
_QUOTE = arrow.string('"')


def write(dataset: Dataset, file: BinaryIO, path: Path, progress: Progress) -> tuple[str, ...]:
    dataset = for_text(dataset)
    separator = "\t" if extension(path) == ".tsv" else ","
    guarded = []

    def escaped(cells: pa.ChunkedArray) -> pa.ChunkedArray:
        if pc.any(pc.match_substring_regex(cells, f"^{FORMULA}")).as_py():
            guarded.append(True)
            cells = pc.replace_substring_regex(cells, f"^({FORMULA})", r"'\1")
        wrapped = pc.binary_join_element_wise(_QUOTE, pc.replace_substring(cells, '"', '""'), _QUOTE, _EMPTY)
        return pc.if_else(pc.match_substring_regex(cells, '["\r\n\t,;|]'), wrapped, cells).fill_null(_EMPTY)

    def written(column: Column, rows: slice) -> pa.ChunkedArray:
        if column.kind == "category":
            labels = escaped(arrow.strings([*column.states, None]))
            return labels.take(arrow.from_numpy(column.values[rows] % np.int64(len(labels))))
        cells = column.take(np.arange(rows.start, rows.stop)).as_text()
        return escaped(cells) if column.kind == "text" or column.banded else cells.fill_null(_EMPTY)

    file.write((separator.join(escaped(arrow.strings(dataset.names)).to_pylist()) + "\n").encode())
    no_cells = separator * (len(dataset.columns) - 1)

    def block(span: tuple[int, int]) -> pa.Buffer:
        cells = [written(column, slice(*span)) for column in dataset.columns]
        lines = pc.binary_join_element_wise(*cells, arrow.string(separator))
        # The quotes tell a case with every value missing from an empty row.
        lines = pc.if_else(pc.equal(lines, arrow.string(no_cells)), arrow.string(f'""{no_cells}'), lines)
        lines = lines.combine_chunks() if isinstance(lines, pa.ChunkedArray) else lines
        as_one_list = pa.ListArray.from_arrays(arrow.from_numpy(np.array([0, len(lines)], np.int32)), lines)
        return pc.binary_join(as_one_list, arrow.string("\n"))[0].as_buffer()

    blocks = spans(dataset.rows, _CELLS_WRITTEN_AT_ONCE // len(dataset.columns))
    for first, last in spans(len(blocks), _BLOCKS_AT_ONCE):
        progress.report(first / len(blocks), "Writing")
        for text in parallel_map(block, blocks[first:last], progress):
            file.write(text)
            file.write(b"\n")
    remark = "Text that a spreadsheet would run as a formula got an apostrophe in front. Opening it here removes that."
    return (remark,) if guarded else ()
