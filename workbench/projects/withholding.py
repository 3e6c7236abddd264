"""A table as it is saved: without the cells of the columns that its steps dropped.

People drop names and then mail the project. So the saved recipe begins after the last step that drops any cells.
"""

import json
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np

from workbench.analyses.tables.preparation.replay import recipe_of, with_step
from workbench.errors import InputError
from workbench.models.matching import match_names
from workbench.models.tables.column import Column, recoded
from workbench.models.tables.dataset import Dataset, Recipe, Step, Withheld
from workbench.models.tables.roles.role import Roles

_RESPELLING = ("states", "edit-cell")
_KEEP_EVERY_COLUMN = frozenset(
    {*_RESPELLING, "rename", "retype", "compute", "mark-missing", "missing-state", "filter", "split", "attach", "roles"}
)
"""These spare a replay. Any other kind of step is tried, to see what it drops."""
_QUOTED = re.compile("“([^”]*)”")


@dataclass(frozen=True)
class Loss:
    """`base` is the table after the first `steps` steps. The `kept` columns of the source are in it, by their names.

    `dropped` has every name that the dropped columns had.
    """

    steps: int
    base: Dataset
    kept: frozenset[str]
    dropped: frozenset[str]


# Recovery saves after every change, and should neither replay a table again nor write its arrays again.
_losses: WeakKeyDictionary[Recipe, Loss | None] = WeakKeyDictionary()
_numbered_columns: WeakKeyDictionary[Column, Column] = WeakKeyDictionary()


def loss_of(table: Dataset) -> Loss | None:
    """None if the table's steps drop nothing that its recipe holds."""
    if table.recipe is None or {step.kind for step in table.recipe.steps} <= _KEEP_EVERY_COLUMN:
        return None
    if table.recipe not in _losses:
        try:
            _losses[table.recipe] = _traced(table.recipe)
        except InputError:
            # Steps of another release may not run here. Then they are all withheld.
            lost = frozenset(table.recipe.base.names) - set(table.names)
            _losses[table.recipe] = Loss(len(table.recipe.steps), replace(table), frozenset(), lost) if lost else None
    return _losses[table.recipe]


def _traced(recipe: Recipe) -> Loss | None:
    table = recipe.base
    names_of = {name: {name} for name in table.names}
    kept = set(table.names)
    dropped: set[str] = set()
    loss = None
    for done, step in enumerate(recipe.steps, 1):
        if {later.kind for later in recipe.steps[done - 1 :]} <= _KEEP_EVERY_COLUMN and not table.roles.dropped:
            break
        after = replace(with_step(table, step))
        gone = set(table.names) - set(after.names)
        new = set(after.names) - set(table.names)
        lost = [names_of.pop(name) for name in gone if name in names_of]
        if step.kind == "rename":
            names_of |= {name: {name, *earlier} for name in new for earlier in lost}
        elif step.other is not None and step.kind != "attach":
            names_of |= {name: {name} for name in new}
        kept -= gone
        # A split goes by the labels of its subjects, even once they have been dropped.
        if (lost and step.kind != "rename") or (step.kind == "split" and after.roles.dropped):
            dropped = dropped.union(*lost)
            loss = Loss(done, after, frozenset(kept), frozenset(dropped))
        table = after
    return loss


def saved_recipe(table: Dataset, on_view: Collection[str]) -> Recipe | None:
    """`on_view` are the revisions of the project's own tables, which are saved anyway."""
    recipe = table.recipe
    if recipe is not None and (loss := loss_of(table)):
        first = recipe.all_steps[: len(recipe.all_steps) - len(recipe.steps) + loss.steps]
        withheld = Withheld(_in_columns(recipe.source, loss.kept), _needed(first, loss.dropped))
        base = replace(loss.base, notes=notes_on(loss.base))
        recipe = replace(recipe, base=base, steps=recipe.steps[loss.steps :], withheld=withheld)
    if recipe is None or recipe.withheld is None:
        return recipe
    steps = tuple(_withheld(step, on_view) for step in recipe.withheld.steps)
    return replace(recipe, withheld=replace(recipe.withheld, steps=steps))


def without_labels(table: Dataset) -> Roles | None:
    """The table's roles. A dropped subject still keeps rows together, but under numbers."""
    if (roles := table.settled) is None:
        return None
    present = {"", *table.names}
    entries = tuple(role if {role.column, role.flag} <= present else replace(role, reason="") for role in roles.entries)
    return replace(roles, entries=entries, dropped=roles.dropped and _numbered(roles.dropped))


def _numbered(column: Column) -> Column:
    """In the order in which they first appear, since that of the alphabet would tell something of the labels."""
    if column not in _numbered_columns:
        codes, labels = column.categories()
        firsts = np.full(len(labels), len(codes))
        np.minimum.at(firsts, codes[codes >= 0], np.flatnonzero(codes >= 0))
        numbers = [str(number) for number in range(1, len(labels) + 1)]
        ranks = np.argsort(np.argsort(firsts))
        _numbered_columns[column] = Column.of_categories(column.name, recoded(codes, ranks), numbers)
    return _numbered_columns[column]


def notes_on(table: Dataset) -> tuple[str, ...]:
    """Notes quote cells. One that quotes anything stays only if it begins with a column that the table has."""
    return tuple(note for note in table.notes if not (found := _QUOTED.search(note)) or found[1] in table.names)


def _in_columns(source: Dataset, kept: Collection[str]) -> Dataset:
    """If none is kept, an empty one stands for the rows."""
    columns = tuple(column for column in source.columns if column.name in kept)
    roles = source.settled and Roles(source.settled.choices())
    rows = Column.of_categories("", np.full(source.rows, -1), ())
    reduced = replace(source, columns=columns or (rows,), settled=roles)
    return replace(reduced, notes=notes_on(reduced))


def _needed(steps: Sequence[Step], dropped: Collection[str]) -> tuple[Step, ...]:
    """A step that respells the cells of a dropped column lists them. It goes, unless a later step uses the column."""
    needed: list[Step] = []
    for step in reversed(steps):
        column = str(step.options.get("column"))
        lists_cells = step.kind in _RESPELLING and match_names([column], list(dropped))
        users = (later for later in needed if later.kind not in ("drop", "rename"))
        if not lists_cells or any(_may_use(later, name) for later in users for name in dropped):
            needed.insert(0, step)
    return tuple(needed)


def _may_use(step: Step, column: str) -> bool:
    return column.lower() in json.dumps(step.options, ensure_ascii=False, default=str).lower()


def _withheld(step: Step, on_view: Collection[str]) -> Step:
    """Its report may quote cells, and a table that it brings in holds its own share of the dropped columns."""
    other = step.other
    if other is not None and other.columns and step.kind != "attach" and other.revision not in on_view:
        recipe = recipe_of(other)
        steps = tuple(_withheld(inner, on_view) for inner in recipe.all_steps)
        withheld = Withheld(_in_columns(recipe.source, ()), steps)
        empty = Dataset(other.name, ())
        other = empty.made_by(Recipe(empty, (), recipe.path, recipe.reading, withheld))
    return replace(step, other=other, report="")
