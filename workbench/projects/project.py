"""The open project: its current state, and the one undo stack."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path

from workbench import limits
from workbench.errors import InputError
from workbench.projects.state import ProjectState
from workbench.projects.weight import bytes_only_in

_MERGE_SECONDS = 1.5
_LEAST_BUDGET = 50_000_000


def _budget() -> int:
    """A budget that is mistyped is reported by the analyses; it must not stop an edit."""
    try:
        return max(_LEAST_BUDGET, limits.memory_budget() // 2)
    except InputError:
        return _LEAST_BUDGET


@dataclass(frozen=True, eq=False)
class Step:
    """`version` is shared by the steps that differ only in what need not be saved. `panel` is where it was made."""

    label: str
    state: ProjectState
    version: object = field(default_factory=object)
    panel: str = ""


class Project:
    """States are immutable and share what is unchanged, so the stack simply keeps them.

    The oldest steps are forgotten once what only they hold passes half of the memory budget. The heaviest step is not
    counted, so that removing even a huge table can be undone.
    """

    def __init__(self) -> None:
        self._listeners: list[Callable[[], None]] = []
        self.on_undo_or_redo: Callable[[Step], None] = lambda step: None
        self.on_first_forgetting: Callable[[], None] = lambda: None
        self.reset(ProjectState(), None)

    def reset(self, state: ProjectState, path: Path | None, saved: bool = True) -> None:
        self._steps, self._position = [Step("", state)], 0
        self._weights: list[int] = []
        self._has_forgotten = False
        self._last_merge: tuple[object, float] = (None, 0.0)
        self._saved_version = self.step.version if saved else None
        self.path = path
        self._notify()

    def subscribe(self, listener: Callable[[], None]) -> None:
        self._listeners.append(listener)

    @property
    def step(self) -> Step:
        return self._steps[self._position]

    @property
    def state(self) -> ProjectState:
        return self.step.state

    @property
    def modified(self) -> bool:
        return self.step.version is not self._saved_version

    @property
    def undo_label(self) -> str | None:
        return self.step.label if self._position else None

    @property
    def redo_label(self) -> str | None:
        return self._steps[self._position + 1].label if self._position + 1 < len(self._steps) else None

    def apply(self, label: str, state: ProjectState, merge: object = None) -> None:
        """One undoable step. Quick repeats with the same `merge` key, such as keystrokes, become one."""
        last_key, last_time = self._last_merge
        if merge is None or merge != last_key or time.monotonic() - last_time > _MERGE_SECONDS:
            self._position += 1
        self._steps[self._position :] = [Step(label, state, panel=state.view.get("panel", ""))]
        self._last_merge = (merge, time.monotonic())
        self._keep_within_budget()
        self._notify()

    def amend(self, state: ProjectState) -> None:
        """A change that is not the user's work, such as what is on view or a result that is cheap to recompute."""
        self._steps[self._position] = replace(self.step, state=state)
        self._notify()

    def undo(self) -> None:
        self._move(-1)

    def redo(self) -> None:
        self._move(1)

    def mark_saved(self, step: Step, path: Path) -> None:
        """`step` is the one that was written, which need no longer be the current one."""
        self._saved_version, self.path = step.version, path
        self._last_merge = (None, 0.0)
        self._notify()

    def _keep_within_budget(self) -> None:
        """The step before the last is weighed again, since a result may have been amended into the last."""
        first = max(0, self._position - 2)
        pairs = pairwise(step.state for step in self._steps[first:])
        self._weights[first:] = [bytes_only_in(old, new) for old, new in pairs]
        budget = _budget()
        while sum(self._weights) - max(self._weights, default=0) > budget:
            del self._steps[0], self._weights[0]
            self._position -= 1
            if not self._has_forgotten:
                self._has_forgotten = True
                self.on_first_forgetting()

    def _move(self, steps: int) -> None:
        if 0 <= self._position + steps < len(self._steps):
            crossed = self._steps[self._position + max(0, steps)]
            self._position += steps
            self._last_merge = (None, 0.0)
            self._notify()
            self.on_undo_or_redo(crossed)

    def _notify(self) -> None:
        for listener in self._listeners:
            listener()
