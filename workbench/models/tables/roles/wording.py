"""How roles are said."""

from collections import defaultdict
from collections.abc import Iterable

from workbench.models.tables.roles.role import Role
from workbench.wording import listed, quoted


def codes_text(codes: Iterable[float]) -> list[str]:
    return [f"{code:.15g}" for code in codes]


def cell_notes(roles: Iterable[Role]) -> tuple[str, ...]:
    """What roles did to cells."""
    notes = []
    having = defaultdict(list)
    for role in roles:
        if role.applies and role.kind == "limit flag":
            notes.append(f"Read “{role.column}” as a limit in the rows that “{role.flag}” marks.")
        elif role.applies and role.kind == "missing codes":
            having[role.codes].append(role.column)
    notes += [
        f"Took {listed(codes_text(codes))} to mean missing in {quoted(names, 4)}." for codes, names in having.items()
    ]
    return tuple(notes)
