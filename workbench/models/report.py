"""A report: results as they stood when they were added, with the user's headings and notes."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

from workbench.arrays import Array
from workbench.models.figures.figure import Figure
from workbench.models.figures.style import PLAIN, FigureStyle, figure_key, without_amounts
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
    """`png` holds a file's bytes. `width` and `height` are its natural size.

    A plot keeps its `figure`, from which it can be drawn in another style. Those of version 1 have none, and bear their
    own titles instead of needing a caption. One that `is_diagnostic` tells how a fit went rather than what it found.
    """

    title: str
    png: Array
    width: int
    height: int
    needs_caption: bool = False
    figure: Figure | None = None
    is_diagnostic: bool = False

    @property
    def style_key(self) -> str:
        return without_amounts(self.title) if self.figure is None else figure_key(self.figure)


Part: TypeAlias = Illustration | Table


def part_key(part: Part) -> str:
    return f"{'table' if isinstance(part, Table) else 'figure'}: {part.title}"


@dataclass(frozen=True)
class View:
    """How a result was being looked at, so that the report draws it that way now and at each refresh.

    `zooms` gives a picture's left, right, bottom and top by its title, and `places` where nodes stood. The others go
    by keys that a panel and its drawings agree on. `inputs` are the revisions that the result had, and `styles`
    go by a picture's `style_key`.
    """

    zooms: Mapping[str, tuple[float, float, float, float]] = field(default_factory=dict)
    places: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    choices: Mapping[str, str] = field(default_factory=dict)
    names: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    numbers: Mapping[str, tuple[float, ...]] = field(default_factory=dict)
    inputs: Mapping[str, str] = field(default_factory=dict)
    styles: Mapping[str, FigureStyle] = field(default_factory=dict)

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

    @property
    def parts(self) -> tuple[Part, ...]:
        return (*self.illustrations, *self.tables)

    def main_part(self) -> tuple[str, ...]:
        """The key of the first picture, or without one of the first table, if there is either."""
        pictures = (picture for picture in self.illustrations if not picture.is_diagnostic)
        tables = (table for table in self.tables if not table.lists_rows)
        parts: tuple[Part, ...] = (*pictures, *tables)
        return tuple(map(part_key, parts[:1]))

    def style_of(self, picture: Illustration) -> FigureStyle:
        return self.view.styles.get(picture.style_key, PLAIN)

    def restyled(self, picture: Illustration, redrawn: Illustration, style: FigureStyle) -> "Excerpt":
        pictures = tuple(redrawn if other is picture else other for other in self.illustrations)
        view = replace(self.view, styles={**self.view.styles, picture.style_key: style})
        return replace(self, illustrations=pictures, view=view)


@dataclass(frozen=True, eq=False)
class Block:
    """One without an `excerpt` is only text. `kept` bars refreshing.

    `shown` has the keys of the pictures and tables that it includes. Without them it includes all but the titles in
    `left_out`, and a table that lists individual rows only if `rows_added`.
    """

    id: str
    heading: str
    excerpt: Excerpt | None = None
    note: str = ""
    left_out: tuple[str, ...] = ()
    kept: bool = False
    rows_added: bool = False
    shown: tuple[str, ...] | None = None

    def includes(self, part: Part) -> bool:
        if self.shown is not None:
            return part_key(part) in self.shown
        is_private = isinstance(part, Table) and part.lists_rows and not self.rows_added
        return not is_private and part.title not in self.left_out

    def refreshed(self, excerpt: Excerpt) -> "Block":
        """What was included stays so, even where a count in its title has changed."""
        if self.excerpt is None or self.shown is None:
            return replace(self, excerpt=excerpt)
        if self.shown == self.excerpt.main_part():
            return replace(self, excerpt=excerpt, shown=excerpt.main_part())
        old, new = ({part_key(part) for part in version.parts} for version in (self.excerpt, excerpt))
        wanted = {_lasting(key) for key in self.shown if key not in new}
        retitled = sorted(key for key in new - old if _lasting(key) in wanted)
        return replace(self, excerpt=excerpt, shown=(*self.shown, *retitled))


def _lasting(key: str) -> str:
    """Also without the remark that a long table was cut."""
    return without_amounts(key.partition(" (the first ")[0])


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
