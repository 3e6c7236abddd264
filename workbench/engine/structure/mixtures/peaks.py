"""Which of a mixture's classes are groups of their own, and which only follow the shape of one cloud.

A skewed, flat or long-tailed cloud is fitted better by several normals than by one, so BIC finds classes in it. Two
classes are *apart* if the rows thin out between them, or if their categories differ. Those that are not are joined, the
nearest first (after Hennig 2010), and each group that is left is a *peak*.
"""

from dataclasses import dataclass, replace
from functools import cache
from itertools import combinations

import numpy as np

from workbench.arrays import Floats
from workbench.engine.gaussian.cells import Cells
from workbench.engine.progress import Progress
from workbench.engine.structure.mixtures.model import Mixture
from workbench.engine.structure.mixtures.rows import MixedRows
from workbench.engine.structure.mixtures.valleys import has_valley

Group = tuple[int, ...]

_FEWEST_CASES = 5
"""Fewer far-off rows are outliers, and no class."""
_FOLDS = 10
_NO_FOLD = -1
_LABEL_MARGIN = 3.0
"""By which BIC must prefer separate tables: "strong" evidence, on Kass and Raftery's scale."""


@dataclass(frozen=True, eq=False)
class Peaks:
    """`groups` lists the classes of each peak, and `shares` (peaks, rows) how much of each row it has."""

    groups: tuple[Group, ...]
    shares: Floats


def find_peaks(mixture: Mixture, rows: MixedRows, progress: Progress) -> Peaks:
    """`rows` should be one to a case."""
    if mixture.form.classes == 1:
        return Peaks(((0,),), np.ones((1, len(rows))))
    pairs = _Pairs(mixture, rows, progress)
    distance = cache(pairs.distance)
    are_apart = cache(pairs.are_apart)
    every: list[Group] = [(each,) for each in range(mixture.form.classes)]
    # Joined to a class, a few outliers would stretch it over its neighbours.
    groups = [group for group in every if pairs.cases(group).sum() >= _FEWEST_CASES] or [sum(every, ())]
    while True:
        progress.check()
        nearest_first = sorted(combinations(groups, 2), key=lambda pair: distance(*pair))
        joined = next((pair for pair in nearest_first if not are_apart(*pair)), None)
        if joined is None:
            return Peaks(tuple(groups), np.array([pairs.share(group) for group in groups]))
        groups = [*(group for group in groups if group not in joined), joined[0] + joined[1]]


class _Pairs:
    def __init__(self, mixture: Mixture, rows: MixedRows, progress: Progress) -> None:
        self._mixture = mixture
        self._rows = rows
        self._cases = rows.worth * rows.weights
        random = np.random.default_rng(0)
        numbers = np.array(rows.cells.columns)
        self._gaps = np.isnan(numbers)
        if self._gaps.any():
            numbers = mixture.draw(rows, random, progress)[1]
            rows = replace(rows, cells=Cells(list(numbers)))
        self._shares = mixture.memberships(rows, progress)
        # Spread over their recording step, or the spaces between whole numbers would be valleys.
        steps = np.sqrt(12 * rows.floors)[:, None]
        self._numbers = numbers + steps * random.uniform(-0.5, 0.5, numbers.shape)
        self._folds = random.permutation(len(rows)) % _FOLDS
        self._moments = cache(self._moments_of)

    def share(self, group: Group) -> Floats:
        return np.asarray(self._shares[list(group)].sum(axis=0))

    def cases(self, group: Group) -> Floats:
        return self.share(group) * self._cases

    def distance(self, one: Group, other: Group) -> float:
        """The square of Mahalanobis's."""
        return float((self._moments(other)[0] - self._moments(one)[0]) @ self._direction(one, other))

    def are_apart(self, one: Group, other: Group) -> bool:
        cases = np.array([self.cases(one), self.cases(other)])
        direction = self._direction(one, other)
        # A drawn gap only repeats the model's own valley, so a row counts as far as its place is known.
        parts = np.square(direction) * np.diag(self._moments(one)[1] + self._moments(other)[1])
        known = 1 - parts @ self._gaps / (parts.sum() or 1)
        return has_valley(self._places(one, other), cases * known**2) or self._labels_differ(one + other)

    def _places(self, one: Group, other: Group) -> Floats:
        """Each row's, on a line from the first centre at 0 to the second at 1.

        With many numbers, a line can be found that opens a valley between any two sets of rows. So the line of each
        fold of rows is found without them.
        """
        start = self._moments(one)[0]
        between = self._moments(other)[0] - start
        places = np.empty(len(self._folds))
        for fold in range(_FOLDS):
            direction = self._direction(one, other, fold)
            held_out = self._folds == fold
            places[held_out] = direction @ (self._numbers[:, held_out] - start[:, None]) / (direction @ between or 1)
        return places

    def _direction(self, one: Group, other: Group, without: int = _NO_FOLD) -> Floats:
        """Fisher's: the one along which the two lie farthest apart."""
        first_mean, first_covariance = self._moments(one, without)
        second_mean, second_covariance = self._moments(other, without)
        within = (first_covariance + second_covariance) / 2 + np.diag(self._rows.floors)
        return np.linalg.solve(within, second_mean - first_mean).astype(float)

    def _moments_of(self, group: Group, without: int = _NO_FOLD) -> tuple[Floats, Floats]:
        """The mean and covariance of its rows. The classes' own covariances count for a few rows more."""
        cases = self.share(group) * self._rows.weights * (self._folds != without) + np.finfo(float).tiny
        mean = self._numbers @ cases / cases.sum()
        apart = self._numbers - mean[:, None]
        fitted = self._mixture.covariances[list(group)].mean(axis=0)
        extra = len(mean)
        return mean, ((apart * cases) @ apart.T + extra * fitted) / (cases.sum() + extra)

    def _labels_differ(self, both: Group) -> bool:
        """Whether BIC falls when these classes share their categories' tables."""
        form = self._mixture.form
        if not form.sizes:
            return False
        pair = self._mixture.of_classes(np.array(both))
        pooled = pair.tables.copy()
        for category in range(len(form.sizes)):
            pair.form.structure.table(pooled, 1 + category)[:] = pair.weights @ pair.label_table(category)
        codes = self._rows.codes
        ratios = np.exp(replace(pair, tables=pooled).label_logs(codes) - pair.label_logs(codes))
        remaining = 1 + (self._shares[list(both)] * (ratios - 1)).sum(axis=0)
        loss = -float(self._rows.weights @ np.log(np.maximum(remaining, np.finfo(float).tiny)))
        parameters = (len(both) - 1) * sum(size - 1 for size in form.sizes)
        return self._rows.bic(loss, parameters) > _LABEL_MARGIN
