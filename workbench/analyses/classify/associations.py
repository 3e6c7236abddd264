"""Ranks the columns by how strongly each goes with a category, and says which do so beyond chance."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, NamedTuple

import numpy as np

from workbench.analyses.analysis import Analysis
from workbench.analyses.classify.inputs import classes_of
from workbench.analyses.explain.charts import bars, ranking
from workbench.analyses.inputs import Input
from workbench.analyses.settings import REQUIRED, Settings, option, seed_option
from workbench.analyses.tables.observed import as_observed
from workbench.analyses.tables.roles import check_cells, one_row_a_case, related_rows
from workbench.analyses.tables.variables import ignore_option, include_option, named_columns, usable_columns
from workbench.arrays import Integers
from workbench.engine.classify.association import association, holm
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.models.figures.figure import Axis, Figure
from workbench.models.result import Result, Table
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset
from workbench.models.tables.intervals import as_states, spanning_note
from workbench.wording import counted, percent, quoted

_LEVEL = 0.05
_FEWEST_ROWS_QUOTED = 5
_METHOD = (
    "Each column is taken alone, on the rows that have it, with numbers cut into ranges. So one may only stand in for "
    "another, and none need be a cause. Strength runs from 0 to 1 (Cramér's V). The p-values are from chi-square "
    "tests, and allow for the number of columns tried."
)


@dataclass(frozen=True)
class AssociationInputs:
    table: Annotated[Dataset, Input("Table", "The cases, one a row.")]


class AssociationSettings(Settings):
    target: str = option(REQUIRED, "Target", "The column to explain.", columns=("category", "number"), metavar="COLUMN")
    ignore: tuple[str, ...] = ignore_option(advanced=True)
    include: tuple[str, ...] = include_option()
    seed: int = seed_option()


class _Ranked(NamedTuple):
    column: str
    strength: float
    p_value: float
    rows: int
    pattern: str

    @property
    def matters(self) -> bool:
        return self.p_value < _LEVEL


def run(inputs: AssociationInputs, settings: AssociationSettings, progress: Progress) -> Result:
    name = inputs.table.column(settings.target, "target").name
    table, fill_notes = as_observed(inputs.table, named_columns(inputs.table, settings.include, "include"))
    table, count_notes = one_row_a_case(table, [name])
    check_cells(table, [name])
    target = classes_of(table.column(name))
    columns, notes = usable_columns(table, {name, *settings.ignore}, settings.include, progress)
    if not columns:
        problem = f"“{table.name}” has no column to compare with “{name}”."
        raise InputError(" ".join([problem, *notes, "Add or include a category or number column."]))
    effects = np.ones(len(columns))
    if related := related_rows(table, [name]):
        effects += related.likenesses([target]) * related.likenesses(columns)
        notes.append(related.note("The p-values allow for that"))
    random = np.random.default_rng(settings.seed)
    found = []
    for done, (column, effect) in enumerate(zip(columns, effects.tolist(), strict=True)):
        progress.report(done / len(columns))
        cut = as_states(column)
        notes += spanning_note(column, cut.values < 0)
        counts = _cross_table(cut, target)
        strength, p_value = association(counts, effect, _LEVEL / len(columns), random)
        found.append(_Ranked(column.name, strength, p_value, int(counts.sum()), _pattern(counts, cut, target)))
    adjusted = holm(np.array([each.p_value for each in found])).tolist()
    found = [each._replace(p_value=p_value) for each, p_value in zip(found, adjusted, strict=True)]
    found.sort(key=lambda each: (not each.matters, -each.strength, each.p_value))
    first = found[0]
    return Result(
        _headline(name, found),
        f"{first.column}: {first.pattern}. {_METHOD}" if first.matters and first.pattern else _METHOD,
        (_figure(name, found),),
        (_table(found),),
        (*fill_notes, *count_notes, *notes),
        {"columns": [{**each._asdict(), "matters": each.matters} for each in found]},
    )


def _cross_table(column: Column, target: Column) -> Integers:
    known = (column.values >= 0) & (target.values >= 0)
    states, classes = len(column.states), len(target.states)
    cells = column.values[known].astype(np.intp) * classes + target.values[known]
    return np.bincount(cells, minlength=states * classes).reshape(states, classes)


def _pattern(counts: Integers, column: Column, target: Column) -> str:
    """The class whose share differs most between two states that have rows enough. Of two classes, the last."""
    states = np.flatnonzero(counts.sum(axis=1) >= _FEWEST_ROWS_QUOTED)
    if len(states) < 2:
        return ""
    shares = counts[states] / counts[states].sum(axis=1, keepdims=True)
    chosen = 1 if len(target.states) == 2 else int(np.ptp(shares, axis=0).argmax())
    order = np.argsort(shares[:, chosen], kind="stable")
    most, least = (percent(shares[at, chosen]) for at in order[[-1, 0]])
    high, low = (column.states[states[at]] for at in order[[-1, 0]])
    return f"{target.name} is “{target.states[chosen]}” in {most} of rows with “{high}”, and {least} with “{low}”"


def _headline(target: str, found: Sequence[_Ranked]) -> str:
    clear = [each.column for each in found if each.matters]
    tried = counted(len(found), "column")
    if not clear:
        return f"No column goes with “{target}” more than chance would explain, of {tried} tried."
    if len(clear) == 1:
        return f"Only “{clear[0]}” clearly goes with “{target}”, of {tried} tried."
    return (
        f"“{clear[0]}” goes most strongly with “{target}”, then {quoted(clear[1:3])}. "
        f"The link is clear for {len(clear):,} of {tried}."
    )


def _figure(target: str, found: Sequence[_Ranked]) -> Figure:
    strengths, is_clear = np.array([each.strength for each in found]), np.array([each.matters for each in found])
    layers = (
        bars(np.where(is_clear, strengths, np.nan), "clear", "accent"),
        bars(np.where(is_clear, np.nan, strengths), "could be chance", "faint"),
    )
    axis = Axis("Strength (Cramér's V)", limits=(0, 1))
    return ranking(f"What goes with {target}", [each.column for each in found], axis, *layers)


def _table(found: Sequence[_Ranked]) -> Table:
    rows = tuple(
        (each.column, each.strength, each.p_value, each.rows, each.pattern if each.matters else "Could be chance")
        for each in found
    )
    return Table("Columns, ranked", ("Column", "Strength", "p-value", "Rows", "Pattern"), rows, {"p-value": "p-value"})


ASSOCIATIONS = Analysis("associations", "What drives it", run)
