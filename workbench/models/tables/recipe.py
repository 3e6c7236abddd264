"""How a table came to be: the file that it was read from, and the steps that prepared it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from workbench.models.tables.dataset import Dataset


@dataclass(frozen=True, eq=False)
class Step:
    """`options` are the settings of the operation of this `kind`. `other` is the table that it appends or joins.

    `report` says what the step did when it last ran.
    """

    kind: str
    options: Mapping[str, Any]
    other: "Dataset | None" = None
    report: str = ""


@dataclass(frozen=True, eq=False)
class Recipe:
    """`base` is the table before any step. It came from the file at `path`, if any, read with the options `reading`."""

    base: "Dataset"
    steps: tuple[Step, ...] = ()
    path: str | None = None
    reading: Mapping[str, Any] = field(default_factory=dict)
