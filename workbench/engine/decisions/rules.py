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
    by_state = np.moveaxis(will_do, axis + 1, 0)
    settled = np.asarray(by_state.reshape(len(by_state), len(will_do), -1).all(axis=2))
    choices = np.where(settled.any(axis=1), settled.argmax(axis=1), -1).tolist()
    can_arise = np.moveaxis(possible, axis, 0).reshape(len(by_state), -1).any(axis=1)
    groups: dict[object, list[int]] = {}
    for state in np.flatnonzero(can_arise).tolist():
        groups.setdefault(by_state[state].tobytes() if choices[state] < 0 else choices[state], []).append(state)
    found = []
    for states in groups.values():
        narrower = {**condition, axis: states} if len(groups) > 1 else condition
        if choices[states[0]] >= 0:
            found.append((narrower, choices[states[0]]))
        else:
            arises = possible.take(states, axis).any(axis=axis, keepdims=True)
            found += _split(will_do.take(states[:1], axis + 1), np.asarray(arises), narrower)
    return found


def _settled_share(will_do: Flags, axis: int) -> float:
    """Of the situations, if only this axis were asked and each of its states given its commonest choice."""
    by_state = np.moveaxis(will_do, axis + 1, 0).reshape(will_do.shape[axis + 1], len(will_do), -1)
    return float((by_state.mean(axis=2).max(axis=1) ** 2).mean())
