"""How roles are said, and asked about."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from workbench.models.tables.roles.role import Role
from workbench.wording import listed, quoted


def codes_text(codes: Iterable[float]) -> list[str]:
    return [f"{code:.15g}" for code in codes]


def statement(role: Role) -> str:
    """Of a subject, a count or a time."""
    meaning = {
        "subject": f"Rows with the same “{role.column}” belong together",
        "count": f"Each row stands for as many cases as “{role.column}” says",
        "time": f"“{role.column}” is the time",
    }[role.kind]
    return f"{meaning}: {role.reason}." if role.reason else f"{meaning}."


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


def question(answers: Sequence[Role]) -> str:
    role = answers[0]
    columns = " or ".join(f"“{answer.column}”" for answer in answers)
    flags = " or ".join(f"“{answer.flag}”" for answer in answers)
    codes = " and ".join(codes_text(role.codes))
    asked = {
        "subject": f"Do rows with the same {columns} belong together, as one subject's do?",
        "count": f"Does each row stand for as many cases as {columns} says?",
        "time": f"Should the rows be taken in the order of {columns}?",
        "limit flag": f"Does {flags} mark the rows where “{role.column}” is only a limit?",
        "missing codes": f"{'Do' if len(role.codes) > 1 else 'Does'} {codes} in “{role.column}” mean missing?",
    }[role.kind]
    return f"{asked} {role.reason[:1].upper()}{role.reason[1:]}." if role.reason else asked
