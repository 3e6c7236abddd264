"""Reads CSV, TSV and other delimited text."""

import csv
import gzip
import io
import re
from collections.abc import Sequence
from functools import partial
from itertools import accumulate, islice
from pathlib import Path
from typing import Literal

import pyarrow as pa
import pyarrow.compute as pc

from workbench import limits
from workbench.engine.parallel import parallel_map
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.formats.tables import pieces
from workbench.formats.tables.delimited_writing import FORMULA
from workbench.formats.tables.heading import Row, comment_block, find_heading, usual_width
from workbench.formats.tables.parsed import SEPARATORS, ImportOptions, Parsed, check_size, checksum, spellings
from workbench.formats.tables.text_file import read_utf8, without_mark
from workbench.models.tables.cells.kinds import MARKS
from workbench.models.tables.cells.numbers import decimal_mark_shown, looks_like_number
from workbench.wording import counted, listed

_HEAD_BYTES = 1 << 20
_HEAD_ROWS = 200
_LARGE_BYTES = 1 << 23
_FOOTER = re.compile(rb"(?:\n```|(?:\n#[^\n]*)+|\n\r?(?P<note>(?:\n[^\n]+){1,5}))\s*\Z")
_SPARE_SPACES = re.compile(rb'(?m)^ +| +(?=\r?$)|("[^"\n]*")|( ) *')
_NUMBER_WITH_COMMA = re.compile(r"-?\d+(,\d+)?")
_LONGEST_EXCERPT = 120


def parse(path: Path, options: ImportOptions, progress: Progress) -> Parsed:
    _refuse_early(path)
    text = read_utf8(path, options.encoding, progress)
    parsed = parse_utf8(text.utf8, options, progress, text.checksum)
    parsed.note_encoding(text.encoding, options)
    return parsed


def parse_utf8(content: bytes, options: ImportOptions, progress: Progress, summed: int | None = None) -> Parsed:
    """`summed` is the content's checksum, if that is known."""
    if re.search(rb"\r[^\n]", content[:_HEAD_BYTES]):
        content, summed = content.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n"), None
    comments = comment_block(_head(content))
    if options.header_row and options.header_row <= len(comments):
        comments = comments[: options.header_row - 1]
    name = options.separator or _guess_separator(_head(content).split("\n", len(comments))[-1])
    separator = SEPARATORS[name]
    if name == "spaces":
        content, summed = _SPARE_SPACES.sub(rb"\1\2", bytes(without_mark(content))), None
    rows = _first_rows(_head(content).split("\n", len(comments))[-1], separator, len(comments))
    heading = find_heading(rows, options, "line", next(filter(str.strip, comments), "").strip())
    start = len(content) - len(without_mark(content))
    for _ in range(heading.lines_above):
        start = content.find(b"\n", start) + 1 or len(content)
    summed = checksum(without_mark(content)) if summed is None else summed
    parsed = Parsed(heading.names, [], summed, None, "line", None, heading.notes, heading.questions)
    check_size(0, len(parsed.names))
    below = [row for row in rows if row.line > heading.lines_above]
    shown = decimal_mark_shown(cell for row in below for cell in row.cells[:100])
    parsed.likely_decimal = shown or ("comma" if name == "semicolon" else None)
    parsed.guessed = {"separator": name, "header_row": str(heading.line)}
    stop = _end_of_rows(content, start, separator, parsed)
    _split(content, start, stop, separator, below, options, parsed, progress)
    return parsed


def _refuse_early(path: Path) -> None:
    """Judges a large file by its beginning, rather than read gigabytes only to refuse them."""
    size = path.stat().st_size
    limits.FILE_BYTES.check(size, "the file", "Split it.")
    with path.open("rb") as file:
        start = (gzip.GzipFile(fileobj=file) if path.suffix.lower() == ".gz" else file).read(_LARGE_BYTES)
        # A quarter less than the beginning suggests, since the rest may be different.
        times = 0.75 * size / max(1, file.tell())
    if len(start) == _LARGE_BYTES:
        limits.FILE_BYTES.check(int(times * len(start)), "the file", "Split it.")
        head = start[: _HEAD_BYTES // 4]
        cells = head.count(b"\n") + max(map(head.count, b"\t;|,"))
        limits.TABLE_CELLS.check(
            int(cells * times * len(start) / len(head)), "the table", "Save fewer rows or columns."
        )


def _head(content: bytes) -> str:
    end = content.find(b"\n", _HEAD_BYTES, 4 * _HEAD_BYTES)
    return content[: end if end > 0 else 4 * _HEAD_BYTES].decode("utf-8-sig", errors="replace").replace("\0", "")


def _first_rows(head: str, separator: str, lines_above: int = 0) -> list[Row]:
    lines = "\n".join(head.split("\n", 5 * _HEAD_ROWS)[: 5 * _HEAD_ROWS])
    whole = lines[: lines.rfind('"')] if lines.count('"') % 2 and len(lines) < len(head) else lines
    loose = not any(pieces.is_well_quoted(pa.py_buffer(text.encode()), separator) for text in {lines, whole})
    reader = pieces.rows_of(lines, separator, not loose or separator != "\t")
    rows, line = [], 0
    try:
        for cells in islice(reader, _HEAD_ROWS):
            if any(trimmed := [cell.strip() for cell in cells]) and not re.fullmatch(r"sep=.?|```\w*", trimmed[0]):
                rows.append(Row(lines_above + line + 1, lines_above + reader.line_num, trimmed))
            line = reader.line_num
    except csv.Error as error:
        raise InputError(f"line {lines_above + reader.line_num} cannot be read ({error}). Check its quotes.") from error
    return rows


def _guess_separator(head: str) -> str:
    """The one that gives most rows the same number of cells."""

    def agreement(name: str) -> int:
        if SEPARATORS[name] not in head:
            return 0
        rows = _first_rows(head, SEPARATORS[name])
        width, agreeing = usual_width(rows)
        return agreeing if width > 1 else int(bool(rows) and len(rows[0].cells) > 1)

    best = max(("tab", "semicolon", "bar", "comma"), key=agreement)
    first, *lines = [line.strip() for line in head.split("\n", _HEAD_ROWS)[:_HEAD_ROWS] if line.strip()] or [""]
    if best == "comma" and "," not in first and lines and all(map(_NUMBER_WITH_COMMA.fullmatch, lines)):
        return "none"
    if agreement(best):
        return best
    words = [line.split() for line in lines]
    aligned = len({len(row) for row in words}) == 1 and 1 < len(words[0]) <= len(first.split()) + 1
    numeric = aligned and any(all(looks_like_number(row[index]) for row in words) for index in range(1, len(words[0])))
    return "spaces" if numeric and len(first.split()) > 1 else "none"


def _end_of_rows(content: bytes, start: int, separator: str, parsed: Parsed) -> int:
    """Where a code fence, comments or a note below the table begin."""
    footer = _FOOTER.search(content, max(start, len(content) - 2000))
    if footer is None or (len(parsed.names) == 1 and b"```" not in footer[0]):
        return len(content)
    lines = footer[0].decode(errors="replace").strip().splitlines()
    if not lines or any(line.count(separator) >= len(parsed.names) - 1 > 0 for line in lines) or b'"' in footer[0]:
        return len(content)
    if footer["note"] and any(looks_like_number(cell) for line in lines for cell in line.split(separator)):
        return len(content)
    parsed.notes.append(f"Passed over {counted(len(lines), 'line')} below the table, from “{lines[0][:50]}”.")
    return footer.start() + 1


def _split(
    content: bytes,
    start: int,
    stop: int,
    separator: str,
    first_rows: Sequence[Row],
    options: ImportOptions,
    parsed: Parsed,
    progress: Progress,
) -> None:
    width, first_line = len(parsed.names), content.count(b"\n", 0, start) + 1
    text, spans = pa.py_buffer(content), pieces.row_spans(content, start, stop, width)
    types = [_storage([row.cell(column) for row in first_rows]) for column in range(width)]
    rows_done: list[int] = []
    guarded = {content.find(b"'", 0, start) >= 0}

    def split(span: tuple[int, int], quotes: Literal["doubtful", "proper", "ordinary"]) -> pieces.Piece | None:
        part, quoted = text[span[0] : span[1]], quotes != "ordinary" and content.find(b'"', *span) >= 0
        if quoted and quotes == "doubtful" and not pieces.is_well_quoted(part, separator):
            return None
        if quoted and content.find(f'{separator} "'.encode(), *span) >= 0:
            part = pieces.without_padding(part, separator)
        piece = pieces.split(part, separator, quoted, types, options.uneven_rows == "pad")
        guarded.add(content.find(b"'", *span) >= 0)
        rows_done.append(len(piece.lines))
        check_size(sum(rows_done), width)
        progress.report(0.7 * len(rows_done) / len(spans))
        return piece

    attempts, loose = parallel_map(partial(split, quotes="doubtful"), spans, progress), None
    if None in attempts:
        attempts.clear()
        rows_done.clear()
        if pieces.is_well_quoted(text[start:stop], separator):
            spans = [(start, stop)]
        else:
            loose = _loose_quote(content, start + pieces.first_loose_quote(text[start:stop], separator), stop)
            parsed.notes.append(f"{loose.capitalize()}, so all quotes were read as ordinary characters.")
        attempts = parallel_map(partial(split, quotes="ordinary" if loose else "proper"), spans, progress)
    parts = [part for part in attempts if part]
    if not parts:
        return
    firsts = list(accumulate((part.line_count for part in parts[:-1]), initial=first_line))
    if uneven := [(first + line, n) for first, part in zip(firsts, parts, strict=True) for line, n in part.uneven]:
        cut_short = uneven[0][0] == firsts[-1] + parts[-1].line_count - 1 and uneven[0][1] < width
        _report_uneven(content, uneven, cut_short, loose, options, parsed)
    parsed.lines = pieces.line_numbers(parts, firsts)
    parsed.columns = [pieces.joined(parts, column, kind) for column, kind in enumerate(types)]
    if any(guarded):
        parsed.names = [re.sub(f"^'({FORMULA})", r"\1", name) for name in parsed.names]
        parsed.columns = [_unguarded(cells) for cells in parsed.columns]


def _loose_quote(content: bytes, place: int, stop: int) -> str:
    line = content.count(b"\n", 0, place) + 1
    if content.count(b'"', place, stop) % 2 and content.find(b"\n", place, stop) < 0:
        raise InputError(f"it ends inside quotes on line {line:,}, so it seems to be cut short. Get a fresh copy.")
    return f"the quotes on line {line:,} do not enclose a whole cell"


def _storage(cells: Sequence[str]) -> pa.DataType:
    """Cells that repeat, or are so short that they must, are stored once."""
    if len(filled := [cell for cell in cells if cell and cell not in MARKS]) >= _HEAD_ROWS // 4:
        cells = filled
    repeat = len(set(cells)) <= 0.9 * len(cells) or all(len(cell) < 5 for cell in cells)
    return pa.dictionary(pa.int32(), pa.string()) if repeat else pa.string()


def _report_uneven(
    content: bytes, uneven: Sequence[tuple[int, int]], cut_short: bool, loose: str | None, options: ImportOptions,
    parsed: Parsed,
) -> None:  # fmt: skip
    width = len(parsed.names)
    if options.uneven_rows == "refuse":
        line, cells = uneven[0]
        typed = next(islice(io.BytesIO(content), line - 1, None), b"").decode("utf-8-sig", errors="replace").strip()
        excerpt = typed[:_LONGEST_EXCERPT] + "…" * (len(typed) > _LONGEST_EXCERPT)
        more = f", and {counted(len(uneven) - 1, 'later line')} are uneven too" if len(uneven) > 2 else ""
        advice = "The file may be cut short. Get a fresh copy" if cut_short else "Correct it"
        cause = f"{loose}, and " if loose else ""
        raise InputError(
            f"{cause}line {line:,} has {counted(cells, 'cell')} where the table has {width:,}{more}. "
            f"Line {line:,} reads “{excerpt}”. {advice}, or choose what to do with uneven rows.",
            "uneven_rows",
        )
    padded = [line for line, cells in uneven if cells < width and options.uneven_rows == "pad"]
    for lines, done in ((padded, "Padded"), (sorted({line for line, _ in uneven}.difference(padded)), "Left out")):
        if lines:
            parsed.notes.append(f"{done} {counted(len(lines), 'uneven row')} (line {listed(lines)}).")


def _unguarded(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Without the apostrophe that keeps a spreadsheet from running text as a formula."""
    if not pc.any(pc.starts_with(spellings(cells), "'")).as_py():
        return cells
    return pc.replace_substring_regex(cells.cast(pa.string()), f"^'({FORMULA})", r"\1")
