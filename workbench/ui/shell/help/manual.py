"""The manual's pages and their sections. A topic is a page's path within docs/, perhaps with `#section`."""

import posixpath
import re
from dataclasses import dataclass
from functools import cache

from workbench.features.catalogue import PANELS
from workbench.locations import manual_folder

FIRST_PAGE = "tutorial.md"
GUIDES = "Guides"
_PARTS = {"": GUIDES, "reference": "Reference", "reference/options": "Options and flags", "methods": "Methods"}
"""By folder. The developers' folder is none of them."""
_FOR_DEVELOPERS = "architecture.md"
_HEADING_OR_CODE = re.compile(r"^```.*?^```|^(#+) ([^\n]+)", re.MULTILINE | re.DOTALL)


@dataclass(frozen=True)
class Section:
    topic: str
    title: str
    text: str


@dataclass(frozen=True)
class ManualPage:
    """The first section has the page's title."""

    part: str
    markdown: str
    sections: tuple[Section, ...]

    @property
    def title(self) -> str:
        return self.sections[0].title


def anchor(heading: str) -> str:
    """As GitHub names it, so that a link works there too."""
    return re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")


def linked_file(page: str, path: str) -> str:
    """The file that a relative link on `page` names, as a path within docs/."""
    return posixpath.normpath(posixpath.join(posixpath.dirname(page), path)) if path else page


@cache
def manual() -> dict[str, ManualPage]:
    """By path: the panels' guides in the navigator's order, then the rest of each part by title."""
    pages = {name: page for folder in _PARTS for name, page in _pages_in(folder)}
    topics = (topic for entry in PANELS for topic in (entry.help, *(page.help for page in entry.pages)))
    guides = (topic.partition("#")[0] for topic in topics)
    return {name: pages[name] for name in (FIRST_PAGE, *guides, *pages) if name in pages}


def _pages_in(folder: str) -> list[tuple[str, ManualPage]]:
    names = (posixpath.join(folder, path.name) for path in (manual_folder() / folder).glob("*.md"))
    pages = {name: _page(name, _PARTS[folder]) for name in names if name != _FOR_DEVELOPERS}
    return sorted(pages.items(), key=lambda named: named[1].title.removeprefix("The ").casefold())


def _page(name: str, part: str) -> ManualPage:
    markdown = (manual_folder() / name).read_text(encoding="utf-8")
    headings = [found for found in _HEADING_OR_CODE.finditer(markdown) if found[1]]
    ends = [*(found.start() for found in headings[1:]), len(markdown)]
    sections = (
        Section(f"{name}#{anchor(found[2])}", found[2].replace("`", ""), markdown[found.end() : end])
        for found, end in zip(headings, ends, strict=True)
    )
    return ManualPage(part, markdown, tuple(sections))
