"""A policy as the leaves of a small tree, which asks only what changes the choice."""

from typing import TypeAlias

import numpy as np

from workbench.arrays import Flags

Condition: TypeAlias = dict[int, list[int]]
"""The states allowed on each axis that matters."""


def rules(are_best: Flags, possible: Flags) -> list[tuple[Condition, int]]:
    """`are_best` has the options on a first axis. Any option will do in a situation that is not `possible`."""
    return _split(are_best | ~possible, np.broadcast_to(possible, are_best.shape[1:]), {})


def _split(will_do: Flags, possible: Flags, condition: Condition) -> list[tuple[Condition, int]]:
    if (always := will_do.reshape(len(will_do), -1).all(axis=1)).any():
        return [(condition, int(always.argmax()))]
    axes = [axis for axis, size in enumerate(possible.shape) if size > 1 and axis not in condition]
    axis = max(axes, key=lambda axis: _settled_share(will_do, axis)) if len(axes) > 1 else axes[0]
    groups: list[tuple[list[int], Flags, Flags]] = []
    by_state = zip(np.moveaxis(will_do, axis + 1, 0), np.moveaxis(possible, axis, 0), strict=True)
    for state, (own, can_arise) in enumerate(by_state):
        if not can_arise.any():
            continue
        for place, (states, shared, arises) in enumerate(groups):
            if (both := own & shared).any(axis=0).all():
                groups[place] = [*states, state], both, arises | can_arise
                break
        else:
            groups.append(([state], own, can_arise))
    return [
        rule
        for states, shared, arises in groups
        for rule in _split(
            np.expand_dims(shared, axis + 1),
            np.expand_dims(arises, axis),
            {**condition, axis: states} if len(groups) > 1 else condition,
        )
    ]


def _settled_share(will_do: Flags, axis: int) -> float:
    """Of the situations, if only this axis were asked and each of its states given its commonest choice."""
    by_state = np.moveaxis(will_do, axis + 1, 0).reshape(will_do.shape[axis + 1], len(will_do), -1)
    return float((by_state.mean(axis=2).max(axis=1) ** 2).mean())
