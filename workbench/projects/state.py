"""Everything in a project at one moment."""

import uuid
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import reduce
from pathlib import Path
from typing import Any, Protocol, Self, TypeVar, runtime_checkable

from workbench.models.figures.style import FigureStyle
from workbench.models.kept import KeptResult
from workbench.models.report import Report
from workbench.models.result import Result
from workbench.projects.pages import PageId, PageState
from workbench.wording import unused_name


@runtime_checkable
class Item(Protocol):
    """A dataset, a network or another model that the navigator lists."""

    @property
    def name(self) -> str: ...

    @property
    def revision(self) -> str: ...

    def renamed(self, name: str) -> Self: ...

    def summary(self) -> str: ...


Kind = TypeVar("Kind")


def stamp_of(path: Path) -> str:
    """Changes when the file, or a file in the folder, does. It is empty if there is none."""
    try:
        found = [part.stat() for part in (sorted(path.iterdir()) if path.is_dir() else [path])]
    except OSError:
        return ""
    return f"{sum(part.st_size for part in found)} {max((part.st_mtime_ns for part in found), default=0)}"


def new_id() -> str:
    return uuid.uuid4().hex[:12]


@dataclass(frozen=True, eq=False)
class ProjectState:
    """`items` and `kept` are by id. `pages` and `results` are by a key of the panel that owns them.

    `view` remembers what is being looked at, such as the id of the network on the canvas, and `switches` which of a
    view's aids are on. `files` gives, by an item's id, the file that it was opened from, the revision that it then
    had and the file's stamp. `figure_styles` are the user's edits to plots, under `<figure's key>/<subject>`.
    """

    items: Mapping[str, Item] = field(default_factory=dict)
    pages: Mapping[str, PageState] = field(default_factory=dict)
    results: Mapping[str, Result] = field(default_factory=dict)
    view: Mapping[str, str] = field(default_factory=dict)
    files: Mapping[str, tuple[str, str, str]] = field(default_factory=dict)
    report: Report = field(default_factory=Report)
    switches: Mapping[str, bool] = field(default_factory=dict)
    figure_styles: Mapping[str, FigureStyle] = field(default_factory=dict)
    kept: Mapping[str, KeptResult] = field(default_factory=dict)

    def of_kind(self, kind: type[Kind]) -> dict[str, Kind]:
        return {key: item for key, item in self.items.items() if isinstance(item, kind)}

    def shown(self, panel: str, kind: type[Kind]) -> tuple[str, Kind] | None:
        """The id and item that a panel is looking at: its choice if that still exists, or else the newest."""
        items = self.of_kind(kind)
        key = self.view.get(panel, "")
        return (key, items[key]) if key in items else next(reversed(items.items()), None)

    def with_item(self, key: str, item: Item) -> "ProjectState":
        """Adds or replaces. A name that another item has gets a number."""
        name = unused_name(item.name, (other.name for other_key, other in self.items.items() if other_key != key))
        return replace(self, items={**self.items, key: item if name == item.name else item.renamed(name)})

    def without_item(self, key: str) -> "ProjectState":
        """Also drops the pages and results filed under `<anything>/<key>`."""
        return replace(
            self,
            items={other: item for other, item in self.items.items() if other != key},
            files={other: file for other, file in self.files.items() if other != key},
            pages={name: page for name, page in self.pages.items() if not name.endswith(f"/{key}")},
            results={name: result for name, result in self.results.items() if not name.endswith(f"/{key}")},
        )

    def joined(self, other: "ProjectState") -> "ProjectState":
        """With the other state's items, kept results and report added, and its pages, results and view on top."""
        items = reduce(lambda state, entry: state.with_item(*entry), other.items.items(), self).items
        kept = reduce(lambda state, entry: state.with_kept(*entry), other.kept.items(), self).kept
        return replace(
            self,
            items=items,
            kept=kept,
            pages={**self.pages, **other.pages},
            results={**self.results, **other.results},
            view={**self.view, **other.view},
            report=Report(self.report.title or other.report.title, (*self.report.blocks, *other.report.blocks)),
        )

    def with_file(self, key: str, path: Path) -> "ProjectState":
        return replace(
            self, files={**self.files, key: (str(path.absolute()), self.items[key].revision, stamp_of(path))}
        )

    def page(self, key: str) -> PageState:
        return self.pages.get(key, PageState())

    def with_page(self, key: str, page: PageState) -> "ProjectState":
        return replace(self, pages={**self.pages, key: page})

    def with_choices(
        self, key: str, items: Mapping[str, str] | None = None, options: Mapping[str, Any] | None = None
    ) -> "ProjectState":
        """The page keeps its other choices."""
        return self.with_page(key, self.page(key).with_choices(items, options))

    def handed_over(
        self, page: PageId, items: Mapping[str, str] | None = None, options: Mapping[str, Any] | None = None
    ) -> "ProjectState":
        """With the page on view in its panel, and these choices made in it.

        This answers any request that the panel show one of its items.
        """
        state = self.with_choices(page.key, items, options) if items or options else self
        return state.with_view(f"{page.panel} page", page.key).with_view(page.panel, "")

    def page_on_view(self, panel: str) -> str:
        return self.view.get(f"{panel} page", "")

    def models(self, first: Result | None = None) -> Iterator[Any]:
        """The items, and then the named models that only results hold, those of the `first` result first."""
        yield from self.items.values()
        for result in (*filter(None, [first]), *self.results.values()):
            outputs = result.named_outputs().values()
            yield from (output for output in outputs if hasattr(output, "revision"))

    def with_result(self, key: str, result: Result) -> "ProjectState":
        return replace(self, results={**self.results, key: result})

    def subject_of(self, result: Result) -> str:
        """The result's analysis and the ids of its items, so that a title typed for one table stays off another's."""
        revisions = set(result.inputs.values())
        return "/".join([result.analysis, *(key for key, item in self.items.items() if item.revision in revisions)])

    def styles_of(self, subject: str) -> dict[str, FigureStyle]:
        """By the figures' keys."""
        entries = ((name.partition("/"), style) for name, style in self.figure_styles.items())
        return {key: style for (key, _, owner), style in entries if owner == subject}

    def with_style(self, key: str, subject: str, style: FigureStyle) -> "ProjectState":
        return replace(self, figure_styles={**self.figure_styles, f"{key}/{subject}": style})

    def with_kept(self, key: str, kept: KeptResult) -> "ProjectState":
        """Adds or replaces. A name that another has gets a number."""
        name = unused_name(kept.name, (other.name for other_key, other in self.kept.items() if other_key != key))
        return replace(self, kept={**self.kept, key: replace(kept, name=name)})

    def without_kept(self, key: str) -> "ProjectState":
        return replace(self, kept={other: kept for other, kept in self.kept.items() if other != key})

    def with_report(self, report: Report) -> "ProjectState":
        return replace(self, report=report)

    def with_view(self, key: str, value: str) -> "ProjectState":
        return replace(self, view={**self.view, key: value})

    def with_switch(self, name: str, is_on: bool) -> "ProjectState":
        return replace(self, switches={**self.switches, name: is_on})
