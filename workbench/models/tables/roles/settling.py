"""Gives a table its roles, and carries them through steps."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TypeAlias

from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset
from workbench.models.tables.roles.finding import found_roles, qualified
from workbench.models.tables.roles.limit_flags import without_limits
from workbench.models.tables.roles.role import OF_CELLS, Role, Roles, Topic
from workbench.models.tables.roles.subjects import find_subject
from workbench.models.tables.roles.wording import cell_notes

Changes: TypeAlias = Mapping[Topic, Role | None]
"""The user's choice for each topic, or None to have it worked out again."""


def as_read(table: Dataset) -> Dataset:
    """A table before any step, with the cells that its roles changed put back."""
    if table.settled is None or not table.settled.originals:
        return table
    originals = {column.name: column for column in table.settled.originals}
    said = cell_notes(table.settled.entries)
    return replace(
        table,
        columns=tuple(originals.get(column.name, column) for column in table.columns),
        notes=tuple(note for note in table.notes if note not in said),
        settled=None,
    )


def with_roles(table: Dataset, settled: Sequence[Role] = ()) -> Dataset:
    """A table before any step, with these roles and the others that its columns show."""
    plain = as_read(table)
    roles = found_roles(plain.columns, settled)
    columns = tuple(qualified(column, roles, plain.columns) for column in plain.columns)
    originals = tuple(old for old, new in zip(plain.columns, columns, strict=True) if new is not old)
    notes = (*plain.notes, *(cell_notes(roles.entries) if originals else ()))
    if table.settled is not None:
        roles = replace(roles, dropped=table.settled.dropped, dropped_ids=table.settled.dropped_ids)
    return replace(plain, columns=columns, notes=notes, settled=replace(roles, originals=originals))


def with_changed_roles(table: Dataset, changes: Changes) -> Dataset:
    """A table before any step. Its other roles stay, but for a time that was found within another subject."""
    stale = {*changes}
    if ("subject", "") in changes and not any(role.is_settled_by_user for role in table.roles.about("time")):
        stale.add(("time", ""))
    kept = [role for role in table.roles.entries if role.topic not in stale]
    return with_roles(table, [*kept, *filter(None, changes.values())])


def carried(before: Dataset, after: Dataset, is_combined: bool = False) -> Dataset:
    """The outcome of a step, with the roles that went in. A table of new rows, such as a summary, has its own.

    A table that `is_combined` with another may only now show its subject, as two files of visits do.
    """
    if after.origin != before.origin:
        return replace(after, settled=after.roles)
    roles = (after.settled or before.roles).for_other_rows()
    subject = roles.column_of("subject")
    if subject is not None and subject in before.names and subject not in after.names:
        roles = replace(roles, dropped=before.column(subject), dropped_ids=before.row_ids())
    qualifying = {role.column for kind in OF_CELLS for role in roles.applied(kind)} & set(before.names)
    columns = tuple(
        _qualified_again(column, roles, before, after) if column.name in qualifying else column
        for column in after.columns
    )
    if is_combined and not roles.about("subject") and not roles.applied("count"):
        roles = roles.with_entries(find_subject(columns))
    return replace(after, columns=columns, settled=roles)


def _qualified_again(column: Column, roles: Roles, before: Dataset, after: Dataset) -> Column:
    if column is not before.column(column.name):
        # One that was read again from its typed cells has its codes back.
        return column if column.typed is None else qualified(column, roles, after.columns)
    for role in present(before, present(after, roles.about("limit flag", column.name))):
        if role.applies and (old := before.column(role.flag)) is not after.column(role.flag):
            return qualified(without_limits(column, old), roles, after.columns)
    return column


def present(table: Dataset, roles: Iterable[Role]) -> list[Role]:
    """Those whose columns the table has."""
    names = {"", *table.names}
    return [role for role in roles if role.column in names and role.flag in names]


def with_entries(table: Dataset, entries: Iterable[Role]) -> Dataset:
    """For one analysis: the same table under other roles, which change no cell."""
    return replace(table, settled=table.roles.with_entries(entries))
