"""Makes a table of a file in any format, and says what was guessed on the way."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from workbench.engine.parallel import parallel_map
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.formats.files import extension, plain_name, reading
from workbench.formats.tables import PARSERS, TABLES
from workbench.formats.tables.answers import with_answers_read
from workbench.formats.tables.delimited import parse_utf8
from workbench.formats.tables.mixed_cells import interpret_mixed
from workbench.formats.tables.odd_rows import drop_empty_rows, drop_repeated_headers, drop_totals_row
from workbench.formats.tables.parsed import ImportOptions, Parsed, check_size
from workbench.lazy import resolve
from workbench.models.matching import match_names
from workbench.models.tables.cells.kinds import retyped
from workbench.models.tables.cells.spelled import Conventions, Remarks
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset
from workbench.models.tables.roles.settling import with_roles
from workbench.wording import counted, listed, quoted, unused_name

_MOST_REMARKS = 30


@dataclass(frozen=True)
class Opened:
    """`questions` are those of the table's notes that deserve a look first. `guessed` is by import option."""

    table: Dataset
    questions: tuple[str, ...]
    guessed: Mapping[str, str]
    sheets: tuple[str, ...]


def read(path: Path, progress: Progress) -> Dataset:
    return _open(path, ImportOptions(), progress).table


def open_table(path: Path, options: ImportOptions, progress: Progress) -> Opened:
    if extension(path) not in PARSERS:
        raise InputError(f"{path.name}: tables can be opened as {listed(TABLES.readable, 30)}. Use one of those.")
    with reading(path):
        return _open(path, options, progress)


def open_pasted(text: str, options: ImportOptions, progress: Progress) -> Opened:
    with reading(Path("The pasted block")):
        parsed = parse_utf8(text.encode(errors="replace"), options, progress)
        return table_of("pasted", parsed, options, progress)


def _open(path: Path, options: ImportOptions, progress: Progress) -> Opened:
    progress.report(None, "Reading")
    return table_of(plain_name(path), resolve(PARSERS[extension(path)])(path, options, progress), options, progress)


def table_of(name: str, parsed: Parsed, options: ImportOptions, progress: Progress) -> Opened:
    if parsed.lines is not None:
        drop_empty_rows(parsed, options)
    if not parsed.rows:
        raise InputError("there are column names but no rows. Add the rows below them.")
    check_size(parsed.rows, len(parsed.columns))
    if parsed.lines is not None and not options.keep_all_rows:
        drop_repeated_headers(parsed)
        drop_totals_row(parsed, _conventions(parsed, options))
    unnamed = _settle_names(parsed)
    read = _columns(parsed, options, progress)
    if parsed.lines is not None and not options.keep_answers:
        read = with_answers_read(read, match_names(options.kinds, parsed.names).values())
    kept = [column for column, _ in read if column.name not in unnamed or column.missing < len(column)]
    if not kept:
        raise InputError("the file is empty. It needs a line of column names and then the rows.")
    remarks = [remark for _, remark in read]
    questions = _shortened([*parsed.questions, *(text for remark in remarks for text in remark.questions)])
    notes = _shortened([*parsed.notes, *(text for remark in remarks for text in remark.notes)])
    marks = list(dict.fromkeys(mark for remark in remarks for mark in remark.marks))
    if marks:
        marked = quoted((column.name for column, remark in read if remark.marks), 4)
        notes += (f"Read {quoted(marks)} as missing in {marked}.",)
    guessed = {
        "decimal": listed(sorted({remark.decimal for remark in remarks if remark.decimal}))
        or parsed.likely_decimal
        or "point",
        "date_order": listed(sorted({remark.date_order for remark in remarks if remark.date_order})),
        "missing": " ".join(marks),
        **parsed.guessed,
    }
    pa.default_memory_pool().release_unused()
    table = with_roles(Dataset(name, tuple(kept), (*questions, *notes), parsed.checksum << 29))
    return Opened(table, questions, guessed, parsed.sheets)


def _settle_names(parsed: Parsed) -> set[str]:
    """Gives every column a name of its own, and returns the names that were made up."""
    given = [re.sub(r"\s+", " ", name).strip() for name in parsed.names]
    taken, seen, unnamed = set(given), set(), set()
    for index, name in enumerate(given):
        fresh = name if name and name not in seen else unused_name(name or f"Column {index + 1}", taken)
        parsed.names[index] = fresh
        seen.add(name)
        taken.add(fresh)
        unnamed.update([] if name else [fresh])
    if repeated := [name for name, count in Counter(given).items() if name and count > 1]:
        parsed.notes.append(f"Several columns are named {quoted(repeated)}. The later ones were numbered.")
    return unnamed


def _conventions(parsed: Parsed, options: ImportOptions) -> Conventions:
    marks = None if options.missing is None else tuple(options.missing.split())
    return Conventions(
        options.decimal, parsed.likely_decimal, options.date_order, marks, options.keep_spellings, parsed.place
    )


def _columns(parsed: Parsed, options: ImportOptions, progress: Progress) -> list[tuple[Column, Remarks]]:
    matches = match_names(options.kinds, parsed.names)
    if unknown := [name for name in options.kinds if name not in matches]:
        parsed.notes.append(f"A kind was set for {quoted(unknown)}, but there is no such column.")
    kinds = {match: options.kinds[name] for name, match in matches.items()}
    given = _conventions(parsed, options)

    def read(index: int) -> tuple[Column, Remarks]:
        name, cells = parsed.names[index], parsed.columns[index]
        if not isinstance(cells, Column):
            column, remarks = interpret_mixed(name, cells, parsed.true_numbers.get(index), given, kinds.get(name))
        elif kinds.get(name, cells.kind) != cells.kind:
            column, remarks = retyped(cells.renamed(name), kinds[name], given)
        else:
            column, remarks = cells.renamed(name), Remarks()
        if column.as_read is None and column.typed is not None:
            column = column.read_from(column.typed)
        # Lets go of the parser's copy at once, since a large table does not fit in memory twice.
        parsed.columns[index] = column
        progress.report(0.7 + 0.3 * index / len(parsed.columns))
        return column, remarks

    return parallel_map(read, range(len(parsed.columns)), progress)


def _shortened(remarks: Sequence[str]) -> tuple[str, ...]:
    more = len(remarks) - _MOST_REMARKS
    return (*remarks[:_MOST_REMARKS], f"There are {counted(more, 'more remark')}.") if more > 1 else tuple(remarks)
