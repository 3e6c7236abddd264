"""Revisions tell a result whether its inputs have changed since it was computed."""

import copy
import uuid
from dataclasses import dataclass, field
from typing import Self


@dataclass(frozen=True, eq=False)
class Revised:
    """A named model. Building one, also by `dataclasses.replace`, gives it a new revision; saving keeps it."""

    name: str
    revision: str = field(default_factory=lambda: uuid.uuid4().hex, init=False, repr=False)

    def renamed(self, name: str) -> Self:
        """The same revision under another name."""
        twin = copy.copy(self)
        object.__setattr__(twin, "name", name)
        return twin


@dataclass(frozen=True, eq=False)
class Excerpt:
    """Rows that a model copied from the table with this revision.

    A project saves them only while it holds that very table, so that no row outlives its removal.
    """

    table_revision: str
