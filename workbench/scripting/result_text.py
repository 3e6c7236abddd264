"""A result as plain text."""

import re

from workbench.models.result import Result, Table

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def as_text(result: Result) -> str:
    parts = [
        f"{result.headline}\n{result.detail}".strip(),
        *map(table_text, result.tables),
        "\n".join(f"Note: {warning}" for warning in result.warnings),
    ]
    return _CONTROL_CHARACTERS.sub("�", "\n\n".join(filter(None, parts)))


def table_text(table: Table) -> str:
    columns = []
    for column, heading in enumerate(table.headings):
        cells = [heading, *(table.shown(row, column) for row in range(len(table.rows)))]
        pad = str.rjust if table.is_numeric(column) else str.ljust
        width = max(map(len, cells))
        columns.append([pad(cell, width) for cell in cells])
    lines = ("  ".join(("", *cells)).rstrip() for cells in zip(*columns, strict=True))
    return "\n".join([*filter(None, [table.title]), *lines])
