"""What the searches ask of a score. They know nothing else about the data."""

from collections.abc import Callable
from typing import Protocol, TypeAlias

from workbench.arrays import Floats, Integers
from workbench.engine.progress import Progress
from workbench.engine.structure.constraints import Constraints, Graph, Parents

ScoresBySet: TypeAlias = Callable[[int, Integers], Floats]
"""A child's score with each of these sets of parents, which are held as bits. NaN for a family that is too large."""


class Scores(Protocol):
    """A graph scores the sum of its families, and higher is better. Several threads call these methods at once."""

    @property
    def nodes(self) -> int: ...

    @property
    def rows(self) -> int:
        """How many rows scoring a family reads, by which the searches plan their work."""

    @property
    def work_of_a_set(self) -> float:
        """In an exact search, as rows read."""

    def family(self, child: int, parents: Parents) -> float: ...

    def graph(self, graph: Graph) -> float: ...

    def additions(self, child: int, parents: Parents, candidates: Integers) -> Floats:
        """The family's score with each of the candidates as one more parent; -inf if it would be too large."""

    def work_of_an_addition(self, child: int, parents: Parents) -> float:
        """In 64-bit words read."""

    def by_set(self, constraints: Constraints, progress: Progress) -> ScoresBySet:
        """For an exact search. It may be left unfinished if `progress` is stopping."""
