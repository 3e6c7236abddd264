"""The table of hypotheses with their priors and chances, as it is typed or read from a file."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from workbench import limits
from workbench.analyses.tables.typed_cells import Cells, cell_numbers, distinct_names, named_rows
from workbench.arrays import Floats
from workbench.errors import InputError
from workbench.models.matching import match_names
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset
from workbench.wording import number

FIXED_HEADINGS = ("Hypothesis", "Prior")
CANDY_BAGS: Cells = (
    (*FIXED_HEADINGS, "chocolate", "lemon"),
    ("All chocolate", "0.1", "1", "0"),
    ("75% chocolate", "0.2", "0.75", "0.25"),
    ("Half and half", "0.4", "0.5", "0.5"),
    ("25% chocolate", "0.2", "0.25", "0.75"),
    ("All lemon", "0.1", "0", "1"),
)
SCALE_THEM = "Correct them (fractions such as 1/3 are understood), or scale them to 1."
FIELD = "hypotheses"


@dataclass(frozen=True)
class Hypotheses:
    names: tuple[str, ...]
    outcomes: tuple[str, ...]
    priors: Floats
    chances: Floats

    @classmethod
    def typed(cls, cells: Cells) -> "Hypotheses":
        """As they stand, whatever they sum to."""
        outcomes = distinct_names(cells[0][2:], "outcome", FIELD)
        if len(outcomes) < 2:
            raise InputError("At least two outcomes are needed, each with a column. Add an outcome.", FIELD)
        limits.OUTCOMES.check(len(outcomes), "The table of hypotheses", "Merge rare outcomes.")
        names, rows = named_rows(cells[1:], "hypothesis", FIELD)
        numbers = cell_numbers(names, ("Prior", *outcomes), rows, FIELD, most=1e300)
        return cls(names, outcomes, numbers[:, 0], numbers[:, 1:])

    def check_sums(self) -> None:
        totals = {"The priors": self.priors.sum()}
        totals |= {f"The chances under “{name}”": row.sum() for name, row in zip(self.names, self.chances, strict=True)}
        for what, total in totals.items():
            if abs(total - 1) > 1e-5:
                raise InputError(f"{what} sum to {number(total, 6)}, not 1. {SCALE_THEM}", FIELD)

    def scaled(self) -> "Hypotheses":
        totals = self.chances.sum(axis=1, keepdims=True)
        if not self.priors.any() or not totals.all():
            raise InputError("Numbers that are all 0 cannot be scaled to 1. Raise one of them.", FIELD)
        return replace(self, priors=self.priors / self.priors.sum(), chances=self.chances / totals)


def cells_of(table: Dataset) -> Cells:
    """A table with the columns `hypothesis`, `prior` and one for each outcome, as if it had been typed."""
    limits.TYPED_CELLS.check(table.rows * len(table.columns), f"“{table.name}”", "Use fewer hypotheses.")
    name, prior = table.column("hypothesis"), table.column("prior")
    outcomes = [column for column in table.columns if column not in (name, prior)]

    def text(column: Column, row: int) -> str:
        """The reader knows the file's decimal mark, but reads 50% as 50."""
        typed = (column.cell(row) if column.typed is None else column.typed[row].as_py()) or ""
        is_read = column.kind == "number" and column is not name and not math.isnan(column.values[row])
        return f"{column.values[row]:.15g}" if is_read and "%" not in typed else typed

    rows = (tuple(text(column, row) for column in (name, prior, *outcomes)) for row in range(table.rows))
    return ((*FIXED_HEADINGS, *(column.name for column in outcomes)), *rows)


def holds_hypotheses(table: Dataset) -> bool:
    return len(match_names(FIXED_HEADINGS, table.names)) == len(FIXED_HEADINGS)


def starter_cells(outcomes: Sequence[str]) -> Cells:
    """Something to edit: all outcomes equally likely, or one of them three times as likely as each other."""
    limits.OUTCOMES.check(len(outcomes), "That column", "Merge rare outcomes, or choose another column.")
    count = len(outcomes)
    prior = f"1/{count + 1}"
    leaning = (
        (f"Mostly {name}", prior, *(f"{3 if other == name else 1}/{count + 2}" for other in outcomes))
        for name in outcomes
    )
    return ((*FIXED_HEADINGS, *outcomes), ("All alike", prior, *[f"1/{count}"] * count), *leaning)
