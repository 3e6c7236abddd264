"""The manual's pages and their sections. A topic is a page's file name, perhaps with `#section`."""

import re
from dataclasses import dataclass
from functools import cache

from workbench.features.catalogue import PANELS
from workbench.locations import manual_folder

FIRST_PAGE = "tutorial.md"
_HEADING_OR_CODE = re.compile(r"^```.*?^```|^(#+) ([^\n]+)", re.MULTILINE | re.DOTALL)


@dataclass(frozen=True)
class Section:
    topic: str
    title: str
    text: str


@dataclass(frozen=True)
class ManualPage:
    """The first section has the page's title."""

    markdown: str
    sections: tuple[Section, ...]

    @property
    def title(self) -> str:
        return self.sections[0].title


def anchor(heading: str) -> str:
    """As GitHub names it, so that a link works there too."""
    return re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")


@cache
def manual() -> dict[str, ManualPage]:
    """By file name: the tutorial, the panels' pages in the navigator's order, then the rest."""
    paths = {path.name: path for path in sorted(manual_folder().glob("*.md"))}
    names = dict.fromkeys([FIRST_PAGE, *(entry.help.partition("#")[0] for entry in PANELS), *paths])
    return {name: _page(name, paths[name].read_text(encoding="utf-8")) for name in names if name in paths}


def _page(name: str, markdown: str) -> ManualPage:
    headings = [found for found in _HEADING_OR_CODE.finditer(markdown) if found[1]]
    ends = [*(found.start() for found in headings[1:]), len(markdown)]
    sections = (
        Section(f"{name}#{anchor(found[2])}", found[2].replace("`", ""), markdown[found.end() : end])
        for found, end in zip(headings, ends, strict=True)
    )
    return ManualPage(markdown, tuple(sections))
