"""Changes a table's roles from its first step on, so that a split or a formula follows the change."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from workbench.analyses.tables.preparation.replay import recipe_of, replay
from workbench.analyses.tables.preparation.revising import Tables, from_same_source
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.models.tables.dataset import Dataset, Step
from workbench.models.tables.roles.role import OF_CELLS, Role
from workbench.models.tables.roles.settling import Changes, with_changed_roles


def recast(table: Dataset, changes: Changes, progress: Progress) -> Dataset:
    return recast_all({"": table}, table, changes, progress)[""]


def sharing_roles(tables: Tables, table: Dataset) -> dict[str, Dataset]:
    """Those whose roles change with this table's, such as the other part of a split."""
    start = _start(table)
    related = from_same_source(tables, table)
    return {
        key: other for key, other in related.items() if not start or _history(other, start) == _history(table, start)
    }


def recast_all(tables: Tables, table: Dataset, changes: Changes, progress: Progress) -> dict[str, Dataset]:
    """`changes` name the columns as `table` does now."""
    start = _start(table)
    changes = _before_renaming(changes, recipe_of(table).steps[start:])
    if start:
        return {key: _with_step_of_roles(other, start, changes, progress) for key, other in tables.items()}
    for kind, column in changes:
        if kind in OF_CELLS and column not in recipe_of(table).base.names:
            raise InputError(f"A step made “{column}”. Add the step “Mark a value as missing”, or a formula, instead.")
    _refuse_if_withheld(table, changes)
    bases = {}
    recast_tables = {}
    for key, other in tables.items():
        recipe = recipe_of(other)
        if recipe.base.revision not in bases:
            bases[recipe.base.revision] = with_changed_roles(recipe.base, changes)
        recast_tables[key] = replay(other.name, replace(recipe, base=bases[recipe.base.revision]), progress)
    return recast_tables


def _refuse_if_withheld(table: Dataset, changes: Changes) -> None:
    """A step that would follow the change, or the cells that it would restore, may be in the file alone."""
    recipe = recipe_of(table)
    kinds = {step.kind for step in recipe.withheld.steps} if recipe.withheld else set()
    for topic in changes if kinds and "summarise" not in kinds else ():
        has_changed_cells = any(role.applies for role in recipe.base.roles.about(*topic))
        if (has_changed_cells or kinds - {"drop", "rename"}) if topic[0] in OF_CELLS else "split" in kinds:
            raise InputError(
                "That changes this table's first steps, which need its file, since dropped columns are not saved. "
                "Reload the table in the Data panel first."
            )


def _start(table: Dataset) -> int:
    """How many steps lead up to the table whose rows these are: 0 unless a step summarised them."""
    return max((place for place, step in enumerate(recipe_of(table).steps, 1) if step.kind == "summarise"), default=0)


def _history(table: Dataset, start: int) -> list[tuple[str, Mapping[str, object]]]:
    return [(step.kind, step.options) for step in recipe_of(table).steps[:start]]


def _before_renaming(changes: Changes, steps: Sequence[Step]) -> Changes:
    for step in reversed(steps):
        if step.kind == "rename":
            old = step.options["column"]
            new = step.options["name"].strip()
            changes = {
                (kind, old if column == new else column): role and role.renamed(new, old)
                for (kind, column), role in changes.items()
            }
    return changes


def _with_step_of_roles(table: Dataset, start: int, changes: Changes, progress: Progress) -> Dataset:
    recipe = recipe_of(table)
    later = list(recipe.steps[start:])
    earlier: Sequence[Role] = later.pop(0).options["choices"] if later and later[0].kind == "roles" else ()
    choices = tuple(filter(None, {**{role.topic: role for role in earlier}, **changes}.values()))
    added = [Step("roles", {"choices": choices})] if choices else []
    return replay(table.name, replace(recipe, steps=(*recipe.steps[:start], *added, *later)), progress)
