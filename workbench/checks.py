"""How a saved type refuses fields that contradict each other. Kernels do not check indices, so none may reach one."""

from abc import ABC, abstractmethod
from collections.abc import Sized

import numpy as np
from numpy.typing import ArrayLike

from workbench.arrays import Array

# Wide enough for rounding, and for published tables whose rows sum to a little over 1.
_LEAST_CHANCE = -1e-9
_GREATEST_CHANCE = 1.1


class Checked(ABC):
    """A type whose `check` is called each time that one is read from a project file."""

    @abstractmethod
    def check(self) -> None:
        """Raises ValueError unless the sizes and indices of the fields agree."""


def require(condition: bool, problem: str) -> None:
    if not condition:
        raise ValueError(problem)


def check_shapes(*fields: tuple[Sized | None, str]) -> None:
    """Each value comes with its axes, such as "rows 2". Axes of one name must be equally long. None passes."""
    lengths: dict[str, int] = {}
    for value, axes in fields:
        if value is None:
            continue
        shape = value.shape if isinstance(value, np.ndarray) else (len(value),)
        names = axes.split()
        require(len(shape) == len(names), f"the shape {shape} is not ({axes})")
        for name, length in zip(names, shape, strict=True):
            expected = int(name) if name.isdecimal() else lengths.setdefault(name, length)
            require(length == expected, f"the shape {shape} is not ({axes})")


def check_indices(indices: ArrayLike, stop: int, least: int = 0) -> None:
    """They must be whole numbers from `least` up to, but not including, `stop`."""
    found = np.asarray(indices)
    if found.size:
        require(found.dtype.kind in "iu", "an index is not a whole number")
        require(least <= found.min() and found.max() < stop, "an index is out of range")


def check_chances(table: Array) -> None:
    if table.size:
        require(table.min() >= _LEAST_CHANCE and table.max() <= _GREATEST_CHANCE, "a chance is out of range")
