"""Which columns a model can learn from."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from workbench import limits
from workbench.analyses.settings import option
from workbench.analyses.tables.hidden_codes import hidden_codes
from workbench.analyses.tables.identifiers import is_identifier
from workbench.analyses.tables.number_variables import Number, ScaleOf, as_numbers, in_ranges
from workbench.analyses.tables.observed import as_observed
from workbench.analyses.tables.roles import Counts, bookkeeping_columns, check_cells
from workbench.arrays import Integers
from workbench.engine.parallel import parallel_map
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset
from workbench.models.tables.intervals import as_states, cut_column, spanning_note
from workbench.wording import counted, quoted

MISSING_AT_RANDOM = "Missing cells are assumed to be missing at random."
PUT_BACK = "To use such a column, tick it under “Also use”, in Advanced."
_IDENTIFIER = "an identifier"
_SUBJECT = "the subject"
_MOST_STATES_PUT_BACK = 200
_CHANCE_OF_STATE = re.compile(r"P\((.+?)(?::| =) .+\)")
_SD_OF_PREDICTION = re.compile(r"(.+ predicted) sd")


def ignore_option(advanced: bool = False) -> Any:
    help = "Columns to leave out. Identifiers and constant columns are left out anyway."
    return option((), "Leave out", help, columns=(), advanced=advanced)


def include_option() -> Any:
    help = "Columns to use although they look like identifiers or a model wrote them, as it does in filling gaps."
    return option((), "Also use", help, columns=("category", "number"), advanced=True)


def named_columns(table: Dataset, names: Iterable[str], field: str) -> set[str]:
    """As the table spells them."""
    return {table.column(name, field).name for name in names}


def earlier_results(table: Dataset, included: Iterable[str] = ()) -> list[str]:
    """The columns that a model wrote, such as predictions. Learning from them would only find that model again."""
    kept = named_columns(table, included, "include")
    exported = _exported_predictions(table)
    written = (column for column in table.columns if column.trained_on is not None or column.name in exported)
    return [column.name for column in written if column.name not in kept and not column.intervals]


def _exported_predictions(table: Dataset) -> set[str]:
    """In a file, this program's predictions are known by the names that it gives them."""
    chances = [match for name in table.names if (match := _CHANCE_OF_STATE.fullmatch(name))]
    numbers = [match for name in table.names if (match := _SD_OF_PREDICTION.fullmatch(name))]
    labels = {f"Predicted {match[1]}" for match in chances}
    return {*(match[0] for match in (*chances, *numbers)), *labels, *(match[1] for match in numbers)}


def earlier_results_notes(table: Dataset, left_out: Sequence[str], used: Collection[str]) -> list[str]:
    notes = [f"Left out as the results of an earlier model: {quoted(left_out)}. {PUT_BACK}"] * bool(left_out)
    if written := [name for name in earlier_results(table) if name in used]:
        notes.append(f"A model wrote or filled {quoted(written)}, so what is found partly repeats that model.")
    return notes


def usable_columns(
    table: Dataset, ignored: Collection[str], included: Collection[str], progress: Progress
) -> tuple[list[Column], list[str]]:
    """The category and number columns that can carry a pattern, and notes on the others."""
    passed_over, kept = named_columns(table, ignored, "ignore"), named_columns(table, included, "include")
    table, fill_notes = as_observed(table, {*kept, *passed_over})
    earlier = [name for name in earlier_results(table, kept) if name not in passed_over]
    passed_over.update(earlier)
    bookkeeping = bookkeeping_columns(table)
    usable, left_out = [], defaultdict(list)
    for column in table.columns:
        progress.check()
        if column.name in passed_over:
            continue
        reason = bookkeeping.get(column.name) or flaw(column)
        if reason and not (reason in (_IDENTIFIER, _SUBJECT) and column.name in kept and column.kind != "text"):
            left_out[reason].append(column.name)
        else:
            if reason and len(column.states) > _MOST_STATES_PUT_BACK:
                problem = f"“{column.name}” has {len(column.states):,} different values, too many to learn from."
                raise InputError(f"{problem} Group them in the Data panel first.", "include")
            usable.append(column)
    check_cells(table, (column.name for column in usable))
    notes = [
        f"Left out as {reason}: {quoted(names)}." + f" {PUT_BACK}" * (reason == _IDENTIFIER)
        for reason, names in left_out.items()
    ]
    return usable, [*fill_notes, *notes, *earlier_results_notes(table, earlier, {column.name for column in usable})]


def flaw(column: Column) -> str:
    count = len(column) - column.missing
    if not count:
        return "empty"
    if column.kind in ("text", "date"):
        return "dates" if column.kind == "date" else "text or an identifier"
    if column.limits is not None:
        return "" if np.ptp(column.sort_keys()[~column.is_missing()]) else "constant"
    present = column.values[~column.is_missing()] if column.missing else column.values
    if present.min() == present.max():
        return "constant"
    return _IDENTIFIER if is_identifier(column) else ""


def _as_states(column: Column, counts: Counts | None) -> Column:
    """Numbers are cut into ranges of as many cases, which need not be as many rows."""
    if (
        counts is None
        or column.kind != "number"
        or not (intervals := as_states(column.take(counts.sample())).intervals)
    ):
        return as_states(column)
    return cut_column(column, np.array([low for low, _ in intervals[1:]]))


@dataclass(frozen=True, eq=False)
class Variables:
    """Category `columns`, and their `codes` in the shape (columns, rows). `numbers` are those that stay numbers.

    `order` has the names of both, as the table has them.
    """

    columns: tuple[Column, ...]
    codes: Integers
    notes: tuple[str, ...]
    numbers: tuple[Number, ...]
    order: tuple[str, ...]

    @classmethod
    def of(
        cls,
        table: Dataset,
        ignored: Collection[str],
        included: Collection[str],
        progress: Progress,
        counts: Counts | None = None,
        scale_of: ScaleOf = in_ranges,
        one_number_will_do: bool = False,
    ) -> "Variables":
        usable, notes = usable_columns(table, ignored, included, progress)
        limits.STRUCTURE_COLUMNS.check(len(usable), f"“{table.name}”", "Leave some columns out.")
        as_cases = usable if counts is None else [column.take(counts.sample()) for column in usable]
        scales = parallel_map(scale_of, as_cases, progress)
        if len(usable) < 2 and not (one_number_will_do and any(scales)):
            problem = f"“{table.name}” has {counted(len(usable), 'column')} to learn from, and two are needed."
            raise InputError(" ".join([problem, *notes, "Add or include more category or number columns."]))
        is_kept = [scale is not None and scale_of is as_numbers for scale in scales]
        cut = parallel_map(
            lambda at: usable[at] if is_kept[at] else _as_states(usable[at], counts), range(len(usable)), progress
        )
        coded = {} if scale_of is as_numbers else hidden_codes(usable, cut, progress)
        columns = []
        numbers = []
        ranged = []
        for index, (column, scale) in enumerate(zip(usable, scales, strict=True)):
            if scale is not None and index not in coded:
                numbers.append(Number(column, scale))
                continue
            columns.append(coded.get(index, cut[index]))
            notes += spanning_note(column, columns[-1].values < 0)
            if columns[-1].intervals and not column.intervals:
                ranged.append(column.name)
        if coded:
            notes.append(f"Each number is a state, since they act as codes: {quoted(c.name for c in coded.values())}.")
        if ranged:
            why = "" if scale_of is in_ranges else ", since no bell curve suits them"
            way = "To choose the ranges, cut them in the Data panel first."
            notes.append(f"Cut into ranges{why}: {quoted(ranged)}. {way}")
        codes = np.array([column.values for column in columns], dtype=np.int16).reshape(len(columns), table.rows)
        return cls(tuple(columns), codes, tuple(notes), tuple(numbers), tuple(column.name for column in usable))

    def with_ranges(self, names: Collection[str], counts: Counts | None) -> "Variables":
        """With these of the numbers cut after all."""
        cut = [_as_states(number.column, counts) for number in self.numbers if number.column.name in names]
        codes = np.vstack([self.codes, *(column.values.astype(np.int16) for column in cut)])
        numbers = tuple(number for number in self.numbers if number.column.name not in names)
        return Variables((*self.columns, *cut), codes, self.notes, numbers, self.order)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)

    @property
    def sizes(self) -> tuple[int, ...]:
        return tuple(len(column.states) for column in self.columns)

    @property
    def every_column(self) -> tuple[Column, ...]:
        """The categories, then the numbers."""
        return (*self.columns, *(number.column for number in self.numbers))

    @property
    def has_gaps(self) -> bool:
        return any(column.missing for column in self.every_column)
