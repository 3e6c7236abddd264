"""Lines up kept results of one analysis: what they were given, and the tables that they share."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from string import ascii_uppercase
from typing import NamedTuple

from workbench.analyses.listing import analysis_named
from workbench.models.kept import KeptResult
from workbench.models.report import Request
from workbench.models.result import Cell, Result, Table
from workbench.projects.method_lines import option_texts
from workbench.projects.state import ProjectState

LETTERS = ascii_uppercase
_NOT_GIVEN = "—"


class Comparison(NamedTuple):
    """`tables` have columns for each result, by its letter. `rests` are the results without what those hold."""

    tables: tuple[Table, ...]
    rests: tuple[Result, ...]


def compare(kept: Sequence[KeptResult], state: ProjectState) -> Comparison:
    groups = list(_matching([one.result.tables for one in kept]))
    shared = {table for group in groups for table in group}
    rests = (
        replace(one.result, tables=tuple(table for table in one.result.tables if table not in shared)) for one in kept
    )
    together = (_stacked(group) if all(map(_is_one_record, group)) else _joined(group) for group in groups)
    return Comparison((_differences(kept, state), *together), tuple(rests))


def _given(request: Request, state: ProjectState) -> dict[str, str]:
    """Its inputs and options in words, by their captions."""
    labels = {source.name: source.label for source in analysis_named(request.analysis).sources}
    given = {}
    for name, (key, revision) in request.items.items():
        if (item := state.items.get(key)) is None:
            given[labels[name]] = f"Since removed (version {revision[:4]})"
        else:
            given[labels[name]] = item.name + f" (earlier version {revision[:4]})" * (item.revision != revision)
    given |= option_texts(request)
    for earlier in request.earlier.values():
        given |= {f"Fit: {caption}": text for caption, text in _given(earlier, state).items()}
    return given


def _differences(kept: Sequence[KeptResult], state: ProjectState) -> Table:
    given = [_given(one.request, state) for one in kept]
    captions = dict.fromkeys(caption for texts in given for caption in texts)
    rows = [(caption, *(texts.get(caption, _NOT_GIVEN) for texts in given)) for caption in captions]
    differing = tuple(row for row in rows if len(set(row[1:])) > 1)
    same = (("Inputs and options", *("The same",) * len(kept)),)
    return Table("What differs", ("Input or option", *LETTERS[: len(kept)]), differing or same)


def _naming_headings(table: Table) -> tuple[str, ...]:
    """The first column, or two such as node and state, if that tells the rows apart. Their order may differ."""
    if table.lists_rows or not table.rows:
        return ()
    for width in range(1, min(len(table.headings), 3)):
        is_name = width == 1 or not table.is_numeric(1)
        if is_name and len({row[:width] for row in table.rows}) == len(table.rows):
            return table.headings[:width]
    return ()


def _is_one_record(table: Table) -> bool:
    """Such as the measures of a whole fit, whose first cell is one of them and names nothing."""
    return len(table.rows) == 1 and table.is_numeric(0)


def _matching(tables: Sequence[Sequence[Table]]) -> Iterator[list[Table]]:
    """A table from each result, all with one title, or failing that with the same headings."""
    first, *others = ([table for table in own if _naming_headings(table)] for own in tables)
    for table in first:
        group = [table]
        for own in others:
            alike = [other for other in own if _naming_headings(other) == _naming_headings(table)]
            titled = [other for other in alike if other.title == table.title]
            group += (titled or [other for other in alike if other.headings == table.headings])[:1]
        if len(group) == len(tables):
            for own, taken in zip(others, group[1:], strict=True):
                own.remove(taken)
            yield group


def _joined(group: Sequence[Table]) -> Table:
    lettered, naming = dict(zip(LETTERS, group, strict=False)), _naming_headings(group[0])
    width = len(naming)
    cells: dict[str, Mapping[tuple[Cell, ...], Mapping[str, Cell]]] = {
        letter: {row[:width]: dict(zip(table.headings, row, strict=True)) for row in table.rows}
        for letter, table in lettered.items()
    }
    columns = {
        f"{heading} ({letter})": (letter, heading)
        for heading in dict.fromkeys(heading for table in group for heading in table.headings[width:])
        for letter, table in lettered.items()
        if heading in table.headings
    }
    rows = tuple(
        (*name, *(cells[letter].get(name, {}).get(heading) for letter, heading in columns.values()))
        for name in dict.fromkeys(row[:width] for table in group for row in table.rows)
    )
    styles = {shown: lettered[letter].styles.get(heading, "plain") for shown, (letter, heading) in columns.items()}
    return Table(_title(group), (*naming, *columns), rows, styles)


def _stacked(group: Sequence[Table]) -> Table:
    headings = dict.fromkeys(heading for table in group for heading in table.headings)
    records = (dict(zip(table.headings, table.rows[0], strict=True)) for table in group)
    rows = tuple((letter, *map(record.get, headings)) for letter, record in zip(LETTERS, records, strict=False))
    styles = {heading: style for table in group for heading, style in table.styles.items()}
    return Table(_title(group), ("Result", *headings), rows, styles)


def _title(group: Sequence[Table]) -> str:
    letters: dict[str, list[str]] = {}
    for letter, table in zip(LETTERS, group, strict=False):
        letters.setdefault(table.title, []).append(letter)
    if len(letters) == 1:
        return group[0].title
    return "; ".join(f"{', '.join(own)}: {title}" for title, own in letters.items())
