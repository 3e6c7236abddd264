"""A table's roles as they now stand, for the Data panel and for `describe`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from workbench.analyses.tables.roles import Subjects, copies_in, counts_of, subjects_of
from workbench.errors import InputError
from workbench.models.tables.dataset import Dataset
from workbench.models.tables.roles.questions import Question, open_questions
from workbench.models.tables.roles.role import Role, RoleKind
from workbench.models.tables.roles.settling import present
from workbench.wording import counted

OF_ROWS: tuple[RoleKind, ...] = ("subject", "count", "time")
_WITHOUT = {
    "subject": "Each row is taken as a case of its own.",
    "count": "Each row stands for one case.",
    "time": "A sequence takes the rows in their order.",
}


@dataclass(frozen=True, eq=False)
class RoleSummary:
    """`applied` are the roles in use, and `effects` has a sentence for each kind `OF_ROWS`."""

    table: Dataset
    applied: Sequence[Role]
    questions: Sequence[Question]
    copies: Subjects | None
    effects: dict[RoleKind, str]

    @classmethod
    def of(cls, table: Dataset) -> "RoleSummary":
        roles = table.roles
        kept = [role for role in roles.entries if roles.dropped and role.column == roles.dropped.name]
        applied = [role for role in (*present(table, roles.entries), *kept) if role.applies]
        has_subject = any(role.kind == "subject" for role in applied)
        copies = None if has_subject else copies_in(table)
        effects = {kind: _effect(table, kind, applied) for kind in OF_ROWS}
        if copies is not None:
            effects["subject"] = copies.note("Each stays in one fold or part, unless you choose None")
        return cls(table, applied, open_questions(table), copies, effects)

    def column_of(self, kind: RoleKind) -> str | None:
        return next((role.column for role in self.applied if role.kind == kind), None)

    def line(self) -> str:
        """Empty if the table has no role."""
        parts = [f"{kind.capitalize()}: {name}" for kind in OF_ROWS if (name := self.column_of(kind))]
        if self.copies is not None:
            parts.append(f"Copied rows: {self.table.rows - self.copies.count:,}")
        for kind in ("limit flag", "missing codes"):
            if names := [role.column for role in self.applied if role.kind == kind]:
                parts.append(f"{kind.capitalize()}: {names[0] if len(names) == 1 else counted(len(names), 'column')}")
        return " · ".join(parts)

    def values(self) -> dict[str, Any]:
        return {
            **{kind: self.column_of(kind) for kind in OF_ROWS},
            "copied_rows": 0 if self.copies is None else self.table.rows - self.copies.count,
            "limit_flags": {role.column: role.flag for role in self.applied if role.flag},
            "missing_codes": {role.column: role.codes for role in self.applied if role.codes},
            "questions": [question.text for question in self.questions],
        }


def _effect(table: Dataset, kind: RoleKind, applied: Sequence[Role]) -> str:
    role = next((role for role in applied if role.kind == kind), None)
    if role is None:
        is_open = any(asked.status == "asked" for asked in present(table, table.roles.about(kind)))
        return "An analysis that this would change waits for your answer." if is_open else _WITHOUT[kind]
    evidence = f" Found because {role.reason}." if role.reason else ""
    if kind == "time":
        return f"Sequences and signals follow “{role.column}”.{evidence}"
    if kind == "subject":
        subjects = subjects_of(table, even_if_single=True)
        assert subjects is not None
        return subjects.note("Each stays in one fold, part or sequence") + evidence
    try:
        counts = counts_of(table)
    except InputError as error:
        return str(error)
    assert counts is not None
    return counts.note + evidence
