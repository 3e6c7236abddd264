"""What a table asks when the evidence for a role is doubtful."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from workbench.models.tables.dataset import Dataset
from workbench.models.tables.roles.role import Role
from workbench.models.tables.roles.settling import Changes, present
from workbench.models.tables.roles.wording import codes_text
from workbench.wording import listed, quoted


@dataclass(frozen=True)
class Question:
    """`roles` are rivals, of which at most one is right; but missing codes stand or fall together in all columns."""

    roles: tuple[Role, ...]

    @property
    def text(self) -> str:
        role = self.roles[0]
        columns = " or ".join(f"“{rival.column}”" for rival in self.roles)
        flags = " or ".join(f"“{rival.flag}”" for rival in self.roles)
        codes = f"{'Do' if len(role.codes) > 1 else 'Does'} {listed(codes_text(role.codes))}"
        asked = {
            "subject": f"Do rows with the same {columns} belong together, as one subject's do?",
            "count": f"Does each row stand for as many cases as {columns} says?",
            "time": f"Should the rows be taken in the order of {columns}?",
            "limit flag": f"Does {flags} mark the rows where “{role.column}” is only a limit?",
            "missing codes": f"{codes} mean missing in {quoted((each.column for each in self.roles), 4)}?",
        }[role.kind]
        return f"{asked} {role.reason[:1].upper()}{role.reason[1:]}." if role.reason else asked

    def ways_to_agree(self) -> list[Sequence[Role]]:
        return [self.roles] if self.roles[0].codes else [[role] for role in self.roles]

    def answers(self) -> Mapping[str, Changes]:
        """By the caption of a button."""
        ways = self.ways_to_agree()
        answers: dict[str, Changes] = {}
        for roles in ways:
            caption = "Yes" if len(ways) == 1 else f"Yes, {roles[0].flag or roles[0].column}"
            answers[caption] = {role.topic: role.accepted() for role in roles}
        answers["No"] = {role.topic: role.declined() for role in self.roles}
        return answers


def open_questions(table: Dataset) -> list[Question]:
    together: dict[object, list[Role]] = {}
    for role in present(table, table.roles.entries):
        if role.status == "asked" and (not role.codes or _still_holds(table, role)):
            together.setdefault(role.codes or role.topic, []).append(role)
    return [Question(tuple(roles)) for roles in together.values()]


def _still_holds(table: Dataset, role: Role) -> bool:
    """A step may have marked the codes as missing already."""
    column = table.column(role.column)
    return column.kind == "number" and bool(np.isin(column.stored, role.codes).any())
