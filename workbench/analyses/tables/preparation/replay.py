"""Runs steps on a table, so that it remembers them."""

from collections.abc import Sequence
from dataclasses import replace

from workbench.analyses.tables.preparation import columns, combining, discretise, split, summarise
from workbench.analyses.tables.preparation.edit_cell import EditCell
from workbench.analyses.tables.preparation.filter import Filter
from workbench.analyses.tables.preparation.operation import Operation
from workbench.analyses.tables.preparation.set_roles import SetRoles
from workbench.analyses.tables.preparation.split_answers import SplitAnswers
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset, Recipe, Step
from workbench.models.tables.roles.settling import carried
from workbench.wording import listed

# The keys, and each operation's option names, are saved in projects.
OPERATIONS: dict[str, type[Operation]] = {
    "rename": columns.Rename,
    "drop": columns.Drop,
    "retype": columns.Retype,
    "compute": columns.Compute,
    "edit-cell": EditCell,
    "mark-missing": columns.MarkMissing,
    "missing-state": columns.MissingAsState,
    "states": columns.EditStates,
    "split-answers": SplitAnswers,
    "discretise": discretise.Discretise,
    "filter": Filter,
    "split": split.Split,
    "append": combining.Append,
    "join": combining.Join,
    "summarise": summarise.Summarise,
}
_NOT_IN_MENUS: dict[str, type[Operation]] = {"attach": combining.Attach, "roles": SetRoles}
_NO_TABLE = Dataset("", ())


def recipe_of(table: Dataset) -> Recipe:
    return table.recipe or Recipe(table)


def operation_of(step: Step) -> Operation:
    if (operation := (OPERATIONS | _NOT_IN_MENUS).get(step.kind)) is None:
        raise InputError("A step of this table comes from a newer release. Update Inference Workbench.")
    return operation.parse(step.options)


def summary(step: Step) -> str:
    text = operation_of(step).summary()
    return text if step.other is None else f"{text}: {step.other.name}"


def with_step(table: Dataset, step: Step) -> Dataset:
    """The table after one more step."""
    operation, recipe = operation_of(step), recipe_of(table)
    if operation.needs_other and step.other is None:
        raise InputError("Open the other table first.")
    outcome = operation.apply(replace(table, settled=table.roles), step.other or _NO_TABLE)
    done = replace(step, report=outcome.report)
    return carried(table, outcome.table, step.kind in ("append", "join")).made_by(
        replace(recipe, steps=(*recipe.steps, done))
    )


def with_results(table: Dataset, columns: Sequence[Column]) -> Dataset:
    """Adds an analysis's columns, or replaces those of the same names, as a step."""
    results = replace(table, name=listed((column.name for column in columns), 3), columns=tuple(columns), notes=())
    return with_step(table, Step("attach", {}, results))


def with_steps(table: Dataset, steps: Sequence[Step], progress: Progress) -> Dataset:
    for index, step in enumerate(steps):
        progress.report(index / len(steps))
        try:
            table = with_step(table, step)
        except InputError as error:
            number = len(recipe_of(table).steps) + 1
            raise InputError(
                f"Step {number} ({summary(step)}) would no longer work, so nothing was changed. {error}"
            ) from error
    return table


def replay(name: str, recipe: Recipe, progress: Progress) -> Dataset:
    return with_steps(recipe.base.made_by(replace(recipe, steps=())).renamed(name), recipe.steps, progress)
