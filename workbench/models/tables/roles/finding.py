"""Works out every role of a table, and changes the cells that a role qualifies."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from workbench.models.tables.column import Column
from workbench.models.tables.roles.counts import find_count
from workbench.models.tables.roles.limit_flags import find_limit_flags, with_limits
from workbench.models.tables.roles.missing_codes import find_missing_codes
from workbench.models.tables.roles.role import OF_CELLS, Role, Roles
from workbench.models.tables.roles.series import series_key
from workbench.models.tables.roles.stacks import first_copy
from workbench.models.tables.roles.subjects import find_subject
from workbench.models.tables.roles.times import find_time


def found_roles(columns: Sequence[Column], settled: Sequence[Role] = ()) -> Roles:
    """The `settled` roles stand, and the rest is worked out around them."""
    roles = Roles(tuple(settled))
    if not columns or not len(columns[0]):
        return roles

    def free() -> list[Column]:
        taken = {roles.column_of(kind) for kind in ("subject", "count", "time")}
        taken |= {role.flag for role in roles.applied("limit flag")}
        return [column for column in columns if column.name not in taken]

    def add(found: Sequence[Role]) -> Roles:
        topics = {role.topic for role in settled}
        return roles.with_entries(role for role in found if role.topic not in topics)

    roles = add(find_limit_flags(free()))
    if not roles.about("count"):
        roles = add(find_count(columns))
    # The classes of a frequency table repeat as subjects do.
    if not roles.about("subject") and not any(role.status == "found" for role in roles.about("count")):
        roles = add(find_subject([column for column in columns if column.name != roles.column_of("count")]))
    if not roles.about("time") and free():
        subject = next((column for column in columns if column.name == roles.column_of("subject")), None)
        owner = None if roles.is_declined("subject") else subject or series_key(columns)
        roles = add(find_time(free(), owner))
    return add(find_missing_codes(first_copy(free())))


def roles_to_ask(columns: Sequence[Column]) -> Roles:
    """For a table whose cells must stay as they are until the user says otherwise, such as one saved without roles."""
    entries = found_roles(columns).entries
    return Roles(tuple(replace(role, status="asked") if role.kind in OF_CELLS else role for role in entries))


def qualified(column: Column, roles: Roles, columns: Sequence[Column]) -> Column:
    """With its missing codes as gaps and its flagged cells as limits. Its flag is among `columns`."""
    plain = column
    if column.kind != "number":
        return column
    for role in roles.about("missing codes", column.name):
        if role.applies:
            column = column.with_gaps(np.isin(column.stored, role.codes) & ~column.is_limit())
    for role in roles.about("limit flag", column.name):
        if role.applies and (flag := next((other for other in columns if other.name == role.flag), None)):
            column = with_limits(column, flag, columns)
    is_as_read = plain.as_read is not None or plain.typed is None
    return column.read_from(plain.cells_read()) if column is not plain and is_as_read else column
