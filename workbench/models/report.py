"""A report: results as they stood when they were added, with the user's headings and notes."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from workbench.arrays import Array
from workbench.models.result import Table


@dataclass(frozen=True, eq=False)
class Request:
    """All that is needed to run an analysis again.

    By the name of an input, `items` gives a project item's id and the revision that it had, and `earlier` the request
    whose output of the same name it was. A fitted network is in both.
    """

    analysis: str
    settings: Mapping[str, Any]
    items: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    earlier: Mapping[str, "Request"] = field(default_factory=dict)

    def all_items(self) -> list[tuple[str, str]]:
        return [*self.items.values(), *(item for request in self.earlier.values() for item in request.all_items())]


@dataclass(frozen=True, eq=False)
class Illustration:
    """`png` holds a file's bytes. `width` and `height` are its natural size. A plot bears its own title."""

    title: str
    png: Array
    width: int
    height: int
    needs_caption: bool = False


@dataclass(frozen=True, eq=False)
class Excerpt:
    """What a report shows of a result. `method` pairs captions with the data sources, the settings and the seed."""

    request: Request
    headline: str
    detail: str
    warnings: tuple[str, ...]
    illustrations: tuple[Illustration, ...]
    tables: tuple[Table, ...]
    method: tuple[tuple[str, str], ...]


@dataclass(frozen=True, eq=False)
class Block:
    """One without an `excerpt` is only text. `left_out` are titles of pictures and tables. `kept` bars refreshing."""

    id: str
    heading: str
    excerpt: Excerpt | None = None
    note: str = ""
    left_out: tuple[str, ...] = ()
    kept: bool = False


@dataclass(frozen=True, eq=False)
class Report:
    title: str = ""
    blocks: tuple[Block, ...] = ()

    def block(self, key: str) -> Block | None:
        return next((block for block in self.blocks if block.id == key), None)

    def with_block(self, block: Block, place: int | None = None) -> "Report":
        """Adds or moves it, to the end unless a place is given."""
        others = list(self.without_block(block.id).blocks)
        others.insert(len(others) if place is None else place, block)
        return replace(self, blocks=tuple(others))

    def without_block(self, key: str) -> "Report":
        return replace(self, blocks=tuple(block for block in self.blocks if block.id != key))

    def edited(self, key: str, **changes: Any) -> "Report":
        return replace(self, blocks=tuple(replace(old, **changes) if old.id == key else old for old in self.blocks))
