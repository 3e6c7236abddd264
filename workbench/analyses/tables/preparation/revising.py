"""Changes to how tables were made: a file that is read again, and a step that is edited or removed."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from workbench.analyses.tables.preparation.replay import operation_of, recipe_of, replay, with_step
from workbench.analyses.tables.preparation.row_identity import Recognised, as_copy_of_any, as_version_of
from workbench.arrays import Integers
from workbench.engine.progress import Progress
from workbench.models.tables.dataset import Dataset, Recipe, Step
from workbench.models.tables.roles.settling import with_roles
from workbench.wording import counted

Tables = Mapping[str, Dataset]
"""By their ids in the project."""


def newly_opened(recipe: Recipe, others: Sequence[Dataset], progress: Progress) -> Dataset:
    """The table of a recipe without steps. Rows that `others` hold already keep their ids."""
    table, recipes = recipe.base, [recipe_of(other) for other in others]
    source = (recipe.path, recipe.reading.get("sheet"))
    earlier = [old.source for old in recipes if recipe.path and (old.path, old.reading.get("sheet")) == source]
    if earlier:
        found: Recognised | None = as_version_of(table, earlier[-1], progress)
    else:
        prepared = [other for other in others if recipe_of(other).all_steps]
        found = as_copy_of_any(
            table, {old.revision: old for old in (*(r.source for r in recipes), *prepared)}.values(), progress
        )
    if found is not None and (known := found.same + len(found.changed)):
        note = (
            f"{counted(known, 'row')} also came from another table of this project, perhaps with changes. "
            "They are no test of a model that was fitted to them there."
        )
        table = replace(table, notes=(*table.notes, note), positions=found.table.row_ids() - table.origin)
    return table.made_by(replace(recipe, base=table))


def from_same_source(tables: Tables, table: Dataset) -> dict[str, Dataset]:
    """Those that were read from the same file in the same way, such as both parts of a split."""
    return {key: other for key, other in tables.items() if _source(other) == _source(table)}


def reloaded(
    tables: Tables, fresh: Recipe, progress: Progress, reread: Callable[[Recipe], Dataset] | None = None
) -> tuple[Tables, str]:
    """The tables with all their steps replayed on the base of `fresh`, and what has become of the file's rows.

    `reread` reads the file of a joined or appended table that was `left_out` of a saved project.
    """
    versions: dict[str, Recognised] = {}
    replayed = {}
    for key, table in tables.items():
        recipe = recipe_of(table)
        if recipe.base.revision not in versions:
            versions[recipe.base.revision] = as_version_of(
                _with_choices_of(recipe, fresh.base), recipe.source, progress
            )
        version = versions[recipe.base.revision]
        steps = [_without_results_for(step, version.changed) for step in recipe.all_steps]
        for place, step in enumerate(steps):
            if reread and step.other is not None and not step.other.columns:
                old = recipe_of(step.other)
                again = Recipe(reread(old), (), old.path, old.reading)
                steps[place] = replace(step, other=reloaded({"": step.other}, again, progress, reread)[0][""])
        replayed[key] = replay(table.name, replace(fresh, base=version.table, steps=tuple(steps)), progress)
    return replayed, version.summary()


def left_out(table: Dataset) -> Iterator[Dataset]:
    """The joined and appended tables of which a saved project holds only the recipe."""
    for step in recipe_of(table).all_steps:
        if step.other is not None and not step.other.columns:
            yield step.other
            yield from left_out(step.other)


def _with_choices_of(old: Recipe, new: Dataset) -> Dataset:
    same_rows = [table for table in (old.source, old.base) if table.origin == old.source.origin]
    choices = {role.topic: role for table in same_rows if table.settled for role in table.settled.choices()}
    return with_roles(new, tuple(choices.values())) if choices else new


def split_parts(table: Dataset, options: Mapping[str, Any]) -> list[Dataset]:
    """The training and the test table."""
    return [
        with_step(table, Step("split", {**options, "part": part, "steady": True})).renamed(f"{table.name} {part}")
        for part in ("training", "test")
    ]


def sharing_step(tables: Tables, table: Dataset, index: int) -> dict[str, Dataset]:
    """The table, and the other parts of any split at or after this step: changing one alone would make them overlap."""
    steps = recipe_of(table).steps
    split = next((place for place in range(index, len(steps)) if steps[place].kind == "split"), None)

    def history(other: Dataset) -> object:
        shared = recipe_of(other).steps[: (split or 0) + 1]
        options = [operation_of(step).model_dump() for step in shared]
        return _source(other), [step.kind for step in shared], options[:-1], [{**o, "part": ""} for o in options[-1:]]

    return {
        key: other
        for key, other in tables.items()
        if other is table or (split is not None and history(other) == history(table))
    }


def with_step_replaced(table: Dataset, index: int, step: Step | None, progress: Progress) -> Dataset:
    """None removes it. A part of a split stays the part that it was."""
    recipe = recipe_of(table)
    if step is not None and step.kind == "split":
        step = replace(step, options={**step.options, "part": recipe.steps[index].options["part"]})
    steps = (*recipe.steps[:index], *([step] if step else []), *recipe.steps[index + 1 :])
    return replay(table.name, replace(recipe, steps=steps), progress)


def _source(table: Dataset) -> object:
    recipe = recipe_of(table)
    return recipe.path, recipe.source.origin, recipe.reading


def _without_results_for(step: Step, changed: Integers) -> Step:
    """What an analysis said about a row no longer holds once the row's cells have changed."""
    if step.kind != "attach" or step.other is None or not len(changed):
        return step
    return replace(step, other=step.other.take(np.flatnonzero(~np.isin(step.other.row_ids(), changed))))
