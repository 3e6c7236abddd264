"""The default prior: each row of a table leans towards its node's overall distribution, as far as the data supports.

A row is taken to be drawn from a Dirichlet distribution around that centre. Its *strength*, in cases, is weighed by
the marginal likelihood of the cases that show the family whole: rows that look alike make it strong. So the prior
depends on the data and the arcs alone, never on where EM starts, and a second fit finds the first one's tables.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy.special import betaln

from workbench.arrays import Flags, Floats, Integers
from workbench.engine.networks.structure import Structure, normalised

_LOG_STRENGTHS = np.linspace(np.log(1e-3), np.log(1e4), 33)
"""From a table that is a rule, to one whose rows are all the same."""
_USUAL_STRENGTH = 2.0
"""In cases, before any is seen. With two even states it is Laplace's rule."""
_UNSEEN_STATE = 0.5
"""Cases added to each state of the overall distribution (Jeffreys), so that none is impossible."""
_LOG_STRENGTH_SD = 1.0
"""Wide enough for twenty rows to overrule the usual strength, but not for two."""


class Leaning:
    """`whole_counts` and `allowed` are flat, and `state_counts` has each state of each node.

    A variable leans towards the overall distribution of its entry in `owners`, which by default is itself.
    """

    def __init__(
        self,
        structure: Structure,
        whole_counts: Floats,
        state_counts: Floats,
        allowed: Flags,
        owners: Integers | None = None,
    ) -> None:
        self._structure = structure
        self._whole_counts = whole_counts
        self._state_counts = state_counts
        self._overall_counts = state_counts + _UNSEEN_STATE
        self._allowed = allowed
        self._owners = np.arange(len(structure.sizes)) if owners is None else owners
        self._alone = Structure(structure.sizes, ((),) * len(structure.sizes))

    def pseudo_counts(self) -> Floats:
        return self._spread(self._strength_chances @ _LOG_STRENGTHS, self._overall_counts)

    def drawn_pseudo_counts(self, whole_counts: Floats, random: np.random.Generator) -> Floats:
        """For each row of resampled `whole_counts`, with the strengths and the overall distributions drawn too."""
        structure = self._structure
        count = len(whole_counts)
        below = self._strength_chances.cumsum(axis=1)[:, :-1]
        log_strengths = _LOG_STRENGTHS[(random.random((count, len(below), 1)) > below).sum(axis=2)]
        elsewhere = np.maximum(self._overall_counts - structure.state_totals(self._whole_counts), _UNSEEN_STATE)
        overall = random.standard_gamma(elsewhere, (count, len(elsewhere)))
        overall += [structure.state_totals(counts) for counts in whole_counts]
        return self._spread(log_strengths, overall)

    def _spread(self, log_strengths: Floats, overall_counts: Floats) -> Floats:
        strengths = self._structure.per_entry(np.exp(log_strengths) * self._is_observed)
        return strengths * self._centres(overall_counts) + self.shared_cases

    @cached_property
    def _is_observed(self) -> Flags:
        """A hidden node has no overall distribution, and an even one in every row would inflate its rare states."""
        return np.add.reduceat(self._state_counts, self._alone.offsets[:-1])[self._owners] > 0

    @cached_property
    def _is_root(self) -> Flags:
        return np.array([not self._structure.parents[owner] for owner in self._owners])

    @cached_property
    def shared_cases(self) -> Floats:
        """One case of each state, shared among a node's rows, so that a state which is rare overall stays possible."""
        structure = self._structure
        has_choice = structure.row_totals(self._allowed.astype(float)) > 1
        rows = np.add.reduceat(has_choice, structure.offsets[:-1]) / structure.sizes
        shares = 1 / np.maximum(1, np.bincount(self._owners, rows)[self._owners])
        return structure.per_entry(np.where(self._is_root & self._is_observed, 0.0, shares)) * self._allowed

    @cached_property
    def _strength_chances(self) -> Floats:
        return strength_chances(self._structure, self._whole_counts, self._centres(self._overall_counts))

    def _centres(self, overall_counts: Floats) -> Floats:
        masses = np.where(self._centre_of_entry < 0, 1.0, overall_counts[..., self._centre_of_entry]) * self._allowed
        totals = self._structure.row_totals(masses)
        return np.divide(masses, totals, out=np.zeros(masses.shape), where=totals > 0)

    @cached_property
    def _centre_of_entry(self) -> Integers:
        """The state whose overall count each entry leans on. A root's one row is that count, so it gets -1: even."""
        structure = self._structure
        shifts = structure.per_entry(self._alone.offsets[self._owners] - self._alone.offsets[:-1])
        return np.where(structure.per_entry(self._is_root), -1, structure.state_of_entry + shifts)


def strength_chances(structure: Structure, counts: Floats, centres: Floats) -> Floats:
    """For each node, the posterior probability of each of the strengths."""
    nodes = len(structure.sizes)
    filled = np.flatnonzero((counts > 0) & (centres > 0))
    node_of_entry = np.searchsorted(structure.offsets, filled, "right") - 1
    firsts = filled - (filled - structure.offsets[node_of_entry]) % np.array(structure.sizes)[node_of_entry]
    row_starts = np.flatnonzero(np.diff(firsts, prepend=-1))
    entry_counts = counts[filled]
    entry_centres = centres[filled]
    row_counts = np.add.reduceat(entry_counts, row_starts)
    logs = np.empty((nodes, len(_LOG_STRENGTHS)))
    for place, strength in enumerate(np.exp(_LOG_STRENGTHS)):
        of_entries = _log_rising(strength * entry_centres, entry_counts)
        of_rows = _log_rising(strength, row_counts)
        logs[:, place] = np.bincount(node_of_entry, of_entries, nodes)
        logs[:, place] -= np.bincount(node_of_entry[row_starts], of_rows, nodes)
    logs -= np.square((_LOG_STRENGTHS - np.log(_USUAL_STRENGTH)) / _LOG_STRENGTH_SD) / 2
    return normalised(np.exp(logs - logs.max(axis=1, keepdims=True)))


def _log_rising(start: Floats | float, steps: Floats) -> Floats:
    """ln Γ(start + steps) / Γ(start), less ln Γ(steps), which no strength changes and which would swamp the rest."""
    return -betaln(start, steps)


def state_counts(sizes: Sequence[int], codes: Integers, weights: Floats | None = None) -> Floats:
    """How often each state of each node was observed. `codes` has shape (nodes, rows), with -1 for missing."""
    counts = [np.bincount(column + 1, weights, size + 1)[1:] for column, size in zip(codes, sizes, strict=True)]
    return np.concatenate(counts).astype(float)
