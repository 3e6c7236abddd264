"""The shape of a preparation step."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, ClassVar

from workbench.analyses.settings import Settings, option
from workbench.errors import InputError
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset


@dataclass(frozen=True)
class Outcome:
    table: Dataset
    report: str = ""


class Operation(Settings):
    """A step's settings, which know how to carry it out. `title` names it in menus."""

    title: ClassVar[str]
    needs_other: ClassVar[bool] = False

    def summary(self) -> str:
        """A few words for the list of steps."""
        raise NotImplementedError

    def apply(self, table: Dataset, other: Dataset) -> Outcome:
        """`other` is the table to append or join; for other steps it is empty."""
        raise NotImplementedError


def column_option(label: str, help: str, *kinds: str, optional: bool = False, **details: Any) -> Any:
    return option(None if optional else ..., label, help, columns=kinds, **details)


def with_changed(table: Dataset, changed: Iterable[Column]) -> Dataset:
    """Replaces the columns of the same names, and adds the others at the end."""
    return replace(table, columns=tuple({column.name: column for column in (*table.columns, *changed)}.values()))


def free_name(table: Dataset, name: str, field: str = "name") -> str:
    if not (name := name.strip()):
        raise InputError("Enter a name for the column.", field)
    if name in table.names:
        raise InputError(f"There is already a column named “{name}”. Choose another name.", field)
    return name
