"""Which of a project's tables are the two parts of a split."""

from collections.abc import Mapping

from workbench.analyses.inputs import Part
from workbench.models.tables.dataset import Dataset, Step

Tables = Mapping[str, Dataset]
"""By their ids in the project, oldest first."""


def part_of(table: Dataset) -> Part | None:
    """By its last split."""
    splits = _splits(table)
    return splits[-1].options.get("part", "training") if splits else None


def other_part(tables: Tables, key: str) -> str:
    """The id of the newest table that is the other part of this one's split, or "" if there is none."""
    table = tables.get(key)
    if table is None or part_of(table) is None:
        return ""
    others = (other for other in reversed(list(tables)) if part_of(tables[other]) not in (None, part_of(table)))
    return next((other for other in others if _history(tables[other]) == _history(table)), "")


def for_learning(tables: Tables, key: str) -> str:
    """The table itself, or its training part if it is a test table."""
    is_test = key in tables and part_of(tables[key]) == "test"
    return (is_test and other_part(tables, key)) or key


def for_testing(tables: Tables, key: str) -> str:
    """The test table that goes with a training table, or else ""."""
    return other_part(tables, key) if key in tables and part_of(tables[key]) == "training" else ""


def _splits(table: Dataset) -> list[Step]:
    return [step for step in (table.recipe.steps if table.recipe else ()) if step.kind == "split"]


def _history(table: Dataset) -> object:
    *earlier, last = (step.options for step in _splits(table))
    return table.origin, earlier, {**last, "part": ""}
