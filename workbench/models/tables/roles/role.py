"""The roles of a table, as they are saved with it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

from workbench.arrays import Integers
from workbench.checks import Checked, check_shapes, require
from workbench.models.tables.column import Column

RoleKind = Literal["subject", "count", "time", "limit flag", "missing codes"]
Status = Literal["found", "asked", "chosen", "declined"]
Topic = tuple[RoleKind, str]
OF_CELLS: tuple[RoleKind, ...] = ("missing codes", "limit flag")
"""These change a number column's cells, and a table can have one for each column. It has one of each other kind."""


@dataclass(frozen=True)
class Role:
    """A role was `found` on clear evidence, is `asked` about on doubtful evidence, or the user has settled it.

    For the kinds `OF_CELLS`, `column` holds the numbers, and `flag` or `codes` says what qualifies them.
    `reason` is the evidence, as a clause.
    """

    kind: RoleKind
    column: str
    status: Status
    reason: str = ""
    flag: str = ""
    codes: tuple[float, ...] = ()

    @property
    def topic(self) -> Topic:
        """Roles with one topic are answers to the same question."""
        return self.kind, self.column if self.kind in OF_CELLS else ""

    @property
    def applies(self) -> bool:
        return self.status in ("found", "chosen")

    @property
    def is_settled_by_user(self) -> bool:
        return self.status in ("chosen", "declined")

    def accepted(self) -> "Role":
        return replace(self, status="chosen", reason="")

    def declined(self) -> "Role":
        return Role(*self.topic, "declined")

    def renamed(self, old: str, new: str) -> "Role":
        return replace(
            self, column=new if self.column == old else self.column, flag=new if self.flag == old else self.flag
        )


@dataclass(frozen=True, eq=False)
class Roles(Checked):
    """A role may name a column that the table lacks, as when a later step makes it. It then has no effect.

    `originals` are the columns whose cells a role has changed, as they were read. Only a table before any step has
    them. A subject's column that a step dropped lives on as `dropped`, for the rows with the `dropped_ids`.
    """

    entries: tuple[Role, ...] = ()
    originals: tuple[Column, ...] = ()
    dropped: Column | None = None
    dropped_ids: Integers | None = None

    def check(self) -> None:
        require((self.dropped is None) == (self.dropped_ids is None), "a dropped column lacks its rows")
        check_shapes((self.dropped, "rows"), (self.dropped_ids, "rows"))

    def about(self, kind: RoleKind, column: str = "") -> list[Role]:
        """One role, or the answers to an open question, or nothing."""
        return [role for role in self.entries if role.topic == (kind, column)]

    def applied(self, kind: RoleKind) -> list[Role]:
        return [role for role in self.entries if role.kind == kind and role.applies]

    def column_of(self, kind: RoleKind) -> str | None:
        return next((role.column for role in self.applied(kind)), None)

    def is_declined(self, kind: RoleKind) -> bool:
        return any(role.status == "declined" for role in self.about(kind))

    def choices(self) -> tuple[Role, ...]:
        return tuple(role for role in self.entries if role.is_settled_by_user)

    def with_entries(self, entries: Iterable[Role]) -> "Roles":
        """These replace any of the same topics."""
        added = tuple(entries)
        topics = {role.topic for role in added}
        return replace(self, entries=(*(role for role in self.entries if role.topic not in topics), *added))

    def renamed(self, old: str, new: str) -> "Roles":
        return replace(self, entries=tuple(role.renamed(old, new) for role in self.entries))

    def for_other_rows(self) -> "Roles":
        return replace(self, originals=()) if self.originals else self
