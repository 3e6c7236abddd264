"""Finds the column names among the first rows of a text file or a sheet."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from workbench.errors import InputError
from workbench.formats.tables.parsed import ImportOptions
from workbench.formats.tables.survey_headings import survey_rows, with_option_names
from workbench.models.tables.cells.dates import looks_like_date
from workbench.models.tables.cells.kinds import MARKS
from workbench.models.tables.cells.limits import looks_like_limit
from workbench.models.tables.cells.numbers import looks_like_number
from workbench.wording import counted

_MOST_COLUMNS_COMPARED = 60
_MOST_TITLE_ROWS = 30
# Loggers write units and then how each value was taken.
_MOST_FURTHER_HEADINGS = 3
_FEWEST_ROWS_AFTER_PREAMBLE = 5
_COMMENTS = re.compile(r"(?:(?:#|//|% |!)[^\n]*\n|[ \r]*\n)+")
_COMMENTED_NAME = re.compile(r"# +(?!of\b)\w")
_DATE_NAME = re.compile("(?i)date|time|day|month|week|when")
_NO_UNIT = re.compile(r"[(\[]?(:?-+:?|[–—])[)\]]?")


@dataclass(frozen=True)
class Row:
    """A row that is not empty, with the first and last of its lines."""

    line: int
    last_line: int
    cells: Sequence[str]

    @property
    def filled(self) -> int:
        return len(self.cells) - self.cells.count("")

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


@dataclass
class Heading:
    """The data begins after `lines_above`. `line` is where the names are, or 0."""

    names: list[str]
    line: int
    lines_above: int
    notes: list[str] = field(default_factory=list)
    questions: list[str] = field(default_factory=list)


def usual_width(rows: Sequence[Row]) -> tuple[int, int]:
    """The commonest number of cells, and how many rows have it. A short table outvotes a long, narrower preamble."""
    widths = [len(row.cells) for row in rows]
    counts = Counter(widths)
    usual = max(counts, key=lambda width: (counts[width], width), default=0)
    for width, count in counts.items():
        fills_the_rest = count > 0.8 * (len(widths) - widths.index(width))
        if width > usual and count >= _FEWEST_ROWS_AFTER_PREAMBLE and fills_the_rest:
            usual = width
    return usual, counts[usual]


def comment_block(head: str) -> list[str]:
    """The lines of comment that a text begins with, less a last one that may name the columns."""
    block = _COMMENTS.match(head)
    lines = block[0].split("\n")[:-1] if block else []
    following = head[block.end() if block else 0 :].partition("\n")[0]
    marks = [mark for mark in "\t;|," if mark in following]

    def is_like_a_row(line: str) -> bool:
        return any(line.count(mark) == following.count(mark) for mark in marks)

    written = [line for line in lines if line.strip()]
    if not following.strip() or len(written) < 2 or all(map(is_like_a_row, written)):
        return []
    return lines[:-1] if is_like_a_row(lines[-1]) else lines


def find_heading(rows: Sequence[Row], options: ImportOptions, unit: str, comment: str = "") -> Heading:
    """`comment` is the first line of a block that stood above the `rows`."""
    if not rows:
        raise InputError("the file is empty. It needs a line of column names and then the rows.")
    if options.header_row:
        at = next((index for index, row in enumerate(rows) if row.line == options.header_row), None)
        if at is None:
            raise InputError(f"{unit} {options.header_row:,} is empty or too far down. Choose another.", "header_row")
    elif survey_rows(rows[0].cells, [row.cells for row in rows[1:]]):
        at = 0
    else:
        passed = _preamble(rows, bool(comment))
        at = passed + _first_row_of_table(rows[passed:])
    first, below = rows[at], rows[at + 1 :]
    width = max(len(first.cells), usual_width(rows[at:])[0])
    top = comment[:50] or _shown(rows[0])
    above = [f"Passed over {counted(first.line - 1, unit)} above the table, from “{top}”."] if at or comment else []
    if options.header_row == 0 or (options.header_row is None and _is_data(first, below)):
        heading = Heading([f"Column {index + 1}" for index in range(width)], 0, first.line - 1, above)
        if options.header_row is None:
            heading.questions.append(
                f"{unit.capitalize()} {first.line} looks like data, so the columns were numbered. "
                "Set the header row if it holds their names."
            )
        return heading
    usual = usual_width(below)[0]
    names = first.cells if not usual or any(first.cells[usual:]) else first.cells[:usual]
    heading = Heading(list(names), first.line, first.last_line, above)
    if len(first.cells) < width:
        _name_extra_columns(heading, below, width)
    if heading.names and _COMMENTED_NAME.match(heading.names[0]):
        heading.names[0] = heading.names[0].lstrip("# ")
    if not options.keep_all_rows:
        _pass_further_headings(heading, below, unit)
    return heading


def _pass_further_headings(heading: Heading, below: Sequence[Row], unit: str) -> None:
    if count := survey_rows(heading.names, [row.cells for row in below]):
        heading.names = with_option_names(heading.names, below[0].cells)
        heading.lines_above = below[count - 1].last_line
        rows = counted(count, "more header row")
        heading.notes.append(f"Passed over {rows} of a survey tool, from {unit} {below[0].line} on.")
        return
    for place, row in enumerate(below[:_MOST_FURTHER_HEADINGS]):
        if not _is_second_heading(row, below[place + 1 :]):
            return
        heading.lines_above = row.last_line
        heading.questions.append(
            f"{unit.capitalize()} {row.line} (“{_shown(row)}”) looks like units or a second header, and "
            "was left out. If it is data, tick “Keep all rows”."
        )


def _shown(row: Row) -> str:
    return ", ".join(filter(None, row.cells))[:50]


def _preamble(rows: Sequence[Row], after_comments: bool) -> int:
    """How many rows are surely above the table: a comment over the names, or more rows than a title has."""
    fullest = max(row.filled for row in rows)
    at = next(index for index, row in enumerate(rows) if row.filled > 0.6 * fullest)
    if at >= _MOST_TITLE_ROWS - 1 and not _is_data(rows[at], rows[at + 1 :]):
        return at
    ends_comments = after_comments and _COMMENTS.match(f"{rows[0].cells[0]}\n") is not None and len(rows) > 2
    return int(ends_comments and bool(rows[0].cells[0]) and not _is_data(rows[1], rows[2:]))


def _first_row_of_table(rows: Sequence[Row]) -> int:
    """Titles have fewer cells than the table, or stand apart from a row of names."""
    width, top = usual_width(rows)[0], rows[:_MOST_TITLE_ROWS]
    fullest = max(row.filled for row in top)
    at = next(index for index, row in enumerate(top) if row.filled > 0.6 * fullest)
    for index in range(at + 1, min(len(top) - 1, at + 8)):
        row, earlier = top[index], top[at:index]
        apart = row.line > earlier[-1].last_line + 1
        narrower = all(other.filled < row.filled or len(other.cells) < width - 1 for other in earlier)
        grouped = index == at + 1 and len(set(earlier[0].cells)) < len(set(row.cells)) == row.filled
        names_dates = index == at + 1 and _names_dates(row, top[at], rows[index + 1 :])
        if (
            (apart or narrower or grouped or names_dates)
            and row.filled == fullest
            and _names_values(row, rows[index + 1 :])
        ):
            return index
    if at and top[at - 1].last_line + 1 == top[at].line and not _names_values(top[at], rows[at + 1 :]):
        before = top[at - 1]
        if len(before.cells) >= width and any(before.cells[1:]) and _is_data(top[at], rows[at + 1 :]):
            return at - 1
    return at


def _names_dates(row: Row, above: Row, below: Sequence[Row]) -> bool:
    """Whether a column of dates has its name in this row and not in the one above, which then only heads a group."""
    dated = (column for column, cell in enumerate(below[0].cells) if looks_like_date(cell))
    return any(_DATE_NAME.search(row.cell(at)) and not _DATE_NAME.search(above.cell(at)) for at in dated) and all(
        len(cell) > 3 and cell[0].isalpha() and " " not in cell for cell in row.cells
    )


def _is_value(cell: str) -> bool:
    """Bands such as 15-64 are not, since they often name columns."""
    return looks_like_number(cell) or looks_like_date(cell) or (cell[:1] in "<>≤≥" and looks_like_limit(cell))


def _over_values(row: Row, below: Sequence[Row]) -> list[str]:
    """The row's cells that stand above columns of numbers or dates."""
    cells = []
    for column, cell in enumerate(row.cells[:_MOST_COLUMNS_COMPARED]):
        under = [text for other in below[:40] if (text := other.cell(column)) and text not in MARKS]
        if cell and cell not in MARKS and under and sum(map(_is_value, under)) > 0.8 * len(under):
            cells.append(cell)
    return cells


def _names_values(row: Row, below: Sequence[Row]) -> bool:
    cells = _over_values(row, below)
    return bool(cells) and not any(map(_is_value, cells))


def _is_data(row: Row, below: Sequence[Row]) -> bool:
    cells = _over_values(row, below)
    if not all(map(_is_value, cells)) or _count_columns(cells, row):
        return False
    votes = len(cells)
    for column, cell in enumerate(row.cells[:_MOST_COLUMNS_COMPARED]):
        under = Counter(other.cell(column) for other in below)
        # A tick box repeats its own name wherever it is ticked.
        if cell and cell not in cells and set(under) != {cell, ""}:
            votes += 1 if under[cell] > 1 else -1 if len(under) <= len(below) / 3 else 0
    return votes > 0


def _count_columns(cells: list[str], row: Row) -> bool:
    """Whether numbers in a row are names such as 0, 1, 2 or 2019, 2020, or dates after a label."""
    if len(cells) > 1 and all(map(looks_like_date, cells)):
        return len(cells) > 2 and len(cells) >= min(row.filled, _MOST_COLUMNS_COMPARED) - 1
    if len(cells) < 2 or not all(cell.isdecimal() and len(cell) < 6 for cell in cells):
        return False
    numbers = list(map(int, cells))
    steps = {later - earlier for earlier, later in pairwise(numbers)}
    are_years = min(numbers) >= 1900 and max(numbers) <= 2100 and min(steps) > 0
    return are_years or (steps == {1} and numbers[0] == 0 and len(cells) > 2)


def _is_second_heading(row: Row, below: Sequence[Row]) -> bool:
    cells = _over_values(row, below)
    dashes = sum(_NO_UNIT.fullmatch(cell) is not None for cell in row.cells)
    if len(below) < 2 or any(map(_is_value, cells)):
        return False
    if dashes == row.filled and len(row.cells) > 1:
        dashed = set(filter(None, row.cells))
        return all(dashed.isdisjoint(other.cells) for other in below)
    if _asks_questions(row, below):
        return True
    if not cells:
        return False
    places = [(column, cell) for column, cell in enumerate(row.cells) if cell in cells]
    recurs = any(other.cell(column) == cell for other in below for column, cell in places)
    alone = (len(cells) + dashes == row.filled and len(cells) < len(row.cells)) or all(
        cell[0] in "([" for cell in cells
    )
    return not recurs and (len(cells) > 1 or alone)


def _asks_questions(row: Row, below: Sequence[Row]) -> bool:
    """Whether the row has words of its own over every column of a few answers, and there are several such."""
    own = []
    for column, cell in enumerate(row.cells[:_MOST_COLUMNS_COMPARED]):
        under = Counter(other.cell(column) for other in below)
        if cell and len(under) <= len(below) / 4:
            own.append(cell not in under and not _is_value(cell) and cell not in MARKS)
    return len(own) >= 3 and all(own)


def _name_extra_columns(heading: Heading, below: Sequence[Row], width: int) -> None:
    """R writes no name over its row names. Other rows that are too long are pointed out when they are read."""
    named = len(heading.names)
    firsts = [row.cell(0) for row in below]
    if width == named + 1 and any(row.cell(named) for row in below) and len(set(firsts)) == len(firsts) > 2:
        heading.names.insert(0, "")
        heading.questions.append("The header has one name too few, so the first column was taken to be row names.")
