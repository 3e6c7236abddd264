"""Runs a structural model over a column: its likelihood, its gradient, its parts and its forecasts."""

from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from workbench.arrays import Flags, Floats, Integers
from workbench.engine.parallel import spans
from workbench.engine.progress import Progress
from workbench.engine.sequences.kalman import Moments
from workbench.engine.sequences.structural import kernels
from workbench.engine.sequences.structural.model import Form
from workbench.engine.sequences.structural.readings import Readings

DIFFUSE = 1e6
"""The variance of a first state that is as good as unknown, in variances of a step."""
_PIECE_CELLS = 500_000
_NO_PARTS = (np.empty((0, 0)), np.empty((0, 0)), np.empty((0, 0, 0)))

_Data = tuple[Floats, Flags, Floats, Floats]
"""The values, the first steps of sequences, the states' weights, and each sequence's first level and slope."""
_Dynamics = tuple[Floats, Floats, float, float, bool]
"""The first variances, the pushes, that shared by level and slope, the noise, and whether there is a slope."""
_Record = tuple[Floats, Floats, Floats]
"""The gains, the innovations and their variances at every step."""


class Gradient(NamedTuple):
    """For each variance, the log-likelihood's slope is half of `found` less `usual`."""

    found: Floats
    usual: Floats
    information: Floats


class Parts(NamedTuple):
    """Moments have the shape (steps, parts), the last part being the column without its noise.

    `surprises` are squared innovations in units of their variance, and 0 in gaps.
    """

    filtered: Moments
    smoothed: Moments
    surprises: Floats
    log_likelihood: float


class Filter:
    """The log-likelihood is conditional on each sequence's first value, and with a slope on its first two.

    Given a `slope_sd`, the first slope has that prior instead, so that models with and without one can be compared.
    """

    def __init__(
        self, readings: Readings, form: Form, progress: Progress, slope_sd: float | None = None, width: float = DIFFUSE
    ) -> None:
        self.readings = readings
        self.form = form
        self.layout = layout = form.layout
        self._progress = progress
        self._pieces = spans(len(readings), _PIECE_CELLS // layout.size)
        unknown = 1 + (form.has_slope and slope_sd is None)
        self._start = np.zeros(layout.size)
        self._start[:unknown] = width * readings.size**2
        if form.has_slope and slope_sd is not None:
            self._start[1] = slope_sd**2
        self._first_means = np.zeros((len(readings.firsts), 2))
        self._first_means[:, 0] = readings.first_values
        self._first_means[:, 1] = readings.drift * (slope_sd is None)
        widths = np.minimum(readings.cells, unknown).sum() * np.log(2 * np.pi * self._start[0]) / 2
        self._constant = float(widths) + readings.log_jacobian
        self._state = (np.zeros(layout.size), np.zeros((layout.size, layout.size)))

    @cached_property
    def _record(self) -> _Record:
        return self._blank_record(len(self.readings))

    def _blank_record(self, steps: int) -> _Record:
        return np.empty((steps, self.layout.size)), np.empty(steps), np.ones(steps)

    @cached_property
    def _kept_pieces(self) -> list[tuple[_Data, _Record]]:
        """Each piece's data, and its share of the record."""
        gains, innovations, variances = self._record
        return [
            (self._data(first, stop), (gains[first:stop], innovations[first:stop], variances[first:stop]))
            for first, stop in self._pieces
        ]

    def _data(self, first: int, stop: int) -> _Data:
        readings = self.readings
        first_means = self._first_means[np.searchsorted(readings.firsts, first) :]
        return readings.values[first:stop], readings.opens[first:stop], self.layout.weights(first, stop), first_means

    def _dynamics(self, variances: Floats) -> _Dynamics:
        layout = self.layout
        start = self._start + variances @ layout.firsts
        joint = float(variances @ layout.joint_pushes)
        return start, variances @ layout.pushes, joint, variances[0], layout.has_slope

    def log_likelihood(self, variances: Floats) -> float:
        dynamics = self._dynamics(variances)
        total = self._constant
        for data, record in self._kept_pieces:
            self._progress.check()
            total += kernels.forward(*(data + dynamics + self._state + record))
        return total

    def standard_innovations(self) -> Floats:
        """Follows `log_likelihood`."""
        return self._record[1] / np.sqrt(self._record[2])

    def gradient(self) -> Gradient:
        """Follows `log_likelihood`."""
        layout = self.layout
        size = layout.size
        later = (np.zeros(size), np.zeros((size, size)))
        sums = np.zeros((2, 2, size + 1))
        pieces = [(data[1], data[2], layout.has_slope, *record) for data, record in self._kept_pieces]
        pulls = [np.empty((len(piece[0]), size + 1)) for piece in pieces]
        for piece, own in zip(pieces[::-1], pulls[::-1], strict=True):
            self._progress.check()
            kernels.backward(*piece, *later, own, sums, *_NO_PARTS)
        errors = np.zeros(layout.pushes.shape)
        information = np.zeros((len(errors), len(errors)))
        for piece, own in zip(pieces, pulls, strict=True):
            self._progress.check()
            kernels.add_information(*piece, own, layout.pushes, layout.joint_pushes, layout.firsts, errors, information)
        found, usual = sums[0] @ self._shares[0] + sums[1] @ self._shares[1]
        return Gradient(found, usual, information)

    @cached_property
    def _shares(self) -> tuple[Floats, Floats]:
        """What each of the backward pass's sums counts towards each variance."""
        layout = self.layout
        is_noise = np.arange(len(layout.roles)) == 0
        return np.vstack([layout.pushes.T, 2 * layout.joint_pushes]), np.vstack([layout.firsts.T, is_noise])

    def parts(self, variances: Floats) -> Parts:
        """Only the state between pieces is kept, and each is filtered again on the way back, to save memory."""
        layout = self.layout
        dynamics = self._dynamics(variances)
        shape = (len(self.readings), layout.parts[-1] + 2)
        filtered, smoothed = (Moments(np.empty(shape), np.empty(shape)) for _ in range(2))
        surprises = np.empty(len(self.readings))
        checkpoints = [(mean.copy(), covariance.copy()) for mean, covariance in self._states_before(dynamics)]
        later = (np.zeros(layout.size), np.zeros((layout.size, layout.size)))
        total = self._constant
        for (first, stop), state in zip(self._pieces[::-1], checkpoints[::-1], strict=True):
            self._progress.check()
            data = self._data(first, stop)
            record = self._blank_record(stop - first)
            links = np.empty((stop - first, shape[1], layout.size))
            own = (smoothed.means[first:stop], smoothed.variances[first:stop], links)
            total += kernels.filtered_parts(*(data + dynamics + state + record), layout.parts, *own)
            filtered.means[first:stop] = own[0]
            filtered.variances[first:stop] = own[1]
            unused = (np.empty((stop - first, layout.size + 1)), np.zeros((2, 2, layout.size + 1)))
            kernels.backward(data[1], data[2], layout.has_slope, *record, *later, *unused, *own)
            surprises[first:stop] = np.nan_to_num(record[1] ** 2 / record[2])
        return Parts(filtered, smoothed, surprises, total)

    def _states_before(self, dynamics: _Dynamics) -> Iterator[tuple[Floats, Floats]]:
        yield self._state
        for first, stop in self._pieces[:-1]:
            self._progress.check()
            record = self._blank_record(stop - first)
            kernels.forward(*(self._data(first, stop) + dynamics + self._state + record))
            yield self._state

    def forecasts(self, variances: Floats, origins: Integers, horizon: int) -> Moments:
        """Of the steps after each of the rising `origins`, from the values up to it: (origins, horizon)."""
        dynamics = self._dynamics(variances)
        _, push, joint, noise, has_slope = dynamics
        made = Moments(*np.empty((2, len(origins), horizon)))
        for first, stop in self._pieces:
            values, opens, weights, _ = self._data(first, stop + horizon)
            record = self._blank_record(stop - first)
            within = range(*np.searchsorted(origins, (first, stop)))
            cuts = [0, *(origins[within.start : within.stop] + 1 - first).tolist(), stop - first]
            opened = np.searchsorted(self.readings.firsts, np.add(cuts, first)).tolist()
            for index, (begin, end) in enumerate(pairwise(cuts)):
                self._progress.check()
                data = (values[begin:end], opens[begin:end], weights[begin:end], self._first_means[opened[index] :])
                kernels.forward(*(data + dynamics + self._state + record))
                if index < len(within):
                    own = (made.means[within[index]], made.variances[within[index]])
                    kernels.ahead(weights[end : end + horizon], push, joint, has_slope, *self._state, *own)
        return Moments(made.means, np.maximum(made.variances, 0) + noise)
