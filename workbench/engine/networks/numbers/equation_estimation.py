"""The equations' side of EM: starting points, the M-step, and the coordinates in which steps are extrapolated."""

import numpy as np

from workbench.arrays import Flags, Floats
from workbench.engine.networks.numbers import equation_kernels
from workbench.engine.networks.numbers.equation_prior import (
    LEAST_VARIANCE_SHARE,
    EquationBeliefs,
    Sample,
    prior_moments,
)
from workbench.engine.networks.numbers.equations import Equations
from workbench.engine.networks.numbers.group_rows import Frame

_PLAUSIBLE_SDS = 8.0
"""An equation further than this from its column, or wider, is a placeholder and no starting point."""
_FARTHEST_LEAP = 1e6
"""In standard deviations of the column."""
_LARGEST_LOG_SD = 14.0
_CASES_LOST_TO_THE_VARIANCE = 3
"""Makes a mean's 90% interval about as wide as Student's."""
_LEAST_INFORMATION = 0.25
"""In cases: an equation that nothing bears on may lie two of its standard deviations away."""
_ON_THE_FLOOR = 1 + 1e-6


class EquationEstimation:
    """Parameters are flat equations. `hidden` marks the discrete variables that no row shows.

    A number is `fixed` if it is locked, if nothing at or below it has data, or if it has neither data nor parents:
    then its scale is a convention that the data cannot change.
    """

    def __init__(self, equations: Equations, sample: Sample, hidden: Flags, beliefs: EquationBeliefs) -> None:
        self._equations = equations
        self._sample = sample
        self._hidden = hidden
        self._beliefs = beliefs
        self.has_data = sample.has_data
        numbers = range(len(equations))
        self.informed = np.isin(numbers, equations.ancestral(np.flatnonzero(sample.has_data).tolist()))
        is_root = np.array([equations.shape(number) == (1, 2) for number in numbers], dtype=np.bool_)
        self.fixed = beliefs.locked | ~self.informed | (is_root & ~sample.has_data)
        floors = np.maximum(beliefs.floors, LEAST_VARIANCE_SHARE * sample.variances)
        self.frame = frame = Frame(equations, sample.origins, floors)
        self._free_rows = frame.per_row(~self.fixed)
        self._is_free = np.repeat(self._free_rows, np.diff(frame.rows.starts))
        self.parameter_count = int(self._is_free.sum())
        self._floors = frame.per_row(floors)
        self._intercepts = frame.rows.starts[:-1]
        self._variances = frame.rows.starts[1:] - 1
        self._own_origins = frame.per_row(sample.origins)
        self._parent_origins = np.zeros(len(beliefs.flat))
        self._units = np.empty(len(beliefs.flat))
        sds = np.sqrt(sample.variances)
        for number, parents in enumerate(map(list, equations.numeric_parents)):
            equations.rows(self._parent_origins, number)[:, 1:-1] = sample.origins[parents]
            equations.rows(self._units, number)[:] = sds[number] * np.array([1, *(1 / sds[parents]), sds[number]])
        self._strengths = beliefs.strength * self._free_rows
        self._prior = np.zeros(frame.rows.moment_starts[-1])
        if self._strengths.any():
            centred = self._centred(beliefs.flat)
            moments = (
                prior_moments(equations, number, sample, hidden, beliefs, equations.rows(centred, number))
                for number in numbers
            )
            self._prior = np.concatenate(list(moments), axis=None)
        self._prior_offset = float(self._strengths @ np.log(self._units[self._variances])) / 2

    @property
    def has_prior(self) -> bool:
        return bool(self._strengths.any())

    def start(self, index: int, random: np.random.Generator) -> Floats:
        """Whatever hidden parents do to a number is drawn at random, unless the current equations tell them apart."""
        equations = self._equations
        sample = self._sample
        vector = self.to_vector(self._beliefs.flat)
        seeds = random.permutation(len(sample.weights))
        for number in np.flatnonzero(~self.fixed & sample.has_data).tolist():
            rows = equations.rows(vector, number)
            is_plausible = np.abs(rows[:, 0]).max() < _PLAUSIBLE_SDS > np.exp(rows[:, -1].max())
            if index > 0 or not (self._beliefs.start_from_current and is_plausible):
                rows[:] = 0
            scope = equations.discrete_parents[number]
            by_state = rows.reshape(*(equations.sizes[parent] for parent in scope), -1)
            twins = [axis for axis, parent in enumerate(scope) if self._hidden[parent] and _has_twins(by_state, axis)]
            if twins:
                shape = [length if axis in twins else 1 for axis, length in enumerate(by_state.shape[:-1])]
                picked = sample.values[number, np.resize(seeds, shape)] / np.sqrt(sample.variances[number])
                by_state[..., 0] += np.where(np.isnan(picked), 0, picked) + 0.1 * random.standard_normal(shape)
        for number in np.flatnonzero(~self.fixed).tolist():
            rows = equations.rows(vector, number)
            for place, parent in enumerate(equations.numeric_parents[number], 1):
                if not (sample.has_data[parent] or rows[:, place].any()):
                    rows[:, place] = random.uniform(0.2, 0.7) * (random.choice([-1, 1]) if index else 1)
        return self._from_standard(vector)

    def improved(self, flat: Floats, moments: Floats) -> tuple[Floats, float]:
        """The M-step, and the log prior of `flat`."""
        centred = self._centred(flat)
        log_prior = equation_kernels.maximise(
            self.frame.rows, moments.copy(), self._prior, self._strengths, self._floors, self._free_rows, centred
        )
        return self._uncentred(centred), log_prior + self._prior_offset

    def widened(self, flat: Floats, moments: Floats, cases: Floats, random: np.random.Generator) -> Floats:
        """A refit's equations, with the doubt that reweighting misses in a row that has few `cases`.

        Reweighted residuals spread less than errors do, and with no more cases than coefficients not at all. What is
        lacking is drawn as normal theory has it.
        """
        centred = self._centred(flat)
        starts = self.frame.rows.moment_starts[self.frame.first_rows]
        for number in np.flatnonzero(~self.fixed).tolist():
            rows = self._equations.rows(centred, number)
            count, width = rows.shape
            own = cases[self.frame.first_rows[number] : self.frame.first_rows[number + 1]]
            part = slice(starts[number], starts[number + 1])
            design = (moments[part] + self._prior[part]).reshape(count, width, width)[:, :-1, :-1]
            scales = self._equations.rows(self._units, number)[:, :-1] / np.sqrt(self._sample.variances[number])
            sizes, directions = np.linalg.eigh(design * scales[:, :, None] * scales[:, None, :])
            lacking = np.minimum(1, (width + _CASES_LOST_TO_THE_VARIANCE) / (own + 1))
            spreads = np.sqrt(lacking[:, None] * rows[:, -1:] / np.maximum(sizes, _LEAST_INFORMATION))
            noise = spreads * random.standard_normal(sizes.shape)
            rows[:, :-1] += scales * np.einsum("rij,rj->ri", directions, noise)
            freedom = np.maximum(own - width + 1, 0) + _CASES_LOST_TO_THE_VARIANCE
            rows[:, -1] *= np.exp(np.sqrt(2 * lacking / freedom) * random.standard_normal(count))
        return self._uncentred(centred)

    def on_the_floor(self, flat: Floats) -> Flags:
        """For each row, whether its variance has been held up."""
        return np.asarray(self._free_rows & (flat[self._variances] <= _ON_THE_FLOOR * self._floors))

    def to_vector(self, flat: Floats) -> Floats:
        """In standard deviations of the columns, with the logarithm of each row's own."""
        vector = self._centred(flat) / self._units
        variances = np.maximum(flat[self._variances], self._floors)
        vector[self._variances] = np.log(variances / self._units[self._variances]) / 2
        return vector * self._is_free

    def from_vector(self, vector: Floats) -> Floats | None:
        if np.abs(vector).max(initial=0) > _FARTHEST_LEAP or vector[self._variances].max(initial=0) > _LARGEST_LOG_SD:
            return None
        return self._from_standard(vector)

    def _from_standard(self, vector: Floats) -> Floats:
        centred = vector * self._units
        variances = np.exp(2 * vector[self._variances]) * self._units[self._variances]
        centred[self._variances] = np.maximum(variances, self._floors)
        return self._uncentred(centred)

    def _centred(self, flat: Floats) -> Floats:
        """With each intercept as it is when every number is measured from its origin."""
        centred = flat.copy()
        centred[self._intercepts] += self._at_the_origins(flat)
        return centred

    def _uncentred(self, centred: Floats) -> Floats:
        centred[self._intercepts] -= self._at_the_origins(centred)
        return np.where(self._is_free, centred, self._beliefs.flat)

    def _at_the_origins(self, flat: Floats) -> Floats:
        return np.add.reduceat(flat * self._parent_origins, self._intercepts) - self._own_origins


def _has_twins(by_state: Floats, axis: int) -> bool:
    """EM can never tell apart two hidden states that start alike."""
    equations = np.moveaxis(by_state, axis, 0).reshape(by_state.shape[axis], -1)
    return len(np.unique(equations.round(9), axis=0)) < len(equations)
