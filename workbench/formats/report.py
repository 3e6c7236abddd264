"""A report as HTML. Browsers, the PDF and the preview all get it from one template, which escapes every text."""

import base64
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import BinaryIO

import jinja2

from workbench.engine.progress import Progress
from workbench.formats.report_layout import APPENDIX, PAGE_WIDTH, ReportPages, Section, contents_of, sections_of
from workbench.locations import resource
from workbench.models.report import Illustration


@dataclass(frozen=True)
class Piece:
    """All or part of a report. `contents` gives each heading's page, if known. A preview has `most_rows` a table."""

    title: str = ""
    contents: Mapping[str, str] = field(default_factory=dict)
    sections: Sequence[Section] = ()
    opens_appendix: bool = False
    methods: Sequence[Section] = ()
    most_rows: int | None = None


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    return environment.from_string(resource("report.html").read_text(encoding="utf-8"))


def as_html(
    piece: Piece, address: Callable[[Illustration, int], str], width: int = PAGE_WIDTH, browser: bool = False
) -> str:
    """`address` locates a picture of some width. Unless it is for a `browser`, it keeps to what Qt can lay out."""
    anchors = {heading: f"part-{number}" for number, heading in enumerate(piece.contents, 1)}
    return _template().render(
        piece=piece, address=address, page_width=width, browser=browser, anchors=anchors, appendix=APPENDIX
    )


def write(pages: ReportPages, file: BinaryIO, path: Path, progress: Progress) -> tuple[str, ...]:
    def embedded(illustration: Illustration, width: int) -> str:
        return "data:image/png;base64," + base64.b64encode(illustration.png.tobytes()).decode()

    sections = sections_of(pages)
    methods = [section for section in sections if section.excerpt]
    whole = Piece(pages.title, dict.fromkeys(contents_of(sections), ""), sections, bool(methods), methods)
    file.write(as_html(whole, embedded, browser=True).encode(errors="replace"))
    return ()
