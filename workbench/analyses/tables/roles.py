"""What an analysis asks of a table's roles. Each function raises `OpenQuestionError` if its answer is in doubt.

`modelled` names the columns that the user chose to study. A role that was only guessed gives way to that choice: the
response of a regression is no count of cases, whatever its name.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np

from workbench import limits
from workbench.analyses.tables.identifiers import is_identifier
from workbench.analyses.tables.role_choices import OpenQuestionError, named_role
from workbench.arrays import Flags, Floats, Integers
from workbench.engine.subjects import fewest_effective_cases
from workbench.errors import InputError
from workbench.models.tables.cells.kinds import retyped
from workbench.models.tables.cells.spelled import Conventions
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset
from workbench.models.tables.roles.clues import cell_codes
from workbench.models.tables.roles.copies import copy_codes
from workbench.models.tables.roles.finding import qualified
from workbench.models.tables.roles.questions import open_questions
from workbench.models.tables.roles.role import OF_CELLS, Role, RoleKind, Roles
from workbench.models.tables.roles.settling import present, with_entries
from workbench.models.tables.roles.subjects import likeness_within
from workbench.wording import counted

_DECLINE_COUNT = "set Count to none in Data (--weight none)"
_SAMPLED_CASES = 100_000
_copies: WeakKeyDictionary[Dataset, Integers | None] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Subjects:
    """`codes` numbers each row's subject from 0 up; a row that names none is one by itself.

    `column` is None where the subjects are sets of copied rows.
    """

    codes: Integers
    column: Column | None

    @property
    def count(self) -> int:
        return int(self.codes.max(initial=-1)) + 1

    def take(self, rows: Integers) -> "Subjects":
        return Subjects(np.unique(self.codes[rows], return_inverse=True)[1], self.column and self.column.take(rows))

    def spread(self, rows: Flags) -> Flags:
        """Every row of a subject that has one of these."""
        return np.isin(self.codes, self.codes[rows])

    def row_worth(self, columns: Iterable[Column]) -> float:
        """The share of an independent case that a row is worth as evidence that two of these columns are related.

        It is one over the design effect of the two columns whose values a subject's rows share most.
        """
        *_, second, first = sorted([0.0, 0.0, *self.likenesses(columns)])
        return 1 / (1 + first * second)

    def likenesses(self, columns: Iterable[Column]) -> Floats:
        """A number for each column. One plus the product of two is the design effect of their relation."""
        companions = max(0.0, len(self.codes) / fewest_effective_cases(self.codes) - 1)
        # Over many visits, a number's slight likeness matters long before it is beyond doubt.
        found = (
            likeness_within(self.codes, column, 1) if column.kind == "number" else likeness_within(self.codes, column)
            for column in columns
        )
        return np.sqrt(companions) * np.array(list(found))

    def worth_note(self, worth: float, effect: str = "") -> str:
        cases = counted(worth * len(self.codes), "independent case")
        return self.note(f"The score takes them as {cases}{effect and f', and {effect}'}")

    def one_of_each(self) -> tuple[Integers, str]:
        """A row of each subject, drawn at random, and a note that says so."""
        order = np.random.default_rng(0).permutation(len(self.codes))
        rows = np.sort(order[np.unique(self.codes[order], return_index=True)[1]])
        return rows, self.note("One row of each was drawn at random, and the others left out")

    def note(self, effect: str) -> str:
        """`effect` says what the analysis did about them, as in “Each stays in one fold”."""
        rows = counted(len(self.codes), "row")
        if self.column is None:
            return f"Only {self.count:,} of the {rows} are distinct: far more repeats than chance allows. {effect}."
        return f"The {rows} belong to {counted(self.count, 'subject')}, by “{self.column.name}”. {effect}."


@dataclass(frozen=True, eq=False)
class Counts:
    """How many cases each row stands for: 0 or more, and perhaps not whole."""

    values: Floats
    column: Column

    @property
    def total(self) -> float:
        return float(self.values.sum())

    @property
    def note(self) -> str:
        cases = f"{self.total:,.0f} cases" if self.total % 1 == 0 else f"{self.total:,.6g} cases"
        return f"By “{self.column.name}”, the {counted(len(self.values), 'row')} stand for {cases}."

    def sample(self) -> Integers:
        """Rows in proportion to their counts. With whole counts that are not too many, these are the `case_rows`."""
        is_whole = not (self.values % 1).any()
        size = min(int(self.total), _SAMPLED_CASES) if is_whole else _SAMPLED_CASES
        return np.searchsorted(self.values.cumsum(), (np.arange(size) + 0.5) * self.total / size)

    def case_rows(self) -> Integers:
        """Each case's row, for an analysis that needs a row for each case."""
        if (fractional := self.values % 1 != 0).any():
            raise InputError(
                f"{self.column.first_cell(fractional)} is not a whole number, and this analysis takes only whole "
                f"counts of cases. Round the column, or {_DECLINE_COUNT}.",
                "weight",
            )
        way_out = f"Divide the counts by a common factor and round them, or {_DECLINE_COUNT}."
        limits.COUNTED_CASES.check(int(self.total), f"The sum of “{self.column.name}”", way_out)
        return np.repeat(np.arange(len(self.values)), self.values.astype(np.intp))


def overridden(table: Dataset, kind: RoleKind, name: str | None, field: str) -> Dataset:
    """For an analysis with an option of its own for a role. None leaves the table's, and `none` declines it."""
    return table if name is None else with_entries(table, [named_role(table, kind, name, field)])


def role_column(table: Dataset, kind: RoleKind, modelled: Collection[str] = ()) -> Column | None:
    """The column with the role of subject, count or time."""
    roles = [role for role in table.roles.about(kind) if role.is_settled_by_user or role.column not in modelled]
    if answers := [role for role in present(table, roles) if role.status == "asked"]:
        raise OpenQuestionError(table, answers)
    name = next((role.column for role in roles if role.applies), None)
    if name in table.names:
        return table.column(name)
    dropped = table.roles.dropped
    if dropped is None or table.roles.dropped_ids is None or kind != "subject" or dropped.name != name:
        return None
    ids = table.roles.dropped_ids
    order = np.argsort(ids)
    nearest = order[np.minimum(np.searchsorted(ids[order], table.row_ids()), len(ids) - 1)]
    return dropped.looked_up(np.where(ids[nearest] == table.row_ids(), nearest, -1))


def subjects_of(table: Dataset, modelled: Collection[str] = (), even_if_single: bool = False) -> Subjects | None:
    """None if the table has no subject or, unless wanted `even_if_single`, no subject has two rows."""
    if (column := role_column(table, "subject", modelled)) is None:
        return None
    codes, count = cell_codes(column)
    alone = count + np.arange(table.rows)
    subjects = Subjects(np.unique(np.where(codes < 0, alone, codes), return_inverse=True)[1], column)
    return subjects if even_if_single or subjects.count < table.rows else None


def likely_subjects(table: Dataset, modelled: Collection[str] = ()) -> Subjects | None:
    """Takes a doubtful subject as real and asks nothing, for a result that it can only make more cautious."""
    doubtful = [role for role in present(table, table.roles.about("subject")) if role.status == "asked"]
    return subjects_of(with_entries(table, [replace(role, status="found") for role in doubtful[:1]]), modelled)


def related_rows(table: Dataset, modelled: Collection[str] = ()) -> Subjects | None:
    """What folds, splits, bootstraps and bounds must keep together: subjects, or else rows and their copies."""
    return subjects_of(table, modelled) or copies_in(table)


def copies_in(table: Dataset) -> Subjects | None:
    """Rows that are equal, but for identifiers and predictions, more often than chance explains."""
    if table.roles.is_declined("subject") or table.roles.column_of("count") in table.names:
        return None
    if table not in _copies:
        own = [column for column in table.columns if column.trained_on is None and not is_identifier(column)]
        _copies[table] = copy_codes(own)
    codes = _copies[table]
    return None if codes is None else Subjects(codes, None)


def counts_of(table: Dataset, modelled: Collection[str] = ()) -> Counts | None:
    if (column := role_column(table, "count", modelled)) is None:
        return None
    numbers = column if column.kind == "number" else retyped(column, "number", Conventions())[0]
    values = numbers.stored
    if (bad := ~(np.isfinite(values) & (values >= 0)) | numbers.is_limit()).any():
        cell = column.first_cell(bad).replace("“” in", "The empty cell in", 1)
        raise InputError(f"{cell} is not a count of cases. Give every row a number of 0 or more.", "weight")
    if not values.any():
        raise InputError(f"Every count in “{column.name}” is 0. Choose another column.", "weight")
    return Counts(values.astype(np.float64), column)


def one_row_a_case(table: Dataset, modelled: Collection[str] = ()) -> tuple[Dataset, tuple[str, ...]]:
    """The table with each row repeated as often as its count says, and a note if that changes it."""
    if (counts := counts_of(table, modelled)) is None:
        return table, ()
    rows = counts.case_rows()
    limits.TABLE_CELLS.check(len(rows) * len(table.columns), "With a row for each case, the table")
    cases = table.take(rows)
    ones = Column.of_numbers(counts.column.name, np.ones(len(rows)))
    columns = tuple(ones if column.name == ones.name else column for column in cases.columns)
    return replace(cases, columns=columns), (counts.note,)


def columns_by_case(table: Dataset, names: Sequence[str], field: str | None = None) -> tuple[list[Column], str]:
    """For a view, which asks nothing: the columns with rows in proportion to any count, and a phrase that says so."""
    columns = [table.column(name, field) for name in names]
    count = table.roles.column_of("count")
    if count not in table.names or any(column.name == count for column in columns):
        return columns, ""
    try:
        counts = counts_of(table)
    except InputError:
        return columns, f"rows, since “{count}” has a faulty cell"
    assert counts is not None
    rows = counts.sample()
    scale = "" if len(rows) == counts.total else f", scaled to {len(rows):,}"
    return [column.take(rows) for column in columns], f"cases by “{count}”{scale}"


def refuse_counts(table: Dataset, analysis: str, modelled: Collection[str] = ()) -> None:
    """For an `analysis`, such as “A sequence”, in which a count of cases has no meaning."""
    if (column := role_column(table, "count", modelled)) is not None:
        raise InputError(
            f"Each row of “{table.name}” stands for as many cases as “{column.name}” says. {analysis} needs a row for "
            f"each case. To take the rows as they are, {_DECLINE_COUNT}.",
            "weight",
        )


def check_cells(table: Dataset, used: Iterable[str | None], modelled: Collection[str] = ()) -> None:
    """Asks about a doubtful missing code or limit flag of any column that is `used`."""
    names = set(used)
    for question in open_questions(table):
        about_cells = (role for role in question.roles if role.kind in OF_CELLS and role.flag not in modelled)
        if doubtful := [role for role in about_cells if role.column in names]:
            raise OpenQuestionError(table, doubtful)


def bookkeeping_columns(table: Dataset) -> dict[str, str]:
    """The columns that describe rows rather than cases, and so are nothing to learn from, each with what it is."""
    roles: Sequence[Role] = [role for role in table.roles.entries if role.applies]
    named = {role.column: f"the {role.kind}" for role in roles if role.kind in ("subject", "count")}
    return named | {role.flag: "a limit flag" for role in roles if role.flag and role.column in table.names}


def one_row_a_subject(table: Dataset, modelled: Collection[str] = ()) -> tuple[Dataset, tuple[str, ...]]:
    """Independent cases, for a bound that holds for no others: a row of each subject, drawn at random. With notes."""
    table, notes = one_row_a_case(table, modelled)
    if (subjects := subjects_of(table, modelled)) is None:
        return table, notes
    rows, note = subjects.one_of_each()
    return table.take(rows), (*notes, note)


def with_roles_of(table: Dataset, model: Dataset) -> Dataset:
    """A table to test or predict on may be too short to show its roles. It takes those of its `model`."""
    own = {role.topic for role in table.roles.entries if role.is_settled_by_user}
    taken = [role for role in present(table, model.roles.entries) if role.status != "asked" and role.topic not in own]
    if not taken:
        return table
    roles = table.roles.with_entries(taken)
    columns = tuple(qualified(column, Roles(tuple(taken)), table.columns) for column in table.columns)
    return replace(table, columns=columns, settled=roles)
