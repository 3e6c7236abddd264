"""Changes to how tables were made: a file that is read again, and a step that is edited or removed."""

from collections.abc import Mapping, Sequence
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
    earlier = [old.base for old in recipes if recipe.path and (old.path, old.reading.get("sheet")) == source]
    if earlier:
        found: Recognised | None = as_version_of(table, earlier[-1], progress)
    else:
        prepared = [other for other in others if recipe_of(other).steps]
        found = as_copy_of_any(
            table, {old.revision: old for old in (*(r.base for r in recipes), *prepared)}.values(), progress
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


def reloaded(tables: Tables, fresh: Recipe, progress: Progress) -> tuple[Tables, str]:
    """The tables with their steps replayed on the base of `fresh`, and what has become of the file's rows."""
    bases = {(base := recipe_of(table).base).revision: base for table in tables.values()}
    versions = {
        revision: as_version_of(_with_choices_of(base, fresh.base), base, progress) for revision, base in bases.items()
    }
    replayed = {}
    for key, table in tables.items():
        version = versions[(recipe := recipe_of(table)).base.revision]
        steps = tuple(_without_results_for(step, version.changed) for step in recipe.steps)
        replayed[key] = replay(table.name, replace(fresh, base=version.table, steps=steps), progress)
    return replayed, version.summary()


def _with_choices_of(old: Dataset, new: Dataset) -> Dataset:
    choices = old.settled.choices() if old.settled else ()
    return with_roles(new, choices) if choices else new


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
    return recipe.path, recipe.base.origin, recipe.reading


def _without_results_for(step: Step, changed: Integers) -> Step:
    """What an analysis said about a row no longer holds once the row's cells have changed."""
    if step.kind != "attach" or step.other is None or not len(changed):
        return step
    return replace(step, other=step.other.take(np.flatnonzero(~np.isin(step.other.row_ids(), changed))))
