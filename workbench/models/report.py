"""A report: results as they stood when they were added, with the user's headings and notes."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from workbench.arrays import Array
from workbench.models.result import Result, Table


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


@dataclass(frozen=True)
class View:
    """How a result was being looked at, so that the report draws it that way now and at each refresh.

    `zooms` gives a picture's left, right, bottom and top by its title, and `places` where nodes stood. The others go
    by keys that a panel and its drawings agree on. `inputs` are the revisions that the result had.
    """

    zooms: Mapping[str, tuple[float, float, float, float]] = field(default_factory=dict)
    places: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    choices: Mapping[str, str] = field(default_factory=dict)
    names: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    numbers: Mapping[str, tuple[float, ...]] = field(default_factory=dict)
    inputs: Mapping[str, str] = field(default_factory=dict)

    def joined(self, other: "View") -> "View":
        return View(**{name: {**part, **getattr(other, name)} for name, part in vars(self).items()})

    def is_of(self, result: Result) -> bool:
        """Whether what was worked out for the view still holds."""
        return self.inputs == result.inputs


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
    view: View = field(default_factory=View)


@dataclass(frozen=True, eq=False)
class Block:
    """One without an `excerpt` is only text. `kept` bars refreshing.

    `left_out` are titles of pictures and tables. A table that lists individual rows is left out unless `rows_added`.
    """

    id: str
    heading: str
    excerpt: Excerpt | None = None
    note: str = ""
    left_out: tuple[str, ...] = ()
    kept: bool = False
    rows_added: bool = False

    def includes(self, part: Illustration | Table) -> bool:
        is_private = isinstance(part, Table) and part.lists_rows and not self.rows_added
        return not is_private and part.title not in self.left_out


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
