"""A table of cases, and the recipe that made it. Each holds the other, so they share a file."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from workbench.arrays import Integers
from workbench.checks import Checked, check_shapes
from workbench.errors import InputError
from workbench.models.matching import match_names
from workbench.models.revision import Revised
from workbench.models.tables.column import Column
from workbench.models.tables.roles.finding import roles_to_ask
from workbench.models.tables.roles.role import Roles
from workbench.wording import counted, percent, quoted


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
class Withheld:
    """The first steps of a table that was saved without its dropped columns. Only the file can replay them.

    `source` is what they began with, in the columns that were kept. It serves to recognise the file's rows.
    """

    source: "Dataset"
    steps: tuple[Step, ...]


@dataclass(frozen=True, eq=False)
class Recipe:
    """`base` is the table before the `steps`. It came from the file at `path`, if any, read with the options `reading`,
    and through any steps that are `withheld`.
    """

    base: "Dataset"
    steps: tuple[Step, ...] = ()
    path: str | None = None
    reading: Mapping[str, Any] = field(default_factory=dict)
    withheld: Withheld | None = None

    @property
    def source(self) -> "Dataset":
        return self.base if self.withheld is None else self.withheld.source

    @property
    def all_steps(self) -> tuple[Step, ...]:
        return self.steps if self.withheld is None else (*self.withheld.steps, *self.steps)


@dataclass(frozen=True, eq=False)
class Dataset(Revised, Checked):
    """Columns of equal length. `notes` say what was assumed or passed over in reading it.

    A row's id follows it through filtering and splitting: it is `origin` plus its place in `positions`, or in the
    table. A file's origin comes from its content, so opening it twice gives the same ids; the rows of a changed file
    get their old ids back through `positions`.

    A table made from this one by `replace` or `take` has no `recipe`, since the steps would not reproduce it.

    Its roles are `settled` when it is opened, and follow it from there. Ask for `roles`: a table that was made some
    other way has them worked out on first use.

    A table that `is_result` of an analysis is written with its untouched columns as they were read.
    """

    columns: tuple[Column, ...]
    notes: tuple[str, ...] = ()
    origin: int = field(default_factory=lambda: secrets.randbits(61))
    positions: Integers | None = None
    settled: Roles | None = None
    is_result: bool = False
    recipe: Recipe | None = field(default=None, init=False, repr=False)

    def __post_init__(self) -> None:
        if len({len(column) for column in self.columns}) > 1:
            raise ValueError("columns differ in length")

    def check(self) -> None:
        if self.columns:
            check_shapes((self.columns[0].stored, "rows"), (self.positions, "rows"))
            for original in self.settled.originals if self.settled else ():
                check_shapes((self.columns[0], "rows"), (original, "rows"))

    @property
    def rows(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)

    @cached_property
    def roles(self) -> Roles:
        return self.settled or roles_to_ask(self.columns)

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        return dict(zip(self.names, self.columns, strict=True))

    def column(self, name: str, field: str | None = None) -> Column:
        """Forgives case and spaces. `field` is the setting to blame if there is no such column."""
        found = name if name in self._by_name else match_names([name], self.names).get(name)
        if found is None:
            raise InputError(f"“{self.name}” has no column “{name}”. Its columns are {quoted(self.names, 12)}.", field)
        return self._by_name[found]

    def row_ids(self) -> Integers:
        return self.origin + (np.arange(self.rows) if self.positions is None else self.positions)

    def take(self, rows: Integers) -> "Dataset":
        columns = tuple(column.take(rows) for column in self.columns)
        positions = self.row_ids()[rows] - self.origin
        return replace(self, columns=columns, positions=positions, settled=self.roles.for_other_rows())

    def made_by(self, recipe: Recipe) -> "Dataset":
        made = replace(self)
        object.__setattr__(made, "recipe", recipe)
        return made

    @cached_property
    def missing(self) -> int:
        return sum(column.missing for column in self.columns)

    @cached_property
    def filled(self) -> int:
        return sum(int(column.filled.sum()) for column in self.columns if column.filled is not None)

    @cached_property
    def gaps(self) -> int:
        """The missing cells, but for those of the columns that say how sure a filled cell is."""
        describing = (
            each for each in self.columns if self.filled and each.trained_on is not None and each.filled is None
        )
        return self.missing - sum(column.missing for column in describing)

    def summary(self) -> str:
        missing = self.gaps
        gaps = f"{percent(missing / (self.rows * len(self.columns)))} of cells" if missing else "no cells"
        filled = f", {self.filled:,} filled" if self.filled else ""
        return f"{counted(self.rows, 'row')}, {counted(len(self.columns), 'column')}, {gaps} missing{filled}"
