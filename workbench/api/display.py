"""How things show themselves in a notebook and at a prompt: briefly, and with the user's text as text."""

from dataclasses import replace
from html import escape

from workbench.models.result import Result, Table
from workbench.scripting.result_text import as_text

MOST_ROWS = 10
MOST_COLUMNS = 12
_MOST_TABLES = 2


class Displayed:
    def _glance(self) -> Result:
        raise NotImplementedError

    def __repr__(self) -> str:
        return as_text(_brief(self._glance()))

    def _repr_html_(self) -> str:
        brief = _brief(self._glance())
        parts = [
            f"<p><strong>{escape(brief.headline)}</strong> {escape(brief.detail)}</p>",
            *map(_table_html, brief.tables),
            *(f"<p>Note: {escape(warning)}</p>" for warning in brief.warnings),
        ]
        # The classes keep a notebook from reading dollar signs as mathematics.
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def _brief(result: Result) -> Result:
    more = len(result.tables) - _MOST_TABLES
    detail = f"{result.detail} There are {len(result.tables)} tables in .tables." if more > 0 else result.detail
    return replace(result, detail=detail.strip(), tables=tuple(map(_corner, result.tables[:_MOST_TABLES])))


def _corner(table: Table) -> Table:
    cuts = []
    if len(table.rows) > MOST_ROWS:
        cuts.append(f"{MOST_ROWS} of {len(table.rows):,} rows")
    if len(table.headings) > MOST_COLUMNS:
        cuts.append(f"{MOST_COLUMNS} of {len(table.headings):,} columns")
    return replace(
        table,
        title=f"{table.title} ({' and '.join(cuts)})".strip() if cuts else table.title,
        headings=table.headings[:MOST_COLUMNS],
        rows=tuple(row[:MOST_COLUMNS] for row in table.rows[:MOST_ROWS]),
    )


def _table_html(table: Table) -> str:
    columns = range(len(table.headings))
    head = "".join(f"<th>{escape(heading)}</th>" for heading in table.headings)
    rows = ("".join(f"<td>{escape(table.shown(row, at))}</td>" for at in columns) for row in range(len(table.rows)))
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    return f"<table><caption>{escape(table.title)}</caption><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"
