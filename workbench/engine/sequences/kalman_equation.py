"""Which entries of a linear-Gaussian equation are learned, and their M-step."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from workbench.arrays import Flags, Floats
from workbench.engine.sequences.kalman import Sums
from workbench.engine.sequences.scales import covariance_from_vector, covariance_to_vector, floored_covariance


@dataclass(frozen=True, eq=False)
class NoiseBlock:
    """A part of a covariance matrix that is learned, uncorrelated with the rest.

    `spreads` and `floors` have an entry for each row.
    """

    rows: list[int]
    spreads: Floats
    floors: Floats

    @cached_property
    def place(self) -> tuple[np.ndarray, ...]:
        return np.ix_(self.rows, self.rows)

    def improved(self, covariance: Floats, sums: Sums) -> Floats:
        old = covariance[self.place]
        change = old @ (sums.found - sums.usual)[self.place] @ old / sums.count
        return old + (change + change.T) / 2

    def floored(self, block: Floats) -> tuple[Floats, bool]:
        if self.size > 1:
            return floored_covariance(block, self.floors)
        return (block, False) if block[0, 0] > self.floors[0] else (self.floors[None], True)

    @property
    def size(self) -> int:
        """How many of its coordinates, which come first, are logarithms of standard deviations."""
        return len(self.rows)

    def to_vector(self, covariance: Floats) -> Floats:
        return covariance_to_vector(covariance[self.place], self.spreads)

    def from_vector(self, vector: Floats) -> Floats:
        if self.size > 1:
            return covariance_from_vector(vector, self.spreads)
        return (np.exp(vector) * self.spreads)[None] ** 2


@dataclass(frozen=True, eq=False)
class Equation:
    """y = B x + noise: the first values, which entries of B are `learned`, and which parts of the noise.

    `units` is a natural size for each entry of B.
    """

    coefficients: Floats
    learned: Flags
    units: Floats
    covariance: Floats
    blocks: tuple[NoiseBlock, ...]

    def improved(self, coefficients: Floats, covariance: Floats, sums: Sums) -> tuple[Floats, Floats]:
        """Maximises over the noise and then over the coefficients."""
        new = self.with_blocks([block.improved(covariance, sums) for block in self.blocks])
        if not self.learned.any():
            return coefficients, new
        deviations = np.sqrt(np.diag(new)) + (np.diag(new) == 0)
        sizes = np.outer(deviations, deviations)
        precision = np.linalg.pinv(new / sizes, hermitian=True) / sizes
        rows, columns = np.nonzero(self.learned)
        curvature = precision[np.ix_(rows, rows)] * sums.regressors[np.ix_(columns, columns)]
        slope, scale = (precision @ covariance @ sums.pull)[self.learned], np.sqrt(np.abs(np.diag(curvature))) + 1e-150
        moved = coefficients.copy()
        moved[self.learned] += np.linalg.lstsq(curvature / np.outer(scale, scale), slope / scale)[0] / scale
        return moved, new

    def with_blocks(self, values: list[Floats]) -> Floats:
        covariance = self.covariance.copy()
        for block, value in zip(self.blocks, values, strict=True):
            covariance[block.place] = block.floored(value)[0]
        return covariance

    def at_floor(self, covariance: Floats) -> list[int]:
        """The rows of the noise blocks that are as small as they may be."""
        lowest = (block for block in self.blocks if block.floored(covariance[block.place] * (1 - 1e-6))[1])
        return [row for block in lowest for row in block.rows]

    def to_vectors(self, coefficients: Floats, covariance: Floats) -> list[Floats]:
        return [(coefficients / self.units)[self.learned], *(block.to_vector(covariance) for block in self.blocks)]

    def logarithmic(self) -> Flags:
        """Which coordinates are logarithms of standard deviations."""
        sizes, vectors = (
            [0, *(block.size for block in self.blocks)],
            self.to_vectors(self.coefficients, self.covariance),
        )
        return np.concatenate([np.arange(len(vector)) < size for vector, size in zip(vectors, sizes, strict=True)])

    def from_vectors(self, vectors: list[Floats]) -> tuple[Floats, Floats]:
        coefficients = self.coefficients.copy()
        coefficients[self.learned] = vectors[0] * self.units[self.learned]
        blocks = [block.from_vector(vector) for block, vector in zip(self.blocks, vectors[1:], strict=True)]
        return coefficients, self.with_blocks(blocks)
