"""A network's tables as a model for the EM driver."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from workbench.arrays import Flags, Floats, Integers
from workbench.engine.em import Pass
from workbench.engine.networks.learning.expected_counts import ExpectedCounts
from workbench.engine.networks.learning.leaning import Leaning, state_counts
from workbench.engine.networks.learning.spans import Span, SpannedCounts
from workbench.engine.networks.structure import Structure
from workbench.engine.progress import Progress

_NUDGE = 0.2
SETTLED_STEP = 2e-5
"""Twice the longest step that a fit with the default tolerance leaves untaken."""


@dataclass(frozen=True, eq=False)
class TableBeliefs:
    """What is known before the data. `tables`, `pseudo_counts` and `allowed` are flat; `locked` is for each node.

    Without `pseudo_counts` the data chooses them, as `Leaning` describes. `owners` are its.
    """

    tables: Floats
    pseudo_counts: Floats | None
    allowed: Flags
    locked: Flags
    start_from_tables: bool
    owners: Integers | None = None


class TableEstimation:
    """Maximises log-likelihood + Σ pseudo-count · ln(entry) over the unlocked tables. Parameters are flat tables.

    `seen` marks the nodes that some case observes.
    """

    def __init__(self, structure: Structure, seen: Flags, prior: TableBeliefs) -> None:
        self._structure, self._prior = structure, prior
        informed = seen.copy()
        for node in reversed(structure.topological_order):
            informed[list(structure.parents[node])] |= informed[node]
        self.hidden = np.flatnonzero(informed & ~seen).tolist()
        self.uninformed = np.flatnonzero(~informed).tolist()
        self._fixed = structure.per_entry(prior.locked | ~informed)
        self._allowed = np.where(self._fixed, prior.tables > 0, prior.allowed)
        self.free = self._allowed & ~self._fixed

    def _take_prior(self, whole_counts: Floats, state_counts: Floats) -> None:
        """A subclass ends its set-up with this, once it has counted its cases."""
        free = self.free
        pseudo_counts = self._prior.pseudo_counts
        if pseudo_counts is None:
            leaning = Leaning(self._structure, whole_counts, state_counts, free, self._prior.owners)
            pseudo_counts = leaning.pseudo_counts()
        self._pseudo_counts = np.where(free, pseudo_counts, 0.0)
        self._has_prior = self._pseudo_counts > 0
        self.objective_name = "Log posterior" if self._has_prior.any() else "Log-likelihood"

    def expectation(self, tables: Floats) -> tuple[Floats, float]:
        """The expected count of every table entry, and the log-likelihood of what was observed."""
        raise NotImplementedError

    def start(self, index: int, random: np.random.Generator) -> Floats:
        noise = self._normalised(random.exponential(size=len(self._allowed)) * self._allowed)
        if index > 0 or not self._prior.start_from_tables:
            return self._normalised(noise + _NUDGE * self._normalised(self._allowed.astype(float)))
        tables = self._prior.tables
        # EM can leave neither a zero nor a point at which two hidden states look alike, so those tables are nudged.
        nudged = np.add.reduceat(self._allowed & (tables == 0), self._structure.offsets[:-1]) > 0
        for node in self.hidden:
            nudged[list(self._structure.children[node])] |= self._has_twin_states(node)
        return self._normalised(tables + _NUDGE * noise * self._structure.per_entry(nudged))

    def one_pass(self, parameters: Floats) -> Pass[Floats]:
        return self.passed(parameters, *self.expectation(parameters))

    def passed(self, parameters: Floats, counts: Floats, log_likelihood: float) -> Pass[Floats]:
        """The rest of a pass, once its E-step is done."""
        with np.errstate(divide="ignore"):
            log_prior = float((self._pseudo_counts[self._has_prior] * np.log(parameters[self._has_prior])).sum())
        improved = self._normalised(counts + self._pseudo_counts)
        return Pass(parameters, log_likelihood + log_prior, log_likelihood, improved, counts)

    def to_vector(self, parameters: Floats) -> Floats:
        """Square roots: any extrapolation of them squares back to probabilities, and zeros stay zero."""
        return np.sqrt(parameters)

    def from_vector(self, vector: Floats) -> Floats:
        return self._normalised(np.square(vector) * self._allowed)

    def _normalised(self, masses: Floats) -> Floats:
        """Fixed tables, and rows with nothing behind them, keep the values that they had."""
        totals = self._structure.row_totals(masses)
        return np.divide(masses, totals, out=self._prior.tables.copy(), where=(totals > 0) & ~self._fixed)

    def _has_twin_states(self, node: int) -> bool:
        structure, size = self._structure, self._structure.sizes[node]
        effects = [
            np.moveaxis(structure.table(self._prior.tables, child), structure.parents[child].index(node), 0)
            for child in structure.children[node]
        ]
        return len(np.unique(np.hstack([effect.reshape(size, -1) for effect in effects]).round(9), axis=0)) < size


class TableLearning(TableEstimation):
    """For any network, from weighted cases."""

    def __init__(
        self,
        structure: Structure,
        codes: Integers,
        weights: Floats,
        prior: TableBeliefs,
        progress: Progress,
        spans: Sequence[Span] = (),
    ) -> None:
        seen = np.array([((column >= 0) & (weights > 0)).any() for column in codes])
        seen[[span.node for span in spans]] = True
        super().__init__(structure, seen, prior)
        self.expected_counts = (
            SpannedCounts(structure, codes, weights, self._allowed, spans, progress)
            if spans
            else ExpectedCounts(structure, codes, weights, self._allowed, progress)
        )
        used = np.where(self.expected_counts.impossible_rows, 0.0, weights)
        self._take_prior(self.expected_counts.observed_counts, state_counts(structure.sizes, codes, used))
        self.impossible_rows = self.expected_counts.impossible_rows
        self.observed_counts = self.expected_counts.observed_counts
        self.has_gaps = self.expected_counts.has_gaps

    def expectation(self, tables: Floats) -> tuple[Floats, float]:
        return self.expected_counts(tables)

    def starts_at_an_optimum(self) -> bool:
        """Whether the current tables are a fit to these cases already."""
        start = self.start(0, np.random.default_rng(0))
        step = self.to_vector(self.one_pass(start).improved) - self.to_vector(start)
        return bool(np.abs(step).max() < SETTLED_STEP)

    def may_have_local_optima(self) -> bool:
        """True if some family is seen whole in few of the rows that bear on it, as happens around a hidden node."""
        counts, _ = self.expected_counts(self._normalised(self._allowed.astype(float)))
        starts = self._structure.offsets[:-1]
        whole = np.add.reduceat(self.expected_counts.observed_counts, starts)
        return bool((whole < 0.1 * np.add.reduceat(counts, starts)).any())
