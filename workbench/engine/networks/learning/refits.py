"""Tables that other cases might have given: draws from the posterior, by counting or by refitting."""

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from workbench.arrays import Flags, Floats, Integers
from workbench.engine.bootstrap import RowWeights, climb_together
from workbench.engine.networks.learning.counting import distinct_rows, whole_family_counts
from workbench.engine.networks.learning.leaning import Leaning, state_counts
from workbench.engine.networks.learning.reweighted_counts import ReweightedCounts
from workbench.engine.networks.structure import Structure
from workbench.engine.progress import Progress

_LEAST_MASS = 1e-30
"""A gamma draw of small shape can underflow to 0, which would make possible evidence impossible."""
_PRIOR_SHARE = 1 / 3
"""The prior that predicts best lifts rare states, and their intervals would miss. A third of a case is the neutral
weight, which leaves a proportion's median where it was counted."""
_LOG_PRIOR_SHARE_SD = 1.0
"""No one weight suits every table, so where the prior matters, doubt about it widens the interval."""
_READS_AT_ONCE = 4e6
"""In a pass of the refits that are made together: enough to outweigh Python's part, and soon cancelled."""
_MOST_AT_ONCE = 200
_WORK_FOR_AN_ENTRY = 30
"""Of the M-step and the leaps, in reads."""


@dataclass(frozen=True, eq=False)
class FittedTables:
    """A fit's flat `tables`, and the entries that it was `free` to change.

    `known_counts` are the pseudo-counts that stood for knowledge, if there were any. Those that only smoothed play no
    part here: the default prior takes their place, since they would pull the intervals of rare states off their mark.
    """

    structure: Structure
    tables: Floats
    free: Flags
    owners: Integers
    known_counts: Floats | None = None

    def normalised(self, masses: Floats) -> Floats:
        """For each row of `masses`, tables in which the entries that are not free keep their values."""
        masses = np.maximum(masses, _LEAST_MASS) * self.free
        totals = self.structure.row_totals(masses)
        return np.where(totals > 0, masses / np.where(totals > 0, totals, 1.0), self.tables)


class Draws(Protocol):
    """`at_once` is how many to ask for at a time."""

    @property
    def at_once(self) -> int: ...

    def draw(self, count: int, random: np.random.Generator, progress: Progress) -> tuple[Floats, float]:
        """Flat parameters for each draw, and the work that they took, in reads of a table entry."""


class _Posterior:
    def __init__(self, fitted: FittedTables, whole_counts: Floats, by_state: Floats) -> None:
        self._fitted = fitted
        self._whole_counts = whole_counts
        self._leaning = Leaning(fitted.structure, whole_counts, by_state, fitted.free, fitted.owners)

    @cached_property
    def pseudo_counts(self) -> Floats:
        """On average."""
        known = self._fitted.known_counts
        return (
            self._leaning.pseudo_counts() if known is None else known * self._fitted.free + self._leaning.shared_cases
        )

    def _drawn_pseudo_counts(self, whole_counts: Floats, random: np.random.Generator) -> Floats:
        if self._fitted.known_counts is None:
            structure = self._fitted.structure
            shares = random.lognormal(
                np.log(_PRIOR_SHARE), _LOG_PRIOR_SHARE_SD, (len(whole_counts), len(structure.sizes))
            )
            pseudo_counts = self._leaning.drawn_pseudo_counts(whole_counts, random)
            return random.standard_gamma(structure.per_entry(shares) * pseudo_counts)
        return random.standard_gamma(self.pseudo_counts, whole_counts.shape)


class CountedDraws(_Posterior):
    """From the counts of independent cases with no gaps: each row of a table has a Dirichlet distribution."""

    def __init__(self, fitted: FittedTables, counts: Floats) -> None:
        super().__init__(fitted, counts, fitted.structure.state_totals(counts))
        self.at_once = _at_once(_WORK_FOR_AN_ENTRY * len(counts))

    def draw(self, count: int, random: np.random.Generator, progress: Progress) -> tuple[Floats, float]:
        counts = random.standard_gamma(self._whole_counts, (count, len(self._whole_counts)))
        tables = self._fitted.normalised(counts + self._drawn_pseudo_counts(counts, random))
        return tables, _WORK_FOR_AN_ENTRY * tables.size


class Refits(_Posterior):
    """Each draw is a fit with random weights for the cases, or their `subjects`, and for the imaginary cases."""

    def __init__(
        self, fitted: FittedTables, codes: Integers, weights: Floats, subjects: Integers | None, progress: Progress
    ) -> None:
        structure = fitted.structure
        firsts, kinds = distinct_rows(codes, structure.sizes, progress)
        codes = codes.take(firsts, axis=1)
        self._weights = RowWeights(kinds, weights, subjects)
        totals = self._weights.totals
        super().__init__(
            fitted, whole_family_counts(structure, codes, totals), state_counts(structure.sizes, codes, totals)
        )
        self._expected_counts = ReweightedCounts(structure, codes, progress)
        self._work = self._expected_counts.work + _WORK_FOR_AN_ENTRY * len(fitted.tables)
        self._work_of_weights = codes.size
        self.at_once = _at_once(self._work + self._work_of_weights)

    def draw(self, count: int, random: np.random.Generator, progress: Progress) -> tuple[Floats, float]:
        fitted = self._fitted
        weighted = self._expected_counts.weighted(self._weights.draw(count, random))
        pseudo_counts = self._drawn_pseudo_counts(weighted.whole_counts, random)

        def step(roots: Floats, refits: Integers) -> tuple[Floats, Floats]:
            tables = fitted.normalised(np.square(roots))
            counts, log_likelihoods = self._expected_counts(tables, weighted, refits, progress)
            log_priors = (pseudo_counts[refits] * np.log(np.where(fitted.free, tables, 1.0))).sum(axis=1)
            return np.sqrt(fitted.normalised(counts + pseudo_counts[refits])), log_likelihoods + log_priors

        if not self._expected_counts.has_gaps:
            return fitted.normalised(weighted.whole_counts + pseudo_counts), count * self._work_of_weights
        roots, passes = climb_together(step, np.tile(np.sqrt(fitted.tables), (count, 1)), progress)
        return fitted.normalised(np.square(roots)), passes * self._work + count * self._work_of_weights


def _at_once(work: float) -> int:
    return int(np.clip(_READS_AT_ONCE / work, 1, _MOST_AT_ONCE))
