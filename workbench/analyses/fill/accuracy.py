"""What is said and shown of the cells that were filled, and of the trial on hidden ones."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from workbench.analyses.tables.profile import short
from workbench.arrays import Floats
from workbench.engine.fill.trial import Trial
from workbench.models.figures.figure import Axis, Bars, Figure, Line, Points
from workbench.models.result import Cell, Table
from workbench.models.tables.column import Column
from workbench.wording import counted, quoted, some_of

_MOST_BARS = 16
_MOST_POINTS = 500
_NO_BETTER = 0.97


@dataclass(frozen=True, eq=False)
class Accuracy:
    """Errors are the root mean square for numbers, and the share that are wrong for labels."""

    column: Column
    cells: int
    model: str
    trial: Trial | None
    is_number: bool

    @property
    def hidden(self) -> int:
        return 0 if self.trial is None else len(self.trial.truth)

    @property
    def error(self) -> float | None:
        return None if self.trial is None else self._error(self.trial, self.trial.guessed)

    @property
    def plain_error(self) -> float | None:
        return None if self.trial is None else self._error(self.trial, self.trial.plain)

    @property
    def error_left(self) -> float | None:
        """As a share of that of the mean or the commonest label."""
        return self.error / self.plain_error if self.error is not None and self.plain_error else None

    def _error(self, trial: Trial, guesses: Floats) -> float:
        if self.is_number:
            return float(np.average(np.square(guesses - trial.truth), weights=trial.weights) ** 0.5)
        return float(np.average(guesses != trial.truth, weights=trial.weights))

    def as_values(self) -> dict[str, Any]:
        names = ("cells", "model", "hidden", "error", "plain_error")
        return dict(zip(names, (self.cells, self.model, self.hidden, self.error, self.plain_error), strict=True))


def verdict(found: Sequence[Accuracy]) -> str:
    """A sentence, or nothing if no cell could be hidden."""
    parts = []
    if left := [each.error_left for each in found if each.is_number and each.error_left is not None]:
        gain = 1 - float(np.mean(left))
        closer = f"{gain:.0%} closer than" if gain > 1 - _NO_BETTER else "no closer than"
        parts.append(f"its numbers were {closer} the column’s mean")
    if labels := [each for each in found if not each.is_number and each.hidden]:
        errors = np.array([(each.error, each.plain_error) for each in labels], dtype=float)
        right, plain = 1 - np.average(errors, axis=0, weights=[each.cells for each in labels])
        parts.append(f"{right:.0%} of its labels were right, against {plain:.0%} for the commonest")
    hidden = counted(sum(each.hidden for each in found), "known cell")
    return f"On {hidden} that it hid from itself, {' and '.join(parts)}." if parts else ""


def accuracy_warnings(found: Sequence[Accuracy]) -> list[str]:
    warnings = []
    if weak := [each.column.name for each in found if (each.error_left or 0) > _NO_BETTER]:
        warnings.append(
            f"The other columns say little about {quoted(weak)}: the guesses were no better than the mean or the "
            "commonest label."
        )
    if untried := [each.column.name for each in found if each.column.missing and not each.hidden]:
        warnings.append(f"There are too few known cells to try the guesses on in {quoted(untried)}.")
    return warnings


def accuracy_tables(found: Sequence[Accuracy]) -> tuple[Table, ...]:
    def rows(is_number: bool) -> tuple[tuple[Cell, ...], ...]:
        return tuple(
            (each.column.name, each.cells, each.hidden, each.error, each.plain_error, each.model)
            for each in found
            if each.is_number == is_number
        )

    first = ("Column", "Filled", "Tried on")
    shares: dict[str, Any] = {"Wrong": "percent", "With the commonest": "percent"}
    tables = (
        Table("Numbers", (*first, "Typical error", "With the mean", "Model"), rows(True)),
        Table("Labels", (*first, *shares, "Model"), rows(False), shares),
    )
    return tuple(table for table in tables if table.rows)


def accuracy_figures(found: Sequence[Accuracy]) -> tuple[Figure, ...]:
    """Of the columns with the most gaps."""
    tried = sorted((each for each in found if each.error_left is not None), key=lambda each: -each.cells)
    figures = [_errors_left(tried[:_MOST_BARS], len(tried))] if len(tried) > 1 else []
    for each in [each for each in tried if each.is_number][:1]:
        assert each.trial is not None
        figures.append(_guessed_and_true(each.column.name, each.trial))
    return tuple(figures)


def _errors_left(tried: Sequence[Accuracy], columns: int) -> Figure:
    left = np.array([each.error_left for each in tried], dtype=float)
    return Figure(
        "Error on hidden cells" + some_of(len(tried), columns, "the {} of {} columns with the most gaps"),
        Axis("As a share of a plain guess’s error", style="percent", limits=(0, max(1.0, left.max()) * 1.05)),
        Axis("", categories=tuple(short(each.column.name, 24) for each in tried), inverted=True),
        (Bars(np.arange(len(tried)), left, thickness=0.6, horizontal=True),),
    )


def _guessed_and_true(name: str, trial: Trial) -> Figure:
    truth, guessed = trial.truth[:_MOST_POINTS], trial.guessed[:_MOST_POINTS]
    ends = np.array([guessed.min(), guessed.max()])
    layers = Line(ends, ends, colour="muted", dashed=True, width=1), Points(guessed, truth, size=6)
    return Figure(f"Hidden cells of “{short(name, 24)}”", Axis("Guess"), Axis("True value"), layers)
