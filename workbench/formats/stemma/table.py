"""Alignment tables, with a column or a row for each witness."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from workbench.arrays import Array
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.formats.files import extension, plain_name
from workbench.formats.tables import PARSERS
from workbench.formats.tables.parsed import ImportOptions, Parsed
from workbench.lazy import resolve
from workbench.models.stemma.collation import LACUNA, Collation, check_size
from workbench.models.tables.column import Column
from workbench.wording import quoted, unused_name

_SAMPLE = 2000
_FEWEST_LABELS = 8


def read(path: Path, progress: Progress) -> Collation:
    cells, notes = read_cells(path, progress)
    if _has_witnesses_in_rows(cells):
        cells = cells.T
        notes.append("Read one witness from each row.")
    sigla, rows = list(cells[0]), cells[1:]
    if _only_labels(rows):
        notes.append(f"Took “{rows[0, 0]}”, “{rows[1, 0]}”… as the labels of the places, not as a witness.")
        sigla, rows = sigla[1:], rows[:, 1:]
    unnamed = [index for index, siglum in enumerate(sigla) if not siglum]
    for index in unnamed:
        sigla[index] = unused_name(f"unnamed{index + 1}", sigla)
    if unnamed:
        notes.append(f"Witnesses without a name were called {quoted(sigla[index] for index in unnamed)}.")
    return Collation.of_texts(plain_name(path), sigla, rows.T.tolist(), notes)


def read_cells(path: Path, progress: Progress) -> tuple[Array, list[str]]:
    """All cells as typed, without empty rows, empty columns and titles; and what was passed over."""
    parsed, heading = _parse(path, progress)
    if uneven := _too_long(parsed):
        raise InputError(f"some rows have too many cells {uneven[0][uneven[0].index('(') :]} Correct them.")
    check_size(*sorted((parsed.rows // 4, len(parsed.names) // 4)))
    body = np.array([_stripped(cells) for cells in parsed.columns], dtype=object).T.reshape(-1, len(parsed.names))
    cells = np.vstack([np.array(heading, dtype=object).reshape(-1, len(parsed.names)), body])
    cells = cells[np.ix_((cells != "").any(axis=1), (cells != "").any(axis=0))]
    if min(cells.shape) < 2:
        raise InputError("it needs at least two rows and two columns: the names, and what belongs to each.")
    return cells, [*parsed.notes, *parsed.questions]


def _parse(path: Path, progress: Progress) -> tuple[Parsed, list[list[str]]]:
    """The first line is taken as it is, since a witness with many omissions would pass for a title."""

    def parse(header_row: int) -> Parsed:
        options = ImportOptions(header_row=header_row, keep_all_rows=True, uneven_rows="pad")
        return resolve(PARSERS[extension(path)])(path, options, progress)

    try:
        parsed = parse(1)
        width = len(parsed.names)
        if sum(map(bool, parsed.names)) > (2 if width > 4 else 1) and not _too_long(parsed):
            return parsed, [parsed.names]
    except InputError as error:
        if error.field != "header_row":
            raise
    return parse(0), []


def _too_long(parsed: Parsed) -> list[str]:
    return [note for note in parsed.notes if note.startswith("Left out")]


def _stripped(cells: pa.ChunkedArray | Column) -> list[str]:
    assert not isinstance(cells, Column)
    return [(cell or "").strip() for cell in cells.cast(pa.string()).to_pylist()]


def _has_witnesses_in_rows(cells: Array) -> bool:
    """Witnesses mostly agree with each other, whereas one word seldom repeats the last. Their names all differ."""
    body = cells[1:_SAMPLE, 1:_SAMPLE]
    is_word = (body != "") & (body != LACUNA)
    if min(body.shape) < 2:
        return len(body) < body.shape[1]

    def merit(names: Array, agreeing: Array) -> tuple[bool, float]:
        given = [name for name in names[1:] if name]
        return len(set(given)) == len(given) >= len(names) / 2 - 1, agreeing.mean()

    in_rows = merit(cells[:, 0], (body[1:] == body[:-1]) & is_word[1:])
    in_columns = merit(cells[0], (body[:, 1:] == body[:, :-1]) & is_word[:, 1:])
    # Where the agreement is clear it decides, so that a name given twice is reported as such.
    if max(in_rows[1], in_columns[1]) > 5 * min(in_rows[1], in_columns[1]):
        return in_rows[1] > in_columns[1]
    return in_rows > in_columns


def _only_labels(rows: Array) -> bool:
    """Whether the first column numbers or names the places: it is never empty, and agrees with nobody."""
    first = rows[:, 0]
    if len(first) < 2 or rows.shape[1] < 3 or (first == "").any() or (first == LACUNA).any():
        return False
    if all(cell.isdecimal() for cell in first) and len(set(first)) == len(first) > 2:
        return True
    return len(first) >= _FEWEST_LABELS and not (rows[:, 1:] == first[:, None]).any()
