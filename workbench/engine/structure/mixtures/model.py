"""A mixture: within each class the numbers are jointly normal, and every category is independent of all else."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from workbench.arrays import Flags, Floats, Integers
from workbench.engine.gaussian.blocks import starts_of
from workbench.engine.gaussian.gaussians import Gaussians, Moments
from workbench.engine.gaussian.mixture import Completion, MixtureRows
from workbench.engine.networks.numbers import equation_kernels
from workbench.engine.networks.numbers.equations import Equations
from workbench.engine.networks.numbers.group_rows import Frame
from workbench.engine.networks.structure import Structure, normalised
from workbench.engine.progress import Progress
from workbench.engine.structure.latent_classes import class_structure, of_classes
from workbench.engine.structure.mixtures.rows import MixedRows

_LEAST_CHANCE = 1e-300


@dataclass(frozen=True)
class MixtureForm:
    """The shape of a mixture, as a network whose first variable is the class.

    If it `is_full`, each number also depends on all the earlier ones. Otherwise its covariances are diagonal.
    """

    classes: int
    sizes: tuple[int, ...]
    numbers: int
    is_full: bool

    @cached_property
    def structure(self) -> Structure:
        return class_structure(self.sizes, self.classes)

    @cached_property
    def equations(self) -> Equations:
        parents = tuple(tuple(range(number if self.is_full else 0)) for number in range(self.numbers))
        return Equations((self.classes,), ((0,),) * self.numbers, parents)

    @property
    def parameter_count(self) -> int:
        """Of the free ones."""
        of_tables = self.classes * (1 + sum(size - 1 for size in self.sizes)) - 1
        return of_tables + int(self.equations.offsets[-1])

    def gaussians(self, equations: Floats) -> Gaussians:
        centres = np.empty((self.classes, self.numbers))
        roots = np.zeros((self.classes, self.numbers, self.numbers))
        log_peaks = np.empty(self.classes)
        equation_kernels.build(self._members, self._frame.rows, equations, centres, roots, log_peaks)
        return Gaussians(centres, roots, log_peaks)

    def family_moments(self, moments: Moments, origins: Floats) -> Floats:
        """The classes' `moments` as the equations' M-step takes them."""
        rows = self._frame.rows
        by_family = np.zeros(rows.moment_starts[-1])
        members = self._members._replace(origins=origins)
        equation_kernels.gather(members, rows, moments.centres, moments.products, by_family)
        return by_family

    @cached_property
    def _frame(self) -> Frame:
        return Frame(self.equations, np.zeros(self.numbers), np.zeros(self.numbers))

    @cached_property
    def _members(self) -> equation_kernels.Members:
        families = [self.equations.family(number) for number in range(self.numbers)]
        return equation_kernels.Members(
            starts_of(np.array([len(family) for family in families], dtype=np.int64)),
            np.array([column for family in families for column in family], dtype=np.int64),
            self._frame.first_rows[:-1] + np.arange(self.classes)[:, None],
            self._frame.origins,
            self._frame.floors,
        )


@dataclass(frozen=True, eq=False)
class Mixture:
    """`tables` and `equations` are flat, as the `form` lays them out."""

    form: MixtureForm
    tables: Floats
    equations: Floats

    @property
    def weights(self) -> Floats:
        return self.tables[: self.form.classes]

    def label_table(self, category: int) -> Floats:
        """Of shape (classes, states)."""
        return self.form.structure.table(self.tables, 1 + category)

    @cached_property
    def gaussians(self) -> Gaussians:
        return self.form.gaussians(self.equations)

    @property
    def means(self) -> Floats:
        """Of shape (classes, numbers)."""
        return self.gaussians.centres

    @cached_property
    def covariances(self) -> Floats:
        """Of shape (classes, numbers, numbers)."""
        factors = np.linalg.inv(self.gaussians.roots)
        return factors @ factors.swapaxes(1, 2)

    def of_classes(self, classes: Integers) -> "Mixture":
        """With these classes, in this order. One that is taken twice keeps its weight in both places."""
        form = self.form
        equations = [form.equations.rows(self.equations, number)[classes] for number in range(form.numbers)]
        tables = of_classes(form.structure, self.tables, classes)
        tables[: len(classes)] = normalised(tables[: len(classes)])
        taken = MixtureForm(len(classes), form.sizes, form.numbers, form.is_full)
        return Mixture(taken, tables, np.concatenate([[], *equations], axis=None))

    def label_logs(self, codes: Integers) -> Floats:
        """ln P(class, the row's known labels), of shape (classes, rows)."""
        logs = np.tile(_logarithm(self.weights), (codes.shape[1], 1))
        for category, column in enumerate(codes):
            by_state = np.vstack([_logarithm(self.label_table(category).T), np.zeros(self.form.classes)])
            logs += by_state[column]
        return np.ascontiguousarray(logs.T)

    def memberships(self, rows: MixedRows, progress: Progress) -> Floats:
        """Each row's probability of each class, of shape (classes, rows)."""
        logs = self.label_logs(rows.codes)
        if not self.form.numbers:
            return _shares(logs)[1]
        arranged = MixtureRows(rows.cells, self.form.classes, progress)
        no_pairs = np.zeros((rows.numbers, rows.numbers), dtype=np.bool_)
        shares = arranged.expectation(self.gaussians, logs, wanted=no_pairs, with_shares=True).shares
        assert shares is not None
        return shares

    def completion(self, rows: MixedRows, progress: Progress, exponentiated: Flags | None = None) -> Completion:
        """Each number's posterior mean and variance; those of exp(x) in the `exponentiated` columns.

        Its log-likelihoods are on the scales of the cells. Give its `shares` to `label_chances`.
        """
        logs = self.label_logs(rows.codes)
        if not self.form.numbers:
            return Completion(*_shares(logs), np.empty((0, len(rows))), np.empty((0, len(rows))))
        arranged = MixtureRows(rows.cells, self.form.classes, progress)
        return arranged.completion(self.gaussians, logs, exponentiated)

    def label_chances(self, category: int, shares: Floats) -> Floats:
        """Of shape (rows, states), for rows that lack this category and have these `shares` of the classes."""
        return shares.T @ self.label_table(category)

    def draw(self, rows: MixedRows, random: np.random.Generator, progress: Progress) -> tuple[Integers, Floats]:
        """The codes, and the numbers in the shape (numbers, rows), with each row's gaps drawn together."""
        logs = self.label_logs(rows.codes)
        if self.form.numbers:
            classes, numbers = MixtureRows(rows.cells, self.form.classes, progress).draw(self.gaussians, logs, random)
        else:
            classes = _drawn(_shares(logs)[1].T, random)
            numbers = np.empty((0, len(rows)))
        codes = rows.codes.copy()
        for category, column in enumerate(codes):
            gaps = np.flatnonzero(column < 0)
            column[gaps] = _drawn(self.label_table(category)[classes[gaps]], random)
        return codes, numbers


def _logarithm(chances: Floats) -> Floats:
    return np.log(np.maximum(chances, _LEAST_CHANCE))


def _shares(logs: Floats) -> tuple[Floats, Floats]:
    """Each row's log-likelihood, and the classes' shares of it."""
    highest = logs.max(axis=0)
    shares = np.exp(logs - highest)
    totals = shares.sum(axis=0)
    return highest + np.log(totals), shares / totals


def _drawn(chances: Floats, random: np.random.Generator) -> Integers:
    """One place from each row of `chances`."""
    return np.asarray((chances.cumsum(axis=1)[:, :-1] <= random.random((len(chances), 1))).sum(axis=1))
