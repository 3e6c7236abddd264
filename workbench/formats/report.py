"""A report as HTML. Browsers, the PDF and the preview all get it from one template, which escapes every text."""

import base64
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import BinaryIO

import jinja2

from workbench.engine.progress import Progress
from workbench.locations import resource
from workbench.models.report import Block, Illustration
from workbench.models.result import Table

PAGE_WIDTH = 720
_CHARACTERS_ACROSS = 100
_WIDEST_CELL = 28


@dataclass(frozen=True)
class ReportPages:
    """`caveats` say, by a block's id, why it no longer matches the project. A preview has `most_rows` a table."""

    title: str
    blocks: Sequence[Block]
    caveats: Mapping[str, str]
    most_rows: int | None = None


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    return environment.from_string(resource("report.html").read_text(encoding="utf-8"))


def _column_groups(table: Table) -> Iterator[list[int]]:
    """A table too wide for the page is continued below, with its first column again."""

    def width(column: int) -> int:
        cells = (table.shown(row, column) for row in range(len(table.rows)))
        return 3 + min(_WIDEST_CELL, max(map(len, [*cells, *table.headings[column].split(" ")])))

    widths, group = [width(column) for column in range(len(table.headings))], [0]
    for column in range(1, len(widths)):
        if len(group) > 1 and sum(widths[index] for index in (*group, column)) > _CHARACTERS_ACROSS:
            yield group
            group = [0]
        group.append(column)
    yield group


def as_html(
    pages: ReportPages, address: Callable[[Illustration, int], str], width: int = PAGE_WIDTH, browser: bool = False
) -> str:
    """`address` locates a picture of some width. Unless it is for a `browser`, it keeps to what Qt can lay out."""

    def size(illustration: Illustration) -> tuple[int, int]:
        scale = min(1.0, width / illustration.width, 1.25 * width / illustration.height)
        return round(illustration.width * scale), round(illustration.height * scale)

    return _template().render(pages=pages, address=address, size=size, column_groups=_column_groups, browser=browser)


def write(pages: ReportPages, file: BinaryIO, path: Path, progress: Progress) -> tuple[str, ...]:
    def embedded(illustration: Illustration, width: int) -> str:
        return "data:image/png;base64," + base64.b64encode(illustration.png.tobytes()).decode()

    file.write(as_html(pages, embedded, browser=True).encode(errors="replace"))
    return ()
