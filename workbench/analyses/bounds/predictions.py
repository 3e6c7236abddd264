"""Which predictions were wrong, on the rows where that can fairly be judged."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from workbench import limits
from workbench.analyses.tables.observed import as_observed
from workbench.analyses.tables.roles import Subjects, one_row_a_case, related_rows
from workbench.arrays import Flags, Integers
from workbench.errors import InputError
from workbench.models.matching import folded, match_names
from workbench.models.result import Result
from workbench.models.tables.column import Column, recoded
from workbench.models.tables.dataset import Dataset
from workbench.wording import counted, quoted

_PREDICTION, _TRUTH = re.compile(r"(?i)predict|guess|\bpred\b|_pred"), re.compile(r"(?i)tru|actual|label|target|class")

UNTESTED = "untested"
"""The key, among a result's values, that is true when there is no bound for want of a proper test."""


@dataclass(frozen=True)
class Mistakes:
    """`wrong` is (prediction columns, rows that count); it has no rows if the predictions were trained on them all.

    `related` says which of those rows belong together, if any do.
    """

    names: tuple[str, ...]
    wrong: Flags
    notes: tuple[str, ...]
    related: Subjects | None = None

    @property
    def trials(self) -> int:
        return self.wrong.shape[1]

    def errors(self) -> list[int]:
        return [int(np.count_nonzero(row)) for row in self.wrong]

    def independent(self) -> "Mistakes":
        """With one row of each subject, drawn at random."""
        if self.related is None:
            return self
        rows, note = self.related.one_of_each()
        return Mistakes(self.names, self.wrong[:, rows], (*self.notes, note))

    def refusal(self) -> Result:
        return Result(
            "No bound can be given: these predictions were made on their own training rows.",
            f"A model fits the rows that shaped it better than new ones, so the error of {quoted(self.names)} here "
            "says little about new cases. Set some rows aside, train on the rest, and predict the rows set aside.",
            values={UNTESTED: True},
        )


def likely_columns(table: Dataset) -> dict[str, str]:
    """The options `prediction` and `truth`, as far as the columns' history, names and states give them away."""
    labels = [column for column in table.columns if column.kind == "category" and not column.intervals]
    made = [column for column in labels if column.trained_on is not None or _PREDICTION.search(column.name)]
    if not made:
        return {}
    guess, states = made[-1], set(map(folded, made[-1].states))
    alike = [column.name for column in labels if column not in made and states <= set(map(folded, column.states))]
    named = [name for name in alike if folded(name) in folded(guess.name)] or list(filter(_TRUTH.search, alike))
    truth = max(named, key=len) if named else alike[0] if len(alike) == 1 else None
    return {"prediction": guess.name, **({"truth": truth} if truth else {})}


def find_mistakes(table: Dataset, truth_name: str, predictions: Sequence[tuple[str, str]]) -> Mistakes:
    """`predictions` pairs each column's name with the option that chose it."""
    modelled = [table.column(name, field).name for name, field in ((truth_name, "truth"), *predictions)]
    table, fill_notes = as_observed(table, kept=modelled[1:])
    table, case_notes = one_row_a_case(table, modelled)
    related = related_rows(table, modelled)
    truth = table.column(truth_name, "truth")
    columns = [table.column(name, field) for name, field in predictions]
    known = ~truth.is_missing()
    notes = [*fill_notes, *case_notes]
    if not known.any():
        raise InputError(f"“{truth.name}” has no values. Choose the column with the true answers.", "truth")
    if truth.missing:
        notes.append(f"Left out {counted(truth.missing, 'row')} with no true answer in “{truth.name}”.")
    fresh = known.copy()
    for trained_on in {column.trained_on for column in columns}:
        if trained_on is not None:
            fresh &= ~trained_on.contains(table.row_ids())
    if trained := int(known.sum() - fresh.sum()):
        notes.append(f"Left out {counted(trained, 'row')} that the model was trained on.")
    if related and (tainted := fresh & related.spread(known & ~fresh)).any():
        notes.append(f"Left out {counted(tainted.sum(), 'more row')} of subjects that the model was trained on.")
        fresh &= ~tainted
    limits.check_memory(len(columns) * table.rows, "Comparing these columns", "Choose fewer.")
    (codes, labels), rows = truth.categories(), np.flatnonzero(fresh)
    wrong = np.zeros((len(columns), len(rows)), dtype=np.bool_)
    for index, (column, (_, field)) in enumerate(zip(columns, predictions, strict=True)):
        if column is truth:
            raise InputError(f"“{truth.name}” holds the true answers. Choose a column of predictions.", field)
        if column.missing == len(column):
            raise InputError(f"“{column.name}” has no values. Choose a column of predictions.", field)
        if len(rows):
            wrong[index] = _as_true_labels(column.take(rows), truth.name, labels, field, notes) != codes[rows]
    return Mistakes(tuple(column.name for column in columns), wrong, tuple(notes), related and related.take(rows))


def _as_true_labels(column: Column, truth: str, labels: Sequence[str], field: str, notes: list[str]) -> Integers:
    codes, predicted = column.categories()
    matches, places = match_names(predicted, labels), {label: place for place, label in enumerate(labels)}
    if strange := [label for label in predicted if label not in matches]:
        if not matches:
            raise InputError(
                f"“{column.name}” holds {quoted(predicted, 4)}, but “{truth}” holds {quoted(labels, 4)}. "
                "Choose columns with the same labels, or rename their states in the Data panel.",
                field,
            )
        notes.append(f"“{column.name}” predicts {quoted(strange, 4)}, which “{truth}” never holds: counted as errors.")
    if column.missing:
        notes.append(f"“{column.name}” has no prediction in {counted(column.missing, 'row')}: counted as errors.")
    return recoded(codes, [places[matches[label]] if label in matches else -1 for label in predicted])
