"""A project as it is saved, which may be mailed: without dropped columns' cells, and without its files' folders."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import fields, is_dataclass, replace
from typing import Any

from workbench.models.kept import KeptResult
from workbench.models.report import Block
from workbench.models.result import Result
from workbench.models.tables.column import with_whole_sources
from workbench.models.tables.dataset import Dataset, Recipe
from workbench.projects.fits import last_fit
from workbench.projects.keeping import is_current
from workbench.projects.requests import inputs_are_unchanged
from workbench.projects.source_files import SourceFile, source_file
from workbench.projects.state import ProjectState
from workbench.projects.withholding import loss_of, notes_on, saved_recipe, without_labels


class Sharing:
    """Gives the fields of any saved part as they are written."""

    def __init__(self, state: ProjectState) -> None:
        self._state = state
        self._tables = state.of_kind(Dataset).values()
        self._revisions = {item.revision for item in state.items.values()}
        self._files: dict[str, SourceFile] = {}
        losses = (loss_of(table) for table in self._tables)
        self._dropped = {name for loss in losses if loss for name in loss.dropped}

    def changes_to(self, part: object) -> dict[str, Any]:
        if isinstance(part, Dataset):
            recipe = part.recipe if self._is_on_view_elsewhere(part) else saved_recipe(part, self._revisions)
            notes = notes_on(part) if recipe and recipe.withheld else part.notes
            columns = with_whole_sources(part.columns)
            return {"columns": columns, "recipe": recipe, "notes": notes, "settled": without_labels(part)}
        if isinstance(part, Recipe) and part.path is not None:
            return {"path": self._file(part.path)}
        if isinstance(part, Block):
            return {"excerpt": self._shown_parts(part).excerpt}
        if isinstance(part, ProjectState):
            return {
                "files": {key: (self._file(path), *rest) for key, (path, *rest) in part.files.items()},
                "results": {key: result for key, result in part.results.items() if not self._gives_away(result)},
                "kept": {key: kept.withheld() if self.withholds(kept) else kept for key, kept in part.kept.items()},
            }
        return {}

    def withholds(self, kept: KeptResult) -> bool:
        """Whether it is from before a column was dropped, and used that column."""
        return bool(self._dropped) and not is_current(kept, self._state) and _mentions(kept.result, self._dropped)

    def _file(self, path: str) -> SourceFile:
        if path not in self._files:
            self._files[path] = source_file(path)
        return self._files[path]

    def _is_on_view_elsewhere(self, table: Dataset) -> bool:
        """So the columns that a summary drops are, beside the table that it sums up."""
        loss = loss_of(table)
        if loss is None or table.recipe is None:
            return False
        return any(
            other.recipe is not None
            and other.recipe.base.revision == table.recipe.base.revision
            and loss.dropped <= {*other.names} & {*table.recipe.base.names}
            and loss_of(other) is None
            for other in self._tables
        )

    def _gives_away(self, result: Result) -> bool:
        """An earlier result that used a column which has since been dropped. A fit stays with its model."""
        if not self._dropped or inputs_are_unchanged(result, self._state):
            return False
        fits = (last_fit(key, self._state) for key in self._state.items)
        return not any(fit is result for fit in fits) and _mentions(result, self._dropped)

    def _shown_parts(self, block: Block) -> Block:
        """What an earlier block shows is the user's choice. What it hides may hold a dropped column, and goes."""
        excerpt = block.excerpt
        if excerpt is None or not self._dropped:
            return block
        if all(revision in self._revisions for _, revision in excerpt.request.all_items()):
            return block
        pictures = filter(block.includes, excerpt.illustrations)
        illustrations = tuple(replace(picture, figure=None) for picture in pictures)
        tables = tuple(filter(block.includes, excerpt.tables))
        # A picture without its figure is known by its title. The old key stays, for when it is refreshed.
        styles = {
            replace(picture, figure=None).style_key: excerpt.style_of(picture)
            for picture in filter(block.includes, excerpt.illustrations)
        }
        view = replace(excerpt.view, styles={**excerpt.view.styles, **styles})
        return replace(block, excerpt=replace(excerpt, illustrations=illustrations, tables=tables, view=view))


def _mentions(result: Result, names: Collection[str]) -> bool:
    pattern = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, names))})(?!\w)")
    return any(pattern.search(text) for text in _texts(result))


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping):
        yield from _texts([*value, *value.values()])
    elif isinstance(value, list | tuple):
        yield from (text for item in value for text in _texts(item))
    elif is_dataclass(value):
        yield from _texts([getattr(value, part.name) for part in fields(value)])
