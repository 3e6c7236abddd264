"""What stands where in a report, and under which number. The web page, the PDF and the Word file all follow it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count

from workbench.models.report import Block, Excerpt, Illustration
from workbench.models.result import Table

PAGE_WIDTH = 720
APPENDIX = "Appendix: methods"
_TALLEST_DRAWING, _TALLEST_PICTURE = 0.55, 1.25
"""In widths of the page. A size that the user chose gives way only to the second."""
_LEAST_FOR_CONTENTS = 3
_CHARACTERS_ACROSS = 100
_WIDEST_CELL = 28


@dataclass(frozen=True)
class ReportPages:
    """`caveats` say, by a block's id, why it no longer matches the project."""

    title: str
    blocks: Sequence[Block]
    caveats: Mapping[str, str]
    on_letter_paper: bool = False


@dataclass(frozen=True)
class NumberedFigure:
    """`caption` is empty for a picture that bears its own title."""

    number: int
    caption: str
    picture: Illustration
    chosen_size: tuple[int, int] | None

    def size(self, page_width: int = PAGE_WIDTH) -> tuple[int, int]:
        """In pixels. Only a plot can change its shape; any other picture is fitted into the chosen size."""
        width, height = self.picture.width, self.picture.height
        scale = min(self.chosen_size[0] / width, self.chosen_size[1] / height) if self.chosen_size else 1.0
        is_drawing = self.picture.figure is None and self.picture.needs_caption and not self.chosen_size
        tallest = PAGE_WIDTH * (_TALLEST_DRAWING if is_drawing and height < 1.5 * PAGE_WIDTH else _TALLEST_PICTURE)
        scale = min(1.0 if self.picture.figure else scale, page_width / width, tallest / height)
        return max(1, round(width * scale)), max(1, round(height * scale))


@dataclass(frozen=True)
class NumberedTable:
    number: int
    table: Table

    def column_groups(self) -> Iterator[list[int]]:
        """A table too wide for the page is continued below, with its first column again."""
        widths, group = self.column_widths(), [0]
        for column in range(1, len(widths)):
            if len(group) > 1 and sum(widths[index] for index in (*group, column)) > _CHARACTERS_ACROSS:
                yield group
                group = [0]
            group.append(column)
        yield group

    def column_widths(self) -> list[int]:
        """In characters."""
        table = self.table

        def width(column: int) -> int:
            cells = (table.shown(row, column) for row in range(len(table.rows)))
            return 3 + min(_WIDEST_CELL, max(map(len, [*cells, *table.headings[column].split(" ")])))

        return [width(column) for column in range(len(table.headings))]


@dataclass(frozen=True)
class Section:
    """`heading` begins with its number, and is empty for a block that carries on from the last."""

    block: Block
    heading: str
    caveat: str
    figures: tuple[NumberedFigure, ...]
    tables: tuple[NumberedTable, ...]

    @property
    def excerpt(self) -> Excerpt | None:
        return self.block.excerpt


def numbered_figure(number: int, picture: Illustration, excerpt: Excerpt) -> NumberedFigure:
    style = excerpt.style_of(picture)
    return NumberedFigure(number, style.title or picture.title * picture.needs_caption, picture, style.pixels)


def sections_of(pages: ReportPages) -> list[Section]:
    heading_numbers, figure_numbers, table_numbers = count(1), count(1), count(1)
    sections = []
    for block in pages.blocks:
        heading = block.heading and f"{next(heading_numbers)}. {block.heading}"
        figures, tables = [], []
        if (excerpt := block.excerpt) is not None:
            pictures = filter(block.includes, excerpt.illustrations)
            figures = [numbered_figure(next(figure_numbers), picture, excerpt) for picture in pictures]
            tables = [NumberedTable(next(table_numbers), table) for table in excerpt.tables if block.includes(table)]
        sections.append(Section(block, heading, pages.caveats.get(block.id, ""), tuple(figures), tuple(tables)))
    return sections


def contents_of(sections: Sequence[Section]) -> list[str]:
    """The headings to list, of which no two are alike. A very short report needs none."""
    headings = [section.heading for section in sections if section.heading]
    has_appendix = any(section.excerpt for section in sections)
    return [*headings, *[APPENDIX] * has_appendix] if len(headings) >= _LEAST_FOR_CONTENTS else []
