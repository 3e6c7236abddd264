"""Gives a table its roles, and carries them through steps."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TypeAlias

from workbench.models.tables.dataset import Dataset
from workbench.models.tables.roles.finding import found_roles, qualified
from workbench.models.tables.roles.role import OF_CELLS, Role, Topic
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
    return replace(plain, columns=columns, notes=notes, settled=replace(roles, originals=originals))


def with_changed_roles(table: Dataset, changes: Changes) -> Dataset:
    """A table before any step. Its other roles stay, but for a time that was found within another subject."""
    stale = {*changes}
    if ("subject", "") in changes and not any(role.is_settled_by_user for role in table.roles.about("time")):
        stale.add(("time", ""))
    kept = [role for role in table.roles.entries if role.topic not in stale]
    return with_roles(table, [*kept, *filter(None, changes.values())])


def carried(before: Dataset, after: Dataset) -> Dataset:
    """The outcome of a step, with the roles that went in. A table of new rows, such as a summary, has its own."""
    if after.origin != before.origin:
        return replace(after, settled=after.roles)
    roles = (after.settled or before.roles).for_other_rows()
    subject = roles.column_of("subject")
    if subject is not None and subject in before.names and subject not in after.names:
        roles = replace(roles, dropped=before.column(subject), dropped_ids=before.row_ids())
    # A column that was read again from its typed cells has its codes back.
    qualifying = {role.column for kind in OF_CELLS for role in roles.applied(kind)} & set(before.names)
    columns = tuple(
        qualified(column, roles, after.columns)
        if column.name in qualifying and column.typed is not None and column is not before.column(column.name)
        else column
        for column in after.columns
    )
    return replace(after, columns=columns, settled=roles)


def present(table: Dataset, roles: Iterable[Role]) -> list[Role]:
    """Those whose columns the table has."""
    names = {"", *table.names}
    return [role for role in roles if role.column in names and role.flag in names]


def with_entries(table: Dataset, entries: Iterable[Role]) -> Dataset:
    """For one analysis: the same table under other roles, which change no cell."""
    return replace(table, settled=table.roles.with_entries(entries))
