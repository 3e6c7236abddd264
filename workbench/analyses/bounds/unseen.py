"""How much of the future a sample has already seen, and what that guarantees about the error on the rest."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal

import numpy as np

from workbench.analyses.analysis import Analysis
from workbench.analyses.bounds import confidence as sure
from workbench.analyses.bounds.confidence import needed, rounded_down, rounded_up
from workbench.analyses.bounds.inputs import input_columns
from workbench.analyses.inputs import Input
from workbench.analyses.settings import Settings, option
from workbench.analyses.tables.observed import as_observed
from workbench.analyses.tables.roles import one_row_a_subject
from workbench.arrays import Integers
from workbench.engine.bounds import coverage
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.models.figures.figure import Axis, Figure, Layer, Line, Points
from workbench.models.result import Cell, Result, Table
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset
from workbench.models.tables.roles.clues import cell_codes
from workbench.wording import counted, percent

_TYPED: dict[str, Any] = {"shown_if": {"source": ("typed",)}}
_INPUTS: dict[str, Any] = {"shown_if": {"source": ("dataset",)}, "columns": ()}
_TEST: dict[str, Any] = {"shown_if": {"source": ("typed", "dataset")}, "blank": "No test"}
_AT_MOST = "At most"


class UnseenSettings(Settings):
    source: Literal["typed", "dataset", "column"] = option(
        "typed", "Counts come from", "Type the counts, or have them counted in a table.", in_command=False,
        exclusive=True,
        choices={"typed": "Typed numbers", "dataset": "A table's inputs", "column": "One column's values"},
    )  # fmt: skip
    rows: int | None = option(
        None, "Cases, n", "How many cases the sample has.", ge=1, le=10**10, first=4177, blank="", **_TYPED
    )
    repetitions: int | None = option(
        None, "Repetitions, r: cases less distinct inputs",
        "The inputs 1, 3, 4, 1, 2 have one repetition, not two.", ge=0, first=0, blank="", **_TYPED,
    )  # fmt: skip
    target: str | None = option(
        None, "Target", "The column to predict, which is not an input.", blank="None", **_INPUTS
    )
    columns: tuple[str, ...] = option(
        (), "Inputs (if none is ticked, all but identifiers)",
        "The columns that describe a case; by default all but the target, identifiers and predictions.", **_INPUTS,
    )  # fmt: skip
    column: str | None = option(
        None, "Values to count", "Asks how likely this one column's next value is to be new.",
        columns=(), blank="Choose…", shown_if={"source": ("column",)},
    )  # fmt: skip
    confidence: float = sure.confidence_option()
    trials: int | None = option(
        None, "Test cases", "With a model's test result, also bounds its error on unseen inputs.",
        ge=1, le=sure.MOST_CASES, **_TEST,
    )  # fmt: skip
    errors: int | None = option(None, "Errors on them", "How many test cases the model got wrong.", ge=0, **_TEST)
    singletons: int | None = option(
        None, "Inputs seen exactly once", "If you know it, this gives the Good-Turing estimate and two more bounds.",
        ge=0, advanced=True, blank="Not known", **_TYPED,
    )  # fmt: skip
    delta: float | None = sure.delta_option()


@dataclass(frozen=True)
class _Sample:
    rows: int
    repetitions: int
    singletons: int | None
    notes: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()

    @classmethod
    def of(cls, occurrences: Integers, columns: list[Column], notes: list[str]) -> "_Sample":
        rows, names = int(occurrences.sum()), tuple(column.name for column in columns)
        return cls(rows, rows - len(occurrences), int(np.count_nonzero(occurrences == 1)), tuple(notes), names)

    @property
    def counts(self) -> tuple[int, int, int | None]:
        return self.rows, self.repetitions, self.singletons


@dataclass(frozen=True)
class UnseenInputs:
    table: Annotated[
        Dataset | None,
        Input("Table", "The cases, in place of typed counts.", "table", needed_if={"source": ("dataset", "column")}),
    ] = None


def run(inputs: UnseenInputs, settings: UnseenSettings, progress: Progress) -> Result:
    delta = sure.risk(settings)
    sample = _typed(settings) if inputs.table is None else _counted(inputs.table, settings, progress)
    result = _covered(sample, delta)
    if settings.trials is not None or settings.errors is not None:
        return _with_guarantee(result, sample, needed(settings, "errors"), needed(settings, "trials"), delta)
    return _about_next_value(result, sample, delta) if settings.source == "column" else result


def _typed(settings: UnseenSettings) -> _Sample:
    rows, repetitions, singletons = needed(settings, "rows"), needed(settings, "repetitions"), settings.singletons
    if repetitions >= rows:
        raise InputError(f"The first case is never a repetition. Enter at most {rows - 1:,}.", "repetitions")
    least, most = max(0, rows - 2 * repetitions), rows - repetitions - bool(repetitions)
    if singletons is not None and not least <= singletons <= most:
        raise InputError(f"With these cases and repetitions, this must be {least:,} to {most:,}.", "singletons")
    return _Sample(rows, repetitions, singletons)


def _counted(table: Dataset, settings: UnseenSettings, progress: Progress) -> _Sample:
    of_column = settings.source == "column"
    modelled = [table.column(needed(settings, "column"), "column").name] if of_column else settings.columns
    table, fill_notes = as_observed(table)
    table, notes = one_row_a_subject(table, modelled)
    sample = _values(table.column(modelled[0])) if of_column else _cases(table, settings, progress)
    return replace(sample, notes=(*fill_notes, *notes, *sample.notes))


def _values(column: Column) -> _Sample:
    if column.missing == len(column):
        raise InputError(f"“{column.name}” has no values. Choose another column.", "column")
    codes, _ = cell_codes(column)
    times = np.bincount(codes[codes >= 0])
    notes = [f"Left out {counted(column.missing, 'missing value')}."] if column.missing else []
    return _Sample.of(times[times > 0], [column], notes)


def _cases(table: Dataset, settings: UnseenSettings, progress: Progress) -> _Sample:
    if not table.rows:
        raise InputError(f"“{table.name}” has no rows. Choose a table with cases in it.")
    target = [table.column(settings.target, "target")] if settings.target else []
    columns, notes = input_columns(table, settings.columns, target)
    if not target and not settings.columns:
        notes.append("No target is chosen, so the answers count as an input. That can hide repetitions.")
    if any(column.missing for column in columns):
        notes.append("A missing cell counts as a value of its own.")

    def coded() -> Iterator[tuple[Integers, int]]:
        for index, column in enumerate(columns):
            progress.report(index / len(columns), "Comparing cases")
            yield cell_codes(column)

    return _Sample.of(coverage.occurrences(coded(), table.rows), columns, notes)


def _covered(sample: _Sample, delta: float) -> Result:
    rows, repetitions, singletons = sample.counts
    bound, by_repetitions = (coverage.coverage_bound(rows, repetitions, known, delta) for known in (singletons, None))
    values: dict[str, Any] = {"rows": rows, "repetitions": repetitions, "repetition_bound": by_repetitions}
    lines: list[tuple[Cell, ...]] = [("Repetition", by_repetitions, "Repetitions are very few")]
    facts = f"{counted(rows, 'case')} with {counted(repetitions, 'repetition')}."
    if singletons is not None:
        values |= {
            "singletons": singletons,
            "missing_mass": singletons / rows,
            "singleton_bound": float(coverage.singleton_bound(rows, singletons, delta)),
            "good_turing_bound": float(coverage.good_turing_bound(rows, singletons, delta)),
            "columns": sample.columns,
        }
        lines += [
            ("Singleton", values["singleton_bound"], "There are more repetitions"),
            ("Good-Turing", values["good_turing_bound"], "You want the classical bound"),
            ("Better of the first two", bound, "You choose after looking: each gets δ/2"),
        ]
        facts += (
            f" {counted(singletons, 'input')} occurred just once, so the Good-Turing estimate of the missing mass "
            f"(the chance of a new input) is {percent(singletons / rows)}."
        )
    if bound < 1:
        headline = f"{sure.with_confidence(delta)}, at most {rounded_up(bound)} of new cases repeat an input seen here."
        facts += f" Any model's error on unseen inputs is within {rounded_up(bound)[:-1]} points of its usual one."
    else:
        headline = "The bound is 100%, which is uninformative: new cases might all repeat an input seen here."
    headings = ("Bound on the share already seen", _AT_MOST, "Use it when")
    return Result(
        headline,
        f"{facts} This holds if the cases were drawn independently, like future ones.",
        (_figure(sample, delta, values),),
        (Table("", headings, tuple(lines), {_AT_MOST: "upper bound"}, len(lines) - 1),),
        sample.notes,
        {**values, "coverage_bound": bound},
    )


def _about_next_value(result: Result, sample: _Sample, delta: float) -> Result:
    least = 1 - result.values["coverage_bound"]
    floor = f" {sure.with_confidence(delta)} it is at least {rounded_down(least)}." if least else ""
    chance = result.values["missing_mass"]
    size = f"about {percent(chance)}" if chance else f"estimated at less than 1 in {sample.rows:,}"
    return replace(
        result,
        headline=f"The chance that the next value of “{sample.columns[0]}” is new is {size}.",
        detail=f"{sample.singletons:,} of its {counted(sample.rows, 'value')} occurred just once (the Good-Turing "
        f"estimate).{floor} This holds if the values were drawn independently, like future ones.",
    )


def _with_guarantee(result: Result, sample: _Sample, errors: int, trials: int, delta: float) -> Result:
    sure.check_errors(errors, trials)
    error, covered, unseen = coverage.unseen_error_bound(*sample.counts, errors, trials, delta)
    headline = sure.guarantee(delta, "the error on inputs not seen here", unseen)
    detail = (
        f"{counted(errors, 'error')} in {counted(trials, 'test case')} put the ordinary error at no more than "
        f"{rounded_up(error)}, and at most {rounded_up(covered)} of new cases repeat one of these {sample.rows:,}. "
        "This holds if all cases were drawn independently, like future ones, and the test played no part in training."
    )
    parts = (
        ("Ordinary error, E", error, delta / 2),
        ("Share already seen, c", covered, delta / 2),
        ("Error on unseen inputs, E / (1 − c)", unseen, delta),
    )
    guarantee = Table("", ("Guarantee", _AT_MOST, "Risk"), parts, {_AT_MOST: "upper bound"}, 2)
    alone = replace(result.tables[0], title="Without a test, using all of the risk", emphasised=None)
    values = {**result.values, "unseen_error_bound": unseen}
    return replace(result, headline=headline, detail=detail, tables=(guarantee, alone), values=values)


def _figure(sample: _Sample, delta: float, values: dict[str, Any]) -> Figure:
    # Sizes come from a fixed grid, so that typing another n reuses the curves. It thins where they are flat.
    power = math.log10(sample.rows)
    powers = np.append(np.arange(0, 5, 1 / 8), np.arange(5, 11, 1 / 2))
    sizes = np.unique((10 ** powers[(powers > min(2, power) - 0.1) & (powers <= max(6, power + 0.5))]).round())
    layers: list[Layer] = []
    for colour, repetitions in enumerate((0, 1, 10)):
        fitting = sizes[sizes > repetitions]
        curve = np.array([coverage.repetition_bound(int(size), repetitions, delta) for size in fitting])
        layers.append(Line(fitting, curve, f"r = {repetitions}", colour))
    fine = np.geomspace(sizes[0], sizes[-1], 200).round()
    layers.append(Line(fine, coverage.good_turing_bound(fine, fine, delta), "Good-Turing, r = 0", "muted", True))
    at = np.array([sample.rows])
    mine = f"Your data, r = {sample.repetitions:,}"
    layers.append(Points(at, np.array([values["repetition_bound"]]), mine, "text", size=11))
    if sample.singletons is not None:
        layers.append(Points(at, np.array([values["singleton_bound"]]), "Your singleton bound", "text", "diamond", 13))
    axes = Axis("Cases", "log", "whole"), Axis("Share already seen, at most", style="percent", limits=(0, 1))
    return Figure("The repetition bound as the sample grows", *axes, tuple(layers))


UNSEEN = Analysis("unseen", "Unseen cases", run)
