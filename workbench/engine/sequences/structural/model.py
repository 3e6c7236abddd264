"""A structural model of one column, and the state and the variances that it is made of.

A season is a sum of waves, a cos ωt + b sin ωt, whose weights a and b are states that drift. So only the slope moves
the state, and a step of the filter costs the square of the state's size rather than the cube.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np

from workbench.arrays import Floats, Integers
from workbench.checks import Checked, check_shapes, require
from workbench.engine.sequences.kalman import LinearGaussian

Trend = Literal["level", "trend", "velocity"]
Role = Literal["noise", "level", "slope", "acceleration", "drift", "smooth", "sharp"]
"""What a variance is of. A season's first shape has a `smooth` and a `sharp` part, and then it may `drift`."""

MOST_HARMONICS = 26
"""Enough to give each week of a year a value of its own."""
_HARMONICS_OF_LONG_SEASON = 12
_LONGEST_FULL_SEASON = 100
_HARMONICS_OVER_DAYS = 28
"""A week of hours differs from seven equal days in waves down to six hours long."""
_LONGEST_WEEK = 7
_DECAYS: dict[Role, float] = {"drift": 2, "smooth": 3, "sharp": 0}
"""The variance of the jth harmonic falls as this power of j. The drift's is about that of a season of dummies."""


@dataclass(frozen=True)
class Form:
    """`periods` are in steps, shortest first. With `is_log`, the parts add up to the column's logarithm."""

    trend: Trend = "level"
    periods: tuple[float, ...] = ()
    is_log: bool = False

    @property
    def has_slope(self) -> bool:
        return self.trend != "level"

    @property
    def layout(self) -> "Layout":
        return _layout(self.trend, self.periods)


@dataclass(frozen=True, eq=False)
class Structural(Checked):
    """`variances` follow the roles of the form's layout."""

    form: Form
    variances: Floats

    def check(self) -> None:
        require(all(period >= 2 for period in self.form.periods), "a season is shorter than two steps")
        check_shapes((self.variances, "n"), (self.form.layout.roles, "n"))

    def as_matrices(self) -> LinearGaussian:
        """The same model with constant matrices, in which each pair of waves turns at every step."""
        layout = self.form.layout
        transition = np.diag(np.cos(layout.frequencies))
        for sine in np.flatnonzero(layout.phases):
            transition[sine - 1, sine] = np.sin(layout.frequencies[sine])
            transition[sine, sine - 1] = -transition[sine - 1, sine]
        state_noise = np.diag(self.variances @ layout.pushes)
        if self.form.has_slope:
            transition[0, 1] = 1
            state_noise[0, 1] = state_noise[1, 0] = self.variances @ layout.joint_pushes
        return LinearGaussian(transition, layout.weights(0, 1).round(), state_noise, self.variances[:1, None])


Models = tuple[Structural, ...]
"""One for each column."""


def models_of_matrices(model: LinearGaussian, trend: Trend) -> Models:
    """Of independent columns without seasons."""
    noises = np.diag(model.observation_covariance)
    pushes = np.diag(model.state_covariance).reshape(len(noises), -1)
    pushes = pushes[:, 1:] if trend == "velocity" else pushes
    return tuple(Structural(Form(trend), np.append(noise, own)) for noise, own in zip(noises, pushes, strict=True))


class Layout(NamedTuple):
    """The state is the level, any slope, and the weights of the waves.

    For each state: its wave's `frequencies` and `phases`, and which of the `parts` (level, slope, seasons) it is in.
    For each variance, the first being the noise's: its role, its season or -1, and what a unit of it adds to the
    states' variances at each step (`pushes`), to the covariance of level and slope (`joint_pushes`), and at the start
    (`firsts`).
    """

    has_slope: bool
    frequencies: Floats
    phases: Floats
    parts: Integers
    roles: tuple[Role, ...]
    seasons: tuple[int, ...]
    pushes: Floats
    joint_pushes: Floats
    firsts: Floats

    @property
    def size(self) -> int:
        return len(self.parts)

    def weights(self, first: int, stop: int) -> Floats:
        """What each state adds to the column at these steps: (steps, states)."""
        weights = np.ones((stop - first, self.size))
        waves = 1 + self.has_slope
        weights[:, 1:waves] = 0
        if waves < self.size:
            np.cos(np.arange(first, stop)[:, None] * self.frequencies[waves:] - self.phases[waves:], weights[:, waves:])
        return weights


def _harmonics(period: float, shorter: tuple[float, ...]) -> list[int]:
    """Those that a shorter season does not have already."""
    most = MOST_HARMONICS if period <= _LONGEST_FULL_SEASON else _HARMONICS_OF_LONG_SEASON
    repeats = [round(period / other) for other in shorter if np.isclose(period / other, round(period / other))]
    if repeats and min(repeats) <= _LONGEST_WEEK:
        most = _HARMONICS_OVER_DAYS
    return [j for j in range(1, min(most, int(period // 2)) + 1) if all(j % times for times in repeats)]


@lru_cache(maxsize=256)
def _layout(trend: Trend, periods: tuple[float, ...]) -> Layout:
    head = 1 + (trend != "level")
    states = [(0.0, 0.0, part, 1) for part in range(head)]
    for season, period in enumerate(periods):
        for j in _harmonics(period, periods[:season]):
            # A wave two steps long has no sine.
            phases = (0.0,) if 2 * j == period else (0.0, np.pi / 2)
            states += [(2 * np.pi * j / period, phase, head + season, j) for phase in phases]
    frequencies, phases_of_states, parts, harmonics = (np.array(column) for column in zip(*states, strict=True))
    roles: list[Role] = ["noise"]
    pushes = [np.zeros(len(states))]
    if trend == "velocity":
        roles.append("acceleration")
        pushes.append((parts == 0) / 3 + (parts == 1))
    else:
        roles += ["level", "slope"] if trend == "trend" else ["level"]
        pushes += [1.0 * (parts == part) for part in range(head)]
    seasons = [-1] * len(roles)
    for season in range(len(periods)):
        for role, decay in _DECAYS.items():
            shares = (parts == head + season) / harmonics**decay
            roles.append(role)
            seasons.append(season)
            pushes.append(shares / shares[phases_of_states == 0].sum())
    is_first = np.isin(roles, ("smooth", "sharp"))[:, None]
    joint_pushes = np.array([0.5 * (role == "acceleration") for role in roles])
    shapes = (pushes * ~is_first, joint_pushes, pushes * is_first)
    return Layout(head == 2, frequencies, phases_of_states, parts, tuple(roles), tuple(seasons), *shapes)
