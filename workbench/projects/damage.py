"""A project of which only some parts can be read."""

from collections.abc import Sequence

from workbench.errors import InputError
from workbench.projects.state import ProjectState
from workbench.wording import listed


class DamagedError(InputError):
    """`lost` names the parts that cannot be read, and `rest` is the project without them."""

    def __init__(self, lost: Sequence[str], rest: ProjectState) -> None:
        self.lost, self.rest = listed(lost, 4), rest
        super().__init__(
            f"the project is damaged: {self.lost} cannot be read. Open a backup copy, or open this one in the window "
            "to keep the rest."
        )
