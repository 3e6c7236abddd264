"""The cases that a graph is sought for, and how well a graph explains what was observed of them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from workbench.arrays import Floats, Integers
from workbench.engine.em import EmOptions
from workbench.engine.networks.learning.estimation import Estimate, estimate_tables
from workbench.engine.networks.structure import Structure
from workbench.engine.progress import Progress
from workbench.engine.structure.adjustments import Adjustments
from workbench.engine.structure.constraints import Constraints, Graph
from workbench.engine.structure.family_scores import Criterion, FamilyScores, Score
from workbench.engine.subjects import times_drawn

ROUGH_PSEUDO_COUNT = 0.02
"""Keeps every entry within EM's reach while the graph still changes."""
_FINE_PSEUDO_COUNT = 1e-4
_ROUGH_EM = EmOptions(max_iterations=20, tolerance=1e-2)
_FINE_EM = EmOptions(max_iterations=150, tolerance=1e-3)
_FEWEST_CASES = 2.0


@dataclass(frozen=True, eq=False)
class Judged:
    """`merit` is the `score` less the hurdles of the arcs, and is what a search raises."""

    graph: Graph
    score: float
    merit: float
    fitted: Estimate


@dataclass(frozen=True, eq=False)
class Problem:
    """`codes` has shape (nodes, rows), with -1 for missing. A row stands for as many cases as its entry in `weights`.

    Rows with equal `subjects`, which are numbered from 0, are not independent. Chance then makes two columns look
    related by 1 + the product of their `likenesses` times as much as it otherwise would: the design effect. The same
    search has `other_nodes` besides these, whose pairs add to the luck.
    """

    names: tuple[str, ...]
    codes: Integers
    sizes: tuple[int, ...]
    constraints: Constraints
    score: Score = "bic"
    imaginary_cases: float = 1.0
    seed: int = 0
    weights: Floats | None = None
    subjects: Integers | None = None
    likenesses: Floats | None = None
    other_nodes: int = 0

    @property
    def rows(self) -> int:
        return self.codes.shape[1]

    @cached_property
    def has_gaps(self) -> bool:
        return bool(self.codes.min() < 0)

    @cached_property
    def row_weights(self) -> Floats:
        return np.ones(self.rows) if self.weights is None else self.weights

    @cached_property
    def criterion(self) -> Criterion:
        cases = max(float(self.row_weights.sum()), _FEWEST_CASES)
        adjustments = None
        if self.score == "adjusted":
            alike = np.zeros(len(self.sizes)) if self.likenesses is None else self.likenesses
            adjustments = Adjustments(self.codes, self.sizes, self.row_weights, cases, alike, self.other_nodes)
        return Criterion(self.score, self.sizes, cases, self.imaginary_cases, adjustments)

    def scores(self) -> FamilyScores:
        """For cases without gaps."""
        return FamilyScores(self.codes, self.criterion, self.weights)

    def resampled(self, random: np.random.Generator) -> Floats:
        """How many cases each row stands for in a table drawn from this one, by whole subjects if there are any."""
        if self.subjects is not None:
            return self.row_weights * times_drawn(self.subjects, random)
        if self.weights is None:
            return np.bincount(random.integers(self.rows, size=self.rows), minlength=self.rows).astype(float)
        return random.multinomial(round(self.criterion.cases), self.weights / self.weights.sum()).astype(float)

    def judged(
        self,
        graph: Graph,
        progress: Progress,
        start: Floats | None = None,
        finely: bool = False,
        most_work: float = np.inf,
    ) -> Judged:
        """With cells missing, the score of EM's expected counts plus the entropy of those cells (Cheeseman-Stutz).

        Raises `TooCostlyError` if a pass of EM would take over `most_work`.
        """
        structure = Structure(self.sizes, graph)
        pseudo_count = _FINE_PSEUDO_COUNT if finely else ROUGH_PSEUDO_COUNT
        options = _FINE_EM if finely else _ROUGH_EM
        fitted = estimate_tables(structure, self.codes, pseudo_count, options, progress, self.weights, start, most_work)
        entropy = fitted.log_likelihood - float(fitted.counts @ np.log(fitted.tables))
        score = self.criterion.of_counts(structure, fitted.counts) + entropy
        return Judged(graph, score, score - self.criterion.hurdles(graph), fitted)
