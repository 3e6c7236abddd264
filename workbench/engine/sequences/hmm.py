"""A hidden Markov model's parameters, and the data that it is run on."""

from dataclasses import dataclass

import numpy as np

from workbench.arrays import Flags, Floats, Integers
from workbench.checks import Checked, check_chances, check_shapes
from workbench.engine.sequences.emissions import Emission


@dataclass(frozen=True, eq=False)
class Hmm(Checked):
    start: Floats
    transitions: Floats
    emission: Emission

    def check(self) -> None:
        check_shapes((self.start, "n"), (self.transitions, "n n"), (self.emission.means, "n columns"))
        check_chances(self.start)
        check_chances(self.transitions)

    @property
    def states(self) -> int:
        return len(self.start)

    @property
    def parameter_count(self) -> int:
        """Entries fixed at zero are not counted."""
        chances = np.count_nonzero(self.start) + np.count_nonzero(self.transitions)
        return int(chances) - 1 - self.states + self.emission.parameter_count

    def in_order(self) -> "Hmm":
        """With the states sorted by their mean in the first column, then the second, and so on."""
        order = np.lexsort(self.emission.means.T[::-1])
        return Hmm(self.start[order], self.transitions[np.ix_(order, order)], self.emission.take(order))


@dataclass(frozen=True, eq=False)
class Observations:
    """`values` has shape (columns, steps). `opens` marks first steps of sequences; `labels` are known states or -1."""

    values: Floats
    opens: Flags
    labels: Integers | None = None

    def __len__(self) -> int:
        return len(self.opens)

    def __getitem__(self, steps: slice) -> "Observations":
        labels = None if self.labels is None else self.labels[steps]
        return Observations(np.ascontiguousarray(self.values[:, steps]), self.opens[steps], labels)

    def log_densities(self, emission: Emission) -> Floats:
        densities = emission.log_densities(self.values)
        if self.labels is not None:
            densities[(self.labels >= 0) & (self.labels != np.arange(len(densities))[:, None])] = -np.inf
        return densities


@dataclass(frozen=True, eq=False)
class Expected:
    """Expected counts of first states and of moves, and the emission's statistics."""

    log_likelihood: float
    firsts: Floats
    moves: Floats
    statistics: Floats

    def __add__(self, other: "Expected") -> "Expected":
        return Expected(
            self.log_likelihood + other.log_likelihood,
            self.firsts + other.firsts,
            self.moves + other.moves,
            self.statistics + other.statistics,
        )
