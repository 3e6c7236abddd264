"""How near places are to each other, across floors too."""

import numpy as np

from workbench.arrays import Array, Floats
from workbench.engine.kernel import kernel

FLOOR_IN_WIDTHS = 2.5
"""What holds for a place counts for a twelfth as much on the next floor."""
_FARTHEST_WIDTHS = 30.0
"""Beyond it the weights would become denormal numbers, which are very slow."""


@kernel
def _exponents(first: Array, second: Array, exponents: Array) -> None:
    for row in range(len(first)):
        x, y, floor = first[row]
        for column in range(second.shape[1]):
            square = (x - second[0, column]) ** 2 + (y - second[1, column]) ** 2 + (floor - second[2, column]) ** 2
            exponents[row, column] = -min(np.sqrt(square), np.float32(_FARTHEST_WIDTHS))


def closeness(first: Floats, second: Floats, width: float, floor_in_widths: float = FLOOR_IN_WIDTHS) -> Array:
    """(first, second): exp(−distance / `width`)."""
    scale = (1 / width, 1 / width, floor_in_widths)
    origin = first[0] if len(first) else 0
    exponents = np.empty((len(first), len(second)), np.float32)
    _exponents(
        np.ascontiguousarray((first - origin) * scale, np.float32),
        np.ascontiguousarray(((second - origin) * scale).T, np.float32),
        exponents,
    )
    return np.exp(exponents, out=exponents)
