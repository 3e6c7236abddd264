"""Turns the matrices of a free Kalman model into its equations, first values and the prior of its first state."""

from dataclasses import dataclass

import numpy as np

from workbench import limits
from workbench.analyses.sequences.kalman_forms import readings_of
from workbench.analyses.sequences.kalman_matrices import TypedMatrix, typed_matrix, with_gaps_learned
from workbench.analyses.sequences.kalman_settings import KalmanSettings
from workbench.analyses.sequences.series import Series
from workbench.arrays import Floats
from workbench.engine.progress import Progress
from workbench.engine.sequences.kalman import KalmanSmoother
from workbench.engine.sequences.kalman_equation import Equation, NoiseBlock
from workbench.engine.sequences.scales import decimal_step
from workbench.engine.sequences.structural.filtering import DIFFUSE
from workbench.engine.sequences.structural.readings import LEAST_OBSERVATION_NOISE, LEAST_STATE_NOISE
from workbench.errors import InputError


@dataclass(frozen=True, eq=False)
class Design:
    """`offsets` are taken off the columns. `sizes` are typical changes of the state variables in one step."""

    names: tuple[str, ...]
    state: Equation
    observation: Equation
    offsets: Floats
    sizes: Floats

    def smoother(self, series: Series, progress: Progress) -> KalmanSmoother:
        """Each sequence begins in a state that is as good as unknown: a very wide prior around its first values."""
        values, timeline = series.values - self.offsets[:, None], series.timeline
        firsts = []
        for column in values:
            known = np.flatnonzero(~np.isnan(column))
            places = np.minimum(np.searchsorted(known, timeline.firsts), len(known) - 1)
            firsts.append(column[known[places]] if len(known) else np.zeros(len(places)))
        means = np.array(firsts).T @ np.linalg.pinv(self.observation.coefficients).T
        return KalmanSmoother(values, timeline.opens, means, self.first_variances, progress)

    @property
    def first_variances(self) -> Floats:
        return DIFFUSE * self.sizes**2

    def diffuse_constant(self, series: Series) -> float:
        """Takes the width of that prior out of the log-likelihood, leaving it conditional on the first values."""
        cells = np.add.reduceat((~np.isnan(series.values)).sum(axis=0), series.timeline.firsts)
        return float(np.minimum(cells, len(self.names)).sum() * np.log(2 * np.pi * self.first_variances).mean() / 2)


def design_for(series: Series, settings: KalmanSettings) -> Design:
    design = _free(series, settings, np.array([np.hypot(own.drift, own.size) for own in readings_of(series)]))
    needed = 8 * len(series.timeline) * (len(design.names) ** 2 + 8 * len(design.names) + 6 * len(series.names))
    limits.check_memory(needed, f"Smoothing {series.timeline.summary()}", "Use fewer rows or columns.")
    return design


def _noise_floors(series: Series, sizes: Floats) -> Floats:
    rounding = np.array([decimal_step(column) ** 2 / 12 for column in series.values])
    return np.maximum(rounding, LEAST_OBSERVATION_NOISE * sizes**2)


def _blocks(groups: list[list[int]], sizes: Floats, floors: Floats) -> tuple[NoiseBlock, ...]:
    return tuple(NoiseBlock(rows, sizes[rows], floors[rows]) for rows in groups)


def _free(series: Series, settings: KalmanSettings, sizes: Floats) -> Design:
    fields = ("transition", "observation", "state_covariance", "observation_covariance")
    typed, columns = [typed_matrix(settings, field) for field in fields], len(series.names)
    size = next((matrix.values.shape[1] for matrix in typed[:3] if matrix), len(settings.names) or columns)
    limits.KALMAN_STATES.check(size, "The model", "Use fewer state variables.")
    if settings.names and (len(settings.names) != size or len(set(settings.names)) != size):
        raise InputError(f"Give each of the {size} state variables a name of its own, or none.", "names")
    transition, observation, state_noise, noise = (
        matrix or with_gaps_learned(field, usual)
        for matrix, field, usual in zip(typed, fields, _identified_form(columns, size), strict=True)
    )
    state_sizes = sizes[np.arange(size) % columns]
    reading_units = np.outer(sizes, 1 / state_sizes)
    readings = observation.filled(reading_units / (1 + np.abs(np.subtract.outer(range(columns), range(size)))))
    for row, variable in reversed(np.argwhere(readings * ~observation.learned).tolist()):
        state_sizes[variable] = sizes[row] / abs(readings[row, variable])
    moves = transition.filled(np.diag(np.where(np.arange(size) < columns, 0.8, 0.5)))
    state = _equation(transition, moves, state_noise, state_sizes, state_sizes, LEAST_STATE_NOISE * state_sizes**2)
    measured = _equation(observation, readings, noise, sizes, state_sizes, _noise_floors(series, sizes))
    if np.linalg.eigvalsh(measured.covariance / np.outer(sizes, sizes))[0] <= 0:
        raise noise.refusal("every variance must be above 0, and every correlation between −1 and 1.")
    names = settings.names or tuple(f"state {index + 1}" for index in range(size))
    offsets = np.nanmean(series.values, axis=1) * (typed[0] is None)
    return Design(names, state, measured, offsets, state_sizes)


def _identified_form(columns: int, size: int) -> tuple[Floats, Floats, Floats, Floats]:
    """NaN is learned. The first variables are the columns without their noise, and any further ones carry the past."""
    transition, observation = np.eye(size, k=columns), np.eye(columns, size)
    transition[:, :columns] = observation[size:] = np.nan
    state_noise = np.diag(np.full(size, np.nan)) if size > columns else np.full((size, size), np.nan)
    return transition, observation, state_noise, np.diag(np.full(columns, np.nan))


def _equation(
    matrix: TypedMatrix, first: Floats, noise: TypedMatrix, sizes: Floats, state_sizes: Floats, floors: Floats
) -> Equation:
    covariance = noise.filled(np.diag(np.maximum(0.3 * sizes**2, floors)))
    blocks = _blocks(noise.noise_blocks(), sizes, floors)
    if np.linalg.eigvalsh(covariance / np.outer(sizes, sizes))[0] < -1e-12:
        raise noise.refusal("no variance may be below 0, and no correlation beyond −1 or 1.")
    for block in blocks:
        covariance[block.place] = block.floored(covariance[block.place])[0]
    if (stuck := matrix.learned.any(axis=1) & (np.diag(covariance) == 0)).any():
        raise matrix.refusal(
            f"EM cannot learn row {stuck.argmax() + 1}, whose noise is fixed at 0. Give it some noise."
        )
    return Equation(first, matrix.learned, np.outer(sizes, 1 / state_sizes), covariance, blocks)
